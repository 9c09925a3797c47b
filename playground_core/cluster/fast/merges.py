"""Hierarchical clustering's merges, found many at a time. Ties are left to `ClusterTable`."""

from collections.abc import Callable

import numpy as np

from playground_core.cluster.dendrogram import TIE, Merge
from playground_core.cluster.fast.cluster_table import ClusterTable
from playground_core.distances import SMALL_BLOCK
from playground_core.resources import progress
from playground_core.validation.checks import Floats, Ints

# A round costs as much as this many merges made singly, for each hundred clusters and one more.
ROUND_COST = 4
# The fewest rows of the table to process at once.
_MIN_ROWS = 10


def merge_mutual_pairs(D: Floats, link: Callable[..., Floats]) -> tuple[list[Merge], ClusterTable]:
    """Some merges, and the table of the clusters that they leave, in the memory of D.

    A merged cluster is never nearer than the nearer of its parts. So two clusters that are each
    other's one nearest will merge whatever else does, and a round can merge all such pairs.
    """
    n_rows, merges = len(D), list[Merge]()
    sizes, firsts = np.ones(n_rows), np.arange(n_rows)
    while True:
        np.fill_diagonal(D, np.inf)
        a, b = _mutual_pairs(D)
        if len(a) <= ROUND_COST * (1 + len(D) / 100):
            return merges, ClusterTable(D, sizes, firsts)
        merges += map(Merge, firsts[a].tolist(), firsts[b].tolist(), D[a, b].tolist())
        D, sizes, kept = _merged(D, sizes, a, b, link)
        firsts = firsts[kept]
        progress.checkpoint(len(merges) / n_rows)


def _mutual_pairs(D: Floats) -> tuple[Ints, Ints]:
    rows, nearest = np.arange(len(D)), D.argmin(axis=1)
    a = np.flatnonzero((nearest[nearest] == rows) & (rows < nearest))
    b = nearest[a]
    is_sure, step = np.empty(len(a), bool), max(_MIN_ROWS, SMALL_BLOCK // len(D))
    for start in range(0, len(a), step):
        first, second = a[start : start + step], b[start : start + step]
        rest = np.minimum(D[first], D[second])
        rest[rows[: len(rest)], [first, second]] = np.inf
        is_sure[start : start + step] = rest.min(axis=1) > D[first, second] * TIE**2
    return a[is_sure], b[is_sure]


def _merged(
    D: Floats, sizes: Floats, a: Ints, b: Ints, link: Callable[..., Floats]
) -> tuple[Floats, Floats, Ints]:
    """The table and the sizes with each b merged into its a, and the rows that are kept.

    Each row moves towards the start, and b comes after a, so none is overwritten before it is read.
    """
    kept, heights, n_a, n_b = np.delete(np.arange(len(D)), b), D[a, b], sizes[a], sizes[b]
    places, new_sizes = kept.searchsorted(a), sizes[kept]
    new_sizes[places] += n_b
    smaller = D.reshape(-1)[: len(kept) ** 2].reshape(len(kept), len(kept))
    step = max(_MIN_ROWS, SMALL_BLOCK // len(D))
    for start in range(0, len(kept), step):
        block, own = slice(start, start + step), slice(*places.searchsorted([start, start + step]))
        rows, pairs = D[kept[block]], (part[own, None] for part in (heights, n_a, n_b))
        rows[places[own] - start] = link(D[a[own]], D[b[own]], *pairs, sizes)
        to_a, to_b = rows.take(a, axis=1), rows.take(b, axis=1)
        rows.take(kept, axis=1, out=smaller[block], mode="clip")
        smaller[block, places] = link(to_a, to_b, heights, n_a, n_b, new_sizes[block, None])
    return smaller, new_sizes, kept


def in_order(merges: list[Merge]) -> list[Merge]:
    """The merges in the textbook's order: by height, and in a tie by their earliest row."""
    if not merges:
        return merges
    firsts, _, heights = map(np.array, zip(*merges, strict=True))
    rising = np.sort(heights)
    levels = rising[1:][rising[1:] > rising[:-1] * TIE].searchsorted(heights, "right")
    return [merges[at] for at in np.lexsort((firsts, levels)).tolist()]


def spanning_merges(D: Floats) -> list[Merge]:
    """Single linkage's merges are the edges of the minimum spanning tree. Empty if any two tie.

    Prim's algorithm finishes each cluster before it leaves it. So the rows that it visits in turn
    lie side by side in the dendrogram, and each step's length is the height that joins them.
    """
    reach, visited = np.full(len(D), np.inf), np.zeros(len(D))
    row, order, heights = 0, [0], []
    for _ in range(len(D) - 1):
        visited[row] = np.inf
        np.minimum(reach, D[row], out=reach)
        reach += visited
        order.append(row := int(reach.argmin()))
        heights.append(reach.item(row))
    rising = np.sort(heights)
    if (rising[1:] <= rising[:-1] * TIE**2).any():
        return []
    # A cluster is a run of places. Each of its ends holds the other end, and its first row.
    ends, merges = list(enumerate(order)), []
    for step in np.argsort(heights).tolist():
        (left, first), (right, second) = ends[step], ends[step + 1]
        merges.append(merge := Merge(min(first, second), max(first, second), heights[step]))
        ends[left], ends[right] = (right, merge.a), (left, merge.a)
    return merges
