"""A Gaussian mixture: k-means with soft membership, and clusters of any size and orientation.

The table is held as `columns`, shaped (features, rows), and responsibilities as (clusters, rows).
"""

import math
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from functools import cached_property, reduce
from itertools import count
from typing import Annotated, Any, NamedTuple, Self

import numpy as np

from playground_core.base import Clusterer
from playground_core.cluster.kmeans import (
    KMeans,
    check_cluster_count,
    stopped_short,
    too_few_points,
    too_few_points_note,
)
from playground_core.distances import typical_row
from playground_core.numerics.noise import first_least, matrix_without_noise, without_noise
from playground_core.numerics.probabilities import log_sum_exp, posterior
from playground_core.resources import progress
from playground_core.validation.advice import Advice, higher, lower
from playground_core.validation.checks import Floats, Ints, make_rng
from playground_core.validation.parameters import Count, NonNegative
from playground_core.validation.refusal import Refusal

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
        return -0.5 * squared + (np.log(self.weights) - constant / 2)[:, None]

    def standardise(self, cluster: int, columns: Floats) -> Floats:
        """W (x − μ): coordinates in which the cluster is a standard Gaussian, so m is a length."""
        centred, whitener = columns - self.means[cluster, :, None], self.whiteners[cluster]
        return whitener @ centred if whitener.ndim == 2 else whitener[:, None] * centred

    @cached_property
    def whiteners(self) -> Floats:
        """For each cluster the lower-triangular W with WᵀW = Σ⁻¹."""
        sd = np.sqrt(_diagonals(self.covariances))
        if not sd.all():
            cause = "A cluster's variance has shrunk to 0."
            raise Refusal(Advice(cause, higher("reg_covar"), lower("n_components")))
        if self.covariances.ndim == 2:
            return 1 / sd
        # Correlations don't depend on the columns' units, and adding 1e-12 keeps them invertible.
        correlations = self.covariances / sd[:, :, None] / sd[:, None, :]
        roots = np.linalg.cholesky(correlations + 1e-12 * np.eye(sd.shape[1]))
        return np.tril(np.linalg.inv(roots)) / sd[:, None, :]

    @cached_property
    def log_determinants(self) -> Floats:
        return -2 * np.log(_diagonals(self.whiteners)).sum(axis=1)


def _diagonals(matrices: Floats) -> Floats:
    return matrices if matrices.ndim == 2 else matrices.diagonal(axis1=1, axis2=2)


@dataclass(frozen=True)
class EMStep:
    """The mixture after an M-step, and the mean log-likelihood that its E-step had found."""

    iteration: int
    mixture: Mixture
    lower_bound: float
    converged: bool


class EM:
    """Expectation-maximisation on one table."""

    def __init__(self, X: Floats, covariance_type: str, reg_covar: float) -> None:
        self.covariance_type = covariance_type
        self.columns = np.ascontiguousarray(X.T)
        self.origin = typical_row(X)
        self.shifted = self.columns - self.origin[:, None]
        # A fixed amount would swamp a column of tiny values, so there it shrinks with the column.
        variances = self.shifted.var(axis=1)
        variances[variances == 0] = variances.max() or 1
        self.padding = reg_covar * np.minimum(1, 100 * variances)

    def iterate(self, mixture: Mixture, tol: float) -> Iterator[EMStep]:
        """Raise the likelihood Π Σ weight × N(x | μ, Σ), step by step."""
        previous = -math.inf
        for iteration in count(1):
            # Expect: share each row among the clusters by Bayes' rule.
            joint = mixture.joint_log_density(self.columns)  # (k, rows)
            log_likelihoods = log_sum_exp(joint, axis=0)
            responsibilities = np.exp(joint - log_likelihoods)
            # Maximise: refit each cluster to its share of the rows.
            mixture = self.maximise(responsibilities)
            # Stop: when the likelihood has almost stopped rising.
            mean = float(log_likelihoods.mean())
            converged = abs(mean - previous) < tol

            yield EMStep(iteration, mixture, mean, converged)
            previous = mean

    def maximise(self, responsibilities: Floats) -> Mixture:
        """Each cluster's weight, mean and covariance."""
        # Start: the first responsibilities are k-means' clusters.
        sizes = np.maximum(responsibilities.sum(axis=1), 1e-300)  # not 0
        weights = sizes / sizes.sum()
        shares = responsibilities / sizes[:, None]
        means = shares @ self.shifted.T  # shifted is (X − origin)ᵀ
        covariances = np.array(list(map(self.covariance, shares, means)))

        if self.covariance_type == "tied":
            covariances[:] = np.tensordot(weights, covariances, axes=1)
        if self.covariance_type == "spherical":
            covariances[:] = covariances.mean(axis=1, keepdims=True)
        if covariances.ndim == 3:
            covariances = matrix_without_noise(covariances)
        sd = np.sqrt(_diagonals(covariances))
        return Mixture(weights, without_noise(self.origin + means, sd), covariances)

    def covariance(self, shares: Floats, mean: Floats) -> Floats:
        """Σ share × (x − μ)(x − μ)ᵀ, plus a little on the diagonal."""
        d = self.shifted - mean[:, None]
        if self.covariance_type in ("diag", "spherical"):
            return d**2 @ shares + self.padding
        return (d * shares) @ d.T + np.diag(self.padding)


class MixtureRun(NamedTuple):
    start: Mixture
    mixture: Mixture


@dataclass(eq=False, repr=False)
class GaussianMixture(Clusterer):
    """p(x) = Σ weight × N(x | μ, Σ), fitted by EM from the clusters of `n_init` runs of k-means.

    `covariance_type` gives each cluster its own ellipse ("full"), one that all share ("tied"), an
    upright one ("diag") or a circle ("spherical"). `reg_covar` is added to each variance. A run
    ends when the mean log-likelihood changes by less than `tol`.
    """

    n_components: int = 1
    _: KW_ONLY
    covariance_type: Annotated[str, COVARIANCE_TYPES] = "full"
    tol: NonNegative = 1e-3
    reg_covar: NonNegative = 1e-6
    max_iter: Count = 100
    n_init: Count = 1
    random_state: Any = None

    def fit(self, X: Any, y: Any = None) -> Self:
        X = self._fit_matrix(X)
        check_cluster_count("n_components", self.n_components, X)
        em = EM(X, self.covariance_type, self.reg_covar)

        start, best = reduce(_likelier, self._outcomes(em, X))

        self.set_fitted_state(MixtureRun(start, best.mixture), X)
        self.lower_bound_ = best.lower_bound
        self.n_iter_, self.converged_ = best.iteration, best.converged
        if (points := too_few_points(X, self.n_components)) is not None:
            self._note(too_few_points_note(len(points), self.n_components, "n_components"))
        if not best.converged:
            cause = f"The mixture was still changing after iteration {best.iteration}."
            self._note(stopped_short(cause, best.iteration == self.max_iter))
        return self

    def predict_proba(self, X: Any) -> Floats:
        """P(cluster | x), shaped (rows, clusters)."""
        return posterior(self._joint_log_density(X), np.log(self.weights_)).T

    def predict(self, X: Any) -> Ints:
        return self.predict_proba(X).argmax(axis=1)

    def score_samples(self, X: Any) -> Floats:
        """ln p(x) for each row."""
        return log_sum_exp(self._joint_log_density(X), axis=0)

    def score(self, X: Any, y: Any = None) -> float:
        """The mean log-likelihood."""
        return float(self.score_samples(X).mean())

    def bic(self, X: Any) -> float:
        """−2 × the log-likelihood + free parameters × ln(rows). Lower is better."""
        likelihoods = self.score_samples(X)
        k, d = self.means_.shape
        matrix = d * (d + 1) // 2
        shapes = {"full": k * matrix, "tied": matrix, "diag": k * d, "spherical": k}
        free = (k - 1) + k * d + shapes[self.covariance_type]
        return float(-2 * likelihoods.sum() + free * math.log(len(likelihoods)))

    def _outcomes(self, em: EM, X: Floats) -> Iterator[tuple[Mixture, EMStep]]:
        """Each starting mixture, with the last step of EM from it."""
        rng = make_rng(self.random_state)
        for run in range(self.n_init):
            # k-means only gives the start, so the inner `watch` silences its warnings.
            with progress.part(2 * run, 2 * self.n_init), progress.watch():
                labels = KMeans(self.n_components, random_state=rng).fit(X).labels_
            start = em.maximise(np.equal.outer(np.arange(self.n_components), labels) * 1.0)
            for state in em.iterate(start, self.tol):
                done = (run + (1 + state.iteration / self.max_iter) / 2) / self.n_init
                out_of_time = progress.checkpoint(done)
                if state.converged or state.iteration == self.max_iter or out_of_time:
                    break
            yield start, state
            if out_of_time:
                return

    def set_fitted_state(self, run: MixtureRun, X: Floats) -> None:
        self.run_, mixture = run, run.mixture
        self.weights_, self.means_ = mixture.weights, mixture.means
        self.covariances_ = mixture.covariances
        if self.covariance_type == "tied":
            self.covariances_ = mixture.covariances[0]
        if self.covariance_type == "spherical":
            self.covariances_ = mixture.covariances[:, 0]
        self.labels_ = self.predict(X)

    def _joint_log_density(self, X: Any) -> Floats:
        columns = np.ascontiguousarray(self.check_query(X).T)
        return self.run_.mixture.joint_log_density(columns)


def _likelier(*outcomes: tuple[Mixture, EMStep]) -> tuple[Mixture, EMStep]:
    return outcomes[first_least([-step.lower_bound for _, step in outcomes], noise=1e-9)]


def full_covariances(model: GaussianMixture) -> Floats:
    """Each cluster's covariance matrix, whatever the type: (clusters, features, features)."""
    model.require_fitted()
    covariances = model.run_.mixture.covariances
    return np.array([np.diag(c) if c.ndim == 1 else c for c in covariances])
