"""Reads a table in four stages: bytes, a grid of cells, the table's layout, and typed columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from playground_core.io import limits
from playground_core.io.formats import archive, decoding, delimited, parquet, records, workbook
from playground_core.io.grid import Grid
from playground_core.io.notes import Notes, quote
from playground_core.io.overrides import Overrides
from playground_core.io.structure.columns import take_columns
from playground_core.io.structure.layout import Layout, find_layout
from playground_core.io.values.frame import FrameBuilder
from playground_core.validation.refusal import Refusal


@dataclass(frozen=True, eq=False)
class Reading:
    frame: pd.DataFrame
    notes: tuple[str, ...]  # a plain sentence for each thing skipped or assumed
    sheets: tuple[str, ...]  # a workbook's sheets, or an archive's tables if it has several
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
    """Read text, ARFF, JSON, Parquet or a workbook, zipped or not, from a path or from its bytes.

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


class Written(NamedTuple):
    """All that stands under a file's header, with the rows and columns that `read` leaves out."""

    names: list[str]  # as in the header
    columns: list[Any]  # compact pandas arrays of str
    rows: np.ndarray  # where each of the table's rows is among these
    positions: dict[str, int]  # and each of its columns, by name


def read_cells(raw: bytes, overrides: Overrides, decimal: str = ".") -> Written:
    """The file's own texts. A number that was not stored as text is written with `decimal`."""
    grid, layout = _locate(raw, overrides, Notes())
    is_row = (grid.filled > 0) | (grid.widths >= len(layout.names))
    is_row[: np.searchsorted(grid.lines, layout.header_row, "right") or layout.rows[0]] = False
    is_row[np.flatnonzero(grid.filled)[-1] + 1 :] = False
    rows, whole = np.flatnonzero(is_row), grid.columns[: len(layout.names)]
    positions = {one.name: one.position for one in take_columns(grid, layout, overrides, Notes())}
    names = list(layout.names)
    for name, at in positions.items() if not layout.header_row else ():
        names[at] = name
    columns = []
    for at in range(len(names)):
        cells = whole.pop(0)
        if grid.stored_numbers and decimal != ".":
            marked = pc.replace_substring(cells, ".", decimal)
            cells = pc.if_else(grid.stored_numbers[at], marked, cells)
        columns.append(pd.Series(cells.take(rows), dtype="str").array)
    pa.default_memory_pool().release_unused()
    return Written(names, columns, np.searchsorted(rows, layout.rows), positions)


class Glimpse(NamedTuple):
    """What can be shown of a file, whether or not it can be read."""

    start: str = ""  # empty unless it is readable text
    foreign_words: bytes = b""  # a few words outside ASCII, if the text is not Unicode
    table: str | None = None  # of an archive with several, the table in use
    tables: tuple[str, ...] = ()


def glimpse(raw: bytes, sheet: str | None, encoding: str | None) -> Glimpse:
    try:
        raw, name, names = archive.unpack(raw, sheet)
    except Refusal:
        return Glimpse()
    return Glimpse(*decoding.preview(raw, encoding), name, names)


def _locate(source: str | Path | bytes, overrides: Overrides, notes: Notes) -> tuple[Grid, Layout]:
    raw, name, names = archive.unpack(limits.load(source), overrides.sheet)
    if name and overrides.sheet is None:
        notes.add(f"Read {quote(name)}, of {len(names)} tables. Sheet can pick another.")
    grid = _read_grid(raw, replace(overrides, sheet=None) if name else overrides, notes)
    if name:
        if len(grid.sheets) > 1:
            notes.add("To choose another sheet of that workbook, unpack it first.")
        grid.sheet, grid.sheets = name, names
    if grid.sizes.max(initial=0) > limits.MAX_LINE_BYTES:
        raise Refusal(limits.ROW_TOO_LONG)
    return grid, find_layout(grid, overrides, notes)


def _read_grid(raw: bytes, overrides: Overrides, notes: Notes) -> Grid:
    if raw.startswith(workbook.SIGNATURES):
        return workbook.read_grid(raw, overrides, notes)
    if overrides.sheet is not None:
        raise Refusal("Sheet is set, but the file is not a workbook.")
    if parquet.START.match(raw):
        return parquet.read_grid(raw, notes)
    text, encoding = decoding.decode(raw, overrides.encoding, notes)
    if records.START.match(text):
        grid = records.read_grid(text, notes)
    else:
        grid = delimited.read_grid(text, overrides.separator, notes)
    grid.encoding = encoding
    return grid
