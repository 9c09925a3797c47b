"""k-nearest neighbours."""

import numpy as np

from playground_core.neighbors import explain  # It registers.
from playground_core.neighbors.knn import KNeighborsClassifier, KNeighborsRegressor, Neighbors
from playground_core.neighbors.leave_one_out import leave_one_out_answers
from playground_core.numerics.surface import fast_surface, plain_surface
from playground_core.numerics.tiles import Query, answer_grid
from playground_core.validation.checks import Array, Floats

# From this k, it is quicker to add up the neighbours' votes than to list the neighbours.
_MANY_NEIGHBORS = 10


@fast_surface.register
def _neighbors_surface(model: Neighbors, xs: Floats, ys: Floats) -> Array:
    rows, targets, metric, _ = model.memory_
    if metric == "cosine":
        # Cosine distance is not a sum over the axes, which the grid search relies on.
        return plain_surface(model, xs, ys)
    labels = targets if isinstance(model, KNeighborsClassifier) else None
    votes = None
    if model.weights == "uniform" and model.n_neighbors >= _MANY_NEIGHBORS:
        votes = model.combine(np.ones((len(rows), 1)), np.arange(len(rows))[:, None])
    question = Query(rows, model.n_neighbors, metric, model.combine, labels, votes=votes)
    return answer_grid(question, xs, ys)
