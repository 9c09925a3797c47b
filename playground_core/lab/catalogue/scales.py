"""The slider ranges and automatic values of settings that are in the data's own units.

A range runs from almost no effect to far too much. Its ends are powers of ten, so it seldom moves.
"""

import math

import numpy as np

from playground_core import cluster, linear
from playground_core.lab.catalogue.controls import LARGEST, SMALLEST, Rows, Span
from playground_core.lab.catalogue.data.source import HOMEWORK_ROWS
from playground_core.linear.least_squares import best_ridge_alpha
from playground_core.validation.checks import Floats

# With more rows than this for each input, a small penalty makes hardly any difference.
_ROWS_PER_INPUT = 20


def _decade(size: float) -> float:
    return float(f"1e{round(_exponent(size))}")


def _decade_above(size: float) -> float:
    return float(f"1e{math.ceil(_exponent(size))}")


def _exponent(size: float) -> float:
    return math.log10(min(max(size, SMALLEST), LARGEST))


def _spreads(rows: Rows) -> tuple[float, float]:
    """The smallest and largest standard deviation among the inputs that vary."""
    spreads = rows.X.std(axis=0)
    spreads = spreads[np.ptp(rows.X, axis=0) > 0].clip(SMALLEST, LARGEST)
    return (float(spreads.min()), float(spreads.max())) if len(spreads) else (1.0, 1.0)


def _target_spread(rows: Rows) -> float:
    return (float(rows.y.std()) or 1.0) if np.ptp(rows.y) > 0 else 1.0


def ridge_span(rows: Rows) -> Span:
    """α halves a lone coefficient when it equals the feature's sum of squares."""
    smallest, largest = _spreads(rows)
    return _decade(1e-6 * smallest**2), _decade_above(10 * len(rows.y) * largest**2)


def ridge_alpha(rows: Rows) -> float:
    """1, or on a table with few rows for each input, the α with the lowest leave-one-out error."""
    n_rows, n_inputs = rows.X.shape
    if n_rows <= HOMEWORK_ROWS or n_rows > _ROWS_PER_INPUT * n_inputs:
        return 1.0
    return best_ridge_alpha(rows.X, rows.y, np.array([1, 3, 10, 30, 100, 300, 1000, 3000, 10_000]))


def lasso_span(rows: Rows) -> Span:
    """No coefficient is left once α ρ passes the feature's covariance with the target."""
    largest = _spreads(rows)[1] * _target_spread(rows)
    return _decade(1e-4 * lasso_alpha(rows)), _decade_above(20 * largest)


def lasso_alpha(rows: Rows) -> float:
    smallest = _spreads(rows)[0]
    # The elastic net's L2 part competes with the feature's variance, whatever the target's size.
    limit = smallest if "l1_ratio" in rows.params else math.inf
    return 0.01 * smallest * min(_target_spread(rows), limit)


def rate_span(rows: Rows) -> Span:
    limit = _decade(linear.rate_limit(rows.X))
    return min(1e-5, _decade(limit / 1000)), min(10, _decade(1000 * limit))


def least_squares_rate(rows: Rows) -> float:
    """A learning rate at which no step overshoots, even on the batch with the farthest row."""
    rate = linear.rate_limit(rows.X) / 4
    if size := rows.params["batch_size"]:
        rate = min(rate, size / 4 / (1 + float((rows.X**2).sum(axis=1).max())))
    return rate


def logistic_rate(rows: Rows) -> float:
    """A learning rate of one over the largest curvature of the penalised log loss."""
    penalty = 1 / (rows.params["C"] * len(rows.y)) if rows.params["penalty"] == "l2" else 0
    return 1 / (0.5 / linear.rate_limit(rows.X) + penalty)


def radius_span(rows: Rows) -> Span:
    if rows.params["metric"] == "cosine":
        return 1e-6, 2
    smallest, largest = _spreads(rows)
    return _decade(smallest / 300), _decade_above(5 * largest * math.sqrt(rows.X.shape[1]))


def radius(rows: Rows) -> float:
    return cluster.suggested_eps(rows.X, rows.params["min_samples"], rows.params["metric"])


def gamma_span(rows: Rows) -> Span:
    """γ is one over a squared distance."""
    smallest, largest = _spreads(rows)
    return _decade(1e-3 / largest**2), _decade(1000 / max(smallest, largest / 1e4) ** 2)


def length_span(rows: Rows) -> Span:
    smallest, largest = _spreads(rows)
    return _decade(smallest / 100), _decade_above(30 * largest * math.sqrt(rows.X.shape[1]))


def process_variance_span(rows: Rows) -> Span:
    """A Gaussian process's variances are those of the target, standardised or not."""
    size = 1.0 if rows.params["normalize_y"] else _target_spread(rows) ** 2
    return _decade(1e-6 * size), _decade_above(100 * size)


def svr_c_span(rows: Rows) -> Span:
    return _decade(svr_c(rows) / 1000), _decade(10_000 * svr_c(rows))


def svr_c(rows: Rows) -> float:
    """The automatic C, which bounds how far one row can move the prediction."""
    return _target_spread(rows)


def tube_span(rows: Rows) -> Span:
    return _decade(svr_c(rows) / 1000), _decade_above(5 * svr_c(rows))


def tube(rows: Rows) -> float:
    return _target_spread(rows) / 5


def impurity_span(rows: Rows) -> Span:
    """The range of α: a leaf saves at most one bit, and at least about one row's error."""
    return min(1e-4, _decade(0.1 / len(rows.y))), 1


def variance_span(rows: Rows) -> Span:
    """No branch can save more than the target's whole variance."""
    high = _decade_above(_target_spread(rows) ** 2)
    return _decade(high / 1e6), high


def gain_span(rows: Rows) -> Span:
    return 0, variance_span(rows)[1]


def value_span(rows: Rows) -> Span:
    low, high = float(rows.X.min()), float(rows.X.max())
    return low, high if high > low else low + (abs(low) or 1)


def presence(rows: Rows) -> float:
    """The threshold for presence: 0 for counts and centred values, and otherwise the median."""
    absent = np.mean(rows.X <= 0)
    return 0.0 if 0.1 <= absent < 1 else float(np.median(rows.X))


def regularisation(rows: Rows) -> float:
    """0.1 if a class of a large table has a singular covariance, and otherwise 0."""
    if len(rows.y) <= HOMEWORK_ROWS:
        return 0.0
    Z = (rows.X - rows.X[0]) / np.where((spans := np.ptp(rows.X, axis=0)) > 0, spans, 1)

    def rank(part: Floats) -> int:
        centred = part - part.mean(axis=0)
        return int(np.linalg.matrix_rank(centred.T @ centred, hermitian=True))

    lowest = min(rank(Z[rows.y == label]) for label in np.unique(rows.y))
    return 0.1 if lowest < rank(Z) else 0.0
