"""A small table to type or edit by hand. It becomes the "Drawn or typed" data."""

import math

from playground_core.explanation.training_steps import has_training_steps
from playground_core.lab.catalogue.numerals import parse_decimal
from playground_core.lab.catalogue.places import (
    LONGEST_CELL,
    MAX_DRAWN_ROWS,
    MAX_TYPED_COLUMNS,
    Edits,
)
from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.lab.experiment.recipe import link
from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.lab.experiment.tables.table import Table
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import Spec
from playground_core.lab.state import events
from playground_core.lab.state.handlers import grid
from playground_core.lab.views import forms
from playground_core.lab.views.blocks import Blocks, form
from playground_core.lab.views.context import Context
from playground_core.lab.views.controls import model_form

MAX_COPIED_ROWS = 300
PASTED = "Pasted table"


def show(context: Context, recipe: Recipe, dataset: Dataset | None) -> Blocks:
    if not recipe.source.is_drawn:
        is_small = dataset is not None and _is_small(context.table)
        yield from _offer_to_start(is_small, recipe.source.is_file)
        yield form(*_paste_box())
        return
    cells = grid.cells_in_use(context.state)
    field = {
        "kind": "grid",
        "label": "The typed table",
        "cells": cells,
        "longest": LONGEST_CELL,
        "maxRows": MAX_DRAWN_ROWS,
    }
    target = "" if recipe.task == "cluster" else ", with the target last"
    yield form(
        forms.row(
            forms.button("Add a column", events.AddColumn(len(cells[0]))),
            forms.button("Start a blank table", events.StartTable()),
        ),
        forms.note(
            f"Name the columns in the top row{target}; clear a name to remove its column. Tab "
            "moves on and Enter moves down. Cells can be pasted, or a whole table with its names."
        ),
        field,
        _to_the_calculation(recipe, dataset),
        forms.fold("Paste a large or private table", *_paste_box()),
    )
    yield from map(text.notice, _typing_warnings(recipe["data.points"]))
    yield text.note("" if link.fit_query(recipe)[1] else "The table is stored in the link.")


def _paste_box() -> list[Spec]:
    label = "Paste cells from a spreadsheet, with the names in the first row"
    return [
        {"kind": "paste", "label": label, "name": PASTED},
        forms.note("It is treated like a file: it stays with you, and is never put in a link."),
    ]


def _to_the_calculation(recipe: Recipe, dataset: Dataset | None) -> Spec | None:
    """A model that only stores its rows, as kNN does, has a calculation for a point alone."""
    is_trained = has_training_steps(recipe.entry.estimator)
    opened = {"panel": "play", "view.step": "first"} if is_trained else {"panel": "why"}
    event = events.GoAndChange(recipe.task, opened)
    return forms.row(
        model_form.picker(recipe) | {"bare": False},
        forms.button("Show the calculation", event, primary=True, disabled=not dataset),
    )


def _offer_to_start(is_small: bool, is_file: bool) -> Blocks:
    blank = forms.button("Start a blank table", events.StartTable(), primary=True)
    if is_file:
        yield form(forms.row(blank), forms.note(grid.NO_COPY_OF_A_FILE))
        return
    copy = events.StartTable(copy=True)
    yield form(
        forms.row(blank, forms.button("Edit a copy of this data", copy, disabled=not is_small)),
        forms.note(
            "A small typed table is stored in the link, so anyone with the link can read it. A "
            f"copy can have up to {MAX_COPIED_ROWS} rows and {MAX_TYPED_COLUMNS} columns."
        ),
    )


def _is_small(table: Table) -> bool:
    rows = len(table) - len(table.erased)
    return rows <= MAX_COPIED_ROWS and len(table.columns) <= MAX_TYPED_COLUMNS


def _typing_warnings(typed: Edits) -> list[str]:
    """Warnings about cells that look like typing mistakes."""
    found, typed = [], typed.with_signs_as_numbers()
    for at, name in enumerate(typed.columns):
        cells = [row[at] for row in typed.rows if row[at] is not None]
        words = [cell for cell in cells if isinstance(cell, str)]
        if name.casefold() in map(str.casefold, words[:1]):
            found.append(f"“{name}” is both a column's name and its first value. Clear that row.")
        elif words and words[0].isdigit():
            found.append(f"“{words[0]}” is kept as a code, so {name} is taken as categories.")
        elif words and (
            len(words) < len(cells) or math.isfinite(parse_decimal(words[0].replace(",", ".")))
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
