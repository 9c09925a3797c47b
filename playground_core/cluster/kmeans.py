"""k-means: find k centroids that minimise the squared distance from each row to its nearest."""

import math
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from playground_core.base import Clusterer, Transformer
from playground_core.cluster.dendrogram import TIE
from playground_core.cluster.fast.centroids import CentredRows, assign, lloyd_in_batch
from playground_core.distances import BLOCK_SIZE, euclidean_distances
from playground_core.explanation.phrases import counted
from playground_core.numerics.noise import first_least, without_noise
from playground_core.resources import progress
from playground_core.validation import checks
from playground_core.validation.advice import SCALE, Advice, Remedy, higher, lower
from playground_core.validation.checks import Floats, Ints
from playground_core.validation.parameters import Count, NonNegative
from playground_core.validation.refusal import Refusal

# Several starts run at once, as long as they need no more than this many distances.
BATCH_SIZE = 2**18


def lloyd(X: Floats, centres: Floats, tol: float) -> Iterator[Floats]:
    """Lower the inertia Σ ‖x − its centre‖², step by step.

    X is (rows, features), and centres is (k, features).
    """
    k = len(centres)
    while True:
        # Assign: each row joins its nearest centre.
        squared = ((X[:, None] - centres) ** 2).sum(axis=2)  # (rows, k)
        nearest = squared.min(axis=1)
        # Of centres that tie, but for rounding, the first wins.
        labels = (squared <= nearest[:, None] * TIE).argmax(axis=1)

        # A cluster with no rows takes the worst-fitted row.
        empty = [c for c in range(k) if c not in labels]
        for c in empty:
            is_spare = np.bincount(labels)[labels] > 1
            labels[first_least(np.where(is_spare, -nearest, 1))] = c

        # Move: each centre goes to the mean of its rows.
        means = np.array([X[labels == c].mean(axis=0) for c in range(k)])
        yield means

        # Stop: when the centres have almost stopped moving.
        moved = ((means - centres) ** 2).sum()
        if moved <= tol * X.var(axis=0).mean() and not empty:
            return
        centres = means


def kmeans_plus_plus(
    points: CentredRows, n_starts: int, k: int, rng: np.random.Generator
) -> Floats:
    """k-means++: a row's chance to be the next centre is its squared distance to the nearest.

    A few rows are drawn each time, and the one that leaves the least inertia is kept.
    """
    X, each, tries = points.X, np.arange(n_starts), 2 + int(math.log(k))
    chosen = [rng.integers(len(X), size=n_starts)]
    least = points.rough_squared(X[chosen[0]])
    for _ in range(k - 1):
        running = np.abs(least).cumsum(axis=1)
        draws = rng.random((n_starts, tries)) * running[:, -1:]
        drawn = np.array(list(map(np.ndarray.searchsorted, running, draws)))
        outcomes = points.rough_squared(X[drawn])
        np.minimum(outcomes, least[:, None], out=outcomes)
        best = first_least(np.einsum("ijk->ij", outcomes), points.rough_error)
        chosen.append(drawn[each, best])
        least = outcomes[each, best]
    return X[np.array(chosen).T]


def random_starts(points: CentredRows, n_starts: int, k: int, rng: np.random.Generator) -> Floats:
    """Any k different rows."""
    rows = [rng.choice(len(points.X), k, replace=False) for _ in range(n_starts)]
    return points.X[np.array(rows)]


class Run(NamedTuple):
    """Where one start began, and how it ended."""

    start: Floats
    centres: Floats
    n_iter: int
    converged: bool


def centres_without_noise(centres: Floats, X: Floats, labels: Ints) -> Floats:
    """The centroids with rounding error set to 0, judged by the size of each one's own rows."""
    members = np.equal.outer(np.arange(len(centres)), labels)
    return without_noise(centres, members @ np.abs(X) / len(X))


@dataclass(eq=False, repr=False)
class KMeans(Clusterer, Transformer):
    """Minimises the inertia Σ‖x − its centroid‖² by Lloyd's algorithm, from `n_init` starts.

    `init` is "k-means++", "random", the starting centroids, or a label from 0 for each row, whose
    means are then the start. A run ends when the squared moves of the centroids add up to at most
    `tol` times the features' mean variance. A tied row goes to the first centroid.
    """

    n_clusters: int = 8
    _: KW_ONLY
    init: Any = "k-means++"
    n_init: int | str = "auto"
    max_iter: Count = 300
    tol: NonNegative = 1e-4
    random_state: Any = None

    def fit(self, X: Any, y: Any = None) -> Self:
        X = self._fit_matrix(X)
        self._check_parameters(X)
        points = CentredRows(X)

        best = self.run_ = _lowest_inertia(points, list(self._best_of_each_batch(points)))

        labels, squared = assign(X, best.centres)
        self.place(centres_without_noise(best.centres, X, labels))
        self.labels_ = labels.astype(np.intp)
        self.inertia_ = float(squared.sum())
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
        labels = np.empty(len(X), dtype=np.intp)
        height = max(64, BLOCK_SIZE // len(self.cluster_centers_))
        for first in range(0, len(X), height):
            rows = slice(first, first + height)
            labels[rows] = assign(X[rows], self.cluster_centers_)[0]
        return labels

    def transform(self, X: Any) -> Floats:
        """The distance to each centroid."""
        return euclidean_distances(self.check_query(X), self.cluster_centers_)

    def score(self, X: Any, y: Any = None) -> float:
        """Minus the inertia of X."""
        return -float(np.sum(self.transform(X).min(axis=1) ** 2))

    def _best_of_each_batch(self, points: CentredRows) -> Iterator[Run]:
        for done, starts in self._batches_of_starts(points):
            yield _lowest_inertia(points, list(self._run(points, starts, done)))
            if progress.checkpoint(done):
                return

    def _run(self, points: CentredRows, starts: Floats, done: float) -> Iterator[Run]:
        """The result of each start, in the order in which they finish."""
        for n_iter, (centres, converged) in enumerate(lloyd_in_batch(points, starts, self.tol), 1):
            stop = progress.checkpoint(done) or n_iter == self.max_iter
            for run in (ended := (converged | stop).nonzero()[0]):
                yield Run(starts[run], centres[run], n_iter, bool(converged[run]))
            if stop:
                return
            if len(ended):
                starts = starts[~converged]

    def _batches_of_starts(self, points: CentredRows) -> Iterator[tuple[float, Floats]]:
        """Each batch of starting centroids, with the fraction of the starts that came before."""
        k, rng = self.n_clusters, checks.make_rng(self.random_state)
        if (distinct := too_few_points(points.X, k)) is not None:
            self._note(too_few_points_note(len(distinct), k, "n_clusters"))
            yield 0, distinct[None]
        elif not isinstance(self.init, str):
            yield 0, self._given_start(points.X)[None]
        else:
            draw = random_starts if self.init == "random" else kmeans_plus_plus
            by_default = 10 if self.init == "random" else 1
            n_starts = by_default if isinstance(self.n_init, str) else self.n_init
            size = max(1, BATCH_SIZE // (k * len(points.X)))
            for first in range(0, n_starts, size):
                yield first / n_starts, draw(points, min(size, n_starts - first), k, rng)

    def place(self, centres: Floats) -> None:
        """Set the centroids. If there are too few, repeat the last. The repeats get no rows."""
        rows = np.arange(self.n_clusters)
        self.cluster_centers_ = centres.take(rows, axis=0, mode="clip")

    def _given_start(self, X: Floats) -> Floats:
        if (labels := starting_labels(self, len(X))) is not None:
            return np.array([X[labels == label].mean(axis=0) for label in range(self.n_clusters)])
        start = checks.check_matrix(self.init, "init")
        if start.shape != (self.n_clusters, self.n_features_in_):
            raise Refusal(
                f"init must hold {self.n_clusters} centroids of {self.n_features_in_} features, "
                f"but has shape {start.shape}."
            )
        return start

    def _check_parameters(self, X: Floats) -> None:
        check_cluster_count("n_clusters", self.n_clusters, X)
        if isinstance(self.init, str):
            checks.check_choice("init", self.init, ("k-means++", "random"))
        if not (isinstance(self.n_init, str) and self.n_init == "auto"):
            checks.check_number('n_init, unless "auto",', self.n_init, 1, integer=True)


def starting_labels(model: KMeans, n_rows: int) -> Ints | None:
    """The labels given as `init`, or None if `init` is something else."""
    if np.ndim(model.init) != 1:
        return None
    labels = np.asarray(model.init)
    if len(labels) != n_rows or set(labels.tolist()) != set(range(model.n_clusters)):
        raise Refusal(
            f"As labels, init must hold one for each of the {n_rows} rows, and use every number "
            f"from 0 to {model.n_clusters - 1}."
        )
    return labels.astype(np.intp)


def _lowest_inertia(points: CentredRows, runs: list[Run]) -> Run:
    if len(runs) == 1:
        return runs[0]
    return runs[points.best_start(np.array([run.centres for run in runs]))]


def check_cluster_count(name: str, k: int, X: Floats) -> None:
    checks.check_number(name, k, 1, integer=True)
    if k > len(X):
        raise Refusal(
            f"{k} clusters are more than the rows (n_samples={len(X)}). Ask for fewer, or add rows."
        )


def too_few_points(X: Floats, k: int) -> Floats | None:
    """The distinct rows, if there are fewer than k."""
    if len(set(X[: 4 * k, 0].tolist())) >= k:
        return None
    points = np.unique(X, axis=0)
    return points if len(points) < k else None


def too_few_points_note(distinct: int, k: int, parameter: str) -> str:
    points = counted(distinct, "distinct point")
    cause = f"The data has only {points}, too few for {k} clusters, so some stay empty."
    return Advice(cause, Remedy("set", parameter, distinct))


def stopped_short(cause: str, at_max_iter: bool) -> str:
    return Advice(cause, higher("max_iter")) if at_max_iter else f"{cause} Time ran out."
