"""Naive Bayes for numeric features: a Gaussian for each feature in each class."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from playground_core.naive_bayes.bayes import NaiveBayes
from playground_core.numerics.noise import without_noise
from playground_core.validation.checks import (
    Array,
    Floats,
    Ints,
    check_choice,
    check_number,
    make_rng,
)
from playground_core.validation.refusal import Refusal


def fit_gaussians(
    X: Floats, classes: Ints, smoothing: float, shared: bool, ddof: int
) -> "GaussianParams":
    """Each feature's mean and variance within each class.

    X is (rows, features), and classes numbers each row's class.
    """
    columns, counts = np.ascontiguousarray(X.T), np.bincount(classes)

    # Moments: the mean and variance of each class's rows.
    means, variances = np.empty((2, len(counts), len(columns)))
    for c in range(len(counts)):
        of_class = columns.compress(classes == c, axis=1)
        means[c], variances[c] = mean_and_variance(of_class)

    # Divide: by n − ddof, over all the classes if they share σ².
    freedom = counts - ddof
    if shared:
        variances[:] = counts @ variances / max(freedom.sum(), 1)
    else:
        variances *= (counts / np.maximum(freedom, 1))[:, None]
    means = without_noise(means, np.sqrt(variances))

    # Smooth: add a little of each feature's own variance to σ².
    _, overall = mean_and_variance(columns)
    sd = np.sqrt(variances + smoothing * overall)
    return GaussianParams(means, sd, np.flatnonzero(overall).tolist())


class GaussianParams(NamedTuple):
    """μ and σ, shaped (classes, features), and the features that are not constant."""

    mean: Floats
    sd: Floats
    varying: list[int]

    def log_density(self, j: int, x: Floats) -> Floats:
        """ln P(x | class) for feature j, as (classes, values)."""
        mean, sd = self.mean[:, j, None], self.sd[:, j, None]
        with np.errstate(over="ignore"):
            z = (x - mean) / sd
            return -(z**2) / 2 - np.log(sd * math.sqrt(2 * math.pi))


@dataclass(kw_only=True, eq=False, repr=False)
class GaussianNB(NaiveBayes):
    """P(x | class) = exp(−((x − μ) / σ)² / 2) / (σ √(2π)), with μ in `theta_` and σ² in `var_`.

    Both are shaped (classes, features). `var_smoothing` times each column's own variance is added
    to σ². With `shared_variance` the classes pool their σ², which makes the boundaries straight.
    A constant column says nothing about the class, and is left out. With `ddof=1`, σ² divides by
    one row less for each mean.
    """

    priors: Any = None
    var_smoothing: float = 1e-9
    shared_variance: bool = False
    ddof: int = 0

    def fit(self, X: Any, y: Any) -> Self:
        check_gaussian_settings(self.var_smoothing, self.ddof)
        check_choice("shared_variance", self.shared_variance, (False, True))
        X = self._fit_matrix(X)
        codes = self._fit_classes(y, X)
        self._fit_prior(codes, "priors")
        self.gaussians_ = fit_gaussians(
            X, codes, self.var_smoothing, self.shared_variance, self.ddof
        )
        self.theta_, self.var_ = self.gaussians_.mean, self.gaussians_.sd**2
        if not self.gaussians_.sd[:, self.gaussians_.varying].all():
            raise Refusal(
                "A feature is constant within one class, so its variance is 0. Raise var_smoothing."
            )
        return self

    def sample(self, n_samples: int = 1, random_state: Any = None) -> tuple[Floats, Array]:
        """New rows and their classes. It draws a class, and then each feature from its Gaussian."""
        self.require_fitted()
        check_number("n_samples", n_samples, 1, integer=True)
        rng = make_rng(random_state)
        codes = rng.choice(
            len(self.classes_), n_samples, p=self.class_prior_ / self.class_prior_.sum()
        )
        return rng.normal(self.theta_[codes], self.gaussians_.sd[codes]), self.classes_[codes]

    def given_prior(self) -> Any:
        return self.priors

    def log_likelihood(self, X: Any) -> Floats:
        X = self.check_query(X)
        total = np.zeros((len(self.classes_), len(X)))
        with np.errstate(over="ignore"):
            for feature in self.gaussians_.varying:
                total += self.gaussians_.log_density(feature, X[:, feature])
        return total


def check_gaussian_settings(var_smoothing: float, ddof: int) -> None:
    check_number("var_smoothing", var_smoothing, 0, 1e6)
    check_choice("ddof", ddof, (0, 1))


def mean_and_variance(columns: Floats) -> tuple[Floats, Floats]:
    # Measuring from the first row keeps a huge offset from costing digits.
    shifted = columns - columns[:, :1]
    mean = shifted.sum(axis=1) / columns.shape[1]
    deviations = shifted - mean[:, None]
    return columns[:, 0] + mean, np.einsum("ij,ij->i", deviations, deviations) / columns.shape[1]
