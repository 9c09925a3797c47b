"""From text to a grid of cells. Arrow parses; this file mends what Arrow would misread."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from playground_core.io import dialect, limits
from playground_core.io.cells import is_value
from playground_core.io.grid import Grid, joined
from playground_core.io.notes import Notes
from playground_core.io.quotes import mend_quotes
from playground_core.refusal import Refusal

# Decoding removes this character, so it can stand between cells without ever being in one.
UNIT = "\x1f"
BLOCK_BYTES = 2 * limits.MAX_LINE_BYTES


def read_grid(text: bytes, separator: str | None, notes: Notes) -> Grid:
    if declared := re.match(rb'"?sep=([\t -~])"?[,;\t ]*\n', text, re.IGNORECASE):
        text = text[declared.end() - 1 :]
        if separator is None and not declared[1].isalnum() and declared[1] != b'"':
            separator = declared[1].decode()
        notes.add("Line 1 only names the separator, and was skipped.")
    limits.check_line_lengths(text)
    lines = dialect.sample_lines(text)
    if not lines:
        raise Refusal("The file is empty.")
    if separator is None:
        separator = dialect.find_separator(lines)
        if separator not in (None, ","):
            notes.add(f"Columns are separated by {dialect.SEPARATORS[str(separator)]}.")

    mark = UNIT if separator in (None, " ") else str(separator)
    if mark == ";" and any(
        line.rstrip("; ").endswith(";,") or line.endswith(",,") for line in lines
    ):
        # A spreadsheet that expects commas pads the lines of a semicolon file when it saves it.
        text = re.sub(rb",(?<!,,),*+\n", b"\n", text)
    text = _without_empty_end(text, mark)
    line_count = _count_lines(text)
    limits.check_extent(line_count, 1, limits.MAX_CELLS)
    if separator == " ":
        text, lines = _mark_gaps(text, lines)
    text, inner_breaks = mend_quotes(text, mark, notes)
    widths = [line.count(mark) + 1 for line in lines]
    width, rows = dialect.usual(widths), line_count - inner_breaks
    limits.check_extent(rows, width, limits.MAX_CELLS)
    widest = max(width, min(max(widths), limits.MAX_CELLS // rows, limits.MAX_WIDTH))

    columns, written = _parse_ragged(text, mark, width, widest)
    starts = np.arange(1, len(written) + 1)
    if inner_breaks:
        breaks = sum(pc.count_substring(column, "\n").to_numpy() for column in columns)
        starts += np.cumsum(breaks) - breaks
        notes.add(
            "Quoted cells run over several lines and were each read as one cell "
            f"(the first on line {starts[np.flatnonzero(breaks)[0]]})."
        )
    for position, column in enumerate(columns):
        columns[position] = _stripped(column.combine_chunks())
    return Grid(columns, starts, written, separator)


def _stripped(cells: pa.Array) -> pa.Array:
    text, _ = joined(cells)
    has_space = any(space in text for space in (b" ", b"\t", b"\n"))
    return pc.ascii_trim_whitespace(cells) if has_space else cells


def _count_lines(text: bytes) -> int:
    """`text.count(b"\\n")`, several times faster."""
    blocks = np.array_split(np.frombuffer(text, np.uint8), len(text) // limits.MEGABYTE + 1)
    return sum(int(np.count_nonzero(block == ord("\n"))) for block in blocks)


def _without_empty_end(text: bytes, mark: str) -> bytes:
    """A spreadsheet may save a million rows of bare separators under its data."""
    filler = b" \t\n" + mark.encode()
    if text[-4096:].strip(filler):
        return text
    return text[: text.find(b"\n", len(text.rstrip(filler))) + 1]


def _mark_gaps(text: bytes, lines: list[str]) -> tuple[bytes, list[str]]:
    """Put `UNIT` in the gaps of aligned text. Single spaces stay if wider gaps make the columns."""

    def fit(gap: str) -> int:
        rows = [re.split(gap, line.strip()) for line in lines]
        width = dialect.usual([len(row) for row in rows])
        last = next(row for row in reversed(rows) if len(row) == width)
        joins_numbers = any(" " in cell and all(map(is_value, cell.split())) for cell in last)
        whole = [row for row in rows if len(row) == width]
        return 0 if width == 1 or (joins_numbers and not any(map(_is_timed, last))) else len(whole)

    gap = max([r"[ \t]+", r"[ \t]{2,}|\t"], key=fit)
    whole = pa.array([text], pa.large_binary())
    whole = pc.replace_substring_regex(whole, r"(?m)^[ \t]+|[ \t]+$", "")
    if b'"' in text:
        gaps = rf'(?<![^ \t\n])("[^"\n]*+(?:""[^"\n]*+)*+")(?![^ \t\n])|{gap}'.encode()
        marked = b"\n".join(
            re.sub(gaps, lambda found: found[1] or UNIT.encode(), line)
            for line in whole[0].as_py().split(b"\n")
        )
    else:
        marked = pc.replace_substring_regex(whole, gap, UNIT)[0].as_py()
    return marked, [re.sub(gap, UNIT, line.strip()) for line in lines]


def _is_timed(cell: str) -> bool:
    return ":" in cell and is_value(cell)


def _parse_ragged(
    text: bytes, mark: str, width: int, widest: int
) -> tuple[list[pa.ChunkedArray], np.ndarray]:
    """The columns, and each row's own width. Cells beyond `widest` share one last column."""
    odd_rows: list[int] = []
    odd_widths: list[int] = []
    padded = bytearray()
    sep = re.escape(mark)
    kept = re.compile(rf'(?:(?:"(?:[^"]|"")*+")?+[^{sep}]*+{sep}){{{widest}}}')

    def set_aside(row: csv.InvalidRow) -> str:
        odd_rows.append(row.number - 1)
        odd_widths.append(row.actual_columns)
        if row.actual_columns > widest and (found := kept.match(row.text)):
            rest = row.text[found.end() :].rstrip(mark + " ").replace('"', '""')
            padded.extend(f'{found[0]}"{rest}"\n'.encode())
        else:
            padded.extend(f"{row.text}{mark * (widest + 1 - row.actual_columns)}\n".encode())
        return "skip"

    columns = _parse(text, mark, width, set_aside)
    even_count = len(columns[0])
    widths = np.full(even_count + len(odd_rows), width)
    if not odd_rows:
        return columns, widths
    widths[odd_rows] = odd_widths
    order = np.argsort(np.concatenate([np.flatnonzero(widths == width), odd_rows]), kind="stable")
    columns += [pa.chunked_array([pa.repeat("", even_count)])] * (widest + 1 - width)
    for position, odd in enumerate(_parse(padded, mark, widest + 1, None)):
        columns[position] = pa.chunked_array(columns[position].chunks + odd.chunks).take(order)
    return columns, widths


def _parse(
    text: bytes | bytearray, mark: str, width: int, on_odd_row: object
) -> list[pa.ChunkedArray]:
    names = [str(position) for position in range(width)]
    try:
        return csv.read_csv(
            pa.BufferReader(text),
            csv.ReadOptions(column_names=names, use_threads=False, block_size=BLOCK_BYTES),
            csv.ParseOptions(
                delimiter=mark,
                newlines_in_values=b'"' in text,
                ignore_empty_lines=False,
                invalid_row_handler=on_odd_row,
            ),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        ).columns
    except pa.ArrowInvalid as error:
        raise limits.row_too_long() from error
