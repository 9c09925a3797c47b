"""One tree or many, held as flat arrays with an entry for each node."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from enum import IntEnum
from functools import cached_property
from typing import Any

import numpy as np

from playground_core.trees.criteria import TIE
from playground_core.trees.inputs import Categories, FeatureMatrix
from playground_core.validation.checks import Array, Bools, Floats, Ints

NONE = -1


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


@dataclass(frozen=True)
class Routes:
    """The branch that each category takes at each node that asks about text, sorted by node."""

    node: Ints
    category: Ints
    branch: Ints

    @staticmethod
    def join(parts: Sequence["Routes"]) -> "Routes":
        if not parts:
            return NO_ROUTES
        stacked = np.hstack([(part.node, part.category, part.branch) for part in parts])
        return Routes(*stacked[:, np.lexsort((stacked[1], stacked[0]))])

    def renumbered(self, new_id: Ints) -> "Routes":
        """Nodes whose new id is NONE are dropped."""
        node = new_id[self.node]
        kept = node != NONE
        return Routes(node[kept], self.category[kept], self.branch[kept])

    @cached_property
    def _keys(self) -> Ints:
        return (self.node << 32) + self.category

    def look_up(self, node: Ints, category: Floats) -> Ints:
        """The branch, or NONE where the node has none for that category."""
        keys = (node << 32) + np.nan_to_num(category).astype(np.intp)
        place = self._keys.searchsorted(keys).clip(max=len(self._keys) - 1)
        return np.where(self._keys[place] == keys, self.branch[place], NONE)

    def n_branches(self, n_nodes: int) -> Ints:
        counts = np.full(n_nodes, 2)
        np.maximum.at(counts, self.node, self.branch + 1)
        return counts

    def groups(self, node: int) -> list[Ints]:
        """The categories that take each of the node's branches."""
        own = slice(*self.node.searchsorted([node, node + 1]))
        by_branch = self.category[own][self.branch[own].argsort(kind="stable")]
        return np.split(by_branch, np.bincount(self.branch[own]).cumsum()[:-1])


NO_ROUTES = Routes(*np.empty((3, 0), np.intp))


def narrow_type(largest: int) -> np.dtype:
    """The smallest signed integer that holds `largest`. Widen it before multiplying."""
    return np.min_scalar_type(-largest - 1)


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
        if len(self.routes.node):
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

    def descend(self, matrix: FeatureMatrix, rows: Ints, start: Ints) -> Ints:
        """Where each row ends: at a leaf, or at a node that has no branch for its category.

        For rows with missing values, use `missing_values.descend`.
        """
        node = start.astype(np.intp)
        moving = np.flatnonzero(~self.is_leaf[node])
        at = node[moving]
        while len(moving):
            here = rows[moving]
            branch = take_branch(matrix, here, at, self.feature, self.threshold, self.routes)
            if self.has_raised:
                branch = np.where(self.raised[at] == NONE, branch, self.raised[at])
            if len(self.routes.node):
                known = branch != NONE
                moving, at, branch = moving[known], at[known], branch[known]
            node[moving] = at = np.add(self.first_child[at], branch, dtype=np.intp)
            going_on = (~self.is_leaf[at]).nonzero()[0]
            moving, at = moving[going_on], at[going_on]
        return node

    def ends(self, matrix: FeatureMatrix, rows: Ints | None = None) -> Ints:
        """Where each row ends in each tree, shaped (trees, rows)."""
        rows = np.arange(matrix.n_rows) if rows is None else rows
        ends = self.descend(matrix, np.tile(rows, len(self.roots)), self.roots.repeat(len(rows)))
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


def take_branch(
    matrix: FeatureMatrix, rows: Ints, node: Ints, feature: Ints, threshold: Floats, routes: Routes
) -> Array:
    """Each row's answer to the question at its node."""
    asked = feature[node]
    cells = matrix.cells(asked, rows)
    branch: Array = cells > threshold[node]
    if len(routes.node):
        branch, text = branch.astype(np.intp), matrix.is_text[asked]
        branch[text] = routes.look_up(node[text], cells[text])
    return branch
