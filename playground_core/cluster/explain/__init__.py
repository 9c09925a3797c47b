"""Clusterings as data: the working behind a row's cluster, and the training."""
