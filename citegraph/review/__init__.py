"""What a person decides, stored as data."""
