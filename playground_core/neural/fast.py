"""The perceptron's pass on one or two features, where NumPy's calls cost more than the sums."""

import numpy as np

from playground_core.checks import Floats

MOST_FEATURES = 2


def narrow_pass(
    X: Floats, y: Floats, weights: Floats, rate: float, zero: float
) -> tuple[Floats, int, float]:
    """The weights after a pass, with b last; its mistakes; and the sum of their |scores|."""
    width = X.shape[1]
    firsts, seconds = X[:, 0] * y, X[:, 1] * y if width > 1 else np.zeros(len(y))
    u, v, b = float(weights[0]), float(weights[1]) * (width > 1), float(weights[-1])
    mistakes, loss = 0, 0.0
    for first, second, sign in zip(firsts.data, seconds.data, y.data, strict=True):
        if (margin := u * first + v * second + b * sign) <= zero:
            u += rate * first
            v += rate * second
            b += rate * sign
            mistakes += 1
            loss -= margin
    return np.array([u, v, b] if width > 1 else [u, b]), mistakes, loss
