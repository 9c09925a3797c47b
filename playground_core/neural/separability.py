"""Whether any straight boundary parts two classes, which the perceptron alone can never tell."""

import numpy as np

from playground_core.validation.checks import Floats

# Past this many features, the search would take longer than the training.
MAX_FEATURES = 100
_ROUNDING = 1e-12


def is_separable(Z: Floats, signs: Floats) -> bool | None:
    """For standardised rows Z with signs of ±1. None means that it could not be decided.

    Either some w has w · v > 0 for every v = sign × (z, 1), or 0 is a weighted mean of the v
    (Gordan's theorem). Non-negative least squares looks for the weights, by Lawson and Hanson's
    method, and what it leaves over is such a w.
    """
    if Z.shape[1] > MAX_FEATURES:
        return None
    A = np.vstack([Z.T * signs, signs, np.ones(len(Z))])
    goal = np.zeros(len(A))
    goal[-1] = 1
    rows, weights, left_over = np.arange(0), np.zeros(0), goal
    for _ in range(10 * len(A)):
        pulls = left_over @ A
        best = pulls.argmax()
        if left_over @ left_over < _ROUNDING**2:
            return False
        if pulls[best] < left_over[-1] - _ROUNDING * np.abs(left_over).max():
            return True
        rows, weights = np.append(rows, best), np.append(weights, 0.0)
        while (wanted := np.linalg.lstsq(A[:, rows], goal)[0]).min() < 0:
            # Go towards them until a weight reaches 0, and drop its row.
            falling = np.flatnonzero(wanted < 0)
            reach = weights[falling] / (weights - wanted)[falling]
            weights = (weights + reach.min() * (wanted - weights)).clip(0)
            dropped = falling[reach.argmin()]
            rows, weights = np.delete(rows, dropped), np.delete(weights, dropped)
        weights, left_over = wanted, goal - A[:, rows] @ wanted
    return None
