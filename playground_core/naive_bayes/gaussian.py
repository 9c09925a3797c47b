"""Naive Bayes for numeric features: a Gaussian for each feature in each class."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np

from playground_core.naive_bayes.bayes import NaiveBayes
from playground_core.numerics.noise import without_noise
from playground_core.validation.checks import Array, Floats, Ints, check_number, make_rng
from playground_core.validation.parameters import Range
from playground_core.validation.refusal import Refusal


def fit_gaussians(
    X: Floats, classes: Ints, smoothing: float, shared: bool, ddof: int
) -> "GaussianParams":
    """Each feature's mean and variance within each class.

    X is (rows, features), and may have missing values. classes numbers each row's class.
    """
    columns, sizes = np.ascontiguousarray(X.T), np.bincount(classes)

    # Moments: the mean and variance of each class's known values.
    counts, means, variances = np.empty((3, len(sizes), len(columns)))
    for c in range(len(sizes)):
        of_class = columns.compress(classes == c, axis=1)
        counts[c], means[c], variances[c] = moments(of_class)

    # Divide: by n − ddof, over all the classes if they share σ².
    squares, freedom = counts * variances, np.maximum(counts - ddof, 0)
    if shared:
        variances[:] = squares.sum(axis=0) / np.maximum(freedom.sum(axis=0), 1)
    else:
        variances = squares / np.maximum(freedom, 1)
    means = without_noise(means, np.sqrt(variances))

    # Smooth: add a little of each feature's own variance to σ².
    *_, overall = moments(columns)
    sd = np.sqrt(variances + smoothing * overall)

    # A Gaussian needs two known values, unless its class has only one row.
    is_known = (counts >= np.minimum(sizes, 2)[:, None]).all(axis=0)
    return GaussianParams(means, sd, (is_known & (overall > 0)).nonzero()[0].tolist())


class GaussianParams(NamedTuple):
    """μ and σ, shaped (classes, features), and the features that the model uses."""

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
    var_smoothing: Annotated[float, Range(0, 1e6)] = 1e-9
    shared_variance: bool = False
    ddof: Literal[0, 1] = 0
    skip_missing: bool = False

    def fit(self, X: Any, y: Any) -> Self:
        X = self._with_missing(X, self._fit_matrix)
        codes = self._fit_classes(y, X)
        self._fit_prior(codes, "priors")
        self.gaussians_ = fit_gaussians(
            X, codes, self.var_smoothing, self.shared_variance, self.ddof
        )
        self.theta_, self.var_ = self.gaussians_.mean, self.gaussians_.sd**2
        if not self.gaussians_.sd.take(self.gaussians_.varying, axis=1).all():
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

    def check_query(self, X: Any) -> Floats:
        return self._with_missing(X, super().check_query)

    def _with_missing(self, X: Any, check: Callable[[Any], Floats]) -> Floats:
        """The checked matrix, with NaN for each missing value that is to be skipped."""
        if self.skip_missing is False or not (missing := self.missing_in(X)).any():
            return check(X)
        filled = X.mask(missing, 0) if hasattr(X, "iloc") else np.where(missing, 0, X)
        return np.where(missing, np.nan, check(filled))

    def given_prior(self) -> Any:
        return self.priors

    def log_likelihood(self, X: Any) -> Floats:
        X = self.check_query(X)
        total = np.zeros((len(self.classes_), len(X)))
        with np.errstate(over="ignore"):
            for feature in self.gaussians_.varying:
                x = X[:, feature]
                total += np.where(np.isnan(x), 0, self.gaussians_.log_density(feature, x))
        return total


def moments(columns: Floats) -> tuple[Ints | int, Floats, Floats]:
    """The count, mean and variance of each column's known values. `columns` is (features, rows)."""
    missing, n_rows = np.isnan(columns), columns.shape[1]
    if not np.count_nonzero(missing):
        deviations = columns - columns[:, :1]
        mean = deviations.sum(axis=1) / n_rows
        deviations -= mean[:, None]
        return n_rows, columns[:, 0] + mean, np.vecdot(deviations, deviations) / n_rows
    counts = np.array([len(column) - np.count_nonzero(column) for column in missing], int)
    # Measuring from the first known value keeps a huge offset from costing digits.
    first = np.where(counts, columns[np.arange(len(columns)), missing.argmin(axis=1)], 0)
    deviations = columns - first[:, None]
    deviations[missing] = 0
    mean = deviations.sum(axis=1) / np.maximum(counts, 1)
    deviations -= mean[:, None]
    deviations[missing] = 0
    return counts, first + mean, np.vecdot(deviations, deviations) / np.maximum(counts, 1)
