"""Linear regression (least squares) and ridge regression, in closed form."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from playground_core.base import Regressor
from playground_core.numerics import linalg
from playground_core.numerics.linalg import Standardised
from playground_core.numerics.noise import without_noise
from playground_core.validation.advice import FEWER_FEATURES, FEWER_POWERS, PENALISE, SCALE, Advice
from playground_core.validation.checks import Floats
from playground_core.validation.parameters import NonNegative

NOT_UNIQUE = Advice(
    "The coefficients are not unique: some features are constant or collinear (they can be "
    "calculated from the others), or there are too few distinct rows. Other coefficients fit "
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
MAX_ROUNDING = 5e-7


def least_squares(data: Standardised, y: Floats) -> tuple[Floats, bool]:
    """The w that minimises ‖y − Z w‖², and whether it is unique.

    Z and y are centred. With Z = U S Vᵀ, the normal equations give w = V S⁻¹ Uᵀ y.
    """
    U, s, Vt = linalg.independent_directions(data)
    w = (y @ U / s) @ Vt
    # Fitting the residuals recovers digits lost to rounding.
    w += ((y - data.Z @ w) @ U / s) @ Vt
    is_constant = ~data.Z.any(axis=0)
    return np.where(is_constant, 0.0, w), len(s) == len(w)


def ridge(Z: Floats, y: Floats, root_l2: Floats) -> Floats:
    """The w that minimises ‖y − Z w‖² + Σ l2 w², which is (ZᵀZ + diag(l2))⁻¹ Zᵀy."""
    M = linalg.inverse_root(Z, root_l2)  # M Mᵀ = (ZᵀZ + diag(l2))⁻¹
    w = np.zeros(Z.shape[1])
    # The first iteration solves it, and two more correct its rounding error.
    for _ in range(3):
        remainder = (y - Z @ w) @ Z - root_l2**2 * w
        w += M @ (remainder @ M)
    return w


def best_ridge_alpha(X: Floats, y: Floats, alphas: Floats) -> float:
    """The one of `alphas` with which ridge regression has the lowest leave-one-out error."""
    X, y = X - X.mean(axis=0), y - y.mean()
    squares, directions = np.linalg.eigh(X.T @ X)
    Z, shrinkage = X @ directions, 1 / (squares.clip(0)[:, None] + alphas)
    residuals = y[:, None] - Z @ ((y @ Z)[:, None] * shrinkage)
    # A row's residual, had it been left out, is its residual / (1 − its leverage).
    leverages = 1 / len(X) + np.square(Z, out=Z) @ shrinkage
    with np.errstate(all="ignore"):
        errors = np.square(residuals / (1 - leverages)).sum(axis=0)
    return float(alphas[np.nan_to_num(errors, nan=np.inf).argmin()])


def centre(y: Floats) -> tuple[Floats, float]:
    """y − ȳ and ȳ, exact when y is constant."""
    centred = y - y[0]
    shift = centred.sum() / len(y)
    centred -= shift
    return centred, float(without_noise(y[0] + shift, np.abs(centred).sum() / len(y)))


class LinearModel(Regressor):
    """ŷ = w · x + b. The regressors differ only in how they choose w and b."""

    coef_: Floats
    intercept_: float

    def fit(self, X: Any, y: Any) -> Self:
        X = self._fit_matrix(X)
        target, mean = centre(self._fit_values(y, X))
        data = linalg.standardise(X)
        self.coef_, intercept = data.original_units(self._solve(data, target), mean)
        self.intercept_ = float(intercept)
        if data.rounding(self.coef_) > MAX_ROUNDING * np.abs(target).max():
            self._note(ROUNDED)
        return self

    def predict(self, X: Any) -> Floats:
        """ŷ = w · x + b"""
        return self.check_query(X) @ self.coef_ + self.intercept_

    def penalties(self, n_rows: int) -> tuple[float, float]:
        """(l1, l2) such that the fit minimises MSE + l1 Σ|w| + l2 Σw²."""
        return 0.0, 0.0

    def _solve(self, data: Standardised, target: Floats) -> Floats:
        """The weights of the standardised features."""
        if l2 := self.penalties(len(target))[1]:
            # The penalty is on weights / scale, so standardising does not change the answer.
            return ridge(data.Z, target, np.sqrt(len(target) * l2) / data.scale)
        weights, is_unique = least_squares(data, target)
        if not is_unique:
            self._note(NOT_UNIQUE)
        return weights


class LinearRegression(LinearModel):
    """Ordinary least squares: minimise Σ (y − w · x − b)²."""


@dataclass(eq=False, repr=False)
class Ridge(LinearModel):
    """Least squares with an L2 penalty: minimise Σ (y − w · x − b)² + α Σ w²."""

    alpha: NonNegative = 1.0

    def penalties(self, n_rows: int) -> tuple[float, float]:
        return 0.0, self.alpha / n_rows
