"""Splits text into a grid of cells. Arrow parses it, once what Arrow would misread is repaired."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from playground_core.io import limits
from playground_core.io.cells import is_number
from playground_core.io.formats import aligned, arff, dialect, triangle
from playground_core.io.formats.quotes import mend_quotes
from playground_core.io.grid import Grid, joined
from playground_core.io.notes import Notes, quote
from playground_core.resources import budget
from playground_core.validation.refusal import Refusal

BLOCK_BYTES = 2 * limits.MAX_LINE_BYTES


def read_grid(text: bytes, separator: str | None, notes: Notes) -> Grid:
    text = _within_limits(text)
    if not arff.START.match(text):
        return triangle.read_grid(text, separator) or _split(text, separator, notes)
    declared = arff.parse(text)
    declared.declare(grid := _split(declared.csv, declared.separator, notes))
    return grid


def _split(text: bytes, separator: str | None, notes: Notes) -> Grid:
    if declared := re.match(rb'"?sep=([\t -~])"?[,;\t ]*\n', text, re.IGNORECASE):
        text = text[declared.end() - 1 :]
        if separator is None and not declared[1].isalnum() and declared[1] != b'"':
            separator = declared[1].decode()
        notes.add("Line 1 only names the separator, and was skipped.")
    lines = dialect.sample_lines(text)
    if not lines:
        raise Refusal("The file is empty.")
    is_guessed, mark = separator is None, None
    separator = separator or dialect.find_separator(lines)
    may_align = separator in (" ", "\t" if is_guessed else " ")
    if may_align and (tabbed := aligned.realign_tabs(text, lines, notes)):
        text, lines, separator, mark = tabbed, dialect.sample_lines(tabbed), " ", "\t"
    elif separator == " ":
        text, lines = aligned.mark_separators(text, lines)
    mark = mark or (separator or " ").replace(" ", aligned.UNIT)
    if is_guessed and separator not in (None, ","):
        notes.add(f"Columns are separated by {dialect.SEPARATORS[str(separator)]}.")
    if is_guessed and mark == "," and all(is_number(line.strip()) for line in lines):
        notes.add(f"{quote(lines[0])} was read as two cells. For one number, set Separator to tab.")
    if mark == ";" and any(re.search(r";,[; ]*$|,,$", line) for line in lines):
        # A spreadsheet that expects commas pads the lines of a semicolon file when it saves it.
        text = re.sub(rb",(?<!,,),*+\n", b"\n", text)
    text, inner_breaks = mend_quotes(text, mark, notes)
    widths = [line.count(mark) + 1 for line in lines]
    width, rows = dialect.usual(widths), text.count(b"\n") - inner_breaks
    limits.check_shape(0, width - (limits.MAX_WIDTH - limits.MAX_COLUMNS))
    if rows > limits.MAX_ROWS:  # Parsing a table that is far too long would take hundreds of MB.
        n_filled = sum(1 for _ in re.finditer(rb'\n["-]?\w', text)) - inner_breaks
        limits.check_shape(n_filled - limits.SPARE_LINES, 0)
    limits.check_cells(rows * width, limits.MAX_CELLS)
    # As measured: the text 3.5 times over, and each cell as text, as a number and in a column.
    budget.reserve(7 * len(text) // 2 + 11 * rows * width, "Keep fewer rows or columns.")
    widest = max(width, min(max(widths), limits.MAX_CELLS // rows, limits.MAX_WIDTH))

    columns, written = _parse_ragged(text, mark, width, widest)
    starts = np.arange(1, len(written) + 1)
    if inner_breaks:
        breaks = sum(pc.count_substring(column, "\n").to_numpy() for column in columns)
        starts += np.cumsum(breaks) - breaks
        first = starts[np.flatnonzero(breaks)[0]]
        notes.add(f"Quoted cells run over several lines, as on line {first}. Each is one cell.")
    prose = pc.starts_with(columns[min(1, width - 1)], " ").to_numpy()
    prose &= prose.mean() < 0.5
    for position, column in enumerate(columns):
        content, _ = joined(cells := column.combine_chunks())
        has_space = any(space in content for space in (b" ", b"\t", b"\n"))
        columns[position] = pc.ascii_trim_whitespace(cells) if has_space else cells
    return Grid(columns, starts, written, prose, separator)


def _within_limits(text: bytes) -> bytes:
    # A spreadsheet may save a million rows of bare separators under its data.
    if not text[-4096:].strip(filler := b" \t\n,;|"):
        text = text[: text.find(b"\n", len(text.rstrip(filler))) + 1]
    starts = range(0, len(text), limits.MAX_LINE_BYTES // 2)
    if any(text.find(b"\n", start, start + limits.MAX_LINE_BYTES) < 0 for start in starts):
        raise Refusal(limits.ROW_TOO_LONG)
    if (count := text.count(b"\n")) > limits.MAX_LINES:
        if all(line.count(b'"') % 2 == 0 for line in text[:99_999].split(b"\n")[:-1]):
            limits.check_shape(count - 2 * text.count(b"\n\n"), 0)
        fault = "With empty ones and those inside cells, the file has more lines"
        limits.check(count, limits.MAX_LINES, fault, "Remove those, or keep fewer rows")
    return text


def _parse_ragged(text: bytes, mark: str, width: int, widest: int) -> tuple[list, np.ndarray]:
    """The columns, and each row's own width. Cells beyond `widest` share one last column."""
    odd_rows, odd_widths, padded, sep = list[int](), list[int](), bytearray(), re.escape(mark)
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


def _parse(text: bytes | bytearray, mark: str, width: int, on_odd_row: object) -> list:
    names = [str(position) for position in range(width)]
    reading = csv.ReadOptions(column_names=names, use_threads=False, block_size=BLOCK_BYTES)
    parsing = csv.ParseOptions(delimiter=mark, ignore_empty_lines=False)
    parsing.newlines_in_values, parsing.invalid_row_handler = b'"' in text, on_odd_row
    as_text = csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False)
    try:
        return csv.read_csv(pa.BufferReader(text), reading, parsing, as_text).columns
    except pa.ArrowInvalid as error:
        raise Refusal(limits.ROW_TOO_LONG) from error
