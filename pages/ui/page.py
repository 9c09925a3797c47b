"""What every page does before and after it draws: link, file, events, receipt."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import streamlit as st

from pages.ui import changes, components, navigation, pointer, uploads
from pages.ui.components import Spec
from pages.ui.visit import Visit, current
from playground_core import training
from playground_core.lab.catalogue.source import TASKS
from playground_core.lab.experiment import link
from playground_core.lab.experiment.recipe import Recipe
from playground_core.refusal import Refusal

Action = Callable[[Visit, Spec], None]
# Takes a control's value or, for a key such as "hold:Age", ("Age", value).
Handler = Callable[[Visit, Any], None]


def _zoom(visit: Visit, event: Spec) -> None:
    left, right, bottom, top = map(float, event.get("window") or (0, 0, 0, 0))
    visit.zoom = (left, right, bottom, top) if left < right and bottom < top else None
    visit.zoom_resets += visit.zoom is None


def _go(visit: Visit, event: Spec) -> None:
    if visit.offer and visit.offer.upload and event["page"] in TASKS:
        page, visit.page, visit.task = visit.page, event["page"], event["page"]
        uploads.use_upload(visit, visit.offer.upload, event["page"])
        visit.page = page
    visit.destination = event["page"]


ACTIONS: dict[str, Action] = {
    "probe": pointer.probe,
    "draw": pointer.draw,
    "erase": pointer.erase,
    "clear": pointer.clear,
    "undo": pointer.undo,
    "redo": pointer.redo,
    "zoom": _zoom,
    "go": _go,
    "pin": lambda visit, event: changes.pin(visit),
    "add-rival": lambda visit, event: changes.copy_rival(visit),
    "dismiss": lambda visit, event: setattr(visit, "offer", None),
}
# These leave the experiment as it is, so its notices still hold.
_PASSIVE = ("zoom", "lift", "use-stock-charts")


@contextmanager
def opened(page: str, handlers: Mapping[str, Handler] = {}) -> Iterator[Visit]:
    """Bring the visit up to date. `handlers` take the values of the page's own control keys."""
    visit, events = current(), components.outbox()
    query, dropped = st.query_params.to_dict(), uploads.dropped_file(visit)
    went_back = navigation.went_back()
    if any(event.get("action") == "use-stock-charts" for event in events):
        st.session_state[components.STOCK_CHARTS] = True
    # No Streamlit call is made in here, so a newer run can't cut it off half done.
    with visit.lock, training.watch():
        if page != visit.page or went_back:
            _arrive(visit, page, query)
        if dropped is not None:
            uploads.collect(visit, dropped)
        for event in events:
            if event["number"] > visit.last_event:
                visit.last_event = event["number"]
                _apply(visit, event, handlers)
        changes.settle(visit)
        number, destination, visit.destination = visit.last_event, visit.destination, ""
    if destination and destination != page:
        navigation.go(destination)
    yield visit
    if not visit.dragging and not went_back and page != "lessons":
        _write_address(visit, query)
    components.receipt(number, page)


def _arrive(visit: Visit, page: str, query: dict[str, str]) -> None:
    if visit.page == "compare" and page != "compare":
        compared = visit.recipes["compare"]
        visit.recipe = changes.share_data(compared, visit.recipe_for(compared.task))
    visit.page, visit.dragging, visit.controls_for = page, False, ()
    query = {key: value for key, value in query.items() if page != "lessons"}
    if page != "compare":
        visit.task = page if page in TASKS else link.pop_task(query) or visit.task
    if query:
        recipe, visit.notices = link.read_query(visit.recipe_page, query)
        open_recipe(visit, recipe, keep_points=link.leaves_out_points(query))
    elif page == "compare":
        compared = visit.recipes.get(page) or Recipe.read(page, {"task": visit.task})[0]
        visit.recipe = changes.share_data(visit.recipe_for(visit.task), compared)
    else:
        changes.take_up_travelling_data(visit)


def open_recipe(visit: Visit, recipe: Recipe, keep_points: bool = False) -> None:
    before = visit.recipes.get(recipe.page)
    if before is not None and before["data.points"]:
        if keep_points and before["data"] == recipe["data"]:
            recipe, visit.notices = recipe.changed(before.part("data.points")), []
        visit.undo[recipe.task].append(before.part("data", "split."))
    visit.recipe, visit.task = changes.with_file(visit, recipe), recipe.task
    visit.travelling.pop(recipe.task, None)
    visit.view = {}


def _apply(visit: Visit, event: Spec, handlers: Mapping[str, Handler]) -> None:
    visit.dragging = bool(event.get("live"))
    if event.get("action") not in _PASSIVE:
        visit.notices = []
    try:
        if event.get("action") in ACTIONS:
            ACTIONS[event["action"]](visit, event)
        settings = {}
        for key, value in event.get("set", {}).items():
            name, _, detail = key.partition(":")
            if name in handlers:
                handlers[name](visit, (detail, value) if detail else value)
            elif key.startswith("view."):
                visit.view[key] = value
            else:
                settings[key] = value
        if settings:
            changes.change(visit, settings)
        changes.settle(visit)
    except Refusal as error:
        visit.notices = [str(error)]


def _write_address(visit: Visit, query: dict[str, str]) -> None:
    wanted = link.write_query(visit.recipe)
    if visit.page == "data":
        wanted["task"] = visit.task
    if wanted != query:
        st.query_params.from_dict(wanted)
