"""On a grid, a linear score is a row of x terms plus a column of y terms."""

import numpy as np

from playground_core.checks import Floats
from playground_core.linear.activations import sigmoid
from playground_core.linear.least_squares import LinearModel
from playground_core.linear.logistic import LogisticRegression
from playground_core.surface import fast_surface


def plane(w: Floats, bias: float, xs: Floats, ys: Floats) -> Floats:
    scores = w[0] * xs + (w[1] * ys)[:, None]
    scores += bias
    return scores


@fast_surface.register
def _regression(model: LinearModel, xs: Floats, ys: Floats) -> Floats:
    return plane(model.coef_, model.intercept_, xs, ys)


@fast_surface.register
def _logistic(model: LogisticRegression, xs: Floats, ys: Floats) -> Floats:
    planes = [plane(w, b, xs, ys) for w, b in zip(model.coef_, model.intercept_, strict=True)]
    # Classes go first while working, since NumPy is slow along a short last axis.
    if len(planes) == 1:
        probabilities = np.empty((2, len(ys), len(xs)))
        probabilities[1] = sigmoid(planes[0])
        np.subtract(1, probabilities[1], out=probabilities[0])
    else:
        probabilities = model._share_out(np.array(planes), axis=0)
    return np.moveaxis(probabilities, 0, -1)
