"""Numeric and text columns in the one form that the tree engine reads."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from playground_core import checks
from playground_core.checks import Array, Bools, Floats, Ints
from playground_core.columns import category_codes, spelt_number
from playground_core.refusal import Refusal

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
        values[index] = column if known is None else category_codes(column, known)
    return Table(values, categories)


def as_numbers(texts: Array, name: str) -> Floats:
    numbers = np.array(list(map(spelt_number, texts.tolist())))
    if np.isnan(numbers).any():
        text = str(texts[np.isnan(numbers).argmax()])
        raise Refusal(f"{name} held numbers in the fit, but now holds text ({text!r}).")
    return checks.finite_floats(numbers, name)
