"""`read_table`: bytes → grid of cells → layout → typed columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from playground_core.io import delimited, limits, workbook
from playground_core.io.columns import take_columns
from playground_core.io.decoding import decode
from playground_core.io.frame import FrameBuilder
from playground_core.io.grid import Grid
from playground_core.io.layout import find_layout
from playground_core.io.notes import Notes, quote
from playground_core.io.overrides import Overrides
from playground_core.refusal import Refusal


@dataclass(frozen=True, eq=False)
class Table:
    frame: pd.DataFrame
    notes: tuple[str, ...]  # a plain sentence for each thing skipped or assumed
    sheets: tuple[str, ...]  # empty for text
    settings: dict[str, Any]  # the overrides that were used; None where one does not apply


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
) -> Table:
    """Read delimited or aligned text, or an .xlsx workbook, from a path or from its bytes.

    Each keyword overrules what would be worked out from the file:

    separator   one character; " " means columns aligned by runs of spaces
    decimal     "." or ","
    encoding    a Python codec name
    header_row  the header's line or sheet row, from 1; 0 for none
    sheet       a sheet's name
    day_first   whether 01/02/2024 is in February
    types       column name → "number", "text" or "date"
    missing     more codes for a missing value, such as ["-200"]

    Raises ValueError, naming the cause, for what is ambiguous, too large or not a table.
    """
    overrides = Overrides(
        separator,
        decimal,
        encoding,
        header_row,
        sheet,
        day_first,
        {} if types is None else types,
        () if missing is None else missing,
    )
    try:
        return _read(_load(source), overrides)
    finally:
        # Arrow would keep its freed memory for reuse, where the rest of the server cannot have it.
        pa.default_memory_pool().release_unused()


def _load(source: str | Path | bytes) -> bytes:
    if isinstance(source, bytes | bytearray | memoryview):
        limits.check_bytes(len(source))
        return bytes(source)
    if not isinstance(source, str | Path):
        raise Refusal(f"A table is read from a path or bytes, not {type(source).__name__}.")
    try:
        limits.check_bytes(Path(source).stat().st_size)
        with open(source, "rb") as file:
            raw = file.read(limits.MAX_BYTES + 1)
    except OSError as error:
        raise Refusal(f"Cannot open {quote(Path(source).name)}: {error.strerror}.") from error
    limits.check_bytes(len(raw))
    return raw


def read_cells(raw: bytes, **overrides: Any) -> dict[str, Any]:
    """The texts from which `read_table` makes each column, as compact pandas arrays of str."""
    chosen, notes = Overrides(**overrides), Notes()
    grid = _read_grid(raw, chosen, notes)[0]
    columns = take_columns(grid, find_layout(grid, chosen.header_row, notes), chosen, notes)
    return {column.name: pd.Series(column.cells, dtype="str").array for column in columns}


def _read_grid(
    raw: bytes, overrides: Overrides, notes: Notes
) -> tuple[Grid, str | None, str | None, tuple[str, ...]]:
    if workbook.is_archive(raw):
        grid, sheet, sheets = workbook.read_grid(raw, overrides.sheet, notes)
        return grid, None, sheet, sheets
    if overrides.sheet is not None:
        raise Refusal("Sheet is set, but the file is not a workbook.")
    raw, encoding = decode(raw, overrides.encoding, notes)
    return delimited.read_grid(raw, overrides.separator, notes), encoding, None, ()


def _read(raw: bytes, overrides: Overrides) -> Table:
    notes = Notes()
    grid, encoding, sheet, sheets = _read_grid(raw, overrides, notes)
    del raw
    layout = find_layout(grid, overrides.header_row, notes)
    builder = FrameBuilder(overrides, grid.separator, notes)
    frame = builder.build(grid, layout)
    settings = {
        "separator": grid.separator,
        "decimal": builder.decimal,
        "encoding": encoding,
        "header_row": layout.header_row,
        "sheet": sheet,
    }
    return Table(frame, notes.sentences(), sheets, settings)
