"""Hierarchical clustering: merge the two closest clusters, again and again, into one tree."""

from collections.abc import Iterator
from copy import copy
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Annotated, Any, Self

import numpy as np

from playground_core.base import Clusterer
from playground_core.cluster.dendrogram import TIE, Dendrogram, Merge
from playground_core.cluster.fast.cluster_table import ClusterTable
from playground_core.cluster.fast.merges import in_order, spanning_merges
from playground_core.distances import METRICS, check_distances, pairwise_distances
from playground_core.explanation.phrases import counted
from playground_core.numerics.nearest import nearest
from playground_core.resources import progress
from playground_core.validation.advice import DISTANCES_AS_POINTS, Advice, lower
from playground_core.validation.checks import Floats, Ints, check_number

LINKAGES = ("ward", "complete", "average", "single")


def agglomerate(D: Floats, linkage: str) -> Iterator[Merge]:
    """Merge the two closest clusters until one is left.

    D is (rows, rows), the distances. It is updated in place, and
    ∞ marks the entries that are out of use.
    """
    # Start: every row is a cluster of its own.
    n = np.ones(len(D))
    np.fill_diagonal(D, np.inf)

    for _ in range(len(D) - 1):
        # Find: the two closest clusters, and the first of any tie.
        a, b = sorted(np.argwhere(D.min() * TIE >= D)[0].tolist())
        yield Merge(a, b, D[a, b])

        # Merge: b joins a, which is at a new distance from the rest.
        new = link(linkage, D[a], D[b], D[a, b], n[a], n[b], n)
        D[a, :] = D[:, a] = new
        D[b, :] = D[:, b] = D[a, a] = np.inf
        n[a] += n[b]


def link(
    linkage: str,
    d_a: Floats,  # From a to each other cluster.
    d_b: Floats,
    d_ab: Floats | float,
    n_a: Floats | float,  # The rows in a.
    n_b: Floats | float,
    n: Floats,  # The rows in each other cluster.
) -> Floats:
    """The distance from a ∪ b to each other cluster."""
    # Merge: Lance and Williams' formulas need only the old distances.
    if linkage == "single":
        return np.minimum(d_a, d_b)
    if linkage == "complete":
        return np.maximum(d_a, d_b)
    if linkage == "average":
        return (n_a * d_a + n_b * d_b) / (n_a + n_b)
    squares = (n + n_a) * d_a**2 + (n + n_b) * d_b**2
    squares -= n * d_ab**2
    return np.sqrt(abs(squares) / (n + (n_a + n_b)))


@dataclass(eq=False, repr=False)
class AgglomerativeClustering(Clusterer):
    """Grows the whole tree, and cuts it into `n_clusters` or at `distance_threshold`.

    With metric="precomputed", X is a square table of the distances between its rows.
    """

    n_clusters: int | None = 2
    _: KW_ONLY
    metric: Annotated[str, (*METRICS, "precomputed")] = "euclidean"
    linkage: Annotated[str, LINKAGES] = "ward"
    distance_threshold: float | None = None

    def fit(self, X: Any, y: Any = None) -> Self:
        X = self._fit_matrix(X)
        if self.linkage == "ward" and self.metric not in ("euclidean", "precomputed"):
            raise ValueError(f'linkage="ward" needs Euclidean distances, not {self.metric!r}.')
        self._check_cut(len(X))
        # A distance matrix is not kept: it may be large, and `predict` is given distances.
        self.rows_ = None if self.metric == "precomputed" else X.copy()
        self.dendrogram_ = tree = Dendrogram.of(self._merges(self.distance_table(X)))
        self.children_, self.distances_, self.n_leaves_ = tree.children, tree.heights, len(X)
        return self._cut_as_asked()

    def recut(self, n_clusters: int | None, distance_threshold: float | None = None) -> Self:
        """What a fit with that cut would give, without growing the tree again."""
        other = copy(self).set_params(n_clusters=n_clusters, distance_threshold=distance_threshold)
        other.notes_ = [note for note in self.notes_ if note == DISTANCES_AS_POINTS]
        other._check_cut(self.n_leaves_)
        return other._cut_as_asked()

    def _merges(self, D: Floats) -> list[Merge]:
        if self.linkage == "single" and (spanning := spanning_merges(D)):
            return spanning
        merges = []
        for merge in ClusterTable(D, partial(link, self.linkage)).merges():
            merges.append(merge)
            if len(merges) % 64 == 0:
                progress.checkpoint(len(merges) / len(D))
        return in_order(merges)

    def _cut_as_asked(self) -> Self:
        tree = self.dendrogram_
        if self.n_clusters is None:
            self.cut(tree.n_rows - tree.merges_below(self.distance_threshold or 0))
            return self
        self.cut(self.n_clusters)
        if (distinct := 1 + int(np.count_nonzero(tree.heights))) < self.n_clusters:
            cause = (
                f"The data has only {counted(distinct, 'distinct point')}, so "
                f"{self.n_clusters} clusters must separate identical rows."
            )
            self._note(Advice(cause, lower("n_clusters")))
        return self

    def predict(self, X: Any) -> Ints:
        """The cluster of the nearest training row. A new row is never added to the tree."""
        X = self.check_query(X)
        if self.rows_ is None:
            is_nearest = X.min(axis=1, keepdims=True) * TIE >= X
            return self.labels_[is_nearest.argmax(axis=1)]
        return self.label_of_nearest(*nearest(X, self.rows_, 1, self.metric))

    def distance_table(self, X: Floats) -> Floats:
        """A new (rows, rows) matrix of distances, which the caller may overwrite."""
        if self.metric == "precomputed":
            return check_distances(X).copy()
        return pairwise_distances(X, metric=self.metric)

    def cut(self, n_clusters: int) -> None:
        self.n_clusters_, self.labels_ = n_clusters, self.dendrogram_.labels(n_clusters)

    def label_of_nearest(self, distances: Floats, indices: Ints) -> Ints:
        return self.labels_[indices[:, 0]]

    def _check_cut(self, n_rows: int) -> None:
        if (self.n_clusters is None) == (self.distance_threshold is None):
            raise ValueError(
                "Give one of n_clusters and distance_threshold, and the other as None."
            )
        if self.n_clusters is None:
            check_number("distance_threshold", self.distance_threshold, 0)
        else:
            check_number("n_clusters", self.n_clusters, 1, integer=True)
            if self.n_clusters > n_rows:
                raise ValueError(
                    f"n_clusters is {self.n_clusters}, but there are only n_samples={n_rows} rows."
                )
