"""Handles initial values: gradient descent's weights, and the centroids or labels of k-means."""

import csv

import numpy as np

from playground_core.explanation.phrases import counted, listed
from playground_core.lab.catalogue.models.linear import START_WEIGHTS
from playground_core.lab.catalogue.places import parse_weight
from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.lab.experiment.fit.fitting import prepare
from playground_core.lab.experiment.fit.scene import to_pixel
from playground_core.lab.experiment.fit.starts import (
    CENTRE_DIGITS,
    CENTRES,
    LABELS,
    centre_settings,
    check_one_each,
    given_centres,
    split_labels,
    starting_centres,
)
from playground_core.lab.experiment.fit.suitability import check_suits
from playground_core.lab.experiment.fit.weights import WeightNames, read_weights, write_weights
from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.lab.state import events
from playground_core.lab.state.changes.change import change
from playground_core.lab.state.state import State
from playground_core.lab.state.tables import Tables
from playground_core.validation.checks import Floats
from playground_core.validation.refusal import Refusal

_COUNT = "model.n_clusters"


def start_names(recipe: Recipe, dataset: Dataset) -> WeightNames:
    check_suits(recipe.entry, dataset)
    return prepare(recipe, dataset)[0].weight_names


def _with_start(state: State, given: dict[str, float], tables: Tables) -> State:
    recipe, key = state.recipe, START_WEIGHTS.key
    if not recipe.uses(key):
        return state
    dataset = tables.dataset(recipe)
    names = start_names(recipe, dataset)
    weights = read_weights(recipe[key], names, dataset)
    for name, weight in given.items():
        weights[np.array(names) == name] = weight
    written = write_weights(weights, names, dataset) if weights.any() else None
    return change(state, {key: written}, tables)


def type_start(state: State, event: events.TypeStart, tables: Tables) -> State:
    return _with_start(state, {event.name: parse_weight(event.name, event.value)}, tables)


def click_start(state: State, event: events.ClickStart, tables: Tables) -> State:
    place = map(to_pixel, event.at, event.pixel)
    return _with_start(state, dict(zip(event.names, place, strict=True)), tables)


def _centres(state: State, dataset: Dataset) -> Floats:
    return given_centres(state.recipe, dataset, min(state.recipe[_COUNT], len(dataset)))


def type_centre(state: State, event: events.TypeCentre, tables: Tables) -> State:
    if not state.recipe.uses(CENTRES):
        return state
    dataset = tables.dataset(state.recipe)
    if event.index >= len(centres := _centres(state, dataset)):
        return state
    cells, columns = _cells(event.value, dataset), dataset.features
    if len(cells) != len(columns):
        raise Refusal(
            f"A centroid needs {counted(len(columns), 'value')}, separated by commas: "
            f"{listed([column.name for column in columns], 6)}."
        )
    shown = starting_centres(state.recipe, dataset, len(centres))[event.index]
    for at, (column, cell) in enumerate(zip(columns, cells, strict=True)):
        # An unedited value may be a cell of the uploaded file, which must stay out of links.
        value = column.parse(cell)
        if dataset.file is None or value != column.parse(column.show(shown[at], CENTRE_DIGITS)):
            centres[event.index, at] = value
    return change(state, centre_settings(centres, dataset), tables)


def _cells(text: str, dataset: Dataset) -> list[str]:
    """The coordinates of a typed point, such as (2, 10) or 2 10."""
    if dataset.is_numeric:
        return split_labels(text)
    cells = next(csv.reader([" ".join(text.splitlines())], skipinitialspace=True))
    return [cell.strip() for cell in cells]


def drag_centres(state: State, event: events.DragCentres, tables: Tables) -> State:
    if not state.recipe.uses(CENTRES):
        return state
    dataset = tables.dataset(state.recipe)
    if len(event.places) != len(centres := _centres(state, dataset)):
        return state
    for axis, at in enumerate(dataset.axes):
        centres[event.index, at] = to_pixel(event.places[event.index][axis], event.pixel[axis])
    return change(state, centre_settings(centres, dataset), tables)


def type_labels(state: State, event: events.TypeLabels, tables: Tables) -> State:
    """Set each row's initial cluster, and set k to the number of distinct labels."""
    if not state.recipe.uses(LABELS):
        return state
    if not (labels := split_labels(event.value)):
        return change(state, {LABELS: None}, tables)
    check_one_each(labels, len(tables.dataset(state.recipe)))
    return change(state, {LABELS: ",".join(labels), _COUNT: len(set(labels))}, tables)
