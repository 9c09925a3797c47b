"""A Gaussian process as a course writes it: the kernel, and conditioning on rows by Cholesky.

K is the kernel between the training rows, shaped (rows, rows). k is the kernel between the
training rows and some new points, shaped (rows, points).
"""

import numpy as np

from playground_core.numerics.linalg import solve_lower, solve_upper
from playground_core.validation.checks import Floats

# Arithmetic on numbers near underflow is very slow, so the kernel stops at about 1e-100.
_LOWEST_EXPONENT = -230


def rbf(squared_distances: Floats, length_scale: float) -> Floats:
    """exp(−d² / 2ℓ²): 1 for equal rows, and near 0 for rows that are over 3ℓ apart."""
    with np.errstate(over="ignore"):
        exponents = squared_distances / (-2 * length_scale**2)
    return np.exp(exponents.clip(_LOWEST_EXPONENT, out=exponents), out=exponents)


def condition(K: Floats, y: Floats, alpha: float) -> tuple[Floats, Floats]:
    """The Cholesky factor L of K + αI = L Lᵀ, and the weights w = (K + αI)⁻¹ y."""
    # The noise adds its variance α to each row's own variance.
    noisy = K.copy()
    noisy[np.diag_indices(len(K))] += alpha
    # L is triangular, so two substitutions solve L Lᵀ w = y.
    L = np.asarray(np.linalg.cholesky(noisy), dtype=float)
    return L, solve_upper(L.T, solve_lower(L, y))


def posterior(k: Floats, L: Floats, w: Floats, signal: float, with_variance: bool) -> list[Floats]:
    """The function's mean at each new point and, if asked, its variance, which costs far more."""
    mean = w @ k
    if not with_variance:
        return [mean]
    # The training rows explain the part kᵀ (K + αI)⁻¹ k = vᵀv of the signal variance.
    v = solve_lower(L, k)
    return [mean, np.maximum(signal - (v**2).sum(axis=0), 0)]


def log_marginal_likelihood(y: Floats, L: Floats, w: Floats) -> float:
    """ln p(y | X), which rewards a close fit and penalises a prior that could fit anything."""
    fit, complexity = y @ w / 2, np.log(L.diagonal()).sum()
    return float(-fit - complexity - len(y) / 2 * np.log(2 * np.pi))
