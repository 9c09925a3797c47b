"""Naive Bayes for measurements: a bell curve for each feature in each class."""

import math
from typing import Any, Self

import numpy as np

from playground_core.checks import Array, Floats, check_choice, check_number, make_rng
from playground_core.naive_bayes.bayes import NaiveBayes
from playground_core.refusal import Refusal


class GaussianNB(NaiveBayes):
    """P(x | class) = exp(−((x − μ) / σ)² / 2) / (σ √(2π)), with μ in `theta_` and σ² in `var_`.

    Both are shaped (classes, features). `var_smoothing` times each column's own variance is added
    to σ². With `shared_variance` the classes pool their σ², which makes the boundaries straight.
    A constant column says nothing about the class, and is left out.
    """

    def __init__(
        self, *, priors: Any = None, var_smoothing: float = 1e-9, shared_variance: bool = False
    ) -> None:
        self.priors = priors
        self.var_smoothing = var_smoothing
        self.shared_variance = shared_variance

    def fit(self, X: Any, y: Any) -> Self:
        check_number("var_smoothing", self.var_smoothing, 0, 1e6)
        check_choice("shared_variance", self.shared_variance, (False, True))
        X = self._fit_matrix(X)
        codes = self._fit_classes(y, X)
        self._fit_prior(codes, "priors", self.priors)
        self.class_prior_ = self._prior

        columns = np.ascontiguousarray(X.T)
        # Variances are found in units of each column's range, where squares can't vanish.
        width = np.ptp(columns, axis=1)
        unit = np.where(width > 0, width, 1)
        moments = [
            _mean_and_variance(columns.compress(codes == code, axis=1), unit)
            for code in range(len(self.classes_))
        ]
        self.theta_, variances = map(np.array, zip(*moments, strict=True))
        if self.shared_variance:
            variances[:] = self.class_count_ @ variances / len(X)
        variances += self.var_smoothing * _mean_and_variance(columns, unit)[1]

        self._sd = np.sqrt(variances) * unit
        self.var_ = self._sd**2
        self._varying: list[int] = np.flatnonzero(width > 0).tolist()
        if not self._sd[:, self._varying].all():
            raise Refusal(
                "A feature has no spread within one class, so its bell curve has no width. "
                "Raise var_smoothing."
            )
        return self

    def sample(self, n_samples: int = 1, random_state: Any = None) -> tuple[Floats, Array]:
        """New rows and their classes: draw a class by its prior, then each feature by its curve."""
        self.require_fitted()
        check_number("n_samples", n_samples, 1, integer=True)
        rng = make_rng(random_state)
        codes = rng.choice(len(self.classes_), n_samples, p=self._prior / self._prior.sum())
        return rng.normal(self.theta_[codes], self._sd[codes]), self.classes_[codes]

    def _log_likelihood(self, X: Any) -> Floats:
        X = self.check_query(X)
        total = np.zeros((len(self.classes_), len(X)))
        with np.errstate(over="ignore"):
            for feature in self._varying:
                total += self._log_density(feature, X[:, feature])
        return total

    def _log_density(self, feature: int, values: Floats) -> Floats:
        """ln P(value | class) for one feature, shaped (classes, values)."""
        mean, sd = self.theta_[:, feature, None], self._sd[:, feature, None]
        with np.errstate(over="ignore"):
            return -(((values - mean) / sd) ** 2) / 2 - np.log(sd * math.sqrt(2 * math.pi))


def _mean_and_variance(columns: Floats, unit: Floats) -> tuple[Floats, Floats]:
    # Measuring from the first row keeps a huge offset from costing digits.
    shifted = columns - columns[:, :1]
    mean = shifted.sum(axis=1) / columns.shape[1]
    deviations = (shifted - mean[:, None]) / unit[:, None]
    return columns[:, 0] + mean, np.einsum("ij,ij->i", deviations, deviations) / columns.shape[1]
