"""The fields for the starting weights, centroids or labels, which are stored as lists."""

from collections.abc import Callable
from itertools import islice

from playground_core.explanation.phrases import listed
from playground_core.lab.catalogue.models.linear import START_WEIGHTS
from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.lab.experiment.fit.scene import on_plot
from playground_core.lab.experiment.fit.starts import (
    CENTRE_DIGITS,
    CENTRES,
    LABELS,
    UNPLOTTED,
    starting_centres,
)
from playground_core.lab.experiment.fit.weights import MAX_WEIGHTS, WeightNames, read_weights
from playground_core.lab.experiment.recipe.recipe import DATA
from playground_core.lab.experiment.tables.table import Column, as_text
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import Spec
from playground_core.lab.figures.main_plot import overlays
from playground_core.lab.figures.palette import style
from playground_core.lab.state import events
from playground_core.lab.state.handlers.starts import start_names
from playground_core.lab.views import forms
from playground_core.lab.views.context import Context, FitContext
from playground_core.validation.checks import Floats
from playground_core.validation.refusal import Refusal

_MAX_TYPED_FEATURES = 30


def weight_fields(
    weights: Floats, names: WeightNames, event: Callable[[str], events.Entered], prefix: str
) -> list[Spec]:
    values = (as_text(weight).replace("-", "−") for weight in weights.ravel().tolist())
    pairs = zip((name for row in names for name in row), values, strict=True)
    return [
        forms.text_box(f"{prefix}:{name}", text.shorten(name, 40), typed, event(name), longest=60)
        for name, typed in islice(pairs, MAX_WEIGHTS)
    ]


def _weights(context: Context, dataset: Dataset) -> Spec | None:
    recipe, key = context.recipe, START_WEIGHTS.key
    if dataset.is_text:
        return None
    inputs = recipe.key(*DATA, "prep."), recipe["model"], recipe.get("model.penalty")
    names = context.cache.get("start-names", inputs, lambda: start_names(recipe, dataset))
    weights = read_weights(recipe[key], names, dataset)
    remarks = ["′ marks a scaled feature."] if any("′" in name for name in names[0]) else []
    if weights.size > MAX_WEIGHTS:
        remarks.append(f"These are the first {MAX_WEIGHTS}.")
    return forms.fold(
        START_WEIGHTS.label,
        *weight_fields(weights, names, events.TypeStart, "start"),
        forms.note(" ".join(remarks)) if remarks else None,
        forms.row(forms.setter("Start from 0", {key: None}, disabled=not recipe[key])),
    )


def _cell(column: Column, value: float) -> str:
    if column.is_number:
        return column.show(value, CENTRE_DIGITS)
    name = column.show(value)
    return '"{}"'.format(name.replace('"', '""')) if {",", '"'} & set(name) else name


def _centres(context: Context, dataset: Dataset) -> Spec | None:
    recipe, columns = context.recipe, dataset.features
    try:
        centres = starting_centres(recipe, dataset, min(recipe["model.n_clusters"], len(dataset)))
    except Refusal:  # The fit says why.
        centres = dataset.values[:0]
    fields = [
        forms.text_box(
            f"centre:{index}",
            f"Centroid {index + 1}",
            ", ".join(map(_cell, columns, centre)),
            events.TypeCentre(index),
            help=f"Its {listed([column.name for column in columns], 6)}. Or drag it.",
            longest=2000,
        )
        for index, centre in enumerate(centres if len(columns) <= _MAX_TYPED_FEATURES else ())
    ]
    afresh = forms.setter("Start from the first rows", {CENTRES: "", UNPLOTTED: ""})
    label = recipe.controls[CENTRES].label
    return forms.stack(label, *fields, forms.row(afresh if recipe[CENTRES] else None))


def _labels(context: Context, dataset: Dataset) -> Spec:
    dealt = (str(row % context.recipe["model.n_clusters"] + 1) for row in range(len(dataset)))
    prompt = text.shorten(",".join(dealt), 24)
    return context.setting(LABELS, prompt=prompt, **forms.sends(events.TypeLabels()))


_FIELDS: dict[str, Callable[[Context, Dataset], Spec | None]] = {
    START_WEIGHTS.key: _weights,
    CENTRES: _centres,
    UNPLOTTED: lambda context, dataset: None,
    LABELS: _labels,
}


def suited_to_data(context: Context, dataset: Dataset | None, fields: list[Spec]) -> list[Spec]:
    """Replaces each list of starting values in `fields` by a box for each weight or centroid."""

    def suited(field: Spec) -> Spec | None:
        if (make := _FIELDS.get(field["key"])) is None:
            return field
        try:
            made = make(context, dataset) if dataset else None
        except Refusal:  # The fit says why.
            return None
        return made and made | {"key": field["key"]}

    return list(filter(None, map(suited, fields)))


def marks(context: FitContext) -> list[Spec]:
    if not (context.recipe.uses(CENTRES) and context.recipe.offers(CENTRES)):
        return []
    dataset, count = context.dataset, len(context.fit.labels)
    places = on_plot(starting_centres(context.recipe, dataset, count)[:, dataset.axes])
    colours = [style(index).colour for index in range(count)]
    return [overlays.handles(places, colours, "start", forms.drags(events.DragCentres()))]
