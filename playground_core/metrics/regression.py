"""Scores for predicted numbers."""

import math
from typing import Any

import numpy as np

from playground_core.numerics.noise import NOISE
from playground_core.validation.checks import Floats, check_number, check_same_length, check_values


def mean_squared_error(y_true: Any, y_pred: Any) -> float:
    """Σ(y − ŷ)² / n"""
    return float(np.mean(_residuals(y_true, y_pred) ** 2))


def root_mean_squared_error(y_true: Any, y_pred: Any) -> float:
    """√(Σ(y − ŷ)² / n)"""
    return _root_mean_square(_residuals(y_true, y_pred))


def mean_absolute_error(y_true: Any, y_pred: Any) -> float:
    """Σ|y − ŷ| / n"""
    return float(np.mean(np.abs(_residuals(y_true, y_pred))))


def r2_score(y_true: Any, y_pred: Any) -> float:
    """1 − Σ(y − ŷ)² / Σ(y − ȳ)²; undefined when the truth is constant."""
    truth = check_values(y_true, "y_true")
    error = root_mean_squared_error(truth, y_pred)
    # Measured from its first value, a constant truth is exactly zero.
    shifted = truth - truth[0]
    spread = _root_mean_square(shifted - shifted.mean())
    return 1 - (error / spread) * (error / spread) if spread else math.nan


def adjusted_r2_score(y_true: Any, y_pred: Any, n_features: int) -> float:
    """1 − (1 − R²)(n − 1) / (n − p − 1) for p features; undefined unless n > p + 1."""
    check_number("n_features", n_features, 0, integer=True)
    truth = check_values(y_true, "y_true")
    unexplained, freedom = 1 - r2_score(truth, y_pred), len(truth) - int(n_features) - 1
    return 1 - unexplained * (len(truth) - 1) / freedom if freedom > 0 else math.nan


def _residuals(y_true: Any, y_pred: Any) -> Floats:
    truth, predicted = check_values(y_true, "y_true"), check_values(y_pred, "y_pred")
    check_same_length(y_true=truth, y_pred=predicted)
    residuals = truth - predicted
    # An exact fit leaves only rounding noise. Neither an offset nor an outlier may set its size.
    largest = np.abs(residuals).max()
    is_exact = largest < NOISE * np.ptp(truth) and largest < NOISE * np.median(np.abs(truth))
    return np.zeros_like(residuals) if is_exact else residuals


def _root_mean_square(values: Floats) -> float:
    # Dividing by the largest first keeps the squares of tiny values from vanishing.
    largest = float(np.abs(values).max())
    return largest * math.sqrt(np.mean((values / largest) ** 2)) if largest else 0.0
