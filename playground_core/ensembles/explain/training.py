"""The traces of forests and gradient boosting, and their scores as trees are added."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np

from playground_core.base import Classifier
from playground_core.ensembles.boosting import BoostingModel
from playground_core.ensembles.explain.training_steps import (
    added_tree,
    boosting_stage,
    boosting_start,
)
from playground_core.ensembles.forest import DECIMALS, ForestModel, score_of
from playground_core.explanation.calculation import Explanation, Names
from playground_core.explanation.phrases import counted
from playground_core.explanation.trace import Snapshot, Trace, steps_to_keep, trace
from playground_core.formatting import show
from playground_core.resources import progress
from playground_core.trees.pruning import row_errors
from playground_core.validation.advice import Advice, Remedy
from playground_core.validation.checks import Array, Floats, Ints
from playground_core.validation.refusal import Refusal

_MAX_POINTS = 200


@dataclass(frozen=True)
class OutOfBagCurve:
    """Accuracy or R² of the first `n_trees`, on the `n_rows` that at least one of them left out."""

    n_trees: Ints
    scores: Floats
    n_rows: Ints


def out_of_bag_curve(
    model: ForestModel, X: Any, y: Any, scorer: Callable[[Ints, Floats], float] | None = None
) -> OutOfBagCurve:
    """X and y are the rows that the forest was fitted on. It need not have `oob_score` set.

    `scorer` takes rows and the trees' mean answers for them, in place of accuracy or R².
    """
    matrix, targets = model.encode_with_targets(X, y)
    forest = model.forest_
    if not forest.bagging.bootstrap:
        cause = "Without the bootstrap no row is out of the bag."
        raise Refusal(Advice(cause, Remedy("set", "bootstrap", True)))
    if matrix.n_rows != forest.bagging.n_rows:
        raise ValueError("Pass the same rows that the forest was fitted on.")
    score = scorer or (lambda rows, means: score_of(means, targets[:, rows]))
    kept = set(steps_to_keep(len(forest.trees), _MAX_POINTS))
    points = [
        (index + 1, score(voted, means), len(voted))
        for index, (voted, means) in enumerate(forest.out_of_bag(matrix))
        if index in kept
    ]
    return OutOfBagCurve(*map(np.array, zip(*points, strict=True)))


def staged_loss(model: BoostingModel, X: Any, y: Any) -> Floats:
    """Log loss or mean squared error on any rows: at the start, and then after each stage."""
    matrix, targets = model.encode_with_targets(X, y)
    if isinstance(model, Classifier) and not targets.any(axis=0).all():
        raise Refusal("y has a class that the fit never saw, so its log loss is infinite.")
    stages, losses = model.stages_, np.zeros(model.n_iter_ + 1)
    for rows, steps in stages.steps(matrix):
        progress.checkpoint(rows[0] / matrix.n_rows)
        sums = np.concatenate([np.zeros_like(steps[:1]), steps.cumsum(axis=0)])
        for stage, scores in enumerate(stages.start[:, None] + stages.rate * sums):
            losses[stage] += stages.loss(targets[:, rows], scores) * (len(rows) / matrix.n_rows)
    return losses


@trace.register
def _trace_forest(model: ForestModel, X: Array, y: Array | None, names: Names) -> Trace:
    """Step i adds tree i."""
    matrix, targets = model.encode_with_targets(X, y)
    trees, classifies = model.forest_.trees, isinstance(model, Classifier)
    animated = tuple(index + 1 for index in steps_to_keep(len(trees)))

    @cache
    def errors(counts: tuple[int, ...]) -> dict[int, float]:
        """The training error with each of these numbers of trees, from one pass over the rows."""
        found = dict.fromkeys(counts, 0.0)
        for rows, answers in trees.answers(matrix):
            progress.checkpoint(rows[0] / matrix.n_rows)
            sums = answers.cumsum(axis=0)
            for count in counts:
                means = sums[count - 1] / count
                means = means.round(DECIMALS) if classifies else means
                found[count] += float(row_errors(means, targets[:, rows]).sum())
        return {count: error / matrix.n_rows for count, error in found.items()}

    @cache
    def n_leaves() -> Ints:
        return np.concatenate([np.bincount(b.owner()[b.leaves]) for b in trees.blocks])

    def snapshot(count: int) -> Snapshot:
        size = counted(n_leaves()[count - 1], "leaf", "leaves")
        caption = f"Tree {count}, with {size}, joins the average."
        error = errors(animated if count in animated else (count,))[count]
        return Snapshot(
            model.reduced_to(count), count, error, caption, ("Resample", "Grow", "Average")
        )

    loss_name = "training error" if classifies else "training mean squared error"
    steps = range(1, len(trees) + 1)
    calculation = partial(added_tree, model, matrix, targets, names)
    return Trace("trees", loss_name, steps, snapshot, calculation, True)


@trace.register
def _trace_boosting(model: BoostingModel, X: Array, y: Array | None, names: Names) -> Trace:
    fitted, losses = model.stages_, cache(lambda: staged_loss(model, X, y).tolist())
    loss_name = "log loss" if isinstance(model, Classifier) else "mean squared error"
    trees = "a tree" if len(fitted.start) == 1 else "a tree for each class"

    def snapshot(stage: int) -> Snapshot:
        caption = "Boosting starts with the same prediction for every row."
        if stage:
            change = f"from {show(losses()[stage - 1])} to {show(losses()[stage])}"
            caption = f"Stage {stage} fits {trees} to the residuals: {loss_name} goes {change}."
        ran = ("Residuals", "Fit", "Add") if stage else ("Start",)
        return Snapshot(model.reduced_to(stage), stage, losses()[stage], caption, ran)

    def calculation(stage: int) -> Explanation:
        matrix, targets = model.encode_with_targets(X, y)
        if stage:
            return boosting_stage(model, matrix, targets, stage, names)
        return boosting_start(model, targets, names)

    steps = range(model.n_iter_ + 1)
    return Trace("stages", f"training {loss_name}", steps, snapshot, calculation, True)
