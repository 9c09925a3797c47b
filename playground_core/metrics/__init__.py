"""Scores. Each takes the truth first and the prediction second."""

from playground_core.metrics.classification import accuracy_score
from playground_core.metrics.regression import r2_score

__all__ = ["accuracy_score", "r2_score"]
