"""From an .xlsx workbook to a grid of cells."""

import datetime
import io
from itertools import islice

import numpy as np
import pyarrow as pa
from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from playground_core.io.archive import Archive, damaged
from playground_core.io.grid import Grid
from playground_core.io.notes import Notes, quote, quoted
from playground_core.refusal import Refusal

BATCH_CELLS = 100_000


def is_archive(raw: bytes) -> bool:
    return raw.startswith(b"PK\x03\x04")


def read_grid(raw: bytes, sheet: str | None, notes: Notes) -> tuple[Grid, str, tuple[str, ...]]:
    """The cells of one sheet, its name, and the names of all the sheets."""
    archive = Archive(raw)
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(raw)) as book:
            sheets = [s for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
            names = tuple(s.name for s in sheets)
            if sheet is None:
                shown = [s.name for s in sheets if s.visible == SheetVisibleEnum.Visible]
                sheet = _first_table(archive, shown or list(names))
                if len(names) > 1:
                    notes.add(f"Read sheet {quote(sheet)}, of {len(names)}. Sheet picks another.")
            elif sheet not in names:
                raise Refusal(f"There is no sheet {quote(sheet)}. Choose {quoted(names, 10)}.")
            archive.check_sheet(sheet)
            cells = book.get_sheet_by_name(sheet)
        return _to_grid(cells), sheet, names
    except (ValueError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in Calamine's Rust is not an Exception
        raise damaged() from error


def _first_table(archive: Archive, names: list[str]) -> str:
    """The first sheet that is more than a cover or a few notes."""
    if not names:
        raise Refusal("The workbook has no sheet of cells.")
    sizes = {}
    for name in names:
        extent = archive.extent(name)
        if extent.columns > 1 and extent.rows > 2 and extent.cells > 12:
            return name
        sizes[name] = (extent.columns > 1, extent.cells)
    return max(names, key=sizes.__getitem__)


def _to_grid(sheet: CalamineSheet) -> Grid:
    if sheet.start is None:
        raise Refusal(f"Sheet {quote(sheet.name)} is empty.")
    texts: list[list[pa.Array]] = [[] for _ in range(sheet.width)]
    stored: list[list[np.ndarray]] = [[] for _ in range(sheet.width)]
    # Calamine yields the empty rows above the first cell too, but not the columns to its left.
    rows = islice(sheet.iter_rows(), sheet.start[0], None)
    while batch := list(islice(rows, BATCH_CELLS // sheet.width)):
        for position, cells in enumerate(zip(*batch, strict=True)):
            texts[position].append(pa.array(map(_as_text, cells), pa.string(), size=len(cells)))
            stored[position].append(np.array([_is_finite_number(cell) for cell in cells]))
    columns = [pa.concat_arrays(texts.pop(0)) for _ in range(sheet.width)]
    lines = sheet.start[0] + 1 + np.arange(len(columns[0]))
    widths = np.full(len(lines), sheet.width)
    return Grid(columns, lines, widths, stored_numbers=[np.concatenate(s) for s in stored])


def _is_finite_number(cell: object) -> bool:
    return type(cell) is int or (type(cell) is float and cell - cell == 0)


def _as_text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    if isinstance(cell, datetime.date):
        return cell.isoformat()
    return str(cell).strip()
