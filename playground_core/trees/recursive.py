"""ID3 and CART as a course writes them: choose a split, split the rows, recurse, prune.

A Python call for each split tried is too slow to follow a slider, and recursion overflows on a
deep tree. So the estimators run `fast.growth`, and property tests hold its trees equal to these.

X is shaped (rows, features) and holds numbers or text. y is shaped (rows,).
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise, product
from typing import Any

import numpy as np

from playground_core.validation.checks import Array, Bools

# Scores closer than this differ only by rounding.
ROUNDING = 1e-12


@dataclass(frozen=True)
class NodeSplit:
    """Either x ≤ `threshold` or not, or else a branch for each of the `groups` of categories."""

    feature: int
    threshold: float | None = None
    groups: tuple[tuple[str, ...], ...] = ()

    def branches(self, X: Array) -> list[Bools]:
        """For each branch, which rows take it."""
        column = X[:, self.feature]
        if self.groups:
            return [np.isin(column, group) for group in self.groups]
        return [column <= self.threshold, column > self.threshold]


@dataclass(frozen=True)
class Subtree:
    """A node, with the targets of its training rows. A leaf has no split."""

    y: Array
    split: NodeSplit | None = None
    children: tuple["Subtree", ...] = ()

    def leaves(self) -> list["Subtree"]:
        return [leaf for child in self.children for leaf in child.leaves()] or [self]


Impurity = Callable[[Array], float]
# The splits that are worth trying on these rows.
Splits = Callable[[Array], Iterator[NodeSplit]]
# How good it is to divide y into these parts.
Score = Callable[[Array, list[Array]], float]


def grow(
    X: Array,
    y: Array,
    splits: Splits,
    score: Score,
    depth: float,
) -> Subtree:
    # Start: a leaf, if it is pure or may go no deeper.
    if len(set(y)) == 1 or depth == 0:
        return Subtree(y)

    # Choose: the best split, and the first of any tie.
    best, top = None, -np.inf
    for split in splits(X):
        found = score(y, [y[rows] for rows in split.branches(X)])
        if found > top + ROUNDING:
            best, top = split, found
    if best is None:
        return Subtree(y)

    # Split: divide the rows among the branches.
    parts = [(X[rows], y[rows]) for rows in best.branches(X)]

    # Recurse: each branch grows a tree of its own.
    below = [grow(*part, splits, score, depth - 1) for part in parts]
    return Subtree(y, best, tuple(below))


def prune(tree: Subtree, cost: Callable[[Array], float]) -> Subtree:
    """`cost(y)` is the cost of a leaf that holds these rows.

    In cost-complexity pruning it is len(y)/n × impurity(y) + α.
    The other kinds of pruning count a leaf's errors.
    """
    below = tuple(prune(child, cost) for child in tree.children)
    tree = replace(tree, children=below)

    # Prune: a leaf takes the place of branches that cost no less.
    as_it_is = sum(cost(leaf.y) for leaf in tree.leaves())
    if cost(tree.y) <= as_it_is + ROUNDING:
        return Subtree(tree.y)
    return tree


def leaf_of(tree: Subtree, row: Array) -> Subtree:
    """The leaf that a row reaches, or the node that has no branch for the row's category."""
    if tree.split:
        for child, takes in zip(tree.children, tree.split.branches(row[None]), strict=True):
            if takes[0]:
                return leaf_of(child, row)
    return tree


def gain(impurity: Impurity, y: Array, parts: list[Array]) -> float:
    """I(node) − Σ nᵢ/n × I(branchᵢ)"""
    after = sum(len(p) / len(y) * impurity(p) for p in parts)
    return impurity(y) - after


def gain_ratio(y: Array, parts: list[Array]) -> float:
    """Information gain, over the entropy of the branches' sizes."""
    p = np.array([len(part) for part in parts]) / len(y)
    return gain(entropy, y, parts) / -(p * np.log2(p)).sum()


def twoing(y: Array, parts: list[Array]) -> float:
    """p_L p_R / 4 × (Σ |p(k|L) − p(k|R)|)²"""
    L, R = parts
    D = sum(abs((k == L).mean() - (k == R).mean()) for k in set(y))
    return len(L) * len(R) / len(y) ** 2 / 4 * D**2


def gini(y: Array) -> float:
    return 1 - (shares(y) ** 2).sum()


def entropy(y: Array) -> float:
    return -(shares(y) * np.log2(shares(y))).sum()


def error_rate(y: Array) -> float:
    return 1 - shares(y).max()


def squared_error(y: Array) -> float:
    return ((y - y.mean()) ** 2).mean()


def shares(y: Array) -> Array:
    return np.unique(y, return_counts=True)[1] / len(y)


def cart_splits(X: Array) -> Iterator[NodeSplit]:
    """Every midpoint, and every way to halve the categories."""
    for feature, column in enumerate(X.T):
        values = sorted(set(column))
        if isinstance(values[0], str):
            for groups in two_subsets(values):
                yield NodeSplit(feature, groups=groups)
        else:
            for a, b in pairwise(values):
                yield NodeSplit(feature, (a + b) / 2)


def id3_splits(X: Array) -> Iterator[NodeSplit]:
    """Every midpoint, or a branch for each category."""
    for feature, column in enumerate(X.T):
        values = sorted(set(column))
        if not isinstance(values[0], str):
            for a, b in pairwise(values):
                yield NodeSplit(feature, (a + b) / 2)
        elif len(values) > 1:
            yield NodeSplit(feature, groups=tuple(zip(values)))


def two_subsets(values: list[Any]) -> Iterator[tuple[tuple[str, ...], ...]]:
    """Each division in two, once. The side with the first category comes first."""
    for sides in product((0, 1), repeat=len(values) - 1):
        if any(sides):
            side_of = dict(zip(values[::-1], (0, *sides), strict=True))
            yield tuple(sorted(tuple(v for v in values if side_of[v] == s) for s in (0, 1)))
