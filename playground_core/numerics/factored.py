"""Where a likelihood is a factor for x times a factor for y, a grid needs each only once."""

import numpy as np

from playground_core.numerics.probabilities import posterior
from playground_core.validation.checks import Floats

# Above this total, a product that underflowed was a negligible share of it.
SAFE_TOTAL = 1e-250
# Below this a logarithm is short of decimals, and the order of a sum begins to show.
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
    """Factors that peak at 1, except so far from every class that they are all left at 0."""
    return np.exp(logs - np.maximum(logs.max(axis=0), LOWEST_LOG))
