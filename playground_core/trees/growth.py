"""The one tree engine. It grows any number of trees together, a level at a time."""

from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np

from playground_core import training
from playground_core.checks import Array, Bools, Floats, Ints
from playground_core.trees.criteria import TIE, Summary, as_labels
from playground_core.trees.splits import Splits
from playground_core.trees.splitters import Splitter
from playground_core.trees.stopping import Stop, Stops, limit_leaves
from playground_core.trees.table import Table
from playground_core.trees.thresholds import Level
from playground_core.trees.tree import NONE, Routes, Tree, take_branch


class Sample(NamedTuple):
    """What the trees learn from: an entry for each row of each tree."""

    # Where the row is now. At the start, the number of its tree.
    node: Ints
    rows: Ints
    # The number of the row's class, or its value.
    y: Array
    # How many times the row was drawn.
    weights: Floats
    # 1 in regression.
    n_classes: int = 1

    @staticmethod
    def whole(targets: Floats) -> "Sample":
        """Every row once, for one tree."""
        n_rows = targets.shape[1]
        root, rows = np.zeros(n_rows, np.intp), np.arange(n_rows)
        return Sample(root, rows, as_labels(targets), np.ones(n_rows), len(targets))

    def only(self, wanted: Bools) -> "Sample":
        """The entries at the wanted nodes, with those nodes renumbered."""
        if np.count_nonzero(wanted) == len(wanted):
            return self
        kept = wanted[self.node].nonzero()[0]
        node = (wanted.cumsum() - 1)[self.node[kept]]
        return Sample(node, self.rows[kept], self.y[kept], self.weights[kept], self.n_classes)

    def moved_to(self, node: Ints) -> "Sample":
        return Sample(node, self.rows, self.y, self.weights, self.n_classes)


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
    criterion, n_features = splitter.criterion, len(table.values)
    n_nodes, n_entries = int(sample.node[-1]) + 1, len(sample.rows)
    rows_per_tree = sample.weights.sum() / n_nodes
    record, in_order = _Record(), np.arange(n_features)[:, None]

    for depth in count():
        nodes = criterion.summarise(
            sample.y, sample.weights, sample.node, (sample.n_classes, n_nodes)
        )
        n_rows = np.bincount(sample.node, minlength=n_nodes)
        stop = stops.before_search(nodes, n_rows, depth)
        done = 1 - len(sample.rows) / n_entries
        if depth and training.checkpoint(done):
            stop[stop == 0] = Stop.TIME
        record.add_nodes(nodes, stop)
        is_open = stop == 0
        if not len(searching := is_open.nonzero()[0]):
            break

        sample = sample.only(is_open)
        facts = nodes.facts.take(searching, axis=1)
        terms = criterion.terms(sample.y, sample.weights, sample.node, facts)
        level = Level(sample.rows, sample.node, terms, n_rows[searching], done)
        if draw is None:
            splits = splitter.split(table, level, in_order.repeat(len(searching), 1), n_features)
        else:
            splits = splitter.split(table, level, draw.shuffled(searching, n_features), draw.count)

        refused = stops.after_search(splits, nodes, searching, rows_per_tree)
        if np.count_nonzero(refused):
            stop[searching], made = refused, refused == 0
            sample, splits, searching = sample.only(made), splits.only(made), searching[made]
            if not len(searching):
                break

        n_children = splits.n_branches()
        first_child = n_children.cumsum() - n_children
        record.add_splits(searching, splits, n_children)
        branch = take_branch(
            table, sample.rows, sample.node, splits.feature, splits.below, splits.routes
        )
        sample = sample.moved_to(first_child[sample.node] + branch)
        n_nodes = int(first_child[-1] + n_children[-1])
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

    def add_nodes(self, nodes: Summary, stop: Ints) -> None:
        self.nodes.append((nodes.size, nodes.facts, nodes.unit, stop))
        self.first_of_level, self.n_nodes = self.n_nodes, self.n_nodes + len(stop)

    def add_splits(self, nodes: Ints, splits: Splits, n_children: Ints) -> None:
        ids = self.first_of_level + nodes
        self.splits.append((ids, n_children, splits.feature, splits.numbers))
        if len(splits.routes.node):
            self.routes.append(splits.routes.renumbered(ids))

    def as_tree(self, table: Table, splitter: Splitter) -> Tree:
        size, facts, unit, stop = _end_to_end(self.nodes)
        value, impurity = splitter.criterion.describe(size, facts)
        widths = [len(level[0]) for level in self.nodes]
        n_children, feature = np.zeros(self.n_nodes, np.intp), np.full(self.n_nodes, NONE)
        numbers = np.zeros((4, self.n_nodes))
        if self.splits:
            ids, *found = _end_to_end(self.splits)
            n_children[ids], feature[ids], numbers[:, ids] = found
        _, gain, below, above = numbers
        gain = np.where(gain > TIE, gain * unit, 0.0)

        is_leaf = n_children == 0
        parent = np.arange(NONE, self.n_nodes).repeat(np.concatenate([widths[:1], n_children]))
        # A branch that no row takes answers as its parent does.
        if len(empty := (size == 0).nonzero()[0]):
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
            gain=gain,
            is_leaf=is_leaf,
            raised=np.full(self.n_nodes, NONE),
            routes=Routes.join(self.routes),
        )


def _end_to_end(levels: list[tuple[Array, ...]]) -> list[Array]:
    return [np.concatenate(parts, axis=-1) for parts in zip(*levels, strict=True)]
