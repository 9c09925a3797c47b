"""Rows that are duplicates of each other, as opposed to rows that agree by chance."""

import numpy as np

from playground_core.lab.experiment.tables.table import Column, Table
from playground_core.validation.checks import Floats, Ints

# With fewer kinds of row than this, holding a kind out would hide the pattern itself.
_MIN_DISTINCT = 15
# Related columns agree more often than independent ones would, but seldom this much more.
_BEYOND_CHANCE = 10
_FEW_VALUES = 20
# A row is isolated if the rows that nearly equal it suggest under this many chance repeats.
_ISOLATED = 0.2
# Chance seldom repeats this many isolated rows, if they are also this share of them.
_MANY_ISOLATED, _SHARE_OF_ISOLATED = 10, 0.1


def originals(table: Table, target: str) -> Ints | None:
    """For each row, the first row that it duplicates, or itself. None if no row is a duplicate."""
    columns = [column for column in table if column.name == target or not _numbers_rows(column)]
    if any(column.n_distinct == len(table) for column in columns):
        return None
    _, first, kind, counts = np.unique(
        fingerprints(columns), return_index=True, return_inverse=True, return_counts=True
    )
    if len(first) < _MIN_DISTINCT:
        return None
    chance = np.prod([_agreement(column) for column in columns if column.name != target])
    pairs, possible = (counts * (counts - 1.0)).sum(), len(table) * (len(table) - 1.0)
    if pairs <= _BEYOND_CHANCE * chance * possible:
        return None
    is_isolated = _chance_repeats(columns, target, first, counts) < _ISOLATED
    repeats = counts[is_isolated] - 1
    are_most = 2 * repeats.sum() > (counts - 1).sum()
    are_many = np.count_nonzero(repeats) >= max(_MANY_ISOLATED, _SHARE_OF_ISOLATED * len(repeats))
    return first[kind] if are_most or are_many else None


def _chance_repeats(columns: list[Column], target: str, first: Ints, counts: Ints) -> Floats:
    """How often chance would repeat each row in `first`, judged by the rows one cell away from it.

    People who give related answers often agree in all of them, but also in all but one. A
    duplicated record has no such neighbours.
    """
    salts = np.random.default_rng(0).integers(2**63, size=len(columns), dtype=np.uint64) * 2 + 1

    def term(at: int) -> np.ndarray:
        return fingerprints([columns[at].take(first)]) * salts[at]

    # The hash is a sum, so that one subtraction leaves a column out.
    whole, expected = sum(map(term, range(len(columns)))), np.zeros(len(first))
    for at, column in enumerate(columns):
        if column.name != target and 0 < (agreement := _agreement(column)) < 1:
            alike = np.unique(whole - term(at), return_inverse=True)[1]
            neighbours = np.bincount(alike, counts)[alike] - counts
            expected += neighbours * agreement / (1 - agreement)
    return expected


def _numbers_rows(column: Column) -> bool:
    """An export gives each duplicate a serial number or a code of its own."""
    is_code = column.is_whole and not column.origin and not column.is_text
    return is_code and column.n_distinct == column.filled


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
    values, counts = np.unique(column.values, return_counts=True)
    shares, seen = counts / len(column.values), values[~np.isnan(values)]
    if not column.is_number or len(seen) <= _FEW_VALUES:
        return float(shares @ shares)
    # Duplicates make a column look coarser than it is. Its finest step says how many values it has.
    step = np.diff(seen).min()
    return float(shares @ shares * len(seen) * step / (np.ptp(seen) + step))
