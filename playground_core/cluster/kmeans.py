"""k-means: the k centroids that leave the least squared distance from rows to their nearest."""

from collections.abc import Iterator
from typing import Any, NamedTuple, Self

import numpy as np

from playground_core import training
from playground_core.advice import SCALE, Advice, Remedy, higher, lower
from playground_core.base import Clusterer, Transformer
from playground_core.checks import Floats, Ints, check_choice, check_matrix, check_number, make_rng
from playground_core.cluster.assignment import Table, first_nearest
from playground_core.cluster.lloyd import lloyd, random_starts, spread_starts
from playground_core.distances import (
    BLOCK_SIZE,
    euclidean_distances,
    magnifier,
    squared_distances_to,
)
from playground_core.phrases import counted
from playground_core.refusal import Refusal

# Starts run side by side while their distances number no more than this.
BATCH_SIZE = 2**18
# Smaller values vanish when squared, so they can't tell rows apart.
NEGLIGIBLE = 1e-160


class _Outcome(NamedTuple):
    start: Floats
    centres: Floats
    n_iter: int
    converged: bool


class KMeans(Clusterer, Transformer):
    """Minimises the inertia Σ‖x − its centroid‖² by Lloyd's algorithm, from `n_init` starts.

    `init` is "k-means++", "random" or the starting centroids. A run ends when the squared moves of
    the centroids add up to at most `tol` times the features' mean variance. A tied row goes to the
    first centroid.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: Any = "k-means++",
        n_init: int | str = "auto",
        max_iter: int = 300,
        tol: float = 1e-4,
        random_state: Any = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        X = self._fit_matrix(X)
        self._check_parameters(X)
        self._zoom = magnifier(X, *([] if isinstance(self.init, str) else [self._given_start()]))
        table = Table(X * self._zoom)

        best = _least_inertia(table, list(self._best_of_each_batch(table)))

        labels, squared = table.assign(best.centres)
        self._start = best.start
        self._place(best.centres)
        self.labels_ = labels.astype(np.intp)
        self.inertia_ = float(squared.sum()) / self._zoom / self._zoom
        self.n_iter_, self.converged_ = best.n_iter, best.converged
        if not best.converged:
            cause = f"The centroids were still moving after iteration {best.n_iter}."
            self._note(stopped_short(cause, best.n_iter == self.max_iter))
        elif np.count_nonzero(np.bincount(labels)) < len(best.centres):
            self._note(Advice("A cluster ended with no rows.", SCALE, lower("n_clusters")))
        return self

    def predict(self, X: Any) -> Ints:
        """The nearest centroid."""
        X = self.check_query(X)
        zoom = magnifier(X, self.cluster_centers_)
        labels = np.empty(len(X), dtype=np.intp)
        height = max(64, BLOCK_SIZE // len(self.cluster_centers_))
        for first in range(0, len(X), height):
            rows = slice(first, first + height)
            squared = squared_distances_to(X[rows] * zoom)(self.cluster_centers_ * zoom)
            labels[rows] = first_nearest(squared)[0]
        return labels

    def transform(self, X: Any) -> Floats:
        """The distance to each centroid."""
        return euclidean_distances(self.check_query(X), self.cluster_centers_)

    def score(self, X: Any, y: Any = None) -> float:
        """Minus the inertia of X."""
        return -float(np.sum(self.transform(X).min(axis=1) ** 2))

    def _best_of_each_batch(self, table: Table) -> Iterator[_Outcome]:
        for done, starts in self._batches_of_starts(table):
            yield _least_inertia(table, list(self._run(table, starts, done)))
            if training.checkpoint(done):
                return

    def _run(self, table: Table, starts: Floats, done: float) -> Iterator[_Outcome]:
        """Where each start ends up."""
        for state in lloyd(table, starts, self.tol):
            stop = training.checkpoint(done) or state.iteration == self.max_iter
            for run in (state.converged | stop).nonzero()[0]:
                start, converged = starts[state.starts[run]], bool(state.converged[run])
                yield _Outcome(start, state.centres[run], state.iteration, converged)
            if stop:
                return

    def _batches_of_starts(self, table: Table) -> Iterator[tuple[float, Floats]]:
        """The share of the starts that is done, and the next few."""
        k, rng = self.n_clusters, make_rng(self.random_state)
        if (points := too_few_points(table.X, k)) is not None:
            self._note(too_few_points_note(len(points), k, "n_clusters"))
            yield 0, points[None]
        elif not isinstance(self.init, str):
            yield 0, self._given_start()[None] * self._zoom
        else:
            draw = random_starts if self.init == "random" else spread_starts
            by_default = 10 if self.init == "random" else 1
            n_starts = by_default if isinstance(self.n_init, str) else self.n_init
            size = max(1, BATCH_SIZE // (k * len(table.X)))
            for first in range(0, n_starts, size):
                yield first / n_starts, draw(table, min(size, n_starts - first), k, rng)

    def _place(self, centres: Floats) -> None:
        """Set the centroids. Any for which there is no distinct point repeat the last, and lose."""
        rows = np.arange(self.n_clusters)
        self.cluster_centers_ = centres.take(rows, axis=0, mode="clip") / self._zoom

    def _given_start(self) -> Floats:
        start = check_matrix(self.init, "init")
        if start.shape != (self.n_clusters, self.n_features_in_):
            raise Refusal(
                f"init must hold {self.n_clusters} centroids of {self.n_features_in_} features, "
                f"but has shape {start.shape}."
            )
        return start

    def _check_parameters(self, X: Floats) -> None:
        check_cluster_count("n_clusters", self.n_clusters, X)
        check_number("max_iter", self.max_iter, 1, integer=True)
        check_number("tol", self.tol, 0)
        if isinstance(self.init, str):
            check_choice("init", self.init, ("k-means++", "random"))
        if not (isinstance(self.n_init, str) and self.n_init == "auto"):
            check_number('n_init, unless "auto",', self.n_init, 1, integer=True)


def _least_inertia(table: Table, outcomes: list[_Outcome]) -> _Outcome:
    if len(outcomes) == 1:
        return outcomes[0]
    return outcomes[table.best_start(np.array([outcome.centres for outcome in outcomes]))]


def check_cluster_count(name: str, k: int, X: Floats) -> None:
    check_number(name, k, 1, integer=True)
    if k > len(X):
        raise Refusal(
            f"{k} clusters are more than the rows (n_samples={len(X)}). Ask for fewer, or add rows."
        )


def too_few_points(X: Floats, k: int) -> Floats | None:
    """The distinct rows, if there are fewer than k."""
    if len({value for value in X[: 4 * k, 0].tolist() if abs(value) > NEGLIGIBLE}) >= k:
        return None
    points = np.unique(np.where(np.abs(X) > NEGLIGIBLE, X, 0), axis=0)
    return points if len(points) < k else None


def too_few_points_note(distinct: int, k: int, parameter: str) -> str:
    points = counted(distinct, "distinct point")
    cause = f"The data has only {points}, too few for {k} clusters, so some stay empty."
    return Advice(cause, Remedy("set", parameter, distinct))


def stopped_short(cause: str, at_max_iter: bool) -> str:
    return Advice(cause, higher("max_iter")) if at_max_iter else f"{cause} Time ran out."
