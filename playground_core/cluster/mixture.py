"""A Gaussian mixture: k-means with soft membership, and clusters of any size and slant."""

import math
from collections.abc import Iterator
from typing import Any, Self

import numpy as np

from playground_core import training
from playground_core.advice import SCALE, Advice
from playground_core.base import Clusterer
from playground_core.checks import Floats, Ints, check_choice, check_number, make_rng
from playground_core.cluster.em import COVARIANCE_TYPES, EM, Mixture, Round
from playground_core.cluster.kmeans import (
    KMeans,
    check_cluster_count,
    stopped_short,
    too_few_points,
    too_few_points_note,
)
from playground_core.probabilities import log_sum_exp, posterior
from playground_core.refusal import Refusal

SMALLEST_RANGE = 1e-140


class GaussianMixture(Clusterer):
    """p(x) = Σ weight × N(x | μ, Σ), fitted by EM from the clusters of `n_init` runs of k-means.

    `covariance_type` gives each cluster its own ellipse ("full"), one that all share ("tied"), an
    upright one ("diag") or a circle ("spherical"). `reg_covar` is added to each variance. A run
    ends when the mean log-likelihood changes by less than `tol`.
    """

    def __init__(
        self,
        n_components: int = 1,
        *,
        covariance_type: str = "full",
        tol: float = 1e-3,
        reg_covar: float = 1e-6,
        max_iter: int = 100,
        n_init: int = 1,
        random_state: Any = None,
    ) -> None:
        self.n_components = n_components
        self.covariance_type = covariance_type
        self.tol = tol
        self.reg_covar = reg_covar
        self.max_iter = max_iter
        self.n_init = n_init
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        X = self._fit_matrix(X)
        self._check_parameters(X)
        em = EM(X, self.covariance_type, self.reg_covar)

        self._start, best = max(self._outcomes(em, X), key=lambda run: run[1].lower_bound)

        self._adopt(best.mixture, X)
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

    def _outcomes(self, em: EM, X: Floats) -> Iterator[tuple[Mixture, Round]]:
        """Each start, and where it ends up."""
        rng = make_rng(self.random_state)
        for run in range(self.n_init):
            # The inner watch keeps the caveats of k-means, which is only a start, from warning.
            with training.part(2 * run, 2 * self.n_init), training.watch():
                labels = KMeans(self.n_components, random_state=rng).fit(X).labels_
            start = em.maximise(np.equal.outer(np.arange(self.n_components), labels) * 1.0)
            for state in em.rounds(start, self.tol):
                done = (run + (1 + state.iteration / self.max_iter) / 2) / self.n_init
                out_of_time = training.checkpoint(done)
                if state.converged or state.iteration == self.max_iter or out_of_time:
                    break
            yield start, state
            if out_of_time:
                return

    def _adopt(self, mixture: Mixture, X: Floats) -> None:
        self._mixture = mixture
        self.weights_, self.means_ = mixture.weights, mixture.means
        self.covariances_ = mixture.covariances
        if self.covariance_type == "tied":
            self.covariances_ = mixture.covariances[0]
        if self.covariance_type == "spherical":
            self.covariances_ = mixture.covariances[:, 0]
        self.labels_ = self.predict(X)

    def _joint_log_density(self, X: Any) -> Floats:
        columns = np.ascontiguousarray(self.check_query(X).T)
        return self._mixture.joint_log_density(columns)

    def _check_parameters(self, X: Floats) -> None:
        check_cluster_count("n_components", self.n_components, X)
        check_choice("covariance_type", self.covariance_type, COVARIANCE_TYPES)
        check_number("tol", self.tol, 0)
        check_number("reg_covar", self.reg_covar, 0)
        check_number("max_iter", self.max_iter, 1, integer=True)
        check_number("n_init", self.n_init, 1, integer=True)
        widths = np.ptp(X, axis=0)
        if ((widths > 0) & (widths < SMALLEST_RANGE)).any():
            raise Refusal(Advice("A column's values differ by too little to square.", SCALE))


def full_covariances(model: GaussianMixture) -> Floats:
    """Each cluster's covariance matrix, whatever the type: (clusters, features, features)."""
    model.require_fitted()
    covariances = model._mixture.covariances
    return (
        covariances.copy() if covariances.ndim == 3 else np.array(list(map(np.diag, covariances)))
    )
