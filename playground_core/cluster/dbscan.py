"""DBSCAN: clusters are dense regions of any shape, and the rows outside them are noise."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, NamedTuple, Self

import numpy as np

from playground_core.base import Clusterer
from playground_core.cluster.fast.density import SortedNeighborhoods
from playground_core.cluster.neighborhoods import Neighborhoods
from playground_core.distances import METRICS
from playground_core.numerics.nearest import nearest
from playground_core.resources import progress
from playground_core.validation import checks
from playground_core.validation.advice import FEWER_ROWS, Advice, higher, lower
from playground_core.validation.checks import Bools, Floats, Ints
from playground_core.validation.parameters import Count, Positive

NOISE = -1


class Wave(NamedTuple):
    """The state after one step of a cluster's growth, and the rows that this step reached."""

    core: Bools
    labels: Ints
    reached: Ints


def dbscan(near: Neighborhoods, min_samples: int) -> Iterator[Wave]:
    """Grow each cluster from a core point, wave by wave.

    core and labels are (rows,). A row that no wave reaches is noise.
    """
    # Count: a core point has enough rows within ε, itself included.
    core = near.have_at_least(min_samples)
    labels, cluster = np.full(len(core), NOISE), NOISE
    yield Wave(core, labels, np.arange(0))

    for seed in np.flatnonzero(core).tolist():
        # Seed: a core point with no cluster starts a new one.
        if labels[seed] != NOISE:
            continue
        cluster, reached = cluster + 1, np.array([seed])

        while len(reached):
            # Spread: the rows reached join it. Those that are
            # core points reach the unlabelled rows within ε.
            labels[reached] = cluster
            yield Wave(core, labels, reached)
            front = reached[core[reached]]
            reached = near.around(front, among=labels == NOISE)


@dataclass(eq=False, repr=False)
class DBSCAN(Clusterer):
    """A core point has at least `min_samples` rows within `eps`, counting itself.

    A cluster starts at the first core point that has none, and takes in every row within `eps` of
    its core points. A border point that two clusters reach stays with the first.
    """

    eps: Positive = 0.5
    _: KW_ONLY
    min_samples: Count = 5
    metric: Annotated[str, METRICS] = "euclidean"

    def fit(self, X: Any, y: Any = None) -> Self:
        X = self.rows_ = self._fit_matrix(X).copy()
        taken = 0
        for wave in dbscan(SortedNeighborhoods(X, self.radius, self.metric), self.min_samples):
            taken += len(wave.reached)
            if out_of_time := progress.checkpoint(taken / len(X)):
                break
        self.converged_ = not out_of_time
        self.set_fitted_state(wave.labels, wave.core)

        if not self.converged_:
            self._note(
                Advice("Time ran out, so rows not yet reached are shown as noise.", FEWER_ROWS)
            )
        elif not wave.core.any():
            cause = f"No point has {self.min_samples} rows within ε, so all are noise."
            wider = [higher("eps")] if self.min_samples <= len(X) else []
            self._note(Advice(cause, *wider, lower("min_samples")))
        return self

    def predict(self, X: Any) -> Ints:
        """The cluster of the nearest core point if that is within `eps`, else −1 for noise."""
        X = self.check_query(X)
        if not len(self.components_):
            return np.full(len(X), NOISE)
        return self.label_from_core(*nearest(X, self.components_, 1, self.metric))

    @property
    def radius(self) -> float:
        # As floats 0.4 − 0.1 is a little over 0.3, but on paper it is within eps = 0.3.
        return self.eps * (1 + 1e-10)

    def set_fitted_state(self, labels: Ints, core: Bools) -> None:
        self.labels_ = labels
        self.core_sample_indices_ = np.flatnonzero(core & (labels != NOISE))
        self.components_ = self.rows_[self.core_sample_indices_]

    def label_from_core(self, distances: Floats, indices: Ints) -> Ints:
        labels = self.labels_[self.core_sample_indices_[indices[:, 0]]]
        return np.where(distances[:, 0] <= self.radius, labels, NOISE)


def k_distances(X: Any, min_samples: int, metric: str = "euclidean") -> Floats:
    """The smallest eps that makes each row a core point, sorted. Its elbow suggests an eps.

    It is the distance to the `min_samples`-th nearest row, counting the row itself.
    """
    X = checks.check_matrix(X)
    checks.check_number("min_samples", min_samples, 1, len(X), integer=True)
    checks.check_choice("metric", metric, METRICS)
    return np.sort(nearest(X, X, min_samples, metric)[0][:, -1])
