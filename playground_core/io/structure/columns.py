"""Chooses which of the grid's columns the table keeps, and names them."""

import re
from dataclasses import dataclass, replace
from itertools import count

import numpy as np
import pyarrow as pa

from playground_core.explanation.phrases import counted
from playground_core.io import limits
from playground_core.io.grid import Grid, lengths, matches
from playground_core.io.notes import Notes, quote, quoted
from playground_core.io.overrides import Overrides
from playground_core.io.structure.layout import Layout
from playground_core.validation.refusal import Refusal


@dataclass
class SourceColumn:
    name: str
    cells: pa.Array
    stored_numbers: np.ndarray | None
    type: str | None  # as the user set it, or else as the file declares it
    notes: Notes
    position: int  # in the grid
    has_declared_labels: bool  # if so, labels that are spelt alike are still different

    def note(self, remark: str, *values: object) -> None:
        said = f"Column {quote(self.name)} {remark.format(*values)}"
        self.notes.remarks.setdefault(remark, {})[self.name] = said


def take_columns(
    grid: Grid, layout: Layout, overrides: Overrides, notes: Notes
) -> list[SourceColumn]:
    """The named columns of the table's rows, without empty ones or an unnamed index."""
    rows = layout.rows
    unbroken = rows[-1] - rows[0] + 1 == len(rows)
    kept: list[SourceColumn] = []
    empty = []
    for position, name in enumerate(layout.names):
        cells = grid.columns.pop(0)
        cells = cells[rows[0] : rows[-1] + 1] if unbroken else cells.take(rows)
        name = name if name.strip(",;") else ""
        blank = r"\??" if grid.types else "" if name else "[,;]*"
        if not lengths(cells).any() or (blank and matches(cells, blank).all()):
            empty += [name] if name else []
        elif layout.header_row and not kept and len(layout.names) > 1 and _is_index(name, cells):
            notes.add("A first column with no name only numbers the rows, and was left out.")
        else:
            stored = None if grid.stored_numbers is None else grid.stored_numbers[position][rows]
            kind = grid.types.get(position)
            kept.append(SourceColumn(name, cells, stored, kind, notes, position, kind == "text"))
    if empty:
        notes.add(f"Left out {counted(len(empty), 'empty column')}: {quoted(empty)}.")
    if not kept:
        raise Refusal("The table has no columns with data in them.")
    limits.check_shape(len(rows), len(kept))
    if (renamed := _name_uniquely(kept)) and layout.header_row:
        notes.add(f"Columns with a repeated name or none are now called {quoted(renamed)}.")
    names, types = [column.name for column in kept], overrides.types or {}
    if unknown := [name for name in types if name not in names + empty]:
        raise Refusal(f"A Type is set for {quoted(unknown)}, but columns are {quoted(names, 8)}.")
    return [replace(column, type=types.get(column.name, column.type)) for column in kept]


def _is_index(name: str, cells: pa.Array) -> bool:
    if not re.fullmatch(r"|Unnamed: 0(\.\d+)?", name) or not matches(cells, r"\d{1,9}(\.0)?").all():
        return False
    numbers = cells.cast(pa.float64()).to_numpy()
    if len(numbers) > 1 and numbers.min() >= 1800 and numbers.max() <= 2100:
        return False  # years, as in a pivot table
    # Rows may have been shuffled or filtered, or several frames stacked.
    return len(np.unique(numbers)) == len(numbers) or (np.diff(numbers) == 1).mean() > 0.8


def _name_uniquely(columns: list[SourceColumn]) -> list[str]:
    """Renames each column that has a repeated name or none, and returns the new names."""
    taken, seen, renamed = {column.name for column in columns}, {""}, []
    for position, column in enumerate(columns, start=1):
        if column.name in seen:
            stem = column.name or f"Column {position}"
            names = (stem if copy == 1 else f"{stem} ({copy})" for copy in count(1))
            column.name = next(name for name in names if name not in taken and name not in seen)
            renamed.append(column.name)
        seen.add(column.name)
    return renamed
