"""Reads tables with numeric and text columns, so that a value means the same in any dtype."""

import math
from typing import Any

import numpy as np

from playground_core.validation import checks
from playground_core.validation.checks import Array, Bools, Floats, Ints
from playground_core.validation.refusal import Refusal

UNSEEN = -1
_TRUTHS = {"True": 1.0, "False": 0.0}
# 10²² is the largest power of ten that a float holds exactly.
_MAX_DECIMALS = 22


def check_columns(X: Any, name: str = "X", with_missing: bool = False) -> list[Array]:
    """Each column as str if it has any text, and else as finite numbers.

    Numbers are float64, but booleans and narrower floats keep their dtype. If `with_missing`, each
    missing value is replaced by a placeholder from its column. `find_missing` locates them.
    """
    table = checks.as_table(X, name)
    missing = find_missing(table) if with_missing else np.array(False)
    # As one array, a data frame's columns would all take the widest dtype among them.
    is_mixed = hasattr(X, "iloc") and len(set(map(str, X.dtypes))) > 1
    if not (is_mixed or missing.any()) and (table.dtype.kind in "iu" or table.dtype == np.float64):
        return list(checks.finite_floats(table, name).T)
    columns = [np.asarray(X.iloc[:, at]) for at in range(X.shape[1])] if is_mixed else table.T
    if missing.any():
        columns = list(map(_with_placeholders, columns, missing.T))
    return [
        _check_column(column, checks.column_label(X, at, name)) for at, column in enumerate(columns)
    ]


def find_missing(table: Array) -> Bools:
    """Where a cell is None, NaN or one of pandas' missing values."""
    if table.dtype.kind == "O":
        return np.frompyfunc(checks.is_missing, 1, 1)(table).astype(bool)
    return np.isnan(table) if table.dtype.kind == "f" else np.zeros(table.shape, bool)


def _with_placeholders(column: Array, missing: Bools) -> Array:
    if missing.all():
        return np.zeros(len(column))
    return column[np.where(missing, missing.argmin(), np.arange(len(column)))]


def _check_column(column: Array, name: str) -> Array:
    if column.dtype.kind in "US":
        return column.astype(str)
    if column.dtype.kind in "OT":
        column = column.astype(object, copy=False)
        kinds = set(map(type, column))
        if kinds == {str}:
            return column.astype(str)
        # pd.cut labels its bins with intervals.
        if any(issubclass(kind, str) or kind.__name__ == "Interval" for kind in kinds):
            checks.check_vector(column, name)
            return np.array(list(map(category_name, column)))
        if kinds <= {bool, np.bool_}:
            return column.astype(bool)
        if kinds in ({np.float32}, {np.float16}):
            column = column.astype(kinds.pop())
    floats = checks.finite_floats(column, name)
    return column if column.dtype.kind == "b" or is_narrow(column) else floats


def is_narrow(column: Array) -> bool:
    return column.dtype.kind == "f" and column.dtype.itemsize < 8


def is_widened(column: Array) -> bool:
    """Whether these float64s were once float32s, so that a float32 query needs no rounding."""
    with np.errstate(over="ignore"):
        return column.dtype == np.float64 and bool((column.astype(np.float32) == column).all())


def widen(column: Array, known: Array | None = None) -> Floats:
    """Narrow floats as the values that they were rounded from: 0.1, not 0.10000000149.

    That is a `known` value if one rounds to it, and else the short decimal that does.
    """
    wide = exact = column.astype(np.float64)
    magnitude = np.floor(np.log10(np.where(exact == 0, 1, np.abs(exact))))
    sure_digits = np.finfo(column.dtype).precision
    with np.errstate(over="ignore"):
        for digits in (sure_digits + 1, sure_digits):
            scale = 10 ** np.clip(digits - 1 - magnitude, 0, _MAX_DECIMALS)
            decimal = np.rint(exact * scale) / scale
            wide = np.where(decimal.astype(column.dtype) == column, decimal, wide)
        if known is None or known.dtype.kind != "f" or not len(known):
            return wide
        place = _positions(column, known.astype(column.dtype))
    return np.where((place == UNSEEN) | np.isin(wide, known), wide, known[place])


def category_name(value: Any) -> str:
    """A category as it was typed: 2, not 2.0."""
    if isinstance(value, float | np.floating):
        return str(value + 0).removesuffix(".0")
    return str(value)


def parsed_number(text: str) -> float:
    """The number in a text, 1 for "True" and 0 for "False", or else NaN."""
    try:
        return _TRUTHS[text] if text in _TRUTHS else float(text)
    except ValueError:
        return math.nan


def as_numbers(column: Array, X: Any, at: int) -> Array:
    """A column of X as numbers, for a feature that was numeric in training."""
    if column.dtype.kind != "U":
        return column
    name, numbers = checks.column_label(X, at), _parsed_numbers(column)
    if np.isnan(numbers).any():
        text = str(column[np.isnan(numbers).argmax()])
        raise Refusal(f"{name} held numbers in training, but now holds text ({text!r}).")
    return checks.finite_floats(numbers, name)


def category_codes(column: Array, categories: Array) -> Ints:
    """Each cell's position among `categories`, or UNSEEN."""
    if (column.dtype.kind == "U") == (categories.dtype.kind == "U"):
        return _positions(column, categories)
    # A few rows of a column such as 1, 2, "3+" may hold only numbers.
    return _positions(_parsed_numbers(column), _parsed_numbers(categories))


def _parsed_numbers(column: Array) -> Floats:
    if column.dtype.kind != "U":
        return column.astype(np.float64)
    texts, codes = np.unique(column, return_inverse=True)
    return np.array(list(map(parsed_number, texts.tolist())))[codes]


def _positions(column: Array, known: Array) -> Ints:
    order = np.argsort(known, kind="stable")
    place = order[known[order].searchsorted(column).clip(max=len(known) - 1)]
    return np.where(known[place] == column, place, UNSEEN)
