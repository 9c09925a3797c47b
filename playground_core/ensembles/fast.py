"""Faster forms for ensembles, which grow many trees together and keep them in flat arrays."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from playground_core.trees.criteria import SquaredError
from playground_core.trees.fast.growth import FeatureDraw, Sample, Stops, grow
from playground_core.trees.fast.shallow import ShallowTrees, suits_shallow
from playground_core.trees.fast.splitters import Splitter
from playground_core.trees.inputs import FeatureMatrix, as_labels
from playground_core.trees.routes import NONE, Routes
from playground_core.trees.tree import NODE_ARRAYS, Tree
from playground_core.validation.checks import Floats, Ints

# Trees grow together in batches of about this many rows in all, which fit in the processor's cache.
_BATCH_ROWS = 40_000
# All later work takes one block of about this many nodes at a time, and this many answers.
_BLOCK_NODES, _ANSWERS_AT_ONCE = 100_000, 100_000


@dataclass(frozen=True)
class Ensemble:
    """The trees in order. Each of the `blocks` holds some of them."""

    blocks: tuple[Tree, ...]

    def __len__(self) -> int:
        return sum(len(block.roots) for block in self.blocks)

    def first(self, n_trees: int) -> "Ensemble":
        """Only the first trees. The arrays are shared."""
        blocks = []
        for block in self.blocks:
            if n_trees >= len(block.roots):
                blocks.append(block)
            elif n_trees > 0:
                blocks.append(replace(block, roots=block.roots[:n_trees]))
            n_trees -= len(block.roots)
        return Ensemble(tuple(blocks))

    def tree(self, index: int) -> Tree:
        block = self.first(index + 1).blocks[-1]
        return block.keep(block.is_live & (block.owner() == len(block.roots) - 1))

    def answers(self, matrix: FeatureMatrix) -> Iterator[tuple[Ints, Floats]]:
        """A few rows at a time, with every tree's value for them: (trees, rows, targets)."""
        width = len(self) * max(1, self.blocks[0].outcome.shape[1] // 2)
        for rows in batches(matrix.n_rows, 2 * _ANSWERS_AT_ONCE // len(self)):
            ends = [(block, block.ends(matrix, rows)) for block in self.blocks]
            for some in batches(len(rows), _ANSWERS_AT_ONCE // width):
                values = [block.value(nodes.take(some, axis=1)) for block, nodes in ends]
                yield rows[some], np.concatenate(values)

    def removed_by_feature(self) -> Floats:
        """The impurity that the splits remove, shaped (trees, features)."""
        return np.vstack([block.removed_by_feature() for block in self.blocks])


class Joiner:
    """Joins trees into blocks as they come, so that only one block is ever held twice."""

    def __init__(self) -> None:
        self.blocks: list[Tree] = []
        self.waiting: list[Tree] = []
        self.n_waiting = 0

    def add(self, trees: Tree) -> None:
        if self.n_waiting >= _BLOCK_NODES:
            self.blocks.append(_join(self.waiting))
            self.waiting, self.n_waiting = [], 0
        self.waiting.append(trees)
        self.n_waiting += len(trees)

    def ensemble(self) -> Ensemble:
        return Ensemble((*self.blocks, _join(self.waiting)))


def _join(parts: list[Tree]) -> Tree:
    lengths = np.array([len(part) for part in parts])
    offsets = lengths.cumsum() - lengths
    arrays = {name: np.concatenate([getattr(part, name) for part in parts]) for name in NODE_ARRAYS}
    shift = offsets.astype(np.int32).repeat(lengths)
    for ids in (arrays["parent"], arrays["first_child"]):
        ids += shift * (ids != NONE)
    routes = [
        part.routes._replace(node=part.routes.node + int(offset))
        for part, offset in zip(parts, offsets, strict=True)
        if len(part.routes.node)
    ]
    roots = np.flatnonzero(arrays["parent"] == NONE)
    return Tree(parts[0].categories, Routes.join(routes), roots, **arrays)


def batches(count: int, size: int) -> list[Ints]:
    """0 to `count` − 1, in runs of `size`."""
    size = max(1, size)
    return [np.arange(first, min(first + size, count)) for first in range(0, count, size)]


def tree_batches(n_trees: int, matrix: FeatureMatrix, width: int = 1) -> list[Ints]:
    """`width` is the number of classes, or of features that a node tries if that is more."""
    # A level takes more calls when there are categories, so more trees should share them.
    n_rows = 2 * _BATCH_ROWS if matrix.has_text else _BATCH_ROWS
    return batches(n_trees, n_rows // (matrix.n_rows * (1 + width // 8)))


@dataclass(frozen=True)
class Bagging:
    """The random choices that make a forest's trees differ from each other."""

    seed: int
    bootstrap: bool
    n_rows: int
    # The number of features that each split tries.
    n_tried: int
    splitter: Splitter
    stops: Stops

    def grow_forest(self, X: FeatureMatrix, y: Floats, batches: list[Ints]) -> Iterator[Tree]:
        """The trees of `forest.random_forest`, grown a batch at a time."""
        rng = np.random.default_rng(self.seed)
        for trees in batches:
            sample = Sample.drawn(as_labels(y), len(y), self.resample(rng, len(trees)))
            draw = FeatureDraw.at_roots(self.n_tried, self.seed, trees)
            yield grow(X, sample, self.splitter, self.stops, draw)

    def resample(self, rng: np.random.Generator, n_trees: int) -> Ints:
        """How often each tree draws each row, shaped (trees, rows)."""
        n = self.n_rows
        if not self.bootstrap:
            return np.ones((n_trees, n), np.intp)
        return np.array([np.bincount(d, minlength=n) for d in rng.integers(n, size=(n_trees, n))])


# From the residuals and the drawn rows to a stage's trees, and the leaf of every row in each.
TreeFitter = Callable[[Floats, Ints], tuple[Tree, Ints]]


def tree_fitter(matrix: FeatureMatrix, n_trees: int, stops: Stops, min_rows: int) -> TreeFitter:
    if stops.max_depth and suits_shallow(matrix, n_trees, stops.max_depth):
        return ShallowTrees(matrix, stops.max_depth, min_rows).grow

    def by_levels(residuals: Floats, rows: Ints) -> tuple[Tree, Ints]:
        tree, y = np.arange(n_trees).repeat(len(rows)), residuals.take(rows, axis=1).ravel()
        sample = Sample(tree, np.tile(rows, n_trees), y, np.ones(len(tree)))
        trees = grow(matrix, sample, Splitter(SquaredError(), min_rows), stops)
        return trees, trees.ends(matrix)

    return by_levels


def with_newton_steps(trees: Tree, leaf: Ints, r: Floats) -> Tree:
    """The trees with `boosting.Deviance.step` in every leaf. `leaf` and r are (scores, rows)."""
    leaf, p, n = leaf.ravel(), np.abs(r).ravel(), len(trees)
    total, curvature = np.bincount(leaf, r.ravel(), n), np.bincount(leaf, p * (1 - p), n)
    if len(trees.routes.node):
        # A category with no branch stops at an inner node, which needs its own rows' step.
        total, curvature = trees.add_up(np.column_stack([total, curvature])).T
    steps = total / np.where(curvature > 1e-150, curvature, np.inf)
    if (K := len(r)) > 1:
        steps *= (K - 1) / K
    return replace(trees, outcome=steps[:, None])
