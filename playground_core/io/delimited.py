"""From text to a grid of cells. Arrow parses; this file mends what Arrow would misread."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from playground_core.io import dialect, limits
from playground_core.io.cells import is_value
from playground_core.io.grid import Grid
from playground_core.io.notes import Notes, listed

# Decoding removes this character, so it can stand between cells without ever being in one.
UNIT = "\x1f"
MAX_LINE_BYTES = 2**22


def read_grid(text: bytes, separator: str | None, notes: Notes) -> Grid:
    if declared := re.match(rb'"?sep=([\t -~])"?[,;\t ]*\n', text, re.IGNORECASE):
        text = text[declared.end() - 1 :]
        if separator is None and not declared[1].isalnum() and declared[1] != b'"':
            separator = declared[1].decode()
        notes.add("Line 1 only names the separator, and was skipped.")
    lines = dialect.sample_lines(text)
    if not lines:
        raise ValueError("The file is empty.")
    if separator is None:
        separator = dialect.find_separator(lines)
        if separator not in (None, ","):
            notes.add(f"Columns are separated by {dialect.SEPARATORS[str(separator)]}.")

    mark = UNIT if separator in (None, " ") else str(separator)
    if mark == ";" and lines[0].endswith(","):
        # A spreadsheet that expects commas pads the lines of a semicolon file when it saves it.
        text = re.sub(rb",(?<!,,),*+\n", b"\n", text)
    text = _without_empty_end(text, mark)
    if separator == " ":
        limits.check_extent(text.count(b"\n"), 1, limits.MAX_CELLS)
        text, lines = _mark_gaps(text, lines)
    text, inner_breaks = _mend_quotes(text, mark, notes)
    widths = [line.count(mark) + 1 for line in lines]
    width, rows = dialect.usual(widths), text.count(b"\n") - inner_breaks
    limits.check_extent(rows, width, limits.MAX_CELLS)
    limits.check_extent(1, widths[0] if mark != UNIT else 1, limits.MAX_CELLS)
    widest = max(width, min(max(widths), limits.MAX_CELLS // rows, limits.MAX_COLUMNS + 2))

    columns, written = _parse_ragged(text, mark, width, widest)
    starts = np.arange(1, len(written) + 1)
    if inner_breaks:
        breaks = sum(pc.count_substring(column, "\n").to_numpy() for column in columns)
        starts += np.cumsum(breaks) - breaks
        notes.add(
            "Quoted cells run over several lines and were each read as one cell "
            f"(from line {listed(starts[np.flatnonzero(breaks)])})."
        )
    for position, column in enumerate(columns):
        columns[position] = pc.ascii_trim_whitespace(column).combine_chunks()
    return Grid(columns, starts, written, separator)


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


def _mend_quotes(text: bytes, mark: str, notes: Notes) -> tuple[bytes, int]:
    """Make every quote either well formed or literal, and count the line breaks inside quotes.

    A parser lets a cell that opens a quote and never closes it swallow the rows that follow.
    """
    if b'"' not in text:
        return text, 0
    sep = re.escape(mark)
    start, end = rf"(?<![^{sep}\n])", rf"(?= *[{sep}\n])"
    # One match runs over all that needs no care: a quote within a cell is already literal.
    harmless = re.compile(
        rf'(?:[^"]++|{start}"[^"\n]*+(?:""[^"\n]*+)*+"{end}|(?<=[^{sep}\n ])"++)*+'.encode()
    )
    well_formed = re.compile(rf'"[^"]*+(?:""[^"]*+)*+"{end}'.encode())
    inner_quotes = re.compile(rf'"((?:[^"\n]*+"[^"\n]*+")+?[^"\n]*+)"{end}'.encode())
    rest_of_cell = re.compile(rf"[^{sep}\n]*+".encode())

    def end_of(pattern: re.Pattern[bytes], position: int) -> int:
        found = pattern.match(text, position)
        return found.end() if found else position

    mended, at, inner_breaks, strays, first_stray = bytearray(), 0, 0, 0, 0
    while (quote := end_of(harmless, at)) < len(text):
        before = text[at:quote].rstrip(b" ")
        opens = (before[-1:] or mended[-1:] or b"\n") in (b"\n", mark.encode())
        if not opens:
            stop = end_of(rest_of_cell, quote)
            mended += text[at:stop]
        elif (stop := end_of(well_formed, quote)) > quote and not _swallows_rows(
            text, quote, stop, mark
        ):
            mended += before + text[quote:stop]
            inner_breaks += text.count(b"\n", quote, stop)
        else:
            stop = end_of(rest_of_cell, quote)
            cell = text[quote:stop]
            wrapped = inner_quotes.match(text, quote) if mark == "," else None
            if wrapped and f'{mark}"'.encode() not in wrapped[1]:
                cell, stop = wrapped[1], wrapped.end()
            mended += before + b'"' + cell.replace(b'"', b'""') + b'"'
            first_stray = first_stray if strays else text.count(b"\n", 0, quote) + 1
            strays += 1
        at = stop
    if strays:
        notes.add(f"Stray quotes were kept as part of the text (the first on line {first_stray}).")
    return (b"".join([mended, text[at:]]) if at else text), inner_breaks


def _swallows_rows(text: bytes, start: int, stop: int, mark: str) -> bool:
    """Whether two quotes on different lines are unrelated: each line between is a whole row."""
    if text.find(b"\n", start, stop) < 0:
        return False
    first = text.rfind(b"\n", 0, start) + 1
    previous = text[text.rfind(b"\n", 0, max(first - 1, 0)) + 1 : first]
    lines = text[first : text.find(b"\n", stop)].split(b"\n")
    marks = previous.count(mark.encode())
    if not marks or (mark == "," and len(lines) == 2 and b", " in text[start:stop]):
        return False
    return all(line.count(mark.encode()) == marks for line in lines)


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
            csv.ReadOptions(column_names=names, use_threads=False, block_size=MAX_LINE_BYTES),
            csv.ParseOptions(
                delimiter=mark,
                newlines_in_values=b'"' in text,
                ignore_empty_lines=False,
                invalid_row_handler=on_odd_row,
            ),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        ).columns
    except pa.ArrowInvalid as error:
        raise ValueError(
            "The file is not a table: it cannot be split into rows of at most "
            f"{MAX_LINE_BYTES // limits.MEGABYTE} MB."
        ) from error
