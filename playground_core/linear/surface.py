"""On a grid, a linear score is a row of x terms plus a column of y terms."""

import numpy as np

from playground_core.checks import Floats
from playground_core.linear.least_squares import LinearModel
from playground_core.linear.logistic import LogisticRegression
from playground_core.probabilities import sigmoid
from playground_core.surface import fast_surface

# The product of two exponentials up to this stays within the range of a float.
LARGEST_FACTOR_EXPONENT = 340


def plane(w: Floats, bias: float, xs: Floats, ys: Floats) -> Floats:
    scores = w[0] * xs + (w[1] * ys)[:, None]
    scores += bias
    return scores


@fast_surface.register
def _regression(model: LinearModel, xs: Floats, ys: Floats) -> Floats:
    return plane(model.coef_, model.intercept_, xs, ys)


@fast_surface.register
def _logistic(model: LogisticRegression, xs: Floats, ys: Floats) -> Floats:
    w, middle = model.coef_, np.array([xs[len(xs) // 2], ys[len(ys) // 2]])
    along_x = w[:, :1] * (xs - middle[0])
    along_y = w[:, 1:] * (ys - middle[1]) + (w @ middle + model.intercept_)[:, None]
    # Classes go first while working, since NumPy is slow along a short last axis.
    P = np.empty((len(model.classes_), len(ys), len(xs)))
    if max(np.abs(along_x).max(), np.abs(along_y).max()) > LARGEST_FACTOR_EXPONENT:
        np.add(along_x[:, None], along_y[:, :, None], out=P[-len(w) :])
        P[:] = sigmoid(np.array([-P[1], P[1]])) if len(w) == 1 else model._share_out(P, axis=0)
        return P.transpose(1, 2, 0)

    # exp(a + b) = exp(a) × exp(b), so only the axes need an exp.
    np.einsum("ki,kj->kij", np.exp(along_y), np.exp(along_x), out=P[-len(w) :])
    if len(w) == 1:
        np.add(P[1], 1, out=P[0])
        np.divide(1, P[0], out=P[0])
        P[1] *= P[0]
    else:
        if model._one_vs_rest:
            for odds in P:
                odds /= 1 + odds
        P *= 1 / P.sum(axis=0)
    return P.transpose(1, 2, 0)
