"""Streamlit's file boxes, and the events for the files that are uploaded through them."""

from collections.abc import Iterator
from typing import Any

import streamlit as st

from pages.ui import components, internals, memory
from pages.ui.visit import Visit
from playground_core.lab.state import events
from playground_core.lab.state.handlers import files
from playground_core.validation.refusal import Refusal

# The browser gives this type to a file that it sends again by itself.
KEPT_TYPE = "application/x-playground-kept"


def file_box(visit: Visit, is_for_second: bool) -> None:
    st.file_uploader(
        "Predict a second file with those columns"
        if is_for_second
        else "Upload a table or a saved experiment",
        key=_key(visit, is_for_second),
        label_visibility="visible" if is_for_second else "collapsed",
    )
    components.own_tab("second" if is_for_second else "first")


def _key(visit: Visit, is_for_second: bool) -> str:
    # A new key empties the box, so that the same file can be dropped again.
    return f"file-{visit.id}-{is_for_second}-{visit.files_taken[is_for_second]}"


def dropped(visit: Visit) -> dict[str, Any]:
    keys = [_key(visit, is_for_second) for is_for_second in (False, True)]
    return {key: file for key in keys if (file := st.session_state.get(key)) is not None}


def take(visit: Visit, found: dict[str, Any]) -> Iterator[events.Event]:
    """Move the files into the visit's tables. A file that another run has taken is skipped."""
    for is_for_second in (False, True):
        if (file := found.get(_key(visit, is_for_second))) is None:
            continue
        event: events.Arrival
        try:
            memory.drop_files_of_the_absent()
            event = files.receive(visit.tables, file.name, file.getvalue(), is_for_second)
        except Refusal as refusal:
            event = events.Refused(None, f"{file.name} was not used. {refusal}")
        visit.files_taken[is_for_second] += 1
        count, digest = sum(visit.files_taken), event.file and event.file.digest
        visit.last_file = {"count": count, "size": file.size, "digest": digest}
        internals.release_upload(file.file_id)
        is_resent = file.type == KEPT_TYPE and not isinstance(event, events.Refused)
        yield events.Event() if is_resent else event
