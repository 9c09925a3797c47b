"""Quick surfaces for clusterings. A mixture's plain prediction is already a few array passes."""

import numpy as np

from playground_core.checks import Array, Floats
from playground_core.cluster.dbscan import DBSCAN
from playground_core.cluster.kmeans import KMeans
from playground_core.cluster.lloyd import first_nearest
from playground_core.distances import BLOCK_SIZE, magnifier
from playground_core.neighbors.tiles import Question, answer_grid
from playground_core.surface import fast_surface, plain_surface


@fast_surface.register
def _kmeans_surface(model: KMeans, xs: Floats, ys: Floats) -> Array:
    """A squared distance is a term for x plus a term for y."""
    zoom = magnifier(model.cluster_centers_, xs, ys)
    across = ((xs - model.cluster_centers_[:, :1]) * zoom) ** 2
    down = ((ys - model.cluster_centers_[:, 1:]) * zoom) ** 2
    labels = np.empty((len(ys), len(xs)), dtype=np.intp)
    height = max(1, BLOCK_SIZE // across.size)
    for first in range(0, len(ys), height):
        rows = slice(first, first + height)
        labels[rows] = first_nearest(across[:, None, :] + down[:, rows, None])[0]
    return labels


@fast_surface.register
def _dbscan_surface(model: DBSCAN, xs: Floats, ys: Floats) -> Array:
    """The nearest core point, found as k-nearest neighbours finds it."""
    if model.metric == "cosine" or not len(model.components_):
        return plain_surface(model, xs, ys)
    labels = model.labels_[model.core_sample_indices_]
    question = Question(
        model.components_, 1, model.metric, model._label_from_core, labels, model._radius
    )
    return answer_grid(question, xs, ys)
