"""The distances between clusters as they merge, kept so that no step reads the whole table."""

from collections.abc import Callable, Iterator

import numpy as np

from playground_core.cluster.dendrogram import TIE, Merge
from playground_core.distances import SMALL_BLOCK
from playground_core.validation.checks import Floats, Ints

# A table with more rows than this is compacted once only this fraction of them is in use.
_SMALL, _SPARSE = 50, 0.7
# A round costs as much as this many merges made singly.
ROUND_COST = 2


class ClusterTable:
    """A cluster has a row and a column of D, an entry of `sizes`, and its first row in `firsts`.

    A merged cluster is never nearer than the nearer of its parts. So a row's smallest distance
    can only rise, and needs reading again only when it seems to be the smallest of all.
    """

    def __init__(self, D: Floats, link: Callable[..., Floats]) -> None:
        """D is overwritten. `link` gives a merged cluster's distances, as `hierarchical.link`."""
        np.fill_diagonal(D, np.inf)
        self.D, self.link, self.count = D, link, len(D)
        self.sizes, self.firsts = np.ones(len(D)), np.arange(len(D))
        # Added to a row, it hides the clusters that are gone. Writing a column is far slower.
        self._gone, self._smallest = np.zeros((2, len(D)))

    def merges(self) -> Iterator[Merge]:
        """The merges of `hierarchical.agglomerate`, in any order."""
        yield from self._rounds()
        while self.count > 1:
            (a, b), D, n = self._closest(), self.D, self.sizes
            yield Merge(self.firsts.item(a), self.firsts.item(b), D[a, b])
            self._merge(a, b, self.link(D[a], D[b], D[a, b], n[a], n[b], n))

    def _rounds(self) -> Iterator[Merge]:
        """Two clusters that are each other's one nearest will merge whatever else does.

        So a round merges all such pairs. Ties are left for later.
        """
        places = np.arange(len(self.D))
        nearest, is_sure, changed = places.copy(), np.zeros(len(places), bool), places
        while True:
            for some in self._blocks(changed):
                rows, each = self.D[some], places[: len(some)]
                rows += self._gone
                nearest[some] = found = rows.argmin(axis=1)
                self._smallest[some], rows[each, found] = rows[each, found], np.inf
                is_sure[some] = rows[each, rows.argmin(axis=1)] > self._smallest[some] * TIE**2
            is_mutual = (nearest[nearest] == places) & is_sure & is_sure[nearest]
            firsts = (is_mutual & (places < nearest)).nonzero()[0]
            if len(firsts) <= ROUND_COST:
                return
            for a in self._blocks(firsts):
                yield from self._merge_pairs(a, nearest[a])
            is_sure[is_mutual] = False
            is_changed = is_mutual[nearest] & (self._gone == 0)
            if (kept := self._compact()) is not None:
                nearest = kept.searchsorted(nearest[kept])
                places, is_sure, is_changed = places[: len(kept)], is_sure[kept], is_changed[kept]
            changed = is_changed.nonzero()[0]

    def _merge_pairs(self, a: Ints, b: Ints) -> Iterator[Merge]:
        D, n, heights = self.D, self.sizes, self._smallest[a]
        n_a, n_b = n[a], n[b]
        distances = self.link(D[a], D[b], heights[:, None], n_a[:, None], n_b[:, None], n)
        n[a] += n_b
        distances[:, a] = self.link(distances[:, a], distances[:, b], heights, n_a, n_b, n[a, None])
        D[a], D[:, a], D[a, a] = distances, distances.T, np.inf
        self._smallest[b] = self._gone[b] = np.inf
        self.count -= len(a)
        return map(Merge, self.firsts[a].tolist(), self.firsts[b].tolist(), heights.tolist())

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
        self._compact()

    def _compact(self) -> Ints | None:
        """If many clusters are gone, drop their rows and columns in place, and give the rest."""
        if len(self.D) <= _SMALL or self.count >= _SPARSE * len(self.D):
            return None
        kept = np.flatnonzero(self._gone == 0)
        smaller = self.D.reshape(-1)[: self.count**2].reshape(self.count, self.count)
        for rows in self._blocks(np.arange(self.count)):
            self.D[kept[rows]].take(kept, axis=1, out=smaller[rows[0] : rows[-1] + 1], mode="clip")
        self.D, self.firsts, self.sizes = smaller, self.firsts[kept], self.sizes[kept]
        self._smallest, self._gone = self._smallest[kept], self._gone[kept]
        return kept

    def _blocks(self, rows: Ints) -> list[Ints]:
        step = max(16, SMALL_BLOCK // len(self.D))
        return [rows[start : start + step] for start in range(0, len(rows), step)]
