"""Handles typing and pasting in the table. Row 0 holds the names; blank rows count as erased."""

import csv
import io
import itertools
import math
from contextlib import suppress
from typing import Any

import numpy as np

from playground_core.lab.catalogue.numerals import parse_decimal, parse_number
from playground_core.lab.catalogue.places import MAX_DRAWN_ROWS, MAX_TYPED_COLUMNS, Cell, Edits
from playground_core.lab.experiment.dataset.loading import blank_paper
from playground_core.lab.experiment.dataset.proposal import propose
from playground_core.lab.experiment.tables.table import Column, Table, as_text
from playground_core.lab.experiment.tables.upload import Upload
from playground_core.lab.state.changes.change import change
from playground_core.lab.state.changes.switching import ROLES, UNDO_HINT
from playground_core.lab.state.events import AddColumn, PasteCells, StartTable, TypeCell
from playground_core.lab.state.state import State
from playground_core.lab.state.tables import Tables
from playground_core.validation.refusal import Refusal

Cells = list[list[str]]
READING_NOTES = "own.paste-notes"
NO_COPY_OF_A_FILE = (
    "Your file can't be copied into a typed table, because a typed table travels in the link. "
    "Edit the file and upload it again."
)
_FRESH_ROLES = dict.fromkeys(ROLES)


def cells_in_use(state: State) -> Cells:
    edits = state.recipe["data.points"]
    names, erased = edits.columns or tuple(blank_paper(state.task).by_name), set(edits.erased)
    rows = [[None] * len(names) if at in erased else row for at, row in enumerate(edits.rows)]
    return [list(map(_text, row)) for row in (names, *rows)]


def _cells_of(table: Table) -> Cells:
    rows = np.setdiff1d(np.arange(len(table)), table.erased).astype(int).tolist()
    cells = [[_as_typed(column, column.values[row]) for column in table] for row in rows]
    return [[column.name for column in table], *cells]


def _as_typed(column: Column, value: float) -> str:
    if math.isnan(value):
        return ""
    return column.show(value) if column.origin else _text(column.cell(value))


def _text(cell: Cell) -> str:
    return "" if cell is None else as_text(cell)


def _cell(typed: str) -> Cell:
    number = parse_decimal(typed)
    return number if math.isfinite(number) and "_" not in typed else typed.strip() or None


def _as_edits(cells: Cells) -> Edits:
    names = tuple(name.strip() for name in cells[0])
    if not 1 <= len(names) <= MAX_TYPED_COLUMNS:
        raise Refusal(f"A typed table has from 1 to {MAX_TYPED_COLUMNS} columns.")
    rows = [tuple(map(_cell, row)) for row in cells[1:]]
    blank = (None,) * len(names)
    while rows and rows[-1] == blank:
        rows.pop()
    return Edits(names, tuple(rows), tuple(at for at, row in enumerate(rows) if row == blank))


def _use(state: State, cells: Cells, tables: Tables, **settings: Any) -> State:
    if len(cells[0]) == 1 and state.task != "cluster":
        raise Refusal(
            "To predict, a typed table needs 2 columns or more: a feature and the target."
        )
    roles = _FRESH_ROLES if cells[0] != cells_in_use(state)[0] else {}
    edits = {"data.points": _as_edits(cells), READING_NOTES: ()}
    return change(state, edits | roles | settings, tables)


def start(state: State, event: StartTable, tables: Tables) -> State:
    recipe = state.recipe
    if event.copy and recipe.source.is_file:
        raise Refusal(NO_COPY_OF_A_FILE)
    table = tables.table(recipe) if event.copy else blank_paper(state.task)
    roles = {key: recipe.get(key) if event.copy else None for key in ROLES}
    if event.copy and recipe.source.maker and state.task == "cluster":
        roles["data.target"] = table.columns[-1].name
    state = change(state, {"data": "draw", "view.data": "type"}, tables)
    started = _use(state, _cells_of(table), tables, **roles)
    if state.recipe["data.points"].rows and cells_in_use(state) != cells_in_use(started):
        return started.with_notices(f"The new table has replaced your typed table. {UNDO_HINT}")
    return started


def add_column(state: State, event: AddColumn, tables: Tables) -> State:
    cells = cells_in_use(state)
    if len(cells[0]) != event.width or not state.recipe.source.is_drawn:
        return state
    names = (f"feature {number}" for number in itertools.count(event.width))
    name = next(name for name in names if name not in cells[0])
    at = event.width - (state.task != "cluster")  # The target stays last.
    wider = [[*row[:at], "" if index else name, *row[at:]] for index, row in enumerate(cells)]
    return _use(state, wider, tables)


def _fill(state: State, top: int, left: int, block: Cells, tables: Tables) -> State:
    """Write `block` from the cell (top, left). A column whose name is cleared is deleted."""
    if not state.recipe.source.is_drawn or not block:
        return state
    cells = cells_in_use(state)
    room, width = len(cells[0]) - left, max(map(len, block))
    if width > room:
        raise Refusal(
            f"Those cells need {width} columns, and from there the table has {room}. Add columns, "
            "or paste a whole table, with its names, over the first name."
        )
    if top + len(block) > MAX_DRAWN_ROWS + 1:
        raise Refusal(f"At most {MAX_DRAWN_ROWS:,} rows can be typed. Upload a longer table.")
    cells += [[""] * len(cells[0]) for _ in range(top + len(block) - len(cells))]
    for row, typed in zip(cells[top:], block, strict=False):
        row[left : left + len(typed)] = typed
    named = [bool(name.strip()) for name in cells[0]]
    return _use(state, [list(itertools.compress(row, named)) for row in cells], tables)


def type_cell(state: State, event: TypeCell, tables: Tables) -> State:
    """Set one cell, and evaluate a fraction. Pasting does not, as 120/80 may be a reading."""
    number = parse_number(event.value)
    typed = as_text(number) if event.row and math.isfinite(number) else event.value
    return _fill(state, event.row, event.column, [[typed]], tables)


def paste(state: State, event: PasteCells, tables: Tables) -> State:
    """Paste over the cells, as in a spreadsheet. A whole table replaces the current one."""
    text, top = event.value, event.row
    if top <= 1 and not event.column and "\n" in text.strip() and state.recipe.source.is_drawn:
        try:
            read = _read(text)
        except Refusal:  # Text with tabs can still be pasted as plain cells.
            if "\t" not in text:
                raise
        else:
            if pasted := _paste_at_the_start(state, read, text, top, tables):
                return pasted
    try:
        block = list(csv.reader(io.StringIO(text.rstrip("\r\n"), newline=""), delimiter="\t"))
    except csv.Error as error:
        raise Refusal("That text is too long for a cell. Paste cells of a table.") from error
    return _fill(state, top, event.column, block, tables)


def _read(text: str, **overrides: Any) -> Upload:
    return Upload.read("Pasted cells", text.encode(errors="replace"), overrides)


def _paste_at_the_start(
    state: State, read: Upload, text: str, top: int, tables: Tables
) -> State | None:
    """Paste cells that were read as a file. Returns None if they should be pasted unchanged."""
    (names, *rows), cells = cells_in_use(state), _cells_of(read.table)
    has_header, width = bool(read.read_with["header_row"]), len(cells[0])
    # A single column is a whole table only for clustering, and only with a name above its numbers.
    is_whole = state.task == "cluster" and has_header and read.table.columns[0].is_number
    if width < 2 and not (is_whole and (len(names) == 1 or not rows)):
        return None
    if has_header and list(map(str.casefold, cells[0])) == list(map(str.casefold, names)):
        return _fill(state, 1, 0, cells[1:], tables)
    # A first row of text is a header if numbers follow it. Above more text, it may be data.
    has_names = has_header and any(column.is_number for column in read.table)
    is_unnamed = names == list(blank_paper(state.task).by_name)
    may_rename = is_unnamed or top == 0
    if has_names or (may_rename and (width > len(names) or (has_header and not rows))):
        replaced = _replace_table(state, cells, tables).with_choices({READING_NOTES: read.notes})
        if rows or not is_unnamed:
            return replaced.with_notices(f"The pasted table has replaced yours. {UNDO_HINT}")
        return replaced
    if not has_header:
        return _fill(state, 1, 0, cells[1:], tables).with_choices({READING_NOTES: read.notes})
    if "\t" not in text:
        return _fill(state, top, 0, _cells_of(_read(text, header_row=0).table)[1:], tables)
    return None


def _replace_table(state: State, cells: Cells, tables: Tables) -> State:
    table = Table.of({}).edited(_as_edits(cells))
    roles = dict(_FRESH_ROLES)
    if state.task == "classify" and len(cells[0]) > 3:
        with suppress(Refusal):  # The page says why.
            proposal = propose(state.recipe, table, table.columns[-1].name)
            roles |= zip(("data.x", "data.y"), proposal.best_two(proposal.features), strict=False)
    return _use(state, cells, tables, **roles)
