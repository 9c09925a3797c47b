"""C4.5's pruning: replace a split by a leaf, or by its largest branch, if that is no worse."""

import numpy as np

from playground_core.resources import progress
from playground_core.trees import missing_values
from playground_core.trees.inputs import FeatureMatrix
from playground_core.trees.missing_values import SLIVER, Parts
from playground_core.trees.pruning import Cut, apply_cuts, pessimistic_errors
from playground_core.trees.recursive_c45 import ALLOWANCE
from playground_core.trees.routes import NONE
from playground_core.trees.tree import Tree
from playground_core.validation.checks import Bools, Floats, Ints


def pessimistic(
    tree: Tree, matrix: FeatureMatrix, targets: Floats, confidence: float
) -> tuple[list[Cut], bool]:
    """The cuts, from the bottom up. The flag is False if time ran out first.

    Each round settles all the questions that have none unsettled below them. A raised branch gets
    new rows, so it is settled again.
    """
    labels, ids = targets.argmax(axis=0), np.arange(len(tree))
    ends = missing_values.ends(tree, matrix)
    unsettled = ~tree.is_leaf & tree.is_live
    cuts: list[Cut] = []

    def estimate(parts: Parts, charged_to: Ints) -> Floats:
        cells = labels[parts.rows] * len(tree) + parts.node
        counts = np.bincount(cells, parts.weights, len(targets) * len(tree)).reshape(-1, len(tree))
        used = np.flatnonzero(counts.any(axis=0))
        size = counts[:, used].sum(axis=0)
        errors = pessimistic_errors(size, size - counts[:, used].max(axis=0), confidence)
        return np.bincount(charged_to[used], errors, len(tree)).astype(np.float64)

    while unsettled.any():
        if progress.checkpoint(1.0):
            return cuts, False
        ready = unsettled.copy()
        ready[tree.parent[1:][unsettled[1:]]] = False
        top = tree.nearest(ready)
        below = ends.only(top[ends.node] != NONE)
        gathered = below._replace(node=top[below.node])
        gathered = gathered.merged() if matrix.has_missing else gathered
        largest = _largest_branch(tree, ready, below)
        starts = gathered._replace(node=(tree.first_child + largest)[gathered.node])
        moved = missing_values.descend(tree, matrix, starts, afresh=True)

        as_is, as_raised = estimate(below, top), estimate(moved, top)
        as_leaf = estimate(gathered, ids)
        # A branch that has no leaf for some row's category can't take over.
        as_raised[top[moved.node[~tree.is_leaf[moved.node]]]] = np.inf
        to_leaf = ready & (as_leaf <= np.minimum(as_is, as_raised) + ALLOWANCE)
        to_raise = ready & ~to_leaf & (as_raised <= as_is + ALLOWANCE) & (tree.raised == NONE)

        after, branch = np.where(to_leaf, as_leaf, as_raised), np.where(to_leaf, NONE, largest)
        made = [
            Cut(node, "confidence", float(as_is[node]), float(after[node]), int(branch[node]))
            for node in np.flatnonzero(to_leaf | to_raise).tolist()
        ]
        cuts += made
        tree = apply_cuts(tree, made)
        is_changed = (top != NONE) & (to_leaf | to_raise)[top]
        ends = Parts.join(
            ends.only(~is_changed[ends.node]),
            gathered.only(to_leaf[gathered.node]),
            moved.only(to_raise[top[moved.node]]),
        )
        unsettled &= ~ready
        if to_raise.any():
            unsettled |= (top != NONE) & to_raise[top] & ~tree.is_leaf & tree.is_live
    return cuts, True


def _largest_branch(tree: Tree, nodes: Bools, below: Parts) -> Ints:
    """For each of the nodes, the branch with the most rows; the last of any tie, as in J48."""
    is_child = nodes[tree.parent] & (tree.parent != NONE)
    size = np.bincount(tree.nearest(is_child)[below.node], below.weights, len(tree))
    most, best = np.zeros(len(tree)), np.zeros(len(tree), np.intp)
    np.maximum.at(most, tree.parent[is_child], size[is_child])
    is_largest = is_child & (size >= most[tree.parent] - SLIVER)
    np.maximum.at(best, tree.parent[is_largest], tree.branch[is_largest])
    return best
