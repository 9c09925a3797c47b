"""A small table to type or edit by hand. It becomes the "Drawn or typed" data."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from pages.ui import components, forms, page, pointer, text, toolbar
from pages.ui.visit import Visit
from playground_core.catalogue.controls import Texts, parse_number
from playground_core.catalogue.places import MOST_TYPED_COLUMNS, Cell, Edits
from playground_core.experiment.dataset import Dataset, blank_paper
from playground_core.experiment.recipe import Recipe
from playground_core.experiment.table import Table

MOST_ROWS = 300
_BLANK_ROWS = 8
_NAMES = Texts("names", "Columns", "Their names, with commas between. The last is the target.")
_FRESH_ROLES = dict.fromkeys(("data.target", "data.x", "data.y", "data.extra"))


@dataclass
class _Grid:
    """What the editor was opened on. It must not change while the user's edits pile up on it."""

    key: str
    frame: pd.DataFrame
    edits: Edits


def as_edits(table: Table) -> Edits:
    rows = np.setdiff1d(np.arange(len(table)), table.erased).astype(int)
    cells = [
        [
            column.show(value) if column.origin else column.cell(value)
            for value in column.values[rows]
        ]
        for column in table
    ]
    return Edits(tuple(table.by_name), tuple(zip(*cells, strict=True)))


def _start(visit: Visit, source: str) -> None:
    table = visit.work.table(visit.recipe) if source == "copy" else blank_paper(visit.task)
    roles = _FRESH_ROLES | {key: visit.recipe.get(key) for key in _FRESH_ROLES if source == "copy"}
    if source == "copy" and visit.recipe.source.maker and visit.task == "cluster":
        roles["data.target"] = table.columns[-1].name
    pointer.edit(visit, as_edits(table), data="draw", **roles)
    visit.view["view.data"] = "type"


def _rename(visit: Visit, line: str) -> None:
    names = tuple(name.strip() for name in _NAMES.parse(line) if name.strip())
    if not 2 <= len(names) <= MOST_TYPED_COLUMNS:
        raise ValueError(f"Give from 2 to {MOST_TYPED_COLUMNS} names, with commas between them.")
    old = as_edits(visit.work.table(visit.recipe))
    # A name that stays keeps its cells; a new one takes those of a name that went.
    gone = [at for at, name in enumerate(old.columns) if name not in names]
    sources = [
        old.columns.index(name) if name in old.columns else gone.pop(0) if gone else None
        for name in names
    ]
    rows = tuple(tuple(None if at is None else row[at] for at in sources) for row in old.rows)
    pointer.edit(visit, Edits(names, rows), **_FRESH_ROLES)


HANDLERS: dict[str, page.Handler] = {"start": _start, "names": _rename}


def show(visit: Visit, recipe: Recipe, dataset: Dataset | None) -> None:
    if recipe["data"] != "draw":
        small = dataset is not None and _is_small(visit.work.table(recipe))
        components.form(
            "start-form",
            forms.row(
                forms.setter("Start a blank table", {"start": "blank"}, primary=True),
                forms.setter("Edit a copy of this data", {"start": "copy"}, disabled=not small),
            ),
            forms.note(
                "A typed table travels in the link, so anyone with the link can read it. A copy "
                f"can have up to {MOST_ROWS} rows and {MOST_TYPED_COLUMNS} columns."
            ),
        )
        return
    table = visit.work.table(recipe)
    plain = not any(mark in name for name in table.by_name for mark in ',"')
    names = forms.field(_NAMES, ", ".join(table.by_name) if plain else list(table.by_name))
    components.form("names-form", forms.row(names, *toolbar.history_buttons(visit)))
    grid = _grid(visit, recipe["data.points"], table)
    # Headings are passed as labels, since the editor reads some column names as its own keys.
    labels = {str(at): st.column_config.TextColumn(name) for at, name in enumerate(table.by_name)}
    edited = st.data_editor(
        grid.frame,
        key=grid.key,
        num_rows="dynamic",
        column_config=labels,
        hide_index=True,
        height=420,
        alt="The typed table",
    )
    rows = [tuple(map(_cell, row)) for row in edited.itertuples(index=False)]
    typed = Edits(
        tuple(table.by_name), tuple(row for row in rows if any(cell is not None for cell in row))
    )
    text.write(
        *map(text.notice, doubts(typed)),
        text.note(
            "Type in a cell and press Enter or Tab, or paste a block of cells. The table travels "
            "in the link."
        ),
    )
    if typed.rows != as_edits(table).rows and any(st.session_state[grid.key].values()):
        with visit.lock:
            pointer.edit(visit, typed)
            grid.edits = typed
        st.rerun()


def _is_small(table: Table) -> bool:
    return len(table) - len(table.erased) <= MOST_ROWS and len(table.columns) <= MOST_TYPED_COLUMNS


def _grid(visit: Visit, edits: Edits, table: Table) -> _Grid:
    grid = visit.view.get("grid")
    if grid is None or grid.edits != edits or grid.key not in st.session_state:
        rows = [[_text(cell) for cell in row] for row in as_edits(table).rows]
        rows += [[""] * len(table.columns)] * max(_BLANK_ROWS - len(rows), 1)
        visit.grids_opened += 1
        frame = pd.DataFrame(rows, columns=list(map(str, range(len(table.columns)))), dtype=str)
        grid = visit.view["grid"] = _Grid(f"grid-{visit.grids_opened}", frame, edits)
    return grid


def _text(cell: Cell) -> str:
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else cell or ""


def _cell(typed: Any) -> Cell:
    if not isinstance(typed, str) or not typed.strip():
        return None
    number = parse_number(typed)
    return number if math.isfinite(number) and "_" not in typed else typed.strip()


def doubts(typed: Edits) -> list[str]:
    """What looks like a slip of the finger."""
    found = []
    for at, name in enumerate(typed.columns):
        cells = [row[at] for row in typed.rows if row[at] is not None]
        words = [cell for cell in cells if isinstance(cell, str)]
        if words and (
            len(words) < len(cells) or math.isfinite(parse_number(words[0].replace(",", ".")))
        ):
            found.append(
                f"“{words[0]}” is not a number, so {name} is taken as categories. Write decimals "
                "with a point."
            )
        elif len({word.casefold() for word in words}) < len(set(words)):
            found.append(
                f"{name} has labels that differ only in letter case. They count as different."
            )
    return found
