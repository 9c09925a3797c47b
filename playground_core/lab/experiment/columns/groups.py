"""Finds the column that says which rows are repeated measures of one patient, customer or thing."""

import numpy as np

from playground_core.lab.catalogue.data.source import HOMEWORK_ROWS
from playground_core.lab.experiment.columns.identifiers import (
    MIN_ENTITIES,
    is_almost_empty,
    names_an_entity,
)
from playground_core.lab.experiment.columns.pairs import sample_rows
from playground_core.lab.experiment.columns.strength import explained_share
from playground_core.lab.experiment.tables.table import Column, Table
from playground_core.validation.checks import Floats, Ints

# If more of the rows than this have an id of their own, the repeats are accidents.
_MAX_DISTINCT_SHARE = 0.9
# Without a telling name, the groups must explain this share of the other columns' variance.
_ALIKE = 0.5
_MAX_CHECKED_ROWS, _MAX_CHECKED_COLUMNS = 20_000, 30


def find_groups(table: Table, target: str) -> Column | None:
    """The column whose name says so, or else one whose rows are much alike within each value."""
    if len(table) <= HOMEWORK_ROWS:
        return None
    return table.remembered("groups", target, lambda: _find_groups(table, target))


def _find_groups(table: Table, target: str) -> Column | None:
    able = [column for column in table if column.name != target and _could_be_groups(column)]
    if named := [column for column in able if names_an_entity(column.name)]:
        return min(named, key=lambda column: column.n_distinct)  # The widest groups.
    rows = sample_rows(len(table), _MAX_CHECKED_ROWS)
    others = [c for c in table if c.name != target and c.is_number and not c.origin]
    ranks = {c.name: _ranks(c.values[rows]) for c in others[:_MAX_CHECKED_COLUMNS]}
    likeness = {
        column.name: _likeness(column.take(rows), ranks)
        for column in able[:_MAX_CHECKED_COLUMNS]
        if 2 * column.n_distinct <= column.filled
    }
    best = max(likeness, key=likeness.__getitem__, default=None)
    return table[best] if best is not None and likeness[best] >= _ALIKE else None


def _could_be_groups(column: Column) -> bool:
    is_code = column.is_whole and not column.origin and not is_almost_empty(column)
    return is_code and MIN_ENTITIES <= column.n_distinct <= _MAX_DISTINCT_SHARE * column.filled


def _ranks(values: Floats) -> Floats:
    return np.searchsorted(np.sort(values), values).astype(float)[:, None]


def _likeness(column: Column, ranks: dict[str, Floats]) -> float:
    """How much more alike the rows of one value are than those of neighbouring values.

    Cars of equal horsepower are alike too, but so are cars of nearly equal horsepower.
    """
    groups: Ints = np.unique(column.values, return_inverse=True)[1]
    counts, shares = np.bincount(groups), []
    for name, values in ranks.items():
        if name != column.name:
            means = np.bincount(groups, values[:, 0]) / counts
            trend = autocorrelation(means) if column.is_number else 0.0
            shares.append(explained_share(values, groups) - max(trend, 0.0))
    return float(np.mean(shares)) if len(shares) >= 2 else 0.0


def autocorrelation(values: Floats) -> float:
    """The correlation of each value with the one before it."""
    if not np.ptp(values):
        return 0.0
    centred = (values - values.mean()) / np.ptp(values)
    return float(centred[1:] @ centred[:-1] / (centred @ centred))
