"""What typing and pasting in the table do. Row 0 holds the names; blank rows count as erased."""

import csv
import io
import itertools
import math
from typing import Any

import numpy as np

from pages.ui import changes, page, pointer
from pages.ui.visit import Visit
from playground_core.lab.catalogue.controls import parse_number
from playground_core.lab.catalogue.places import MOST_DRAWN_ROWS, MOST_TYPED_COLUMNS, Cell, Edits
from playground_core.lab.experiment import guess
from playground_core.lab.experiment.dataset import blank_paper
from playground_core.lab.experiment.table import Column, Table, as_text
from playground_core.lab.experiment.upload import Upload
from playground_core.refusal import Refusal

Cells = list[list[str]]
READING_NOTES = "paste-notes"
_FRESH_ROLES = dict.fromkeys(changes.ROLES)


def cells_in_use(visit: Visit) -> Cells:
    edits = visit.recipe["data.points"]
    names, erased = edits.columns or tuple(blank_paper(visit.task).by_name), set(edits.erased)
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
    number = parse_number(typed)
    return number if math.isfinite(number) and "_" not in typed else typed.strip() or None


def _as_edits(cells: Cells) -> Edits:
    names = tuple(name.strip() for name in cells[0])
    if not 2 <= len(names) <= MOST_TYPED_COLUMNS:
        raise Refusal(f"A typed table has from 2 to {MOST_TYPED_COLUMNS} columns.")
    rows = [tuple(map(_cell, row)) for row in cells[1:]]
    blank = (None,) * len(names)
    while rows and rows[-1] == blank:
        rows.pop()
    return Edits(names, tuple(rows), tuple(at for at, row in enumerate(rows) if row == blank))


def _use(visit: Visit, cells: Cells, **settings: Any) -> None:
    renamed = cells[0] != cells_in_use(visit)[0]
    pointer.edit(visit, _as_edits(cells), **((_FRESH_ROLES if renamed else {}) | settings))
    visit.view.pop(READING_NOTES, None)


def _start(visit: Visit, source: str) -> None:
    table = visit.work.table(visit.recipe) if source == "copy" else blank_paper(visit.task)
    roles = _FRESH_ROLES | {key: visit.recipe.get(key) for key in _FRESH_ROLES if source == "copy"}
    if source == "copy" and visit.recipe.source.maker and visit.task == "cluster":
        roles["data.target"] = table.columns[-1].name
    _use(visit, _cells_of(table), data="draw", **roles)
    visit.view["view.data"] = "type"


def _add_column(visit: Visit, _: str) -> None:
    cells = cells_in_use(visit)
    names = (f"feature {number}" for number in itertools.count(len(cells[0])))
    name = next(name for name in names if name not in cells[0])
    at = len(cells[0]) - (visit.task != "cluster")  # The target stays last.
    _use(visit, [[*row[:at], "" if index else name, *row[at:]] for index, row in enumerate(cells)])


def _fill(visit: Visit, place: str, block: Cells) -> None:
    """Write `block` with its corner at `place`. A column whose name is cleared goes."""
    cells, (top, left) = cells_in_use(visit), map(int, place.split(","))
    room, width = len(cells[0]) - left, max(map(len, block))
    if width > room:
        raise Refusal(
            f"Those cells need {width} columns, and from there the table has {room}. Add columns, "
            "or paste a whole table in the first cell."
        )
    if top + len(block) > MOST_DRAWN_ROWS + 1:
        raise Refusal(f"At most {MOST_DRAWN_ROWS:,} rows can be typed. Upload a longer table.")
    cells += [[""] * len(cells[0]) for _ in range(top + len(block) - len(cells))]
    for row, typed in zip(cells[top:], block, strict=False):
        row[left : left + len(typed)] = typed
    named = [bool(name.strip()) for name in cells[0]]
    _use(visit, [list(itertools.compress(row, named)) for row in cells])


def _type(visit: Visit, typed: tuple[str, str]) -> None:
    _fill(visit, typed[0], [[typed[1]]])


def _paste(visit: Visit, pasted: tuple[str, str]) -> None:
    place, text = pasted
    if place in ("0,0", "1,0") and "\n" in text.strip() and _replace_table(visit, text):
        return
    try:
        block = list(csv.reader(io.StringIO(text.rstrip("\r\n"), newline=""), delimiter="\t"))
    except csv.Error as error:
        raise Refusal("That text is too long for a cell. Paste cells of a table.") from error
    _fill(visit, place, block)


def _replace_table(visit: Visit, text: str) -> bool:
    """A whole table is read as a file is. Fewer columns than we have are only part of one."""
    read = Upload.read("Pasted cells", text.encode(errors="replace"))
    cells, names = _cells_of(read.table), cells_in_use(visit)[0]
    has_names, width = bool(read.read_with["header_row"]), len(cells[0])
    if width < (2 if has_names else len(names)):
        return False
    if not has_names and width == len(names):
        cells[0] = names
    table = Table.of({}).edited(_as_edits(cells))
    roles = dict(_FRESH_ROLES)
    if visit.task == "classify" and width > 3:
        for best in guess.suggestions(table, visit.task, table.columns[-1])[:1]:
            roles |= dict(zip(("data.x", "data.y"), best.names, strict=False))
    _use(visit, cells, **roles)
    visit.view[READING_NOTES] = read.notes
    return True


HANDLERS: dict[str, page.Handler] = {
    "start": _start,
    "add-column": _add_column,
    "cell": _type,
    "paste": _paste,
}
