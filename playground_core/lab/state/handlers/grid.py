"""Handles typing and pasting in the table. Row 0 holds the names; blank rows count as erased."""

import itertools
import math
from contextlib import suppress
from typing import Any

import numpy as np

from playground_core.io.cells import CODE, Cells, is_number, is_word
from playground_core.lab.catalogue.numerals import parse_decimal, parse_number
from playground_core.lab.catalogue.places import MAX_DRAWN_ROWS, MAX_TYPED_COLUMNS, Cell, Edits
from playground_core.lab.experiment.dataset.loading import blank_paper
from playground_core.lab.experiment.dataset.proposal import propose
from playground_core.lab.experiment.tables.table import Column, Table, as_text
from playground_core.lab.state.changes.change import change
from playground_core.lab.state.changes.switching import ROLES, UNDO_HINT
from playground_core.lab.state.events import AddColumn, PasteCells, StartTable, TypeCell
from playground_core.lab.state.state import State
from playground_core.lab.state.tables import Tables
from playground_core.validation.refusal import Refusal

NO_COPY_OF_A_FILE = (
    "Your file can't be copied into a typed table, because a typed table travels in the link. "
    "Edit the file and upload it again."
)
_TOO_LARGE = (
    f"At most {MAX_DRAWN_ROWS:,} rows and {MAX_TYPED_COLUMNS} columns can be typed. Upload a "
    "larger table, or use “Paste a large or private table”."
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
    is_text = not math.isfinite(number) or "_" in typed or CODE.fullmatch(typed)
    return typed.strip() or None if is_text else number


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
    edits = {"data.points": _as_edits(cells)}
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
        raise Refusal(_TOO_LARGE)
    cells += [[""] * len(cells[0]) for _ in range(top + len(block) - len(cells))]
    for row, typed in zip(cells[top:], block, strict=False):
        row[left : left + len(typed)] = typed
    named = [bool(name.strip()) for name in cells[0]]
    return _use(state, [list(itertools.compress(row, named)) for row in cells], tables)


def type_cell(state: State, event: TypeCell, tables: Tables) -> State:
    """Set one cell, and evaluate a fraction. Pasting does not, as 120/80 may be a reading."""
    number = parse_number(event.value)
    is_text = not event.row or not math.isfinite(number) or CODE.fullmatch(event.value)
    typed = event.value if is_text else as_text(number)
    return _fill(state, event.row, event.column, [[typed]], tables)


def paste(state: State, event: PasteCells, tables: Tables) -> State:
    """Paste over the cells, as in a spreadsheet. A whole table replaces the current one."""
    from playground_core.io.clipboard import split_cells, with_plain_numbers

    if not state.recipe.source.is_drawn or not event.value:
        return state
    (names, *rows), top, left = cells_in_use(state), event.row, event.column
    is_at_start = top <= 1 and not left
    block = split_cells(event.value, is_at_start and not rows)
    first, width = block[0], max(map(len, block))
    if len(block) > MAX_DRAWN_ROWS + 1 or width > MAX_TYPED_COLUMNS:
        raise Refusal(_TOO_LARGE)
    if not is_at_start or len(block) < 2:
        plain = with_plain_numbers(block if top else block[1:])
        return _fill(state, top, left, plain if top else [first, *plain], tables)
    if list(map(str.casefold, first)) == list(map(str.casefold, names)):
        return _fill(state, 1, 0, with_plain_numbers(block[1:]), tables)
    is_unnamed = names == list(blank_paper(state.task).by_name)
    is_wider = width > len(names) and (is_unnamed or not top)
    has_names = _has_names(block, is_likely=not top or is_wider)
    header = [first] if has_names else []
    body = with_plain_numbers(block[len(header) :])
    # One column is a whole table only for clustering.
    if width == 1 and not (state.task == "cluster" and (len(names) == 1 or not rows)):
        return _fill(state, 1 - len(header), 0, header + body, tables)
    if not (has_names or is_wider):
        return _fill(state, 1, 0, body, tables)
    cells = [_named(first if has_names else [], width), *body]
    replaced = _replace_table(state, [row + [""] * (width - len(row)) for row in cells], tables)
    if rows or not is_unnamed:
        return replaced.with_notices(f"The pasted table has replaced yours. {UNDO_HINT}")
    return replaced


def _has_names(block: Cells, is_likely: bool) -> bool:
    """Whether the first row names the columns. `is_likely` decides if the cells don't show it."""
    first, *rest = block
    columns = list(zip(first, itertools.zip_longest(*rest, fillvalue=""), strict=False))
    if first[:3] == ["", "1", "2"] and all(row[0] for row in rest):
        return True  # a distance matrix whose rows are numbered
    over_numbers = [cell for cell, below in columns if any(map(is_number, below))]
    if any(map(is_word, over_numbers)) and not any(map(is_number, over_numbers)):
        return True
    recurs = any(is_word(cell) and cell in below for cell, below in columns)
    return is_likely and not recurs and not is_number(first[0]) and any(map(is_word, first))


def _named(names: list[str], width: int) -> list[str]:
    """A different name for each column."""
    found: list[str] = []
    for at, name in itertools.zip_longest(range(1, width + 1), names):
        found.append(f"{name} ({at})" if name in found else name or f"Column {at}")
    return found


def _replace_table(state: State, cells: Cells, tables: Tables) -> State:
    table = Table.of({}).edited(_as_edits(cells))
    roles = dict(_FRESH_ROLES)
    if state.task == "classify" and len(cells[0]) > 3:
        with suppress(Refusal):  # The page says why.
            proposal = propose(state.recipe, table, table.columns[-1].name)
            roles |= zip(("data.x", "data.y"), proposal.best_two(proposal.features), strict=False)
    return _use(state, cells, tables, **roles)
