"""The Model panels of the linear models."""
