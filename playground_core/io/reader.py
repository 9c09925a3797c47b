"""Reads a table in four stages: bytes, a grid of cells, the table's layout, and typed columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from playground_core.io import limits
from playground_core.io.formats import delimited, workbook
from playground_core.io.grid import Grid
from playground_core.io.notes import Notes
from playground_core.io.overrides import Overrides
from playground_core.io.structure.columns import take_columns
from playground_core.io.structure.layout import Layout, find_layout
from playground_core.io.values.frame import FrameBuilder


@dataclass(frozen=True, eq=False)
class Reading:
    frame: pd.DataFrame
    notes: tuple[str, ...]  # a plain sentence for each thing skipped or assumed
    sheets: tuple[str, ...]  # empty for text
    settings: dict[str, Any]  # the overrides that were used; None where one does not apply
    units: dict[str, str]  # by column, the unit or sign that was taken off its numbers
    footer_rows: int  # how many rows of totals and notes were skipped
    day_first: bool | None  # the order of day and month, if any date showed it


def read_table(
    source: str | Path | bytes,
    *,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    header_row: int | None = None,
    sheet: str | None = None,
    day_first: bool | None = None,
    types: Mapping[str, str] | None = None,
    missing: Sequence[str] | None = None,
    footer_rows: int | None = None,
) -> Reading:
    """Read delimited or aligned text, ARFF or a workbook, from a path or from its bytes.

    Each keyword overrules what would be worked out from the file, as docs/files.md describes.
    Raises ValueError, naming the cause, for what is ambiguous, too large or not a table.
    """
    given = separator, decimal, encoding, header_row, sheet, day_first, types, missing, footer_rows
    return read(source, Overrides(*given))


def read(source: str | Path | bytes, overrides: Overrides) -> Reading:
    notes = Notes()
    try:
        grid, layout = _locate(source, overrides, notes)
        builder = FrameBuilder(overrides, grid.separator, notes)
        frame = builder.build(take_columns(grid, layout, overrides, notes))
    finally:
        # Arrow would keep its freed memory for reuse, where the rest of the server cannot have it.
        pa.default_memory_pool().release_unused()
    used: dict[str, Any] = {"separator": grid.separator, "decimal": builder.decimal}
    used |= {"encoding": grid.encoding, "header_row": layout.header_row, "sheet": grid.sheet}
    return Reading(
        frame, tuple(notes), grid.sheets, used, builder.units, layout.footer_rows, builder.day_first
    )


def read_cells(raw: bytes, overrides: Overrides) -> dict[str, Any]:
    """The texts from which `read` makes each column, as compact pandas arrays of str."""
    columns = take_columns(*_locate(raw, overrides, Notes()), overrides, Notes())
    pa.default_memory_pool().release_unused()
    return {column.name: pd.Series(column.cells, dtype="str").array for column in columns}


def _locate(source: str | Path | bytes, overrides: Overrides, notes: Notes) -> tuple[Grid, Layout]:
    raw = limits.load(source)
    reader = workbook if raw.startswith(workbook.SIGNATURES) else delimited
    grid = reader.read_grid(raw, overrides, notes)
    return grid, find_layout(grid, overrides, notes)
