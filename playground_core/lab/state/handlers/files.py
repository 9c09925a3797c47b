"""Handles an upload: a table, a second table to predict, a saved experiment or a lesson."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from playground_core.lab.catalogue.data.source import TASKS
from playground_core.lab.experiment.dataset.distance_table import distance_table
from playground_core.lab.experiment.dataset.features import settle_columns
from playground_core.lab.experiment.dataset.roles import is_real_table
from playground_core.lab.experiment.dataset.selection import build_dataset
from playground_core.lab.experiment.dataset.targets import likely_target, likely_targets, task_for
from playground_core.lab.experiment.export.second_file import has_features, settings_for_second
from playground_core.lab.experiment.fit.defaults import with_defaults
from playground_core.lab.experiment.recipe import saved
from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.lab.experiment.tables.table import Table
from playground_core.lab.lessons import formats
from playground_core.lab.state import events
from playground_core.lab.state.changes.change import change
from playground_core.lab.state.changes.new_data import finish_upgrade, take_new_data
from playground_core.lab.state.changes.switching import UNDO_HINT, put, reread, with_source
from playground_core.lab.state.changes.units import data_key
from playground_core.lab.state.handlers import set_up
from playground_core.lab.state.handlers.navigation import GIVEN_KEYS, go_to
from playground_core.lab.state.handlers.overrides import MISSING, OVERRIDES
from playground_core.lab.state.state import File, RefusedFile, State
from playground_core.lab.state.tables import Tables
from playground_core.validation.refusal import Refusal


def receive(tables: Tables, name: str, raw: bytes, second: bool = False) -> events.Arrival:
    """Store the bytes in `tables`, and return the event for that kind of file."""
    if second and saved.is_saved(raw):
        return events.Refused(None, f"{name} is a saved experiment, and not a table to predict.")
    if second:
        return events.SecondArrives(tables.add(name, raw))
    if not saved.is_saved(raw) and not formats.is_lesson(name, raw):
        return events.TableArrives(tables.add(name, raw))
    try:
        if not saved.is_saved(raw):
            return events.LessonArrives(None, formats.read_file(raw))
        recipe = saved.read_saved(raw)
    except Refusal as refusal:
        return events.Refused(None, str(refusal))
    file = tables.add_read(recipe.upload) if recipe.upload else None
    return events.ExperimentArrives(file, replace(recipe, upload=None))


def take_table(state: State, file: File, tables: Tables) -> State:
    if state.page == "lessons":
        state = replace(state, page="data")
    state = finish_upgrade(state, tables)
    state, named = replace(state, refused=None), File.of(state.recipe)
    if named is not None and named.digest == file.digest:
        return _read(state, replace(named, name=file.name), tables, is_awaited=True)
    is_awaiting = named is not None and not tables.has(named)
    if is_awaiting and state.recipe["show"] is not None:
        raise Refusal(
            f"{file.name} is not the file that this link was made with, so it was not used. "
            "Ask the sender for that file, and upload it here.",
            "data.digest",
        )
    state = _read(state, file, tables)
    if is_awaiting and state.refused is None:
        notice = "This is not the file that the link was made with, so the data was set up again."
        return state.with_notices(f"{notice} {UNDO_HINT}")
    return state


def _read(state: State, file: File, tables: Tables, is_awaited: bool = False) -> State:
    """Use the file if it can be read and suits the task. If not, the data in use stays."""
    try:
        upload = tables.upload(file)
    except Refusal as refusal:
        if refusal.key != "data.read":
            raise  # No other way of reading it would help.
        last = state.refused.readable if state.refused else File.of(state.recipe)
        readable = last if last and last.digest == file.digest and last != file else None
        return replace(state, refused=RefusedFile(file, str(refusal), readable))
    if is_awaited:
        return _with_link_defaults(state, tables)
    page, task, recipe = state.page, state.task, Recipe.read(state.task, {"data": "upload"})[0]
    is_new = state.work.file is None or state.work.file.digest != file.digest
    if is_new and state.recipe["show"] is None and distance_table(upload.table):
        # It has no columns to choose in Set up.
        return use_file(state, file, page if page == "data" else "cluster", "cluster", tables)
    if is_new and is_real_table(recipe, upload.table) and state.recipe["show"] is None:
        # Most visitors start on Classify, so only another task says what they came for.
        suits = task == "cluster" or (task == "regress" and likely_targets(upload.table, task))
        guessed = {} if suits else _guess(upload.table)
        opened = guessed | {"view.data": set_up.VIEW}
        return use_file(state, file, "data", opened.pop("task", task), tables, opened)
    guessed = _guess(upload.table) if is_new and page == "data" else {}
    return use_file(state, file, page, guessed.pop("task", task), tables, guessed)


def _guess(table: Table) -> dict[str, str]:
    """The task and the target to preselect."""
    target = likely_target(table)
    return {"task": task_for(target), "data.target": target.name} if target else {"task": "cluster"}


def _with_link_defaults(state: State, tables: Tables) -> State:
    if (given := state.choices.get(GIVEN_KEYS)) is None or state.recipe["data.extra"] is not None:
        return state
    try:
        recipe, notices = with_defaults(state.recipe, tables.table(state.recipe), given)
    except Refusal:  # The page says why.
        return state
    return put(state, recipe).with_notices(*notices)


def use_file(
    state: State, file: File, page: str, task: str, tables: Tables, first: Mapping[str, str] = {}
) -> State:
    """Open the file on that page. `first` has settings for a file that has none yet."""
    before = state.work.recipe(page, task)
    recipe = with_source(state.work, before, "upload", tables, file)
    if is_reread := data_key(before) == data_key(recipe):
        recipe = reread(before, file)
    if recipe["data.target"] is None:
        recipe = recipe.changed(first)
    try:
        recipe = suited(recipe, tables)
    except Refusal as refusal:
        if refusal.key != "data.distances":  # The page says why, beside the way to use points.
            return replace(state, refused=RefusedFile(file, str(refusal), file))
    shown = {key: before[key] for key in ("view.data",) if before.get(key) not in (None, "paste")}
    shown |= {key: first[key] for key in ("view.data",) if key in first}
    if state.page == "data" and state.recipe.get("view.data") == "answers":
        shown["view.data"] = "answers"  # Given predictions need no set-up, whatever their task.
    choices, second = state.choices if is_reread else {}, state.work.second
    state = replace(state, page=page, refused=None).with_work(task=task)
    state = take_new_data(state, recipe.changed({"view.data": None} | shown), tables)
    if is_reread and before["data.points"] and not recipe["data.points"]:
        state = state.with_notices(
            f"The rows have changed, so your edits were dropped. {UNDO_HINT}"
        )
    if recipe["data.y"] and not any(column.is_number for column in tables.upload(file).table):
        state = state.with_notices(
            "No column of this file holds numbers, so its categories are drawn as a grid of cells. "
            "If some should be numbers, set their type on the Data page."
        )
    if second is not None:
        kept = take_second(state, second, tables, second.overrides.get("sheet"))
        state = kept if is_reread or _can_predict(kept, tables) else state.with_work(second=None)
    return go_to(state.with_choices(choices), page, tables)


def _can_predict(state: State, tables: Tables) -> bool:
    assert state.work.second is not None
    try:
        return has_features(tables.upload(state.work.second).table, tables.dataset(state.recipe))
    except Refusal:
        return False


def take_second(state: State, file: File, tables: Tables, sheet: str | None = None) -> State:
    """Store the file to predict, with the reading options of the table in use where they fit."""

    def with_settings(overrides: dict[str, Any]) -> File:
        named = replace(file, name=tables.name(file))
        return named.with_overrides(
            overrides | {"every_row": True} | ({"sheet": sheet} if sheet else {})
        )

    try:
        first, dataset = tables.with_file(state.recipe).upload, tables.dataset(state.recipe)
    except Refusal:  # With no model, nothing will be predicted.
        return state.with_work(second=with_settings({}))
    found = settings_for_second(lambda given: tables.upload(with_settings(given)), first, dataset)
    return state.with_work(second=with_settings(found))


def suited(recipe: Recipe, tables: Tables) -> Recipe:
    """The recipe with its columns chosen. A Refusal says why the table doesn't suit it."""
    table = tables.table(recipe)
    settled, _ = settle_columns(recipe, table)
    if not len(build_dataset(settled, table, 1000)):
        raise Refusal("Every row has a missing value in the columns that could be plotted.")
    return settled


def other_tasks(file: File, tables: Tables) -> list[str]:
    """The tasks that could use a table, with the most likely first."""

    def suits(task: str) -> bool:
        try:
            return bool(suited(Recipe.read(task, {"data": "upload", **file.settings})[0], tables))
        except Refusal:
            return False

    def likeliest_first() -> list[str]:
        likeliest = _guess(tables.upload(file).table)["task"]
        return list(filter(suits, dict.fromkeys([likeliest, *TASKS])))

    return tables.cache.get("other-tasks", file, likeliest_first)


def file_in_hand(state: State) -> File | None:
    """The file that the reading controls apply to: the refused one, or else the one in use."""
    return state.refused.file if state.refused else File.of(state.recipe)


def override(state: State, event: events.Reread, tables: Tables) -> State:
    if (file := state.work.second if event.second else file_in_hand(state)) is None:
        return state
    setting, value = event.setting, event.value
    if event.second and setting in ("", "sheet"):
        return take_second(state, file, tables, value if setting else None)
    overrides = file.overrides if setting else {}
    if setting in OVERRIDES:
        overrides[setting] = OVERRIDES[setting].parse(value)
    elif setting == "missing":
        overrides["missing"] = MISSING.parse(value).split() or None
    elif setting == "sheet":
        overrides = {"sheet": None if value == _default_sheet(file, tables) else value}
    elif setting == "types":
        overrides["types"] = overrides.get("types", {}) | {event.column: value}
    if setting in ("separator", "header_row", "encoding"):  # These can rename the columns.
        overrides.pop("types", None)
    overrides = {name: value for name, value in overrides.items() if value is not None}
    file = replace(file, name=tables.name(file)).with_overrides(overrides)
    if event.second:
        return state.with_work(second=file)
    state = _read(state, file, tables)
    if setting == "types" and event.column == state.recipe.get("data.x") and not state.refused:
        # The column may have become text or stopped being text, which changes the Y axis.
        return change(state, {"data.x": event.column}, tables)
    return state


def _default_sheet(file: File, tables: Tables) -> str | None:
    """The default sheet. It is stored as None, so that it always has the same `data_key`."""
    try:
        return tables.upload(File(file.digest)).read_with["sheet"]
    except Refusal:
        return None
