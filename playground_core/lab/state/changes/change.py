"""A change of settings, and what else must change with it."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from playground_core.lab.experiment.dataset import row_filter
from playground_core.lab.experiment.dataset.features import feature_names, settle_columns, using
from playground_core.lab.experiment.dataset.proposal import propose
from playground_core.lab.experiment.dataset.roles import reads_text
from playground_core.lab.experiment.fit.starts import LABELS, split_labels
from playground_core.lab.experiment.recipe.recipe import FIT, Recipe
from playground_core.lab.experiment.recipe.settings import RANKING, SLOTS
from playground_core.lab.state.changes.components import moves_the_axes, with_components
from playground_core.lab.state.changes.new_data import (
    better_model,
    lead,
    put_changed,
    scale_for_model,
    suit_model_to_categories,
    suit_model_to_data,
    take_new_data,
)
from playground_core.lab.state.changes.switching import (
    ANSWERS,
    PLACES,
    ROLES,
    THRESHOLDS,
    UNDO_HINT,
    with_model,
    with_source,
)
from playground_core.lab.state.state import LAST_PANEL, State
from playground_core.lab.state.tables import Tables
from playground_core.validation.refusal import Refusal


def change(state: State, changes: Mapping[str, Any], tables: Tables) -> State:
    changes = dict(changes)
    if "own.tool" in changes and state.recipe["panel"] == "play":
        changes["view.step"] = None  # The pointer acts on the final fit, not on an earlier frame.
    state = state.with_choices({k: changes.pop(k) for k in list(changes) if k.startswith("own.")})
    before = recipe = state.recipe
    is_model_chosen = "model" in changes
    if not changes:
        return state
    if is_model_chosen:
        state = state.with_work(chosen_models=state.work.chosen_models | {recipe.task})
    if (source := changes.pop("data", before["data"])) != before["data"]:
        recipe = with_source(state.work, recipe, source, tables)
    if "model" in recipe.settings and changes.get("model", recipe["model"]) != recipe["model"]:
        recipe = with_model(state.work, recipe, changes["model"])
    changes = with_components(recipe, changes, tables)
    changes = _with_text(recipe, _with_swaps(recipe, changes), tables)
    recipe = recipe.changed(changes, _outdated(recipe, changes))
    if recipe["data"] == before["data"] and changes.keys() & set(row_filter.KEYS):
        recipe = _for_filtered_rows(before, recipe, tables, changes)
        if (recipe["data.x"], recipe["data.y"]) != (before["data.x"], before["data.y"]):
            recipe = recipe.changed({}, PLACES)
        state = lead(state, recipe)
    if recipe["data.points"].moved and _has_other_rows(before, recipe):
        recipe = recipe.changed({"data.points": replace(recipe["data.points"], moved=())})
        state = state.with_notices(f"These are new rows, so your moves were dropped. {UNDO_HINT}")
    if recipe["panel"] == "share" != before["panel"]:
        state = state.with_choices({LAST_PANEL: before["panel"]})
    if recipe["data"] != before["data"]:
        return take_new_data(state, recipe, tables, changes)
    if recipe.source.is_drawn and recipe["data.points"] != before["data.points"]:
        state = lead(state, recipe).with_work(borrowers=state.work.borrowers - {recipe.task})
    state = put_changed(state, recipe, tables, changes)
    if changes.keys() & {"data.target", "data.x"}:
        state = suit_model_to_data(state, tables)
    # If the user kept this model although the data has categories, it is not replaced.
    if changes.keys() & set(ROLES) and not (is_model_chosen or better_model(before, tables)):
        state = suit_model_to_categories(state, tables)
    if recipe.get("model") != before.get("model") and "prep.scaling" not in changes:
        state = scale_for_model(state, tables)
    return state


def _for_filtered_rows(
    before: Recipe, after: Recipe, tables: Tables, changes: Mapping[str, Any]
) -> Recipe:
    """Refuses a filter that can't work. Features that were only proposed are proposed again."""
    table = tables.table(after)
    if not after.source.is_file or changes.keys() & set(ROLES) or not after["data.extra"]:
        return after
    with suppress(Refusal):  # The page says why.
        proposed = propose(before, tables.table(before), before["data.target"]).features
        if {column.name for column in proposed} == set(feature_names(before)):
            again = [column.name for column in propose(after, table, after["data.target"]).features]
            after = settle_columns(after.changed(using(after, again)), table)[0] if again else after
    return after


def _has_other_rows(before: Recipe, after: Recipe) -> bool:
    keys = [control.key for control in after.source.controls]
    return before["data"] == after["data"] and any(before[key] != after[key] for key in keys)


def _with_text(recipe: Recipe, changes: dict[str, Any], tables: Tables) -> dict[str, Any]:
    """The changes, with the Y axis cleared for a text column and reset when text is replaced."""
    if recipe.task != "classify" or "data.x" not in changes or "data.y" not in recipe.settings:
        return changes
    table = tables.table(recipe)
    column = table.by_name.get(changes["data.x"])
    if column is not None and column.is_text and "data.y" not in changes:
        return changes | {"data.y": ""}
    return {"data.y": None} | changes if reads_text(recipe, table) else changes


def _with_swaps(recipe: Recipe, changes: dict[str, Any]) -> dict[str, Any]:
    """The changes, with the axes swapped if one takes the other's column.

    A model with extra features keeps a column that leaves the plot, as one more extra feature.
    """
    target = recipe.get("data.target")
    is_new_target = changes.get("data.target", target) != target
    if is_new_target and recipe.source.is_file and recipe.task != "cluster":
        changes = {"data.extra": None} | changes  # The features are proposed again.
    elif changes.get("data.y") == "" != recipe.get("data.y") and recipe.task != "regress":
        changes = {"data.extra": ()} | changes
    elif changes.keys() & set(ROLES[:3]) and recipe.get("data.extra"):
        axes = filter(None, (recipe["data.x"], recipe["data.y"]))
        changes = {"data.extra": (*recipe["data.extra"], *axes)} | changes
    for key, other in ("data.x", "data.y"), ("data.y", "data.x"):
        if key in changes and other not in changes and changes[key] == recipe.get(other):
            return changes | {other: recipe.get(key) or None}
    return changes


def _outdated(recipe: Recipe, changes: Mapping[str, Any]) -> tuple[str, ...]:
    """The keys and key prefixes of the settings that these changes reset."""
    moved = {key for key, value in changes.items() if value != recipe.get(key)}
    outdated = [f"{slot}." for slot in SLOTS if slot in moved]
    if moved & {"data.target", "data.x", "data.y", "data.distances"} or moves_the_axes(
        recipe, moved
    ):
        outdated += PLACES
    if "data.target" in moved and recipe.task != "cluster":
        outdated += ["data.x", "data.y", "data.log_target", "positive", *THRESHOLDS, *RANKING]
    if row_filter.COLUMN in moved:
        outdated += [row_filter.COMPARISON, row_filter.VALUE]
    if "data.extra" in moved:
        outdated += ["model.starts_unplotted"]
    n_labels = len(set(split_labels(recipe.get(LABELS))))
    if "model.n_clusters" in moved and str(changes["model.n_clusters"]) != str(n_labels):
        outdated += [LABELS]
    if any(key.startswith((*FIT, "view.film")) for key in moved):
        # Someone who follows the calculation from its start stays at the start.
        outdated += [] if recipe.get("view.step") == "first" else ["view.step"]
    if "panel" in moved and changes["panel"] == "practice":  # Practice starts at the first step.
        outdated += ["view.step"]
    if "view.rank" in moved:
        outdated += ["view.among"]
    if moved & {"view.actual", "view.given"}:
        outdated += ANSWERS
    if "model.hidden_layer_sizes" in moved:
        outdated += ["view.unit"]
    if moved & {"view.node", "view.feature"}:
        outdated += ["view.cut", "view.left"]
    return tuple(outdated)
