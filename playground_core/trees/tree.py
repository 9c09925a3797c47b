"""One tree or many, held as flat arrays with an entry for each node."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from playground_core.checks import Array, Bools, Floats, Ints
from playground_core.trees.table import Table

NONE = -1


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
        keys = (node << 32) + category.astype(np.intp)
        place = self._keys.searchsorted(keys).clip(max=len(self._keys) - 1)
        return np.where(self._keys[place] == keys, self.branch[place], NONE)

    def groups(self, node: int) -> list[Ints]:
        """The categories that take each of the node's branches."""
        own = slice(*self.node.searchsorted([node, node + 1]))
        by_branch = self.category[own][self.branch[own].argsort(kind="stable")]
        return np.split(by_branch, np.bincount(self.branch[own]).cumsum()[:-1])


NO_ROUTES = Routes(*np.empty((3, 0), np.intp))


@dataclass(frozen=True)
class Tree:
    """A node's children lie side by side, after it. Pruning removes no node: it only flags them."""

    parent: Ints
    depth: Ints
    size: Floats
    # (nodes, targets): the share of each class, or the mean.
    value: Floats
    impurity: Floats
    # Why growth ended here: a `Stop`.
    stop: Ints
    first_child: Ints
    n_children: Ints
    feature: Ints
    # x ≤ threshold goes left. It lies between the training values `below` and `above`.
    threshold: Floats
    below: Floats
    above: Floats
    # The fall in impurity from this node to its children.
    gain: Floats
    is_leaf: Bools
    # Where C4.5's pruning has dropped a question, the branch that all rows now take; else NONE.
    raised: Ints
    routes: Routes

    def __len__(self) -> int:
        return len(self.parent)

    @cached_property
    def roots(self) -> Ints:
        return np.flatnonzero(self.parent == NONE)

    @cached_property
    def owner(self) -> Ints:
        """The number of the tree that each node belongs to."""
        return self.roots.searchsorted(self.nearest(self.parent == NONE))

    @cached_property
    def is_live(self) -> Bools:
        """False for the nodes that pruning has removed."""
        raised = self.raised[self.parent]
        passed_over = (raised != NONE) & (raised != self.branch)
        severed = (self.is_leaf[self.parent] | passed_over) & (self.parent != NONE)
        return self.nearest(severed) == NONE if np.count_nonzero(severed) else ~severed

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

    def descend(self, table: Table, rows: Ints, start: Ints) -> Ints:
        """Where each row ends: at a leaf, or at a node that has no branch for its category."""
        node = start.copy()
        moving = np.flatnonzero(~self.is_leaf[node])
        any_raised = (self.raised != NONE).any()
        while len(moving):
            at = node[moving]
            branch = take_branch(table, rows[moving], at, self.feature, self.threshold, self.routes)
            if any_raised:
                branch = np.where(self.raised[at] == NONE, branch, self.raised[at])
            if len(self.routes.node):
                known = branch != NONE
                moving, at, branch = moving[known], at[known], branch[known]
            node[moving] = child = self.first_child[at] + branch
            moving = moving[~self.is_leaf[child]]
        return node

    def ends(self, table: Table, rows: Ints | None = None) -> Ints:
        """Where each row ends in each tree, shaped (trees, rows)."""
        rows = np.arange(table.n_rows) if rows is None else rows
        start = self.roots.repeat(len(rows))
        ends = self.descend(table, np.tile(rows, len(self.roots)), start)
        return ends.reshape(len(self.roots), len(rows))

    def ends_in_blocks(self, table: Table) -> Iterator[tuple[Ints, Ints]]:
        """(rows, their ends), a few rows at a time so that a big forest needs little memory."""
        step = max(1, 100_000 // len(self.roots))
        for first in range(0, table.n_rows, step):
            rows = np.arange(first, min(first + step, table.n_rows))
            yield rows, self.ends(table, rows)

    def cut(self, nodes: Sequence[int] | Ints) -> "Tree":
        """The same tree with these nodes turned into leaves."""
        is_leaf, raised = self.is_leaf.copy(), self.raised.copy()
        nodes = np.asarray(nodes, np.intp)
        is_leaf[nodes], raised[nodes] = True, NONE
        return replace(self, is_leaf=is_leaf, raised=raised)

    def keep(self, kept: Bools) -> "Tree":
        """Only these nodes, renumbered. Siblings must be kept or dropped together."""
        new_id = np.append(np.where(kept, kept.cumsum() - 1, NONE), NONE)
        arrays = {name: getattr(self, name)[kept] for name in _NODE_ARRAYS}
        arrays["parent"] = new_id[arrays["parent"]]
        arrays["first_child"] = new_id[arrays["first_child"]]
        childless = arrays["first_child"] == NONE
        arrays["n_children"][childless], arrays["feature"][childless] = 0, NONE
        arrays["is_leaf"] |= childless
        return Tree(**arrays, routes=self.routes.renumbered(new_id))

    def first(self, n_trees: int) -> "Tree":
        """Only the first trees. The arrays are shared, so this costs little memory."""
        is_live = self.is_live & (self.owner < n_trees)
        view = replace(self)
        vars(view).update(roots=self.roots[:n_trees], owner=self.owner, is_live=is_live)
        return view

    def pieces(self, n_nodes: int) -> Iterator[tuple[int, "Tree"]]:
        """Numeric trees cut apart again, about `n_nodes` at a time: (first node, piece)."""
        # Trees that grew together have their roots first.
        joints = np.flatnonzero((self.parent[1:] == NONE) & (self.parent[:-1] != NONE)) + 1
        joints = joints[np.diff(joints // n_nodes, prepend=0) > 0]
        for first, last in pairwise([0, *joints.tolist(), len(self)]):
            arrays = {name: getattr(self, name)[first:last] for name in _NODE_ARRAYS}
            for name in ("parent", "first_child"):
                arrays[name] = np.maximum(arrays[name] - first, NONE)
            yield first, Tree(**arrays, routes=NO_ROUTES)

    @staticmethod
    def join(parts: Sequence["Tree"]) -> "Tree":
        """The trees of all the parts, in order. The parts are used up, so none is held twice."""
        if len(parts) == 1:
            return parts[0]
        lengths = np.array([len(part) for part in parts])
        offsets = lengths.cumsum() - lengths
        arrays = {name: np.concatenate([vars(p).pop(name) for p in parts]) for name in _NODE_ARRAYS}
        for ids in (arrays["parent"], arrays["first_child"]):
            ids += np.where(ids == NONE, 0, offsets.repeat(lengths))
        routes = [
            replace(part.routes, node=part.routes.node + offset)
            for part, offset in zip(parts, offsets, strict=True)
            if len(part.routes.node)
        ]
        return Tree(**arrays, routes=Routes.join(routes))

    def importances(self, n_features: int) -> Floats:
        """Each feature's share of the impurity that the splits remove."""
        nodes = self.questions
        removed = np.bincount(self.feature[nodes], (self.size * self.gain)[nodes], n_features)
        return removed / (removed.sum() or 1.0)


_NODE_ARRAYS = [field.name for field in fields(Tree) if field.name != "routes"]


def take_branch(
    table: Table, rows: Ints, node: Ints, feature: Ints, threshold: Floats, routes: Routes
) -> Ints:
    """Each row's answer to the question at its node."""
    asked = feature[node]
    cells = table.cells(asked, rows)
    branch = (cells > threshold[node]).astype(np.intp)
    if len(routes.node):
        text = table.is_text[asked]
        branch[text] = routes.look_up(node[text], cells[text])
    return branch
