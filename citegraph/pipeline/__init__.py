"""The stages in order: what is recomputed, checked and published."""
