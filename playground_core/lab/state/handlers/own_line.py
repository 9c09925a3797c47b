"""Handles typing and dragging the user's own line."""

from collections.abc import Sequence

import numpy as np

from playground_core.lab.catalogue.places import parse_weight
from playground_core.lab.experiment.explain.line_handles import Plane
from playground_core.lab.experiment.explain.own_line import has_line, own_inputs, straight_of
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.experiment.fit.scene import Scene, frame, held_values
from playground_core.lab.experiment.fit.weights import read_weights, write_weights
from playground_core.lab.experiment.recipe.settings import WEIGHTS
from playground_core.lab.state import events
from playground_core.lab.state.changes.change import change
from playground_core.lab.state.state import State
from playground_core.lab.state.tables import Tables
from playground_core.validation.checks import Floats

# The key of the handles' last places. Any two points on the line would do, so links omit them.
HANDLES = "own.handles"


def _line(state: State, first: Sequence[float], tables: Tables) -> tuple[Fit, Floats] | None:
    """The line's inputs and current weights, or None if the event was for another model."""
    recipe = state.recipe
    if WEIGHTS.key not in recipe.settings or not straight_of(recipe, tables.dataset(recipe)):
        return None
    inputs = own_inputs(recipe, tables.dataset(recipe))
    if has_line(recipe, inputs):
        return inputs, read_weights(recipe[WEIGHTS.key], inputs.weight_names, inputs.dataset)
    if len(first) != np.size(inputs.weight_names):
        return None
    return inputs, np.array(first, dtype=float).reshape(np.shape(inputs.weight_names))


def type_weight(state: State, event: events.TypeWeight, tables: Tables) -> State:
    if (found := _line(state, event.first, tables)) is None:
        return state
    inputs, weights = found
    weights[np.array(inputs.weight_names) == event.name] = parse_weight(event.name, event.value)
    line = write_weights(weights, inputs.weight_names, inputs.dataset)
    return change(state, {WEIGHTS.key: line}, tables)


def drag(state: State, event: events.DragLine, tables: Tables) -> State:
    if (found := _line(state, event.first, tables)) is None:
        return state
    (inputs, weights), recipe = found, state.recipe
    dataset = inputs.dataset
    scene = Scene(dataset, frame(dataset), held_values(dataset, recipe["slice"] or ()))
    if (plane := Plane.of(inputs, scene, weights, recipe.threshold)) is None:
        return state
    moved = plane.through(np.array(event.places), event.index, np.array(event.pixel))
    if moved is None:
        return state
    line = write_weights(moved, inputs.weight_names, dataset)
    return change(state, {WEIGHTS.key: line, HANDLES: event.places}, tables)
