"""Scores for a clustering."""

from typing import Any

import numpy as np

from playground_core.distances import METRICS, check_distances, distance_blocks
from playground_core.resources import progress
from playground_core.validation import checks
from playground_core.validation.checks import Array, Floats, Ints


def silhouette_samples(X: Any, labels: Any, *, metric: str = "euclidean") -> Floats:
    """(b − a) / max(a, b) for each row, and 0 for a row alone in its cluster.

    a is the mean distance to the other rows of its cluster, and b the mean distance to the rows
    of the nearest other cluster. Undefined with one cluster, or with a cluster for each row.
    """
    checks.check_choice("metric", metric, (*METRICS, "precomputed"))
    X, clusters = _check_grouping(X, labels)
    sizes = np.bincount(clusters)
    if len(sizes) in (1, len(X)):
        return np.full(len(X), np.nan)
    by_cluster, starts = np.argsort(clusters, kind="stable"), np.cumsum(sizes) - sizes
    place = np.argsort(by_cluster)
    a, b = np.empty(len(X)), np.empty(len(X))
    blocks = (
        [(slice(0, len(X)), check_distances(X)[:, by_cluster])]
        if metric == "precomputed"
        else distance_blocks(X, X[by_cluster], metric)
    )
    for rows, distances in blocks:
        each, own = np.arange(len(distances)), clusters[rows]
        distances[each, place[rows]] = 0
        totals = np.add.reduceat(distances, starts, axis=1)
        a[rows] = totals[each, own] / np.maximum(sizes[own] - 1, 1)
        totals[each, own] = np.inf
        b[rows] = (totals / sizes).min(axis=1)
        progress.checkpoint(rows.stop / len(X))
    larger = np.maximum(a, b)
    return np.divide(
        b - a, larger, out=np.zeros(len(X)), where=(sizes[clusters] > 1) & (larger > 0)
    )


def silhouette_score(X: Any, labels: Any, *, metric: str = "euclidean") -> float:
    """The mean of `silhouette_samples`."""
    return float(silhouette_samples(X, labels, metric=metric).mean())


def adjusted_rand_score(labels_true: Any, labels_pred: Any) -> float:
    """(index − expected) / (maximum − expected): 1 for the same grouping, about 0 for chance.

    The index counts the pairs of rows that both groupings put together.
    """
    _, truth = checks.encode_labels(checks.check_vector(labels_true, "labels_true"))
    _, found = checks.encode_labels(checks.check_vector(labels_pred, "labels_pred"))
    checks.check_same_length(labels_true=truth, labels_pred=found)
    in_truth, in_found = _pairs_together(truth), _pairs_together(found)
    index = _pairs_together(truth.astype(np.int64) * len(found) + found)
    if index == in_truth == in_found:
        return 1.0
    expected = in_truth * in_found / (len(truth) * (len(truth) - 1) // 2)
    return (index - expected) / ((in_truth + in_found) / 2 - expected)


def _pairs_together(groups: Array) -> int:
    _, sizes = np.unique(groups, return_counts=True)
    return int(np.sum(sizes.astype(np.int64) * (sizes - 1) // 2))


def _check_grouping(X: Any, labels: Any) -> tuple[Floats, Ints]:
    matrix = checks.check_matrix(X)
    _, clusters = checks.encode_labels(checks.check_vector(labels, "labels"))
    checks.check_same_length(X=matrix, labels=clusters)
    return matrix, clusters
