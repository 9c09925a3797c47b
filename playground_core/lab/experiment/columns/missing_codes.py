"""Numbers that stand for a missing value, such as −200 from a sensor that has failed."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from playground_core.lab.catalogue.numerals import parse_number
from playground_core.lab.experiment.tables.references import reference_to
from playground_core.lab.experiment.tables.table import Column, Table

_MIN_DISTINCT = 20
_MIN_ZEROS = 3
# A zero is doubtful if the next value is this many times further than values there usually are.
_FAR = 5
# A long tail ends over this many times the median, and a cap within this many times that end.
_TAIL = 3

Codes = dict[str, float]


def _far_values(table: Table) -> Codes:
    """By column name, a value that looks like a code and lies far from the others."""
    from playground_core.io.numbers import likely_missing_code

    def find() -> Codes:
        numbers = [column for column in table if column.is_number and column.filled]
        found = {c.name: likely_missing_code(c.values) for c in numbers if not c.origin}
        return {name: code for name, code in found.items() if code is not None}

    return table.remembered("codes", None, find)


def likely_codes(table: Table) -> Codes:
    """By column name, a code that must mean missing."""
    far = _far_values(table)
    return {name: code for name, code in far.items() if not _may_be_a_cap(table[name], code)}


def _may_be_a_cap(column: Column, code: float) -> bool:
    """Whether a long tail reaches towards the code, as incomes do towards “99,999 or more”."""
    top = column.distinct[-2]
    return bool(0 < code < _TAIL * top and top > _TAIL * np.nanmedian(column.values))


def _has_doubtful_zeros(column: Column) -> bool:
    """Whether 0 may mean missing, as a blood pressure of 0 does. The user decides."""
    values = column.distinct
    if not column.is_number or column.origin or len(values) < _MIN_DISTINCT or values[0] != 0:
        return False
    n_zeros = np.count_nonzero(column.values == 0)
    is_far = values[1] >= _FAR * np.median(np.diff(values[1:_MIN_DISTINCT]))
    return bool(is_far and _MIN_ZEROS <= n_zeros <= column.filled / 2)


def read_codes(given: Sequence[str] | None, table: Table) -> Codes:
    """The codes in the setting `data.missing`, or the likely ones if it was never chosen."""
    if given is None:
        return likely_codes(table)
    codes = {}
    for name, text in zip(given[::2], given[1::2], strict=False):
        if name in table.by_name and table[name].is_number:
            cell = table[name].resolved(text)
            codes[name] = parse_number(cell) if isinstance(cell, str) else cell
    return {name: code for name, code in codes.items() if code is not None and np.isfinite(code)}


def possible_codes(table: Table, given: Sequence[str] | None) -> Codes:
    """Those that Set up asks about: far values, doubtful zeros and any that are given."""
    zeros = {column.name: 0.0 for column in table if _has_doubtful_zeros(column)}
    codes = zeros | _far_values(table) | read_codes(given, table)
    return {name: codes[name] for name in table.by_name if name in codes}


def without_codes(table: Table, codes: Codes) -> Table:
    """The table with a missing value in place of each code."""
    columns = (c.without_code(codes[c.name]) if c.name in codes else c for c in table)
    return replace(table, columns=tuple(columns)) if codes else table


def codes_setting(table: Table, more: Codes | None = None) -> tuple[str, ...]:
    """The value of `data.missing` for the codes that are already out of the table, and `more`.

    A code is a cell of the file, so it is written as a reference to a row that has it.
    """
    columns = without_codes(table, more or {})
    pairs = [(c.name, reference_to(c.missing_code[1])) for c in columns if c.missing_code]
    return tuple(part for pair in pairs for part in pair)
