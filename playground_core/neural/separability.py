"""A test of whether two classes are linearly separable, which the perceptron can't tell."""

import numpy as np

from playground_core.validation.checks import Floats

# Past this many features, the search would take longer than the training.
MAX_FEATURES = 100
_ROUNDING = 1e-12


def is_separable(Z: Floats, signs: Floats) -> bool | None:
    """Whether standardised rows Z with signs of ±1 are separable, or None if it is undecided.

    Either some w has w · v > 0 for every v = sign × (z, 1), or 0 is a weighted mean of the v
    (Gordan's theorem). Non-negative least squares looks for the weights, by Lawson and Hanson's
    method, and its residual is such a w.
    """
    if Z.shape[1] > MAX_FEATURES:
        return None
    A = np.vstack([Z.T * signs, signs, np.ones(len(Z))])
    goal = np.zeros(len(A))
    goal[-1] = 1
    rows, weights, residual = np.arange(0), np.zeros(0), goal
    for _ in range(10 * len(A)):
        gradient = residual @ A
        best = gradient.argmax()
        if residual @ residual < _ROUNDING**2:
            return False
        if gradient[best] < residual[-1] - _ROUNDING * np.abs(residual).max():
            return True
        rows, weights = np.append(rows, best), np.append(weights, 0.0)
        while (wanted := np.linalg.lstsq(A[:, rows], goal)[0]).min() < 0:
            # Go towards them until a weight reaches 0, and drop its row.
            falling = np.flatnonzero(wanted < 0)
            lengths = weights[falling] / (weights - wanted)[falling]
            weights = (weights + lengths.min() * (wanted - weights)).clip(0)
            dropped = falling[lengths.argmin()]
            rows, weights = np.delete(rows, dropped), np.delete(weights, dropped)
        weights, residual = wanted, goal - A[:, rows] @ wanted
    return None
