"""Rewords a model's advice for the app: it offers only what a control can do, by its label."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from playground_core.lab.catalogue import models_for
from playground_core.lab.catalogue.controls import Choice, Slider
from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.validation.advice import (
    FEWER_FEATURES,
    PENALISE,
    SCALE,
    Advice,
    Remedy,
    advised,
)
from playground_core.validation.checks import Floats
from playground_core.validation.refusal import Refusal

_KEYS = {"powers": "prep.degree", "rows": "data.n_samples"}


class Reworded(str):
    """Reworded advice. Each of its `ways` is a control's key, and a remedy that uses it."""

    cause: str
    ways: list[tuple[str, str]]


def reworded(message: str, recipe: Recipe, dataset: Dataset) -> str:
    if not isinstance(message, Advice):
        return message
    ways = [
        (_key(remedy, recipe, dataset), way)
        for remedy in message.remedies
        if (way := _way(remedy, recipe, dataset))
    ]
    note = Reworded(advised(message.cause, (way for _, way in ways)))
    note.cause, note.ways = message.cause, ways
    return note


def as_offered(note: str, recipe: Recipe) -> str:
    """The note, without any remedy whose control a class link or a lesson leaves out."""
    if not isinstance(note, Reworded):
        return note
    return advised(note.cause, (way for key, way in note.ways if recipe.offers(key)))


@contextmanager
def in_our_words(recipe: Recipe, dataset: Dataset) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        refusal.args = (reworded(refusal.args[0], recipe, dataset),)
        raise


def _key(remedy: Remedy, recipe: Recipe, dataset: Dataset) -> str:
    if remedy == SCALE:
        return "prep.terms" if _has_raw_powers(recipe) else "prep.scaling"
    if remedy == FEWER_FEATURES:
        return "data.extra" if dataset.projection is None else "data.components"
    if remedy == PENALISE:
        return "model" if recipe.task == "regress" else "model.penalty"
    return _KEYS.get(remedy.parameter, f"model.{remedy.parameter}")


def _has_raw_powers(recipe: Recipe) -> bool:
    return bool(recipe.get("prep.terms") == "raw" and recipe["prep.degree"] > 1)


def _way(remedy: Remedy, recipe: Recipe, dataset: Dataset) -> str:
    """The remedy in words, or nothing if it can't be followed here or is followed already."""
    if remedy == SCALE:
        return scaling(recipe, dataset)
    if remedy == FEWER_FEATURES:
        if dataset.projection is not None:
            return "lower Principal components" if len(dataset.features) > 1 else ""
        can_drop = dataset.hidden and "data.extra" in recipe.controls
        return "untick some features in Set up" if can_drop else ""
    key = _key(remedy, recipe, dataset)
    if remedy == PENALISE:
        models = models_for(recipe.task).values()
        ridge = (entry.id for entry in models if entry.estimator.__name__ == remedy.value)
        return _setting(recipe, key, next(ridge, "l2"))
    control = recipe.controls.get(key)
    if control is None or not control.applies(recipe.settings):
        return ""
    if remedy.verb == "set":
        return _setting(recipe, key, remedy.value)
    if not isinstance(control, Slider):
        return remedy.words
    end = control.stops()[-1 if remedy.verb == "raise" else 0]
    is_at_end = recipe[key] == end and control.span is None
    is_hidden = dataset.is_text and key.startswith("prep.")
    return "" if is_at_end or is_hidden else remedy.worded(control.label)


def _setting(recipe: Recipe, key: str, value: object) -> str:
    control = recipe.controls[key]
    if recipe[key] == value:
        return ""
    label = control.options[value] if isinstance(control, Choice) else control.write(value)
    return f"set {control.label} to {label}"


def scaling(recipe: Recipe, dataset: Dataset) -> str:
    """Advice on how to scale the model's inputs, or nothing if they are scaled."""
    if dataset.is_text:
        return ""
    if _has_raw_powers(recipe):
        return _setting(recipe, "prep.terms", "z-score")
    numbers = [
        column.values for column in dataset.as_given.features if column.is_number and column.filled
    ]
    if recipe["prep.scaling"] != "none" or all(map(_is_near_standard, numbers)):
        return ""
    return _setting(recipe, "prep.scaling", "z-score")


def _is_near_standard(values: Floats) -> bool:
    return bool(0.5 < np.nanstd(values) < 2 and abs(np.nanmean(values)) < 1)
