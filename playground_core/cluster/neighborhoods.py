"""The two questions that DBSCAN asks about the rows, answered from a full distance matrix."""

import numpy as np

from playground_core.distances import pairwise_distances
from playground_core.validation.checks import Bools, Floats, Ints


class Neighborhoods:
    """Which rows are within ε of each other. `fast.density` has a faster subclass."""

    def __init__(self, X: Floats, eps: float, metric: str) -> None:
        self.is_near = pairwise_distances(X, X, metric) <= eps

    def have_at_least(self, count: int) -> Bools:
        """Whether each row has that many rows within ε."""
        return self.is_near.sum(axis=1) >= count

    def around(self, rows: Ints, among: Bools) -> Ints:
        """The rows of `among` that are within ε of any of `rows`."""
        return np.flatnonzero(self.is_near[rows].any(axis=0) & among)
