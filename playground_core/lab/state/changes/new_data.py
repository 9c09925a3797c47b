"""Switching to new data: chooses its columns and a suitable model, and tells the other tasks."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from playground_core.lab.catalogue import FIRST_MODEL
from playground_core.lab.catalogue.data.source import TASKS
from playground_core.lab.catalogue.entry import Entry
from playground_core.lab.experiment.dataset.features import feature_names, settle_columns, using
from playground_core.lab.experiment.dataset.proposal import propose
from playground_core.lab.experiment.fit.defaults import (
    MODEL_FOR_A_REAL_TABLE,
    default_model,
    needs_scaling_to_learn,
    replacement,
)
from playground_core.lab.experiment.fit.suitability import better_suited
from playground_core.lab.experiment.recipe.old_columns import with_file
from playground_core.lab.experiment.recipe.recipe import DATA, Recipe
from playground_core.lab.experiment.recipe.settings import UPGRADE
from playground_core.lab.state.changes.switching import (
    ROLES,
    put,
    remember,
    with_model,
    with_source,
    with_valid_settings,
)
from playground_core.lab.state.changes.units import in_new_units, reset_notices
from playground_core.lab.state.state import File, State, Work
from playground_core.lab.state.tables import Tables
from playground_core.validation.refusal import Refusal

# What Set up says about the table itself, whatever the task.
_SET_UP = ("data.missing", "split.by", "split.time", "split.group", "split.mark")


def settle(state: State, tables: Tables) -> State:
    """Fill in the columns that are still to be guessed. If that fails, the page will say why."""
    state = finish_upgrade(state, tables)
    recipe = state.recipe
    if recipe.source.is_file and File.of(recipe) is None and state.work.file:
        recipe = recipe.changed(state.work.file.settings)
    if (file := File.of(recipe)) and tables.has(file):
        state = state.with_work(file=replace(file, name=tables.name(file)))
    recipe, notices = _with_columns(recipe, tables)
    return state if recipe is state.recipe else put(state, recipe).with_notices(*notices)


def finish_upgrade(state: State, tables: Tables) -> State:
    """Convert the settings of an old link that had to wait for its file, if that is here."""
    file = File.of(state.recipe)
    if file is None or not state.recipe[UPGRADE.key]:
        return state
    try:
        recipe = with_file(state.recipe, tables.name(file), tables.raw(file))
    except Refusal:
        return state
    return put(state, replace(recipe, upload=None))


def _with_columns(recipe: Recipe, tables: Tables) -> tuple[Recipe, list[str]]:
    try:
        return settle_columns(recipe, tables.table(recipe))
    except Refusal:
        return recipe, []


def put_changed(
    state: State, recipe: Recipe, tables: Tables, chosen: Collection[str] = ()
) -> State:
    """Store a changed recipe, and replace any value that was chosen for other units."""
    before = state.work.recipe(recipe.page, recipe.task)
    if any(recipe.get(key) != before.get(key) for key in ("data", "data.digest", *ROLES)):
        recipe, notices = _with_columns(recipe, tables)
        state = state.with_notices(*notices)
    # Compare remembers no values, and those from the task's page belong to another model.
    remembered = {} if recipe.page == "compare" else state.work.remembered
    suited = in_new_units(before, recipe, remembered, chosen)
    return put(state, suited).with_notices(*reset_notices(recipe, suited))


def take_new_data(
    state: State, recipe: Recipe, tables: Tables, chosen: Collection[str] = ()
) -> State:
    """Switch to the recipe's data. `chosen` has the keys of the settings given along with it."""
    recipe = _with_default_model(state.work, recipe, tables)
    if not recipe.source.is_file and recipe["data"] != state.recipe["data"]:
        state = state.with_work(second=None)  # It was for the table that is being replaced.
    state = put_changed(state.for_other_data(), recipe, tables, chosen)
    state = suit_model_to_data(settle(state, tables), tables)
    state = state if "model" in chosen else suit_model_to_categories(state, tables)
    return lead(scale_for_model(state, tables), recipe)


def _with_default_model(work: Work, recipe: Recipe, tables: Tables) -> Recipe:
    """Unless the user chose the model, a real table gets its own, and takes it away again."""
    if recipe.page == "compare" or recipe.task in work.chosen_models or recipe["show"] is not None:
        return recipe
    try:
        model = default_model(recipe, tables.table(recipe))
    except Refusal:
        return recipe
    was_for_a_file = work.recipe(recipe.page, recipe.task).source.is_file
    if was_for_a_file and recipe["model"] == MODEL_FOR_A_REAL_TABLE.get(recipe.task):
        model = model or FIRST_MODEL[recipe.task]
    return recipe if model in (None, recipe["model"]) else with_model(work, recipe, str(model))


def better_model(recipe: Recipe, tables: Tables) -> Entry | None:
    if recipe.page == "compare" or not recipe.entry.inputs.with_categories:
        return None
    dataset = tables.dataset_or_none(recipe)
    return None if dataset is None else better_suited(recipe.entry, dataset)


def suit_model_to_categories(state: State, tables: Tables) -> State:
    """Switch to the model's variant for categorical features, and keep the shared settings."""
    recipe = state.recipe
    if recipe.get("show") is not None or (entry := better_model(recipe, tables)) is None:
        return state
    switched = with_valid_settings(with_model(state.work, recipe, entry.id), recipe.part("model."))
    notice = f"These features include categories, so the model is now {entry.label}."
    return put(state, switched).with_notices(notice)


def suit_model_to_data(state: State, tables: Tables) -> State:
    recipe = state.recipe
    dataset = None if recipe.page == "compare" else tables.dataset_or_none(recipe)
    if dataset is None or (entry := replacement(recipe.entry, dataset)) is None:
        return state
    notice = f"{recipe.entry.label} can't use this data, so the model was changed."
    return put(state, with_model(state.work, recipe, entry.id)).with_notices(notice)


def scale_for_model(state: State, tables: Tables) -> State:
    """Turn on scaling if an unscaled file has values too large for the model, such as incomes."""
    recipe = state.recipe
    is_free = recipe.source.is_file and recipe.page != "compare" and recipe["show"] is None
    if not is_free or recipe["prep.scaling"] != "none":
        return state
    dataset = tables.dataset_or_none(recipe)
    if dataset is None or not needs_scaling_to_learn(recipe.entry, dataset):
        return state
    notice = "This model learns badly from such large numbers, so Scaling is now Z-score."
    return put(state, recipe.changed({"prep.scaling": "z-score"})).with_notices(notice)


def lead(state: State, recipe: Recipe, tasks: Collection[str] = ()) -> State:
    """Make `tasks`, or else all the others, switch to this table when they are next opened."""
    others = [task for task in TASKS if task != recipe.task and recipe.source.tasks == TASKS]
    return state.with_work(follows=dict.fromkeys(tasks or others, recipe.task))


def _drawing(work: Work, task: str) -> Any:
    recipe = work.recipe(task, task)
    if not recipe.source.is_drawn:
        texts = work.remembered.get(f"{task} data draw", {})
        recipe = Recipe.read(task, {**texts, "data": "draw"})[0]
    return recipe["data.points"]


def follow(state: State, tables: Tables) -> State:
    """Show the table that was chosen for another task, if it suits this one."""
    work, task = state.work, state.task
    if task not in work.follows:
        return state
    leader, before = (work.recipe(name, name) for name in (work.follows[task], task))
    if (file := File.of(leader)) and not tables.has(file):
        return state  # Wait until the browser has sent the file again.
    state = state.with_work(follows={k: v for k, v in work.follows.items() if k != task})
    has_own_drawing = _drawing(work, task) and task not in work.borrowers
    if task not in leader.source.tasks or (leader.source.is_drawn and has_own_drawing):
        return state
    recipe = with_source(remember(work, before), before, leader["data"], tables, file)
    if leader.source.is_drawn and leader["data.points"] != recipe["data.points"]:
        recipe = recipe.changed(leader.part("data.points"), ROLES)
    try:
        recipe = _with_roles_of(leader, recipe, tables)
    except Refusal:
        return state
    if leader.source.is_drawn:
        state = state.with_work(borrowers=work.borrowers | {task})
    if recipe.key(*DATA) == before.key(*DATA):
        return state
    return put_changed(state, _with_default_model(work, recipe, tables), tables)


def _with_roles_of(leader: Recipe, recipe: Recipe, tables: Tables) -> Recipe:
    """The settled recipe. It keeps the filter, and an upload the rest of what Set up chose."""
    recipe = with_valid_settings(recipe, leader.part("data.filter"))
    if not recipe.source.is_file or leader["data.x"] is None:
        return settle_columns(recipe, tables.table(recipe))[0]
    recipe = with_valid_settings(recipe, leader.part(*_SET_UP))
    table = tables.table(recipe)
    recipe = settle_columns(recipe, table)[0]
    proposed = (
        propose(leader, table, leader["data.target"]).features if leader["data.extra"] else []
    )
    unticked = {column.name for column in proposed} - set(feature_names(leader))
    names = [name for name in feature_names(recipe) if name not in unticked]
    if names and names != feature_names(recipe):
        recipe = settle_columns(recipe.changed(using(recipe, names)), table)[0]
    return recipe
