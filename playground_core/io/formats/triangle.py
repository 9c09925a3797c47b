"""Squares off a triangle of numbers, which is how R and textbooks print distances."""

import csv
import re
from itertools import pairwise, takewhile

from playground_core.io.cells import is_word
from playground_core.io.formats.stored import as_columns, as_grid
from playground_core.io.grid import Grid

MAX_BYTES = 2_000_000
MAX_LINES = 1_000
# The command that printed it, and the marks that a notebook puts before R's output.
CONSOLE = re.compile(r"(?m)^> .*|^#[#>] ")

Rows = list[list[str]]


def read_grid(text: bytes, separator: str | None) -> Grid | None:
    """The grid if each row has one number more than the row above, or one fewer. Else None."""
    if len(text) > MAX_BYTES or text.count(b"\n") > MAX_LINES:
        return None
    lines = CONSOLE.sub("", text.decode()).splitlines()
    for mark in separator or "\t;, ":
        rows = [_cells(line, mark) for line in lines if line.strip(mark + " ")]
        for start in 0, 1:
            body = list(map(_with_whole_name, rows[start:])) if mark == " " else rows[start:]
            body = _aligned(body, 3 - start)
            header = _header(rows[0], body, mark) if body and start else []
            if header or (body and not start):
                cells = [header, *body] if header else body
                grid = as_grid(*as_columns(iter(cells), max(map(len, cells))), is_named=True)
                grid.header_row, grid.separator, grid.stored_numbers = start, mark, None
                return grid
    return None


def _cells(line: str, mark: str) -> list[str]:
    line = " ".join(line.split()) if mark == " " else line.rstrip(mark + " ")
    return [cell.strip() for cell in next(csv.reader([line[:99_999]], delimiter=mark))]


def _with_whole_name(row: list[str]) -> list[str]:
    words = list(takewhile(is_word, row))
    return [" ".join(words), *row[len(words) :]] if words else row


def _aligned(rows: Rows, min_rows: int) -> Rows:
    """The rows with each number in its own column, or no rows if they are not a triangle."""
    if len(rows) < min_rows or min(len(rows[0]), len(rows[-1])) > 2:
        return []
    steps = {len(row) - len(above) for above, row in pairwise(rows)}
    if steps not in ({1}, {-1}) or any(is_word(row[-1]) for row in rows if len(row) > 1):
        return []
    if steps == {1}:
        return rows
    # In an upper triangle each row starts on the diagonal, after any name.
    start = len(rows[-1]) - 1
    if any(row[start] not in ("0", "0.0", "-") for row in rows):
        return []
    return [[*row[:start], *[""] * at, *row[start:]] for at, row in enumerate(rows)]


def _header(names: list[str], body: Rows, mark: str) -> list[str]:
    """The names lined up with their columns. Empty if they are not this triangle's."""
    labels, width = [row[0] for row in body], max(map(len, body))
    # R gives the row names no header cell, and leaves out the first row and the last column.
    first, found, rest = " ".join(names).rpartition(" ".join(labels[:-1]))
    lacks_corner = mark == " " or len(names) < width
    if found and not rest and first.strip() and len(body[0]) == 2 and lacks_corner:
        return ["", first.strip(), *labels[:-1]]
    if names == labels:
        return ["", *names]
    return names if len(names) - width in (0, 1) and len(body) > 2 else []
