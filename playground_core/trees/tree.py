"""One tree or many, held as flat arrays with an entry for each node."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from enum import IntEnum
from functools import cached_property
from typing import Any

import numpy as np

from playground_core.trees.criteria import TIE
from playground_core.trees.inputs import Categories, FeatureMatrix
from playground_core.trees.routes import NO_ROUTES, NONE, Asker, Routes, asker, narrow_type
from playground_core.validation.checks import Array, Bools, Floats, Ints

# Rows descend in batches that fit in the processor's cache, and are looked over every few steps.
_ROWS_AT_ONCE, _STEPS_AT_ONCE = 16_000, 3


class Stop(IntEnum):
    """Why growth ended at a node."""

    NOT_STOPPED = 0
    PURE = 1
    DEPTH = 2
    SMALL_PARENT = 3
    NO_SPLIT = 4
    SMALL_GAIN = 5
    SMALL_DECREASE = 6
    MAX_LEAVES = 7
    TIME = 8
    # Only in a frame of the animation.
    NOT_YET = 9
    MAX_PARTS = 10


def runs(lengths: Ints) -> tuple[Ints, Ints]:
    """For runs of these lengths laid end to end: each item's run, and its place in that run."""
    run = np.arange(len(lengths)).repeat(lengths)
    return run, np.arange(len(run)) - (lengths.cumsum() - lengths)[run]


@dataclass(frozen=True)
class Tree:
    """A node's children lie side by side, after it. Pruning removes no node: it only flags them.

    A forest has millions of nodes, so whole numbers are kept in the narrowest type that fits.
    """

    categories: Categories
    routes: Routes
    roots: Ints

    parent: Array
    depth: Array
    size: Array
    # (nodes, targets): the count of each class, or the mean. Read it through `value`.
    outcome: Array
    impurity: Floats
    stop: Array
    first_child: Array
    n_children: Array
    feature: Array
    # x ≤ threshold goes left.
    threshold: Floats
    # The training value next to the parent's threshold, on this node's side.
    edge: Floats
    is_leaf: Bools
    # Where C4.5's pruning has dropped a question, the branch that all rows now take; else NONE.
    raised: Array

    def __len__(self) -> int:
        return len(self.parent)

    @property
    def is_numeric(self) -> bool:
        return all(names is None for names in self.categories)

    @cached_property
    def is_live(self) -> Bools:
        """False for the nodes that pruning has removed, or whose root is not among `roots`."""
        severed = self.is_leaf[self.parent] | (self.parent == NONE)
        if self.has_raised:
            raised = self.raised[self.parent]
            severed |= (raised != NONE) & (raised != self.branch)
        severed[self.roots] = False
        return self.nearest(severed) == NONE if np.count_nonzero(severed) else ~severed

    @cached_property
    def has_raised(self) -> bool:
        return bool(np.count_nonzero(self.raised != NONE))

    @property
    def branch(self) -> Ints:
        """Which of its parent's children each node is."""
        return np.arange(len(self)) - self.first_child[self.parent]

    @property
    def leaves(self) -> Ints:
        return (self.is_leaf & self.is_live).nonzero()[0]

    @property
    def questions(self) -> Ints:
        """The nodes that still split their rows."""
        return np.flatnonzero(~self.is_leaf & self.is_live & (self.raised == NONE))

    def value(self, nodes: Ints | int) -> Floats:
        """The share of each class, or the mean, along a new last axis."""
        if self.outcome.shape[1] == 1:
            return self.outcome.take(nodes, axis=0)
        if len(self.routes.node) and not self.size.all():
            # A branch that no row takes answers as its parent does.
            nodes = np.where(self.size[nodes] == 0, self.parent[nodes], nodes)
        return self.outcome.take(nodes, axis=0) / self.size.take(nodes)[..., None]

    def around(self, node: Ints | int) -> tuple[Floats, Floats]:
        """The training values just below and just above the node's threshold."""
        return self.edge[self.first_child[node]], self.edge[self.first_child[node] + 1]

    def impurity_removed(self) -> Floats:
        """For each node's split, size × gain."""
        total = self.size * self.impurity
        removed = total - np.bincount(self.parent + 1, total, len(self) + 1)[1:]
        return np.where((removed > TIE * total) & (self.n_children > 0), removed, 0.0)

    def removed_by_feature(self) -> Floats:
        """The impurity that the splits remove, shaped (trees, features)."""
        nodes, shape = self.questions, (len(self.roots), len(self.categories))
        cell = self.owner()[nodes] * shape[1] + self.feature[nodes]
        removed: Array = np.bincount(cell, self.impurity_removed()[nodes], shape[0] * shape[1])
        return removed.reshape(shape)

    def owner(self) -> Ints:
        """The number of the tree that each node belongs to."""
        return self.roots.searchsorted(self.nearest(self.parent == NONE))

    def children(self, node: int) -> range:
        first = int(self.first_child[node])
        return range(first, first + int(self.n_children[node]))

    def path_to(self, node: int) -> list[int]:
        path = [int(node)]
        while self.parent[path[-1]] != NONE:
            path.append(int(self.parent[path[-1]]))
        return path[::-1]

    def levels(self) -> list[Ints]:
        """The nodes at depth 1, 2, …"""
        order = self.depth.argsort(kind="stable")
        return np.split(order, np.bincount(self.depth).cumsum()[:-1])[1:]

    def nearest(self, marked: Bools) -> Ints:
        """For each node, the first marked node from itself upwards, or NONE."""
        # The extra entry lets NONE point at itself. Each pass doubles the distance covered.
        pointer = np.append(np.where(marked, np.arange(len(self)), self.parent), NONE)
        for _ in range(int(self.depth.max()).bit_length()):
            pointer = pointer[pointer]
        return pointer[:-1]

    def add_up(self, amounts: Array) -> Array:
        """For each node, the sum of `amounts` over itself and all below it."""
        sums = amounts.copy()
        for nodes in reversed(self.levels()):
            np.add.at(sums, self.parent[nodes], sums[nodes])
        return sums

    def asker(self, matrix: FeatureMatrix) -> Asker:
        asks = ~self.is_leaf & (self.raised == NONE)
        feature = np.where(asks, self.feature, NONE)
        routes = self.routes
        if len(routes.node) and not asks[routes.node].all():
            routes = routes.renumbered(np.where(asks, np.arange(len(self)), NONE))
        return asker(matrix, feature, np.where(asks, self.threshold, np.inf), routes)

    def descend(self, matrix: FeatureMatrix, rows: Ints, start: Ints) -> Ints:
        """Where each row ends: at a leaf, or at a node that has no branch for its category.

        For rows with missing values, use `missing_values.descend`.
        """
        # A leaf asks nothing and is its own first child, so rows stay there.
        first = np.where(self.is_leaf, np.arange(len(self)), self.first_child)
        first += np.maximum(self.raised, 0)
        take_branch = self.asker(matrix)

        def step(at: Ints, here: Ints) -> Ints:
            child, branch = first.take(at), take_branch(here, at)
            child += branch
            if len(self.routes.node) and len(stopped := (branch == NONE).nonzero()[0]):
                child[stopped] = at[stopped]
            return child

        node, n_steps = start.astype(np.intp), min(_STEPS_AT_ONCE, int(self.depth.max()))
        for begin in range(0, len(node), _ROWS_AT_ONCE):
            moving = np.arange(begin, min(begin + _ROWS_AT_ONCE, len(node)))
            at, here = node[moving], rows[moving]
            while n_steps and len(moving):
                for _ in range(n_steps):
                    before, at = at, step(at, here)
                node[moving] = at
                going_on = ((at != before) & ~self.is_leaf.take(at)).nonzero()[0]
                moving, at, here = moving[going_on], at[going_on], here[going_on]
        return node

    def ends(self, matrix: FeatureMatrix, rows: Ints | None = None) -> Ints:
        """Where each row ends in each tree, shaped (trees, rows)."""
        rows = np.arange(matrix.n_rows) if rows is None else rows
        in_every_tree = rows[None].repeat(len(self.roots), axis=0).ravel()
        ends = self.descend(matrix, in_every_tree, self.roots.repeat(len(rows)))
        return ends.reshape(len(self.roots), len(rows))

    def cut(self, nodes: Sequence[int] | Ints) -> "Tree":
        """The same tree with these nodes turned into leaves."""
        is_leaf, raised = self.is_leaf.copy(), self.raised.copy()
        nodes = np.asarray(nodes, np.intp)
        is_leaf[nodes], raised[nodes] = True, NONE
        return replace(self, is_leaf=is_leaf, raised=raised)

    def keep(self, kept: Bools) -> "Tree":
        """Only these nodes, renumbered. Siblings must be kept or dropped together."""
        new_id = np.append(np.where(kept, kept.cumsum() - 1, NONE), NONE)
        arrays = {name: getattr(self, name)[kept] for name in NODE_ARRAYS}
        for ids in (arrays["parent"], arrays["first_child"]):
            ids[:] = new_id[ids]
        childless = arrays["first_child"] == NONE
        arrays["n_children"][childless], arrays["feature"][childless] = 0, NONE
        arrays["is_leaf"] |= childless
        roots = np.flatnonzero(arrays["parent"] == NONE)
        return Tree(self.categories, self.routes.renumbered(new_id), roots, **arrays)


NODE_ARRAYS = [field.name for field in fields(Tree)][3:]


def as_shares(amounts: Floats) -> Floats:
    """Each amount over the total along the last axis, or 0 where that total is 0."""
    totals = amounts.sum(axis=-1, keepdims=True)
    return amounts / np.where(totals > 0, totals, 1)


def lay_out(
    matrix: FeatureMatrix,
    depth: Ints,
    stop: Ints,
    summary: tuple[Floats, Array, Floats],
    splits: tuple[Ints, Floats, Floats, Floats],
    routes: Routes = NO_ROUTES,
    is_fractional: bool = False,
) -> Tree:
    """A tree from its nodes in the order of their depth, and each one's (size, outcome, impurity).

    `splits` is (feature, threshold, below, above) for those nodes that did not stop.
    """
    size, outcome, impurity = summary
    n_nodes, is_leaf = len(stop), stop.astype(bool)
    questions = (~is_leaf).nonzero()[0]
    widths: Any = 2
    if len(routes.node):
        widths = routes.n_branches(n_nodes)[questions]
    parents = questions.repeat(widths)
    n_roots = n_nodes - len(parents)
    firsts = parents.searchsorted(questions) + n_roots

    def blank(dtype: Any, fill: int = NONE) -> Array:
        array = np.empty(n_nodes, dtype)  # Faster than np.full, for small trees.
        array.fill(fill)
        return array

    parent, first_child = blank(np.int32), blank(np.int32)
    parent[n_roots:], first_child[questions] = parents, firsts
    feature = blank(narrow_type(len(matrix.values)))
    threshold, edge = blank(float, 0), blank(float, 0)
    feature[questions], threshold[questions], edge[firsts], edge[firsts + 1] = splits
    n_children = blank(narrow_type(int(matrix.n_categories.max()) if matrix.has_text else 2), 0)
    n_children[questions] = widths
    if len(routes.node):
        small = n_children.dtype
        routes = Routes(
            routes.node.astype(np.int32), routes.category.astype(small), routes.branch.astype(small)
        )
    count_type = np.dtype(float) if is_fractional else narrow_type(int(size[0]))
    return Tree(
        matrix.categories,
        routes,
        np.arange(n_roots),
        parent=parent,
        depth=depth.astype(narrow_type(int(depth[-1]))),
        size=size.astype(count_type),
        outcome=outcome.astype(count_type if outcome.shape[1] > 1 else np.float64, order="C"),
        impurity=impurity.copy(),
        stop=stop.astype(np.int8, copy=False),
        first_child=first_child,
        n_children=n_children,
        feature=feature,
        threshold=threshold,
        edge=edge,
        is_leaf=is_leaf,
        raised=blank(n_children.dtype),
    )
