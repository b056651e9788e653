"""What every other part uses: records, config, dates and errors."""
