"""k-nearest neighbours."""

from playground_core.neighbors import surface as surface
from playground_core.neighbors import working as working
from playground_core.neighbors.knn import KNeighborsClassifier, KNeighborsRegressor
from playground_core.neighbors.leave_one_out import leave_one_out_answers

__all__ = ["KNeighborsClassifier", "KNeighborsRegressor", "leave_one_out_answers"]
