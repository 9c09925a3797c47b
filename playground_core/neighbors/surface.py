"""The surface of k-nearest neighbours, a tile at a time."""

from playground_core.checks import Array, Floats
from playground_core.neighbors.knn import KNeighborsClassifier, Neighbors
from playground_core.neighbors.tiles import Question, answer_grid
from playground_core.surface import fast_surface, plain_surface


@fast_surface.register
def _neighbors_surface(model: Neighbors, xs: Floats, ys: Floats) -> Array:
    if model._metric == "cosine":
        # An angle doesn't part by axis, and the plain search already groups like directions.
        return plain_surface(model, xs, ys)
    labels = model._codes if isinstance(model, KNeighborsClassifier) else None
    question = Question(model._rows, model.n_neighbors, model._metric, model._combine, labels)
    return answer_grid(question, xs, ys)
