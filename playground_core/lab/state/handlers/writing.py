"""Handles writing a lesson. Each edit is validated like a file, so a saved lesson always opens."""

from collections.abc import Sequence
from dataclasses import replace

from playground_core.lab.catalogue.controls import Choice
from playground_core.lab.catalogue.packing import as_json
from playground_core.lab.experiment.recipe.recipe import NO_LESSON
from playground_core.lab.experiment.tables.upload import digest
from playground_core.lab.lessons import Lesson, LessonStep, formats
from playground_core.lab.state import events
from playground_core.lab.state.changes.switching import UNDO_HINT
from playground_core.lab.state.handlers.navigation import open_lesson, open_recipe
from playground_core.lab.state.handlers.sharing import shared_recipe
from playground_core.lab.state.state import LAST_PANEL, TICKS, State
from playground_core.lab.state.tables import Tables

STEP_KEY = "own.step"
_BLANK = Lesson("", "My lesson", "", 1, ())


def steps_of(state: State) -> tuple[LessonStep, ...]:
    return (state.work.draft or _BLANK).steps


def order(state: State) -> str:
    """A digest of the current steps. A button carries it, so that a double click acts once."""
    return digest(as_json([step.settings for step in steps_of(state)]))


def chosen_step(state: State) -> int:
    """The index of the step that is being edited: the newest, until another is chosen."""
    places = range(len(steps_of(state)))
    options = dict.fromkeys(places, "")
    return int(state.chosen(Choice(STEP_KEY, "Step", "", places[-1], options=options)))


def _with_draft(state: State, draft: Lesson) -> State:
    work = state.work
    for recipe in work.recipes.values():
        if draft.id and (recipe["lesson"] or "").startswith(f"{draft.id}."):
            work = work.with_recipe(recipe.changed(NO_LESSON))  # That step may have been removed.
    checked = formats.from_content(formats.content_of(draft)) if draft.steps else None
    return replace(state, work=replace(work, draft=checked))


def _with_steps(state: State, steps: Sequence[LessonStep], chosen: int) -> State:
    draft = state.work.draft or _BLANK
    cover = draft.cover if draft.cover <= len(steps) else 1
    state = _with_draft(state, replace(draft, steps=tuple(steps), cover=cover))
    return state.with_choices({STEP_KEY: str(chosen)})


def _this_view(state: State, offered: Sequence[str]) -> LessonStep:
    """The current view as a lesson step, with any question that was typed for the class."""
    recipe = shared_recipe(state, offered)
    # A step that names no plot would get the slice.
    plot = {} if recipe.source.maker else {"view.plot": recipe["view.plot"] or "whole"}
    settings = recipe.changed({"question": None, "lesson": None, **plot}).texts
    return LessonStep(recipe.page, settings, question=recipe["question"] or "")


def edit(state: State, event: events.EditSteps, tables: Tables) -> State:
    steps, at = list(steps_of(state)), event.step
    if event.order != order(state) or not 0 <= at < len(steps) + (event.how == "add"):
        return state
    match event.how:
        case "add":
            steps.insert(at, _this_view(state, event.offered))
        case "replace":
            view = _this_view(state, event.offered)
            steps[at] = replace(steps[at], page=view.page, settings=view.settings)
        case "earlier" | "later":
            to = min(max(at + (1 if event.how == "later" else -1), 0), len(steps) - 1)
            steps.insert(to, steps.pop(at))
            at = to
        case "remove":
            del steps[at]
            at = min(at, len(steps) - 1)
        case "show":
            return _show(state, steps[at]).with_choices({STEP_KEY: str(at)})
    return _with_steps(state, steps, at)


def _show(state: State, step: LessonStep) -> State:
    """Open a step for editing: with all controls, the Share panel and the step's checkboxes."""
    recipe = step.recipe
    ticks = {tick: recipe[key] or () for key, tick in TICKS.items()}
    panel = {} if recipe.page == "compare" else {"panel": "share"}
    state = open_recipe(state, recipe.changed(NO_LESSON | panel))
    return state.with_choices(ticks | {LAST_PANEL: recipe["panel"]})


def write(state: State, event: events.WriteLesson, tables: Tables) -> State:
    if (draft := state.work.draft) is None:
        return state
    words: dict = {event.part: event.value}
    if event.part in formats.HEADINGS:
        return _with_draft(state, replace(draft, **words))
    if event.part not in formats.WORDS or not 0 <= event.step < len(draft.steps):
        return state
    steps = list(draft.steps)
    steps[event.step] = replace(steps[event.step], **words)
    return _with_draft(state, replace(draft, steps=tuple(steps)))


def preview(state: State, event: events.Event, tables: Tables) -> State:
    return open_lesson(state, f"{state.work.draft.id}.1") if state.work.draft else state


def adopt(state: State, event: events.Event, tables: Tables) -> State:
    """Start editing the lesson that was opened from a file or a link."""
    if (received := state.work.received) is None:
        return state
    if state.work.draft is not None:
        state = state.with_notices(
            f"This lesson has replaced the one you were writing. {UNDO_HINT}"
        )
    return _with_draft(state, received).with_work(received=None)
