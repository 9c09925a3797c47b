"""k-nearest neighbours: store the training rows, and predict from the k that are closest."""

import copy
from dataclasses import KW_ONLY, dataclass, field
from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np

from playground_core.base import Classifier, Estimator, Regressor
from playground_core.distances import METRICS, pairwise_distances
from playground_core.neighbors.fast import SharedSearch, average_many, vote_many
from playground_core.numerics.nearest import nearest, nearest_blocks, sort_keys
from playground_core.resources import progress
from playground_core.validation.checks import Array, Floats, Ints, check_number
from playground_core.validation.parameters import Count
from playground_core.validation.refusal import Refusal


def k_nearest(query: Floats, rows: Floats, k: int, metric: str) -> tuple[Floats, Ints]:
    """The distances and indices of the k rows nearest the query.

    query is (features,), and rows is (rows, features).
    """
    # Measure: the distance to every row.
    distances = pairwise_distances([query], rows, metric)[0]
    # Sort: nearest first. A tie goes to the earlier row.
    keys = sort_keys(distances, np.arange(len(rows)), len(rows))
    indices = np.argsort(keys)[:k]
    return distances[indices], indices


def neighbor_weights(distances: Floats, weights: str) -> Floats:
    """1 each, or in proportion to 1 / distance."""
    ones = np.ones_like(distances)
    if weights == "uniform":
        return ones
    # If any rows are at distance 0, they share all the weight.
    closest = distances[..., :1]
    return np.divide(closest, distances, out=ones, where=distances > 0)


def vote(classes: Ints, weights: Floats, n_classes: int) -> Floats:
    """P(class) = its neighbours' weight / the weight of all k."""
    # Vote: each neighbour adds its weight to its own class.
    votes = np.zeros(n_classes)
    for label, weight in zip(classes, weights, strict=True):
        votes[label] += weight
    return votes / votes.sum()


def average(values: Floats, weights: Floats) -> Floats:
    """ŷ = Σ w y / Σ w, over the k neighbours."""
    return (weights * values).sum() / weights.sum()


class Memory(NamedTuple):
    """All that a fit keeps. The targets are values, or positions in `classes_`."""

    rows: Floats
    targets: Array
    metric: str
    shared: SharedSearch | None = None


@dataclass(eq=False, repr=False)
class Neighbors(Estimator):
    """What the classifier and the regressor share. Tied distances go to the earlier row."""

    n_neighbors: Count = 5
    _: KW_ONLY
    weights: Literal["uniform", "distance"] = "uniform"
    metric: Annotated[str, (*METRICS, "minkowski")] = "minkowski"

    memory_: Memory = field(init=False)

    nested_parameter = "n_neighbors"

    def kneighbors(
        self, X: Any = None, n_neighbors: int | None = None, return_distance: bool = True
    ) -> Any:
        """The distances and indices of the nearest training rows, shaped (rows, k).

        Without X, those of each training row, not counting itself.
        """
        self.require_fitted()
        rows, _, metric, _ = self.memory_
        k = self.n_neighbors if n_neighbors is None else n_neighbors
        check_number("n_neighbors", k, 1, len(rows) - (X is None), integer=True)
        if X is not None:
            distances, indices = nearest(self.check_query(X), rows, k, metric)
        else:
            distances, indices = nearest(rows, rows, k + 1, metric)
            others = indices != np.arange(len(indices))[:, None]
            # Earlier duplicates of a row can push it out of its own list of neighbours.
            others[others.all(axis=1), -1] = False
            distances, indices = distances[others].reshape(-1, k), indices[others].reshape(-1, k)
        return (distances, indices) if return_distance else indices

    def reduced_to(self, size: int) -> Self:
        """The models that are reduced from one fit share its searches."""
        model, shared = copy.copy(self), self.memory_.shared or SharedSearch(self.n_neighbors)
        model.memory_ = self.memory_ = self.memory_._replace(shared=shared)
        model.n_neighbors = min(size, shared.k)
        return model

    def _remember(self, X: Floats, targets: Array) -> None:
        if self.n_neighbors > len(X):
            raise Refusal(
                f"{self.n_neighbors} neighbours are more than the training rows "
                f"(n_samples = {len(X)}). Lower k, or add rows."
            )
        # scikit-learn's default is Minkowski's distance with power 2, which is Euclidean.
        metric = "euclidean" if self.metric == "minkowski" else self.metric
        self.memory_ = Memory(X.copy(), targets.copy(), metric)
        self.n_samples_fit_ = len(X)

    def _ask_neighbors(self, X: Any, *shape: int) -> Floats:
        queries, (rows, _, metric, shared) = self.check_query(X), self.memory_
        answers, done = np.empty((len(queries), *shape)), 0
        search = shared.nearest_blocks if shared else nearest_blocks
        for asked, distances, indices in search(queries, rows, self.n_neighbors, metric):
            answers[asked] = self.combine(distances, indices)
            done += len(asked)
            progress.checkpoint(done / len(queries))
        return answers

    def combine(self, distances: Floats, indices: Ints) -> Floats:
        """Each query's probabilities or value, from its neighbours, which are (queries, k)."""
        raise NotImplementedError


class KNeighborsClassifier(Neighbors, Classifier):
    """P(class) = the weight of the neighbours in that class / the weight of all k."""

    def fit(self, X: Any, y: Any) -> Self:
        X = self._fit_matrix(X)
        self._remember(X, self._fit_classes(y, X))
        return self

    def predict_proba(self, X: Any) -> Floats:
        self.require_fitted()
        return self._ask_neighbors(X, len(self.classes_))

    def combine(self, distances: Floats, indices: Ints) -> Floats:
        weights = None if self.weights == "uniform" else neighbor_weights(distances, self.weights)
        return vote_many(self.memory_.targets.take(indices.T).T, weights, len(self.classes_))


class KNeighborsRegressor(Neighbors, Regressor):
    """ŷ = Σ w y / Σ w over the k neighbours."""

    def fit(self, X: Any, y: Any) -> Self:
        X = self._fit_matrix(X)
        self._remember(X, self._fit_values(y, X))
        return self

    def predict(self, X: Any) -> Floats:
        return self._ask_neighbors(X)

    def combine(self, distances: Floats, indices: Ints) -> Floats:
        weights = neighbor_weights(distances, self.weights)
        return average_many(self.memory_.targets[indices], weights)
