"""The tree of a hierarchical clustering, and the clusters that a cut through it leaves."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from playground_core.validation.checks import Floats, Ints

# Distances within this ratio differ only by rounding, as 0.2 − 0.1 and 0.3 − 0.2 do.
TIE = 1 + 1e-11


class Merge(NamedTuple):
    """A cluster is named by its first row, so a < b, and the merged cluster is named a."""

    a: int
    b: int
    height: float


@dataclass(frozen=True, eq=False)
class Dendrogram:
    """Nodes 0 to n − 1 are the rows, and node n + i is what merge i makes."""

    # (n − 1, 2): the nodes that each merge joins, the one with the earlier row first.
    children: Ints
    heights: Floats
    # The rows under each node.
    sizes: Ints

    @classmethod
    def of(cls, merges: Sequence[Merge]) -> "Dendrogram":
        n = len(merges) + 1
        nodes, sizes, children = list(range(n)), [1] * n, []
        for a, b, _ in merges:
            children.append((nodes[a], nodes[b]))
            sizes.append(sizes[nodes[a]] + sizes[nodes[b]])
            nodes[a] = len(sizes) - 1
        # Of merges that tie, rounding may leave a later one slightly lower.
        heights = np.maximum.accumulate([height for *_, height in merges])
        return cls(np.array(children, np.intp).reshape(-1, 2), heights, np.array(sizes, np.intp))

    @property
    def n_rows(self) -> int:
        return len(self.heights) + 1

    def merges_below(self, height: float) -> int:
        """The number of merges that are strictly below this height."""
        return int(np.count_nonzero(self.heights * TIE < height))

    def including(self, height: float) -> float:
        """The threshold that also makes any merge at exactly this height."""
        is_level = (self.heights * TIE >= height) & (self.heights <= height * TIE)
        margin = 1e-9 * (height or self.heights[self.heights > 0].min(initial=1))
        return float(f"{height + margin:.12g}") if is_level.any() else height

    @cached_property
    def starts(self) -> Ints:
        """Where each node's rows begin among the leaves, from the left."""
        starts, sizes = [0] * len(self.sizes), self.sizes.tolist()
        for node, (left, right) in self._from_the_top():
            starts[left], starts[right] = starts[node], starts[node] + sizes[left]
        return np.array(starts, np.intp)

    @cached_property
    def leaves(self) -> Ints:
        """The rows from left to right, so that no branches cross."""
        return np.argsort(self.starts[: self.n_rows])

    def rows_of(self, node: int) -> Ints:
        return np.sort(self.leaves[self.starts[node] :][: self.sizes[node]])

    def merges_of(self, row: int) -> Ints:
        """The merges that a row goes through, from the lowest."""
        past = self.starts[row] - self.starts[self.n_rows :]
        return np.flatnonzero((past >= 0) & (past < self.sizes[self.n_rows :]))

    def node_labels(self, n_clusters: int) -> Ints:
        """Each node's cluster. When a cluster splits, its larger half keeps the label.

        So one more cluster changes the fewest rows' labels, and their colours.
        """
        labels, sizes, taken = [0] * len(self.sizes), self.sizes.tolist(), 1
        for node, (left, right) in self._from_the_top():
            labels[left] = labels[right] = labels[node]
            if taken < n_clusters:
                labels[left if sizes[left] < sizes[right] else right] = taken
                taken += 1
        return np.array(labels, np.intp)

    def labels(self, n_clusters: int) -> Ints:
        return self.node_labels(n_clusters)[: self.n_rows]

    def _from_the_top(self) -> list[tuple[int, list[int]]]:
        return list(enumerate(self.children.tolist(), self.n_rows))[::-1]
