"""Numeric and text columns in the one form that the tree engine reads."""

import contextlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from playground_core import checks
from playground_core.checks import Array, Bools, Floats, Ints
from playground_core.refusal import Refusal

UNSEEN = -1

# For each column, its sorted categories, or None if it is numeric.
Categories = list[Array | None]


@dataclass(frozen=True)
class Table:
    """`values` is shaped (features, rows). A text cell holds the position of its category."""

    values: Floats
    categories: Categories

    @property
    def n_rows(self) -> int:
        return self.values.shape[1]

    @cached_property
    def n_categories(self) -> Ints:
        return np.array([0 if names is None else len(names) for names in self.categories])

    @cached_property
    def is_text(self) -> Bools:
        return self.n_categories > 0

    @cached_property
    def has_text(self) -> bool:
        return any(names is not None for names in self.categories)

    @cached_property
    def ranks(self) -> Ints:
        """Each value's place in its column. Equal values share a place."""
        ranks = np.zeros(self.values.shape, np.intp)
        for feature, order in enumerate(self.values.argsort()):
            ascending = self.values[feature][order]
            ranks[feature][order[1:]] = (ascending[1:] > ascending[:-1]).cumsum()
        return ranks

    def cells(self, features: Ints, rows: Ints) -> Floats:
        return self.values.take(features * self.n_rows + rows)

    def take(self, rows: Array) -> "Table":
        return Table(np.ascontiguousarray(self.values[:, rows]), self.categories)


def learn_table(columns: list[Array]) -> Table:
    categories = [np.unique(column) if column.dtype.kind == "U" else None for column in columns]
    return encode_table(columns, categories)


def encode_table(columns: list[Array], categories: Categories) -> Table:
    values = np.empty((len(columns), len(columns[0])))
    for index, (column, known) in enumerate(zip(columns, categories, strict=True)):
        if known is not None:
            values[index] = _positions(column, known)
        elif column.dtype.kind == "U":
            values[index] = _as_numbers(column, index)
        else:
            values[index] = column
    return Table(values, categories)


def _as_numbers(column: Array, index: int) -> Floats:
    try:
        numbers = column.astype(np.float64)
    except ValueError as error:
        raise Refusal(
            f"Column {index + 1} of X held numbers in the fit, but now holds text ({error})."
        ) from error
    return checks.finite_floats(numbers, "X")


def _positions(column: Array, known: Array) -> Ints:
    if column.dtype.kind == "U":
        place = known.searchsorted(column).clip(max=len(known) - 1)
        return np.where(known[place] == column, place, UNSEEN)
    # A few rows of a column such as 1, 2, "3+" may hold only numbers.
    position = {}
    for place_of_name, name in enumerate(known.tolist()):
        with contextlib.suppress(ValueError):
            position[float(name)] = place_of_name
    return np.array([position.get(cell, UNSEEN) for cell in column.tolist()])
