"""Reads a workbook (.xlsx, .ods or .xls) into a grid of cells."""

import datetime
import io
import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice

import numpy as np
import pyarrow as pa
import xlrd
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from playground_core.explanation.phrases import counted
from playground_core.io import limits
from playground_core.io.formats.stored import as_columns, as_grid
from playground_core.io.formats.survey import Archive, Survey, survey_ods, survey_xlsx
from playground_core.io.grid import Grid, lengths
from playground_core.io.notes import Notes, quote, quoted
from playground_core.io.overrides import Overrides
from playground_core.resources import budget
from playground_core.validation.refusal import Refusal

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
SAVE = "Open it and save the table as .xlsx or CSV."
DAMAGED = f"The workbook is damaged, or locked with a password. {SAVE}"
DURATION = re.compile(r"(?i)\[(h+|m+|s+)\]")  # as in [h]:mm
# Whether each sheet is visible; its survey; and its rows, with the position of their first column.
Book = tuple[dict[str, bool], Callable[[str], Survey], Callable[[str], tuple[Iterator[list], int]]]


def read_grid(raw: bytes, overrides: Overrides, notes: Notes) -> Grid:
    with limits.unless_damaged(DAMAGED):
        visible, survey_of, rows_of = _open_zip(raw) if raw.startswith(b"PK") else _open_xls(raw)
        sheet, names = overrides.sheet, list(visible)
        if sheet is None:
            sheet = _first_table([name for name in names if visible[name]] or names, survey_of)
            if len(names) > 1:
                notes.add(f"Read sheet {quote(sheet)}, of {len(names)}. Sheet can pick another.")
        elif sheet not in names:
            raise Refusal(f"There is no sheet {quote(sheet)}. Choose {quoted(names, 10)}.")
        if not (survey := survey_of(sheet)).cells:
            raise Refusal(f"Sheet {quote(sheet)} is empty.")
    budget.reserve(80 * survey.rows * survey.columns + 5 * survey.text, "Save it as CSV.")
    with limits.unless_damaged(DAMAGED):
        rows, left = rows_of(sheet)
        columns, stored = as_columns(rows, survey.right + 1 - left)
    if survey.errors:
        errors, first = counted(survey.errors, "error cell"), survey.first_error
        notes.last.append(f"The sheet has {errors}, read as missing (the first is {first}).")
    if survey.merged:
        _fill_merged(columns, stored, np.reshape(survey.merged, (-1, 3)) - [0, 0, left])
        notes.add("A cell that is merged down several rows was read into each of them.")
    grid = as_grid(columns, stored)
    grid.sheet, grid.sheets = sheet, tuple(names)
    return grid


def _open_zip(raw: bytes) -> Book:
    archive = Archive(raw)
    # Calamine tries each format in turn, so only the one that is surveyed may be there.
    found = archive.parts.keys() & {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
    if found not in ({"xl/workbook.xml"}, {"content.xml"}):
        raise Refusal(
            f"The file is a document or a zip archive inside another, and not .xlsx or .ods. {SAVE}"
        )
    survey_of = (survey_ods if "content.xml" in archive.parts else survey_xlsx)(archive)
    book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]

    def rows_of(name: str) -> tuple[Iterator[list], int]:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        book.close()
        return (sheet.iter_rows(), sheet.start[1]) if sheet.start else (iter([[]]), 0)

    return {s.name: s.visible == SheetVisibleEnum.Visible for s in sheets}, survey_of, rows_of


def _open_xls(raw: bytes) -> Book:
    """Opens it with xlrd, as this binary format can't be measured before Calamine opens it."""
    options = {"formatting_info": True, "ragged_rows": True, "logfile": io.StringIO()}
    book = xlrd.open_workbook(file_contents=raw, **options)

    @cache
    def survey_of(name: str) -> Survey:
        sheet, survey = book.sheet_by_name(name), Survey()
        for row, cells in enumerate(sheet):
            for column, cell in enumerate(cells):
                if cell.value != "":
                    survey.add(row, column)
                    survey.add_text(len(cell.value) if cell.ctype == xlrd.XL_CELL_TEXT else 0)
                if cell.ctype == xlrd.XL_CELL_ERROR:
                    survey.add_error(xlrd.error_text_from_code[cell.value], row)
        for top, below, left, _ in sheet.merged_cells:
            survey.add_merged(top, below - 1, left)
        return survey

    def value(cell: xlrd.sheet.Cell) -> object:
        if cell.ctype == xlrd.XL_CELL_DATE:
            layout = book.format_map[book.xf_list[cell.xf_index].format_key].format_str
            if DURATION.search(layout or ""):
                return datetime.timedelta(cell.value)
            moment = xlrd.xldate_as_datetime(cell.value, book.datemode)
            return moment.time() if cell.value < 1 else moment if cell.value % 1 else moment.date()
        kinds = {xlrd.XL_CELL_BOOLEAN: bool(cell.value), xlrd.XL_CELL_ERROR: ""}
        return kinds.get(cell.ctype, cell.value)

    def rows_of(name: str) -> tuple[Iterator[list], int]:
        left, rows = survey_of(name).left, islice(book.sheet_by_name(name), survey_of(name).rows)
        return (list(map(value, cells[left:])) for cells in rows), left

    return {sheet.name: not sheet.visibility for sheet in book.sheets()}, survey_of, rows_of


def _first_table(names: list[str], survey_of: Callable[[str], Survey]) -> str:
    """The first sheet that is more than a cover or a few notes."""
    for name, survey in zip(names, map(survey_of, names), strict=True):
        if survey.columns > 1 and survey.rows > 2 and survey.cells > 12:
            return name
    return max(names, key=lambda name: (survey_of(name).columns > 1, survey_of(name).cells))


def _fill_merged(columns: list[pa.Array], stored: list[np.ndarray], blocks: np.ndarray) -> None:
    """A cell that is merged down several rows belongs to each of them."""
    rows, size = np.arange(len(columns[0])), 0
    for at in np.intersect1d(blocks[:, 2], range(len(columns))):
        tops, bottoms, _ = blocks[blocks[:, 2] == at].T.clip(max=len(rows) - 1)
        depth = np.bincount(tops, minlength=len(rows)) - np.bincount(bottoms, minlength=len(rows))
        is_covered = np.cumsum(depth) - depth > 0
        source = np.maximum.accumulate(np.where(is_covered, 0, rows))
        limits.check_text(size := size + lengths(columns[at])[source].sum())
        columns[at], stored[at] = columns[at].take(source), stored[at][source]
