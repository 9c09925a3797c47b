"""Fast forms of `perceptron.one_epoch`, which a test holds equal to it.

Each returns the new weights (b last), the number of mistakes, and the sum of their |scores|.
"""

from collections.abc import Callable

import numpy as np

from playground_core.validation.checks import Floats

# NumPy's calls for one mistake take as long as plain Python does for this many narrow rows.
_ROWS_A_MISTAKE = 60
_BLOCK = 64


def quickest_epoch(X: Floats, mistakes: int) -> Callable[..., tuple[Floats, int, float]]:
    """The faster form for an epoch that will make about that many mistakes."""
    return narrow_epoch if X.shape[1] <= 2 and len(X) < _ROWS_A_MISTAKE * mistakes else block_epoch


def block_epoch(
    X: Floats, y: Floats, weights: Floats, rate: float, zero: float
) -> tuple[Floats, int, float]:
    """The weights change only at a mistake, so score a block of rows and jump to its first."""
    signed, weights = np.column_stack([X, np.ones(len(X))]), weights.copy()
    signed *= y[:, None]
    start, mistakes, loss = 0, 0, 0.0
    while start < len(X):
        margins = signed[start : start + _BLOCK].dot(weights)
        first = int((margins <= zero).argmax())
        if (margin := margins.item(first)) <= zero:
            weights += rate * signed[start + first]
            start, mistakes, loss = start + first + 1, mistakes + 1, loss - margin
        else:
            start += _BLOCK
    return weights, mistakes, loss


def narrow_epoch(
    X: Floats, y: Floats, weights: Floats, rate: float, zero: float
) -> tuple[Floats, int, float]:
    """A plain Python loop for one or two features, where NumPy's calls cost more than they save."""
    width = X.shape[1]
    firsts, seconds = X[:, 0] * y, X[:, 1] * y if width > 1 else np.zeros(len(y))
    u, v, b = float(weights[0]), float(weights[1]) if width > 1 else 0.0, float(weights[-1])
    mistakes, loss = 0, 0.0
    for first, second, sign in zip(firsts.data, seconds.data, y.data, strict=True):
        if (margin := u * first + v * second + b * sign) <= zero:
            u += rate * first
            v += rate * second
            b += rate * sign
            mistakes += 1
            loss -= margin
    return np.array([u, v, b] if width > 1 else [u, b]), mistakes, loss
