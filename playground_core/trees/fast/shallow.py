"""Shallow regression trees, a node at a time from columns that are sorted only once.

Boosting grows hundreds of trees in turn, so the engine in `growth` can't share its cost among
them. These are the same trees, and tests hold the two equal.
"""

from typing import NamedTuple

import numpy as np

from playground_core.trees.criteria import TIE
from playground_core.trees.fast.thresholds import midpoints
from playground_core.trees.inputs import FeatureMatrix
from playground_core.trees.routes import Routes
from playground_core.trees.tree import Stop, Tree, lay_out
from playground_core.validation.checks import Floats, Ints

# A level of the engine costs about as much as this many nodes here, and one more for these rows.
_NODES_PER_LEVEL, _ROWS_PER_NODE = 7, 400
# There is no checkpoint within a tree, so it must be quick.
_MAX_CELLS = 1_000_000
# Each subset of a text column's categories becomes a column of 0s and 1s, which pays only if the
# categories and these cells are few.
_MAX_CATEGORIES, _MAX_SUBSET_CELLS = 5, 25_000


class _Threshold(NamedTuple):
    feature: int
    n_left: int
    below: float
    above: float


def suits_shallow(matrix: FeatureMatrix, n_trees: int, max_depth: int) -> bool:
    """Whether `ShallowTrees` can grow these trees, and sooner than the engine."""
    if matrix.n_categories.max() > _MAX_CATEGORIES or n_trees * matrix.values.size > _MAX_CELLS:
        return False
    n_subsets = (2 ** (matrix.n_categories[matrix.is_text] - 1) - 1).sum()
    if n_trees * matrix.n_rows * n_subsets > _MAX_SUBSET_CELLS:
        return False
    nodes_per_level = _NODES_PER_LEVEL + n_trees * matrix.n_rows / _ROWS_PER_NODE
    return max_depth <= 8 and n_trees * (2**max_depth - 1) <= max_depth * nodes_per_level


class ShallowTrees:
    """A node is known by its `order`: its rows sorted by each feature, shaped (features, rows)."""

    def __init__(self, matrix: FeatureMatrix, max_depth: int, min_rows: int) -> None:
        self.matrix, self.max_depth, self.min_rows = matrix, max_depth, min_rows
        # For each column to search: its feature and, for text, its subset as binary digits.
        self.sources = [
            (feature, subset)
            for feature, count in enumerate(matrix.n_categories.tolist())
            for subset in (range(1, max(2, 2 ** (count - 1))) if count else [0])
        ]
        self.numbers = FeatureMatrix.of(
            [
                subset >> matrix.codes[at] & 1 if subset else matrix.values[at]
                for at, subset in self.sources
            ]
        )
        self.order = self.numbers.values.argsort(kind="stable")
        self.features = np.arange(len(self.sources))[:, None]
        self.ones, self.counts = np.ones(matrix.n_rows), np.arange(float(matrix.n_rows))

    def grow(self, targets: Floats, rows: Ints) -> tuple[Tree, Ints]:
        """A tree for each of `targets`, learnt from `rows`, and where all the matrix's rows end."""
        everyone = len(rows) == self.matrix.n_rows
        root = self.order if everyone else self._order_of(rows)
        waiting = [(0, tree, root) for tree in range(len(targets))]
        nodes, splits, routes, ends = [], [], [], np.empty(targets.shape, np.intp)
        for node, (depth, tree, order) in enumerate(waiting):
            mean, deviations = self._centred(targets[tree].take(order))
            own, split = deviations[0], None
            if not np.count_nonzero(own):
                stop = Stop.PURE
            elif depth == self.max_depth:
                stop = Stop.DEPTH
            else:
                split = self._best_split(order, deviations)
                stop = Stop.NOT_STOPPED if split else Stop.NO_SPLIT
            nodes.append((depth, int(stop), len(own), mean, own.dot(own) / len(own)))
            if split:
                left, right = self._divide(order, split, depth + 1 < self.max_depth)
                column, subset = self.sources[split.feature]
                splits.append((column, 0.0, 0.0) if subset else (column, split.below, split.above))
                if subset:
                    present = np.bincount(self.matrix.codes[column].take(order[0])).nonzero()[0]
                    side = subset >> present & 1
                    # The side with the first category goes left.
                    left, right = (right, left) if side[0] else (left, right)
                    routes.append(Routes(np.full(len(side), node), present, side ^ side[0]))
                waiting += (depth + 1, tree, left), (depth + 1, tree, right)
            else:
                ends[tree][order[0]] = node
        depths, stops, size, means, impurity = np.array(nodes).T
        feature, below, above = np.array(splits).reshape(-1, 3).T
        placed = feature, midpoints(below, above), below, above
        summary = size, means[:, None], impurity
        trees = lay_out(self.matrix, depths, stops, summary, placed, Routes.join(routes))
        return trees, ends if everyone else trees.ends(self.matrix)

    def _order_of(self, rows: Ints) -> Ints:
        drawn = np.zeros(self.matrix.n_rows, bool)
        drawn[rows] = True
        return self.order.compress(drawn[self.order.ravel()]).reshape(-1, len(rows))

    def _centred(self, values: Floats) -> tuple[float, Floats]:
        """The mean, and the values minus it, which are exactly 0 if they are all equal."""
        n_rows, origin = values.shape[1], values.item(0)
        values -= origin
        shift = float(values[0].dot(self.ones[:n_rows])) / n_rows
        values -= shift
        return origin + shift, values

    def _best_split(self, order: Ints, deviations: Floats) -> _Threshold | None:
        """With S the sum of the deviations on the left, the gain is S² / (n_left × n_right)."""
        n_rows, least = order.shape[1], self.min_rows
        spread = float(np.abs(deviations[0]).dot(self.ones[:n_rows])) / n_rows
        if n_rows < 2 * least or not spread:
            return None
        gains = np.add.accumulate(deviations, axis=1)[:, least - 1 : n_rows - least] / spread
        n_left = self.counts[least : n_rows - least + 1]
        gains *= gains
        gains /= n_left * n_left[::-1]
        if self.numbers.has_repeats:
            cells = self.numbers.cells(self.features, order[:, least - 1 : n_rows - least + 1])
            gains[cells[:, 1:] == cells[:, :-1]] = -np.inf
        if (top := gains.item(gains.argmax())) == -np.inf:
            return None
        feature, place = divmod(int((gains >= top - TIE).argmax()), len(n_left))
        last, cell = place + least - 1, self.numbers.values[feature].item
        below, above = cell(order.item(feature, last)), cell(order.item(feature, last + 1))
        return _Threshold(feature, last + 1, below, above)

    def _divide(self, order: Ints, split: _Threshold, may_split: bool) -> tuple[Ints, Ints]:
        """The children's orders. One that can't be split needs its rows only once."""
        if not may_split:
            rows = order[split.feature, None]
            return rows[:, : split.n_left], rows[:, split.n_left :]
        goes_left = self.numbers.values[split.feature].take(order.ravel()) <= split.below
        left, right = order.compress(goes_left), order.compress(~goes_left)
        return left.reshape(len(order), -1), right.reshape(len(order), -1)
