"""Switching sources and models, so that whatever is left behind can be come back to."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from playground_core.lab.catalogue.data.source import HOMEWORK_ROWS
from playground_core.lab.experiment.recipe.migration import VERSION_1_MEANT
from playground_core.lab.experiment.recipe.page_controls import own_controls, slot_key
from playground_core.lab.experiment.recipe.recipe import DATA, NO_LESSON, SHARED, Recipe
from playground_core.lab.experiment.recipe.settings import SLOTS
from playground_core.lab.state.changes.units import classes_key, data_key, in_new_units, unit_keys
from playground_core.lab.state.state import File, State, Work
from playground_core.lab.state.tables import Tables
from playground_core.validation.refusal import Refusal

ROLES = ("data.target", "data.x", "data.y", "data.extra")
# Places on the plot mean nothing once it shows other columns, nor a node in another tree.
_NODE = ("view.node", "view.feature", "view.cut", "view.left", "view.step")
_STARTS = (
    "model.starts",
    "model.starts_unplotted",
    "model.labels",
    "model.start_weights",
    "model.weights_init",
)
_ALL_STARTS = tuple(slot_key(slot, key) for slot in ("model", *SLOTS) for key in _STARTS)
PLACES = ("probe", "slice", "weights", *_ALL_STARTS, "view.zoom", "view.pair", *_NODE)
# A threshold weighs two particular classes against each other.
THRESHOLDS = ("threshold", *(f"{slot}.threshold" for slot in SLOTS))
# How a table's own answers are read and scored.
ANSWERS = ("view.kind", "view.positive", "view.cutoff")
_OWN_TO_SOURCE = ("data.", "split.", "score", "positive", "prep.", *THRESHOLDS, *PLACES, *ANSWERS)
# The way to split belongs to one table, and an old link's must never reach another.
_KEPT_FOR_NEW_DATA = (
    "score",
    "split.test_size",
    "split.random_state",
    "split.folds",
    "prep.",
    "data.n_samples",
)
# These read the same rows another way. Any other override may change which rows there are.
_CELL_OVERRIDES = ("decimal", "day_first", "types", "missing")
UNDO_HINT = "Undo brings back what you had."


def put(state: State, recipe: Recipe) -> State:
    """Make it the recipe of its page. A comparison's data is its task's data too."""
    before = state.work.recipe(recipe.page, recipe.task)
    work = state.work
    if data_key(before) != data_key(recipe):
        is_asked_for = "data" in (recipe["show"] or ())
        if recipe["lesson"] and recipe["lesson"] == before["lesson"] and not is_asked_for:
            recipe = recipe.changed(NO_LESSON)
        work = remember(work, before)
    elif recipe.page != "compare" and (
        before["model"] != recipe["model"] or unit_keys(before) != unit_keys(recipe)
    ):
        work = remember(work, before)
    state = replace(state, work=work.holding(recipe))
    if recipe.page == "compare":
        return put(state, on_data_of(recipe, work.recipe(recipe.task, recipe.task), work))
    return state


def on_data_of(source: Recipe, receiver: Recipe, work: Work | None = None) -> Recipe:
    """`receiver` with the settings that compared models share. `work` has its earlier values."""
    if source.key(*SHARED) == receiver.key(*SHARED):
        return receiver
    moved = source.key("data") != receiver.key("data")
    outdated = PLACES * moved + THRESHOLDS * (classes_key(source) != classes_key(receiver))
    changed = receiver.changed(source.part(*SHARED), (*SHARED, *outdated))
    return in_new_units(receiver, changed, work.remembered if work else {})


def remember(work: Work, recipe: Recipe) -> Work:
    """Keep the settings of its source and its model. A lesson's are not the visitor's."""
    if recipe["lesson"] or recipe.page == "compare":
        return work
    parts = {data_key(recipe): _texts(recipe, *DATA, "score"), **_model_settings(recipe)}
    return replace(work, remembered={**work.remembered, **parts})


def _texts(recipe: Recipe, *prefixes: str) -> dict[str, str]:
    return {key: text for key, text in recipe.texts.items() if key.startswith(prefixes)}


def _threshold_key(recipe: Recipe) -> str:
    return f"{classes_key(recipe)} threshold {recipe.get('model')}"


def _model_settings(recipe: Recipe) -> dict[str, dict[str, str]]:
    """Straight models share their degree, which would silently spoil any other."""
    own = _texts(recipe, *(control.key for control in own_controls(recipe.entry)))
    parts = {f"{recipe.task} model {recipe['model']}": own}
    if recipe.part(*_STARTS):  # A start belongs to the columns that it was given for.
        columns = recipe.key("data.x", "data.y", "data.extra")
        starts = {key: own.pop(key) for key in _STARTS if key in own}
        parts[f"{classes_key(recipe)} start {recipe['model']} {columns}"] = starts
    parts |= {name: {key: own.pop(key)} for key, name in unit_keys(recipe).items()}
    if "threshold" in recipe.settings:
        parts[_threshold_key(recipe)] = _texts(recipe, "threshold")
    if "prep.degree" in own and not recipe.controls["prep.degree"].folded:
        parts[f"{recipe.task} degree"] = {"prep.degree": own.pop("prep.degree")}
    return parts


def with_model(work: Work, recipe: Recipe, model: str) -> Recipe:
    known = {**work.remembered, **_model_settings(recipe)}
    own = ("model.", "threshold", "prep.degree", "prep.terms", "prep.bins", *_NODE)
    switched = recipe.changed({"model": model}, own)
    parts = [known.get(name, {}) for name in _model_settings(switched)]
    return switched.changed({key: text for part in parts for key, text in part.items()})


def with_source(
    work: Work, recipe: Recipe, source: str, tables: Tables, file: File | None = None
) -> Recipe:
    """Come back to a source as it was left. A new one keeps what the user chose to change."""
    usual = _usual(recipe, tables)
    chosen = {
        key: value
        for key, value in recipe.part(*_KEPT_FOR_NEW_DATA).items()
        if value != usual.get(key, recipe.controls[key].default)
        and (key, value) not in VERSION_1_MEANT.get(recipe.task, {}).items()
    }
    switched = recipe.changed({"data": source}, _OWN_TO_SOURCE)
    file = (file or work.file) if switched.source.is_file else None
    if file is not None:
        switched = switched.changed(file.settings)
    switched = as_far_as_possible(switched, chosen | _usual(switched, tables))
    switched = as_far_as_possible(switched, work.remembered.get(data_key(switched), {}))
    switched = as_far_as_possible(switched, work.remembered.get(_threshold_key(switched), {}))
    return switched if file is None else reread(switched, file)


def as_far_as_possible(recipe: Recipe, settings: Mapping[str, Any]) -> Recipe:
    return Recipe.read(recipe.page, {**recipe.settings, **settings})[0]


def _usual(recipe: Recipe, tables: Tables) -> dict[str, Any]:
    """Homework is done on every row, and in the table's own units."""
    file = File.of(recipe)
    try:
        is_homework = file is not None and len(tables.upload(file).table) <= HOMEWORK_ROWS
    except Refusal:
        return {}
    return {"split.test_size": 0, "prep.scaling": "none"} if is_homework else {}


def reread(recipe: Recipe, file: File) -> Recipe:
    """The same file, read another way. Erasures go by position, so they need the same rows."""
    first, second = (
        {name: value for name, value in one.overrides.items() if name not in _CELL_OVERRIDES}
        for one in (File.of(recipe) or file, file)
    )
    return recipe.changed(file.settings, () if first == second else ("data.points",))


def is_same_table(first: Recipe, second: Recipe) -> bool:
    return data_key(first) == data_key(second)
