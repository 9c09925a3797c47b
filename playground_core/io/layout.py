"""Where the table lies in the grid: its names and its rows, without titles, notes and totals."""

import re
import unicodedata
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from playground_core.io import limits
from playground_core.io.cells import SPREADSHEET_ERRORS, is_gap, is_value, is_word
from playground_core.io.dialect import DECORATION
from playground_core.io.grid import Grid, among, lengths, mask, spread
from playground_core.io.header import Profile, find_header, without_label
from playground_core.io.notes import Notes, counted, listed, quote
from playground_core.refusal import Refusal

EDGE_ROWS = 100
TOTAL = re.compile(
    r"(?i)(?:grand |sub)?(?:totals?|totale|sum|summe|gesamt|mean|average|median|合计|合計)\s*:?"
)
NOTE = re.compile(r"(?i)[*#(†©]|(?:source|note|end)s?\b|.*:(?: |$)")


@dataclass(frozen=True)
class Layout:
    header_row: int  # the line of the header, or 0
    names: list[str]  # one for each of the table's columns; "" where there is none
    rows: np.ndarray  # the grid's rows that hold data


def find_layout(grid: Grid, header_row: int | None, notes: Notes) -> Layout:
    rows = _without_decoration(grid, np.flatnonzero(grid.filled))
    if not len(rows):
        raise Refusal("The table is empty.")
    if header_row:
        start, has_header = _row_at(grid, rows, header_row), True
    else:
        profile = Profile(grid, rows)
        start, has_header = find_header(profile)
        has_header &= header_row is None
    if header_row or start > rows[0]:
        profile = Profile(grid, rows[rows >= start])
    _note_skipped(grid, rows[rows < start], "above the table", notes)

    body = rows[rows >= start + has_header]
    header = grid.row(start) if has_header else []
    if has_header:
        if not header_row and profile.values(header) and not profile.words(header):
            notes.add(
                f"The numbers on {grid.line_word} {grid.lines[start]} were read as column names. "
                "If they are data, set Header row to 0."
            )
        body = _without_more_headers(grid, body, header, profile, notes)
    elif header_row is None:
        notes.add(
            f"No header was found, so {grid.line_word} {grid.lines[start]} is data and the columns "
            "are numbered. If it holds the names, set Header row."
        )
    body = _without_comments(grid, body, profile, notes)
    body = _without_footer(grid, body, profile, notes)
    if not len(body):
        raise Refusal(
            f"The table has no rows of data under its header ({quote(grid.text(start))}). "
            "If that is data, set Header row to 0."
        )
    names = _names(grid, header, start, body)
    body = _without_misfits(grid, body, len(names), notes)
    limits.check_shape(len(body), 0)
    return Layout(int(grid.lines[start]) if has_header else 0, names, body)


def _row_at(grid: Grid, rows: np.ndarray, line: int) -> int:
    found = rows[grid.lines[rows] == min(line, grid.lines[-1] + 1)]
    if not len(found):
        raise Refusal(
            f"Header row is {line}, but that {grid.line_word} holds no names. The table lies "
            f"between {grid.line_word}s {grid.lines[rows[0]]} and {grid.lines[rows[-1]]}."
        )
    return int(found[0])


def _where(grid: Grid, rows: np.ndarray) -> str:
    return f"{grid.line_word}{'s' * (len(rows) > 1)} {listed(grid.lines[rows])}"


def _note_skipped(grid: Grid, rows: np.ndarray, what: str, notes: Notes) -> None:
    if len(rows):
        notes.add(f"Skipped {_where(grid, rows)}, {what}: {quote(grid.text(rows[0]))}.")


def _without_decoration(grid: Grid, rows: np.ndarray) -> np.ndarray:
    """Drop code fences and ruled lines near either end."""
    edge = np.union1d(rows[:5], rows[-2:])
    texts = [" ".join(row) for row in grid.rows(edge)]
    # In the body, "---" is a way to write a gap.
    return np.setdiff1d(rows, edge[[bool(DECORATION.fullmatch(text)) for text in texts]], True)


def _without_more_headers(
    grid: Grid, body: np.ndarray, header: list[str], profile: Profile, notes: Notes
) -> np.ndarray:
    """Drop a row of units, copies of the header, and any second table."""
    if len(body) > 1:
        row = grid.row(body[0])
        only_words = len(profile.words(row)) > 1 and not profile.values(row)
        if profile.is_units(row) or (only_words and not profile.repeats_labels(row)):
            _note_skipped(grid, body[:1], "which holds units or more names", notes)
            body = body[1:]

    if profile.words(header) or (profile.reach > 1 and not profile.numeric):
        copies = body
        for column, name in zip(grid.columns, header, strict=True):
            copies = copies[among(column.take(copies), [name, "\ufeff" + name])]
        _note_skipped(grid, copies, "where the header comes again", notes)
        body = np.setdiff1d(body, copies, True) if len(copies) else body

    for at in np.flatnonzero(np.diff(body) > 1)[:EDGE_ROWS] + 1:
        # A second table may have a title of its own.
        for following in range(at, min(at + 2, len(body) - 1)):
            row = grid.row(body[following])
            is_names = len(profile.words(row)) > 1 and not profile.values(row)
            if is_names and any(map(is_value, grid.row(body[following + 1]))):
                notes.add(
                    f"Another table starts on {grid.line_word} {grid.lines[body[following]]} "
                    "and was left out. To read that one, set Header row."
                )
                return body[:at]
    return body


def _without_comments(grid: Grid, body: np.ndarray, profile: Profile, notes: Notes) -> np.ndarray:
    first = grid.columns[0]
    marked = body[mask(pc.starts_with(first, "#"))[body]]
    marked = marked[~among(pc.utf8_lower(first.take(marked)), list(SPREADSHEET_ERRORS))]
    if 0 not in profile.numeric:
        # Colours, tags and ranks start with # as well.
        alone = (grid.filled[marked] == 1) & (profile.filled > 1)
        marked = marked[alone | among(first.take(marked), ["#"] if profile.aligned else [])]
    _note_skipped(grid, marked, "marked as a comment", notes)
    return np.setdiff1d(body, marked, True) if len(marked) else body


def _without_footer(grid: Grid, body: np.ndarray, profile: Profile, notes: Notes) -> np.ndarray:
    end = len(body)
    if not end:
        return body
    breaks = np.flatnonzero(np.diff(body) > 1) + 1
    # Where most rows follow an empty one, a break sets nothing off.
    late = breaks[breaks > end - EDGE_ROWS] if len(breaks) < end / 2 else breaks[:0]
    set_off = late.min(initial=end)
    usual_width = np.median(grid.widths[body[:set_off]])
    while end > max(1, len(body) - EDGE_ROWS):
        row = grid.row(body[end - 1])
        odd = grid.widths[body[end - 1]] != usual_width
        if not (_is_total(grid, row) or _is_note(row, profile, end > set_off, odd)):
            break
        end -= 1
    _note_skipped(grid, body[end:], "notes or totals under the table", notes)
    return body[:end]


def _is_total(grid: Grid, row: list[str]) -> bool:
    words = [(position, cell) for position, cell in enumerate(row) if is_word(cell)]
    if len(words) != 1 or not TOTAL.fullmatch(words[0][1]):
        return False
    position, label = words[0]
    # "Average" is also a grade.
    is_first = not any(row[:position])
    return (
        is_first and sum(map(bool, row)) > 1 and among(grid.columns[position], [label]).sum() == 1
    )


def _is_note(row: list[str], profile: Profile, set_off: bool, odd: bool) -> bool:
    first = next(position for position, cell in enumerate(row) if cell)
    text = row[first]
    if not is_word(text) or profile.repeats_labels(row):
        return False
    if profile.reach == 1:
        return bool(profile.numeric) and (set_off or bool(NOTE.match(text)))
    if profile.values(row) and profile.is_full(row) and not (odd and profile.aligned):
        return set_off and first in profile.numeric and sum(map(bool, row)) <= 2
    if profile.is_full(row) and not profile.words(row):
        return odd and (set_off or bool(NOTE.match(text)))
    alone = not profile.values(row)
    is_long = len(text) > 2 * np.median([len(other[first]) for other in profile.rows])
    prose = bool(NOTE.match(text)) or (is_long and (text.endswith(".") or text.count(" ") > 3))
    return set_off or (alone and (odd or prose or first in profile.numeric)) or (odd and prose)


def _names(grid: Grid, header: list[str], start: int, body: np.ndarray) -> list[str]:
    """The header's cells, lined up with the columns that they name."""
    usual_width = int(np.sort(grid.widths[body])[len(body) // 2])
    if not header:
        return [""] * min(usual_width, len(grid.columns))
    names = [_tidy(name) for name in header[: grid.widths[start]]]
    if grid.separator == " " and len(names) > usual_width:
        names = without_label(names)
    if names and len(names[0]) > 1:
        names[0] = re.sub(r"^# +(?!of\b)", "", names[0])
    # R's write.table and a printed data frame give the row names no header cell.
    one_short = len(names) == usual_width - 1 and (grid.reach[body] == usual_width).any()
    if one_short and _has_row_names(grid, body) and not _ends_in_free_text(grid, body, len(names)):
        return ["", *names]
    return names


def _has_row_names(grid: Grid, body: np.ndarray) -> bool:
    cells = grid.columns[0].take(body)
    if pc.count_distinct(cells).as_py() < len(body):
        return False
    first = cells[:EDGE_ROWS].to_pylist()
    counting = [str(n) for n in range(len(first) + 1)]
    if first in (counting[1:], counting[:-1]) or all(map(is_word, first)):
        return True
    return grid.separator in (" ", "\t") and all(map(str.isdigit, first))


def _tidy(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).replace("\ufeff", "").split())


def _ends_in_free_text(grid: Grid, body: np.ndarray, width: int) -> bool:
    """Whether the last column, and no other, holds phrases."""

    def is_phrases(column: pa.Array) -> bool:
        cells = [cell for cell in spread(column.take(body[:500]), 100) if not is_gap(cell)]
        return 3 * sum(" " in cell and is_word(cell) for cell in cells) > len(cells)

    phrases = [is_phrases(column) for column in grid.columns[:width]]
    return grid.separator in (",", ";") and phrases[-1] and sum(phrases) == 1


def _without_misfits(grid: Grid, body: np.ndarray, width: int, notes: Notes) -> np.ndarray:
    """Deal with rows whose cells cannot be matched to the columns one for one."""
    too_long, too_short = grid.reach[body] > width, grid.widths[body] < width
    if too_long.any() and _ends_in_free_text(grid, body, width):
        _rejoin_last_column(grid, width)
        notes.add(
            f"The last column holds unquoted separators ({_where(grid, body[too_long])})"
            ", which were kept as part of it."
        )
        too_long[:] = False
    # In aligned text, a missing cell leaves no mark to say which one it is.
    misfit = too_long | too_short if grid.separator == " " else too_long
    if misfit.sum() > max(1, len(body) / 20) or misfit.all():
        first = body[misfit][0]
        raise Refusal(
            f"Line {grid.lines[first]} has {counted(grid.widths[first], 'cell')} where the table "
            f"has {counted(width, 'column')}, and {misfit.sum():,} of its {len(body):,} rows do "
            "not fit. Check Separator and Header row, put quotes around cells that hold the "
            "separator, and write NA for a gap between spaces."
        )
    _note_skipped(grid, body[misfit], f"where the cells do not fit the {width} columns", notes)
    short = body[too_short & ~misfit]
    # A header that ends in a separator is wider than its rows, but names nothing more.
    short = short[grid.widths[short] < grid.reach[: body[-1] + 1].max().clip(max=width)]
    if len(short):
        notes.add(
            f"Cells are missing on {_where(grid, short)}; the last columns were left empty there."
        )
    return body[~misfit]


def _rejoin_last_column(grid: Grid, width: int) -> None:
    parts = [pc.if_else(lengths(column) > 0, column, None) for column in grid.columns[width - 1 :]]
    grid.columns[width - 1] = pc.binary_join_element_wise(
        grid.columns[width - 1], *parts[1:], f"{grid.separator} ", null_handling="skip"
    )
