"""The calculations behind discriminant analysis: its training and its predictions."""
