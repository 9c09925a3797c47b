"""The shapes of a split on a text column: a branch for each category, or two subsets of them."""

from dataclasses import dataclass

import numpy as np

from playground_core.trees.criteria import TIE, Criterion, n_log_n, split_information, sums_by_group
from playground_core.trees.fast.thresholds import Level, scan
from playground_core.trees.missing_values import SLIVER
from playground_core.trees.tree import Routes
from playground_core.validation.checks import Floats, Ints

# 8 categories can be divided in 127 ways, and each further one doubles that.
MAX_TO_TRY_EVERY_SUBSET = 8
# Past this, branches that no row takes would swamp the tree.
MAX_WITH_EMPTY_BRANCHES = 32


@dataclass(frozen=True)
class TextSplits:
    """One text column's split at each node. The score is −∞ where it has none."""

    score: Floats
    gain: Floats
    split_information: Floats
    routes: Routes


@dataclass(frozen=True)
class _Contingency:
    """An entry for each category that is present at each node, sorted by node."""

    node: Ints
    category: Ints
    sums: Floats
    n_rows: Ints
    of_row: Ints
    first_of_node: Ints

    def per_node(self, amounts: np.ndarray) -> Floats:
        return np.add.reduceat(amounts, self.first_of_node, axis=-1, dtype=np.float64)


def _contingency(level: Level, codes: Ints, n_categories: int) -> _Contingency:
    keys, of_row = np.unique(level.node * n_categories + codes, return_inverse=True)
    node, category = np.divmod(keys, n_categories)
    sums = sums_by_group(level.terms, of_row, len(keys))
    first_of_node = node.searchsorted(np.arange(len(level.n_rows)))
    return _Contingency(node, category, sums, np.bincount(of_row), of_row, first_of_node)


def branch_per_category(
    level: Level, codes: Ints, n_categories: int, criterion: Criterion, min_rows: int, c45: bool
) -> TextSplits:
    """ID3 wants `min_rows` in every branch that has rows; C4.5 only in two of them."""
    present = _contingency(level, codes, n_categories)
    parent = present.per_node(present.sums)
    remaining = present.per_node(criterion.total_impurity(present.sums))
    gain = (criterion.total_impurity(parent) - remaining) / parent[0]
    information = (n_log_n(parent[0]) - present.per_node(n_log_n(present.sums[0]))) / parent[0]
    allowed = present.per_node(present.sums[0] >= min_rows - SLIVER) >= 2
    if not c45:
        allowed &= present.per_node(present.n_rows < min_rows) == 0

    if n_categories <= MAX_WITH_EMPTY_BRANCHES:
        node, category = np.divmod(np.arange(len(gain) * n_categories), n_categories)
        routes = Routes(node, category, category)
    else:
        branch = np.arange(len(present.node)) - present.first_of_node[present.node]
        routes = Routes(present.node, present.category, branch)
    return TextSplits(np.where(allowed, gain, -np.inf), gain, information, routes)


def two_subsets(
    level: Level, codes: Ints, n_categories: int, criterion: Criterion, min_rows: int
) -> TextSplits:
    """CART's split. The subset that holds the first category goes left."""
    present = _contingency(level, codes, n_categories)
    if 2 <= n_categories <= MAX_TO_TRY_EVERY_SUBSET:
        score, side = _try_every_subset(present, n_categories, criterion, min_rows)
    else:
        score, side = _try_in_order(present, level, criterion, min_rows)
    branch = (side != side[present.first_of_node][present.node]).astype(np.intp)
    left, whole = present.per_node(present.sums * (1 - branch)), present.per_node(present.sums)
    with np.errstate(divide="ignore", invalid="ignore"):
        gain = np.where(left[0] < whole[0], criterion.gain(left, whole), 0.0)
    information = split_information(left[0], whole[0])
    return TextSplits(score, gain, information, Routes(present.node, present.category, branch))


def _try_every_subset(
    present: _Contingency, n_categories: int, criterion: Criterion, min_rows: int
) -> tuple[Floats, Ints]:
    # (categories, subsets), from the binary digits of 1, 2, 3…
    member = np.arange(1, 2 ** (n_categories - 1)) >> np.arange(n_categories)[:, None] & 1
    n_nodes = len(present.first_of_node)
    sums = np.zeros((len(present.sums) + 1, n_nodes, n_categories))
    sums[:, present.node, present.category] = np.vstack([present.n_rows, present.sums])
    score, best = np.empty(n_nodes), np.empty(n_nodes, np.intp)
    for first in range(0, n_nodes, 256):
        nodes = slice(first, first + 256)
        left, whole = sums[:, nodes] @ member, sums[:, nodes].sum(axis=2, keepdims=True)
        with np.errstate(divide="ignore", invalid="ignore"):
            scores = criterion.score(left[1:], whole[1:])
        scores[np.minimum(left[0], whole[0] - left[0]) < min_rows] = -np.inf
        score[nodes] = scores.max(axis=1)
        best[nodes] = (scores >= score[nodes, None] - TIE).argmax(axis=1)
    return score, member[present.category, best[present.node]]


def _try_in_order(
    present: _Contingency, level: Level, criterion: Criterion, min_rows: int
) -> tuple[Floats, Ints]:
    """Sort the categories by their mean, or by each class's share, and split them like numbers.

    In regression and with two classes, the best subset is always one of these splits.
    """
    means = present.sums[1:] / present.sums[0]
    score, side = np.full(len(level.n_rows), -np.inf), np.zeros(len(present.node), np.intp)
    for mean in means if len(means) > 2 else means[:1]:
        rank = mean.argsort(kind="stable").argsort()
        scanned = scan(level, rank[None, present.of_row], criterion, min_rows)
        best = scanned.best_of_all()
        better = scanned.scores[0, best] > score + TIE
        last_on_left = rank[present.of_row[scanned.order[0, best]]]
        score = np.where(better, scanned.scores[0, best], score)
        side = np.where(better[present.node], rank > last_on_left[present.node], side)
    return score, side
