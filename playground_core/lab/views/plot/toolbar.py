"""Under the plot: the pointer's tools, and the fixed values of the features not plotted."""

from collections.abc import Iterator

import numpy as np

from playground_core.lab.experiment.dataset.colours import palette_places
from playground_core.lab.experiment.dataset.dataset import MISSING_TEXT, Dataset
from playground_core.lab.experiment.fit.scene import Scene
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import Spec, line, markers, xy
from playground_core.lab.figures.palette import INK, style
from playground_core.lab.state import events
from playground_core.lab.state.handlers import pointer
from playground_core.lab.state.state import Move
from playground_core.lab.views import forms, hiding, plot_kinds
from playground_core.lab.views.blocks import Form, form
from playground_core.lab.views.context import Context
from playground_core.lab.views.controls import undo

_HELD_IN_VIEW = 4
_MAX_STOPS = 41
_MAX_CATEGORIES = 200


def tools(context: Context, scene: Scene, is_plane: bool) -> Form:
    dataset = scene.dataset
    own = _pointer_tools(context, scene) if is_plane else _row_tools(context)
    hidden = dataset.hidden if plot_kinds.has_axes(context, dataset) else []
    held = [_held(dataset, at, scene.held[at]) for at in hidden]
    in_view = 0 if context.state.is_presenting else _HELD_IN_VIEW
    label = "More features not plotted" if in_view else "Features not plotted"
    more = forms.fold(label, *held[in_view:])
    return form(
        forms.row(plot_kinds.switch(context, dataset), *own), forms.row(*held[:in_view]), more
    )


def _row_tools(context: Context) -> list[Spec]:
    state, tools = context.state, list(undo.buttons(context))
    if not (state.has_plain_charts or state.is_presenting or hiding.hides_panel(context, "why")):
        tools.append(forms.note("Click a row to see the calculation."))
    return tools


def _pointer_tools(context: Context, scene: Scene) -> list[Spec]:
    recipe, tool = context.recipe, pointer.tool(context.state, scene.dataset)
    clickable = not context.state.has_plain_charts
    tools: list[Spec] = []
    is_presenting = context.state.is_presenting
    can_draw = clickable and not scene.dataset.given
    if can_draw and not (is_presenting and recipe["show"] is None and tool == "probe"):
        tools.append(forms.field(pointer.TOOL, tool, bare=True))
        if tool == "draw" and recipe.task == "classify":
            tools.append(_brushes(context, scene.dataset))
    tools += undo.buttons(context, always=tool != "probe")
    if tool != "probe" or (recipe["data.points"] and not scene.dataset.given):
        hint = "Takes back all drawing, erasing and moving."
        clear = forms.button("Clear", events.Clear(), help=hint)
        tools.append(clear | {"disabled": not recipe["data.points"]})
    if recipe["view.zoom"]:
        tools.append(forms.setter("Reset zoom", {"view.zoom": None}))
    if move := _finished_move(context):
        tools.append({"kind": "status", "label": f"You moved row {move.row + 1:,}."})
        tools.append(forms.button("Put it back", events.PutBack()))
    elif not clickable:
        tools.append(
            forms.note(
                "This is the plain chart: type a point under Why, or a table on the Data page."
            )
        )
    elif tool == "probe" and not (
        recipe["view.zoom"] or recipe["data.points"] or context.state.redo or is_presenting
    ):
        tools += _hints(context, scene.dataset)
    return tools


def _hints(context: Context, dataset: Dataset) -> Iterator[Spec]:
    """Each goes when it is no longer news, so that the notes below stay in view."""
    if not hiding.hides_panel(context, "why") and context.recipe["panel"] != "why":
        yield forms.note("Click the plot to see the calculation.")
    if context.state.undo:
        return
    can_move = pointer.can_move(context.state, dataset)
    drags = "Drag a point to move it, elsewhere to zoom." if can_move else "Drag to zoom."
    yield {"kind": "mouse-note", "label": drags}
    yield {"kind": "touch-note", "label": "Pinch to zoom."}


def _finished_move(context: Context) -> Move | None:
    return None if context.state.is_dragging else context.state.move


def marks(context: Context, dataset: Dataset) -> list[Spec]:
    """A trail from where a row was to where it was just moved, so that an accident is noticed."""
    if not (move := _finished_move(context)) or move.row not in dataset.rows:
        return []
    return [
        line(*xy([move.origin, pointer.place_of(dataset, move.row)]), dash="dot"),
        markers(*xy(move.origin), INK, "circle-open-dot", 11, edge_width=1.5),
    ]


def _brushes(context: Context, dataset: Dataset) -> Spec:
    brush = pointer.brush(dataset)
    options = []
    places = palette_places(list(brush.options))
    for at, (label, name) in zip(places, brush.options.items(), strict=True):
        look = {"mark": style(at).glyph, "colour": style(at).colour}
        options.append([brush.write(label), text.shorten(name, 14), look])
    return forms.field(brush, context.chosen(brush), kind="segments", options=options, bare=True)


def _held(dataset: Dataset, at: int, value: float) -> Spec:
    column, missing = dataset.features[at], [MISSING_TEXT] if dataset.keeps_missing else []
    field: Spec = {
        "key": f"hold:{column.name}",
        "label": text.shorten(column.name, 20),
        "help": "The plot shows the model with this feature fixed at this value.",
        **forms.sends(events.Hold(column.name)),
    }
    if column.categories is not None:
        shown = MISSING_TEXT if np.isnan(value) else column.show(value)
        names = sorted({shown, *map(str, column.categories[:_MAX_CATEGORIES]), *missing})
        options = [[name, text.shorten(name, 40)] for name in names]
        return field | {"kind": "select", "options": options, "value": shown}
    places = np.linspace(0, column.n_distinct - 1, min(_MAX_STOPS, column.n_distinct))
    values = np.union1d(column.distinct[places.round().astype(int)], value).tolist()
    stops = [[repr(stop), column.show(stop)] for stop in values if not np.isnan(stop)]
    stops += [[name, name] for name in missing]
    now = MISSING_TEXT if np.isnan(value) else repr(float(value))
    return field | {"kind": "slider", "stops": stops, "value": now}
