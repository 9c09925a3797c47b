"""A model's controls as they are on one dataset."""

from playground_core.lab.catalogue.controls import Control, Rows, Slider
from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.lab.experiment.fit.fitting import chosen_params, prepare
from playground_core.lab.experiment.fit.suitability import check_suits
from playground_core.lab.experiment.recipe.page_controls import own_controls
from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.validation.refusal import Refusal


def following(recipe: Recipe) -> list[Slider]:
    """The sliders that matter just now and follow the data."""
    return [
        control
        for control in recipe.entry.controls
        if isinstance(control, Slider)
        and (control.span or control.automatic)
        and control.applies(recipe.settings)
    ]


def controls_on(recipe: Recipe, dataset: Dataset) -> dict[str, Control]:
    controls = {control.key: control for control in own_controls(recipe.entry)}
    if not (sliders := following(recipe)):
        return controls
    try:
        check_suits(recipe.entry, dataset)
        fit, X = prepare(recipe, dataset)
    except Refusal:  # The fit will say why.
        return controls
    rows = Rows(X, fit.y_train, chosen_params(recipe, dataset))
    return controls | {slider.key: slider.on(rows) for slider in sliders}
