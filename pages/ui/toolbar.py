"""Under the plot: what the pointer does, and where the features that are not plotted are held."""

import numpy as np
import streamlit as st

from pages.ui import components, forms, pointer
from pages.ui.components import Spec
from pages.ui.visit import Visit
from playground_core.lab.experiment.dataset import Dataset
from playground_core.lab.experiment.recipe import Recipe
from playground_core.lab.experiment.scene import Scene
from playground_core.lab.experiment.table import Column
from playground_core.lab.figures import text
from playground_core.lab.figures.palette import style

_HELD_IN_VIEW = 4
_MOST_STOPS = 41
_MOST_CATEGORIES = 200


def show(visit: Visit, recipe: Recipe, scene: Scene) -> None:
    tool = pointer.tool(visit, scene.dataset)
    clickable = not st.session_state.get(components.STOCK_CHARTS)
    tools: list[Spec] = []
    if clickable and recipe["show"] is None:
        tools.append(forms.field(pointer.TOOL, tool, bare=True))
        if tool == "draw" and recipe.task == "classify":
            tools.append(_brushes(visit, scene.dataset))
        if tool != "probe" or visit.undo[visit.task]:
            hint = "Takes back all drawing and erasing."
            clear = forms.button("Clear", {"action": "clear"}, help=hint)
            tools += [*history_buttons(visit), clear | {"disabled": not recipe["data.points"]}]
    if visit.zoom:
        tools.append(forms.button("Reset zoom", {"action": "zoom"}))
    elif not clickable:
        tools.append(
            forms.note(
                "This is the plain chart: type a place under Why, or a table on the Data page."
            )
        )
    elif len(tools) <= 1:
        tools.append(forms.note("Click the plot to see the working there."))
        tools.append({"kind": "mouse-note", "label": "Drag to zoom."})
    held = [_held(scene.dataset.features[at], scene.held[at]) for at in scene.dataset.hidden]
    more = forms.fold("More held features", *held[_HELD_IN_VIEW:])
    components.form("toolbar", forms.row(*tools), forms.row(*held[:_HELD_IN_VIEW]), more)


def history_buttons(visit: Visit) -> list[Spec]:
    return [
        forms.button("Undo", {"action": "undo"}, disabled=not visit.undo[visit.task]),
        forms.button("Redo", {"action": "redo"}, disabled=not visit.redo[visit.task]),
    ]


def _brushes(visit: Visit, dataset: Dataset) -> Spec:
    brush = pointer.brush(dataset)
    options = []
    for at, (label, name) in enumerate(brush.options.items()):
        look = {"mark": style(at).glyph, "colour": style(at).colour}
        options.append([brush.write(label), text.shorten(name, 14), look])
    return forms.field(brush, visit.chosen(brush), kind="segments", options=options, bare=True)


def _held(column: Column, value: float) -> Spec:
    field = {
        "key": f"hold:{column.name}",
        "label": text.shorten(column.name, 20),
        "help": "The plot shows the model with this feature held here.",
    }
    if column.categories is not None:
        names = sorted({column.show(value), *map(str, column.categories[:_MOST_CATEGORIES])})
        options = [[name, text.shorten(name, 40)] for name in names]
        return field | {"kind": "select", "options": options, "value": column.show(value)}
    places = np.linspace(0, len(column.distinct) - 1, min(_MOST_STOPS, len(column.distinct)))
    values = sorted({*column.distinct[places.round().astype(int)].tolist(), float(value)})
    stops = [[repr(stop), column.show(stop)] for stop in values]
    return field | {"kind": "slider", "stops": stops, "value": repr(float(value))}
