"""What a search for splits finds. Scores and gains are in multiples of each node's unit."""

from dataclasses import dataclass

import numpy as np

from playground_core.checks import Bools, Floats, Ints
from playground_core.trees.tree import NONE, Routes


class _Row:
    """A name for one row of `numbers`, which are kept together so that one call moves them all."""

    def __init__(self, index: int) -> None:
        self.index = index

    def __get__(self, owner: "Candidates | Splits", _: type) -> Floats:
        return owner.numbers[self.index]


@dataclass(frozen=True)
class Candidates:
    """The best split on each feature tried, at each node. Each row is shaped (tried, nodes)."""

    feature: Ints
    numbers: Floats
    # For each text column.
    routes: dict[int, Routes]

    # The score is −∞ where the feature offers no split. A threshold lies between the next two.
    score, gain, below, above = _Row(0), _Row(1), _Row(2), _Row(3)
    split_information, n_thresholds = _Row(4), _Row(5)


@dataclass(frozen=True)
class Splits:
    """The winning candidate at each node. The score is −∞ where there is none."""

    feature: Ints
    numbers: Floats
    routes: Routes

    score, gain, below, above = _Row(0), _Row(1), _Row(2), _Row(3)

    def n_branches(self) -> Ints:
        counts = np.full(len(self.feature), 2)
        if len(self.routes.node):
            np.maximum.at(counts, self.routes.node, self.routes.branch + 1)
        return counts

    def only(self, nodes: Bools) -> "Splits":
        routes = self.routes.renumbered(np.where(nodes, nodes.cumsum() - 1, NONE))
        return Splits(self.feature[nodes], self.numbers[:, nodes], routes)

    def replacing(self, nodes: Bools, others: "Splits") -> "Splits":
        feature, numbers = self.feature.copy(), self.numbers.copy()
        feature[nodes], numbers[:, nodes] = others.feature, others.numbers
        kept = self.routes.renumbered(np.where(nodes, NONE, np.arange(len(nodes))))
        routes = Routes.join([kept, others.routes.renumbered(nodes.nonzero()[0])])
        return Splits(feature, numbers, routes)
