"""Scores for predicted classes."""

from typing import Any

import numpy as np

from playground_core.checks import check_same_length, check_vector


def accuracy_score(y_true: Any, y_pred: Any) -> float:
    """The share of rows predicted right."""
    truth, predicted = check_vector(y_true, "y_true"), check_vector(y_pred, "y_pred")
    check_same_length(y_true=truth, y_pred=predicted)
    return float(np.mean(truth == predicted))
