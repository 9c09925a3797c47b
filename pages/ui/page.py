"""A page: its fixed frame, and the part that runs again for each change."""

import zlib
from contextlib import suppress
from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

import streamlit as st

from pages.ui import components, drawing, memory, uploads
from pages.ui.catching_up import catch_up, label_of
from pages.ui.progress import Progress, Superseded
from pages.ui.updates import Updates
from pages.ui.visit import Visit, current
from playground_core.lab.experiment.export.downloads import FORMULA
from playground_core.lab.figures.palette import THEMES
from playground_core.lab.state import events
from playground_core.lab.state.backup import write_backup
from playground_core.lab.state.handlers.navigation import address
from playground_core.lab.state.messages import from_message
from playground_core.lab.state.state import PAGES as PAGES
from playground_core.lab.state.state import State
from playground_core.lab.views.context import Context
from playground_core.lab.views.screens import DOWNLOADS, Text, screen
from playground_core.lab.views.slow_work import SlowWork, Stopped
from playground_core.resources import budget, scheduler
from playground_core.validation.refusal import Refusal


def show(script: str) -> None:
    """`script` is the page that Streamlit is running, or "" for the bare address."""
    visit = current()
    memory.watch(visit)
    places = drawing.frame()
    with places["panel"]:
        # A fragment reruns alone, which is much cheaper. But it can draw only in its own container,
        # so plain charts, which Streamlit draws in other regions, need a full run.
        is_plain = visit.state is not None and visit.state.has_plain_charts
        (_answer if is_plain else _answer_alone)(script, places if is_plain else {})
    with places["file-box"]:
        uploads.file_box(visit, is_for_second=False)


def _answer(script: str, places: dict[str, Any]) -> None:
    """Apply the browser's events, then send the address, downloads, the screen and a receipt."""
    visit, channel = current(), st.container(key="channel")
    with channel:
        mail = components.outbox()
    # Events for a visit that has ended wait until the browser has restored its backup.
    messages = mail.get("events", ()) if mail.get("visit", visit.id) == visit.id else ()
    sent = list(map(from_message, messages))
    query, dropped = st.query_params.to_dict(), uploads.dropped(visit)
    updates = Updates(channel, mail.get("held", ()))
    if not mail.get("held"):  # The library is sent before these are loaded.
        updates.add(settings={"themes": THEMES, "formulaPattern": FORMULA.pattern})
    progress = Progress(updates)
    with suppress(Superseded), scheduler.job(progress.listen) as job:
        is_new = visit.state is None
        state = catch_up(visit, script, query, sent, dropped, progress)
        if state.has_plain_charts and not places:
            st.rerun()
        wanted, omitted = address(state) if not state.is_dragging else (query, {})
        updates.add(head=_head(visit, state, script, wanted, omitted, updates))
        if state.page == script:  # Otherwise the browser now asks for the other page.
            # Community Cloud frames the app, and copies only Streamlit's query to the address bar.
            # After Back, Streamlit has the new query already, but may have told Cloud the old one.
            if not (is_new or state.is_dragging or wanted == query == visit.query_sent):
                st.query_params.from_dict(wanted)
                visit.query_sent = wanted
            progress.start_drawing()
            with suppress(Superseded):
                _draw(Context(state, visit.tables, progress), visit, sent, updates, places)
        updates.send()
        if job.peak > budget.POOL_BYTES:  # Free the memory before the next large job.
            memory.give_back()


_answer_alone = st.fragment(_answer)


def _head(
    visit: Visit,
    state: State,
    script: str,
    query: dict[str, str],
    omitted: dict[str, str],
    updates: Updates,
) -> dict[str, Any]:
    head = {"visit": visit.id, "number": state.last_event, "page": state.page, "script": script}
    if state.is_dragging:
        return head
    backup = write_backup(state)
    for steps in "undo", "redo":  # The browser has nearly all of them already.
        backup["state"][steps] = list(map(updates.part, backup["state"][steps]))
    return head | {
        "query": urlencode(query, safe=","),
        "omitted": {query["omitted"]: urlencode(omitted)} if omitted else {},
        "backup": backup,
        "lastFile": visit.last_file,
    }


def _draw(
    context: Context,
    visit: Visit,
    sent: list[events.Event],
    updates: Updates,
    places: dict[str, Any],
) -> None:
    for request in sent:
        if isinstance(request, events.Download):
            context = _deliver(context, request, updates)
    with context.watcher(SlowWork("Preparing the data")):
        found = screen(context)
    drawing.draw(found, context, visit, updates, places)
    state = context.state
    receipt = {
        "visit": visit.id,
        "number": state.last_event,
        "page": state.page,
        "missingFiles": [file.digest for file in state.files if not visit.tables.has(file)],
        "missingSettings": state.incomplete and state.incomplete["omitted"],
    }
    halted = visit.halted and {"label": f"{label_of(visit.halted)} was stopped.", "isStopped": True}
    updates.add(receipt=receipt, progress=halted)


def _deliver(context: Context, request: events.Download, updates: Updates) -> Context:
    try:
        with context.progress("Writing the file", request.number):
            content = _gzipped(DOWNLOADS[request.name](context))
    except Refusal as refusal:
        return replace(context, state=context.state.with_notices(str(refusal)))
    except Stopped:
        return context
    with updates.channel:
        components.delivery(request.number, content)
    return context


def _gzipped(text: Text | bytes) -> bytes:
    """The text, compressed, as Streamlit copies each message several times while sending it."""
    packer = zlib.compressobj(1, wbits=31)
    if isinstance(text, bytes):
        return packer.compress(text) + packer.flush()
    pieces = [text] if isinstance(text, str) else text
    return b"".join([*(packer.compress(piece.encode()) for piece in pieces), packer.flush()])
