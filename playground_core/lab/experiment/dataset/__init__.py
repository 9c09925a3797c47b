"""Turns a table into a dataset: the features, the target, and the training and test rows."""
