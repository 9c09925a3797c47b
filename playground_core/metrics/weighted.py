"""The formula of each score, over weighted rows. The inputs are not checked.

`weights` is shaped (draws, rows), and the result has a score for each draw. One row of ones gives
the plain score. Other weights give a bootstrap or a jackknife for the cost of one matrix product.
"""

import math

import numpy as np

from playground_core.validation.checks import Array, Bools, Floats, Ints

_EPSILON = np.finfo(float).eps


def equal_weights(rows: Array) -> Floats:
    return np.ones((1, len(rows)))


def share(part: Array, whole: Array) -> Floats:
    """part / whole, or NaN where the whole is 0."""
    return part / np.where(whole > 0, whole, np.nan)


def mean(values: Array, weights: Floats) -> Floats:
    return share(weights @ values, weights.sum(axis=1))


def class_scores(
    kind: str, truth: Ints, predicted: Ints, classes: Ints, weights: Floats
) -> tuple[Floats, Floats]:
    """The precision, recall or F1 of each of `classes`, and the weight of its true rows."""

    def totals(codes: Ints) -> Array:
        if len(weights) == 1:  # This needs no table of rows by classes, which could be huge.
            return np.bincount(codes, weights[0], other + 1)[None, classes]
        return weights @ (codes[:, None] == classes).astype(float)

    other = classes.max() + 1
    correct = np.where(truth == predicted, truth, other)
    hits, actual, called = totals(correct), totals(truth), totals(predicted)
    denominators = {"precision": called, "recall": actual, "f1": (actual + called) / 2}
    return share(hits, denominators[kind]), actual


def class_average(scores: Floats, class_weights: Array) -> Floats:
    """The weighted mean over the classes, in which an undefined score counts as 0."""
    return share(np.nansum(scores * class_weights, axis=1), class_weights.sum(axis=1))


def counts_by_threshold(
    is_positive: Bools, scores: Floats, weights: Floats
) -> tuple[Floats, Floats, Floats]:
    """False positives, true positives and their thresholds: ∞, then each score from the top."""
    order = np.argsort(-scores)
    ends = np.flatnonzero(np.diff(scores[order], append=-np.inf))
    actual, weights = is_positive[order], weights[:, order]
    false, true = (np.cumsum(weights * rows, axis=1)[:, ends] for rows in (~actual, actual))
    thresholds = np.append(np.inf, scores[order[ends]])
    return np.insert(false, 0, 0, axis=1), np.insert(true, 0, 0, axis=1), thresholds


def roc_auc(is_positive: Bools, scores: Floats, weights: Floats) -> Floats:
    false, true, _ = counts_by_threshold(is_positive, scores, weights)
    area = (np.diff(false) * (true[:, 1:] + true[:, :-1]) / 2).sum(axis=1)
    return share(area, false[:, -1] * true[:, -1])


def average_precision(is_positive: Bools, scores: Floats, weights: Floats) -> Floats:
    false, true, _ = counts_by_threshold(is_positive, scores, weights)
    precision = share(true, true + false)[:, 1:]
    return share(np.nansum(np.diff(true) * precision, axis=1), true[:, -1])


def log_loss(true_class_probability: Floats, weights: Floats) -> Floats:
    return mean(-np.log(np.clip(true_class_probability, _EPSILON, 1 - _EPSILON)), weights)


def mean_squared_error(residuals: Floats, weights: Floats) -> Floats:
    return mean(residuals**2, weights)


def mean_absolute_error(residuals: Floats, weights: Floats) -> Floats:
    return mean(np.abs(residuals), weights)


def root_mean_squared_error(residuals: Floats, weights: Floats) -> Floats:
    # Scaling by a power of two is exact, and keeps the squares of tiny values from vanishing.
    scale = 2.0 ** (math.frexp(np.abs(residuals).max())[1] - 1)
    return scale * np.sqrt(mean_squared_error(residuals / scale, weights))


def r2(truth: Floats, residuals: Floats, weights: Floats) -> Floats:
    # In units of the truth's range, tiny values have squares, and a constant truth is exactly 0.
    span = np.ptp(truth) or 1.0
    scaled = (truth - truth.min()) / span
    squares = mean(scaled**2, weights)
    variance = squares - mean(scaled, weights) ** 2
    with np.errstate(over="ignore"):
        error = mean_squared_error(residuals / span, weights)
        return 1 - share(error, np.where(variance > 1e-12 * squares, variance, 0))
