"""Scores for predicted numbers."""

import math
from typing import Any

import numpy as np

from playground_core.checks import check_same_length, check_values


def r2_score(y_true: Any, y_pred: Any) -> float:
    """1 − Σ(y − ŷ)² / Σ(y − ȳ)²; undefined when the truth is constant."""
    truth, predicted = check_values(y_true, "y_true"), check_values(y_pred, "y_pred")
    check_same_length(y_true=truth, y_pred=predicted)
    if np.ptp(truth) == 0:
        return math.nan
    return float(1 - np.sum((truth - predicted) ** 2) / np.sum((truth - truth.mean()) ** 2))
