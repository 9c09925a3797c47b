"""Filling a grid by painting each leaf's rectangle, with no walk down the tree for each point."""

import numpy as np

from playground_core.base import Classifier
from playground_core.checks import Array, Floats, Ints
from playground_core.surface import fast_surface, plain_surface
from playground_core.trees.base import TableModel, TreeModel
from playground_core.trees.tree import NONE, Tree


def bounds(tree: Tree, features: tuple[int, ...] = (0, 1)) -> Floats:
    """Each node's (low, high] on these numeric features, shaped (nodes, features, 2)."""
    # A branch's own limits, with the lows negated so that a minimum narrows both ends.
    limits = np.full((len(tree), len(features), 2), np.inf)
    branch, threshold = tree.branch, tree.threshold[tree.parent]
    still_asked = (tree.parent != NONE) & (tree.raised[tree.parent] != branch)
    for axis, feature in enumerate(features):
        nodes = np.flatnonzero(still_asked & (tree.feature[tree.parent] == feature))
        limits[nodes, axis, 1 - branch[nodes]] = threshold[nodes] * (1 - 2 * branch[nodes])
    # Each pass takes in twice as many ancestors.
    above = np.where(tree.parent == NONE, np.arange(len(tree)), tree.parent)
    for _ in range(int(tree.depth.max()).bit_length()):
        np.minimum(limits, limits.take(above, axis=0), out=limits)
        above = above[above]
    limits[:, :, 0] *= -1
    return limits


def paint(tree: Tree, amounts: Array, xs: Floats, ys: Floats) -> Floats:
    """At each grid point, the sum of `amounts` (nodes, layers) over the leaves that hold it.

    A rectangle is marked at its four corners with + − − +, and running sums fill it in.
    """
    leaves = tree.leaves
    box = bounds(tree).take(leaves, axis=0)
    columns, rows = xs.searchsorted(box[:, 0], "right"), ys.searchsorted(box[:, 1], "right")
    seen = (columns[:, 0] < columns[:, 1]) & (rows[:, 0] < rows[:, 1])
    # The sums run only over the grid lines at which something changes.
    columns, column_of_x = _distinct_lines(columns[seen], len(xs))
    rows, row_of_y = _distinct_lines(rows[seen], len(ys))
    shape = (int(row_of_y[-1]) + 2, int(column_of_x[-1]) + 2)
    corners = (rows[:, :, None] * shape[1] + columns[:, None, :]).ravel()
    sums = np.empty((*shape, amounts.shape[1]))
    for layer, amount in enumerate(amounts[leaves[seen]].T):
        marks = np.outer(amount, (1, -1, -1, 1)).ravel()
        sums[:, :, layer] = np.bincount(corners, marks, shape[0] * shape[1]).reshape(shape)
    sums.cumsum(axis=0, out=sums)
    sums.cumsum(axis=1, out=sums)
    return sums.take(column_of_x, axis=1).take(row_of_y, axis=0)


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
    # Painting the leaves' numbers, and not their values, leaves nothing to round.
    leaf = paint(tree, np.arange(len(tree))[:, None], xs, ys)[:, :, 0].astype(np.intp)
    return (tree.value if isinstance(model, Classifier) else tree.value[:, 0]).take(leaf, axis=0)
