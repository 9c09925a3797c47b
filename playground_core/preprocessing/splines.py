"""B-splines: smooth bumps between knots, whose weighted sum lets a linear model fit a curve."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, Literal, Self

import numpy as np

from playground_core.base import Transformer
from playground_core.preprocessing.names import input_names
from playground_core.validation.checks import Array, Floats, check_choice, check_matrix
from playground_core.validation.parameters import Range
from playground_core.validation.refusal import Refusal

Extrapolation = Literal["constant", "linear", "continue", "error"]


def b_splines(x: Floats, t: Floats, degree: int) -> list[Floats]:
    """The B-splines on the knots t, of each degree from 0 up, shaped (functions, len(x)).

    This is the Cox–de Boor recursion. `degree` of the knots lie beyond each end of the data.
    """
    # Degree 0: a function is 1 between its two knots, and 0 elsewhere.
    last = max(np.searchsorted(t, t[-degree - 1]) - 1, degree)
    interval = np.clip(np.searchsorted(t, x, side="right") - 1, degree, last)
    levels = [np.equal.outer(np.arange(len(t) - 1), interval).astype(float)]

    # Each higher degree blends two neighbours: one fades in as the next fades out.
    for d in range(1, degree + 1):
        share, B = (x - t[:-d, None]) / widths(t, d), levels[-1]
        levels.append(share[:-1] * B[:-1] + (1 - share[1:]) * B[1:])
    return levels


def widths(t: Floats, steps: int) -> Floats:
    """A column of the distances between knots `steps` apart. Equal knots give ∞, so no share."""
    return np.where(t[steps:] > t[:-steps], t[steps:] - t[:-steps], np.inf)[:, None]


@dataclass(eq=False, repr=False)
class SplineTransformer(Transformer):
    """Replaces each feature by n_knots + degree − 1 B-splines, which add up to 1.

    `knots_` is shaped (features, n_knots + 2 × degree), and includes the knots beyond each end.
    """

    n_knots: Annotated[int, Range(2, 1000, integer=True)] = 5
    degree: Annotated[int, Range(0, 20, integer=True)] = 3
    _: KW_ONLY
    knots: Any = "uniform"
    extrapolation: Extrapolation = "constant"
    include_bias: bool = True

    def fit(self, X: Any, y: Any = None) -> Self:
        inner = self._inner_knots(self._fit_matrix(X))
        steps = np.arange(1, self.degree + 1)[:, None]
        below = inner[0] - steps[::-1] * (inner[1] - inner[0])
        above = inner[-1] + steps * (inner[-1] - inner[-2])
        self.knots_ = np.vstack([below, inner, above]).T
        self.n_splines_ = len(inner) + self.degree - (1 if self.include_bias else 2)
        self.n_features_out_ = self.n_features_in_ * self.n_splines_
        return self

    def _inner_knots(self, X: Floats) -> Floats:
        if isinstance(self.knots, str):
            check_choice("knots, unless an array,", self.knots, ("uniform", "quantile"))
            if self.knots == "uniform":
                return np.linspace(X.min(axis=0), X.max(axis=0), self.n_knots)
            return np.percentile(X, 100 * np.linspace(0, 1, self.n_knots), axis=0)
        given = check_matrix(self.knots, "knots")
        if len(given) < 2 or given.shape[1] != X.shape[1] or (np.diff(given, axis=0) <= 0).any():
            raise Refusal("knots needs a column of two or more ascending values for each feature.")
        return given

    def transform(self, X: Any) -> Floats:
        columns = self.check_query(X).T
        return np.vstack([self.basis(x, feature) for feature, x in enumerate(columns)]).T

    def basis(self, x: Floats, feature: int) -> Floats:
        """One feature's B-splines at the values x, shaped (functions, len(x))."""
        t, degree = self.knots_[feature], self.degree
        inside = np.clip(x, t[degree], t[-degree - 1])
        if self.extrapolation == "error" and (inside != x).any():
            raise Refusal("X has values beyond the knots. Choose another extrapolation.")
        with np.errstate(over="ignore", invalid="ignore"):
            *lower, B = b_splines(x if self.extrapolation == "continue" else inside, t, degree)
            if self.extrapolation == "linear" and lower:
                slopes = -np.diff(degree * lower[-1] / widths(t, degree), axis=0)
                B += slopes * (x - inside)
        if not np.isfinite(B).all():
            raise Refusal("The splines overflow so far from the knots. Use constant extrapolation.")
        return B[: self.n_splines_]

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        names = input_names(self, input_features)
        return np.array([f"{n}_sp_{at}" for n in names for at in range(self.n_splines_)], object)
