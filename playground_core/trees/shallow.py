"""Shallow regression trees on numbers, a node at a time from columns that are sorted only once.

Boosting grows hundreds of trees in turn, so the engine in `growth` can't share its cost among
them. These are the same trees, and tests hold the two equal.
"""

from typing import NamedTuple

import numpy as np

from playground_core.checks import Floats, Ints
from playground_core.trees.criteria import TIE
from playground_core.trees.stopping import Stop
from playground_core.trees.table import Table
from playground_core.trees.thresholds import midpoints
from playground_core.trees.tree import NO_ROUTES, NONE, Tree

# A level of the engine costs about as much as this many nodes here, and one more for these rows.
_NODES_PER_LEVEL, _ROWS_PER_NODE = 7, 400
# There is no checkpoint within a tree, so it must be quick.
_MOST_CELLS = 1_000_000


class _Cut(NamedTuple):
    feature: int = NONE
    n_left: int = 0
    below: float = 0.0
    above: float = 0.0
    gain: float = 0.0


_NO_CUT = _Cut()


def suits_shallow(table: Table, n_trees: int, max_depth: int) -> bool:
    """Whether `ShallowTrees` can grow these trees, and sooner than the engine."""
    if table.has_text or n_trees * table.values.size > _MOST_CELLS:
        return False
    nodes_per_level = _NODES_PER_LEVEL + n_trees * table.n_rows / _ROWS_PER_NODE
    return max_depth <= 8 and n_trees * (2**max_depth - 1) <= max_depth * nodes_per_level


class ShallowTrees:
    """A node is known by its `order`: its rows sorted by each feature, shaped (features, rows)."""

    def __init__(self, table: Table, max_depth: int, least_rows: int) -> None:
        self.table, self.max_depth, self.least_rows = table, max_depth, least_rows
        self.order = table.values.argsort(kind="stable")
        self.features = np.arange(len(table.values))[:, None]
        self.has_repeats = table.ranks.max(axis=1).min() < table.n_rows - 1
        self.ones, self.counts = np.ones(table.n_rows), np.arange(float(table.n_rows))

    def grow(self, targets: Floats, rows: Ints) -> tuple[Tree, Ints]:
        """A tree for each of `targets`, learnt from `rows`, and where all the table's rows end."""
        everyone = len(rows) == self.table.n_rows
        root = self.order if everyone else self._order_of(rows)
        waiting = [(NONE, 0, tree, root) for tree in range(len(targets))]
        nodes, ends = [], np.empty(targets.shape, np.intp)
        for node, (parent, depth, tree, order) in enumerate(waiting):
            mean, deviations = self._centred(targets[tree].take(order))
            own, cut = deviations[0], _NO_CUT
            if not np.count_nonzero(own):
                stop = Stop.PURE
            elif depth == self.max_depth:
                stop = Stop.DEPTH
            else:
                cut = self._best_cut(order, deviations)
                stop = Stop.NO_SPLIT if cut is _NO_CUT else Stop.NOT_STOPPED
            first_child = NONE if stop else len(waiting)
            size, impurity = len(own), own.dot(own) / len(own)
            nodes.append((parent, depth, int(stop), first_child, *cut, size, mean, impurity))
            if stop:
                ends[tree][order[0]] = node
            else:
                left, right = self._divide(order, cut, depth + 1 < self.max_depth)
                waiting += (node, depth + 1, tree, left), (node, depth + 1, tree, right)
        trees = _as_tree(np.array(nodes).T.copy())
        return trees, ends if everyone else trees.ends(self.table)

    def _order_of(self, rows: Ints) -> Ints:
        drawn = np.zeros(self.table.n_rows, bool)
        drawn[rows] = True
        return self.order.compress(drawn[self.order.ravel()]).reshape(-1, len(rows))

    def _centred(self, values: Floats) -> tuple[float, Floats]:
        """The mean, and the values less it. Measured from one of them, equal values give 0."""
        n_rows, origin = values.shape[1], values.item(0)
        values -= origin
        shift = float(values[0].dot(self.ones[:n_rows])) / n_rows
        values -= shift
        return origin + shift, values

    def _best_cut(self, order: Ints, deviations: Floats) -> _Cut:
        """With S the sum of the deviations on the left, the gain is S² / (n_left × n_right)."""
        n_rows, least = order.shape[1], self.least_rows
        spread = float(np.abs(deviations[0]).dot(self.ones[:n_rows])) / n_rows
        if n_rows < 2 * least or not spread:
            return _NO_CUT
        gains = np.add.accumulate(deviations, axis=1)[:, least - 1 : n_rows - least] / spread
        n_left = self.counts[least : n_rows - least + 1]
        gains *= gains
        gains /= n_left * n_left[::-1]
        if self.has_repeats:
            cells = self.table.cells(self.features, order[:, least - 1 : n_rows - least + 1])
            gains[cells[:, 1:] == cells[:, :-1]] = -np.inf
        if (top := gains.item(gains.argmax())) == -np.inf:
            return _NO_CUT
        feature, place = divmod(int((gains >= top - TIE).argmax()), len(n_left))
        last, cell = place + least - 1, self.table.values[feature].item
        below, above = cell(order.item(feature, last)), cell(order.item(feature, last + 1))
        return _Cut(feature, last + 1, below, above, top * spread * spread if top > TIE else 0.0)

    def _divide(self, order: Ints, cut: _Cut, may_split: bool) -> tuple[Ints, Ints]:
        """The children's orders. One that can't be split needs its rows only once."""
        if not may_split:
            rows = order[cut.feature, None]
            return rows[:, : cut.n_left], rows[:, cut.n_left :]
        goes_left = self.table.values[cut.feature].take(order.ravel()) <= cut.below
        left, right = order.compress(goes_left), order.compress(~goes_left)
        return left.reshape(len(order), -1), right.reshape(len(order), -1)


def _as_tree(columns: Floats) -> Tree:
    parent, depth, stop, first_child, feature = columns[:5].astype(np.intp)
    below, above, gain, size, mean, impurity = columns[6:]
    is_leaf = first_child == NONE
    return Tree(
        parent=parent,
        depth=depth,
        size=size,
        value=mean[:, None],
        impurity=impurity,
        stop=stop,
        first_child=first_child,
        n_children=2 * ~is_leaf,
        feature=feature,
        threshold=midpoints(below, above),
        below=below,
        above=above,
        gain=gain,
        is_leaf=is_leaf,
        raised=np.full(len(parent), NONE),
        routes=NO_ROUTES,
    )
