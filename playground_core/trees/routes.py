"""Which branch of its node a row takes: by a threshold, or by the route of its category."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from playground_core.trees.inputs import FeatureMatrix
from playground_core.validation.checks import Array, Floats, Ints

NONE = -1
# Up to this many nodes × categories, branches are read from a table. Past it, they are searched.
_MAX_TABLE = 4_000_000

Asker = Callable[[Ints, Ints], Array]


class Routes(NamedTuple):
    """The branch that each category takes at each node that asks about text, sorted by node."""

    node: Array
    category: Array
    branch: Array

    @staticmethod
    def join(parts: Sequence["Routes"]) -> "Routes":
        """Each node's categories must be in one part, in order."""
        if not parts:
            return NO_ROUTES
        node, category, branch = map(np.concatenate, zip(*parts, strict=True))
        order = node.argsort(kind="stable") if (node[1:] < node[:-1]).any() else slice(None)
        return Routes(node[order], category[order], branch[order])

    def renumbered(self, new_id: Ints) -> "Routes":
        """Nodes whose new id is NONE are dropped."""
        node = new_id[self.node]
        kept = (node != NONE).nonzero()[0]
        return Routes(node[kept], self.category[kept], self.branch[kept])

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


def asker(matrix: FeatureMatrix, feature: Ints, threshold: Floats, routes: Routes) -> Asker:
    """A function from rows and their nodes to their branches: NONE for a category that has none."""
    column = feature.astype(np.intp, copy=False) * matrix.n_rows
    if not len(routes.node):
        return lambda rows, node: (
            matrix.values.take(column.take(node) + rows) > threshold.take(node)
        )

    # Every answer has a key. Keys 0 and 1 serve all thresholds. After them, each node that asks
    # about text has a key for an unseen category, and one for each category of its column.
    text = np.zeros(len(feature), bool)
    text[routes.node] = True
    text = text.nonzero()[0]
    n_categories = matrix.n_categories[feature[text]]
    ends = (n_categories + 1).cumsum(dtype=np.int64) + 2
    start, threshold = np.zeros(len(feature), np.int64), threshold.copy()
    start[text], threshold[text] = ends - n_categories, np.inf
    keys = np.concatenate([(0, 1), start[routes.node] + routes.category])
    branches, table = np.concatenate([(0, 1), routes.branch]), None
    if ends[-1] <= _MAX_TABLE:
        table = np.full(ends[-1], NONE, narrow_type(int(branches.max())))
        table[keys] = branches

    def take_branch(rows: Ints, node: Ints) -> Array:
        cells, key = column.take(node), start.take(node)
        cells += rows
        key += matrix.codes.take(cells) + (matrix.values.take(cells) > threshold.take(node))
        if table is not None:
            return table[key]
        place = keys.searchsorted(key).clip(max=len(keys) - 1)
        return np.where(keys[place] == key, branches[place], NONE)

    return take_branch
