"""The catalogue entries of the data sources."""
