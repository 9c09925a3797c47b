"""k-nearest neighbours."""

from playground_core.neighbors import surface as surface
from playground_core.neighbors import working as working
from playground_core.neighbors.knn import KNeighborsClassifier, KNeighborsRegressor
from playground_core.neighbors.leave_one_out import best_k, leave_one_out_scores

__all__ = ["KNeighborsClassifier", "KNeighborsRegressor", "best_k", "leave_one_out_scores"]
