"""Choosing k. One search serves every k, as the k nearest are the k − 1 nearest and one more."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from playground_core.base import clone
from playground_core.checks import Floats, Ints, check_number
from playground_core.metrics import r2_score
from playground_core.neighbors.knn import (
    KNeighborsClassifier,
    KNeighborsRegressor,
    neighbor_weights,
)
from playground_core.probabilities import level_ties
from playground_core.refusal import Refusal


def leave_one_out_scores(
    model: KNeighborsClassifier | KNeighborsRegressor, X: Any, y: Any, most_k: int
) -> Floats:
    """Accuracy or R² for k = 1, 2, … when each row is predicted from all the others.

    k stops at `most_k`, or at one less than the number of rows. `model` only lends its settings.
    """
    check_number("most_k", most_k, 1, integer=True)
    model = clone(model).set_params(n_neighbors=1).fit(X, y)
    if model.n_samples_fit_ < 2:
        raise Refusal("Leaving one row out needs at least two rows.")
    distances, indices = model.kneighbors(n_neighbors=min(most_k, model.n_samples_fit_ - 1))
    weights = neighbor_weights(distances, model.weights)
    if isinstance(model, KNeighborsClassifier):
        return np.array(list(_accuracies(model._codes, indices, weights)))
    return np.array(list(_r2_scores(model._values, indices, weights)))


def best_k(scores: Floats) -> int:
    """The smallest k with the highest of `leave_one_out_scores`; 1 if they are undefined."""
    return int(np.argmax(scores)) + 1


def _accuracies(codes: Ints, indices: Ints, weights: Floats) -> Iterator[float]:
    rows, votes = np.arange(len(codes)), np.zeros((codes.max() + 1, len(codes)))
    for neighbor, weight in zip(indices.T, weights.T, strict=True):
        votes[codes[neighbor], rows] += weight
        shares = level_ties(votes / votes.sum(axis=0), axis=0)
        yield float(np.mean(shares.argmax(axis=0) == codes))


def _r2_scores(values: Floats, indices: Ints, weights: Floats) -> Iterator[float]:
    weighted_sum, total_weight = np.zeros(len(values)), np.zeros(len(values))
    for neighbor, weight in zip(indices.T, weights.T, strict=True):
        weighted_sum += weight * values[neighbor]
        total_weight += weight
        yield r2_score(values, weighted_sum / total_weight)
