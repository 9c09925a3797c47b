"""How the target changes with one column, and how strongly."""

from dataclasses import dataclass

import numpy as np

from playground_core.lab.experiment.tables.table import Column
from playground_core.resources import progress
from playground_core.validation.checks import Floats, Ints

MAX_BINS = 10
_MIN_ROWS_PER_BIN = 8


@dataclass(frozen=True, eq=False)
class Relation:
    """The target within each bin of a column. Rows with a missing value are the last bin."""

    # For each bin: a value from it (NaN for the missing ones), and its number of rows.
    values: Floats
    counts: Ints
    # Shaped (bins, outputs): the mean of a numeric target, or the share of each class.
    means: Floats
    # The share of the target's variance that the bins explain, less what chance would: 0 to 1.
    strength: float


def as_outputs(target: Column) -> Floats:
    """A numeric target as one column, or classes as a 0-or-1 column for each."""
    if target.categories is None:
        return target.values[:, None]
    return (target.values[:, None] == np.arange(len(target.categories))).astype(float)


def binned(column: Column) -> Floats:
    """Each row's category or, for numbers with many values, the top of its quantile bin."""
    count = int(np.clip(column.filled // _MIN_ROWS_PER_BIN, 2, MAX_BINS))
    if not column.is_number or column.n_distinct <= count:
        return column.values
    tops = np.nanquantile(column.values, np.linspace(0, 1, count + 1)[1:], method="lower")
    return np.append(tops, np.nan)[np.searchsorted(tops, column.values)]


def relation(column: Column, outputs: Floats) -> Relation:
    """`outputs` is the target from `as_outputs`, on the same rows, with none missing."""
    progress.checkpoint(0)  # A wide table has a thousand columns to go through.
    values, bins, counts = np.unique(binned(column), return_inverse=True, return_counts=True)
    means = np.column_stack([np.bincount(bins, output) / counts for output in outputs.T])
    return Relation(values, counts, means, max(explained_share(outputs, bins), 0.0))


def explained_share(outputs: Floats, groups: Ints) -> float:
    """The adjusted R² of predicting each row by its group's mean. It is 0 if that is undefined."""
    counts = np.bincount(groups)
    n_rows, n_groups = len(groups), np.count_nonzero(counts)
    if n_rows <= n_groups or not (size := np.ptp(outputs, axis=0).max()):
        return 0.0
    centred = (outputs - outputs.mean(axis=0)) / size
    sums = np.array([np.bincount(groups, output) for output in centred.T])
    total, between = (centred**2).sum(), (sums**2 / np.maximum(counts, 1)).sum()
    return float(1 - (total - between) / (n_rows - n_groups) / (total / (n_rows - 1)))
