"""The calculation behind the prediction at the probe, the point that the user has chosen."""

import numpy as np

from playground_core.explanation.calculation import Explanation
from playground_core.lab.experiment.dataset.dataset import MISSING_TEXT, Dataset
from playground_core.lab.experiment.explain.why import why
from playground_core.lab.experiment.fit.extrapolation import outside_note
from playground_core.lab.experiment.tables.references import referenced_row
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import Spec, line
from playground_core.lab.figures.main_plot.points import rings, star
from playground_core.lab.figures.marks.evidence import evidence_marks
from playground_core.lab.figures.palette import STAR
from playground_core.lab.state import events
from playground_core.lab.views import forms, plot_kinds
from playground_core.lab.views.blocks import Blocks, explanation_steps, form
from playground_core.lab.views.context import FitContext
from playground_core.lab.views.panels.model.trees import tree
from playground_core.lab.views.panels.model.words import word_shares
from playground_core.validation.checks import Array, Floats, Ints
from playground_core.validation.refusal import Refusal

_FEATURES_IN_VIEW = 8


def _place(context: FitContext) -> Floats:
    columns = context.scene.columns[: len(context.dataset.axes)]
    if len(context.recipe["probe"]) != len(columns):
        raise Refusal(
            f"The probe needs {text.count(len(columns), 'value')}. Click the plot to set it."
        )
    pairs = zip(columns, context.recipe["probe"], strict=True)
    return np.array([context.dataset.parse(column, value) for column, value in pairs])


def probed_row(context: FitContext) -> Array:
    if context.dataset.is_text:
        return np.array(context.recipe["probe"][:1], dtype=object)
    return context.dataset.inputs(context.scene.values_at(_place(context)[None]))


def _explanation(context: FitContext) -> Explanation:
    key = context.recipe["probe"], context.recipe["slice"], context.recipe.threshold
    return context.cached(
        "explanation", lambda: why(context.fit, probed_row(context), context.recipe.threshold), key
    )


def marks(context: FitContext) -> list[Spec]:
    if not context.recipe["probe"] or np.isnan(place := _place(context)).any():
        return bare_marks(context)
    return evidence_marks(context.fit, context.scene, place, _explanation(context))


def bare_marks(context: FitContext) -> list[Spec]:
    """Marks the chosen point, without showing anything of its prediction."""
    if not context.recipe["probe"]:
        return []
    place = _place(context)
    known = np.flatnonzero(~np.isnan(place))
    if len(known) != 1:
        return star(place) if len(known) else []
    # With one value, it could be anywhere along a line.
    ends = np.reshape(context.scene.window, (2, 2)).copy()
    ends[known[0]] = place[known[0]]
    return [line(ends[0], ends[1], STAR, 2.5, "dash")]


def _probed_rows(context: FitContext) -> Ints:
    """The rows that have all of the probe's values or, of those, the one that the link names."""
    dataset, probe = context.dataset, context.recipe["probe"]
    if not probe:
        return dataset.rows[:0]
    values = context.scene.values_at(_place(context)[None])
    is_same = (dataset.values == values) | (np.isnan(dataset.values) & np.isnan(values))
    rows = np.flatnonzero(is_same.all(axis=1))
    referenced = [row for row in map(referenced_row, probe) if row is not None]
    named = rows[np.isin(dataset.rows[rows], referenced)]
    return named if len(named) else rows


def starred_row(context: FitContext, places: Floats) -> list[Spec]:
    rows = _probed_rows(context)
    return star(places[rows]) if len(rows) else []


def row_marks(context: FitContext, places: Floats) -> list[Spec]:
    """The chosen row, and rings round any training rows that decide its prediction."""
    if not context.recipe["probe"]:
        return []
    dataset, deciding = context.dataset, _explanation(context).evidence.rows
    ringed = [rings(dataset, places, dataset.train[np.asarray(deciding)])] if len(deciding) else []
    return [*ringed, *starred_row(context, places)]


def _about_the_row(context: FitContext) -> str:
    """Which row the probe is. Off the plane, the fields alone would not tell."""
    dataset = context.dataset
    if plot_kinds.is_plane(context, dataset) or len(rows := _probed_rows(context)) != 1:
        return ""
    which = f"This is row {dataset.rows[rows[0]] + 1:,}"
    if dataset.target is None or dataset.task == "cluster":
        return f"{which}."
    actual = dataset.target.show(dataset.target.values[rows[0]], 6)
    kind = "test" if rows[0] in dataset.test else "training"
    return f"{which}, a {kind} row. Its actual {dataset.target.name} is {actual}."


def verdict(context: FitContext) -> str:
    try:
        return _explanation(context).sentence if context.recipe["probe"] else ""
    except Refusal:  # The panel says why.
        return ""


def coordinates(context: FitContext) -> Spec | None:
    typed = [*(context.recipe["probe"] or ()), "", ""]
    if context.dataset.is_text:
        looks: Spec = {"prompt": "Type one and press Enter", "longest": 500}
        return forms.text_box("place:0", "Message", typed[0], events.PlaceProbe(0), **looks)
    dataset, scene = context.dataset, context.scene
    fields = [
        _value_field(
            dataset, at, f"place:{axis}", _shown(dataset, at, typed[axis]), events.PlaceProbe(axis)
        )
        for axis, at in enumerate(dataset.axes)
    ]
    for at in dataset.hidden:
        column = dataset.features[at]
        value = column.show(scene.held[at], 12) or MISSING_TEXT
        fields.append(
            _value_field(dataset, at, f"held:{column.name}", value, events.Hold(column.name))
        )
    more = forms.fold("More features", forms.row(*fields[_FEATURES_IN_VIEW:]))
    return forms.stack("Features", forms.row(*fields[:_FEATURES_IN_VIEW]), more)


def _shown(dataset: Dataset, at: int, written: str) -> str:
    """A coordinate as text. If the link refers to a row, this is that row's value."""
    if referenced_row(written) is None:
        return written
    try:
        column = dataset.features[at]
        return column.show(dataset.parse(column, written), 12) or MISSING_TEXT
    except Refusal:  # The panel says why.
        return ""


def _value_field(dataset: Dataset, at: int, key: str, value: str, event: events.Entered) -> Spec:
    column, missing = dataset.features[at], [MISSING_TEXT] if dataset.keeps_missing else []
    field = forms.text_box(key, text.shorten(column.title, 30), value, event)
    if column.categories is None:
        return field
    names = dict.fromkeys([*map(str, column.categories[:500]), *missing, *filter(None, [value])])
    options = [[name, name] for name in names]
    return field | {"kind": "select", "options": options, "prompt": "Choose…"}


def panel(context: FitContext) -> Blocks:
    yield form(coordinates(context))
    if not context.recipe["probe"]:
        where = "anywhere" if plot_kinds.is_plane(context, context.dataset) else "a row"
        how = f"Click {where} on the plot, or type a point above,"
        if context.dataset.is_text:
            how = "Type a message"
        words = f"{how} to see how the prediction is calculated."
        if context.dataset.keeps_missing:
            words += f" Give “{MISSING_TEXT}” for a value that is missing."
        yield text.paragraph(words)
        return
    explanation = _explanation(context)
    yield text.paragraph(_about_the_row(context))
    yield text.notice(explanation.sentence, "info")
    if not context.dataset.is_text and context.dataset.task != "cluster":
        values = context.scene.values_at(_place(context)[None])
        yield text.notice(outside_note(context.dataset, values, "point"))
    yield text.note(context.fit.balance_note)
    if context.dataset.is_text:
        yield from word_shares(context, probed_row(context))
    if len(explanation.evidence.nodes):
        yield tree.path_drawing(
            context, explanation.evidence.ends or explanation.evidence.nodes[-1:]
        )
    yield from explanation_steps(explanation.steps)
