"""The catalogue entries of the models, with a file for each family."""
