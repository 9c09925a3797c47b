"""k-nearest neighbours for many queries at once. Their neighbours are shaped (queries, k)."""

from collections.abc import Iterable

import numpy as np

from playground_core.numerics.nearest import nearest, nearest_blocks
from playground_core.numerics.probabilities import level_ties
from playground_core.validation.checks import Floats, Ints

_MAX_KEPT = 2_000_000


class SharedSearch:
    """Keeps each query's `k` nearest rows, as the first of them answer for any smaller k."""

    def __init__(self, k: int) -> None:
        self.k, self._room = k, _MAX_KEPT
        self._found: dict[int, tuple[Floats, Ints]] = {}

    def nearest_blocks(
        self, queries: Floats, rows: Floats, k: int, metric: str
    ) -> Iterable[tuple[Ints, Floats, Ints]]:
        key, size = hash(queries.tobytes()), len(queries) * self.k
        if key not in self._found and size <= self._room:
            self._found[key] = nearest(queries, rows, self.k, metric)
            self._room -= size
        if key not in self._found or k > self.k:
            return nearest_blocks(queries, rows, k, metric)
        distances, indices = self._found[key]
        return [(np.arange(len(queries)), distances[:, :k], indices[:, :k])]


def vote_many(classes: Ints, weights: Floats | None, n_classes: int) -> Floats:
    """The probabilities, shaped (queries, classes). With no `weights`, the votes are equal."""
    n_queries, k = classes.shape
    cells = (classes.T * n_queries + np.arange(n_queries)).ravel()
    added = None if weights is None else weights.T.ravel()
    votes = np.bincount(cells, added, n_classes * n_queries)
    votes = votes.reshape(n_classes, n_queries)
    if weights is None:
        return votes.T / k
    return level_ties(votes / votes.sum(axis=0), axis=0).T


def average_many(values: Floats, weights: Floats) -> Floats:
    return np.einsum("qk,qk->q", weights, values) / np.einsum("qk->q", weights)
