"""Hierarchical clustering's merges in the textbook's order, and single linkage's by a shortcut."""

import numpy as np

from playground_core.cluster.dendrogram import TIE, Merge
from playground_core.validation.checks import Floats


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
    order, heights = prim(D)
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


def prim(D: Floats) -> tuple[list[int], list[float]]:
    """A minimum spanning tree: the rows in the order that they join it, and each link's length."""
    reach, visited = np.full(len(D), np.inf), np.zeros(len(D))
    row, order, heights = 0, [0], []
    for _ in range(len(D) - 1):
        visited[row] = np.inf
        np.minimum(reach, D[row], out=reach)
        reach += visited
        order.append(row := int(reach.argmin()))
        heights.append(reach.item(row))
    return order, heights
