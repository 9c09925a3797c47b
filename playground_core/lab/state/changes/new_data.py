"""Taking up new data: its columns, a model that suits it, and the other tasks that follow it."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from playground_core.lab.catalogue import models_for
from playground_core.lab.catalogue.data.source import TASKS
from playground_core.lab.catalogue.entry import Entry
from playground_core.lab.experiment.dataset.guess import settle_columns
from playground_core.lab.experiment.fit.suitability import better_suited, mismatch
from playground_core.lab.experiment.recipe.recipe import DATA, Recipe
from playground_core.lab.state.changes.switching import (
    ROLES,
    as_far_as_possible,
    put,
    remember,
    with_model,
    with_source,
)
from playground_core.lab.state.changes.units import in_new_units, left_behind
from playground_core.lab.state.state import File, State, Work
from playground_core.lab.state.tables import Tables
from playground_core.validation.refusal import Refusal


def settle(state: State, tables: Tables) -> State:
    """Fill in the columns that are still to be guessed. If that fails, the page will say why."""
    recipe = state.recipe
    if recipe.source.is_file and File.of(recipe) is None and state.work.file:
        recipe = recipe.changed(state.work.file.settings)
    if (file := File.of(recipe)) and tables.has(file):
        state = state.with_work(file=replace(file, name=tables.name(file)))
    recipe, notices = _with_columns(recipe, tables)
    return state if recipe is state.recipe else put(state, recipe).saying(*notices)


def _with_columns(recipe: Recipe, tables: Tables) -> tuple[Recipe, list[str]]:
    try:
        return settle_columns(recipe, tables.table(recipe))
    except Refusal:
        return recipe, []


def put_changed(
    state: State, recipe: Recipe, tables: Tables, chosen: Collection[str] = ()
) -> State:
    """`put` a changed recipe, leaving behind any value that was chosen for other units."""
    before = state.work.recipe(recipe.page, recipe.task)
    if any(recipe.get(key) != before.get(key) for key in ("data", "data.digest", *ROLES)):
        recipe, notices = _with_columns(recipe, tables)
        state = state.saying(*notices)
    # Compare keeps no values of its own, and those of the task's page are another model's.
    remembered = {} if recipe.page == "compare" else state.work.remembered
    suited = in_new_units(before, recipe, remembered, chosen)
    return put(state, suited).saying(*left_behind(recipe, suited))


def take_new_data(
    state: State, recipe: Recipe, tables: Tables, chosen: Collection[str] = ()
) -> State:
    """`chosen` has the keys of the settings that were given along with the data."""
    state = put_changed(state.for_other_data(), recipe, tables, chosen)
    state = suit_model_to_data(settle(state, tables), tables)
    state = state if "model" in chosen else count_categories(state, tables)
    return lead(scale_for_model(state, tables), recipe)


def better_model(recipe: Recipe, tables: Tables) -> Entry | None:
    if recipe.page == "compare" or not recipe.entry.inputs.with_categories:
        return None
    try:
        return better_suited(recipe.entry, tables.dataset(recipe))
    except Refusal:
        return None


def count_categories(state: State, tables: Tables) -> State:
    """Change to the model's form for categories, with the settings that the two share."""
    recipe = state.recipe
    if recipe.get("show") is not None or (entry := better_model(recipe, tables)) is None:
        return state
    switched = as_far_as_possible(with_model(state.work, recipe, entry.id), recipe.part("model."))
    notice = f"These features include categories, so the model is now {entry.label}."
    return put(state, switched).saying(notice)


def suit_model_to_data(state: State, tables: Tables) -> State:
    recipe = state.recipe
    try:
        dataset = None if recipe.page == "compare" else tables.dataset(recipe)
    except Refusal:
        return state
    if dataset is None or not mismatch(recipe.entry, dataset):
        return state
    suited = [entry for entry in models_for(recipe.task).values() if not mismatch(entry, dataset)]
    entry = max(suited, key=lambda entry: entry.inputs.kind == "counts")
    notice = f"{recipe.entry.label} can't take this data, so the model was changed."
    return put(state, with_model(state.work, recipe, entry.id)).saying(notice)


def scale_for_model(state: State, tables: Tables) -> State:
    """A small file starts unscaled, for homework, but its incomes would swamp a network."""
    recipe = state.recipe
    is_free = recipe.source.is_file and recipe.page != "compare" and recipe["show"] is None
    if not is_free or recipe["prep.scaling"] != "none":
        return state
    try:
        numbers = [c.values for c in tables.dataset(recipe).features if c.is_number]
    except Refusal:
        return state
    if not any((abs(values) > recipe.entry.inputs.largest_value).any() for values in numbers):
        return state
    notice = "This model learns badly from such large numbers, so Scaling is now Z-score."
    return put(state, recipe.changed({"prep.scaling": "z-score"})).saying(notice)


def lead(state: State, recipe: Recipe) -> State:
    """Have the other tasks take up this table when they are next opened."""
    others = [task for task in TASKS if task != recipe.task and recipe.source.tasks == TASKS]
    return state.with_work(follows=dict.fromkeys(others, recipe.task))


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
        return state  # Until the browser has sent it again.
    state = state.with_work(follows={k: v for k, v in work.follows.items() if k != task})
    has_own_drawing = _drawing(work, task) and task not in work.borrowers
    if task not in leader.source.tasks or (leader.source.is_drawn and has_own_drawing):
        return state
    recipe = with_source(remember(work, before), before, leader["data"], tables, file)
    if leader.source.is_drawn and leader["data.points"] != recipe["data.points"]:
        recipe = recipe.changed(leader.part("data.points"), ROLES)
    try:
        recipe = settle_columns(recipe, tables.table(recipe))[0]
    except Refusal:
        return state
    if leader.source.is_drawn:
        state = state.with_work(borrowers=work.borrowers | {task})
    return state if recipe.key(*DATA) == before.key(*DATA) else put_changed(state, recipe, tables)
