"""The events of Set up: choosing the target, the features and the missing-value codes."""

from playground_core.lab.experiment.columns.missing_codes import codes_setting, possible_codes
from playground_core.lab.experiment.dataset.features import feature_names, using
from playground_core.lab.experiment.dataset.proposal import propose
from playground_core.lab.experiment.dataset.targets import task_for
from playground_core.lab.state import events
from playground_core.lab.state.changes.change import change
from playground_core.lab.state.changes.new_data import lead
from playground_core.lab.state.handlers.navigation import go_to
from playground_core.lab.state.state import File, State
from playground_core.lab.state.tables import Tables
from playground_core.validation.refusal import Refusal

VIEW = "set-up"
_OPEN_FEATURES = dict.fromkeys(("data.x", "data.y", "data.extra", "view.plot"))


def choose_target(state: State, event: events.ChooseTarget, tables: Tables) -> State:
    """The target chooses the task, and gets its own features. No target means clusters."""
    recipe, table = state.recipe, tables.table(state.recipe)
    if recipe.source.maker or (event.value and event.value not in table.by_name):
        return state
    task = task_for(table[event.value]) if event.value else "cluster"
    if task not in recipe.source.tasks:
        raise Refusal(f"This table can't be used on the {task.capitalize()} page.")
    if task != recipe.task:
        state = go_to(lead(state, recipe, [task]), state.page, tables, task)
    if state.recipe["data"] != recipe["data"]:
        raise Refusal(f"The {task.capitalize()} page has a typed table of its own. Clear it first.")
    changes = {"data.target": event.value or None, **_OPEN_FEATURES, "view.data": VIEW}
    return lead(change(state, changes, tables), state.recipe)


def use_column(state: State, event: events.UseColumn, tables: Tables) -> State:
    if state.recipe.source.maker:
        return state
    names = [name for name in feature_names(state.recipe) if name != event.column]
    if event.is_used:
        names.append(event.column)
    if not names:
        raise Refusal("The model needs at least one feature. Tick another column first.")
    return change(state, using(state.recipe, names), tables)


def mark_missing(state: State, event: events.MarkMissing, tables: Tables) -> State:
    """`value` names the columns whose code is to be taken for a missing value."""
    if (file := File.of(state.recipe)) is None:
        return state
    table = tables.upload(file).table
    codes = possible_codes(table, state.recipe["data.missing"])
    chosen = {name: code for name, code in codes.items() if name in event.value}
    return change(state, {"data.missing": codes_setting(table, chosen)}, tables)


def plot_best_two(state: State, event: events.Event, tables: Tables) -> State:
    recipe, table = state.recipe, tables.table(state.recipe)
    if not recipe.source.maker:
        proposal = propose(recipe, table, recipe["data.target"])
        ticked = [table[name] for name in feature_names(recipe)]
        x, y, *_ = *proposal.best_two(ticked if len(ticked) > 2 else proposal.features), ""
        best = {"data.x": x, "data.y": y, "data.extra": (), "data.components": None}
        state = change(state, best | {"view.plot": None}, tables)
    return go_to(state, state.task, tables)
