"""Fits a model on a dataset, and finds its predictions over the plot."""
