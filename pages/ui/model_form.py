"""The controls that choose and tune the model."""

from pages.ui import components, forms
from pages.ui.components import Spec
from pages.ui.data_form import data_fields, fields
from pages.ui.visit import Visit
from playground_core.lab.experiment.dataset import Dataset
from playground_core.lab.experiment.fit import uses_scaling
from playground_core.lab.experiment.recipe import Recipe


def model_fields(recipe: Recipe, dataset: Dataset | None) -> tuple[list[Spec], list[Spec]]:
    if dataset is not None and dataset.is_text:
        preparation = ["prep.text", "prep.max_features"]
    else:
        preparation = [
            "prep.degree",
            "prep.bins",
            *["prep.scaling", "prep.ddof"] * uses_scaling(recipe),
        ]
    keys = [*recipe.part("model."), *(key for key in preparation if key in recipe.controls)]
    return fields(recipe, (recipe.controls[key] for key in keys))


def picker(recipe: Recipe) -> Spec:
    return forms.field(recipe.controls["model"], recipe["model"], kind="select", bare=True)


def show(recipe: Recipe, dataset: Dataset | None) -> None:
    shown, folded = model_fields(recipe, dataset)
    more = forms.fold("More model settings", *folded)
    components.form("model-form", forms.heading("Model"), picker(recipe), *shown, more)


def offerable(visit: Visit, recipe: Recipe, dataset: Dataset | None) -> dict[str, Spec]:
    """Every control that a lecturer can choose to show, by key."""
    found: list[Spec] = [picker(recipe) | {"bare": False}]
    for group in (*model_fields(recipe, dataset), *data_fields(visit, recipe)):
        found += group
    for key in ("threshold", "data"):
        if key in recipe.controls:
            found.append(forms.field(recipe.controls[key], recipe[key]))
    return {field["key"]: field for field in found if "key" in field}


def show_chosen(visit: Visit, recipe: Recipe, dataset: Dataset | None, offer_all: bool) -> None:
    """Only the controls that the link names."""
    chosen = [
        field for key, field in offerable(visit, recipe, dataset).items() if key in recipe["show"]
    ]
    what = forms.note(f"{recipe.entry.label} on “{recipe.source.label}”")
    everything = forms.setter("Show all controls", {"show": None})
    components.form("chosen-form", what, *chosen, forms.row(everything if offer_all else None))
