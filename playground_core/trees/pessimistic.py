"""C4.5's pruning, which judges a leaf by an upper confidence limit on its training errors."""

from dataclasses import replace
from statistics import NormalDist

import numpy as np

from playground_core import training
from playground_core.checks import Bools, Floats, Ints
from playground_core.trees.criteria import Criterion, sums_by_group
from playground_core.trees.inputs import FeatureMatrix
from playground_core.trees.pruning import Cut, apply_cuts
from playground_core.trees.tree import NONE, Tree

# C4.5 prefers the smaller tree unless it is worse by more than this many errors.
ALLOWANCE = 0.1


def pessimistic_errors(n_rows: Floats, errors: Floats, confidence: float) -> Floats:
    """n × the upper limit of the error rate, for leaves that get `errors` of their n rows wrong.

    With no errors the limit is exact: 1 − confidence^(1/n). Otherwise it is Wilson's limit
    (f + z²/2n + z √(f(1 − f)/n + z²/4n²)) / (1 + z²/n), with f = (errors + ½)/n.
    """
    n, z = np.maximum(n_rows, 1), -NormalDist().inv_cdf(confidence)
    f = (errors + 0.5) / n
    wilson = (f + z**2 / (2 * n) + z * np.sqrt(f * (1 - f) / n + (z / n) ** 2 / 4)) / (1 + z**2 / n)
    return n_rows * np.where(errors == 0, 1 - confidence ** (1 / n), wilson)


def pessimistic(
    tree: Tree, matrix: FeatureMatrix, targets: Floats, confidence: float
) -> tuple[list[Cut], bool]:
    """From the bottom up, replace a question by a leaf or by its largest branch, if no worse.

    Each round settles all the questions that have none unsettled below them. A raised branch gets
    new rows, so it is settled again. The flag is False if time ran out first.
    """
    labels, ids = targets.argmax(axis=0), np.arange(len(tree))
    end = tree.ends(matrix)[0]
    unsettled = ~tree.is_leaf & tree.is_live
    cuts: list[Cut] = []

    def estimate(rows: Ints, leaves: Ints, charged_to: Ints) -> Floats:
        counts = np.bincount(labels[rows] * len(tree) + leaves, minlength=len(targets) * len(tree))
        counts = counts.reshape(len(targets), -1)
        used = np.flatnonzero(counts.any(axis=0))
        size = counts[:, used].sum(axis=0)
        errors = pessimistic_errors(size, size - counts[:, used].max(axis=0), confidence)
        return np.bincount(charged_to[used], errors, len(tree)).astype(np.float64)

    while unsettled.any():
        if training.checkpoint(1.0):
            return cuts, False
        ready = unsettled.copy()
        ready[tree.parent[1:][unsettled[1:]]] = False
        top = tree.nearest(ready)
        rows = np.flatnonzero(top[end] != NONE)
        largest = _largest_branch(tree, ready, end[rows])
        moved = tree.descend(matrix, rows, (tree.first_child + largest)[top[end[rows]]])

        as_is, as_raised = estimate(rows, end[rows], top), estimate(rows, moved, top)
        as_leaf = estimate(rows, top[end[rows]], ids)
        # A branch that has no leaf for some row's category can't take over.
        as_raised[top[moved[~tree.is_leaf[moved]]]] = np.inf
        to_leaf = ready & (as_leaf <= np.minimum(as_is, as_raised) + ALLOWANCE)
        to_raise = ready & ~to_leaf & (as_raised <= as_is + ALLOWANCE) & (tree.raised == NONE)

        after, branch = np.where(to_leaf, as_leaf, as_raised), np.where(to_leaf, NONE, largest)
        made = [
            Cut(node, "confidence", float(as_is[node]), float(after[node]), int(branch[node]))
            for node in np.flatnonzero(to_leaf | to_raise).tolist()
        ]
        cuts += made
        tree = apply_cuts(tree, made)
        owner = top[end[rows]]
        end[rows] = np.where(to_leaf[owner], owner, np.where(to_raise[owner], moved, end[rows]))
        unsettled &= ~ready
        if to_raise.any():
            unsettled |= (top != NONE) & to_raise[top] & ~tree.is_leaf & tree.is_live
    return cuts, True


def _largest_branch(tree: Tree, nodes: Bools, ends: Ints) -> Ints:
    """For each of the nodes, the branch with the most rows; the last of any tie, as in J48."""
    is_child = nodes[tree.parent] & (tree.parent != NONE)
    size = np.bincount(tree.nearest(is_child)[ends], minlength=len(tree))
    best = np.zeros(len(tree), np.intp)
    np.maximum.at(best, tree.parent[is_child], (size * len(tree) + tree.branch)[is_child])
    return best % len(tree)


def recount(tree: Tree, matrix: FeatureMatrix, targets: Floats, criterion: Criterion) -> Tree:
    """Bring the counts up to date after raised branches have taken over their siblings' rows."""
    if not tree.has_raised:
        return tree
    terms = np.vstack([np.ones(matrix.n_rows), targets])
    sums = tree.add_up(sums_by_group(terms, tree.ends(matrix)[0], len(tree)).T).T
    counts, impurity = criterion.describe(sums[0], sums[1:])
    live = tree.is_live
    return replace(
        tree,
        size=np.where(live, sums[0], tree.size).astype(tree.size.dtype),
        outcome=np.where(live[:, None], counts, tree.outcome).astype(tree.outcome.dtype),
        impurity=np.where(live, impurity, tree.impurity),
    )
