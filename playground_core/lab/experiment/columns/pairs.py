"""Chooses the two columns that make the best picture."""

from collections.abc import Callable, Sequence
from itertools import combinations

import numpy as np

from playground_core.cluster import KMeans
from playground_core.lab.experiment.columns.strength import as_outputs
from playground_core.lab.experiment.tables.table import Column
from playground_core.metrics import silhouette_score
from playground_core.numerics.noise import first_least
from playground_core.preprocessing import StandardScaler
from playground_core.resources import progress
from playground_core.validation.checks import Floats, Ints

_SAMPLE_ROWS = 400
_SHORTLIST = 7
# A column with few values stacks its points, so it must do this much better to be chosen.
_FEW_VALUES, _HANDICAP = 10, 0.04
# A row with no similar rows is predicted by the overall mean, which has this weight.
_PRIOR_WEIGHT = 0.05

Judge = Callable[[Column, Column], float]


def best_pair(columns: Sequence[Column], target: Column | None) -> list[str]:
    """The names of two of `columns`, which are listed strongest first. Numbers come first.

    With a target, they are the two that predict it best. Without one, they show clusters best.
    """
    shortlist = list(columns[:_SHORTLIST])
    if len(shortlist) > 2:
        judge = _by_clusters(len(columns[0].values)) if target is None else _by_prediction(target)

        def merit(pair: tuple[Column, Column]) -> float:
            return judge(*pair) - _HANDICAP * sum(map(_has_few_values, pair))

        pairs = list(combinations(shortlist, 2))
        shortlist = list(pairs[first_least([-merit(pair) for pair in pairs])])
    return [column.name for column in sorted(shortlist, key=_has_few_values)]


def _has_few_values(column: Column) -> bool:
    return not column.is_number or column.n_distinct <= _FEW_VALUES


def sample_rows(count: int, size: int = _SAMPLE_ROWS) -> Ints:
    return np.sort(np.random.default_rng(0).permutation(count)[:size])


def balanced_rows(labels: Floats, size: int = _SAMPLE_ROWS) -> Ints:
    """A sample in which no class has more than an even share of `size`."""
    order, classes = np.random.default_rng(0).permutation(len(labels)), np.unique(labels)
    parts = [order[labels[order] == label][: size // len(classes)] for label in classes]
    return np.sort(np.concatenate(parts))


def _by_prediction(target: Column) -> Judge:
    """Minus the error of predicting each row from the other rows that are like it."""
    rows = sample_rows(len(target.values)) if target.is_number else balanced_rows(target.values)
    outputs = as_outputs(target.take(rows))
    outputs = (outputs - outputs.mean(axis=0)) / (np.ptp(outputs, axis=0).max() or 1)
    similarities: dict[str, Floats] = {}

    def judge(first: Column, second: Column) -> float:
        for column in first, second:
            if column.name not in similarities:
                similarities[column.name] = _similarity(column.take(rows))
        weights = similarities[first.name] * similarities[second.name]
        predicted = weights @ outputs / (weights.sum(axis=1, keepdims=True) + _PRIOR_WEIGHT)
        return -float(((outputs - predicted) ** 2).sum() / ((outputs**2).sum() or 1))

    return judge


def _similarity(column: Column) -> Floats:
    """1 for two rows that agree in this column, falling to 0. A missing value is like no other."""
    values = column.values
    if column.is_number:
        rank = np.searchsorted(np.sort(values), values) / len(values)
        width = 0.5 / len(values) ** (1 / 3)
        similarity = np.exp(-(((rank[:, None] - rank) / width) ** 2))
    else:
        similarity = (values[:, None] == values).astype(float)
    similarity[np.isnan(values)] = 0
    similarity[:, np.isnan(values)] = 0
    np.fill_diagonal(similarity, 0)
    return similarity


def _by_clusters(n_rows: int) -> Judge:
    """The best silhouette that k-means reaches, for k from 2 to 6."""
    rows = sample_rows(n_rows, _SAMPLE_ROWS // 2)

    def judge(first: Column, second: Column) -> float:
        points = np.column_stack([first.values[rows], second.values[rows]])
        points = points[~np.isnan(points).any(axis=1)]
        sizes = range(2, min(7, len(np.unique(points, axis=0))))
        # Any column with few values falls into perfect clusters, which says nothing.
        if not sizes or _has_few_values(first) or _has_few_values(second):
            return 0.0
        points = StandardScaler().fit_transform(points)
        with progress.watch():
            found = [KMeans(k, n_init=3, random_state=0).fit_predict(points) for k in sizes]
        # Splitting off a few outliers scores well too.
        fair = [labels for labels in found if np.bincount(labels).min() >= 0.05 * len(labels)]
        return max((silhouette_score(points, labels) for labels in fair), default=0.0)

    return judge
