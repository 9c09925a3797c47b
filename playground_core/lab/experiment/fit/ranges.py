"""A model's controls, with the ranges and automatic values that suit one dataset."""

from dataclasses import replace

from playground_core.lab.catalogue.controls import AUTO, Choice, Control, Rows, Slider
from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.lab.experiment.fit.balancing import automatic_weights
from playground_core.lab.experiment.fit.fitting import chosen_params, prepare
from playground_core.lab.experiment.fit.suitability import check_suits
from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.validation.refusal import Refusal


def following(recipe: Recipe) -> list[Slider]:
    """The sliders in use whose range or automatic value depends on the data."""
    return [
        control
        for control in recipe.own_controls.values()
        if isinstance(control, Slider)
        and (control.span or control.automatic)
        and control.applies(recipe.settings)
    ]


def controls_on(recipe: Recipe, dataset: Dataset) -> dict[str, Control]:
    controls = recipe.own_controls
    if not (sliders := following(recipe)):
        return controls
    try:
        check_suits(recipe.entry, dataset)
        fit, X = prepare(recipe, dataset)
    except Refusal:  # The fit will say why.
        return controls
    rows = Rows(X, fit.y_train, chosen_params(recipe, dataset))
    return controls | {slider.key: slider.on(rows) for slider in sliders}


def weight_controls(recipe: Recipe, dataset: Dataset) -> dict[str, Control]:
    """The control for class weights or priors, if it has an Automatic option to put a name to."""
    found: dict[str, Control] = {}
    for key, value in automatic_weights(recipe, dataset).items():
        if isinstance(control := recipe.controls[key], Choice) and AUTO in control.options:
            label = f"Automatic: {control.options[value].lower()}"
            found[key] = replace(control, options={**control.options, AUTO: label})
    return found
