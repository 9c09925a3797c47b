"""Regression diagnostics: how far each row is from a least-squares fit, and how hard it pulls."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from playground_core.linear.least_squares import centre
from playground_core.numerics import linalg
from playground_core.validation.checks import Floats
from playground_core.validation.refusal import Refusal

# A leverage this close to 1 is 1, and residuals this small beside the target's spread are 0.
_ROUNDING = 1e-9


class Influence(NamedTuple):
    """One value for each row. The fit passes through a row of leverage 1, so its others are NaN."""

    leverage: Floats
    standardised: Floats
    cooks_distance: Floats
    n_coefficients: int


def influence(X: Floats, y: Floats) -> Influence:
    """The leverage h is the diagonal of the hat matrix X (XᵀX)⁻¹ Xᵀ, with an intercept in X.

    A standardised residual is r = e / (s √(1 − h)), and Cook's distance is r² h / (p (1 − h)).
    """
    U = linalg.independent_directions(linalg.standardise(X))[0]
    target, n_coefficients = centre(y)[0], U.shape[1] + 1
    residuals = target - U @ (target @ U)
    if len(y) <= n_coefficients or residuals.std() <= _ROUNDING * target.std():
        raise Refusal("The fit is exact, so there are no residuals to examine.")
    leverage = 1 / len(y) + (U**2).sum(axis=1)
    rest = np.where(leverage < 1 - _ROUNDING, 1 - leverage, np.nan)
    standardised = residuals / np.sqrt(rest * (residuals @ residuals) / (len(y) - n_coefficients))
    cooks_distance = standardised**2 * leverage / (n_coefficients * rest)
    return Influence(leverage, standardised, cooks_distance, n_coefficients)


def normal_quantiles(count: int) -> Floats:
    """Where that many sorted standard normal values are expected: Φ⁻¹((i − ½) / n)."""
    return np.array(list(map(NormalDist().inv_cdf, ((np.arange(count) + 0.5) / count).tolist())))
