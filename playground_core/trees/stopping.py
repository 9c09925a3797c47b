"""The rules that end a branch's growth."""

import heapq
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from playground_core import checks
from playground_core.checks import Ints
from playground_core.trees.criteria import TIE, Summary
from playground_core.trees.splits import Splits
from playground_core.trees.tree import Tree


class Stop(IntEnum):
    NOT_STOPPED = 0
    PURE = 1
    DEPTH = 2
    SMALL_PARENT = 3
    NO_SPLIT = 4
    SMALL_GAIN = 5
    SMALL_DECREASE = 6
    MOST_LEAVES = 7
    TIME = 8
    # Only in a replay.
    NOT_YET = 9


@dataclass(frozen=True)
class Stops:
    """The least rows in a child are the splitter's concern: they limit which splits it tries."""

    max_depth: int | None = None
    min_samples_split: int = 2
    max_leaf_nodes: int | None = None
    min_impurity_decrease: float = 0.0
    min_gain: float | None = None

    def __post_init__(self) -> None:
        checks.check_number("min_samples_split", self.min_samples_split, 2, integer=True)
        checks.check_number("min_impurity_decrease", self.min_impurity_decrease, 0)
        if self.max_depth is not None:
            checks.check_number("max_depth", self.max_depth, 1, integer=True)
        if self.max_leaf_nodes is not None:
            checks.check_number("max_leaf_nodes", self.max_leaf_nodes, 2, integer=True)
        if self.min_gain is not None:
            checks.check_number("min_gain", self.min_gain, 0)

    def before_search(self, nodes: Summary, n_rows: Ints, depth: int) -> Ints:
        stop = np.zeros(len(n_rows), np.intp)
        if self.max_leaf_nodes is not None and depth >= self.max_leaf_nodes - 1:
            stop[:] = Stop.MOST_LEAVES
        if self.min_samples_split > 2:
            stop[n_rows < self.min_samples_split] = Stop.SMALL_PARENT
        if self.max_depth is not None and depth >= self.max_depth:
            stop[:] = Stop.DEPTH.value
        stop[nodes.is_pure] = Stop.PURE.value
        return stop

    def after_search(self, splits: Splits, nodes: Summary, searched: Ints, n_rows: float) -> Ints:
        """For each of the `searched` nodes of the level, what forbids its best split."""
        stop = (splits.score == -np.inf) * Stop.NO_SPLIT.value
        if self.min_impurity_decrease > 0:
            gain = (np.maximum(splits.gain, 0) + TIE) * nodes.unit[searched]
            too_small = nodes.size[searched] / n_rows * gain < self.min_impurity_decrease
            stop[too_small & (stop == 0)] = Stop.SMALL_DECREASE
        if self.min_gain is not None:
            margin = np.maximum(splits.score - TIE, 0)
            # At zero the unit is left out: for tiny targets it would round to nothing.
            too_small = margin * (nodes.unit[searched] if self.min_gain else 1) <= self.min_gain
            stop[too_small & (stop != Stop.NO_SPLIT)] = Stop.SMALL_GAIN
        return stop


def best_first(tree: Tree, most_leaves: float = np.inf) -> list[int]:
    """The splits in the order of the impurity they remove, for as long as there is room.

    A node's split does not depend on when it is made, so this can pick from a grown tree.
    """
    removed = tree.size * tree.gain
    priority = np.round(-removed / (removed.max() or 1.0), 14).tolist()
    order, n_leaves = [], 1
    waiting = [] if tree.is_leaf[0] else [(priority[0], 0)]
    while waiting and n_leaves < most_leaves:
        _, node = heapq.heappop(waiting)
        children = tree.children(node)
        if n_leaves + len(children) - 1 <= most_leaves:
            order.append(node)
            n_leaves += len(children) - 1
            for child in children:
                if not tree.is_leaf[child]:
                    heapq.heappush(waiting, (priority[child], child))
    return order


def limit_leaves(tree: Tree, most_leaves: int) -> Tree:
    unmade = np.setdiff1d(tree.questions, best_first(tree, most_leaves))
    stop = tree.stop.copy()
    stop[unmade] = Stop.MOST_LEAVES
    tree = replace(tree, stop=stop).cut(unmade)
    return tree.keep(tree.is_live)
