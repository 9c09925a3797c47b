"""The distances between clusters as they merge, kept so that no step reads the whole table."""

from collections.abc import Callable, Iterator

import numpy as np

from playground_core.cluster.dendrogram import TIE, Merge
from playground_core.validation.checks import Floats, Ints

# A table with more rows than this is compacted once only this fraction of them is in use.
_SMALL, _SPARSE = 400, 0.6
_ROWS_AT_ONCE = 32


class ClusterTable:
    """A cluster has a row and a column of D, an entry of `sizes`, and its first row in `firsts`.

    A merged cluster is never nearer than the nearer of its parts. So a row's smallest distance
    can only rise, and needs reading again only when it seems to be the smallest of all.
    """

    def __init__(self, D: Floats, sizes: Floats, firsts: Ints) -> None:
        """D must have ∞ on its diagonal, and is overwritten."""
        self.D, self.count = D, len(D)
        self.sizes, self.firsts = sizes, firsts.tolist()
        self._smallest = D.min(axis=1)
        # Added to a row, it hides the clusters that are gone. Writing a column is far slower.
        self._gone = np.zeros(len(D))

    def merges(self, link: Callable[..., Floats]) -> Iterator[Merge]:
        """The merges of `hierarchical.agglomerate`, until one cluster is left."""
        while self.count > 1:
            (a, b), D, n = self._closest(), self.D, self.sizes
            yield Merge(self.firsts[a], self.firsts[b], D[a, b])
            self._merge(a, b, link(D[a], D[b], D[a, b], n[a], n[b], n))

    def _closest(self) -> tuple[int, int]:
        """The two closest clusters. Of pairs that tie, the one with the earliest rows wins."""
        smallest = self._smallest
        while True:
            near_enough = smallest[smallest.argmin()] * TIE
            a = int((smallest <= near_enough).argmax())
            row = self.D[a] + self._gone
            smallest[a] = row[row.argmin()]
            if smallest[a] <= near_enough:
                b = int((row <= near_enough).argmax())
                return min(a, b), max(a, b)

    def _merge(self, a: int, b: int, distances: Floats) -> None:
        """Replace a and b by one cluster in a's place, with these distances to the others."""
        self._smallest[b] = self._gone[b] = distances[a] = np.inf
        distances += self._gone
        self.D[a] = self.D[:, a] = distances
        self._smallest[a] = distances[distances.argmin()]
        self.sizes[a] += self.sizes[b]
        self.count -= 1
        if len(self.D) > _SMALL and self.count < _SPARSE * len(self.D):
            self._compact()

    def _compact(self) -> None:
        """Drop the merged clusters' rows and columns, reusing the memory of D."""
        kept = np.flatnonzero(self._gone == 0)
        smaller = self.D.reshape(-1)[: self.count**2].reshape(self.count, self.count)
        for start in range(0, self.count, _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            smaller[rows] = self.D[kept[rows]].take(kept, axis=1)
        self.D, self.firsts = smaller, [self.firsts[at] for at in kept]
        self.sizes, self._smallest, self._gone = (
            self.sizes[kept],
            self._smallest[kept],
            self._gone[kept],
        )
