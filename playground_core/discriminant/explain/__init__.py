"""The working of discriminant analysis, as data."""
