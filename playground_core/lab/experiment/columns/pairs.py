"""Which columns make the best picture: a quick score for each pair."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from playground_core.cluster import KMeans
from playground_core.lab.experiment.tables.table import Column
from playground_core.metrics import silhouette_score
from playground_core.preprocessing import StandardScaler
from playground_core.resources import progress
from playground_core.validation.checks import Floats, Ints

SAMPLE_ROWS = 400
SHORTLIST = 7
# A column with few values stacks its points, so it must predict clearly better to win.
_FEW_VALUES_HANDICAP = {"classify": 0.04, "cluster": 0.04, "regress": 0.3}
# A curve is easier to read than a coloured surface.
_SECOND_AXIS_HANDICAP = 0.1


@dataclass(frozen=True)
class Pair:
    """One or two column names. The score is (balanced) accuracy, R² or a silhouette, by task."""

    names: tuple[str, ...]
    score: float


def sample_rows(count: int) -> Ints:
    return np.sort(np.random.default_rng(0).permutation(count)[:SAMPLE_ROWS])


def balanced_rows(labels: Floats) -> Ints:
    """A sample in which no class has more than an even share of the room."""
    order, classes = np.random.default_rng(0).permutation(len(labels)), np.unique(labels)
    parts = [order[labels[order] == label][: SAMPLE_ROWS // len(classes)] for label in classes]
    return np.sort(np.concatenate(parts))


def rank_features(
    columns: Sequence[Column], task: str, target: Column | None, balanced: bool = False
) -> list[Pair]:
    """With `balanced`, a rare class counts for as much as a common one."""
    if not columns:
        return []
    if task == "cluster" or target is None:
        scored = _by_groups(columns)
    else:
        scored = _by_prediction(columns, target, task == "regress", balanced)
    few = {column.name for column in columns if not column.is_number or len(column.distinct) <= 10}

    def merit(pair: Pair) -> float:
        handicap = _FEW_VALUES_HANDICAP[task] * len(few.intersection(pair.names))
        return pair.score - handicap - _SECOND_AXIS_HANDICAP * len(pair.names)

    return sorted(scored, key=merit, reverse=True)


def _by_prediction(
    columns: Sequence[Column], target: Column, singles: bool, balanced: bool
) -> list[Pair]:
    """Predict each row from its look-alikes in those columns, leaving the row itself out."""
    known = np.flatnonzero(~np.isnan(target.values))
    rows = known[balanced_rows(target.values[known]) if balanced else sample_rows(len(known))]
    truth = target.values[rows]
    if not len(rows) or not np.ptp(truth):
        return []
    if target.is_number:
        answers = ((truth - truth.min()) / np.ptp(truth))[:, None]
    else:
        answers = (truth[:, None] == np.unique(truth)).astype(float)

    def judge(likeness: Floats) -> tuple[float, float]:
        """The share of variance explained, and the score to show."""
        guesses = (likeness @ answers + 0.05 * answers.mean(axis=0)) / (
            likeness.sum(axis=1, keepdims=True) + 0.05
        )
        explained = 1 - float(((answers - guesses) ** 2).mean() / answers.var(axis=0).mean())
        worth = 1 / answers.sum(axis=0) if balanced else np.ones(answers.shape[1])
        hits = (guesses * worth).argmax(axis=1) == answers.argmax(axis=1)
        right = float(np.average(hits, weights=worth[answers.argmax(axis=1)]))
        return explained, explained if target.is_number else right

    alone = {column.name: judge(_likeness(column, rows)) for column in columns}
    best = sorted(alone, key=alone.__getitem__, reverse=True)[:SHORTLIST]
    likeness = {c.name: _likeness(c, rows) for c in columns if c.name in best}
    pairs = [
        Pair((first, second), judge(likeness[first] * likeness[second])[1])
        for first, second in combinations(likeness, 2)
    ]
    return pairs + [Pair((name,), alone[name][1]) for name in best if singles]


def _likeness(column: Column, rows: Ints) -> Floats:
    """1 for two rows that agree in this column, falling to 0. A gap is like nothing."""
    values = column.values[rows]
    if column.is_number:
        rank = np.searchsorted(np.sort(values), values) / len(values)
        width = 0.5 / len(values) ** (1 / 3)
        likeness = np.exp(-(((rank[:, None] - rank) / width) ** 2))
    else:
        likeness = (values[:, None] == values).astype(float)
    likeness[np.isnan(values)] = 0
    likeness[:, np.isnan(values)] = 0
    np.fill_diagonal(likeness, 0)
    return likeness


def _by_groups(columns: Sequence[Column]) -> list[Pair]:
    """The best silhouette that k-means reaches, for k from 2 to 6."""
    numbers = [column for column in columns if column.is_number]
    spread = [column for column in numbers if len(column.distinct) > 10]
    rows = sample_rows(len(columns[0].values))[:: 2 if len(columns[0].values) > 300 else 1]
    pairs = []
    for first, second in combinations((spread if len(spread) > 1 else numbers)[:6], 2):
        points = np.column_stack([first.values[rows], second.values[rows]])
        points = points[~np.isnan(points).any(axis=1)]
        sizes = range(2, min(7, len(np.unique(points, axis=0))))
        if sizes:
            points = StandardScaler().fit_transform(points)
            with progress.watch():
                groups = [KMeans(k, n_init=3, random_state=0).fit_predict(points) for k in sizes]
            # Splitting off a few outliers scores well, and shows no groups.
            fair = [labels for labels in groups if np.bincount(labels).min() >= 0.05 * len(labels)]
            best = max((silhouette_score(points, labels) for labels in fair), default=0.0)
            pairs.append(Pair((first.name, second.name), best))
    return pairs
