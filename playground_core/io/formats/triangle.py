"""Squares off a lower triangle of numbers, which is how R and textbooks print distances."""

import csv
import re

from playground_core.io.cells import is_missing, is_number
from playground_core.io.formats.stored import as_columns, as_grid
from playground_core.io.grid import Grid

MAX_BYTES = 2_000_000
MAX_LINES = 1_000


def read_grid(text: bytes, separator: str | None) -> Grid | None:
    """The grid if each row has one number more than the row above, and otherwise None."""
    if len(text) > MAX_BYTES or text.count(b"\n") > MAX_LINES:
        return None
    lines = text.decode().splitlines()
    for mark in separator or "\t;, ":
        rows = [_cells(line, mark) for line in lines if line.strip(mark + " ")]
        has_header = len(rows) > 1 and len(rows[0]) > len(rows[1])
        header, body = (rows[0], rows[1:]) if has_header else ([], rows)
        if _is_triangle(body) and (not header or abs(len(header) - len(body[-1])) <= 1):
            # R gives the row names no header cell.
            header = ["", *header] if header and len(header) < len(body[-1]) else header
            width = max(len(header), len(body[-1]))
            grid = as_grid(*as_columns(iter([header, *body] if header else body), width), True)
            grid.header_row, grid.separator, grid.stored_numbers = int(bool(header)), mark, None
            return grid
    return None


def _cells(line: str, mark: str) -> list[str]:
    line = re.sub(r"\s+", " ", line).strip() if mark == " " else line
    return next(csv.reader([line.rstrip(mark + " ")[:99_999]], delimiter=mark))


def _is_triangle(rows: list[list[str]]) -> bool:
    if len(rows) < 3 or len(rows[0]) > 2:
        return False
    if any(len(row) != len(rows[0]) + at for at, row in enumerate(rows)):
        return False
    cells = [cell.strip() for row in rows for cell in row[1:]]
    return sum(not (is_number(cell) or is_missing(cell)) for cell in cells) <= len(cells) // 5
