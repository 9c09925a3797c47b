"""Quick surfaces for clusterings. A mixture's plain prediction is already a few array passes."""

import math

import numpy as np

from playground_core.checks import Array, Floats
from playground_core.cluster.assignment import TIE_RATIO, first_nearest
from playground_core.cluster.dbscan import DBSCAN
from playground_core.cluster.kmeans import KMeans
from playground_core.distances import magnifier
from playground_core.neighbors.tiles import Question, answer_grid
from playground_core.surface import fast_surface, plain_surface

# Grid points in a row that are settled together if both ends agree.
RUN = 8


@fast_surface.register
def _kmeans_surface(model: KMeans, xs: Floats, ys: Floats) -> Array:
    """A centroid's cell is convex: between two of its points, every point is in it too."""
    centres, zoom = model.cluster_centers_, magnifier(model.cluster_centers_, xs, ys)
    n_runs = math.ceil(len(xs) / RUN)
    padded = xs.take(np.arange(n_runs * RUN + 1), mode="clip")
    across, down = ((padded - centres[:, :1]) * zoom) ** 2, ((ys - centres[:, 1:]) * zoom) ** 2
    squared = across[:, ::RUN, None] + down[:, None, :]
    ends, least = first_nearest(squared)
    labels = ends[:-1].T.repeat(RUN, axis=1).reshape(len(ys), n_runs, RUN)
    unsettled = ends[:-1] != ends[1:]
    contenders = squared <= least * TIE_RATIO
    if np.count_nonzero(contenders) > least.size:
        # An end that is tied vouches for neither cell.
        tied = contenders.sum(axis=0) > 1
        unsettled |= tied[:-1] | tied[1:]
    runs, rows = np.divmod(unsettled.ravel().nonzero()[0], len(ys))
    # The many runs go last, since NumPy is slow along a short last axis.
    in_runs = across.take(np.arange(RUN)[:, None] + RUN * runs, axis=1)
    in_runs += down[:, None, rows]
    labels[rows, runs] = first_nearest(in_runs)[0].T
    return labels.reshape(len(ys), -1)[:, : len(xs)].astype(np.intp)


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
