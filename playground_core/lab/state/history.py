"""One undo history, for every change to the visitor's work."""

from dataclasses import replace
from typing import Any

from playground_core.lab.catalogue.source import TASKS
from playground_core.lab.experiment.recipe import VIEW, Recipe
from playground_core.lab.state.state import State, UndoStep, Work, recipe_key

UNDO_STEPS = 100


def record(before: State, after: State, gesture: int) -> State:
    """`after`, with a way back if more has changed than the view."""
    if not _differs(before.work, after.work):
        return after
    steps = before.undo
    if not gesture or gesture != before.gesture:
        steps = (*steps, UndoStep(before.work, after.page))[-UNDO_STEPS:]
    return replace(after, undo=steps, redo=(), gesture=gesture)


def _differs(before: Work, after: Work) -> bool:
    def made(recipe: Recipe) -> dict[str, Any]:
        return {key: value for key, value in recipe.settings.items() if not key.startswith(VIEW)}

    pairs = [(before.recipe(new.page, new.task), new) for new in after.recipes.values()]
    apart = [(work.second, work.draft, work.received) for work in (before, after)]
    return apart[0] != apart[1] or any(
        old is not new and made(old) != made(new) for old, new in pairs
    )


def undo(state: State) -> State:
    if not state.undo:
        return state
    *rest, step = state.undo
    redo = (*state.redo, UndoStep(state.work, step.page))
    return replace(_taking(state, step), undo=tuple(rest), redo=redo)


def redo(state: State) -> State:
    if not state.redo:
        return state
    *rest, step = state.redo
    undo = (*state.undo, UndoStep(state.work, step.page))
    return replace(_taking(state, step), undo=undo, redo=tuple(rest))


def _taking(state: State, step: UndoStep) -> State:
    """Go to where the change can be seen, unless it can be seen here."""
    task = step.page if step.page in TASKS else step.work.task
    is_seen_here = recipe_key(step.page, task) == recipe_key(state.page, state.task)
    page = state.page if is_seen_here and state.page != "lessons" else step.page
    return replace(state, page=page, work=replace(step.work, task=task), gesture=0, refused=None)
