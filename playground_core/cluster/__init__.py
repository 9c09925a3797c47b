"""Finding groups in rows that have no labels."""

import numpy as np

from playground_core.cluster.choose_eps import suggested_eps
from playground_core.cluster.dbscan import DBSCAN, k_distances
from playground_core.cluster.explain import (  # They register.
    dbscan_steps,
    hierarchy,
    kmeans_steps,
    mixture_steps,
)
from playground_core.cluster.explain.prediction import cluster_name, silhouette_step
from playground_core.cluster.fast.centroids import voronoi_surface
from playground_core.cluster.fast.density import UNSURE, paint_discs
from playground_core.cluster.hierarchical import AgglomerativeClustering
from playground_core.cluster.kmeans import KMeans
from playground_core.cluster.mixture import GaussianMixture, full_covariances
from playground_core.numerics.nearest import nearest
from playground_core.numerics.surface import fast_surface, plain_surface
from playground_core.numerics.tiles import Query, answer_grid
from playground_core.validation.checks import Array, Floats


@fast_surface.register
def _kmeans_surface(model: KMeans, xs: Floats, ys: Floats) -> Array:
    return voronoi_surface(model.cluster_centers_, xs, ys)


@fast_surface.register
def _dbscan_surface(model: DBSCAN, xs: Floats, ys: Floats) -> Array:
    cores, labels = model.components_, model.labels_[model.core_sample_indices_]
    if model.metric == "cosine" or not len(cores):
        return plain_surface(model, xs, ys)
    painted = paint_discs(cores, labels, model.radius, model.metric, xs, ys)
    if painted is None:
        question = Query(cores, 1, model.metric, model.label_from_core, labels, model.radius)
        return answer_grid(question, xs, ys)
    down, across = np.divmod(np.flatnonzero(painted == UNSURE), len(xs))
    if len(down):
        points = np.column_stack([xs[across], ys[down]])
        painted[down, across] = model.label_from_core(*nearest(points, cores, 1, model.metric))
    return painted


@fast_surface.register
def _hierarchical_surface(model: AgglomerativeClustering, xs: Floats, ys: Floats) -> Array:
    if model.rows_ is None or model.metric == "cosine":
        return plain_surface(model, xs, ys)
    question = Query(model.rows_, 1, model.metric, model.label_of_nearest, model.labels_)
    return answer_grid(question, xs, ys)
