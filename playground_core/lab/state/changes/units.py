"""Settings that are in the data's units. Each value applies only to the data it was chosen for."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

from playground_core.lab.catalogue.controls import Slider, Unit, compact
from playground_core.lab.experiment.recipe.page_controls import slot_key
from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.lab.state.state import File


def data_key(recipe: Recipe) -> str:
    """A key for the task and the table."""
    file = File.of(recipe)
    which = f" {file.digest} {file.overrides.get('sheet') or ''}" if file else ""
    return f"{recipe.task} data {recipe['data']}{which}"


def classes_key(recipe: Recipe) -> str:
    """A key for the task, the table and its target."""
    return f"{data_key(recipe)} {recipe.get('data.target')}"


def _unit_name(recipe: Recipe, unit: Unit) -> str:
    if unit == "target":
        return f"{recipe.get('data.target')} {recipe.get('data.log_target')}"
    scaling = recipe["prep.scaling"]
    powers = recipe.get("prep.terms")
    if unit == "features" and scaling != "none":
        return f"{scaling} {powers}"
    columns = {recipe.get("data.x"), recipe.get("data.y"), *(recipe.get("data.extra") or ())}
    is_angle = recipe.uses("model.metric") and recipe["model.metric"] == "cosine"
    derived = powers, recipe["data.components"], recipe.get("data.distances"), is_angle
    return f"{scaling} {sorted(filter(None, columns))} {derived}"


def unit_keys(recipe: Recipe) -> dict[str, str]:
    """For each model setting that has units, the name under which its value is remembered."""
    # An upload's class weights are chosen for its own classes.
    classes = classes_key(recipe) if recipe.source.is_file else recipe.task
    weights = dict.fromkeys(recipe.entry.tuning.balancing, f"{classes} weights {recipe['model']}")
    return weights | {
        control.key: " ".join(
            [data_key(recipe), recipe["model"], control.name]
            + [_unit_name(recipe, unit) for unit in control.units]
        )
        for control in recipe.entry.controls
        if isinstance(control, Slider) and control.units
    }


def _page_unit_keys(recipe: Recipe) -> Iterator[tuple[str, str, str]]:
    """For each setting with units: its key on the page, its key in the model, and its name."""
    models = recipe.compared() if recipe.page == "compare" else {"model": recipe}
    for slot, model in models.items():
        for key, name in unit_keys(model).items():
            yield slot_key(slot, key), key, name


def in_new_units(
    before: Recipe,
    after: Recipe,
    remembered: Mapping[str, Mapping[str, str]],
    chosen: Collection[str] = (),
) -> Recipe:
    """`after`, where each setting whose units have changed has the value last used in the new
    units, or else its default. The settings in `chosen` were given for the new units.
    """
    # The author of a lesson or a class link may want to show one value with and without scaling.
    if after["show"] is not None and classes_key(before) == classes_key(after):
        return after
    old_names = {key: name for key, _, name in _page_unit_keys(before)}
    changes: dict[str, Any] = {
        key: remembered.get(name, {}).get(own_key, after.controls[key].default)
        for key, own_key, name in _page_unit_keys(after)
        if name != old_names.get(key) and key not in chosen
    }
    return after.changed(changes) if changes else after


def reset_notices(carried: Recipe, now: Recipe) -> list[str]:
    """A notice for each value in use that `in_new_units` has replaced."""
    notices = []
    for key, _, _ in _page_unit_keys(now):
        control = now.controls[key]
        is_in_use = isinstance(control, Slider) and carried.uses(key)
        if is_in_use and carried[key] not in (now[key], control.default):
            assert isinstance(control, Slider)
            value = control.specials.get(now[key]) or compact(now[key])
            notices.append(f"{control.label} is now {value}, because its units have changed.")
    return notices
