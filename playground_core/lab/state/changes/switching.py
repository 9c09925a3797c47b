"""Switches the data source or the model, and remembers the old settings for switching back."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from playground_core.lab.experiment.fit.defaults import settings_for
from playground_core.lab.experiment.recipe.page_controls import slot_key
from playground_core.lab.experiment.recipe.recipe import DATA, NO_LESSON, SHARED, Recipe
from playground_core.lab.experiment.recipe.settings import RANKING, SLOTS
from playground_core.lab.state.changes.units import classes_key, data_key, in_new_units, unit_keys
from playground_core.lab.state.state import File, State, Work
from playground_core.lab.state.tables import Tables
from playground_core.validation.refusal import Refusal

ROLES = ("data.target", "data.x", "data.y", "data.extra")
# A chosen node has no meaning in another tree.
_NODE = ("view.node", "view.feature", "view.cut", "view.left", "view.step")
_STARTS = (
    "model.starts",
    "model.starts_unplotted",
    "model.labels",
    "model.start_weights",
    "model.weights_init",
)
_ALL_STARTS = tuple(slot_key(slot, key) for slot in ("model", *SLOTS) for key in _STARTS)
# Places on the plot have no meaning once it shows other columns.
PLACES = ("probe", "slice", "weights", *_ALL_STARTS, "view.zoom", "view.pair", *_NODE)
# A threshold applies only to the two classes that it was chosen for.
THRESHOLDS = ("threshold", *(f"{slot}.threshold" for slot in SLOTS))
# The settings for evaluating the predictions that a table already contains.
ANSWERS = ("view.kind", "view.positive", "view.cutoff")
_OWN_TO_SOURCE = (
    "data.",
    "split.",
    "score",
    "positive",
    "prep.",
    "view.plot",
    *THRESHOLDS,
    *PLACES,
    *ANSWERS,
    *RANKING,
)
# The split method is not among these, as it was chosen for one table.
_KEPT_FOR_NEW_DATA = (
    "score",
    "split.test_size",
    "split.random_state",
    "split.folds",
    "prep.",
    "data.n_samples",
)
# An old link sets these, and they would mislead on new data with a rare class.
_PLAIN_SCORES = ("accuracy", "r2")
# These options change only how cells are read. Any other may change which rows there are.
_CELL_OVERRIDES = ("decimal", "day_first", "types", "missing")
UNDO_HINT = "Undo brings back what you had."


def put(state: State, recipe: Recipe) -> State:
    """Store the recipe for its page. A comparison also passes its data to the task's page."""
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
    state = replace(state, work=work.with_recipe(recipe))
    if recipe.page == "compare":
        return put(state, on_data_of(recipe, work.recipe(recipe.task, recipe.task), work))
    return state


def on_data_of(source: Recipe, receiver: Recipe, work: Work | None = None) -> Recipe:
    """`receiver` with the data, split and score of `source`. `work` has its earlier values."""
    if source.key(*SHARED) == receiver.key(*SHARED):
        return receiver
    places = PLACES if source.key("data") != receiver.key("data") else ()
    thresholds = THRESHOLDS if classes_key(source) != classes_key(receiver) else ()
    changed = receiver.changed(source.part(*SHARED), (*SHARED, *places, *thresholds))
    return in_new_units(receiver, changed, work.remembered if work else {})


def remember(work: Work, recipe: Recipe) -> Work:
    """Remember the settings of the recipe's data source and model, unless a lesson set them."""
    if recipe["lesson"] or recipe.page == "compare":
        return work
    parts = {data_key(recipe): _texts(recipe, *DATA, "score"), **_model_settings(recipe)}
    return replace(work, remembered={**work.remembered, **parts})


def _texts(recipe: Recipe, *prefixes: str) -> dict[str, str]:
    return {key: text for key, text in recipe.texts.items() if key.startswith(prefixes)}


def _threshold_key(recipe: Recipe) -> str:
    return f"{classes_key(recipe)} threshold {recipe.get('model')}"


def _model_settings(recipe: Recipe) -> dict[str, dict[str, str]]:
    """The model's settings, grouped by the name under which each group is remembered."""
    own = _texts(recipe, *recipe.own_controls)
    parts = {f"{recipe.task} model {recipe['model']}": own}
    if recipe.part(*_STARTS):  # Initial values apply only to the columns that they were given for.
        columns = recipe.key("data.x", "data.y", "data.extra")
        starts = {key: own.pop(key) for key in _STARTS if key in own}
        parts[f"{classes_key(recipe)} start {recipe['model']} {columns}"] = starts
    parts |= {name: {key: own.pop(key)} for key, name in unit_keys(recipe).items()}
    if "threshold" in recipe.settings:
        parts[_threshold_key(recipe)] = _texts(recipe, "threshold")
    # Linear models share one polynomial degree, which must not carry over to other models.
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
    """The recipe on that source: as the user left it, or if it is new, with their settings."""
    usual = _file_defaults(recipe, tables)
    chosen = {
        key: value
        for key, value in recipe.part(*_KEPT_FOR_NEW_DATA).items()
        if value != usual.get(key, recipe.controls[key].default) and value not in _PLAIN_SCORES
    }
    switched = recipe.changed({"data": source}, _OWN_TO_SOURCE)
    file = (file or work.file) if switched.source.is_file else None
    if file is not None:
        switched = switched.changed(file.settings)
    switched = with_valid_settings(switched, chosen | _file_defaults(switched, tables))
    switched = with_valid_settings(switched, work.remembered.get(data_key(switched), {}))
    switched = with_valid_settings(switched, work.remembered.get(_threshold_key(switched), {}))
    return switched if file is None else reread(switched, file)


def with_valid_settings(recipe: Recipe, settings: Mapping[str, Any]) -> Recipe:
    return Recipe.read(recipe.page, {**recipe.settings, **settings})[0]


def _file_defaults(recipe: Recipe, tables: Tables) -> dict[str, Any]:
    file = File.of(recipe)
    try:
        return settings_for(recipe, tables.upload(file).table) if file else {}
    except Refusal:
        return {}


def reread(recipe: Recipe, file: File) -> Recipe:
    """The recipe with new reading options. Edits to rows are dropped if the rows may differ."""
    first, second = (
        {name: value for name, value in one.overrides.items() if name not in _CELL_OVERRIDES}
        for one in (File.of(recipe) or file, file)
    )
    return recipe.changed(file.settings, () if first == second else ("data.points",))
