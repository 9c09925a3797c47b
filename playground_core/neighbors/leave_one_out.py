"""Choosing k. One search serves every k, as the k nearest are the k − 1 nearest and one more."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from playground_core.base import clone
from playground_core.neighbors.knn import (
    KNeighborsClassifier,
    KNeighborsRegressor,
    Neighbors,
    neighbor_weights,
)
from playground_core.numerics.probabilities import level_ties
from playground_core.validation.checks import Floats, Ints, check_number
from playground_core.validation.refusal import Refusal

_NEIGHBORS_AT_ONCE = 1_000_000


def leave_one_out_answers(
    model: KNeighborsClassifier | KNeighborsRegressor,
    X: Any,
    y: Any,
    max_k: int,
    groups: Ints | None = None,
) -> Iterator[Floats]:
    """For k = 1, 2, …: each row's probabilities or value, from the rows outside its group.

    Without `groups` each row is its own. k stops at `max_k`, or when some row has no more
    neighbours. Only the settings of `model` are used.
    """
    check_number("max_k", max_k, 1, integer=True)
    model = clone(model).set_params(n_neighbors=1).fit(X, y)
    groups = np.arange(model.n_samples_fit_) if groups is None else groups
    distances, indices = _nearest_outside(model, groups, max_k)
    weights = neighbor_weights(distances, model.weights)
    if isinstance(model, KNeighborsClassifier):
        return _probabilities(model.memory_.targets, indices, weights)
    return _means(model.memory_.targets, indices, weights)


def _nearest_outside(model: Neighbors, groups: Ints, max_k: int) -> tuple[Floats, Ints]:
    largest = int(np.unique(groups, return_counts=True)[1].max())
    if (k := min(max_k, len(groups) - largest)) < 1:
        raise Refusal("Leaving one out needs at least two rows in different groups.")
    found = []
    n_blocks = 1 + len(groups) * (k + largest) // _NEIGHBORS_AT_ONCE
    for rows in np.array_split(np.arange(len(groups)), n_blocks):
        distances, indices = model.kneighbors(model.memory_.rows[rows], k + largest)
        outside = groups[indices] != groups[rows, None]
        kept = outside & (outside.cumsum(axis=1) <= k)
        found.append((distances[kept].reshape(-1, k), indices[kept].reshape(-1, k)))
    distances, indices = map(np.vstack, zip(*found, strict=True))
    return distances, indices


def _probabilities(codes: Ints, indices: Ints, weights: Floats) -> Iterator[Floats]:
    rows, votes = np.arange(len(codes)), np.zeros((codes.max() + 1, len(codes)))
    for neighbor, weight in zip(indices.T, weights.T, strict=True):
        votes[codes[neighbor], rows] += weight
        yield level_ties(votes / votes.sum(axis=0), axis=0).T


def _means(values: Floats, indices: Ints, weights: Floats) -> Iterator[Floats]:
    weighted_sum, total_weight = np.zeros(len(values)), np.zeros(len(values))
    for neighbor, weight in zip(indices.T, weights.T, strict=True):
        weighted_sum += weight * values[neighbor]
        total_weight += weight
        yield weighted_sum / total_weight
