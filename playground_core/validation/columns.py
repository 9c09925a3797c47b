"""Reads tables with numeric and text columns, so that a value means the same in any dtype."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np

from playground_core.validation import checks
from playground_core.validation.checks import Array, Bools, Floats, Ints
from playground_core.validation.coded import CodedTable
from playground_core.validation.refusal import Refusal

UNSEEN = -1
_TRUTHS = {"True": 1.0, "False": 0.0}
# 10²² is the largest power of ten that a float holds exactly.
_MAX_DECIMALS = 22


@dataclass(frozen=True, eq=False)
class TextColumn:
    """The distinct texts in sorted order, and each row's position among them."""

    texts: Array
    codes: Ints

    @property
    def dtype(self) -> np.dtype:
        return self.texts.dtype

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Any) -> Any:
        return self.texts[self.codes[rows]]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.asarray(self[:], dtype)

    def tobytes(self) -> bytes:
        return self.codes.tobytes() + repr(self.texts.tolist()).encode()


def check_columns(X: Any, name: str = "X", with_missing: bool = False) -> list[Any]:
    """Each column as a `TextColumn` if it has any text, and else as finite numbers.

    Numbers are float64, but booleans and narrower floats keep their dtype. If `with_missing`, each
    missing value is replaced by a placeholder from its column. `find_missing` locates them.
    """
    table = checks.as_table(X, name)
    missing = find_missing(table) if with_missing else np.array(False)
    is_plain = table.dtype.kind in "iu" or table.dtype == np.float64
    if is_plain and not (_has_several_dtypes(X) or missing.any()):
        return list(checks.finite_floats(table, name).T)
    is_coded, checked = isinstance(table, CodedTable), []
    for at, column in enumerate(table.values.T if is_coded else _columns(X, table)):
        label, categories = checks.column_label(X, at, name), is_coded and table.categories[at]
        if with_missing and (unknown := missing[:, at]).any():
            if unknown.all():
                column, categories = np.zeros(len(column)), None
            else:
                column = column[np.where(unknown, unknown.argmin(), np.arange(len(column)))]
        checked.append(
            _check_codes(column, categories, label) if categories else _check_column(column, label)
        )
    return checked


def _has_several_dtypes(X: Any) -> bool:
    return hasattr(X, "iloc") and len(set(map(str, X.dtypes))) > 1


def _columns(X: Any, table: Array) -> Any:
    # As one array, a data frame's columns would all take the widest dtype among them.
    if _has_several_dtypes(X):
        return [np.asarray(X.iloc[:, at]) for at in range(X.shape[1])]
    return table.T


def find_missing(table: Array | CodedTable) -> Bools:
    """Where a cell is None, NaN or one of pandas' missing values."""
    if isinstance(table, CodedTable):
        return np.isnan(table.values)
    if table.dtype.kind == "O":
        return np.frompyfunc(checks.is_missing, 1, 1)(table).astype(bool)
    return np.isnan(table) if table.dtype.kind == "f" else np.zeros(table.shape, bool)


def _check_codes(codes: Floats, categories: Sequence[Any], name: str) -> Any:
    """Checks each category that the rows have once, and not once for each row."""
    whole = checks.finite_floats(codes, name).astype(np.intp)
    is_used = np.bincount(whole) > 0
    used = _check_column(np.array(list(compress(categories, is_used)), object), name)
    places = (is_used.cumsum() - 1)[whole]
    return TextColumn(used.texts, used.codes[places]) if used.dtype.kind == "U" else used[places]


def _check_column(column: Array, name: str) -> Any:
    if column.dtype.kind in "US":
        return TextColumn(*checks.encode_labels(column.astype(str)))
    if column.dtype.kind in "OT":
        column = column.astype(object, copy=False)
        kinds = set(map(type, column))
        if kinds == {str}:
            texts, codes = checks.encode_labels(column)
            # NumPy drops a text's trailing nulls, which can make two of them equal.
            texts, places = checks.encode_labels(texts.astype(str))
            return TextColumn(texts, places[codes])
        # pd.cut labels its bins with intervals.
        if any(issubclass(kind, str) or kind.__name__ == "Interval" for kind in kinds):
            checks.check_vector(column, name)
            return _check_column(np.array(list(map(category_name, column))), name)
        if kinds <= {bool, np.bool_}:
            return column.astype(bool)
        if kinds in ({np.float32}, {np.float16}):
            column = column.astype(kinds.pop())
    floats = checks.finite_floats(column, name)
    return column if column.dtype.kind == "b" or is_narrow(column) else floats


def categories_of(column: Any) -> Array:
    """A checked column's distinct values, in sorted order."""
    return column.texts if isinstance(column, TextColumn) else np.unique(column)


def as_coded(X: Any, numeric: Sequence[bool]) -> CodedTable:
    """The table with codes in each column that is not `numeric`."""
    if isinstance(X, CodedTable):
        return X
    if all(numeric):
        return CodedTable(np.asarray(X, float), [None] * len(numeric))
    values, categories = np.empty(np.shape(X)), list[Any]()
    for at, column in enumerate(_columns(X, checks.as_table(X))):
        if numeric[at]:
            values[:, at], found = column, None
        else:
            cells = column.tolist()
            found = [cell for cell in dict.fromkeys(cells) if not checks.is_missing(cell)]
            code_of = {cell: code for code, cell in enumerate(found)}
            values[:, at] = np.array(list(map(code_of.get, cells)), float)
        categories.append(found)
    return CodedTable(values, categories, getattr(X, "columns", None))


def coded_if_exact(X: Any) -> Any:
    """X as a coded table if it has categories and nothing would be lost, and else X itself."""
    if isinstance(X, CodedTable) or getattr(X, "ndim", None) != 2:
        return X
    if (table := checks.as_table(X)).dtype.kind not in "OU":
        return X
    numeric = []
    for column in _columns(X, table):
        kinds = set(map(type, column)) if column.dtype.kind == "O" else {column.dtype.type}
        numeric.append(kinds <= {float, int, np.float64, np.int64})
        if not (numeric[-1] or kinds <= {str, np.str_} or kinds <= {bool, np.bool_}):
            known = column[~find_missing(column)]
            if set(map(type, known)) != {str}:
                return X
    return X if all(numeric) else as_coded(X, numeric)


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


def category_codes(column: Array | TextColumn, categories: Array) -> Ints:
    """Each cell's position among `categories`, or UNSEEN."""
    if isinstance(column, TextColumn):
        return category_codes(column.texts, categories)[column.codes]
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
