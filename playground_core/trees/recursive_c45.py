"""C4.5 (release 8) as a recursion, for a table with no missing values. Read `recursive` first.

The estimator runs `fast.c45` and `pessimistic`, and a property test holds its trees equal to these.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from playground_core.trees.recursive import ROUNDING, NodeSplit, Subtree, entropy, gain
from playground_core.validation.checks import Array

# C4.5 prefers the smaller tree unless it is worse by more than this many errors.
ALLOWANCE = 0.1
# A gain that is this little below the average still counts as average.
AVERAGE_SLACK = 1e-3

Errors = Callable[[Array], float]


class BestSplit(NamedTuple):
    """A feature's best split at a node, and the targets in each branch that has rows."""

    split: NodeSplit
    gain: float
    parts: list[Array]


@dataclass(frozen=True)
class C45:
    """`values` lists each column's distinct values in the whole table, in order."""

    values: list[list[Any]]
    n_rows: int
    n_classes: int
    min_leaf: int

    def grow(self, X: Array, y: Array, depth: float) -> Subtree:
        # Start: a leaf, if it is pure or may go no deeper.
        if len(set(y)) <= 1 or depth == 0:
            return Subtree(y)

        # Choose: one split from each feature, and the best of those.
        found = [self.candidate(X, y, j) for j in range(X.shape[1])]
        best = self.choose([one for one in found if one])
        if best is None:
            return Subtree(y)

        # Split: divide the rows among the branches.
        parts = [(X[rows], y[rows]) for rows in best.branches(X)]

        # Recurse: each branch grows a tree of its own.
        below = [self.grow(*part, depth - 1) for part in parts]
        return Subtree(y, best, tuple(below))

    def candidate(self, X: Array, y: Array, j: int) -> BestSplit | None:
        """Feature j's split with the highest information gain."""
        if is_text := isinstance(self.values[j][0], str):
            splits = [NodeSplit(j, groups=tuple(zip(self.values[j])))]
            least: float = self.min_leaf
        else:
            # A threshold is the last value up to a midpoint.
            middles = [(a + b) / 2 for a, b in pairwise(sorted(set(X[:, j])))]
            splits = [NodeSplit(j, max(v for v in self.values[j] if v <= m)) for m in middles]
            least = max(self.min_leaf, min(len(y) / self.n_classes / 10, 25))

        allowed = []
        for split in splits:
            parts = [y[rows] for rows in split.branches(X) if rows.any()]
            if sum(len(part) >= least for part in parts) >= 2:
                allowed.append(BestSplit(split, gain(entropy, y, parts), parts))
        if not allowed:
            return None

        # The best of many thresholds is partly luck: penalise it.
        best = first_best(allowed, lambda one: one.gain)
        net = best.gain - np.log2(len(allowed)) / len(y)
        return best._replace(gain=net) if is_text or net > ROUNDING else None

    def choose(self, found: list[BestSplit]) -> NodeSplit | None:
        """The best gain ratio, among gains that reach the average."""
        # A column such as an ID would inflate the average.
        gains = [c.gain for c in found if not self.is_id(c.split.feature)]
        if not gains:
            return None
        least = max(np.mean(gains) - AVERAGE_SLACK, ROUNDING)
        good = [c for c in found if c.gain >= least]
        return first_best(good, gain_ratio).split if good else None

    def is_id(self, j: int) -> bool:
        """Whether column j has categories for 30% of the rows, and some other column does not."""
        many = [isinstance(v[0], str) and 10 * len(v) >= 3 * self.n_rows for v in self.values]
        return many[j] and not all(many)


def gain_ratio(candidate: BestSplit) -> float:
    """The gain, over the entropy of the branches' sizes."""
    sizes = np.array([len(part) for part in candidate.parts])
    p = sizes / sizes.sum()
    return candidate.gain / -(p * np.log2(p)).sum()


def first_best(found: list[BestSplit], score: Callable[[BestSplit], float]) -> BestSplit:
    top = max(map(score, found))
    return next(one for one in found if score(one) >= top - ROUNDING)


def prune(tree: Subtree, X: Array, y: Array, errors: Errors) -> Subtree:
    """`errors(y)` is a pessimistic estimate of a leaf's errors."""
    if tree.split is None:
        return Subtree(y)
    pairs = zip(tree.children, tree.split.branches(X), strict=True)
    below = [prune(one, X[rows], y[rows], errors) for one, rows in pairs]
    tree = Subtree(y, tree.split, tuple(below))

    # Prune: keep the node, make it a leaf, or raise its
    # largest branch, which then takes all the node's rows.
    largest = max(reversed(below), key=lambda one: len(one.y))
    raised = refill(largest, X, y)
    as_it_is = sum(errors(leaf.y) for leaf in tree.leaves())
    as_raised = sum(errors(leaf.y) for leaf in raised.leaves())
    if errors(y) <= min(as_it_is, as_raised) + ALLOWANCE:
        return Subtree(y)
    if as_raised <= as_it_is + ALLOWANCE:
        return prune(raised, X, y, errors)
    return tree


def refill(tree: Subtree, X: Array, y: Array) -> Subtree:
    """The same splits, with these rows in the nodes."""
    branches = zip(tree.children, tree.split.branches(X) if tree.split else [], strict=True)
    below = tuple(refill(child, X[rows], y[rows]) for child, rows in branches)
    return replace(tree, y=y, children=below)
