"""Finding groups in rows that have no labels."""

from playground_core.cluster import replay as replay
from playground_core.cluster import surface as surface
from playground_core.cluster.dbscan import DBSCAN, k_distances
from playground_core.cluster.kmeans import KMeans
from playground_core.cluster.mixture import GaussianMixture, full_covariances
from playground_core.cluster.working import cluster_name, silhouette_step

__all__ = [
    "DBSCAN",
    "GaussianMixture",
    "KMeans",
    "cluster_name",
    "full_covariances",
    "k_distances",
    "silhouette_step",
]
