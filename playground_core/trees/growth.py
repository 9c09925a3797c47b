"""The one tree engine. It grows any number of trees together, a level at a time."""

from dataclasses import dataclass
from itertools import count

import numpy as np

from playground_core import training
from playground_core.checks import Array, Floats, Ints
from playground_core.trees.criteria import TIE, Summary
from playground_core.trees.splitters import Splits, Splitter
from playground_core.trees.stopping import Stop, Stops, limit_leaves
from playground_core.trees.table import Table
from playground_core.trees.thresholds import Level
from playground_core.trees.tree import NONE, Routes, Tree, take_branch


@dataclass(frozen=True)
class Sample:
    """What the trees learn from: an entry for each row of each tree."""

    tree: Ints
    rows: Ints
    # (targets, entries): the classes one-hot, or one row of numbers.
    targets: Floats
    # How many times the row was drawn.
    weights: Floats

    @staticmethod
    def whole(targets: Floats) -> "Sample":
        """Every row once, for one tree."""
        n_rows = targets.shape[1]
        return Sample(np.zeros(n_rows, np.intp), np.arange(n_rows), targets, np.ones(n_rows))


@dataclass(frozen=True)
class FeatureDraw:
    """Each node tries `count` features, drawn by a seed of its own that comes from its parent's.

    So a tree stays the same when the forest gains trees, and only grows when it may go deeper.
    """

    count: int
    seeds: Array

    def shuffled(self, nodes: Ints, n_features: int) -> Ints:
        return scramble(self.seeds[nodes], -np.arange(1, n_features + 1)[:, None]).argsort(axis=0)

    def for_children(self, parent: Ints, branch: Ints) -> "FeatureDraw":
        return FeatureDraw(self.count, scramble(self.seeds[parent], branch + 1))


def scramble(seeds: Array, steps: Ints) -> Array:
    """The numbers `steps` places on from `seeds` in the SplitMix64 random sequence."""
    mixed = seeds + steps.astype(np.uint64) * 0x9E3779B97F4A7C15
    mixed = (mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9
    mixed = (mixed ^ (mixed >> 27)) * 0x94D049BB133111EB
    return mixed ^ (mixed >> 31)


def grow(
    table: Table, sample: Sample, splitter: Splitter, stops: Stops, draw: FeatureDraw | None = None
) -> Tree:
    """At each level: sum up the nodes, stop some, split the rest, and send their rows down."""
    node, rows, targets, weights = sample.tree, sample.rows, sample.targets, sample.weights
    n_nodes, n_features = int(node[-1]) + 1, len(table.values)
    rows_per_tree = weights.sum() / n_nodes
    record = _Record()

    for depth in count():
        summary = splitter.criterion.summarise(targets, weights, node, n_nodes)
        n_rows = np.bincount(node, minlength=n_nodes)
        stop = stops.before_search(summary, n_rows, depth)
        done = 1 - len(rows) / len(sample.rows)
        if depth and training.checkpoint(done):
            stop[stop == 0] = Stop.TIME
        record.add_nodes(summary, stop)
        searching = (stop == 0).nonzero()[0]
        if not len(searching):
            break

        level = Level(rows, node, summary.terms, n_rows, done).only(stop == 0)
        if draw is None:
            in_order = np.arange(n_features)[:, None].repeat(len(searching), axis=1)
            splits = splitter.split(table, level, in_order, n_features)
        else:
            splits = splitter.split(table, level, draw.shuffled(searching, n_features), draw.count)
        unit = summary.unit[searching]
        stop[searching] = stops.after_search(splits, unit, summary.size[searching] / rows_per_tree)

        going_on = (stop == 0)[node].nonzero()[0]
        if not len(going_on):
            break
        n_children = np.where(stop[searching] == 0, splits.n_branches(), 0)
        first_child = n_children.cumsum() - n_children
        record.add_splits(searching, splits, unit, n_children)
        at = searching.searchsorted(np.arange(n_nodes))[node[going_on]]
        rows, weights, targets = rows[going_on], weights[going_on], targets.take(going_on, axis=1)
        branch = take_branch(table, rows, at, splits.feature, splits.below, splits.routes)
        node, n_nodes = first_child[at] + branch, int(n_children.sum())
        if draw is not None:
            branches = np.arange(n_nodes) - first_child.repeat(n_children)
            draw = draw.for_children(searching.repeat(n_children), branches)

    tree = record.as_tree(table, splitter)
    return tree if stops.max_leaf_nodes is None else limit_leaves(tree, stops.max_leaf_nodes)


class _Record:
    """Collects the levels of growing trees, and lays them end to end."""

    def __init__(self) -> None:
        self.nodes: list[tuple[Array, ...]] = []
        self.splits: list[tuple[Array, ...]] = []
        self.routes: list[Routes] = []
        self.first_of_level = self.n_nodes = 0

    def add_nodes(self, summary: Summary, stop: Ints) -> None:
        self.nodes.append((summary.size, summary.value, summary.impurity, stop))
        self.first_of_level, self.n_nodes = self.n_nodes, self.n_nodes + len(stop)

    def add_splits(self, nodes: Ints, splits: Splits, unit: Floats, n_children: Ints) -> None:
        ids = self.first_of_level + nodes
        numbers = np.array([splits.score, splits.gain, unit, splits.below, splits.above]).T
        self.splits.append((ids, n_children, splits.feature, numbers))
        if len(splits.routes.node):
            self.routes.append(splits.routes.renumbered(np.where(n_children > 0, ids, NONE)))

    def as_tree(self, table: Table, splitter: Splitter) -> Tree:
        size, value, impurity, stop = map(np.concatenate, zip(*self.nodes, strict=True))
        widths = [len(level[0]) for level in self.nodes]
        n_children, feature = np.zeros(self.n_nodes, np.intp), np.full(self.n_nodes, NONE)
        numbers = np.zeros((5, self.n_nodes))
        if self.splits:
            ids, counts, features, found = map(np.concatenate, zip(*self.splits, strict=True))
            made = counts > 0
            ids = ids[made]
            n_children[ids], feature[ids] = counts[made], features[made]
            numbers[:, ids] = found[made].T
        score, gain, unit, below, above = numbers
        score, gain = np.where(numbers[:2] > TIE, numbers[:2] * unit, 0.0)

        is_leaf = n_children == 0
        parent = np.append(np.full(widths[0], NONE), np.arange(self.n_nodes).repeat(n_children))
        # A branch that no row takes answers as its parent does.
        empty = size == 0
        value[empty] = value[parent[empty]]
        threshold = np.zeros(self.n_nodes)
        numeric = (~is_leaf & ~table.is_text[feature]).nonzero()[0]
        placed = splitter.place(table, feature[numeric], below[numeric], above[numeric])
        threshold[numeric], below[numeric], above[numeric] = placed
        return Tree(
            parent=parent,
            depth=np.arange(len(widths)).repeat(widths),
            size=size,
            value=value,
            impurity=impurity,
            stop=stop,
            first_child=np.where(is_leaf, NONE, widths[0] + n_children.cumsum() - n_children),
            n_children=n_children,
            feature=feature,
            threshold=threshold,
            below=below,
            above=above,
            score=score,
            gain=gain,
            is_leaf=is_leaf,
            raised=np.full(self.n_nodes, NONE),
            routes=Routes.join(self.routes),
        )
