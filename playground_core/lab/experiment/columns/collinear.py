"""Finds numeric features that nearly determine each other, as centimetres and inches do."""

import numpy as np

from playground_core.lab.experiment.columns.pairs import sample_rows
from playground_core.lab.experiment.tables.table import Column
from playground_core.validation.checks import Floats, Ints

# The variance inflation factor, 1 / (1 − R²), of a column that the others give with R² = 0.98.
_MAX_INFLATION = 50
# A column takes part in another's regression if its standardised slope is above this.
_MIN_SLOPE = 0.1
# With fewer rows for each column, some columns determine others by chance.
_ROWS_EACH = 3
_MAX_ROWS = 3000


def collinear_groups(columns: tuple[Column, ...], rows: Ints) -> list[list[int]]:
    """The columns' positions, grouped by near-collinearity on `rows`. Most groups have one."""
    rows = rows[sample_rows(len(rows), _MAX_ROWS)]
    taken = [column.take(rows) for column in columns]
    numbers = np.flatnonzero([c.is_number and c.n_distinct > 1 for c in taken])
    group = np.arange(len(columns))
    if len(numbers) > 1:
        for one, other in numbers[_linked_pairs([taken[at] for at in numbers])]:
            group[group == group[other]] = group[one]
    return [np.flatnonzero(group == label).tolist() for label in dict.fromkeys(group)]


def filled(column: Column) -> Floats:
    """The column's values, with the median in place of each missing one."""
    return np.nan_to_num(column.values, nan=column.typical())


def _linked_pairs(columns: list[Column]) -> Ints:
    X = np.array([(filled(c) - c.distinct[0]) / np.ptp(c.distinct) for c in columns])
    correlation = np.corrcoef(X)
    linked = correlation**2 > 1 - 1 / _MAX_INFLATION
    if X.shape[1] >= _ROWS_EACH * len(X):
        # The inverse has each column's inflation on its diagonal, and its slopes in its row.
        inverse = np.linalg.inv(correlation + 1e-8 * np.eye(len(X)))
        inflation = np.diag(inverse)
        is_inflated = np.minimum.outer(inflation, inflation) > _MAX_INFLATION
        linked |= is_inflated & (np.abs(inverse) > _MIN_SLOPE * inflation[:, None])
    return np.argwhere(linked)
