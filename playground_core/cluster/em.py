"""Expectation-maximisation for a mixture of Gaussians.

The table is held as `columns`, shaped (features, rows), and responsibilities as (clusters, rows).
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import numpy as np

from playground_core.advice import Advice, higher, lower
from playground_core.checks import Floats
from playground_core.distances import typical_row
from playground_core.probabilities import log_sum_exp
from playground_core.refusal import Refusal

COVARIANCE_TYPES = ("full", "tied", "diag", "spherical")


@dataclass(frozen=True)
class Mixture:
    """`covariances` holds a matrix for each cluster, or only its diagonal if the rest is 0."""

    weights: Floats
    means: Floats
    covariances: Floats

    def joint_log_density(self, columns: Floats) -> Floats:
        """ln(weight × N(x | μ, Σ)) = ln weight − ½ (m² + ln |Σ| + d ln 2π), for d features.

        m² = (x − μ)ᵀ Σ⁻¹ (x − μ) is the squared Mahalanobis distance.
        """
        squared = np.empty((len(self.weights), columns.shape[1]))
        with np.errstate(over="ignore"):
            for cluster in range(len(self.weights)):
                standard = self.standardise(cluster, columns)
                squared[cluster] = np.einsum("ij,ij->j", standard, standard)
        constant = self.log_determinants + len(columns) * math.log(2 * math.pi)
        return (np.log(self.weights) - constant / 2)[:, None] - squared / 2

    def standardise(self, cluster: int, columns: Floats) -> Floats:
        """W (x − μ): coordinates in which the cluster is a standard bell, so m is a length."""
        gaps, whitener = columns - self.means[cluster, :, None], self.whiteners[cluster]
        return whitener @ gaps if whitener.ndim == 2 else whitener[:, None] * gaps

    @cached_property
    def whiteners(self) -> Floats:
        """For each cluster the lower-triangular W with WᵀW = Σ⁻¹."""
        sd = np.sqrt(_diagonals(self.covariances))
        if not sd.all():
            raise Refusal(
                Advice(
                    "A cluster has shrunk to no width.", higher("reg_covar"), lower("n_components")
                )
            )
        if self.covariances.ndim == 2:
            return 1 / sd
        # Correlations are free of the columns' units, and the nudge keeps them invertible.
        correlations = self.covariances / sd[:, :, None] / sd[:, None, :]
        roots = np.linalg.cholesky(correlations + 1e-12 * np.eye(sd.shape[1]))
        return np.tril(np.linalg.inv(roots)) / sd[:, None, :]

    @cached_property
    def log_determinants(self) -> Floats:
        return -2 * np.log(_diagonals(self.whiteners)).sum(axis=1)


def _diagonals(matrices: Floats) -> Floats:
    return matrices if matrices.ndim == 2 else matrices.diagonal(axis1=1, axis2=2)


@dataclass(frozen=True)
class Round:
    """The mixture after an M-step, and the mean log-likelihood that its E-step had found."""

    iteration: int
    mixture: Mixture
    lower_bound: float
    converged: bool


class EM:
    """One table, prepared for many rounds."""

    def __init__(self, X: Floats, covariance_type: str, reg_covar: float) -> None:
        self.covariance_type = covariance_type
        self.columns = np.ascontiguousarray(X.T)
        self.origin = typical_row(X)
        self.shifted = self.columns - self.origin[:, None]
        # A fixed amount would swamp a column of tiny values, so there it shrinks with the column.
        variances = self.shifted.var(axis=1)
        variances[variances == 0] = variances.max() or 1
        self.padding = reg_covar * np.minimum(1, 100 * variances)

    def rounds(self, mixture: Mixture, tol: float) -> Iterator[Round]:
        """Share the rows among the clusters, refit each cluster to its share, repeat."""
        previous = -math.inf
        for iteration in count(1):
            responsibilities, likelihood = self.expect(mixture)
            mixture = self.maximise(responsibilities)
            yield Round(iteration, mixture, likelihood, abs(likelihood - previous) < tol)
            previous = likelihood

    def expect(self, mixture: Mixture) -> tuple[Floats, float]:
        """The E-step: P(cluster | row), and the mean log-likelihood of the rows."""
        joint = mixture.joint_log_density(self.columns)
        likelihoods = log_sum_exp(joint, axis=0)
        return np.exp(joint - likelihoods), float(likelihoods.mean())

    def maximise(self, responsibilities: Floats) -> Mixture:
        """The M-step: each cluster's share of the rows, and their weighted mean and covariance."""
        sizes = np.maximum(responsibilities.sum(axis=1), 1e-300)
        weights, shares = sizes / sizes.sum(), responsibilities / sizes[:, None]
        means = shares @ self.shifted.T
        covariances = np.array(list(map(self._covariance, shares, means)))
        if self.covariance_type == "tied":
            covariances[:] = np.tensordot(weights, covariances, axes=1)
        if self.covariance_type == "spherical":
            covariances[:] = covariances.mean(axis=1, keepdims=True)
        return Mixture(weights, self.origin + means, covariances)

    def _covariance(self, shares: Floats, mean: Floats) -> Floats:
        gaps = self.shifted - mean[:, None]
        if self.covariance_type in ("diag", "spherical"):
            return gaps**2 @ shares + self.padding
        return (gaps * shares) @ gaps.T + np.diag(self.padding)
