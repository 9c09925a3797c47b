"""Finds the table's names and rows in the grid, and leaves out titles, notes and totals."""

import re
import unicodedata
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from playground_core.explanation.phrases import counted
from playground_core.io import limits
from playground_core.io.cells import ERROR_SHAPE, SPREADSHEET_ERRORS, is_missing, is_value, is_word
from playground_core.io.formats.dialect import DECORATION
from playground_core.io.grid import Grid, among, lengths, mask, matches, sample_cells
from playground_core.io.notes import Notes, quote
from playground_core.io.overrides import Overrides
from playground_core.io.structure.footer import count_footer
from playground_core.io.structure.header import GridProfile, find_header, without_label
from playground_core.validation.refusal import Refusal

Rows = np.ndarray  # positions in the grid
EDGE_ROWS = 100
# What a row under the names may say of each column: Orange's types and roles, a survey's ids.
TYPE_NAME = r"continuous|discrete|string|time|numeric|integer|factor|(float|int)\d*|object"
TYPE = re.compile(rf"[cdst]?|<\w+>|(?i:{TYPE_NAME})")
ROLE = re.compile(r'(?i)(?:(?:class|meta|ignore|weight|[cmiw]|\w+=\S++)(?: |$))*+|"?\{"ImportId".*')


@dataclass(frozen=True)
class Layout:
    header_row: int  # the line of the header, or 0
    names: list[str]  # one for each of the table's columns; "" where there is none
    rows: Rows  # the grid's rows that hold data
    footer_rows: int


def find_layout(grid: Grid, overrides: Overrides, notes: Notes) -> Layout:
    header_row = grid.header_row if overrides.header_row is None else overrides.header_row
    # A format that declares its columns has no titles, comments or totals among its rows.
    rows = np.flatnonzero(grid.filled)
    rows = rows if grid.types else _without_decoration(grid, rows)
    if len(rows) > 2 and not grid.types:
        rows = _without_percent_comments(grid, rows, header_row, notes)
        rows = _without_descriptions(grid, rows, header_row, notes) if header_row != 0 else rows
    if not len(rows):
        raise Refusal("The table is empty.")
    if header_row:
        start, has_header = _row_at(grid, rows, header_row), True
    else:
        profile = GridProfile(grid, rows)
        start, has_header = find_header(profile)
        has_header &= header_row is None
    if header_row or start > rows[0]:
        profile = GridProfile(grid, rows[rows >= start])
    body = _skip(grid, rows, rows[rows < start], "above the table", notes)[int(has_header) :]
    header = grid.row(start) if has_header else []
    first = grid.where(np.array([start]))
    if has_header:
        if not header_row and profile.may_be_data(header):
            notes.add(f"The cells on {first} were read as names. For data, set Header row to 0.")
        body = body if grid.types else _without_more_headers(grid, body, profile, notes)
    elif header_row is None:
        notes.add(f"No header was found, so {first} is data. If it holds names, set Header row.")
    if not grid.types:
        body = _without_comments(grid, body, profile, overrides.every_row, notes)
    if (footer := overrides.footer_rows) is None:
        footer = 0 if grid.types else count_footer(grid, body, profile, overrides.every_row, notes)
    elif footer >= (count := len(body)) > 0:
        raise Refusal(f"Footer rows is {footer}, but the table has only {counted(count, 'row')}.")
    body = _skip(grid, body, body[len(body) - footer :], "notes or totals under the table", notes)
    if not len(body):
        text = quote(grid.text(start))
        raise Refusal(f"There are no rows of data under {text}. To use it, set Header row to 0.")
    names = _names(grid, header, start, body)
    body = _without_misfits(grid, body, len(names), notes)
    limits.check_shape(len(body), 0)
    return Layout(int(grid.lines[start]) if has_header else 0, names, body, footer)


def _row_at(grid: Grid, rows: Rows, line: int) -> int:
    found = rows[grid.lines[rows] == min(line, grid.lines[-1] + 1)]
    if not len(found):
        span = f"{grid.line_word}s {grid.lines[rows[0]]} to {grid.lines[rows[-1]]}"
        raise Refusal(f"Header row is {line}, which holds no names. The table lies on {span}.")
    return int(found[0])


def _skip(grid: Grid, rows: Rows, skipped: Rows, what: str, notes: Notes) -> Rows:
    if len(skipped):
        notes.add(f"Skipped {grid.where(skipped)}, {what}: {quote(grid.text(skipped[0]))}.")
    return np.setdiff1d(rows, skipped, True) if len(skipped) else rows


def _without_decoration(grid: Grid, rows: Rows) -> Rows:
    """Drop code fences and ruled lines near either end."""
    edge = np.union1d(rows[:5], rows[-2:])
    # In the body, "---" is a way to write a missing value.
    return np.setdiff1d(rows, edge[[bool(DECORATION.fullmatch(grid.text(i))) for i in edge]], True)


def _without_percent_comments(grid: Grid, rows: Rows, header_row: int | None, notes: Notes) -> Rows:
    marked = mask(pc.starts_with(grid.columns[0], "%"))[rows] & (grid.lines[rows] != header_row)
    # "% change" may be a name, so a row that fits the table must be prose, or beside a comment.
    fits = np.isin(grid.widths[rows], grid.widths[rows[~marked]]) & (grid.filled[rows] > 1)
    marked &= np.convolve(marked & (~fits | grid.prose[rows]), [1, 1, 1], "same") > 0
    return _skip(grid, rows, rows[marked], "marked as a comment", notes)


def _without_descriptions(grid: Grid, rows: Rows, header_row: int | None, notes: Notes) -> Rows:
    """Drop the rows under the names that give each column's type, role, question or id."""
    top = rows[grid.lines[rows] >= (header_row or 0)][:30]
    if len(top) < 3 or grid.filled[top[0]] < grid.filled[top[1]]:  # a title, and not the names
        return rows
    names, second, third, *data = grid.rows(top)
    filled = grid.filled[top[1]]
    columns = list(zip(second, zip(third, *data, strict=True), strict=True))
    # In a table of one-letter labels, c and d are data: there they come again.
    is_data = 2 * sum(cell in below[1:] for cell, below in columns if cell) >= filled
    if is_data or any(map(is_value, names + second)):
        return rows
    telling = grid.separator == "\t" or any(map(is_value, grid.row(top[-1])))
    has_types = filled > 1 and all(map(TYPE.fullmatch, second))
    has_types &= telling or max(map(len, second)) > 1
    has_roles = bool(data) and len(names) > 1 and all(map(ROLE.fullmatch, third))
    has_roles &= has_types or bool(re.search("(?i)class|meta|ImportId", "".join(third)))
    # Under names such as Q1, a long phrase is a question too.
    is_survey = any(re.match(r"Q\d", name) for name in names)
    asking = re.compile(r".+\?$|(\S+ ){3}" if is_survey else r".+\?$")
    answers = [under[0] for cell, under in columns if asking.match(cell)]
    answers = [answer for answer in answers if not asking.match(answer)]
    has_questions = 2 * len(answers) > filled > 1 or any(map(is_value, answers))
    count = 2 if has_roles else has_types or (has_questions and " " not in "".join(names))
    return _skip(grid, rows, top[1 : 1 + count], "as more of the header", notes)


def _without_more_headers(grid: Grid, body: Rows, profile: GridProfile, notes: Notes) -> Rows:
    """Drop a row of units, repeats of the header, and any second table."""
    header = profile.rows[0]
    if len(body) > 1:
        row = grid.row(body[0])
        only_words = len(profile.words(row)) > 1 and not profile.values(row)
        if profile.is_units(row) or (only_words and not profile.repeats_labels(row)):
            body = _skip(grid, body, body[:1], "which holds units or more names", notes)

    if profile.words(header) or (profile.extent > 1 and not profile.numeric):
        repeats = body
        for column, name in zip(grid.columns, header, strict=True):
            repeats = repeats[among(column.take(repeats), [name, "\ufeff" + name])]
        body = _skip(grid, body, repeats, "where the header comes again", notes)

    for at in np.flatnonzero(np.diff(body) > 1)[:EDGE_ROWS] + 1:
        # A second table may have a title of its own.
        for following in range(at, min(at + 2, len(body) - 1)):
            row = grid.row(body[following])
            is_names = len(profile.words(row)) > 1 and not profile.values(row)
            if is_names and any(map(is_value, grid.row(body[following + 1]))):
                where = grid.where(body[following : following + 1])
                notes.add(f"Left out another table that starts on {where}. Header row can pick it.")
                return body[:at]
    return body


def _without_comments(
    grid: Grid, body: Rows, profile: GridProfile, every_row: bool, notes: Notes
) -> Rows:
    first = grid.columns[0]
    marked = body[mask(pc.starts_with(first, "#"))[body]]
    cells = pc.utf8_lower(first.take(marked))
    marked = marked[~(among(cells, list(SPREADSHEET_ERRORS)) | matches(cells, ERROR_SHAPE))]
    if every_row or 0 not in profile.numeric:
        # Colours, tags and ranks start with # as well.
        alone = (grid.filled[marked] == 1) & (profile.filled > 1)
        marked = marked[alone | among(first.take(marked), ["#"] if profile.aligned else [])]
    return _skip(grid, body, marked, "marked as a comment", notes)


def _names(grid: Grid, header: list[str], start: int, body: Rows) -> list[str]:
    """The header's cells, lined up with the columns that they name."""
    usual_width = int(np.sort(grid.widths[body])[len(body) // 2])
    if not header:
        return [""] * min(usual_width, len(grid.columns))
    names = [unicodedata.normalize("NFC", name) for name in header[: grid.widths[start]]]
    names = [" ".join(name.replace("\ufeff", "").split()) for name in names]
    if grid.separator == " " and len(names) > usual_width:
        names = without_label(names)
    names[:1] = [re.sub(r"^# +(?!of\b)", "", name) for name in names[:1]]
    # R's write.table and a printed data frame give the row names no header cell.
    one_short = len(names) == usual_width - 1 and (grid.extent[body] == usual_width).any()
    has_index = one_short and _has_row_names(grid, body)
    return ["", *names] if has_index and not _ends_in_free_text(grid, body, len(names)) else names


def _has_row_names(grid: Grid, body: Rows) -> bool:
    cells = grid.columns[0].take(body)
    if pc.count_distinct(cells).as_py() < len(body):
        return False
    first = cells[:EDGE_ROWS].to_pylist()
    counting = [str(n) for n in range(len(first) + 1)]
    is_numbered = grid.separator in (" ", "\t") and all(map(str.isdigit, first))
    return is_numbered or first in (counting[1:], counting[:-1]) or all(map(is_word, first))


def _ends_in_free_text(grid: Grid, body: Rows, width: int) -> bool:
    """Whether the last column, and no other, holds phrases."""
    phrases = []
    for column in grid.columns[:width]:
        cells = [
            cell for cell in sample_cells(column.take(body[:500]), 100) if not is_missing(cell)
        ]
        phrases.append(3 * sum(" " in cell and is_word(cell) for cell in cells) > len(cells))
    return grid.separator in (",", ";") and phrases[-1] and sum(phrases) == 1


def _without_misfits(grid: Grid, body: Rows, width: int, notes: Notes) -> Rows:
    """Deal with rows whose cells cannot be matched to the columns one for one."""
    too_long, too_short = grid.extent[body] > width, grid.widths[body] < width
    if too_long.any() and _ends_in_free_text(grid, body, width):
        last, *more = grid.columns[width - 1 :]
        parts = [last, *(pc.if_else(lengths(cells) > 0, cells, None) for cells in more)]
        joined = pc.binary_join_element_wise(*parts, f"{grid.separator} ", null_handling="skip")
        grid.columns[width - 1], where = joined, grid.where(body[too_long])
        notes.add(f"The last column holds unquoted separators ({where}), which were kept in it.")
        too_long[:] = False
    # In aligned text, a missing cell leaves no mark to say which one it is.
    misfit = too_long | too_short if grid.separator == " " else too_long
    if misfit.sum() > max(1, len(body) / 20) or misfit.all():
        first = body[misfit][0]
        raise Refusal(
            f"Line {grid.lines[first]} has {counted(grid.widths[first], 'cell')} where the table "
            f"has {counted(width, 'column')}, and {misfit.sum():,} of its {len(body):,} rows do "
            "not fit. Check Separator and Header row, put quotes around cells that hold the "
            "separator, and write NA for a missing value between spaces."
        )
    short = body[too_short & ~misfit]
    # A header that ends in a separator is wider than its rows, but names nothing more.
    if len(short := short[grid.widths[short] < grid.extent[: body[-1] + 1].max().clip(max=width)]):
        notes.add(f"There are too few cells on {grid.where(short)}. The last were read as missing.")
    return _skip(grid, body, body[misfit], f"where the cells do not fit the {width} columns", notes)
