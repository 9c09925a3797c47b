"""Scores for predicted numbers."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from playground_core.metrics import weighted
from playground_core.metrics.weighted import equal_weights
from playground_core.numerics.noise import NOISE
from playground_core.validation.checks import Floats, check_number, check_same_length, check_values


def mean_squared_error(y_true: Any, y_pred: Any) -> float:
    """Σ(y − ŷ)² / n"""
    return _score(weighted.mean_squared_error, y_true, y_pred)


def root_mean_squared_error(y_true: Any, y_pred: Any) -> float:
    """√(Σ(y − ŷ)² / n)"""
    return _score(weighted.root_mean_squared_error, y_true, y_pred)


def mean_absolute_error(y_true: Any, y_pred: Any) -> float:
    """Σ|y − ŷ| / n"""
    return _score(weighted.mean_absolute_error, y_true, y_pred)


def r2_score(y_true: Any, y_pred: Any) -> float:
    """1 − Σ(y − ŷ)² / Σ(y − ȳ)²; undefined when the truth is constant."""
    truth = check_values(y_true, "y_true")
    return float(weighted.r2(truth, _residuals(truth, y_pred), equal_weights(truth))[0])


def adjusted_r2_score(y_true: Any, y_pred: Any, n_features: int) -> float:
    """1 − (1 − R²)(n − 1) / (n − p − 1) for p features; undefined unless n > p + 1."""
    check_number("n_features", n_features, 0, integer=True)
    truth = check_values(y_true, "y_true")
    unexplained, freedom = 1 - r2_score(truth, y_pred), len(truth) - int(n_features) - 1
    return 1 - unexplained * (len(truth) - 1) / freedom if freedom > 0 else math.nan


def _score(formula: Callable[[Floats, Floats], Floats], y_true: Any, y_pred: Any) -> float:
    residuals = _residuals(y_true, y_pred)
    return float(formula(residuals, equal_weights(residuals))[0])


def _residuals(y_true: Any, y_pred: Any) -> Floats:
    truth, predicted = check_values(y_true, "y_true"), check_values(y_pred, "y_pred")
    check_same_length(y_true=truth, y_pred=predicted)
    residuals = truth - predicted
    # An exact fit leaves only rounding noise. Two tests keep an offset or an outlier from
    # making real errors look like noise.
    largest = np.abs(residuals).max()
    is_exact = largest < NOISE * np.ptp(truth) and largest < NOISE * np.median(np.abs(truth))
    return np.zeros_like(residuals) if is_exact else residuals
