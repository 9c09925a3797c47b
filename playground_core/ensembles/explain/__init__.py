"""The calculations behind an ensemble's training and its predictions."""
