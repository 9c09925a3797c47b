"""Rounding noise: the 4e−17 that floats leave where the true value is 0.

A small number may be real, so it counts as noise only relative to the numbers that it came from.
"""

from typing import Any

import numpy as np

NOISE = 1e-13
LARGEST_SCORE = 1e7


def without_noise(values: Any, size: Any) -> np.ndarray:
    """The values, with 0 for any that is only the rounding error of numbers of that size."""
    return np.where(np.abs(values) < NOISE * np.abs(size), 0.0, values)


def matrix_without_noise(matrices: np.ndarray) -> np.ndarray:
    """`without_noise` for covariance matrices or their inverses, relative to the diagonal."""
    sd = np.sqrt(matrices.diagonal(axis1=-2, axis2=-1))
    # Inverting, and EM's tiny responsibilities, leave more error than a single sum does.
    return without_noise(matrices, 1000 * sd[..., :, None] * sd[..., None, :])


def may_be_noise(*terms: Any) -> bool:
    """Whether any of a score's terms is small enough to be noise. It is a quick first test."""
    return min(map(abs, np.concatenate(terms, axis=None).tolist())) < NOISE * LARGEST_SCORE


def weights_without_noise(
    w: np.ndarray, b: Any, spreads: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """w and b, with zero for any that adds only noise to w · x + b, given each feature's spread."""
    effects = np.abs(w) * spreads
    # One outlier can make a term huge, which says nothing about the other terms' noise.
    size = np.minimum(effects.sum(axis=-1, keepdims=True), LARGEST_SCORE) / 10
    is_noise = (effects < NOISE * size) & (spreads > 0)
    return np.where(is_noise, 0.0, w), without_noise(b, size[..., 0])


def first_least(values: Any, noise: float = 0.0) -> Any:
    """`argmin` along the last axis, but of values that tie but for rounding, the first wins.

    Rounding differs between machines, and the choice must not. Values tie if they agree to nine
    digits, or differ by no more than `noise`.
    """
    values = np.asarray(values)
    least = np.fmin.reduce(values, axis=-1, keepdims=True)  # NaN never wins.
    return (values <= least + (1e-9 * np.abs(least) + noise)).argmax(axis=-1)
