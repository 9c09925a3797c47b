"""Handles moving between pages, and opening a link, a saved experiment or a lesson."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from playground_core.lab.catalogue import FIRST_MODEL
from playground_core.lab.catalogue.controls import BadValue
from playground_core.lab.catalogue.data.source import TASKS
from playground_core.lab.experiment.fit.defaults import MODEL_FOR_A_REAL_TABLE
from playground_core.lab.experiment.recipe import link
from playground_core.lab.experiment.recipe.recipe import DATA, NO_LESSON, SHARED, Recipe
from playground_core.lab.experiment.recipe.settings import SLOTS
from playground_core.lab.lessons import Lesson, formats
from playground_core.lab.state.changes.new_data import follow
from playground_core.lab.state.changes.switching import UNDO_HINT, on_data_of, put, remember
from playground_core.lab.state.state import PAGES, TICKS, State, recipe_key
from playground_core.lab.state.tables import Tables
from playground_core.validation.refusal import Refusal

_NEVER_OWN = tuple(key for key in SHARED if key not in ("prep.scaling", "prep.ddof"))
# The keys of a typed link that waits for its file. The others will get their defaults from it.
GIVEN_KEYS = "own.given"


def address(state: State) -> tuple[link.Query, link.Query]:
    """The page's query, and the settings that it omits."""
    query, omitted = _experiment_address(state)
    return query | ({link.PRESENT.key: "true"} if state.is_presenting else {}), omitted


def _experiment_address(state: State) -> tuple[link.Query, link.Query]:
    if state.page == "lessons":
        return {}, {}
    if state.incomplete is not None:
        return dict(state.incomplete), {}
    query, omitted = link.fit_query(state.recipe)
    return query | ({"task": state.task} if state.page == "data" else {}), omitted


def go_to(state: State, page: str, tables: Tables, task: str = "") -> State:
    task = page if page in TASKS else task or state.task
    state = follow(replace(state, page=page).with_work(task=task), tables)
    if page != "compare":
        return state
    compared = on_data_of(state.work.recipe(task, task), state.recipe)
    return replace(state, work=state.work.with_recipe(compared))


def open_link(state: State, url: str) -> State:
    page, query = link.split_link(url)
    try:
        state = replace(state, is_presenting=link.PRESENT.parse(query.pop("present", False)))
    except BadValue as fault:
        state = state.with_notices(f"In the link, {fault.by_key} It was ignored.")
    return open_query(state, page if page in PAGES else "classify", query)


def open_query(state: State, page: str, query: Mapping[str, str]) -> State:
    given = dict(query)
    if page == "lessons":
        return _open_lessons(replace(state, page=page), query)
    if given.keys() - {"v"} == {"lesson"} and state.work.find_step(given["lesson"]):
        return open_lesson(state, given["lesson"])
    recipe_page = (link.pop_task(given) or state.task) if page == "data" else page
    recipe, notices = link.read_query(recipe_page, given)
    if "omitted" in query:
        # If this is the address of the current recipe, the omitted settings are already here.
        arrived = replace(state, page=page).with_work(task=recipe.task)
        if _experiment_address(arrived)[0].items() <= query.items():
            return arrived
    state = replace(open_recipe(state, recipe), page=page)
    if recipe.source.is_file and "v" not in query:
        state = state.with_choices({GIVEN_KEYS: list(query)})
    if recipe["lesson"] and state.step is None:
        notices.append(
            "This link has one step of a lesson, but not the lesson. Ask the sender for the "
            "lesson's own link or file."
        )
    return replace(state.with_notices(*notices), incomplete=query if "omitted" in query else None)


def _open_lessons(state: State, query: Mapping[str, str]) -> State:
    try:
        text = query.get(formats.LINK_KEY)
        return state if text is None else take_lesson(state, formats.read_packed(text))
    except Refusal as refusal:
        return state.with_notices(str(refusal))


def take_lesson(state: State, lesson: Lesson) -> State:
    """Open a lesson from a file or a link, without changing the visitor's own draft."""
    if lesson != state.work.draft:
        state = state.with_work(received=lesson)
    return open_lesson(state, f"{lesson.id}.1")


def open_recipe(state: State, recipe: Recipe) -> State:
    work, task = state.work, recipe.task
    before = work.recipe(task, task)
    state = replace(state, page=recipe.page).with_work(task=task)
    if recipe == state.recipe:
        return state.with_work(follows={k: v for k, v in work.follows.items() if k != task})
    for_a_file = MODEL_FOR_A_REAL_TABLE.get(task) if recipe.source.is_file else None
    defaults = None, FIRST_MODEL[task], for_a_file
    if recipe.get("model") not in defaults and not recipe["lesson"]:
        state = state.with_work(chosen_models=work.chosen_models | {task})
    if recipe.key(*DATA) != before.key(*DATA):
        state = state.for_other_data().with_work(borrowers=work.borrowers - {task})
    # What a link shows and hides overrides the checkboxes that were ticked earlier.
    overridden = [tick for key, tick in TICKS.items() if recipe[key] and not recipe["lesson"]]
    state = replace(state, choices={k: v for k, v in state.choices.items() if k not in overridden})
    state = replace(state, work=remember(state.work, before))
    follows = {k: v for k, v in work.follows.items() if task not in (k, v)}
    return put(state, recipe).with_work(follows=follows)


def open_lesson(state: State, step: str) -> State:
    if not (found := state.work.find_step(step)):
        return state
    recipe = found[0].recipe(found[1])
    before = state.work.recipe(recipe.page, recipe.task)
    replaces_own_work = state.work.is_own(before)
    # One lesson is open at a time, also when its steps are on different pages.
    for other in state.work.recipes.values():
        if other["lesson"] and other is not before:
            left = other.changed(NO_LESSON)
            state = replace(state, work=state.work.with_recipe(left))
    state = open_recipe(state, recipe)
    if state.is_presenting or not replaces_own_work:
        return state
    return state.with_notices(f"The lesson has replaced your experiment. {UNDO_HINT}")


def open_model(state: State, settings: Mapping[str, str]) -> State:
    """Open a model from the leaderboard, with its columns, on the task's page."""
    own = ("model.", "prep.", "threshold", "lesson", "show", "view.node", "slice", "weights")
    return open_recipe(state, state.work.recipe(state.task, state.task).changed(settings, own))


def pin(state: State, tables: Tables) -> State:
    """Add the current model to the Compare page, in place of the oldest if that is full."""
    recipe = state.recipe
    comparison = state.work.recipes.get(recipe_key("compare", recipe.task))
    models = list(comparison.compared().values()) if comparison else []
    if any(model.key(*_NEVER_OWN) != recipe.key(*_NEVER_OWN) for model in models):
        state = state.with_notices(
            "Compared models share their data, split and score, so the other models now use "
            "those of the new one."
        )
    models = [
        on_data_of(recipe.changed(model.part("prep.scaling", "prep.ddof")), model)
        for model in models
    ]
    models = [model for model in models if model.in_slot("m1") != recipe.in_slot("m1")]
    if len(models) == len(SLOTS):
        state = state.with_notices(
            f"{models.pop(0).entry.label} was removed to make room. {UNDO_HINT}"
        )
    settings: dict[str, Any] = {"task": recipe.task, **recipe.part(*SHARED)}
    settings |= comparison.part("question", "hide") if comparison else {}
    for slot, model in zip(SLOTS, [*models, recipe], strict=False):
        settings |= model.in_slot(slot)
    work = state.work.with_recipe(Recipe.read("compare", settings)[0])
    return go_to(replace(state, work=work), "compare", tables)
