"""Changing settings, sources and models, so that whatever is left behind can be come back to."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from playground_core.lab.catalogue import models_for
from playground_core.lab.catalogue.entry import Entry
from playground_core.lab.catalogue.source import TASKS
from playground_core.lab.experiment.dataset import reads_text
from playground_core.lab.experiment.fit import better_suited, mismatch
from playground_core.lab.experiment.guess import HOMEWORK_ROWS, settle_columns
from playground_core.lab.experiment.migration import VERSION_1_MEANT
from playground_core.lab.experiment.recipe import DATA, FIT, NO_LESSON, SHARED, Recipe
from playground_core.lab.experiment.settings import SLOTS, own_controls
from playground_core.lab.experiment.starts import LABELS, split_labels
from playground_core.lab.state.components import moves_the_axes, with_components
from playground_core.lab.state.state import File, State, Work
from playground_core.lab.state.tables import Tables
from playground_core.refusal import Refusal

ROLES = ("data.target", "data.x", "data.y", "data.extra")
# Places on the plot mean nothing once it shows other columns, nor a node in another tree.
_NODE = ("view.node", "view.feature", "view.cut", "view.left", "view.step")
_STARTS = ("model.starts", "model.starts_unplotted", "model.start_weights", "model.labels")
PLACES = ("probe", "slice", "weights", *_STARTS, "view.zoom", "view.pair", *_NODE)
# A threshold weighs two particular classes against each other.
_THRESHOLDS = ("threshold", *(f"{slot}.threshold" for slot in SLOTS))
# How a table's own answers are read and scored.
_ANSWERS = ("view.kind", "view.positive", "view.cutoff")
_OWN_TO_SOURCE = ("data.", "split.", "score", "positive", "prep.", *_THRESHOLDS, *PLACES, *_ANSWERS)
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


def change(state: State, changes: Mapping[str, Any], tables: Tables) -> State:
    changes = dict(changes)
    if "own.tool" in changes and state.recipe["panel"] == "play":
        changes["view.step"] = None  # The pointer acts on the fit, and not on a frame of its film.
    state = state.choosing({k: changes.pop(k) for k in list(changes) if k.startswith("own.")})
    before = recipe = state.recipe
    is_model_chosen = "model" in changes
    if not changes:
        return state
    if (source := changes.pop("data", before["data"])) != before["data"]:
        recipe = with_source(state.work, recipe, source, tables)
    if "model" in recipe.settings and changes.get("model", recipe["model"]) != recipe["model"]:
        recipe = with_model(state.work, recipe, changes["model"])
    changes = with_components(recipe, changes, tables)
    changes = _with_text(recipe, _with_swaps(recipe, changes), tables)
    recipe = recipe.changed(changes, _outdated(recipe, changes))
    if recipe["data.points"].moved and _has_other_rows(before, recipe):
        recipe = recipe.changed({"data.points": replace(recipe["data.points"], moved=())})
        state = state.saying(f"These are new rows, so none is moved any more. {UNDO_HINT}")
    if recipe["panel"] == "share" != before["panel"]:
        state = state.choosing({"own.last-panel": before["panel"]})
    if recipe["data"] != before["data"]:
        return take_new_data(state, recipe, tables, is_model_chosen)
    if recipe.source.is_drawn and recipe["data.points"] != before["data.points"]:
        state = _lead(state, recipe).with_work(borrowers=state.work.borrowers - {recipe.task})
    state = put(state, recipe)
    if changes.keys() & {"data.target", "data.x"}:
        state = _suit_model_to_data(state, tables)
    # A model that was kept in spite of the categories stays.
    if changes.keys() & set(ROLES) and not (is_model_chosen or _better_model(before, tables)):
        state = _count_categories(state, tables)
    return state


def _has_other_rows(before: Recipe, after: Recipe) -> bool:
    keys = [control.key for control in after.source.controls]
    return before["data"] == after["data"] and any(before[key] != after[key] for key in keys)


def _with_text(recipe: Recipe, changes: dict[str, Any], tables: Tables) -> dict[str, Any]:
    """A text column is read alone, and any other in its place gets a second one again."""
    if recipe.task != "classify" or "data.x" not in changes or "data.y" not in recipe.settings:
        return changes
    table = tables.table(recipe)
    column = table.by_name.get(changes["data.x"])
    if column is not None and column.is_text and "data.y" not in changes:
        return changes | {"data.y": ""}
    return {"data.y": None} | changes if reads_text(recipe, table) else changes


def _with_swaps(recipe: Recipe, changes: dict[str, Any]) -> dict[str, Any]:
    """Choosing the other axis's column swaps the two. A model on many features keeps them all."""
    if changes.get("data.y") == "" != recipe.get("data.y") and recipe.task != "regress":
        changes = {"data.extra": ()} | changes
    elif changes.keys() & set(ROLES[:3]) and recipe.get("data.extra"):
        axes = filter(None, (recipe["data.x"], recipe["data.y"]))
        changes = {"data.extra": (*recipe["data.extra"], *axes)} | changes
    for key, other in ("data.x", "data.y"), ("data.y", "data.x"):
        if key in changes and other not in changes and changes[key] == recipe.get(other):
            return changes | {other: recipe.get(key) or None}
    return changes


def _outdated(recipe: Recipe, changes: Mapping[str, Any]) -> tuple[str, ...]:
    moved = {key for key, value in changes.items() if value != recipe.get(key)}
    outdated = [f"{slot}." for slot in SLOTS if slot in moved]
    if moved & {"data.target", "data.x", "data.y", "data.distances"} or moves_the_axes(
        recipe, moved
    ):
        outdated += PLACES
    if "data.target" in moved and recipe.task != "cluster":
        outdated += ["data.x", "data.y", "positive", *_THRESHOLDS]
    if "data.extra" in moved:
        outdated += ["model.starts_unplotted"]
    n_labels = len(set(split_labels(recipe.get(LABELS))))
    if "model.n_clusters" in moved and str(changes["model.n_clusters"]) != str(n_labels):
        outdated += [LABELS]
    if any(key.startswith((*FIT, "view.film")) for key in moved):
        outdated += ["view.step"]
    if moved & {"view.actual", "view.given"}:
        outdated += _ANSWERS
    if "model.hidden_layer_sizes" in moved:
        outdated += ["view.unit"]
    if moved & {"view.node", "view.feature"}:
        outdated += ["view.cut", "view.left"]
    return tuple(outdated)


def put(state: State, recipe: Recipe) -> State:
    """Make it the recipe of its page. A comparison's data is its task's data too."""
    before = state.work.recipe(recipe.page, recipe.task)
    work = state.work
    if _data_key(before) != _data_key(recipe):
        is_asked_for = "data" in (recipe["show"] or ())
        if recipe["lesson"] and recipe["lesson"] == before["lesson"] and not is_asked_for:
            recipe = recipe.changed(NO_LESSON)
        work = remember(work, before)
    elif before.get("model") != recipe.get("model"):
        work = remember(work, before)
    state = replace(state, work=work.holding(recipe))
    if recipe.page == "compare":
        return put(state, on_data_of(recipe, work.recipe(recipe.task, recipe.task)))
    return state


def on_data_of(source: Recipe, receiver: Recipe) -> Recipe:
    """`receiver` with the settings that compared models share."""
    if source.key(*SHARED) == receiver.key(*SHARED):
        return receiver
    moved = source.key("data") != receiver.key("data")
    outdated = PLACES * moved + _THRESHOLDS * (classes_key(source) != classes_key(receiver))
    return receiver.changed(source.part(*SHARED), (*SHARED, *outdated))


def remember(work: Work, recipe: Recipe) -> Work:
    """Keep the settings of its source and its model. A lesson's are not the visitor's."""
    if recipe["lesson"] or recipe.page == "compare":
        return work
    parts = {_data_key(recipe): _texts(recipe, *DATA, "score"), **_model_settings(recipe)}
    return replace(work, remembered={**work.remembered, **parts})


def _texts(recipe: Recipe, *prefixes: str) -> dict[str, str]:
    return {key: text for key, text in recipe.texts.items() if key.startswith(prefixes)}


def _data_key(recipe: Recipe) -> str:
    file = File.of(recipe)
    which = f" {file.digest} {file.overrides.get('sheet') or ''}" if file else ""
    return f"{recipe.task} data {recipe['data']}{which}"


def classes_key(recipe: Recipe) -> str:
    return f"{_data_key(recipe)} {recipe.get('data.target')}"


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
    switched = _as_far_as_possible(switched, chosen | _usual(switched, tables))
    switched = _as_far_as_possible(switched, work.remembered.get(_data_key(switched), {}))
    switched = _as_far_as_possible(switched, work.remembered.get(_threshold_key(switched), {}))
    return switched if file is None else reread(switched, file)


def _as_far_as_possible(recipe: Recipe, settings: Mapping[str, Any]) -> Recipe:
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
    return _data_key(first) == _data_key(second)


def settle(state: State, tables: Tables) -> State:
    """Fill in the columns that are still to be guessed. If that fails, the page will say why."""
    recipe = state.recipe
    if recipe.source.is_file and File.of(recipe) is None and state.work.file:
        recipe = recipe.changed(state.work.file.settings)
    if (file := File.of(recipe)) and tables.has(file):
        state = state.with_work(file=replace(file, name=tables.name(file)))
    try:
        recipe, notices = settle_columns(recipe, tables.table(recipe))
    except Refusal:
        notices = []
    return state if recipe is state.recipe else put(state, recipe).saying(*notices)


def take_new_data(state: State, recipe: Recipe, tables: Tables, keeps_model: bool = False) -> State:
    state = _suit_model_to_data(settle(put(replace(state, choices={}), recipe), tables), tables)
    return _lead(state if keeps_model else _count_categories(state, tables), recipe)


def _better_model(recipe: Recipe, tables: Tables) -> Entry | None:
    if recipe.page == "compare" or not recipe.entry.with_categories:
        return None
    try:
        return better_suited(recipe.entry, tables.dataset(recipe))
    except Refusal:
        return None


def _count_categories(state: State, tables: Tables) -> State:
    """Change to the model's form for categories, with the settings that the two share."""
    recipe = state.recipe
    if recipe.get("show") is not None or (entry := _better_model(recipe, tables)) is None:
        return state
    switched = _as_far_as_possible(with_model(state.work, recipe, entry.id), recipe.part("model."))
    notice = f"These features include categories, so the model is now {entry.label}."
    return put(state, switched).saying(notice)


def _suit_model_to_data(state: State, tables: Tables) -> State:
    recipe = state.recipe
    try:
        dataset = None if recipe.page == "compare" else tables.dataset(recipe)
    except Refusal:
        return state
    if dataset is None or not mismatch(recipe.entry, dataset):
        return state
    suited = [entry for entry in models_for(recipe.task).values() if not mismatch(entry, dataset)]
    entry = max(suited, key=lambda entry: entry.inputs == "counts")
    notice = f"{recipe.entry.label} can't take this data, so the model was changed."
    return put(state, with_model(state.work, recipe, entry.id)).saying(notice)


def _lead(state: State, recipe: Recipe) -> State:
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
    return state if recipe.key(*DATA) == before.key(*DATA) else put(state, recipe)
