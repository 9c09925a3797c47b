"""Faster forms of the clustering algorithms. Tests check each against the textbook form."""
