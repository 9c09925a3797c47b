"""Least squares and ridge regression, in closed form."""

from typing import Any, Self

import numpy as np

from playground_core import checks
from playground_core.advice import FEWER_FEATURES, FEWER_POWERS, PENALISE, SCALE, Advice
from playground_core.base import Regressor
from playground_core.checks import Floats
from playground_core.linear.numerics import (
    Standardised,
    independent_directions,
    inverse_root,
    standardise,
    triangle,
)

NOT_UNIQUE = Advice(
    "The coefficients are not unique: some features are constant or collinear (they can be "
    "worked out from the others), or there are too few distinct rows. Other coefficients fit "
    "equally well.",
    FEWER_FEATURES,
    FEWER_POWERS,
    PENALISE,
)
ROUNDED = Advice(
    "The fit is only approximate: its terms are so large, and cancel so nearly, that rounding "
    "shows in the predictions.",
    SCALE,
    FEWER_POWERS,
)
# The share of the target's spread that rounding may reach without a note.
MOST_ROUNDING = 5e-7


class LinearModel(Regressor):
    """ŷ = w · x + b. The regressors differ only in how they choose w and b."""

    coef_: Floats
    intercept_: float

    def predict(self, X: Any) -> Floats:
        return self.check_query(X) @ self.coef_ + self.intercept_

    def _set_weights(
        self, data: Standardised, weights: Floats, target: Floats, mean: float
    ) -> None:
        self.coef_, intercept = data.original_units(weights, mean)
        self.intercept_ = float(intercept)
        if data.rounding(self.coef_) > MOST_ROUNDING * np.abs(target).max():
            self._note(ROUNDED)

    def _penalties(self, n_rows: int) -> tuple[float, float]:
        """(l1, l2) such that the fit minimises MSE + l1 Σ|w| + l2 Σw²."""
        return 0.0, 0.0


def centre(y: Floats) -> tuple[Floats, float]:
    """y − ȳ and ȳ, exact when y is constant."""
    shift = np.mean(y - y[0])
    return y - y[0] - shift, float(y[0] + shift)


def least_squares(data: Standardised, target: Floats) -> tuple[Floats, bool]:
    """The shortest v that minimises ‖target − Z v‖², and whether no other v does."""
    U, s, Vt = independent_directions(data)
    weights = (target @ U / s) @ Vt
    # Fitting what is left over wins back the digits that rounding took.
    weights += ((target - data.Z @ weights) @ U / s) @ Vt
    return np.where(data.Z.any(axis=0), weights, 0.0), len(s) == len(weights)


def ridge(Z: Floats, target: Floats, root_penalty: Floats) -> Floats:
    """The v that minimises ‖target − Z v‖² + ‖root_penalty × v‖²."""
    M = inverse_root(Z, root_penalty)
    weights = np.zeros(Z.shape[1])
    # One Newton step solves a quadratic; two more win back what rounding took.
    for _ in range(3):
        downhill = (target - Z @ weights) @ Z - root_penalty**2 * weights
        weights += M @ (downhill @ M)
    return weights


def compress(Z: Floats, target: Floats) -> tuple[Floats, Floats]:
    """At most features + 1 rows with the same ‖target − Z v‖ for every v, by QR."""
    R = triangle(np.column_stack([Z, target]))
    return R[:, :-1], R[:, -1]


class LinearRegression(LinearModel):
    """Ordinary least squares: minimise Σ (y − w · x − b)².

    With the standardised features Z = U S Vᵀ, the weights are V S⁻¹ Uᵀ (y − ȳ).
    """

    def fit(self, X: Any, y: Any) -> Self:
        X = self._fit_matrix(X)
        target, mean = centre(self._fit_values(y, X))
        data = standardise(X)
        weights, unique = least_squares(data, target)
        self._set_weights(data, weights, target, mean)
        if not unique:
            self._note(NOT_UNIQUE)
        return self


class Ridge(LinearModel):
    """Least squares with an L2 penalty: minimise Σ (y − w · x − b)² + α Σ w²."""

    def __init__(self, alpha: float = 1.0) -> None:
        self.alpha = alpha

    def fit(self, X: Any, y: Any) -> Self:
        self._check_parameters()
        X = self._fit_matrix(X)
        target, mean = centre(self._fit_values(y, X))
        data = standardise(X)
        if self.alpha > 0:
            # The penalty is on w = v / scale, so standardising does not change the answer.
            weights = ridge(data.Z, target, np.sqrt(self.alpha) / data.scale)
        else:
            weights, unique = least_squares(data, target)
            if not unique:
                self._note(NOT_UNIQUE)
        self._set_weights(data, weights, target, mean)
        return self

    def _check_parameters(self) -> None:
        checks.check_number("alpha", self.alpha, 0)

    def _penalties(self, n_rows: int) -> tuple[float, float]:
        return 0.0, self.alpha / n_rows
