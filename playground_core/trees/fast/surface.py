"""Filling a grid by painting each leaf's rectangle, with no walk down the tree for each point."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from playground_core.trees.routes import NONE, narrow_type
from playground_core.trees.tree import Tree
from playground_core.validation.checks import Array, Floats, Ints


def bounds(tree: Tree, thresholds: Array, far: float) -> Array:
    """Each node's (low, high] on each of two numeric features, shaped (nodes, 2, 2).

    `thresholds` has an entry for each node, in any measure. Open ends are ±`far`.
    """
    # A branch's own limits, with the lows negated so that a minimum narrows both ends.
    limits = np.full((len(tree), 2, 2), far, thresholds.dtype)
    asking = tree.n_children.nonzero()[0]
    left, at = tree.first_child[asking].astype(np.intp), thresholds[asking]
    high_of_left = 4 * left + 2 * tree.feature[asking] + 1
    limits.put(high_of_left, at)
    limits.put(high_of_left + 3, -at)
    if tree.has_raised:
        limits[(tree.first_child + tree.raised)[tree.raised != NONE]] = far
    # Each pass takes in twice as many ancestors.
    above = np.where(tree.parent == NONE, np.arange(len(tree)), tree.parent)
    for _ in range(int(tree.depth.max()).bit_length()):
        np.minimum(limits, limits.take(above, axis=0), out=limits)
        above = above[above]
    limits[:, :, 0] *= -1
    return limits


def paint(
    trees: Sequence[Tree],
    amounts: Callable[[Tree, Ints], Array],
    xs: Floats,
    ys: Floats,
    finish: Callable[[Floats], Array],
) -> Array:
    """At each grid point, `finish` of the sum of its leaves' `amounts`, shaped (leaves, layers).

    A rectangle is marked at its four corners with + − − +, and running sums fill it in.
    """
    rectangles = [_rectangles(tree, xs, ys) for tree in trees]
    # The sums run only over the grid lines at which something changes.
    new_column = _distinct_lines([box[0] for _, box in rectangles], len(xs))
    new_row = _distinct_lines([box[1] for _, box in rectangles], len(ys))
    height, width = new_row.item(-1) + 1, new_column.item(-1) + 1
    marks: Any = 0
    for tree, (leaves, (columns, rows)) in zip(trees, rectangles, strict=True):
        corners = ((new_row.take(rows) * width)[:, None] + new_column.take(columns)).ravel()
        signed = (np.concatenate([a, -a, -a, a]) for a in amounts(tree, leaves).T)
        marks += np.array([np.bincount(corners, each, height * width) for each in signed])
    sums = marks.reshape(-1, height, width)
    np.add.accumulate(np.add.accumulate(sums, 1, out=sums), 2, out=sums)
    answers = finish(np.ascontiguousarray(sums[:, :-1, :-1].transpose(1, 2, 0)))
    return answers.take(new_column[:-1], axis=1).take(new_row[:-1], axis=0)


def _rectangles(tree: Tree, xs: Floats, ys: Floats) -> tuple[Ints, Ints]:
    """The leaves that hold a grid point, and their [first, last) lines: (x and y, 2, leaves)."""
    far = max(len(xs), len(ys))
    lines = np.zeros(len(tree), narrow_type(far))
    for feature, grid in enumerate((xs, ys)):
        asking = (tree.feature == feature).nonzero()[0]
        lines[asking] = grid.searchsorted(tree.threshold[asking], "right")
    leaves = tree.leaves
    box = np.ascontiguousarray(bounds(tree, lines, far).take(leaves, axis=0).transpose(1, 2, 0))
    np.maximum(box, 0, out=box)
    np.minimum(box, np.array([[[len(xs)]], [[len(ys)]]], box.dtype), out=box)
    has_lines = box[:, 0] < box[:, 1]
    seen = (has_lines[0] & has_lines[1]).nonzero()[0]
    return leaves[seen], box.take(seen, axis=2)


def _distinct_lines(edges: list[Ints], n_lines: int) -> Ints:
    """For each grid line, and one past the last, the number of the edge at or before it."""
    is_edge = np.zeros(n_lines + 1, np.intp)
    for some in edges:
        is_edge.put(some, 1)
    return is_edge.cumsum() - 1


def tree_surface(tree: Tree, xs: Floats, ys: Floats) -> Floats:
    def values(leaf: Floats) -> Floats:
        found = tree.value(np.arange(len(tree)))
        return (found if found.shape[1] > 1 else found[:, 0]).take(leaf[:, :, 0].astype(np.intp), 0)

    # Painting the leaves' numbers, and not their values, leaves nothing to round.
    return paint([tree], lambda _, leaves: leaves[:, None], xs, ys, values)
