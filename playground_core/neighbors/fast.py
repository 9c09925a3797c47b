"""`knn.vote` and `knn.average` for many queries at once. The arguments are shaped (queries, k)."""

import numpy as np

from playground_core.numerics.probabilities import level_ties
from playground_core.validation.checks import Floats, Ints


def vote_many(classes: Ints, weights: Floats | None, n_classes: int) -> Floats:
    """The probabilities, shaped (queries, classes). With no `weights`, the votes are equal."""
    n_queries, k = classes.shape
    cells = (classes.T * n_queries + np.arange(n_queries)).ravel()
    added = None if weights is None else weights.T.ravel()
    votes = np.bincount(cells, added, n_classes * n_queries)
    votes = votes.reshape(n_classes, n_queries)
    if weights is None:
        return votes.T / k
    return level_ties(votes / votes.sum(axis=0), axis=0).T


def average_many(values: Floats, weights: Floats) -> Floats:
    return np.einsum("qk,qk->q", weights, values) / np.einsum("qk->q", weights)
