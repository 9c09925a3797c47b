"""The Gaussian process estimator: its checks, its units and its random functions."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from playground_core.base import Regressor
from playground_core.distances import squared_distances_to
from playground_core.formatting import show
from playground_core.gaussian_process.posterior import (
    condition,
    log_marginal_likelihood,
    posterior,
    rbf,
)
from playground_core.gaussian_process.tuning import AUTO, most_likely
from playground_core.inference.distributions import critical_value
from playground_core.numerics.linalg import solve_lower, standardise
from playground_core.validation import checks
from playground_core.validation.advice import Advice, higher, lower
from playground_core.validation.checks import Floats
from playground_core.validation.parameters import TwoOrMore
from playground_core.validation.refusal import Refusal

MAX_ROWS = 5000
# With more rows, Student's t is as good as a Gaussian.
_MANY_ROWS = 400
_BLOCK_CELLS = 250_000
# The least noise that rounding allows, as shares of the signal variance to try in turn.
_JITTERS = (0, 1e-10, 1e-8, 1e-6)


@dataclass(eq=False, repr=False, kw_only=True)
class GaussianProcessRegressor(Regressor):
    """A prior over functions, with the kernel signal_variance × exp(−d² / 2 length_scale²).

    `alpha` is the variance of the noise. Any of the three may be "auto", which maximises the
    marginal likelihood, on a sample if there are over `max_tuning_rows`. The values in use are
    `length_scale_`, `signal_variance_` and `noise_variance_`. With `normalize_y`, the variances
    are those of the standardised target.
    """

    length_scale: float | str = 1.0
    alpha: float | str = 1e-10
    signal_variance: float | str = 1.0
    normalize_y: bool = False
    max_tuning_rows: TwoOrMore | None = None

    def fit(self, X: Any, y: Any) -> Self:
        self._check_parameters()
        X = self._fit_matrix(X)
        y = self._fit_values(y, X)
        if len(X) > MAX_ROWS:
            raise Refusal(f"A Gaussian process takes at most {MAX_ROWS:,} rows. Fit on a sample.")
        self.y_mean_, self.y_scale_ = 0.0, 1.0
        if self.normalize_y:
            target = standardise(y[:, None])
            y, self.y_mean_, self.y_scale_ = target.Z[:, 0], target.mean[0], target.scale[0]
        self.X_train_, self.y_train_ = X.copy(), y.copy()
        settings: Any = self.length_scale, self.signal_variance, self.alpha
        if AUTO in settings:
            settings = most_likely(*self._tuning_rows(), *settings)
        self.length_scale_, self.signal_variance_, noise = map(float, settings)
        self._condition(noise)
        if self.alpha == self.signal_variance == AUTO and len(y) > (self.max_tuning_rows or np.inf):
            self._rescale()
        self.critical_value_ = critical_value(0.95, self._degrees_of_freedom())
        self.log_marginal_likelihood_value_ = log_marginal_likelihood(y, self.L_, self.weights_)
        return self

    def _check_parameters(self) -> None:
        for name in "length_scale", "signal_variance", "alpha":
            if not isinstance(value := getattr(self, name), str) or value != AUTO:
                low = 0 if name == "alpha" else 1e-100
                checks.check_number(f'{name}, unless "auto",', value, low, 1e100)

    def _tuning_rows(self) -> tuple[Floats, Floats]:
        rows = np.column_stack([self.X_train_, self.y_train_])
        if self.alpha == AUTO:  # A duplicate row would pass for proof that there is no noise.
            rows = np.unique(rows, axis=0)
        rows = np.random.default_rng(0).permutation(rows)[: self.max_tuning_rows]
        return rows[:, :-1], rows[:, -1]

    def _condition(self, noise: float) -> None:
        K, y = self.kernel(self.X_train_, self.X_train_), self.y_train_
        for jitter in _JITTERS:
            self.noise_variance_ = max(noise, jitter * self.signal_variance_)
            with suppress(np.linalg.LinAlgError), np.errstate(all="ignore"):
                self.L_, self.weights_ = condition(K, y, self.noise_variance_)
                error = K @ self.weights_ + self.noise_variance_ * self.weights_ - y
                if np.abs(error).max() <= 1e-3 * np.abs(y).max():
                    break
        if self.noise_variance_ > noise:
            cause = (
                "Some rows are too alike for a curve with so little noise, so α is "
                f"{show(self.noise_variance_)} here."
            )
            self._note(Advice(cause, higher("alpha"), lower("length_scale")))

    def _rescale(self) -> None:
        """Multiply both variances of a sample by the factor that is likeliest for all the rows."""
        # A sample can miss the outliers. It is never lowered, as repeated measures look too exact.
        factor = max(float(np.mean(self.y_train_ * self.weights_)), 1.0)
        self.signal_variance_ *= factor
        self.noise_variance_ *= factor
        self.L_ *= np.sqrt(factor)
        self.weights_ /= factor

    def _degrees_of_freedom(self) -> float:
        """Student's t widens a band for a noise that is estimated, as in linear regression."""
        if self.alpha != AUTO or len(self.L_) > _MANY_ROWS:
            return np.inf
        # The fit leaves α trace((K + αI)⁻¹) of them, and each other tuned setting takes one.
        left = self.noise_variance_ * np.sum(solve_lower(self.L_, np.eye(len(self.L_))) ** 2)
        return max(float(left) - [self.length_scale, self.signal_variance].count(AUTO), 1.0)

    def bands(self, X: Any) -> tuple[Floats, Floats, Floats]:
        """The mean, and the margins of the 95% bands for the function and for a new row."""
        mean, sd = self.predict(X, return_std=True)
        return mean, self.critical_value_ * sd, self.critical_value_ * np.hypot(sd, self.noise_std_)

    def kernel(self, A: Floats, B: Floats) -> Floats:
        """The prior covariance between each row of A and each row of B."""
        K = rbf(squared_distances_to(B)(A), self.length_scale_)
        K *= self.signal_variance_
        return K

    def predict(self, X: Any, return_std: bool = False) -> Any:
        """The posterior mean and, if asked, the function's standard deviation, without noise."""
        X, rows = self.check_query(X), self.X_train_
        blocks = np.array_split(X, min(len(X), 1 + len(X) * len(rows) // _BLOCK_CELLS))
        kernels = (self.kernel(block, rows).T for block in blocks)
        fitted = self.L_, self.weights_, self.signal_variance_
        found = np.hstack([posterior(k, *fitted, return_std) for k in kernels])
        mean = self.y_mean_ + self.y_scale_ * found[0]
        return (mean, self.y_scale_ * np.sqrt(found[1])) if return_std else mean

    @property
    def noise_std_(self) -> float:
        """The noise's standard deviation, in the target's units."""
        return float(self.y_scale_ * np.sqrt(self.noise_variance_))

    def sample_y(
        self, X: Any, n_samples: int = 1, random_state: Any = 0, *, prior: bool = False
    ) -> Floats:
        """Functions drawn from the posterior, or from the prior, shaped (len(X), n_samples)."""
        X = self.check_query(X)
        checks.check_number("n_samples", n_samples, 1, integer=True)
        means, covariance = np.full(len(X), self.y_mean_), self.kernel(X, X)
        if not prior:
            v = solve_lower(self.L_, self.kernel(self.X_train_, X))
            means, covariance = self.predict(X), covariance - v.T @ v
        # The symmetric square root is unique, so the draws change smoothly with the settings.
        variances, directions = np.linalg.eigh(covariance)
        root = directions * np.sqrt(variances.clip(0)) @ directions.T
        draws = checks.make_rng(random_state).standard_normal((len(X), n_samples))
        return means[:, None] + self.y_scale_ * root @ draws
