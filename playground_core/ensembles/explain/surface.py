"""An ensemble's answers over the plane, painted in one pass, and where its trees disagree."""

from typing import Any

import numpy as np

from playground_core.base import Classifier
from playground_core.ensembles.adaboost import AdaBoostClassifier
from playground_core.ensembles.boosting import BoostingModel, probabilities
from playground_core.ensembles.forest import DECIMALS, ForestModel
from playground_core.numerics.surface import fast_surface, grid_points, plain_surface
from playground_core.trees.fast.surface import paint
from playground_core.trees.tree import Tree
from playground_core.validation import checks
from playground_core.validation.checks import Array, Floats, Ints

# Painting a larger step would spill its rounding error outside its own rectangle.
_LARGEST_PAINTED_STEP = 1e4


@fast_surface.register
def _forest_surface(model: ForestModel, xs: Floats, ys: Floats) -> Array:
    blocks, n_trees = model.forest_.trees.blocks, len(model.forest_.trees)
    if not blocks[0].is_numeric:
        return plain_surface(model, xs, ys)
    if isinstance(model, Classifier):
        return paint(blocks, Tree.value, xs, ys, lambda sums: abs(sums / n_trees).round(DECIMALS))
    origin = blocks[0].outcome[0, 0]

    def offsets(block: Tree, leaves: Ints) -> Floats:
        return block.value(leaves) - origin

    return paint(blocks, offsets, xs, ys, lambda sums: origin + sums[:, :, 0] / n_trees)


@fast_surface.register
def _boosting_surface(model: BoostingModel, xs: Floats, ys: Floats) -> Array:
    stages, classifies = model.stages_, isinstance(model, Classifier)
    blocks, n_scores = stages.trees.blocks, len(stages.start)
    largest = max(np.abs(block.outcome).max() for block in blocks)
    if not blocks[0].is_numeric or (classifies and largest > _LARGEST_PAINTED_STEP):
        return plain_surface(model, xs, ys)

    def steps(block: Tree, leaves: Ints) -> Floats:
        return block.value(leaves) * (block.owner()[leaves, None] % n_scores == np.arange(n_scores))

    def answers(sums: Floats) -> Floats:
        scores = np.moveaxis(stages.start + stages.rate * sums, 2, 0).copy()
        return np.moveaxis(probabilities(scores), 0, 2) if classifies else scores[0]

    return paint(blocks, steps, xs, ys, answers)


@fast_surface.register
def _adaboost_surface(model: AdaBoostClassifier, xs: Floats, ys: Floats) -> Array:
    committee, blocks = model.committee_, model.committee_.trees.blocks
    if not blocks[0].is_numeric:
        return plain_surface(model, xs, ys)
    counts = np.cumsum([len(block.roots) for block in blocks])
    alphas = dict(zip(map(id, blocks), np.split(committee.alphas, counts), strict=False))

    def votes(block: Tree, leaves: Ints) -> Floats:
        return block.value(leaves) * alphas[id(block)][block.owner()[leaves], None]

    return paint(blocks, votes, xs, ys, committee.probabilities)


def disagreement(model: ForestModel, X: Any) -> Floats:
    """For each row, the share of outvoted trees, or the standard deviation of their answers."""
    matrix = model.encode(X)
    parts = (answers for _, answers in model.forest_.trees.answers(matrix))
    if isinstance(model, Classifier):
        return 1 - np.concatenate([_votes(answers).mean(axis=0).max(axis=1) for answers in parts])
    return np.concatenate([(answers - answers[0]).std(axis=0)[:, 0] for answers in parts])


def disagreement_surface(model: ForestModel, xs: Any, ys: Any) -> Floats:
    """`disagreement` on the grid of a two-feature forest, shaped (len(ys), len(xs))."""
    model.require_fitted()
    xs, ys = checks.check_values(xs, "xs"), checks.check_values(ys, "ys")
    blocks, n_trees = model.forest_.trees.blocks, len(model.forest_.trees)
    ascending = (np.diff(xs) > 0).all() and (np.diff(ys) > 0).all()
    if not (ascending and model.n_features_in_ == 2 and blocks[0].is_numeric):
        return disagreement(model, grid_points(xs, ys)).reshape(len(ys), len(xs))

    def votes(block: Tree, leaves: Ints) -> Floats:
        return _votes(block.value(leaves))

    def powers(block: Tree, leaves: Ints) -> Floats:
        centred = block.value(leaves) - blocks[0].outcome[0]
        return np.hstack([centred, centred**2])

    if isinstance(model, Classifier):
        return paint(blocks, votes, xs, ys, lambda counts: 1 - counts.max(axis=2) / n_trees)
    moments = paint(blocks, powers, xs, ys, lambda sums: sums / n_trees)
    return np.sqrt(np.maximum(moments[:, :, 1] - moments[:, :, 0] ** 2, 0))


def _votes(shares: Floats) -> Floats:
    """The class with the largest share, one-hot."""
    return np.eye(shares.shape[-1]).take(shares.argmax(axis=-1), axis=0)
