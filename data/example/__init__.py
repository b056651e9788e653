"""The raw files of `citegraph demo`, a folder for each source. All of it is invented."""
