"""For settings in the data's own units: the span of each one's slider, and its automatic value.

A span runs from next to no effect to failure. Its ends are powers of ten, so it seldom moves.
"""

import math

import numpy as np

from playground_core import cluster, linear
from playground_core.lab.catalogue.controls import LARGEST, SMALLEST, Rows, Span
from playground_core.lab.catalogue.data.source import HOMEWORK_ROWS
from playground_core.validation.checks import Floats


def _decade(size: float) -> float:
    return float(f"1e{round(_exponent(size))}")


def _decade_above(size: float) -> float:
    return float(f"1e{math.ceil(_exponent(size))}")


def _exponent(size: float) -> float:
    return math.log10(min(max(size, SMALLEST), LARGEST))


def _spreads(rows: Rows) -> tuple[float, float]:
    """The least and greatest standard deviation among the inputs that vary."""
    spreads = rows.X.std(axis=0)
    spreads = spreads[np.ptp(rows.X, axis=0) > 0].clip(SMALLEST, LARGEST)
    return (float(spreads.min()), float(spreads.max())) if len(spreads) else (1.0, 1.0)


def _target_spread(rows: Rows) -> float:
    return float(rows.y.std() * (np.ptp(rows.y) > 0)) or 1.0


def ridge_span(rows: Rows) -> Span:
    """α halves a lone coefficient when it equals the feature's sum of squares."""
    least, most = _spreads(rows)
    return _decade(1e-6 * least**2), _decade_above(10 * len(rows.y) * most**2)


def lasso_span(rows: Rows) -> Span:
    """No coefficient is left once α ρ passes the feature's covariance with the target."""
    most = _spreads(rows)[1] * _target_spread(rows)
    return _decade(1e-4 * lasso_alpha(rows)), _decade_above(20 * most)


def lasso_alpha(rows: Rows) -> float:
    least = _spreads(rows)[0]
    # The elastic net's L2 part competes with the feature's variance, whatever the target's size.
    rivals = [_target_spread(rows)] + [least] * ("l1_ratio" in rows.params)
    return 0.01 * least * min(rivals)


def rate_span(rows: Rows) -> Span:
    limit = _decade(linear.rate_limit(rows.X))
    return min(1e-5, _decade(limit / 1000)), min(10, _decade(1000 * limit))


def least_squares_rate(rows: Rows) -> float:
    """Short enough that no step overshoots, even one on the batch with the farthest row."""
    rate = linear.rate_limit(rows.X) / 4
    if size := rows.params["batch_size"]:
        rate = min(rate, size / 4 / (1 + float((rows.X**2).sum(axis=1).max())))
    return rate


def logistic_rate(rows: Rows) -> float:
    """One over the most that the log loss and its penalty can curve."""
    penalty = 1 / (rows.params["C"] * len(rows.y)) if rows.params["penalty"] == "l2" else 0
    return 1 / (0.5 / linear.rate_limit(rows.X) + penalty)


def reach_span(rows: Rows) -> Span:
    if rows.params["metric"] == "cosine":
        return 1e-6, 2
    least, most = _spreads(rows)
    return _decade(least / 300), _decade_above(5 * most * math.sqrt(rows.X.shape[1]))


def reach(rows: Rows) -> float:
    return cluster.suggested_eps(rows.X, rows.params["min_samples"], rows.params["metric"])


def gamma_span(rows: Rows) -> Span:
    """γ is one over a squared distance."""
    least, most = _spreads(rows)
    return _decade(1e-3 / most**2), _decade(1000 / max(least, most / 1e4) ** 2)


def price_span(rows: Rows) -> Span:
    return _decade(price(rows) / 1000), _decade(10_000 * price(rows))


def price(rows: Rows) -> float:
    """C is the most that one row can move the prediction."""
    return _target_spread(rows)


def tube_span(rows: Rows) -> Span:
    return _decade(price(rows) / 1000), _decade_above(5 * price(rows))


def tube(rows: Rows) -> float:
    return _target_spread(rows) / 5


def impurity_span(rows: Rows) -> Span:
    """A branch can't save more than one bit a leaf, nor less than about one row's error."""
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
    """0 for counts and centred values. Other measurements would all be present above 0."""
    absent = np.mean(rows.X <= 0)
    return 0.0 if 0.1 <= absent < 1 else float(np.median(rows.X))


def regularisation(rows: Rows) -> float:
    """0, unless a class of a real table has no spread in some direction, as with a category."""
    if len(rows.y) <= HOMEWORK_ROWS:
        return 0.0
    Z = (rows.X - rows.X[0]) / np.where((spans := np.ptp(rows.X, axis=0)) > 0, spans, 1)

    def rank(part: Floats) -> int:
        centred = part - part.mean(axis=0)
        return int(np.linalg.matrix_rank(centred.T @ centred, hermitian=True))

    return 0.1 * (min(rank(Z[rows.y == label]) for label in np.unique(rows.y)) < rank(Z))
