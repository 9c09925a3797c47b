"""A file's cells as text, before anything is known about its header or types."""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from playground_core.explanation.phrases import listed


@dataclass
class Grid:
    """Every row of a file or sheet. Cells are stripped, and an empty one is ""."""

    columns: list[pa.Array]
    lines: np.ndarray  # (rows,) the line or sheet row on which each row starts, from 1
    widths: np.ndarray  # (rows,) how many cells each row was written with
    prose: np.ndarray  # (rows,) whether, unlike most rows, it has a space after its first separator
    separator: str | None = None
    encoding: str | None = None
    # What the format itself declares: the line of the names, and each column's type.
    header_row: int | None = None
    types: dict[int, str | None] = field(default_factory=dict)
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    # A mask for each column: the cells stored as numbers, which have no decimal mark.
    stored_numbers: list[np.ndarray] | None = None

    def __post_init__(self) -> None:
        self.filled = np.zeros(len(self.lines), np.int16)  # how many cells are not empty
        self.extent = np.zeros_like(self.filled)  # the position of the last of them, from 1
        self.sizes = self.widths - 1  # each row's bytes, with its separators
        for position, column in enumerate(self.columns, start=1):
            self.sizes += (sizes := lengths(column))
            self.filled += (present := sizes > 0)
            self.extent[present] = position

    @property
    def line_word(self) -> str:
        return "line" if self.stored_numbers is None else "row"

    def rows(self, indices: np.ndarray) -> list[list[str]]:
        picked = [column.take(indices).to_pylist() for column in self.columns]
        return [list(row) for row in zip(*picked, strict=True)]

    def row(self, index: int) -> list[str]:
        return [column[index].as_py() for column in self.columns]

    def text(self, index: int) -> str:
        return " ".join(filter(None, self.row(index)))

    def where(self, rows: np.ndarray) -> str:
        return f"{self.line_word}{'s' if len(rows) > 1 else ''} {listed(self.lines[rows], 4)}"


def lengths(cells: pa.Array) -> np.ndarray:
    return pc.binary_length(cells).to_numpy()


def mask(flags: pa.Array) -> np.ndarray:
    return flags.fill_null(False).to_numpy(zero_copy_only=False)


def matches(cells: pa.Array, pattern: str) -> np.ndarray:
    """Which cells match the pattern from end to end."""
    return mask(pc.match_substring_regex(cells, f"^(?:{pattern})$"))


def among(cells: pa.Array, values: object) -> np.ndarray:
    return mask(pc.is_in(cells, pa.array(values, pa.string())))


def sample_cells(cells: pa.Array, count: int = 200) -> list[str]:
    """About `count` of the cells that are not empty, from top to bottom."""
    few = cells.take(np.arange(0, len(cells), max(len(cells) // count, 1)))
    if 4 * np.count_nonzero(lengths(few)) > len(few):
        cells = few
    rows = np.flatnonzero(lengths(cells))
    return cells.take(rows[:: max(len(rows) // count, 1)]).to_pylist()


def joined(cells: pa.Array) -> tuple[bytes, np.ndarray]:
    """The cells' bytes end to end, and the (cells + 1,) positions at which they are cut."""
    _, offsets, data = cells.buffers()
    bounds = np.frombuffer(offsets, np.int32)[cells.offset : cells.offset + len(cells) + 1]
    return data[bounds[0] : bounds[-1]].to_pybytes(), bounds - bounds[0]
