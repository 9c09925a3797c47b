"""The trees of a forest, of AdaBoost and of gradient boosting, one at a time."""

from dataclasses import replace
from typing import Any

import numpy as np

from playground_core.base import Classifier
from playground_core.ensembles.adaboost import AdaBoostClassifier
from playground_core.ensembles.boosting import BoostingModel
from playground_core.ensembles.fast import Ensemble
from playground_core.explanation.phrases import shorten
from playground_core.numerics.probabilities import softmax
from playground_core.trees.tree import Tree
from playground_core.validation.checks import Array


def members_of(model: Any) -> Ensemble:
    if isinstance(model, AdaBoostClassifier):
        return model.committee_.trees
    return model.stages_.trees if isinstance(model, BoostingModel) else model.forest_.trees


def member(model: Any, index: int, X: Array, y: Array) -> tuple[Tree, Array]:
    """One tree, and each node's value or the index of its class. X and y are the training rows."""
    tree = members_of(model).tree(index)
    values = tree.value(np.arange(len(tree)))
    if isinstance(model, BoostingModel):  # Only its leaves have a value.
        return tree, np.where(tree.is_leaf, values[:, 0], np.nan)
    if isinstance(model, AdaBoostClassifier):
        tree = _with_weighted_counts(model, tree, index, X, y)
    return tree, values.argmax(axis=1) if values.shape[1] > 1 else values[:, 0]


def how_to_read(model: Any, index: int) -> str:
    """What the numbers in one tree mean."""
    if isinstance(model, AdaBoostClassifier):
        return "Rows are counted by their weights in this round, which average 1."
    if not isinstance(model, BoostingModel):
        return "A row counts as often as the bootstrap drew it." if model.bootstrap else ""
    n_scores, what = len(model.stages_.start), "prediction"
    if isinstance(model, Classifier):
        score, code = ("score", index % n_scores) if n_scores > 1 else ("log-odds", 1)
        what = f"{score} of {shorten(str(model.classes_[code]), 60)}"
    stage = index // n_scores + 1
    return f"Stage {stage} adds a leaf's value, times the learning rate, to the {what}."


def _with_weighted_counts(
    model: AdaBoostClassifier, tree: Tree, index: int, X: Array, y: Array
) -> Tree:
    """AdaBoost keeps only each node's vote, so its classes are counted again, by their weights."""
    (matrix, targets), committee = model.encode_with_targets(X, y), model.committee_
    # Each earlier round multiplied a row's weight by exp(α) if it was wrong, and else by exp(−α).
    logs = np.zeros(matrix.n_rows)
    for rows, picks in committee.trees.first(index + 1).answers(matrix):
        is_right = (picks[:index] * targets.T[rows]).sum(axis=2)
        logs[rows] = committee.alphas[:index] @ (1 - 2 * is_right)
    counts = np.zeros(tree.outcome.shape)
    np.add.at(counts, tree.ends(matrix)[0], (targets * softmax(logs) * matrix.n_rows).T)
    return replace(tree, outcome=tree.add_up(counts))
