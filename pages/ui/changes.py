"""What a moved control does to the experiment."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from pages.ui.visit import Visit
from playground_core.lab.catalogue import models_for
from playground_core.lab.catalogue.source import TASKS
from playground_core.lab.experiment.fit import mismatch
from playground_core.lab.experiment.guess import HOMEWORK_ROWS, settle_columns
from playground_core.lab.experiment.recipe import DATA, SHARED, Recipe
from playground_core.lab.experiment.settings import SLOTS, slot_key
from playground_core.lab.experiment.upload import Upload
from playground_core.refusal import Refusal

# Places on the plot mean nothing once it shows other columns.
PLACES = ("probe", "slice", "model.starts")
_OWN_TO_MODEL = ("model.", "threshold")
_OWN_TO_SOURCE = ("data.", "split.", "prep.")
ROLES = ("data.target", "data.x", "data.y", "data.extra")


def change(visit: Visit, changes: Mapping[str, Any]) -> None:
    """Apply `changes`, or raise a Refusal and leave everything as it was."""
    changes = dict(changes)
    before = recipe = visit.recipe
    if (source := changes.pop("data", before["data"])) != before["data"]:
        recipe = with_source(visit, recipe, source)
    if (model := changes.pop("model", recipe.get("model"))) != recipe.get("model"):
        recipe = with_model(visit, recipe, model)
    recipe = recipe.changed(_with_swaps(recipe, changes), _outdated(recipe, changes))
    visit.recipe = recipe
    if recipe["data"] != before["data"]:
        took_new_data(visit)
    elif recipe.source.is_drawn and recipe["data.points"] != before["data.points"]:
        _send_to_other_pages(visit)
    if recipe.get("panel") == "share" != before.get("panel"):
        visit.view["view.last-panel"] = before["panel"]
    if recipe.get("model") != before.get("model"):
        visit.view.pop("view.node", None)


def _with_swaps(recipe: Recipe, changes: dict[str, Any]) -> dict[str, Any]:
    """Choosing the other axis's column swaps the two. A model on many features keeps them all."""
    if changes.keys() & set(ROLES[:3]) and recipe.get("data.extra"):
        axes = filter(None, (recipe["data.x"], recipe["data.y"]))
        changes = {"data.extra": (*recipe["data.extra"], *axes)} | changes
    for key, other in ("data.x", "data.y"), ("data.y", "data.x"):
        if key in changes and other not in changes and changes[key] == recipe.get(other):
            return changes | {other: recipe[key] or None}
    return changes


def _outdated(recipe: Recipe, changes: Mapping[str, Any]) -> tuple[str, ...]:
    moved = {key for key, value in changes.items() if value != recipe.get(key)}
    outdated = [f"{slot}." for slot in SLOTS if slot in moved]
    if moved & {"data.target", "data.x", "data.y"}:
        outdated += PLACES
    if "data.target" in moved and recipe.task != "cluster":
        outdated += ["data.x", "data.y", "threshold"]
    return tuple(outdated)


def with_model(visit: Visit, recipe: Recipe, model: str) -> Recipe:
    visit.remembered[recipe.page, "model", recipe["model"]] = recipe.part(*_OWN_TO_MODEL)
    settings = visit.remembered.get((recipe.page, "model", model), {})
    switched = recipe.changed({"model": model, **settings}, _OWN_TO_MODEL)
    # A high degree that suited a straight model would silently spoil a tree.
    if "prep.degree" in switched.controls and switched.controls["prep.degree"].folded:
        return switched.changed({}, ("prep.degree",))
    return switched


def with_source(visit: Visit, recipe: Recipe, source: str) -> Recipe:
    """Come back to a source as it was left. A new one keeps what the user chose to change."""
    visit.remembered[recipe.task, "data", recipe["data"]] = recipe.part(*DATA)
    chosen = {
        key: value
        for key, value in recipe.part("split.", "prep.", "data.n_samples").items()
        if value != recipe.controls[key].default
    }
    settings = chosen | visit.remembered.get((recipe.task, "data", source), {})
    switched = recipe.changed({"data": source}, (*_OWN_TO_SOURCE, *PLACES))
    settings = {key: value for key, value in settings.items() if key in switched.controls}
    return with_file(visit, switched.changed(settings))


def with_file(visit: Visit, recipe: Recipe) -> Recipe:
    """The recipe with the visitor's file, if that is the one that it asks for."""
    upload = visit.upload
    if not recipe.source.is_file or upload is None:
        return replace(recipe, upload=None)
    if recipe["data.digest"] is None:
        return afresh(recipe, upload) if recipe["data.target"] is None else recipe.using(upload)
    same = all((recipe[key] or "") == value for key, value in upload.settings.items())
    return replace(recipe, upload=upload if same else None)


def afresh(recipe: Recipe, upload: Upload) -> Recipe:
    """The recipe on a new file, with its columns still to choose."""
    was_small = recipe.upload is not None and len(recipe.upload.table) <= HOMEWORK_ROWS
    recipe = recipe.changed({"data": "upload"}, ("data.", *PLACES, *["split."] * was_small))
    # Homework is done on every row, and in the table's own units.
    if len(upload.table) <= HOMEWORK_ROWS:
        recipe = recipe.changed({"split.test_size": 0, "prep.scaling": "none"})
    elif was_small:
        recipe = recipe.changed({}, ("prep.scaling",))
    return recipe.using(upload)


def settle(visit: Visit) -> None:
    """Fill in the columns that are still to be guessed. If that fails, the page will say why."""
    recipe = visit.recipe
    try:
        visit.recipe, notices = settle_columns(recipe, visit.work.table(recipe))
    except Refusal:
        return
    visit.notices += notices


def took_new_data(visit: Visit) -> None:
    visit.view = {}
    settle(visit)
    _suit_model_to_data(visit)
    _send_to_other_pages(visit)


def _suit_model_to_data(visit: Visit) -> None:
    recipe = visit.recipe
    if recipe.page == "compare":
        return
    try:
        dataset = visit.work.dataset(recipe) if is_settled(recipe) else None
    except Refusal:
        return
    if dataset is not None and mismatch(recipe.entry, dataset):
        suited = [
            entry for entry in models_for(recipe.task).values() if not mismatch(entry, dataset)
        ]
        entry = max(suited, key=lambda entry: entry.inputs == "counts")
        visit.notices.append(
            f"{recipe.entry.label} can't take this data, so the model was changed."
        )
        visit.recipe = with_model(visit, recipe, entry.id)


def is_settled(recipe: Recipe) -> bool:
    return all(recipe.get(key, "") is not None for key in ROLES)


def _send_to_other_pages(visit: Visit) -> None:
    recipe = visit.recipe
    visit.travelling.clear()
    if recipe.source.tasks == TASKS:
        points = recipe.part("data.points") if recipe.source.is_drawn else {}
        for task in set(TASKS) - {recipe.task}:
            visit.travelling[task] = {"data": recipe["data"], **points}


def take_up_travelling_data(visit: Visit) -> None:
    """Show the table that was chosen on another page, if it suits this one."""
    settings = visit.travelling.pop(visit.task, None)
    if settings is None:
        return
    before = visit.recipe_for(visit.task)
    recipe = with_source(visit, before, settings["data"])
    if "data.points" in settings:
        if recipe["data.points"] and visit.undo[visit.task]:
            return  # This page has a drawing of its own.
        recipe = recipe.changed(settings, ROLES)
    try:
        visit.recipe = settle_columns(recipe, visit.work.table(recipe))[0]
    except Refusal:
        visit.recipe = before


def share_data(source: Recipe, receiver: Recipe) -> Recipe:
    """`receiver` on the data, split and scaling of `source`."""
    if source.task != receiver.task:
        receiver = Recipe.read("compare", {"task": source.task})[0]
    moved = source.key("data") != receiver.key("data")
    shared = receiver.changed(source.part(*SHARED), (*SHARED, *(PLACES if moved else ())))
    return replace(shared, upload=source.upload)


def pin(visit: Visit) -> None:
    """Add the current model to the Compare page, in place of the oldest if that is full."""
    recipe = visit.recipe
    compared = visit.recipes.get("compare")
    rivals = list(compared.compared().values()) if compared and compared.task == recipe.task else []
    if any(rival.key(*SHARED) != recipe.key(*SHARED) for rival in rivals):
        visit.notices.append(
            "Compared models share their data, split and scaling, so those that were here "
            "already now use this one's."
        )
    rivals = [rival for rival in rivals if rival.in_slot("m1") != recipe.in_slot("m1")]
    settings: dict[str, Any] = {"task": recipe.task}
    for slot, rival in zip(SLOTS, [*rivals, recipe][-len(SLOTS) :], strict=False):
        settings |= rival.in_slot(slot)
    visit.recipe = Recipe.read("compare", settings)[0]
    visit.destination = "compare"
    if recipe.threshold is not None:
        visit.notices.append("Models are compared at their usual threshold, not the one you set.")


def copy_rival(visit: Visit) -> None:
    """Fill the next free slot with the last model, to try it at another setting."""
    recipe = visit.recipe
    rivals = recipe.compared()
    for slot in [slot for slot in SLOTS if slot not in rivals][:1]:
        first = {slot_key(slot, "model"): next(iter(models_for(recipe.task)))}
        visit.recipe = recipe.changed([*rivals.values()][-1].in_slot(slot) if rivals else first)
