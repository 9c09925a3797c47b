"""k-nearest neighbours: remember the rows, and ask the k that are closest."""

from typing import Any, Self

import numpy as np

from playground_core import training
from playground_core.base import Classifier, Estimator, Regressor
from playground_core.checks import Floats, Ints, check_choice, check_number
from playground_core.distances import METRICS
from playground_core.neighbors.search import nearest, nearest_blocks
from playground_core.probabilities import level_ties
from playground_core.refusal import Refusal


def neighbor_weights(distances: Floats, weights: str) -> Floats:
    """1 each, or in proportion to 1 / distance. Rows at distance 0 then share all the weight."""
    if weights == "uniform":
        return np.ones_like(distances)
    closest = distances[:, :1]
    return np.divide(closest, distances, out=np.ones_like(distances), where=distances > 0)


class Neighbors(Estimator):
    """What the classifier and the regressor share. Tied distances go to the earlier row."""

    def __init__(
        self, n_neighbors: int = 5, *, weights: str = "uniform", metric: str = "minkowski"
    ) -> None:
        self.n_neighbors = n_neighbors
        self.weights = weights
        self.metric = metric

    def kneighbors(
        self, X: Any = None, n_neighbors: int | None = None, return_distance: bool = True
    ) -> Any:
        """The distances and indices of the nearest training rows, shaped (rows, k).

        Without X, those of each training row, not counting itself.
        """
        self.require_fitted()
        k = self.n_neighbors if n_neighbors is None else n_neighbors
        check_number("n_neighbors", k, 1, len(self._rows) - (X is None), integer=True)
        if X is not None:
            distances, indices = nearest(self.check_query(X), self._rows, k, self._metric)
        else:
            distances, indices = nearest(self._rows, self._rows, k + 1, self._metric)
            others = indices != np.arange(len(indices))[:, None]
            # Earlier copies of a row can crowd it out of its own list.
            others[others.all(axis=1), -1] = False
            distances, indices = distances[others].reshape(-1, k), indices[others].reshape(-1, k)
        return (distances, indices) if return_distance else indices

    @property
    def _metric(self) -> str:
        # scikit-learn's default is Minkowski's distance with power 2, which is Euclid's.
        return "euclidean" if self.metric == "minkowski" else self.metric

    def _remember(self, X: Floats) -> None:
        check_number("n_neighbors", self.n_neighbors, 1, integer=True)
        check_choice("weights", self.weights, ("uniform", "distance"))
        check_choice("metric", self.metric, (*METRICS, "minkowski"))
        if self.n_neighbors > len(X):
            raise Refusal(
                f"{self.n_neighbors} neighbours are more than the training rows "
                f"(n_samples = {len(X)}). Lower k, or add rows."
            )
        self._rows = X.copy()
        self.n_samples_fit_ = len(X)

    def _ask_neighbors(self, X: Any) -> Floats:
        queries = self.check_query(X)
        answers, done = np.empty((len(queries), *self._answer_shape())), 0
        blocks = nearest_blocks(queries, self._rows, self.n_neighbors, self._metric)
        for asked, distances, indices in blocks:
            answers[asked] = self._combine(distances, indices)
            done += len(asked)
            training.checkpoint(done / len(queries))
        return answers

    def _answer_shape(self) -> tuple[int, ...]:
        return ()

    def _combine(self, distances: Floats, indices: Ints) -> Floats:
        """One answer for each row of neighbours."""
        raise NotImplementedError


class KNeighborsClassifier(Neighbors, Classifier):
    """P(class) = the weight of the neighbours in that class / the weight of all k."""

    def fit(self, X: Any, y: Any) -> Self:
        X = self._fit_matrix(X)
        self._codes = self._fit_classes(y, X)
        self._remember(X)
        return self

    def predict_proba(self, X: Any) -> Floats:
        return self._ask_neighbors(X)

    def _answer_shape(self) -> tuple[int, ...]:
        return (len(self.classes_),)

    def _combine(self, distances: Floats, indices: Ints) -> Floats:
        count, n_classes = len(indices), len(self.classes_)
        # One box for each pair of class and query.
        boxes = (self._codes.take(indices.T) * count + np.arange(count)).ravel()
        if self.weights == "uniform":
            votes = np.bincount(boxes, minlength=n_classes * count).reshape(n_classes, count)
            return votes.T / indices.shape[1]
        weights = neighbor_weights(distances, self.weights).T.ravel()
        votes = np.bincount(boxes, weights, n_classes * count).reshape(n_classes, count)
        return level_ties(votes / votes.sum(axis=0), axis=0).T


class KNeighborsRegressor(Neighbors, Regressor):
    """ŷ = Σ w y / Σ w over the k neighbours."""

    def fit(self, X: Any, y: Any) -> Self:
        X = self._fit_matrix(X)
        self._values = self._fit_values(y, X).copy()
        self._remember(X)
        return self

    def predict(self, X: Any) -> Floats:
        return self._ask_neighbors(X)

    def _combine(self, distances: Floats, indices: Ints) -> Floats:
        weights = neighbor_weights(distances, self.weights)
        return np.einsum("ij,ij->i", weights, self._values[indices]) / np.einsum("ij->i", weights)
