"""A table of named columns in NumPy. Every cell is a float: a category is its position."""

import math
import re
import string
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from playground_core.formatting import show
from playground_core.lab.catalogue.numerals import parse_number
from playground_core.lab.catalogue.places import Cell, Edits
from playground_core.lab.experiment.tables.order import scale_order
from playground_core.lab.experiment.tables.references import reference_to, referenced_row, row_with
from playground_core.preprocessing.words import split_words
from playground_core.validation.checks import LARGEST_VALUE, Array, Floats, Ints, is_missing
from playground_core.validation.coded import decoded
from playground_core.validation.refusal import Refusal

MAX_CLASSES = 20
LETTERS = tuple(string.ascii_uppercase[:MAX_CLASSES])
_SECONDS_A_DAY = 86_400
_MAX_KEPT_DISTINCT = 2000
_MAX_DAYS = 10**7
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d)?)?")

Found = TypeVar("Found")


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    values: Floats
    categories: tuple[Any, ...] | None = None
    # For a date, the day that `values` count from.
    origin: str = ""
    # What the file wrote beside each number, such as "kg".
    unit: str = ""
    # Whether the categories stand in the order of a scale, and not of the alphabet.
    is_ordered: bool = False
    # "text" or "category", if the user has said which it is.
    declared: str = ""
    # A number that stood for a missing value, and the position of a row that had it.
    missing_code: tuple[float, int] | None = None

    @classmethod
    def of(cls, name: str, cells: Any) -> "Column":
        if isinstance(cells, np.ndarray) and cells.dtype.kind == "f":
            return cls(name, cells)
        cells = cells.tolist() if isinstance(cells, np.ndarray) else cells
        if not any(isinstance(cell, str) for cell in cells):
            return cls(name, np.array(cells, dtype=float))
        labels = sorted({as_text(cell) for cell in cells if not is_missing(cell)})
        # The brush starts with A, B and C, and C keeps its colour while nobody has drawn an A.
        if name == "class" and set(labels) <= set(LETTERS[: len(labels) + 2]):
            labels = list(LETTERS[: LETTERS.index(labels[-1]) + 1])
        return cls(name, np.empty(0), tuple(labels)).extended(cells).in_natural_order()

    def in_natural_order(self) -> "Column":
        order = scale_order(self.categories or ())
        if order is None or order == self.categories:
            return self
        return replace(self._reordered(order), is_ordered=True)

    def alphabetical(self) -> "Column":
        if not self.is_ordered:
            return self
        return replace(self._reordered(sorted(self.categories or ())), is_ordered=False)

    def _reordered(self, names: Sequence[str]) -> "Column":
        positions = np.array([*map(names.index, self.categories or ()), math.nan])
        values = positions[np.nan_to_num(self.values, nan=-1).astype(int)]
        return replace(self, values=values, categories=tuple(names))

    @property
    def is_number(self) -> bool:
        return self.categories is None

    @cached_property
    def is_text(self) -> bool:
        """Whether it holds sentences: several words in each cell, and many or mostly different."""
        if self.declared or not self.categories:
            return self.declared == "text"
        return len(self.categories) > min(self.filled / 2, MAX_CLASSES) and self.mean_words >= 3

    @cached_property
    def mean_words(self) -> float:
        """Words per category. In writing without spaces, two pairs of characters count as one."""
        names = self.categories or ("",)
        sample = [str(name)[:200] for name in names[:: len(names) // 200 + 1]]
        counts = [
            max(len(text.split()), 0 if text.isascii() else len(split_words(text)) / 2)
            for text in sample
        ]
        return float(np.mean(counts))

    @property
    def has_phrases(self) -> bool:
        """Whether it could be read as text, though it may be labels."""
        return self.mean_words >= 1.5

    @property
    def kind(self) -> str:
        if self.is_number:
            return "date" if self.origin else "number"
        return "text" if self.is_text else "category"

    @property
    def title(self) -> str:
        """The name, with the unit of its numbers unless the name has it already."""
        unit = f"days from {self.origin}" if self.origin else self.unit
        is_said = re.search(rf"(?<![^\W_]){re.escape(unit)}(?![^\W_])", self.name, re.IGNORECASE)
        return f"{self.name} ({unit})" if unit and not is_said else self.name

    @cached_property
    def filled(self) -> int:
        return int(np.count_nonzero(~np.isnan(self.values)))

    @property
    def distinct(self) -> Floats:
        """The sorted values. Many are not kept, as they would double a table's memory."""
        if (found := vars(self).get("_distinct")) is None:
            found = np.unique(self.values[~np.isnan(self.values)])
            if len(found) <= _MAX_KEPT_DISTINCT:
                vars(self)["_distinct"] = found
        return found

    @cached_property
    def n_distinct(self) -> int:
        return len(self.distinct)

    @cached_property
    def ends(self) -> Floats:
        """The lowest and the highest value."""
        return np.array([np.fmin.reduce(self.values), np.fmax.reduce(self.values)])

    @cached_property
    def is_whole(self) -> bool:
        return np.array_equal(self.values, np.round(self.values), equal_nan=True)

    @cached_property
    def is_nearly_constant(self) -> bool:
        return bool(np.count_nonzero(self.values == self.typical()) > 0.99 * self.filled)

    def ranks(self) -> Floats:
        """Each value's position among the distinct values. A missing value stays NaN."""
        return np.where(np.isnan(self.values), np.nan, np.searchsorted(self.distinct, self.values))

    def typical(self) -> float:
        """The median, or the commonest category."""
        known = self.values[~np.isnan(self.values)]
        if not len(known):
            return 0.0
        return float(
            np.median(known) if self.is_number else np.bincount(known.astype(int)).argmax()
        )

    def take(self, rows: Array) -> "Column":
        return replace(self, values=self.values[rows])

    def cells(self, values: Floats | None = None) -> Array:
        """The values as a model takes them: floats, or category names with None where missing."""
        return decoded(self.values if values is None else values, self.categories)

    def cell(self, value: float) -> Cell:
        if math.isnan(value):
            return None
        return float(value) if self.categories is None else self.categories[int(value)]

    def show(self, value: float, digits: int = 4) -> str:
        if math.isnan(value):
            return ""
        if self.origin and abs(value) < _MAX_DAYS:
            moment = np.datetime64(self.origin, "s") + np.timedelta64(
                round(value * _SECONDS_A_DAY), "s"
            )
            return str(moment).replace("T", " ").removesuffix(":00").removesuffix(" 00:00")
        return show(value, digits) if self.is_number else str(self.cell(value))

    def parse(self, text: str) -> float:
        """The value that a person or a link means by `text`."""
        if self.categories is not None:
            names = [str(category) for category in self.categories]
            if text not in names:
                raise Refusal(f"“{text}” is not a value of {self.name}.")
            return float(names.index(text))
        if self.origin and _ISO_DATE.fullmatch(text):
            return self._days_to(text)
        # In a column of percentages, 25% is 25.
        number = parse_number(text.strip().removesuffix("%") if "%" in self.title else text)
        if not abs(number) <= LARGEST_VALUE:
            raise Refusal(f"{self.title} needs a number, not “{text}”.")
        return number

    def _days_to(self, date: str) -> float:
        try:
            return float(
                (np.datetime64(date) - np.datetime64(self.origin)) / np.timedelta64(1, "D")
            )
        except ValueError as error:
            raise Refusal(f"“{date}” is not a date. Write it as year-month-day.") from error

    def without_code(self, code: float) -> "Column":
        """The column with a missing value wherever it has that number."""
        is_code = self.values == code
        found = (code, int(is_code.argmax())) if is_code.any() else None
        return replace(self, values=np.where(is_code, np.nan, self.values), missing_code=found)

    def resolved(self, cell: Cell) -> Cell:
        """The cell of this column that `cell` refers to, or `cell` itself if it is no reference."""
        row = referenced_row(cell)
        return cell if row is None or row >= len(self.values) else self.cell(self.values[row])

    def moved(self, edits: Edits) -> "Column":
        """The column with its dragged values. A move that no longer fits the table is ignored."""
        moves = [(at, cell) for at, name, cell in edits.moved if name == self.name]
        values = self.values.copy() if moves else self.values
        positions = {name: at for at, name in enumerate(self.categories or ())} if moves else {}
        for at, given in moves:
            cell = self.resolved(given)
            value = cell if self.is_number else positions.get(cell)
            if at < len(values) and isinstance(value, int | float):
                values[at] = value
        return replace(self, values=values) if moves else self

    def extended(self, cells: Sequence[Cell]) -> "Column":
        """The column with more rows. New categories come last, so the others keep their colours."""
        if self.categories is None:
            added = [math.nan if isinstance(cell, str | None) else cell for cell in cells]
            return replace(self, values=np.concatenate([self.values, added]))
        positions = {name: index for index, name in enumerate(self.categories)}
        added = [
            math.nan if is_missing(cell) else positions.setdefault(as_text(cell), len(positions))
            for cell in cells
        ]
        return replace(
            self, values=np.concatenate([self.values, added]), categories=tuple(positions)
        )


def as_text(cell: Any) -> str:
    return cell if isinstance(cell, str) else repr(float(cell)).removesuffix(".0")


@dataclass(frozen=True, eq=False)
class Table:
    columns: tuple[Column, ...]
    # The last `n_drawn` rows were drawn or typed. Erased rows stay, so that no position changes.
    n_drawn: int = 0
    erased: tuple[int, ...] = ()
    # The table before any of its own rows were dragged, if any were.
    unmoved: "Table | None" = None
    # The rows that the filter leaves out. They are among `erased` too.
    filtered_out: tuple[int, ...] = ()

    @classmethod
    def of(cls, columns: Mapping[str, Any]) -> "Table":
        return cls(tuple(Column.of(name, cells) for name, cells in columns.items()))

    @cached_property
    def by_name(self) -> dict[str, Column]:
        return {column.name: column for column in self.columns}

    @cached_property
    def passing_rows(self) -> Ints:
        """The positions of the rows that pass the filter, erased or not."""
        return np.delete(np.arange(len(self)), self.filtered_out)

    @property
    def passing(self) -> "Table":
        """Only `passing_rows`, for whatever learns about the table from its columns."""
        if not self.filtered_out:
            return self
        columns = (column.take(self.passing_rows) for column in self)
        return self.remembered("passing", None, lambda: Table(tuple(columns), self.n_drawn))

    def remembered(self, name: str, key: Hashable, find: Callable[[], Found]) -> Found:
        """`find()`, kept with the table until that name is asked for with another key."""
        kept = vars(self).setdefault("_found", {})
        if (last := kept.get(name)) is None or last[0] != key:
            last = kept[name] = key, find()
        return last[1]

    def __getitem__(self, name: str) -> Column:
        return self.by_name[name]

    def __iter__(self) -> Iterator[Column]:
        return iter(self.columns)

    def __len__(self) -> int:
        return len(self.columns[0].values) if self.columns else 0

    def reference(self, name: str, cell: Cell, preferred: int | None = None) -> str | None:
        """A reference to one of the table's own rows that had this cell before any was dragged."""
        column = (self.unmoved or self)[name]
        if column.categories is not None:
            cell = column.categories.index(cell) if cell in column.categories else None
        if not isinstance(cell, int | float):
            return None
        row = row_with(column.values[: len(self) - self.n_drawn], cell, preferred)
        return None if row is None else reference_to(row)

    def declaring(self, types: Mapping[str, str]) -> "Table":
        """The table with its columns marked as text or as categories, as the user has set them."""
        columns = (
            column if column.is_number else replace(column, declared=types.get(column.name, ""))
            for column in self
        )
        return replace(self, columns=tuple(columns))

    def edited(self, edits: Edits) -> "Table":
        if not edits:
            return self
        added = {name: [row[at] for row in edits.rows] for at, name in enumerate(edits.columns)}
        if self.columns:
            missing = [None] * len(edits.rows)
            columns = tuple(
                column.extended(list(map(column.resolved, added.get(column.name, missing))))
                for column in self
            )
        else:
            columns = Table.of(added).columns
        table = Table(columns, len(edits.rows), edits.erased)
        if not edits.moved:
            return table
        return replace(table, columns=tuple(c.moved(edits) for c in columns), unmoved=table)
