"""DBSCAN: clusters are crowded regions of any shape, and whatever lies outside them is noise."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np

from playground_core import training
from playground_core.advice import FEWER_ROWS, Advice, higher, lower
from playground_core.base import Clusterer
from playground_core.checks import Bools, Floats, Ints, check_choice, check_matrix, check_number
from playground_core.distances import METRICS
from playground_core.neighbors.search import candidate_distances, nearest

NOISE = -1


class DBSCAN(Clusterer):
    """A core point has at least `min_samples` rows within `eps`, counting itself.

    A cluster starts at the first core point that has none, and takes in every row within `eps` of
    its core points. A border point that two clusters reach stays with the first.
    """

    def __init__(
        self, eps: float = 0.5, *, min_samples: int = 5, metric: str = "euclidean"
    ) -> None:
        self.eps = eps
        self.min_samples = min_samples
        self.metric = metric

    def fit(self, X: Any, y: Any = None) -> Self:
        check_number("eps", self.eps, 0, above=True)
        check_number("min_samples", self.min_samples, 1, integer=True)
        check_choice("metric", self.metric, METRICS)
        X = self._rows = self._fit_matrix(X).copy()
        self.converged_ = True

        with training.part(0, 2):
            core = self._has_within_eps(X, X, self.min_samples)
        labels = np.full(len(X), NOISE)
        with training.part(1, 2):
            for cluster, reached in self._waves(X, core):
                labels[reached] = cluster
        self._record(labels, core)

        if not self.converged_:
            self._note(
                Advice("Time ran out, so rows not yet reached are shown as noise.", FEWER_ROWS)
            )
        elif not core.any():
            cause = f"No point has {self.min_samples} rows within ε, so all are noise."
            wider = [higher("eps")] * (self.min_samples <= len(X))
            self._note(Advice(cause, *wider, lower("min_samples")))
        return self

    def predict(self, X: Any) -> Ints:
        """The cluster of the nearest core point if that is within `eps`, else −1 for noise."""
        X = self.check_query(X)
        if not len(self.components_):
            return np.full(len(X), NOISE)
        return self._label_from_core(*nearest(X, self.components_, 1, self.metric))

    @property
    def _radius(self) -> float:
        # As floats 0.4 − 0.1 is a little over 0.3, but on paper it is within eps = 0.3.
        return self.eps * (1 + 1e-10)

    def _waves(self, X: Floats, core: Bools) -> Iterator[tuple[int, Ints]]:
        """Each cluster's seed, and then each ring of rows that its newest core points reach."""
        free = np.ones(len(X), dtype=bool)
        strip = _Strip(X, np.inf if self.metric == "cosine" else self._radius)
        cluster, taken = NOISE, 0
        for seed in np.flatnonzero(core).tolist():
            if not free[seed]:
                continue
            cluster, reached = cluster + 1, np.array([seed])
            while len(reached):
                free[reached] = False
                taken += len(reached)
                yield cluster, reached
                front = X.take(reached[core[reached]], axis=0)
                if self._out_of_time(taken / len(X)):
                    return
                if not len(front):
                    break
                nearby = strip.around(front)
                nearby = nearby[free[nearby]]
                points = X.take(nearby, axis=0)
                reached = nearby[self._has_within_eps(points, front, 1, taken / len(X))]

    def _has_within_eps(
        self, queries: Floats, rows: Floats, k: int, done: float | None = None
    ) -> Bools:
        """Whether each query has k of `rows` within eps. If it has, its k nearest are so."""
        within, seen = np.zeros(len(queries), dtype=bool), 0
        if k > len(rows) or not len(queries):
            return within
        for asked, _, distances in candidate_distances(queries, rows, k, self.metric):
            near = distances <= self._radius
            within[asked] = near.any(axis=1) if k == 1 else near.sum(axis=1, dtype=np.int32) >= k
            seen += len(asked)
            if self._out_of_time(seen / len(queries) if done is None else done):
                break
        return within

    def _out_of_time(self, done: float) -> bool:
        if training.checkpoint(done):
            self.converged_ = False
        return not self.converged_

    def _record(self, labels: Ints, core: Bools) -> None:
        self.labels_ = labels
        self.core_sample_indices_ = np.flatnonzero(core & (labels != NOISE))
        self.components_ = self._rows[self.core_sample_indices_]

    def _label_from_core(self, distances: Floats, indices: Ints) -> Ints:
        labels = self.labels_[self.core_sample_indices_[indices[:, 0]]]
        return np.where(distances[:, 0] <= self._radius, labels, NOISE)


class _Strip:
    """Rows sorted by their widest feature: those far along it can't be near in any direction."""

    def __init__(self, X: Floats, radius: float) -> None:
        self.feature = np.argmax(np.ptp(X, axis=0))
        self.order = np.argsort(X[:, self.feature])
        self.values = X[self.order, self.feature]
        self.radius = radius

    def around(self, points: Floats) -> Ints:
        along = points[:, self.feature]
        first = self.values.searchsorted(along.min() - self.radius, side="left")
        last = self.values.searchsorted(along.max() + self.radius, side="right")
        return self.order[first:last]


def k_distances(X: Any, min_samples: int, metric: str = "euclidean") -> Floats:
    """The least eps that makes each row a core point, rising. The bend suggests an eps.

    It is the distance to the `min_samples`-th nearest row, counting the row itself.
    """
    X = check_matrix(X)
    check_number("min_samples", min_samples, 1, len(X), integer=True)
    check_choice("metric", metric, METRICS)
    return np.sort(nearest(X, X, min_samples, metric)[0][:, -1])
