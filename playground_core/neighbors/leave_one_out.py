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
        one_hot = np.eye(len(model.classes_))[:, model.memory_.targets]
        return (level_ties(P, axis=0).T for P in _running_means(one_hot, indices, weights))
    return _running_means(model.memory_.targets, indices, weights)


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


def _running_means(values: Floats, indices: Ints, weights: Floats) -> Iterator[Floats]:
    """The weighted mean of the first 1, 2, … neighbours' `values`, whose last axis is the rows."""
    weighted_sum, total_weight = np.zeros(values.shape), np.zeros(len(indices))
    for neighbor, weight in zip(indices.T, weights.T, strict=True):
        weighted_sum += weight * values.take(neighbor, axis=-1)
        total_weight += weight
        yield weighted_sum / total_weight
