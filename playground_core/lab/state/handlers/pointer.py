"""Handles a click, a drag or a brush stroke on the plot."""

from dataclasses import replace
from typing import Any

import numpy as np

from playground_core.lab.catalogue.controls import Choice
from playground_core.lab.catalogue.places import Cell, Edits
from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.lab.experiment.fit.scene import (
    held_values,
    plotted_columns,
    positions,
    snapped,
    to_pixel,
)
from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.lab.experiment.tables.table import LETTERS, Column
from playground_core.lab.figures.main_plot.points import plotted_rows
from playground_core.lab.state import events
from playground_core.lab.state.changes.change import change
from playground_core.lab.state.changes.switching import ROLES
from playground_core.lab.state.handlers import practice
from playground_core.lab.state.state import Move, State
from playground_core.lab.state.tables import Tables
from playground_core.validation.checks import Floats, Ints
from playground_core.validation.refusal import Refusal

SNAP_PIXELS = 6
ERASER_PIXELS = 16

TOOL = Choice(
    "own.tool",
    "Pointer",
    "What a click on the plot does.",
    "probe",
    options={"probe": "Ask why", "draw": "Draw", "erase": "Erase"},
)


def tool(state: State, dataset: Dataset) -> str:
    # If the axes are derived, as with PCA, a place on the plot can't be turned into a row.
    if dataset.given or not state.recipe.offers("data.points"):
        return "probe"
    blank = not len(dataset) and TOOL.key not in state.choices
    return "draw" if blank else state.chosen(TOOL)


def brush(dataset: Dataset) -> Choice:
    """The classes to draw with. If they are named A, B, …, the next letter is offered too."""
    labels = list(dataset.classes)
    if tuple(labels) == LETTERS[: len(labels)]:
        labels = list(LETTERS[: max(len(labels) + 1, 3)])
    options = {label: str(label) for label in labels}
    return Choice("own.brush", "Class to draw", "", labels[0], options=options)


def probe(state: State, event: events.Point, tables: Tables) -> State:
    """Explain the clicked place, or the exact row if the click was on one."""
    if (dataset := tables.dataset(state.recipe)).is_text:
        return state
    rows = np.intersect1d(_rows_near(dataset, event, SNAP_PIXELS), plotted_rows(dataset))
    if len(rows):
        at = rows[np.argmin(_pixels_away(dataset, event)[rows])]
        return probe_row(state, events.ProbeRow(int(dataset.rows[at])), tables)
    columns = plotted_columns(dataset)[: len(dataset.axes)]
    texts = list(map(dataset.write, columns, _place(dataset, event)))
    return _explain(state, {"probe": texts}, tables)


def probe_row(state: State, event: events.ProbeRow, tables: Tables) -> State:
    """Explain a row: the probe and the slice both take its values."""
    if (dataset := tables.dataset(state.recipe)).is_text or event.row not in dataset.rows:
        return state
    at = np.searchsorted(dataset.rows, event.row)
    texts = [dataset.write(column, column.values[at], event.row) for column in dataset.features]
    held = [
        part for other in dataset.hidden for part in (dataset.features[other].name, texts[other])
    ]
    return _explain(state, {"probe": [texts[axis] for axis in dataset.axes], "slice": held}, tables)


def _explain(state: State, point: dict[str, Any], tables: Tables) -> State:
    is_practice = state.recipe["panel"] == practice.PANEL
    opened = {practice.EXERCISE: "point"} if is_practice else {"panel": "why"}
    return change(state, opened | point, tables)


def hold(state: State, event: events.Hold, tables: Tables) -> State:
    """Move the slice along one of the features that are not plotted."""
    dataset = tables.dataset(state.recipe)
    listed = state.recipe["slice"] or ()
    held = dict(zip(listed[::2], listed[1::2], strict=False))
    for column in dataset.features:
        if column.name == event.column:
            held[column.name] = dataset.write(column, dataset.parse(column, event.value))
    return change(state, {"slice": [part for pair in held.items() for part in pair]}, tables)


def place_probe(state: State, event: events.PlaceProbe, tables: Tables) -> State:
    """Set one coordinate of the probe, as typed."""
    axis, value, dataset = event.axis, event.value, tables.dataset(state.recipe)
    if dataset.is_text:
        return change(state, {"probe": [value] if value.strip() else None}, tables)
    columns = [dataset.features[at] for at in dataset.axes]
    if axis >= len(columns):
        return state
    typed = dataset.parse(columns[axis], value)
    texts = list(state.recipe["probe"] or ())
    if len(texts) != len(columns):
        texts = [dataset.write(column, column.typical()) for column in columns]
    texts[axis] = value.strip() if columns[axis].is_number else dataset.write(columns[axis], typed)
    return change(state, {"probe": texts}, tables)


def _place(dataset: Dataset, event: events.Point) -> list[float]:
    """The pointer's place, with no more digits than a pixel can tell apart."""
    axes = zip(plotted_columns(dataset), event.at, event.pixel, strict=False)
    return [float(snapped(column, np.array(to_pixel(at, 3 * pixel)))) for column, at, pixel in axes]


def _pixels_away(dataset: Dataset, event: events.Point) -> Floats:
    return np.hypot(*((positions(dataset) - event.at) / event.pixel).T)


def _rows_near(dataset: Dataset, event: events.Point, pixels: float) -> Ints:
    return np.flatnonzero(_pixels_away(dataset, event) <= pixels)


def draw(state: State, event: events.Draw, tables: Tables) -> State:
    recipe = state.recipe
    if (dataset := tables.dataset(recipe)).is_text or dataset.given:
        return state
    held = held_values(dataset, recipe["slice"] or ())
    row: dict[str, Cell] = {
        column.name: dataset.for_link(column, value)
        for column, value in zip(dataset.features, held, strict=True)
    }
    for column, value in zip(plotted_columns(dataset), _place(dataset, event), strict=True):
        row[column.name] = dataset.for_link(column, value)
    if dataset.task != "regress" and dataset.target is not None:
        classes = brush(dataset)
        label = state.chosen(classes) if event.label is None else classes.parse(event.label)
        reference = dataset.file and dataset.file.reference(dataset.target.name, label)
        row[dataset.target.name] = reference or label
    return change(
        state, {"data.points": recipe["data.points"].adding([row]), TOOL.key: "draw"}, tables
    )


def erase(state: State, event: events.Point, tables: Tables) -> State:
    if (dataset := tables.dataset(state.recipe)).is_text or dataset.given:
        return state
    rows = dataset.rows[_rows_near(dataset, event, ERASER_PIXELS)].tolist()
    return change(state, {"data.points": state.recipe["data.points"].erasing(rows)}, tables)


def can_move(state: State, dataset: Dataset) -> bool:
    return state.recipe.offers("data.points") and not (state.has_plain_charts or dataset.given)


def place_of(dataset: Dataset, row: int) -> Floats:
    return positions(dataset)[np.searchsorted(dataset.rows, row)]


def move(state: State, event: events.MovePoint, tables: Tables) -> State:
    """Move a row, and the probe if it was on that row. Only the changed values are stored."""
    recipe, dataset = state.recipe, tables.dataset(state.recipe)
    if dataset.is_text or dataset.given or event.row not in dataset.rows:
        return state
    columns, place = plotted_columns(dataset), _place(dataset, event)
    now = [column.values[np.searchsorted(dataset.rows, event.row)] for column in columns]
    cells = {
        column.name: dataset.for_link(column, value)
        for column, value, old, pixel in zip(columns, place, now, event.pixel, strict=False)
        if not abs(value - old) < abs(pixel) / 2
    }
    if not cells:
        return state
    table = tables.table(recipe)
    edits = recipe["data.points"].moving(event.row, len(table) - table.n_drawn, cells)
    settings: dict[str, Any] = {"data.points": edits}
    features = columns[: len(dataset.axes)]
    if _is_probed(recipe, dataset, features, now):
        moved = [
            new if c.name in cells else old for c, new, old in zip(columns, place, now, strict=True)
        ]
        settings["probe"] = list(map(dataset.write, features, moved))
    if not (event.gesture and state.move and state.move.gesture == event.gesture):
        x, y = place_of(dataset, event.row)
        state = replace(state, move=Move(event.row, (x, y), event.gesture))
    return change(state, settings, tables)


def _is_probed(recipe: Recipe, dataset: Dataset, columns: list[Column], place: list[float]) -> bool:
    try:
        return list(map(dataset.parse, columns, recipe["probe"] or ())) == place[: len(columns)]
    except Refusal:
        return False


def drag_cut(state: State, event: events.DragCut, tables: Tables) -> State:
    """Move the threshold of the user's own split."""
    cut = to_pixel(event.places[0][event.axis], event.pixel[event.axis])
    return change(state, {"view.cut": cut}, tables)


def clear(state: State, event: events.Event, tables: Tables) -> State:
    roles = dict.fromkeys(ROLES) if state.recipe.source.is_drawn else {}
    return change(state, {"data.points": Edits(), **roles}, tables)
