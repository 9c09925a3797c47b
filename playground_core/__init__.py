"""Classical machine learning in NumPy, written to be read."""
