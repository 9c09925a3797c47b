"""A model's prediction at every point of a grid.

`plain_surface` predicts each point. Families register faster forms with `fast_surface`, and tests
check that the two are equal.
"""

from functools import singledispatch
from typing import Any

import numpy as np

from playground_core.validation.checks import LARGEST_VALUE, Array, Floats, check_values


def decision_surface(model: Any, xs: Any, ys: Any) -> Array:
    """`predict_proba` (else `decision_function`, else `predict`) of a two-feature model.

    The result is shaped (len(ys), len(xs), ...).
    """
    (xs, xs_ascend), (ys, ys_ascend) = _checked_lines(xs, "xs"), _checked_lines(ys, "ys")
    if getattr(model, "n_features_in_", None) != 2:
        raise ValueError("A surface needs a model that is already fitted, on exactly two features.")
    return (fast_surface if xs_ascend and ys_ascend else plain_surface)(model, xs, ys)


def _checked_lines(values: Any, name: str) -> tuple[Floats, bool]:
    """The grid lines, and whether they ascend."""
    is_vector = type(values) is np.ndarray and values.dtype == np.float64 and values.ndim == 1
    # Lines that ascend hold no NaN and lie between their ends, which spares the full check.
    if is_vector and _ascend(values) and -LARGEST_VALUE <= values[0] <= values[-1] <= LARGEST_VALUE:
        return values, True
    lines = check_values(values, name)
    return lines, _ascend(lines)


def _ascend(lines: Floats) -> bool:
    return bool(np.count_nonzero(lines[1:] > lines[:-1]) == len(lines) - 1)


def response(model: Any, X: Any) -> Array:
    """The most detailed answer that the model gives."""
    for method in ("predict_proba", "decision_function"):
        if hasattr(model, method):
            return getattr(model, method)(X)
    return model.predict(X)


def grid_points(xs: Floats, ys: Floats) -> Floats:
    """Shaped (points, 2), and stored column by column, as NumPy is slow along so short a row."""
    points = np.empty((2, len(ys), len(xs)))
    points[0], points[1] = xs, ys[:, None]
    return points.reshape(2, -1).T


def plane(w: Floats, bias: float, xs: Floats, ys: Floats) -> Floats:
    """w · x + bias on a grid: a row of x terms plus a column of y terms."""
    scores = w[0] * xs + (w[1] * ys)[:, None]
    scores += bias
    return scores


def plain_surface(model: Any, xs: Floats, ys: Floats) -> Array:
    answers = response(model, grid_points(xs, ys))
    return answers.reshape(len(ys), len(xs), *answers.shape[1:])


@singledispatch
def fast_surface(model: Any, xs: Floats, ys: Floats) -> Array:
    """The surface for ascending xs and ys, which need not be evenly spaced."""
    return plain_surface(model, xs, ys)
