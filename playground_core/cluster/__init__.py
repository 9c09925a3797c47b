"""Finding groups in rows that have no labels."""

from playground_core.cluster import surface as surface
from playground_core.cluster.dbscan import DBSCAN, k_distances
from playground_core.cluster.kmeans import KMeans
from playground_core.cluster.mixture import GaussianMixture, full_covariances

__all__ = ["DBSCAN", "GaussianMixture", "KMeans", "full_covariances", "k_distances"]
