"""Makes a grid of the formats that store each value with its type: sheets, JSON and Parquet."""

import datetime
import json
from collections.abc import Iterator
from itertools import islice, zip_longest

import numpy as np
import pyarrow as pa

from playground_core.io.grid import Grid

BATCH_CELLS = 100_000
# Each column as text, and which of its cells were stored as numbers.
Columns = tuple[list[pa.Array], list[np.ndarray]]


def as_columns(rows: Iterator[list], width: int) -> Columns:
    texts: list[list[pa.Array]] = [[] for _ in range(width)]
    stored: list[list[np.ndarray]] = [[] for _ in range(width)]
    while batch := list(islice(rows, BATCH_CELLS // width)):
        for position, *cells in islice(zip_longest(range(width), *batch, fillvalue=""), width):
            texts[position].append(pa.array(map(_as_text, cells), pa.string(), size=len(cells)))
            is_finite = [type(cell) in (int, float) and cell - cell == 0 for cell in cells]
            stored[position].append(np.array(is_finite))
    return [pa.concat_arrays(texts.pop(0)) for _ in stored], list(map(np.concatenate, stored))


def _as_text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0") if cell == cell else ""
    if isinstance(cell, str | None):
        return (cell or "").strip()
    if isinstance(cell, bool):
        return "TRUE" if cell else "FALSE"
    if isinstance(cell, datetime.timedelta):
        minutes, seconds = divmod(round(abs(cell.total_seconds())), 60)
        return f"{'-' if cell.days < 0 else ''}{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    if isinstance(cell, list | dict):
        return json.dumps(cell, ensure_ascii=False)
    return cell.isoformat() if isinstance(cell, datetime.date) else str(cell)


def as_grid(columns: list[pa.Array], stored: list[np.ndarray], is_named: bool = False) -> Grid:
    """With `is_named`, the first row holds the names and every other row is data."""
    lines = np.arange(len(columns[0])) + 1
    widths, prose = np.full(len(lines), len(columns)), np.zeros(len(lines), bool)
    grid = Grid(columns, lines, widths, prose, stored_numbers=stored)
    if is_named:
        grid.header_row, grid.types = 1, dict.fromkeys(range(len(columns)))
    return grid
