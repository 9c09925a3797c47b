"""The posterior on a grid, when the likelihood is a factor for x times a factor for y."""

import numpy as np

from playground_core.numerics.probabilities import posterior
from playground_core.validation.checks import Floats

# Above this total, a product that underflowed was a negligible share of it.
SAFE_TOTAL = 1e-250
# Below this, a logarithm has so few decimals that the order of addition changes the result.
LOWEST_LOG = -1e5


def product_surface(log_prior: Floats, across: Floats, down: Floats) -> Floats:
    """The posterior, from each axis's log-likelihoods, which are shaped (classes, lines)."""
    x_factors = _relative_to_largest(across)
    y_factors = _relative_to_largest(down + log_prior[:, None])
    totals = y_factors.T @ x_factors
    if totals.min() > SAFE_TOTAL:
        shares = np.einsum("cy,cx->cyx", y_factors, x_factors)
        shares /= totals
    else:
        with np.errstate(over="ignore"):
            joint = across[:, None, :] + down[:, :, None] + log_prior[:, None, None]
        shares = posterior(joint.reshape(len(joint), -1), log_prior).reshape(joint.shape)
    return shares.transpose(1, 2, 0)


def _relative_to_largest(logs: Floats) -> Floats:
    """exp(logs), scaled so that the largest class has 1. Very far from every class, all are 0."""
    return np.exp(logs - np.maximum(logs.max(axis=0), LOWEST_LOG))
