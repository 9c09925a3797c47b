"""Finds the length scale and the variances that have the highest marginal likelihood."""

from typing import Any

import numpy as np

from playground_core.distances import squared_distances_to
from playground_core.gaussian_process.posterior import condition, log_marginal_likelihood, rbf
from playground_core.numerics.linalg import EPSILON
from playground_core.resources import progress
from playground_core.validation.checks import Floats

AUTO = "auto"
_MAX_LENGTHS = 16


def most_likely(
    X: Floats, y: Floats, length_scale: Any, signal: Any, noise: Any
) -> tuple[float, float, float]:
    """The length scale, the signal variance and the noise variance, with each AUTO replaced."""
    squared = squared_distances_to(X)(X)
    found: dict[float, tuple[float, float, float]] = {}

    def likelihood(log_length: float) -> float:
        if log_length not in found:
            progress.checkpoint(min(len(found) / (2 * _MAX_LENGTHS), 1))
            found[log_length] = _best_variances(rbf(squared, np.exp(log_length)), y, signal, noise)
        return found[log_length][0]

    if length_scale != AUTO:
        return length_scale, *_best_variances(rbf(squared, length_scale), y, signal, noise)[1:]
    if not squared.any():
        return most_likely(X, y, 1.0, signal, noise)
    # Far below the distance between neighbours, a function can't be told from noise.
    nearest = np.sqrt(squared.min(axis=0, where=squared > 0, initial=squared.max()))
    shortest = np.median(nearest) / 2 if noise == AUTO else nearest.min() / 8
    low, high = np.log([shortest, 30 * np.sqrt(squared.max())])
    # The likelihood can have several peaks, so a grid comes first, and then ever finer steps.
    grid, step = np.linspace(low, high, min(int(high - low) + 3, _MAX_LENGTHS), retstep=True)
    best = max(grid, key=likelihood)
    for _ in range(5):
        step /= 2
        best = max(np.clip([best, best - step, best + step], low, high), key=likelihood)
    left, middle, right = map(likelihood, np.clip([best - step, best, best + step], low, high))
    if low < best < high and 0 < (bend := 2 * middle - left - right) < np.inf:
        best = max(best, best + step * (right - left) / (2 * bend), key=likelihood)  # A parabola.
    return float(np.exp(best)), *found[best][1:]


def _best_variances(R: Floats, y: Floats, signal: Any, noise: Any) -> tuple[float, float, float]:
    """The best log likelihood (less a constant), signal and noise, for correlations R.

    Along R's eigenvectors the targets are independent, each with the variance signal × λ + noise.
    """
    if AUTO not in (signal, noise):
        try:
            with np.errstate(over="ignore"):
                return log_marginal_likelihood(y, *condition(signal * R, y, noise)), signal, noise
        except np.linalg.LinAlgError:  # The rows are too alike for so little noise.
            return -np.inf, signal, noise
    eigenvalues, vectors = np.linalg.eigh(R)
    eigenvalues = eigenvalues.clip(EPSILON * eigenvalues[-1])
    squares, size = (y @ vectors) ** 2, np.mean(y**2) or 1.0
    # With less signal than size / n, the band would be thinner than the standard error of a mean.
    signals = size * np.geomspace(1 / len(y), 100, 9) if signal == AUTO else np.full(1, signal)
    noises = size * np.geomspace(1e-5, 10, 9) if noise == AUTO else np.full(1, noise)
    for _ in range(7):
        variances = signals[:, None, None] * eigenvalues + noises[:, None]
        with np.errstate(over="ignore"):
            likelihoods = -(squares / variances + np.log(variances)).sum(axis=2) / 2
        i, j = np.unravel_index(likelihoods.argmax(), likelihoods.shape)
        best = float(likelihoods[i, j]), float(signals[i]), float(noises[j])
        signals, noises = _finer(signals, i), _finer(noises, j)
    return best


def _finer(grid: Floats, at: Any) -> Floats:
    """A grid of as many values, between the neighbours of one of them."""
    low, high = grid[max(at - 1, 0)], grid[min(at + 1, len(grid) - 1)]
    return grid if low == high else low * (high / low) ** np.linspace(0, 1, len(grid))
