"""Rows that are copies of each other, as opposed to rows that agree by chance."""

import numpy as np

from playground_core.lab.experiment.tables.table import Column, Table
from playground_core.validation.checks import Ints

# With fewer kinds of row than this, holding a kind out would hide the pattern itself.
_MIN_DISTINCT = 15
# Related columns agree more often than independent ones would, but seldom this much more.
_BEYOND_CHANCE = 10
_FEW_VALUES = 20


def originals(table: Table, target: str) -> Ints | None:
    """For each row, the first row that it is a copy of, or itself. None if there are no copies."""
    columns = [column for column in table if column.name == target or not _numbers_rows(column)]
    if any(len(column.distinct) == len(table) for column in columns):
        return None
    _, first, kind, counts = np.unique(
        fingerprints(columns), return_index=True, return_inverse=True, return_counts=True
    )
    if len(first) < _MIN_DISTINCT:
        return None
    chance = np.prod([_agreement(column) for column in columns if column.name != target])
    pairs, possible = (counts * (counts - 1.0)).sum(), len(table) * (len(table) - 1.0)
    return first[kind] if pairs > _BEYOND_CHANCE * chance * possible else None


def _numbers_rows(column: Column) -> bool:
    """An export gives each copy a serial number or a code of its own."""
    is_code = column.is_whole and not column.origin and not column.is_text
    return is_code and len(column.distinct) == column.filled


def fingerprints(columns: list[Column]) -> np.ndarray:
    """A 64-bit hash of each row."""
    hashes = np.zeros(len(columns[0].values), np.uint64)
    for column in columns:
        hashes ^= np.where(np.isnan(column.values), np.inf, column.values + 0.0).view(np.uint64)
        for _ in range(2):
            hashes ^= hashes >> np.uint64(32)
            hashes *= np.uint64(0x9E3779B97F4A7C15)
    return hashes


def _agreement(column: Column) -> float:
    """The chance that two unrelated rows have the same value."""
    if column.is_text:
        return 0.0
    shares = np.unique(column.values, return_counts=True)[1] / len(column.values)
    seen = column.distinct
    if not column.is_number or len(seen) <= _FEW_VALUES:
        return float(shares @ shares)
    # Copies make a column look coarser than it is. Its finest step says how many values it has.
    step = np.diff(seen).min()
    return float(shares @ shares * len(seen) * step / (np.ptp(seen) + step))
