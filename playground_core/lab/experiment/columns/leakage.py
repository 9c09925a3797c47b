"""Columns that give the target away, as one that is worked out from it or known only later does."""

from collections.abc import Iterable

import numpy as np

from playground_core import metrics
from playground_core.lab.experiment.columns.pairs import balanced_rows, sample_rows
from playground_core.lab.experiment.tables.table import Column
from playground_core.trees import DecisionTreeClassifier
from playground_core.validation.checks import Floats

# On fewer rows, or fewer in a class or a category, a column can be right by luck.
_MIN_ROWS = 31
_MIN_EACH = 5
_BALANCED_ACCURACY = 0.98
_R2 = 0.995


def leaking_columns(columns: Iterable[Column], target: Column) -> list[str]:
    """The names of those that predict it all but perfectly alone. Classes must be categories."""
    known = np.flatnonzero(~np.isnan(target.values))
    if not target.is_number:
        codes = target.values[known].astype(int)
        known = known[np.bincount(codes)[codes] >= _MIN_EACH]
    if len(known) < _MIN_ROWS or not np.ptp(target.values[known]):
        return []
    sample = sample_rows(len(known)) if target.is_number else balanced_rows(target.values[known])
    rows = known[sample]
    tells = _tells_amount if target.is_number else _tells_class
    return [
        column.name
        for column in columns
        if (column.is_number or _MIN_EACH * len(np.unique(column.values[rows])) <= len(rows))
        and tells(column.take(rows), target.values[rows])
    ]


def _tells_class(column: Column, truth: Floats) -> bool:
    """A tree with a leaf for each class, and one to spare. A gap is a value like any other."""
    places = np.nan_to_num(column.ranks(), nan=-1)[:, None]
    X = places if column.is_number else places.astype(str)
    tree = DecisionTreeClassifier(max_leaf_nodes=len(np.unique(truth)) + 1).fit(X, truth)
    return metrics.balanced_accuracy_score(truth, tree.predict(X)) >= _BALANCED_ACCURACY


def _tells_amount(column: Column, truth: Floats) -> bool:
    """By each category's mean, by a straight line, or by putting the rows in the same order."""
    known = ~np.isnan(column.values)
    values, truth = column.values[known], truth[known]
    if len(values) < _MIN_ROWS or not np.ptp(values) or not np.ptp(truth):
        return False
    if not column.is_number:
        _, codes = np.unique(values, return_inverse=True)
        means = np.bincount(codes, truth) / np.bincount(codes)
        return metrics.r2_score(truth, means[codes]) >= _R2
    ranks = [np.searchsorted(np.sort(part), part).astype(float) for part in (values, truth)]
    return any(
        np.corrcoef([(part - part.min()) / np.ptp(part) for part in pair])[0, 1] ** 2 >= _R2
        for pair in ((values, truth), ranks)
    )
