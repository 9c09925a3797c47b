"""Makes a fit from the user's own line, whose weights are always in the original units."""

from dataclasses import replace

import numpy as np

from playground_core.lab.catalogue.places import LARGEST_WEIGHT
from playground_core.lab.catalogue.straight import Straight
from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.lab.experiment.explain.equation import equation
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.experiment.fit.fitting import prepare
from playground_core.lab.experiment.fit.suitability import check_suits
from playground_core.lab.experiment.fit.weights import (
    MAX_WEIGHTS,
    by_name,
    read_weights,
    unused_note,
)
from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.lab.experiment.recipe.settings import WEIGHTS
from playground_core.validation.checks import LARGEST_VALUE, Floats
from playground_core.validation.refusal import Refusal

_UNSCALED = {"prep.scaling": "none", "prep.terms": "raw"}


def straight_of(recipe: Recipe, dataset: Dataset) -> Straight | None:
    """How the model scores a line, or None if it can't take the user's own with these settings."""
    found = recipe.entry.straight
    is_plain = not (dataset.is_text or dataset.logarithm)
    is_straight = found and is_plain and found.when(recipe.entry.params(recipe.settings))
    return found if is_straight else None


def own_inputs(recipe: Recipe, dataset: Dataset) -> Fit:
    """A fit with no model, whose inputs are those that the user's weights are for."""
    if (straight := straight_of(recipe, dataset)) is None:
        raise Refusal("This model is not linear, so it can't take a line of your own.")
    check_suits(recipe.entry, dataset)
    unscaled = {key: value for key, value in _UNSCALED.items() if key in recipe.settings}
    fit, _ = prepare(recipe.changed(unscaled), dataset)
    if len(fit.weight_names) > 1 and not straight.formula_for_many:
        raise Refusal(
            f"One line separates two classes, and there are {len(fit.weight_names)}. Use data "
            "with two, or logistic regression, which takes a line for each class."
        )
    if (count := np.size(fit.weight_names)) > MAX_WEIGHTS:
        raise Refusal(
            f"This model has {count:,} weights, and at most {MAX_WEIGHTS} can be typed. "
            "Use fewer features, or a lower Polynomial degree."
        )
    picture = replace(fit.entry.picture, overlay=straight.overlay)
    return replace(fit, entry=replace(fit.entry, picture=picture))


def first_weights(fitted: Fit) -> Floats:
    """The starting weights for the user's line: the fitted ones as printed, or else zeros."""
    found = equation(fitted)
    if not (found.in_original_units and np.abs(found.weights).max() <= LARGEST_WEIGHT):
        return np.zeros(found.weights.shape)
    return np.array([[float(f"{w:.{found.digits}g}") for w in row] for row in found.weights])


def has_line(recipe: Recipe, inputs: Fit) -> bool:
    """Whether any of the user's weights is for these inputs and classes."""
    given = by_name(recipe[WEIGHTS.key], inputs.dataset)
    return not given.keys().isdisjoint(np.ravel(inputs.weight_names))


def own_fit(recipe: Recipe, fitted: Fit, inputs: Fit) -> Fit:
    given, names = recipe[WEIGHTS.key], inputs.weight_names
    weights = read_weights(given, names, inputs.dataset)
    with np.errstate(over="ignore", invalid="ignore"):
        scores = inputs.prepare(inputs.dataset.X) @ weights[:, 1:].T
    if not np.abs(scores).max() < LARGEST_VALUE:
        raise Refusal("Your line's scores are too large to work with. Use smaller weights.")
    assert fitted.entry.straight is not None
    model = fitted.entry.straight.given(fitted.model, weights)
    notes = unused_note(given, names, inputs.dataset, "Your weight")
    return replace(inputs, model=model, notes=tuple(notes))
