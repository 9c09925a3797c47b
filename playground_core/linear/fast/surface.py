"""Logistic regression on a grid, where exp(a + b) = exp(a) × exp(b) saves most of the work."""

import numpy as np

from playground_core.linear.log_loss import Objective
from playground_core.numerics.probabilities import sigmoid
from playground_core.validation.checks import Floats

# The product of two exponentials up to this stays within the range of a float.
LARGEST_FACTOR_EXPONENT = 340


def logistic_surface(w: Floats, b: Floats, objective: Objective, xs: Floats, ys: Floats) -> Floats:
    middle = np.array([xs[len(xs) // 2], ys[len(ys) // 2]])
    along_x = w[:, :1] * (xs - middle[0])
    along_y = w[:, 1:] * (ys - middle[1]) + (w @ middle + b)[:, None]
    # The classes are the first axis, because NumPy is slow along a short last axis.
    P = np.empty((len(objective.shares), len(ys), len(xs)))
    if max(np.abs(along_x).max(), np.abs(along_y).max()) > LARGEST_FACTOR_EXPONENT:
        np.add(along_x[:, None], along_y[:, :, None], out=P[-len(w) :])
        P[:] = (
            sigmoid(np.array([-P[1], P[1]])) if len(w) == 1 else objective.probabilities(P, axis=0)
        )
        return P.transpose(1, 2, 0)

    np.einsum("ki,kj->kij", np.exp(along_y), np.exp(along_x), out=P[-len(w) :])
    if len(w) == 1:
        np.add(P[1], 1, out=P[0])
        np.divide(1, P[0], out=P[0])
        P[1] *= P[0]
    else:
        if objective.one_vs_rest:
            for odds in P:
                odds /= 1 + odds
        P *= 1 / P.sum(axis=0)
    return P.transpose(1, 2, 0)
