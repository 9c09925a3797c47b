"""An ε for DBSCAN: the middle of the widest range that keeps the same number of clusters."""

from typing import Any

import numpy as np

from playground_core.cluster.fast.merges import prim
from playground_core.distances import pairwise_distances
from playground_core.numerics.nearest import nearest
from playground_core.numerics.noise import first_least
from playground_core.validation.checks import Floats, check_matrix, make_rng

_MAX_ROWS = 1000
# The values to try, as multiples of the elbow, and how many in sequence must agree.
_MULTIPLES = np.geomspace(0.8, 4, 48)
_SHORTEST_RUN = 5
_NEARLY = 0.7
# With only one group, ε is this multiple of the elbow, which leaves only outliers as noise.
_ONE_GROUP = 1.3
_MAX_DISTINCT = 10


def suggested_eps(X: Any, min_samples: int = 5, metric: str = "euclidean") -> float:
    """An ε for X. The k-distance curve's elbow sets the scale, but often splits the clusters."""
    X = check_matrix(X)
    if len(X) > _MAX_ROWS:
        sample = X[make_rng(0).permutation(len(X))[:_MAX_ROWS]]
        # More rows lie closer together, by the d-th root, but the groups move less than that.
        closer = (_MAX_ROWS / len(X)) ** (0.5 / X.shape[1])
        return closer * suggested_eps(sample, min_samples, metric)
    distances = pairwise_distances(X, None, metric)
    k = min(max(min_samples, 2), len(X))
    to_be_core = nearest(X, X, k, metric)[0][:, -1]
    if not (elbow := _elbow(np.sort(to_be_core))):
        if X.shape[1] == 1 and len(values := np.unique(X)) > _MAX_DISTINCT and metric != "cosine":
            # A single rounded feature repeats each value, and those repeats are not clusters.
            return 1.5 * float(np.median(np.diff(values)))
        # Most rows are duplicates, so each set of equal rows becomes a cluster.
        return float(distances[distances > 0].min() / 2) if distances.any() else 1.0

    # Each core point starts as a cluster, and each link within ε between core points joins two.
    tried = elbow * _MULTIPLES
    for ends in to_be_core, to_be_core[:, None]:
        np.maximum(distances, ends, out=distances)
    links = np.array(prim(distances)[1])
    counts = (to_be_core <= tried[:, None]).sum(axis=1) - (links <= tried[:, None]).sum(axis=1)
    runs = np.split(np.arange(len(tried)), np.flatnonzero(np.diff(counts)) + 1)
    steady = [run for run in runs if counts[run[0]] > 1 and len(run) >= _SHORTEST_RUN]
    if not steady:
        return _ONE_GROUP * elbow
    # Of two ranges of similar length, prefer the first: the later one only merges its clusters.
    run = next(run for run in steady if len(run) >= _NEARLY * max(map(len, steady)))
    return float(tried[run[len(run) // 2]])


def _elbow(rising: Floats) -> float:
    """The height at which a curve lies farthest below the line between its ends."""
    line = np.linspace(rising[0], rising[-1], len(rising))
    return float(rising[first_least(rising - line, noise=1e-9 * rising[-1])])
