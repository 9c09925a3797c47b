"""The faster form of `recursive.grow`. It grows many trees together, a level at a time."""

from dataclasses import dataclass, replace
from itertools import count
from typing import NamedTuple

import numpy as np

from playground_core.resources import progress
from playground_core.trees.criteria import TIE, Criterion, Summary
from playground_core.trees.fast.splitters import Splits, Splitter
from playground_core.trees.fast.thresholds import Level, rows_at
from playground_core.trees.inputs import FeatureMatrix, as_labels
from playground_core.trees.missing_values import SLIVER, known_shares, share_out
from playground_core.trees.pruning import best_first
from playground_core.trees.routes import Routes, asker
from playground_core.trees.tree import Stop, Tree, lay_out
from playground_core.validation.checks import Array, Bools, Floats, Ints

# Missing values multiply the rows. This many parts × classes keep a scan within 200 MB.
MAX_TERMS = 3_000_000
# With more classes than this, Gini is quicker from the labels than from a term for each class.
_FEW_CLASSES = 4


class Sample(NamedTuple):
    """What the trees learn from: an entry for each row of each tree."""

    # Where the row is now. At the start, the number of its tree.
    node: Ints
    rows: Ints
    # The number of the row's class, or its value.
    y: Array
    # How many times the row was drawn, or what it weighs.
    weights: Array
    # 1 in regression.
    n_classes: int = 1
    # Whether a weight may be other than a whole number.
    is_fractional: bool = False

    @staticmethod
    def whole(targets: Floats) -> "Sample":
        """Every row once, for one tree."""
        n_rows = targets.shape[1]
        root, rows = np.zeros(n_rows, np.intp), np.arange(n_rows)
        return Sample(root, rows, as_labels(targets), np.ones(n_rows), len(targets))

    @staticmethod
    def drawn(labels: Array, n_classes: int, counts: Ints) -> "Sample":
        """A tree for each of `counts`. A row drawn twice is entered once, with a weight of 2."""
        in_bag = np.flatnonzero(counts > 0)
        tree = in_bag // len(labels)
        rows = in_bag - tree * len(labels)
        return Sample(tree, rows, labels[rows], counts.take(in_bag), n_classes)

    def only(self, wanted: Bools) -> "Sample":
        kept, node = rows_at(wanted, self.node)
        rows, y, weights = self.rows[kept], self.y[kept], self.weights[kept]
        return Sample(node, rows, y, weights, self.n_classes, self.is_fractional)

    def terms(self, criterion: Criterion, moments: Floats) -> Array:
        if not self.is_fractional:
            return criterion.terms(self.y, self.weights, self.node, moments)
        return criterion.terms(self.y, np.ones(len(self.y)), self.node, moments) * self.weights


@dataclass(frozen=True)
class FeatureDraw:
    """Each node tries `count` features, drawn by a seed of its own that comes from its parent's.

    So a tree stays the same when the forest gains trees, and only grows when it may go deeper.
    """

    count: int
    seeds: Array

    @staticmethod
    def at_roots(count: int, seed: int, trees: Ints) -> "FeatureDraw":
        return FeatureDraw(count, _splitmix64(np.array(seed, np.uint64), trees))

    def shuffled(self, nodes: Ints, n_features: int) -> Ints:
        steps = -np.arange(1, n_features + 1)[:, None]
        return _splitmix64(self.seeds[nodes], steps).argsort(axis=0)

    def for_children(self, nodes: Ints) -> "FeatureDraw":
        seeds = _splitmix64(self.seeds[nodes], np.array([[1], [2]]))
        return FeatureDraw(self.count, seeds.T.ravel())


def _splitmix64(seeds: Array, steps: Ints) -> Array:
    """The numbers `steps` places on from `seeds` in the SplitMix64 random sequence."""
    mixed = seeds + steps.astype(np.uint64) * 0x9E3779B97F4A7C15
    mixed = (mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9
    mixed = (mixed ^ (mixed >> 27)) * 0x94D049BB133111EB
    return mixed ^ (mixed >> 31)


@dataclass(frozen=True)
class Stops:
    """The rules that stop growth. `min_samples_leaf` is in the splitter, as it limits splits."""

    max_depth: int | None = None
    min_samples_split: int = 2
    max_leaf_nodes: int | None = None
    min_impurity_decrease: float = 0.0
    min_gain: float | None = None

    def before_search(self, nodes: Summary, n_rows: Array, depth: int) -> Array:
        stop = nodes.is_pure.astype(np.int8)
        if self.max_depth is not None and depth >= self.max_depth:
            stop[stop == 0] = Stop.DEPTH
        if self.min_samples_split > 2:
            stop[(stop == 0) & (n_rows < self.min_samples_split)] = Stop.SMALL_PARENT
        if self.max_leaf_nodes is not None and depth >= self.max_leaf_nodes - 1:
            stop[stop == 0] = Stop.MAX_LEAVES
        return stop

    def after_search(self, splits: Splits, unit: Floats, share_of_rows: Floats) -> Array:
        """For each node, the `Stop` that forbids its best split, or 0."""
        stop = np.zeros(len(unit), np.int8)
        gain = (np.maximum(splits.gain, 0) + TIE) * unit
        stop[share_of_rows * gain < self.min_impurity_decrease] = Stop.SMALL_DECREASE
        if self.min_gain is not None:
            margin = np.maximum(splits.score - TIE, 0)
            # At zero the unit is left out: for tiny targets it would round to nothing.
            stop[margin * (unit if self.min_gain else 1) <= self.min_gain] = Stop.SMALL_GAIN
        stop[splits.score == -np.inf] = Stop.NO_SPLIT
        return stop


def grow(
    matrix: FeatureMatrix,
    sample: Sample,
    splitter: Splitter,
    stops: Stops,
    draw: FeatureDraw | None = None,
) -> Tree:
    """At each level: sum up the nodes, stop some, split the rest, and send their rows down."""
    criterion, n_nodes, n_entries = splitter.criterion, sample.node.item(-1) + 1, len(sample.rows)
    needs_gain = stops.min_gain is not None or stops.min_impurity_decrease > 0
    draw = draw if draw and draw.count < len(matrix.values) else None
    weighted = sample.is_fractional or sample.weights.max() > 1
    max_parts = max(MAX_TERMS // (1 + sample.n_classes), 8 * n_entries)
    levels: list[tuple[Summary, Ints]] = []
    made: list[Splits] = []

    for depth in count():
        node, _, y, weights, n_classes, _ = sample
        nodes = criterion.summarise(y, weights, node, (n_classes, n_nodes))
        n_rows = np.bincount(node, None, n_nodes) if weighted else nodes.size.astype(np.intp)
        stop = stops.before_search(
            nodes, nodes.size + SLIVER if matrix.has_missing else n_rows, depth
        )
        done = 1 - len(node) / n_entries
        if depth and progress.checkpoint(done):
            stop[stop == 0] = Stop.TIME
        levels.append((nodes, stop))
        is_open, moments = np.logical_not(stop), nodes.moments
        if not len(searching := is_open.nonzero()[0]):
            break
        if len(searching) < n_nodes:
            sample = sample.only(is_open)
            moments, n_rows = moments.take(searching, axis=1), n_rows[searching]

        level = _level(matrix, sample, criterion, moments, n_rows, done, weighted)
        if draw is None:
            splits = splitter.split(matrix, level)
        else:
            features = draw.shuffled(searching, len(matrix.values))
            splits = splitter.split_among(matrix, level, features, draw.count)

        if needs_gain or splits.score.item(splits.score.argmin()) == -np.inf:
            share = nodes.size[searching] / levels[0][0].size[0]
            stop[searching] = refused = stops.after_search(splits, criterion.unit(moments), share)
            if not (is_open := refused == 0).any():
                break
            sample, splits = sample.only(is_open), splits.only(is_open)
            searching = searching[is_open]

        if matrix.has_missing and _parts_after(matrix, sample, splits) > max_parts:
            stop[searching] = Stop.MAX_PARTS
            break
        made.append(splits)
        sample, n_nodes = _send_down(matrix, sample, splits)
        draw = draw and draw.for_children(searching)

    tree = _as_tree(matrix, splitter, levels, made, sample.is_fractional)
    return tree if stops.max_leaf_nodes is None else _limit_leaves(tree, stops.max_leaf_nodes)


def _level(
    matrix: FeatureMatrix,
    sample: Sample,
    criterion: Criterion,
    moments: Floats,
    n_rows: Ints,
    done: float,
    weighted: bool,
) -> Level:
    """The sample in the form that is quickest to search."""
    node, rows, labels, weights, n_classes, is_fractional = sample
    if not (centred := criterion.is_variance):
        terms = sample.terms(criterion, moments)
    elif n_classes > _FEW_CLASSES and not is_fractional:
        terms, weighted = np.empty((0, len(rows))), True
    else:
        terms = criterion.deviations(labels, node, moments)
    if n_classes == 1 and matrix.has_text:
        labels = sample.terms(criterion, moments)[1]
    drawn = weights if weighted else None
    return Level(
        rows, node, terms, n_rows, done, centred, drawn, matrix.has_missing, labels, n_classes
    )


def _send_down(matrix: FeatureMatrix, sample: Sample, splits: Splits) -> tuple[Sample, int]:
    """The sample at the next level, and the number of nodes there."""
    node, routes = sample.node, splits.routes
    branch = asker(matrix, splits.feature, splits.around[0], routes)(sample.rows, node)
    if not (matrix.has_missing or (len(routes.node) and routes.branch.max() > 1)):
        return Sample(node + node + branch.astype(np.intp), *sample[1:]), 2 * len(splits.feature)
    n_children = routes.n_branches(len(splits.feature))
    first_child = n_children.cumsum() - n_children
    child, parent = first_child[node] + branch, np.arange(len(n_children)).repeat(n_children)
    if not matrix.has_missing:
        return Sample(child, *sample[1:]), len(parent)
    is_missing = np.isnan(matrix.cells(splits.feature[node], sample.rows))
    shares = known_shares(child[~is_missing], sample.weights[~is_missing], parent)
    source, child, share = share_out(
        first_child[node], branch, n_children[node], is_missing, shares
    )
    rows, y, weights = sample.rows[source], sample.y[source], sample.weights[source] * share
    return sample._replace(node=child, rows=rows, y=y, weights=weights), len(parent)


def _parts_after(matrix: FeatureMatrix, sample: Sample, splits: Splits) -> int:
    """At most this many parts of rows would reach the next level."""
    is_missing = np.isnan(matrix.cells(splits.feature[sample.node], sample.rows))
    n_children = splits.routes.n_branches(len(splits.feature))
    return int(np.where(is_missing, n_children[sample.node], 1).sum())


def _as_tree(
    matrix: FeatureMatrix,
    splitter: Splitter,
    levels: list[tuple[Summary, Ints]],
    made: list[Splits],
    is_fractional: bool,
) -> Tree:
    size = np.concatenate([nodes.size for nodes, _ in levels])
    moments = np.concatenate([nodes.moments for nodes, _ in levels], axis=1)
    stop = np.concatenate([stop for _, stop in levels])
    depth = np.arange(len(levels)).repeat([len(stop) for _, stop in levels])
    levels.clear()  # With many classes, a second copy of the counts is large.
    feature = np.concatenate([np.empty(0, np.intp), *(splits.feature for splits in made)])
    below, above = np.concatenate([np.empty((2, 0)), *(splits.around for splits in made)], axis=1)
    routes, first = [], 0
    if matrix.has_text:
        questions = np.flatnonzero(stop == 0)
        for splits in made:
            routes.append(splits.routes.renumbered(questions[first:]))
            first += len(splits.feature)
    summary = size, *splitter.criterion.describe(size, moments)
    placed = feature, *splitter.place(matrix, feature, below, above)
    return lay_out(matrix, depth, stop, summary, placed, Routes.join(routes), is_fractional)


def _limit_leaves(tree: Tree, max_leaves: int) -> Tree:
    unmade = np.setdiff1d(tree.questions, best_first(tree, max_leaves))
    stop = tree.stop.copy()
    stop[unmade] = Stop.MAX_LEAVES
    tree = replace(tree, stop=stop).cut(unmade)
    return tree.keep(tree.is_live)
