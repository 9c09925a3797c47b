"""One run of a page: events in, then the address, downloads, the screen and a receipt out."""

import secrets
from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

import streamlit as st

from pages.ui import components, drawing, memory, uploads
from pages.ui.progress import Progress
from pages.ui.visit import Visit, current
from playground_core import training
from playground_core.lab.state import events
from playground_core.lab.state.apply import apply
from playground_core.lab.state.backup import write_backup
from playground_core.lab.state.navigation import address
from playground_core.lab.state.state import State
from playground_core.lab.views.context import Context
from playground_core.lab.views.screens import DOWNLOADS, screen
from playground_core.refusal import Refusal


def show(script: str) -> None:
    """`script` is the page that Streamlit is running, or "" for the bare address."""
    visit, channel = current(), st.container(key="channel")
    memory.watch(visit)
    with channel:
        mail = components.outbox()
    query, dropped = st.query_params.to_dict(), uploads.dropped(visit)
    # No Streamlit call is made in here, so a newer run can't cut it off half done.
    with visit.lock, training.watch():
        before = visit.state
        # Events for a visit that has ended wait until the browser has brought its work back.
        is_for_us = mail.get("visit", visit.id) == visit.id
        sent = [events.from_message(message) for message in mail.get("events", ()) if is_for_us]
        state = before or State()
        for event in _arrival(visit, script, query):
            state = apply(state, event, visit.tables)
        for event in [*sent, *uploads.take(visit, dropped)]:
            visit.state = state = apply(state, event, visit.tables)
        visit.state, visit.script = state, script
        visit.tables.keep_only(state.files)
        head = _head(visit, state, script)
    # The address goes first, so that a reload never undoes what is waiting for a slow panel.
    with channel:
        components.address(head)
    if before is not None and state.page == script and not state.is_dragging:
        _tell_the_host(state, query)
    if state.page != script:
        return  # The browser now asks for that page.
    context = Context(state, visit.tables, Progress())
    with channel:
        context = _deliver(context, [event for event in sent if isinstance(event, events.Download)])
    is_new = before is None or _subject(before) != _subject(state)
    drawing.draw(screen(context), context, visit, controls_first=is_new)
    components.receipt(_receipt(visit, state))


def _arrival(visit: Visit, script: str, query: dict[str, str]) -> list[events.Event]:
    """A new visit opens its link. After that, another script means a click on the top bar."""
    page = script or "classify"
    if visit.state is None:
        return [events.Open(f"/{page}?{urlencode(query)}")]
    return [events.GoTo(page)] if script != visit.script and page != visit.state.page else []


def _subject(state: State) -> tuple[Any, ...]:
    return state.page, *(state.recipe.get(key) for key in ("data", "model", "lesson"))


def _head(visit: Visit, state: State, script: str) -> dict[str, Any]:
    head = {"visit": visit.id, "number": state.last_event, "page": state.page, "script": script}
    head["run"] = secrets.token_hex(4)
    if state.is_dragging:
        return head
    query, omitted = address(state)
    return head | {
        "query": urlencode(query, safe=","),
        "omitted": {query["omitted"]: urlencode(omitted)} if omitted else {},
        "backup": write_backup(state.work),
        "lastFile": visit.last_file,
    }


def _tell_the_host(state: State, query: dict[str, str]) -> None:
    """Community Cloud frames the app, and copies only Streamlit's query to the address bar."""
    if (wanted := address(state)[0]) != query:
        st.query_params.from_dict(wanted)


def _deliver(context: Context, requests: list[events.Download]) -> Context:
    for request in requests:
        try:
            with context.progress("Writing the file"):
                content = DOWNLOADS[request.name](context)
        except Refusal as refusal:
            context = replace(context, state=context.state.saying(str(refusal)))
        else:
            components.delivery(request.number, content.encode())
    return context


def _receipt(visit: Visit, state: State) -> dict[str, Any]:
    """The page is complete up to that event, but for what only the browser has."""
    return {
        "visit": visit.id,
        "number": state.last_event,
        "page": state.page,
        "missingFiles": [file.digest for file in state.files if not visit.tables.has(file)],
        "missingSettings": state.incomplete and state.incomplete["omitted"],
        # A receipt that reads like the last would not be heard.
        "run": secrets.token_hex(4),
    }
