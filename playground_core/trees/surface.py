"""Filling a grid by painting each leaf's rectangle, with no walk down the tree for each point."""

from collections.abc import Callable

import numpy as np

from playground_core.base import Classifier
from playground_core.checks import Array, Floats, Ints
from playground_core.surface import fast_surface, plain_surface
from playground_core.trees.base import TableModel, TreeModel
from playground_core.trees.tree import NONE, Tree

# About this many of a big forest's nodes are worked on at once.
NODES_AT_ONCE = 2**15


def bounds(tree: Tree) -> Floats:
    """Each node's (low, high] on each of two numeric features, shaped (nodes, 2, 2)."""
    # A branch's own limits, with the lows negated so that a minimum narrows both ends.
    limits = np.full((len(tree), 2, 2), np.inf)
    branch = tree.branch
    still_asked = (tree.parent != NONE) & (tree.raised[tree.parent] != branch)
    nodes = still_asked.nonzero()[0]
    parent, side = tree.parent[nodes], branch[nodes]
    limits[nodes, tree.feature[parent], 1 - side] = tree.threshold[parent] * (1 - 2 * side)
    # Each pass takes in twice as many ancestors.
    above = np.where(tree.parent == NONE, np.arange(len(tree)), tree.parent)
    for _ in range(int(tree.depth.max()).bit_length()):
        np.minimum(limits, limits.take(above, axis=0), out=limits)
        above = above[above]
    limits[:, :, 0] *= -1
    return limits


def paint(
    tree: Tree, amounts: Array, xs: Floats, ys: Floats, finish: Callable[[Floats], Array]
) -> Array:
    """At each grid point, `finish` of the sum of `amounts` (nodes, layers) over its leaves.

    A rectangle is marked at its four corners with + − − +, and running sums fill it in.
    """
    leaves, columns, rows = _rectangles(tree, xs, ys)
    # The sums run only over the grid lines at which something changes.
    columns, column_of_x = _distinct_lines(columns, len(xs))
    rows, row_of_y = _distinct_lines(rows, len(ys))
    shape = (int(row_of_y[-1]) + 2, int(column_of_x[-1]) + 2)
    corners = (rows.T[:, None] * shape[1] + columns.T).ravel()
    sums = np.empty((*shape, amounts.shape[1]))
    for layer, amount in enumerate(amounts.take(leaves, axis=0).T):
        marks = np.concatenate([amount, -amount, -amount, amount])
        sums[:, :, layer] = np.bincount(corners, marks, shape[0] * shape[1]).reshape(shape)
    sums.cumsum(axis=0, out=sums)
    sums.cumsum(axis=1, out=sums)
    return finish(sums[:-1, :-1]).take(column_of_x, axis=1).take(row_of_y, axis=0)


def _rectangles(tree: Tree, xs: Floats, ys: Floats) -> list[Ints]:
    """The leaves that hold a grid point, and the [first, last) column and row of each."""

    def in_piece(piece: Tree, first: int, leaves: Ints) -> list[Ints]:
        box = bounds(piece).take(leaves - first, axis=0)
        columns, rows = xs.searchsorted(box[:, 0], "right"), ys.searchsorted(box[:, 1], "right")
        seen = ((columns[:, 0] < columns[:, 1]) & (rows[:, 0] < rows[:, 1])).nonzero()[0]
        return [found.take(seen, axis=0) for found in (leaves, columns, rows)]

    leaves = tree.leaves
    if len(tree) <= NODES_AT_ONCE:
        return in_piece(tree, 0, leaves)
    found = [
        in_piece(piece, first, leaves[slice(*leaves.searchsorted([first, first + len(piece)]))])
        for first, piece in tree.pieces(NODES_AT_ONCE)
    ]
    return [np.concatenate(parts) for parts in zip(*found, strict=True)]


def _distinct_lines(edges: Ints, n_lines: int) -> tuple[Ints, Ints]:
    """The edges renumbered without gaps, and the new number of each grid line."""
    is_edge = np.zeros(n_lines + 1, np.intp)
    is_edge[edges] = 1
    number = is_edge.cumsum() - 1
    return number[edges], number[:-1]


def is_numeric(model: TableModel) -> bool:
    return all(names is None for names in model._categories)


@fast_surface.register
def _tree_surface(model: TreeModel, xs: Floats, ys: Floats) -> Array:
    if not is_numeric(model):
        return plain_surface(model, xs, ys)
    tree = model._tree
    value = tree.value if isinstance(model, Classifier) else tree.value[:, 0]
    # Painting the leaves' numbers, and not their values, leaves nothing to round.
    numbers = np.arange(len(tree))[:, None]
    return paint(tree, numbers, xs, ys, lambda leaf: value.take(leaf[:, :, 0].astype(np.intp), 0))
