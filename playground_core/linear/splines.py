"""Regression splines: ridge regression on each feature's B-splines, an additive model (GAM)."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, Self

import numpy as np

from playground_core.base import Regressor
from playground_core.linear.least_squares import Ridge, best_ridge_alpha
from playground_core.numerics.noise import without_noise
from playground_core.preprocessing import SplineTransformer
from playground_core.preprocessing.splines import Extrapolation
from playground_core.resources import budget
from playground_core.validation.advice import FEWER_FEATURES, Advice, lower
from playground_core.validation.checks import Floats
from playground_core.validation.refusal import Refusal

MAX_FUNCTIONS = 1500
ALPHAS = np.array([0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000])


@dataclass(eq=False, repr=False)
class SplineRegressor(Regressor):
    """ŷ = b + f₁(x₁) + f₂(x₂) + …, where each curve f is a weighted sum of B-splines.

    `weights_` has an array for each feature. A feature with only two values, such as a one-hot
    column, can't show a curve, so it gets one straight line from 0 to 1 in place of B-splines.
    """

    n_knots: int = 5
    degree: int = 3
    _: KW_ONLY
    knots: Literal["uniform", "quantile"] = "uniform"
    extrapolation: Extrapolation = "constant"
    # "auto" takes the one of ALPHAS with the lowest leave-one-out error.
    alpha: Any = 1.0
    _squares_differences = False

    def fit(self, X: Any, y: Any) -> Self:
        """Place the knots, evaluate the basis functions, and weight them by ridge regression."""
        X = self._fit_matrix(X)
        y = self._fit_values(y, X)
        self._place_knots(X)

        blocks = [self.basis(x, feature) for feature, x in enumerate(X.T)]
        ends, B = np.cumsum([len(block) for block in blocks]), np.vstack(blocks).T

        self.alpha_ = best_ridge_alpha(B, y, ALPHAS) if self.alpha == "auto" else self.alpha
        ridge = Ridge(self.alpha_).fit(B, y)
        self.weights_, self.intercept_ = np.split(ridge.coef_, ends[:-1]), ridge.intercept_
        self.notes_ += ridge.notes_
        self._centre_curves(blocks, size=y.std())
        return self

    def predict(self, X: Any) -> Floats:
        """The intercept plus each feature's curve."""
        columns = self.check_query(X).T
        return self.intercept_ + np.sum([self.curve(x, at) for at, x in enumerate(columns)], axis=0)

    def curve(self, x: Floats, feature: int) -> Floats:
        """f(x) = Σ w B(x)"""
        return self.weights_[feature] @ self.basis(x, feature)

    def basis(self, x: Floats, feature: int) -> Floats:
        """One feature's basis functions at the values x, shaped (functions, len(x))."""
        if self.is_curved_[feature]:
            return self.splines_.basis(x, feature)
        return (x[None] - self._lows[feature]) / self._spans[feature]

    def _centre_curves(self, blocks: list[Floats], size: float) -> None:
        """Hand each curve's mean to the intercept. As B-splines sum to 1, no prediction moves."""
        for feature in np.flatnonzero(self.is_curved_):
            mean = np.mean(self.weights_[feature] @ blocks[feature])
            self.weights_[feature] = without_noise(self.weights_[feature] - mean, size)
            self.intercept_ = float(without_noise(self.intercept_ + mean, size))

    def _place_knots(self, X: Floats) -> None:
        self.splines_ = SplineTransformer(
            self.n_knots, self.degree, knots=self.knots, extrapolation=self.extrapolation
        ).fit(X)
        self._lows, highs = X.min(axis=0), X.max(axis=0)
        self._spans = np.where(highs > self._lows, highs - self._lows, 1.0)
        self.is_curved_ = (np.not_equal(X, self._lows) & np.not_equal(X, highs)).any(axis=0)
        count = int(np.where(self.is_curved_, self.splines_.n_splines_, 1).sum())
        if count > MAX_FUNCTIONS:
            cause = f"This makes {count:,} basis functions, and the limit is {MAX_FUNCTIONS:,}."
            raise Refusal(Advice(cause, lower("n_knots"), FEWER_FEATURES))
        budget.reserve(40 * count * (len(X) + count), "Use fewer knots, rows or features.")
