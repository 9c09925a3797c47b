"""What an ensemble can tell about itself: its curves, its doubts and the features it needs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from playground_core import checks, training
from playground_core.advice import Advice, Remedy
from playground_core.base import Classifier
from playground_core.checks import Floats, Ints
from playground_core.ensembles.boosting import Boosting
from playground_core.ensembles.forest import Forest
from playground_core.refusal import Refusal
from playground_core.replay import steps_to_keep
from playground_core.surface import grid_points
from playground_core.trees.surface import is_numeric, paint

_MOST_POINTS = 200


@dataclass(frozen=True)
class OutOfBagCurve:
    """Accuracy or R² of the first `n_trees`, on the `n_rows` that at least one of them left out."""

    n_trees: Ints
    scores: Floats
    n_rows: Ints


def out_of_bag_curve(
    model: Forest, X: Any, y: Any, scorer: Callable[[Ints, Floats], float] | None = None
) -> OutOfBagCurve:
    """X and y are the rows that the forest was fitted on. It need not have `oob_score` set.

    `scorer` takes rows and the trees' mean answers for them, in place of accuracy or R².
    """
    table = model._query_table(X)
    targets = model._query_targets(y, table)
    if not model.bootstrap:
        raise Refusal(
            Advice(
                "Without the bootstrap no row is out of the bag.", Remedy("set", "bootstrap", True)
            )
        )
    if table.n_rows != model._n_rows:
        raise ValueError("Pass the same rows that the forest was fitted on.")
    kept = set(steps_to_keep(len(model._tree.roots), _MOST_POINTS))
    sums, n_votes, points = np.zeros(targets.T.shape), np.zeros(table.n_rows), []
    for index, (rows, answers) in enumerate(model._out_of_bag(table)):
        sums[rows] += answers
        n_votes[rows] += 1
        if index in kept:
            voted = np.flatnonzero(n_votes)
            if scorer:
                score = scorer(voted, sums[voted] / n_votes[voted, None])
            else:
                score = model._score_votes(sums, n_votes, targets)
            points.append((index + 1, score, len(voted)))
    return OutOfBagCurve(*map(np.array, zip(*points, strict=True)))


@dataclass(frozen=True)
class Importances:
    """For each feature, the fall in score: its mean and standard deviation over the shuffles."""

    mean: Floats
    spread: Floats
    baseline: float


def permutation_importance(
    model: Any, X: Any, y: Any, n_repeats: int = 5, random_state: Any = 0
) -> Importances:
    """How far any fitted model's `score` falls when one column of X at a time is shuffled."""
    checks.check_number("n_repeats", n_repeats, 1, integer=True)
    table, rng = checks.as_table(X).copy(), checks.make_rng(random_state)
    baseline = model.score(X, y)
    falls = np.empty((table.shape[1], n_repeats))
    for feature in range(table.shape[1]):
        column = table[:, feature].copy()
        for repeat in range(n_repeats):
            if training.checkpoint((feature * n_repeats + repeat) / falls.size):
                raise Refusal("Time ran out while shuffling. Use fewer rows or columns.")
            table[:, feature] = rng.permutation(column)
            falls[feature, repeat] = baseline - model.score(table, y)
        table[:, feature] = column
    return Importances(falls.mean(axis=1), falls.std(axis=1), baseline)


def disagreement(model: Forest, X: Any) -> Floats:
    """For each row, the share of trees that are outvoted, or the standard deviation of theirs."""
    table = model._query_table(X)
    tree = model._tree
    if not isinstance(model, Classifier):
        answers = (tree.value.take(ends) for _, ends in tree.ends_in_blocks(table))
        return np.concatenate([(block - block[0]).std(axis=0) for block in answers])
    votes = _votes(model)
    blocks = [votes.take(ends, axis=0).sum(axis=0) for _, ends in tree.ends_in_blocks(table)]
    return 1 - np.vstack(blocks).max(axis=1) / len(tree.roots)


def disagreement_surface(model: Forest, xs: Any, ys: Any) -> Floats:
    """`disagreement` on the grid of a two-feature forest, shaped (len(ys), len(xs))."""
    model.require_fitted()
    xs, ys = checks.check_values(xs, "xs"), checks.check_values(ys, "ys")
    ascending = (np.diff(xs) > 0).all() and (np.diff(ys) > 0).all()
    if not (ascending and model.n_features_in_ == 2 and is_numeric(model)):
        return disagreement(model, grid_points(xs, ys)).reshape(len(ys), len(xs))
    tree, n_trees = model._tree, len(model._tree.roots)
    if isinstance(model, Classifier):
        return paint(tree, _votes(model), xs, ys, lambda votes: 1 - votes.max(axis=2) / n_trees)
    centred = tree.value - tree.value[0]
    moments = paint(tree, np.hstack([centred, centred**2]), xs, ys, lambda sums: sums / n_trees)
    return np.sqrt(np.maximum(moments[:, :, 1] - moments[:, :, 0] ** 2, 0))


def _votes(model: Forest) -> Floats:
    """Each node's class, one-hot."""
    value = model._tree.value
    return np.eye(value.shape[1])[value.argmax(axis=1)]


def staged_loss(model: Boosting, X: Any, y: Any) -> Floats:
    """Log loss or mean squared error on any rows: at the start, and then after each stage."""
    table = model._query_table(X)
    targets = model._query_targets(y, table)
    if isinstance(model, Classifier) and not targets.any(axis=0).all():
        raise Refusal("y has a class that the fit never saw, so its log loss is infinite.")
    return model._staged_losses(table, targets)
