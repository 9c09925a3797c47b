"""The controls that choose and tune the model."""

from dataclasses import replace

from playground_core.lab.catalogue import VARIANTS
from playground_core.lab.catalogue.controls import Slider
from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.lab.experiment.explain.own_line import straight_of
from playground_core.lab.experiment.fit.fitting import uses_scaling
from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.lab.experiment.recipe.settings import POINTS, WEIGHTS
from playground_core.lab.figures.basics import Spec
from playground_core.lab.state import events
from playground_core.lab.views import forms
from playground_core.lab.views.blocks import Blocks, form
from playground_core.lab.views.context import Context, FitContext
from playground_core.lab.views.controls import presenting, start_form
from playground_core.lab.views.controls.data_form import data_fields, fields

_SCALING = ("prep.scaling", "prep.ddof")
_VARIANT_HELP = "Which algorithm of this family to fit."
_IN_PANELS = ("positive", "cost.false_alarm", "cost.miss", "split.folds", "split.repeats")


def model_fields(
    context: Context, dataset: Dataset | None, with_idle: bool = False
) -> tuple[list[Spec], list[Spec]]:
    recipe = context.recipe
    if dataset is not None and dataset.is_text:
        preparation = ["prep.text", "prep.max_features"]
    else:
        preparation = ["prep.degree", "prep.terms", "prep.bins"]
        if dataset is not None and dataset.can_have_own_slopes:
            preparation.insert(0, "prep.slopes")
        if uses_scaling(recipe):
            preparation += _SCALING
    keys = [*recipe.part("model."), *(key for key in preparation if key in recipe.controls)]
    if dataset is not None and dataset.distances is not None:  # The distances are given.
        keys = [key for key in recipe.part("model.") if key != "model.metric"]
    controls = recipe.controls | context.own_controls(recipe, dataset)
    if not (recipe.entry.inputs.needs_scaling or recipe["data.components"]):
        # It changes no prediction, and a straight model's equation is in the original units.
        idle = recipe.entry.is_straight and recipe["prep.degree"] == 1
        controls |= {key: replace(controls[key], folded=True, idle=idle) for key in _SCALING}
    shown, folded = fields(recipe, (controls[key] for key in keys), with_idle)
    return start_form.suited_to_data(context, dataset, shown), folded


def picker(recipe: Recipe) -> Spec:
    return forms.field(recipe.controls["model"], recipe["model"], kind="select", bare=True)


def _short_picker(recipe: Recipe) -> list[Spec]:
    """The list of models with one line for a family of variants, and the variants of this one."""
    listed, variants = dict(picker(recipe)["options"]), []
    for label, entries in VARIANTS.items():
        family = {entry.id: entry.label for entry in entries if entry.task == recipe.task}
        if len(family) < 2:
            continue
        kept = recipe["model"] if recipe["model"] in family else next(iter(family))
        listed = {id: name for id, name in listed.items() if id == kept or id not in family}
        listed[kept] = label
        if kept == recipe["model"]:
            variants.append(forms.choice("model", "Variant", family, kept, help=_VARIANT_HELP))
    return [picker(recipe) | {"options": list(map(list, listed.items())), "groups": {}}, *variants]


def show(context: Context, dataset: Dataset | None) -> Blocks:
    shown, folded = model_fields(context, dataset)
    more = forms.fold("More model settings", *folded)
    yield form(forms.heading("Model"), *_short_picker(context.recipe), *shown, more)


def offerable(context: Context, recipe: Recipe, dataset: Dataset | None) -> dict[str, Spec]:
    """Every control that a lecturer can choose to show, by key."""
    found: list[Spec] = [picker(recipe) | {"bare": False}]
    for group in (*model_fields(context, dataset, with_idle=True), *data_fields(context, dataset)):
        found += group
    for key in ("model.criterion", "threshold", "score", "data"):
        if key in recipe.controls:
            found.append(forms.field(recipe.controls[key], recipe[key]))
    return {field["key"]: field for field in found if "key" in field}


def choosable(context: Context, dataset: Dataset | None) -> dict[str, str]:
    """The labels of all controls that a class link can show, also those in panels, by key."""
    recipe = context.recipe
    labels = {key: field["label"] for key, field in offerable(context, recipe, dataset).items()}
    in_panels = (key for key in _IN_PANELS if key in recipe.controls)
    labels |= {key: recipe.controls[key].label for key in in_panels}
    if dataset is not None and straight_of(recipe, dataset):
        labels[WEIGHTS.key] = WEIGHTS.label
    return labels | {POINTS.key: "Draw, erase and move"}


def show_chosen(context: Context, dataset: Dataset | None) -> Blocks:
    """Only the controls that the link names. A presenter who named none gets the first two."""
    recipe, keys = context.recipe, context.recipe["show"]
    if keys is None:
        keys = ["model", *(field.get("key") for field in model_fields(context, dataset)[0][:2])]
    chosen = [field for key, field in offerable(context, recipe, dataset).items() if key in keys]
    if context.state.is_presenting:
        name = None if "model" in keys else forms.note(recipe.entry.label)
        yield form(forms.row(name, *chosen, presenting.switch(context)))
        return
    what = forms.note(f"{recipe.entry.label} on “{recipe.source.label}”")
    everything = forms.button("Show all controls", events.ShowAll())
    yield form(what, *chosen, forms.row(None if context.state.step else everything))


def model_in_words(context: FitContext) -> str:
    """The model's name, with the settings that are in view and any other that was changed."""
    recipe = context.recipe
    controls = recipe.controls | context.own_controls(recipe, context.dataset)
    values = dict(recipe.settings) | {"prep.scaling": recipe.scaling}
    shown, folded = model_fields(context, context.dataset)
    changed = [one for one in folded if values[one["key"]] != controls[one["key"]].default]
    settings = "; ".join(
        f"{control.label}: {forms.value_label(control, values[control.key])}"
        for control in (controls[field["key"]] for field in (*shown, *changed))
        if values[control.key] not in (None, "", ()) or isinstance(control, Slider)
    )
    return recipe.entry.label + (f" ({settings})" if settings else "")
