"""A model's advice in the app's words: only what its controls can do, and by their labels."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from playground_core.advice import FEWER_FEATURES, PENALISE, SCALE, Advice, Remedy, advised
from playground_core.checks import Floats
from playground_core.lab.catalogue import models_for
from playground_core.lab.catalogue.controls import Choice, Slider
from playground_core.lab.experiment.dataset import Dataset
from playground_core.lab.experiment.recipe import Recipe
from playground_core.refusal import Refusal

_KEYS = {"powers": "prep.degree", "rows": "data.n_samples"}


def reworded(message: str, recipe: Recipe, dataset: Dataset) -> str:
    if not isinstance(message, Advice):
        return message
    ways = (_way(remedy, recipe, dataset) for remedy in message.remedies)
    return advised(message.cause, filter(None, ways))


@contextmanager
def in_our_words(recipe: Recipe, dataset: Dataset) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        refusal.args = (reworded(refusal.args[0], recipe, dataset),)
        raise


def _way(remedy: Remedy, recipe: Recipe, dataset: Dataset) -> str:
    """How to follow it here, or nothing if that can't be done or is done already."""
    if remedy == SCALE:
        return scaling(recipe, dataset)
    if remedy == FEWER_FEATURES:
        if dataset.projection is not None:
            return "lower Principal components" * (len(dataset.features) > 1)
        can_drop = dataset.hidden and "data.extra" in recipe.controls
        return f"untick some of {recipe.controls['data.extra'].label}" if can_drop else ""
    if remedy == PENALISE:
        models = models_for(recipe.task).values()
        key = "model" if recipe.task == "regress" else "model.penalty"
        ridge = (entry.id for entry in models if entry.estimator.__name__ == remedy.value)
        return _setting(recipe, key, next(ridge, "l2"))
    key = _KEYS.get(remedy.parameter, f"model.{remedy.parameter}")
    control = recipe.controls.get(key)
    if control is None or not control.applies(recipe.settings):
        return ""
    if remedy.verb == "set":
        return _setting(recipe, key, remedy.value)
    if not isinstance(control, Slider):
        return remedy.words
    end = control.stops()[-1 if remedy.verb == "raise" else 0]
    is_stuck = recipe[key] == end and control.span is None
    is_hidden = dataset.is_text and key.startswith("prep.")
    return "" if is_stuck or is_hidden else remedy.worded(control.label)


def _setting(recipe: Recipe, key: str, value: object) -> str:
    control = recipe.controls[key]
    if recipe[key] == value:
        return ""
    label = control.options[value] if isinstance(control, Choice) else control.write(value)
    return f"set {control.label} to {label}"


def scaling(recipe: Recipe, dataset: Dataset) -> str:
    """How to put the model's inputs on a like scale, unless they are on one."""
    if dataset.is_text:
        return ""
    if recipe.get("prep.terms") == "raw" and recipe["prep.degree"] > 1:
        return _setting(recipe, "prep.terms", "z-score")
    numbers = [
        column.values for column in dataset.as_given.features if column.is_number and column.filled
    ]
    if recipe["prep.scaling"] != "none" or all(map(_is_near_standard, numbers)):
        return ""
    return _setting(recipe, "prep.scaling", "z-score")


def _is_near_standard(values: Floats) -> bool:
    return bool(0.5 < np.nanstd(values) < 2 and abs(np.nanmean(values)) < 1)
