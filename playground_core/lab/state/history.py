"""One undo history, for every change to the visitor's work."""

from dataclasses import replace
from itertools import accumulate
from typing import Any

from playground_core.lab.catalogue.data.source import TASKS
from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.lab.state.backup import read_work, write_work
from playground_core.lab.state.state import State, UndoStep, Work, recipe_key

# The history is part of the tab's backup, and a browser stores only a few megabytes for a tab.
UNDO_STEPS = 100
UNDO_CHARACTERS = 1_000_000
# Opening a tab, like going to a page, is not an undo step.
_TABS = ("panel", "view.data")


def record(before: State, after: State, gesture: int) -> State:
    """`after`, with a new undo step if the work has changed. One gesture is one step."""
    if not _differs(before.work, after.work):
        return after
    steps = before.undo
    if not gesture or gesture != before.gesture:
        steps = _newest((*steps, UndoStep(write_work(before.work), after.page)))
    return replace(after, undo=steps, redo=(), gesture=gesture)


def _newest(steps: tuple[UndoStep, ...]) -> tuple[UndoStep, ...]:
    """As many of the newest steps as the limits allow, and at least one."""
    totals = accumulate(len(step.work) for step in reversed(steps[-UNDO_STEPS:]))
    return steps[-max(sum(total <= UNDO_CHARACTERS for total in totals), 1) :]


def _differs(before: Work, after: Work) -> bool:
    def without_tabs(recipe: Recipe) -> dict[str, Any]:
        return {key: value for key, value in recipe.settings.items() if key not in _TABS}

    pairs = [(before.recipe(new.page, new.task), new) for new in after.recipes.values()]
    extras = [(work.second, work.draft, work.received) for work in (before, after)]
    return extras[0] != extras[1] or any(
        old is not new and without_tabs(old) != without_tabs(new) for old, new in pairs
    )


def undo(state: State) -> State:
    if not state.undo:
        return state
    *rest, step = state.undo
    redo = (*state.redo, UndoStep(write_work(state.work), step.page))
    return replace(_restored(state, step), undo=tuple(rest), redo=redo)


def redo(state: State) -> State:
    if not state.redo:
        return state
    *rest, step = state.redo
    undo = (*state.undo, UndoStep(write_work(state.work), step.page))
    return replace(_restored(state, step), undo=undo, redo=tuple(rest))


def _restored(state: State, step: UndoStep) -> State:
    """The state with the step's work, on a page where the change is visible."""
    work = read_work(step.work)
    task = step.page if step.page in TASKS else work.task
    is_seen_here = recipe_key(step.page, task) == recipe_key(state.page, state.task)
    page = state.page if is_seen_here and state.page != "lessons" else step.page
    return replace(state, page=page, work=replace(work, task=task), gesture=0, refused=None)
