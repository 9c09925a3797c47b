"""Typing in the search box, and opening what it found."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from playground_core.lab.catalogue.data.sources import FIRST_SOURCE, sources_for
from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.lab.experiment.fit.suitability import check_suits
from playground_core.lab.experiment.recipe.recipe import NO_LESSON
from playground_core.lab.state import events
from playground_core.lab.state.changes.change import change
from playground_core.lab.state.changes.switching import UNDO_HINT
from playground_core.lab.state.handlers.navigation import go_to
from playground_core.lab.state.state import State
from playground_core.lab.state.tables import Tables
from playground_core.validation.refusal import Refusal

QUERY, FOUND = "own.search", "own.found"
_LONGEST_QUERY = 80
NEEDS: dict[str, Callable[[Dataset], bool]] = {
    "columns": lambda dataset: not dataset.is_text and dataset.distances is None,
    "text": lambda dataset: dataset.is_text,
    "plane": lambda dataset: len(dataset.axes) == 2,
    "one feature": lambda dataset: dataset.is_on_a_line,
    "two classes": lambda dataset: len(dataset.classes) == 2,
    "components": lambda dataset: dataset.projection is not None and len(dataset.given) > 1,
    "truth": lambda dataset: dataset.has_truth,
}


def type_query(state: State, event: events.Search, tables: Tables) -> State:
    return state.with_choices({QUERY: event.value[:_LONGEST_QUERY]})


def open_result(state: State, event: events.OpenResult, tables: Tables) -> State:
    """The first of the event's places that can show the result, with the user's data if any can."""
    for task, model, source in _attempts(event):
        with suppress(Refusal):
            opened = _opened(state, event, task, model, source, tables)
            if source and state.work.is_own(state.work.recipe(task, task)):
                notice = (
                    f"Your data can't show this, so the data is now “{opened.recipe.source.label}”."
                )
                opened = opened.with_notices(f"{notice} {UNDO_HINT}")
            return opened.with_choices({QUERY: "", FOUND: [event.control, state.last_event]})
    raise Refusal("That can't be shown with these settings. Choose another model, and try again.")


def _attempts(event: events.OpenResult) -> Iterator[tuple[str, str, str]]:
    """Each task, model and source to try. No source means the data that the task has."""
    yield from ((task, model, "") for task, model in event.places)
    for task, model in event.places:
        sources = [id for id, source in sources_for(task).items() if not source.own]
        yield from ((task, model, id) for id in dict.fromkeys([FIRST_SOURCE[task], *sources]))


def _opened(
    state: State, event: events.OpenResult, task: str, model: str, source: str, tables: Tables
) -> State:
    state = go_to(state, event.destination or task, tables, task)
    if event.destination:
        return change(state, {**NO_LESSON, **event.settings}, tables)
    state = change(state, {**NO_LESSON, **({"data": source} if source else {})}, tables)
    state = change(state, {"model": model} if model else {}, tables)
    state = change(state, event.settings, tables)
    if event.control and not event.control.startswith("own."):  # That is a panel's own control.
        if (control := state.recipe.controls.get(event.control)) is None:
            raise Refusal("This data has no such setting.")
        if control.when and not control.applies(state.recipe.settings):
            sibling = control.key.removesuffix(control.name) + control.when[0]
            state = change(state, {sibling: control.when[1][0]}, tables)
    dataset = tables.dataset(state.recipe)
    check_suits(state.recipe.entry, dataset)
    if not all(NEEDS[need](dataset) for need in event.needs):
        raise Refusal("This data can't show it.")
    return state
