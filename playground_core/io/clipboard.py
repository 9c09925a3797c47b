"""Splits pasted text into cells, and reads the numbers among them."""

import csv
import io
import math
import re
from contextlib import suppress

import numpy as np
import pyarrow as pa

from playground_core.io.cells import CODE, Cells, is_missing, is_number, is_value
from playground_core.io.formats import delimited
from playground_core.io.formats.dialect import DECORATION
from playground_core.io.notes import Notes
from playground_core.io.numbers import read_numbers
from playground_core.validation.refusal import Refusal


def split_cells(text: str, may_be_text_table: bool) -> Cells:
    """A spreadsheet's cells. A table in plain text is split only if it can't be one column."""
    text = re.sub(r"\r\n?", "\n", text.encode(errors="replace").decode()).removesuffix("\n")
    if may_be_text_table and "\t" not in text:
        with suppress(Refusal):
            if rows := _text_table(text):
                return rows
    try:
        rows = list(csv.reader(io.StringIO(text + "\n"), delimiter="\t", strict=True))
    except csv.Error:  # A spreadsheet copies a cell's own quotes as they are.
        rows = [line.split("\t") for line in text.split("\n")]
    return [[cell.strip() for cell in row or [""]] for row in rows]


def _text_table(text: str) -> Cells | None:
    lines = [line for line in text.split("\n") if line.strip() and not DECORATION.fullmatch(line)]
    lines = [line[1:-1] if re.fullmatch(r"\|.*\|", line) else line for line in lines]  # Markdown
    if len(lines) < 2:
        return None
    grid = delimited.read_grid("\n".join([*lines, ""]).encode(), None, Notes())
    mark, width = grid.separator, int(grid.extent.max())
    rows = [[cell.strip() for cell in row[:width]] for row in grid.rows(np.arange(len(grid.lines)))]
    if grid.types:  # The format left no doubt.
        return [row for row in rows if any(row)]
    if not mark or mark not in lines[0].strip() or all(is_value(line.strip()) for line in lines):
        return None
    if np.median(grid.widths) < width or grid.widths[0] < width - 1:
        return None
    if grid.widths[0] < width:  # R gives the row names no header cell.
        rows[0] = ["", *rows[0][:-1]]
    # Spaces, and commas before spaces, also stand between the words of one cell.
    if mark == " " or not re.search(rf"{re.escape(mark)}\S|[;|]", text):
        first, last = (sum(map(is_number, row)) for row in (rows[0], rows[-1]))
        return rows if last > 1 or (last and not first) else None
    return rows


def with_plain_numbers(rows: Cells) -> Cells:
    """The cells with 1,5 as 1.5, $45,000 as 45000 and 90% as 0.9, and blanks for missing values."""
    cells = [cell for row in rows for cell in row]
    values = iter(read_numbers(pa.array(cells, pa.string()), None).values.tolist())
    columns_with_words = {
        at
        for row in rows
        for at, cell in enumerate(row)
        if not (is_number(cell) or is_missing(cell))
    }
    columns_with_numbers = {at for row in rows for at, cell in enumerate(row) if is_number(cell)}
    numeric = columns_with_numbers - columns_with_words

    def plain(at: int, cell: str, value: float) -> str:
        if cell == "?" or (at in numeric and is_missing(cell)):
            return ""
        if math.isnan(value) or CODE.fullmatch(cell):
            return cell
        return f"{value / 100:.15g}" if cell.endswith("%") else repr(value)

    return [[plain(at, cell, next(values)) for at, cell in enumerate(row)] for row in rows]
