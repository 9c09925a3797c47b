"""What a grid search tries: which settings, which of their values, and on which rows."""

import math
from typing import Any

from playground_core.lab.catalogue.controls import AUTO, Choice, Control, Slider
from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.lab.experiment.dataset.splits import sample
from playground_core.lab.experiment.evaluate.animation import values_to_try, variable_settings
from playground_core.lab.experiment.recipe.recipe import Recipe

_MAX_VALUES, _MAX_POWERS = 6, 8
# The limits on training rows and on folds, by whether the model is slow.
_LIMITS = {False: (3000, 25), True: (1000, 10)}


def searchable(recipe: Recipe, dataset: Dataset) -> dict[str, Control]:
    """The settings that apply to this model, with its own numeric ones first."""
    choices = {
        key: control
        for key, control in recipe.own_controls.items()
        if isinstance(control, Choice) and key.startswith("model.")
        if recipe.uses(key) and recipe.offers(key) and not recipe.leaves_idle(control)
    }
    controls = {**variable_settings(recipe, dataset), **choices}
    return dict(sorted(controls.items(), key=lambda item: item[0].startswith("prep.")))


def grid_values(control: Control, dataset: Dataset) -> list[Any]:
    """A choice's options, powers of ten on a long log scale, or a few stops from end to end."""
    if isinstance(control, Choice):
        return [option for option in control.options if option != AUTO]
    assert isinstance(control, Slider)
    powers = [n for n in control.numbers() if control.log and math.log10(n).is_integer()]
    if len(powers) >= _MAX_VALUES - 1:
        return powers[:: math.ceil(len(powers) / _MAX_POWERS)]
    return values_to_try(control, dataset, _MAX_VALUES)


def within_limits(recipe: Recipe, dataset: Dataset) -> Dataset:
    """The dataset, with fewer training rows or folds if a grid would take too long."""
    (max_rows, max_folds), split = _LIMITS[recipe.entry.tuning.is_slow], dataset.split
    labels = dataset.truth if dataset.task == "classify" else None
    rows = sample(dataset.train, max_rows, split.seed, labels)
    n_folds = split.n_folds or len(rows)
    if n_folds * split.n_repeats(rows) <= max_folds:
        return dataset.with_split(rows, dataset.test)
    n_folds = min(n_folds, max_folds)
    repeats = min(split.n_repeats(rows), max_folds // n_folds)
    return dataset.with_split(rows, dataset.test, n_folds=n_folds, repeats=repeats)
