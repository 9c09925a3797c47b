"""Which of the grid's columns the table keeps, and what they are called."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from playground_core.io import limits
from playground_core.io.grid import Grid, lengths, matches
from playground_core.io.layout import Layout
from playground_core.io.notes import Notes, counted, quoted
from playground_core.io.overrides import Overrides
from playground_core.refusal import Refusal


@dataclass
class Column:
    name: str
    cells: pa.Array
    stored_numbers: np.ndarray | None


def take_columns(grid: Grid, layout: Layout, overrides: Overrides, notes: Notes) -> list[Column]:
    """The named columns of the table's rows, less empty ones and an unnamed index."""
    rows = layout.rows
    unbroken = rows[-1] - rows[0] + 1 == len(rows)
    kept: list[tuple[str, pa.Array, np.ndarray | None]] = []
    empty = []
    for position, name in enumerate(layout.names):
        cells = grid.columns.pop(0)
        cells = cells[rows[0] : rows[-1] + 1] if unbroken else cells.take(rows)
        name = name if name.strip(",;") else ""
        if not lengths(cells).any() or (not name and matches(cells, "[,;]*").all()):
            empty += [name] if name else []
        elif layout.header_row and not kept and len(layout.names) > 1 and _is_index(name, cells):
            notes.add("A first column with no name only numbers the rows, and was left out.")
        else:
            stored = None if grid.stored_numbers is None else grid.stored_numbers[position][rows]
            kept.append((name, cells, stored))
    if empty:
        notes.add(f"Left out {counted(len(empty), 'empty column')}: {quoted(empty)}.")
    if not kept:
        raise Refusal("The table has no columns with data in them.")
    limits.check_shape(len(rows), len(kept))
    names = _unique_names([name for name, _, _ in kept], bool(layout.header_row), notes)
    if unknown := [name for name in overrides.types if name not in names + empty]:
        raise Refusal(
            f"A Type is set for {quoted(unknown)}, but the columns are {quoted(names, 8)}."
        )
    return [Column(name, *rest) for name, (_, *rest) in zip(names, kept, strict=True)]


def _is_index(name: str, cells: pa.Array) -> bool:
    if not re.fullmatch(r"|Unnamed: 0(\.\d+)?", name) or not matches(cells, r"\d{1,9}(\.0)?").all():
        return False
    numbers = cells.cast(pa.float64()).to_numpy()
    if len(numbers) > 1 and numbers.min() >= 1800 and numbers.max() <= 2100:
        return False  # years, as in a pivot table
    # Rows may have been shuffled or filtered, or several frames stacked.
    return len(np.unique(numbers)) == len(numbers) or (np.diff(numbers) == 1).mean() > 0.8


def _unique_names(written: list[str], has_header: bool, notes: Notes) -> list[str]:
    taken, names = set(written), []
    for position, name in enumerate(written, start=1):
        if not name or name in names:
            stem, copy = name or f"Column {position}", 1
            name = stem
            while name in taken:
                copy += 1
                name = f"{stem} ({copy})"
            taken.add(name)
        names.append(name)
    changed = [new for old, new in zip(written, names, strict=True) if old != new]
    if changed and has_header:
        notes.add(f"Columns with a repeated name or none are now called {quoted(changed)}.")
    return names
