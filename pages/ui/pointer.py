"""What a click or a brush stroke on the plot does."""

import math
from typing import Any

import numpy as np

from pages.ui import changes
from pages.ui.components import Spec
from pages.ui.visit import Visit
from playground_core.checks import Floats, Ints
from playground_core.lab.catalogue.controls import Choice
from playground_core.lab.catalogue.places import Cell, Edits
from playground_core.lab.catalogue.sources import SOURCES
from playground_core.lab.experiment.dataset import Dataset
from playground_core.lab.experiment.recipe import DATA
from playground_core.lab.experiment.scene import held_values, plotted_columns, positions, snapped
from playground_core.lab.experiment.table import LETTERS, Column
from playground_core.lab.figures.points import shown_rows

SNAP_PIXELS = 6
ERASER_PIXELS = 16

TOOL = Choice(
    "view.tool",
    "Pointer",
    "What a click on the plot does.",
    "probe",
    options={"probe": "Ask why", "draw": "Draw", "erase": "Erase"},
)


def tool(visit: Visit, dataset: Dataset) -> str:
    blank = not len(dataset) and TOOL.key not in visit.view
    return "draw" if blank else visit.chosen(TOOL)


def brush(dataset: Dataset) -> Choice:
    """The classes to draw with. Classes named by letter can gain the next one."""
    labels = list(dataset.classes)
    if tuple(labels) == LETTERS[: len(labels)]:
        labels = list(LETTERS[: max(len(labels) + 1, 3)])
    options = {label: str(label) for label in labels}
    return Choice("view.brush", "Class to draw", "", labels[0], options=options)


def probe(visit: Visit, event: Spec) -> None:
    """Explain the clicked place, or the very row if the click was on one."""
    dataset = visit.work.dataset(visit.recipe)
    if dataset.is_text:
        return
    settings: dict[str, Any] = {"panel": "why"}
    rows = np.intersect1d(_rows_near(dataset, event, SNAP_PIXELS), shown_rows(dataset))
    if len(rows):
        row = rows[np.argmin(_pixels_away(dataset, event)[rows])]
        texts = [_text(column, column.values[row]) for column in dataset.features]
        settings["probe"] = [texts[at] for at in dataset.axes]
        named = [(dataset.features[at].name, texts[at]) for at in dataset.hidden]
        settings["slice"] = [part for pair in named for part in pair]
    else:
        columns = plotted_columns(dataset)[: len(dataset.axes)]
        settings["probe"] = list(map(_text, columns, _place(dataset, event)))
    changes.change(visit, settings)


def hold(visit: Visit, choice: tuple[str, str]) -> None:
    """Move the slice along one of the features that are not plotted."""
    name, value = choice
    for column in visit.work.dataset(visit.recipe).features:
        if column.name == name:
            column.parse(value)
    listed = visit.recipe["slice"] or ()
    held = dict(zip(listed[::2], listed[1::2], strict=False)) | {name: value}
    changes.change(visit, {"slice": [part for pair in held.items() for part in pair]})


def place_probe(visit: Visit, choice: tuple[str, str]) -> None:
    """Set one coordinate of the probe, as typed."""
    axis, value = int(choice[0]), choice[1]
    dataset = visit.work.dataset(visit.recipe)
    if dataset.is_text:
        changes.change(visit, {"probe": [value] if value.strip() else None})
        return
    columns = [dataset.features[at] for at in dataset.axes]
    columns[axis].parse(value)
    texts = list(visit.recipe["probe"] or ())
    if len(texts) != len(columns):
        texts = [_text(column, column.typical()) for column in columns]
    texts[axis] = value.strip() if columns[axis].is_number else value
    changes.change(visit, {"probe": texts})


def _text(column: Column, value: float) -> str:
    cell = column.cell(value)
    return repr(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)


def _place(dataset: Dataset, event: Spec) -> list[float]:
    """The pointer's place, with no more digits than a pixel can tell apart."""
    place = []
    for column, at, pixel in zip(
        plotted_columns(dataset), event["at"], event["pixel"], strict=True
    ):
        rounded = round(at, math.ceil(-math.log10(3 * abs(pixel))))
        place.append(float(snapped(column, np.array(rounded + 0.0))))
    return place


def _pixels_away(dataset: Dataset, event: Spec) -> Floats:
    return np.hypot(*((positions(dataset) - event["at"]) / event["pixel"]).T)


def _rows_near(dataset: Dataset, event: Spec, pixels: float) -> Ints:
    return np.flatnonzero(_pixels_away(dataset, event) <= pixels)


def draw(visit: Visit, event: Spec) -> None:
    recipe = visit.recipe
    dataset = visit.work.dataset(recipe)
    held = held_values(dataset, recipe["slice"] or ())
    row: dict[str, Cell] = {
        column.name: column.cell(value)
        for column, value in zip(dataset.features, held, strict=True)
    }
    for column, value in zip(plotted_columns(dataset), _place(dataset, event), strict=True):
        row[column.name] = column.cell(value)
    if dataset.task != "regress" and dataset.target is not None:
        row[dataset.target.name] = visit.chosen(brush(dataset))
    visit.view.setdefault(TOOL.key, "draw")
    edit(visit, recipe["data.points"].adding([row]), event.get("first", True))


def erase(visit: Visit, event: Spec) -> None:
    dataset = visit.work.dataset(visit.recipe)
    if event.get("first"):
        visit.view["view.erasing"] = False
    if len(rows := dataset.rows[_rows_near(dataset, event, ERASER_PIXELS)]):
        edits = visit.recipe["data.points"].erasing(rows.tolist())
        edit(visit, edits, not visit.view.get("view.erasing"))
        visit.view["view.erasing"] = True


def edit(visit: Visit, edits: Edits, starts_undo_step: bool = True, /, **others: Any) -> None:
    before = visit.recipe.part(*DATA)
    changes.change(visit, {"data.points": edits, **others})
    if starts_undo_step:
        visit.undo[visit.task].append(before)
    visit.redo[visit.task].clear()


def clear(visit: Visit, event: Spec) -> None:
    roles = dict.fromkeys(changes.ROLES)
    edit(visit, Edits(), **(roles if visit.recipe.source is SOURCES["draw"] else {}))


def undo(visit: Visit, event: Spec) -> None:
    _step(visit, visit.undo[visit.task], visit.redo[visit.task])


def redo(visit: Visit, event: Spec) -> None:
    _step(visit, visit.redo[visit.task], visit.undo[visit.task])


def _step(visit: Visit, source: Any, opposite: Any) -> None:
    if source:
        now, then = visit.recipe.part(*DATA), source.pop()
        opposite.append(now)
        # On the same data only the drawing goes back, not sliders that have moved since.
        same = now["data"] == then["data"] != "draw"
        changes.change(visit, {"data.points": then["data.points"]} if same else then)
