"""Keeps visitors' files within the server's memory, and lets go of them when visitors leave.

Streamlit holds on to a session that has ended until some other visitor comes and goes.
"""

import gc
import threading
import time

import pyarrow
import streamlit as st
from streamlit.runtime import Runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from pages.ui.visit import Visit
from playground_core.refusal import Refusal

# Of the 690 MB that a small host grants, the app takes about 200 and reading a file up to 250.
MOST_HELD_BYTES = 200_000_000
_LOOK_EVERY_SECONDS = 1

# Arrow's own allocator keeps what a finished thread used, and each run has a new thread.
pyarrow.set_memory_pool(pyarrow.system_memory_pool())

# Reading a file takes several times its size, so visitors take turns.
reading = threading.Lock()
_watched: dict[str, Visit] = {}


def check_room(visit: Visit, size: int) -> None:
    """A file is held twice, as bytes and as a table. A visitor who is alone always has room."""
    others = sum(other.bytes_held for other in list(_watched.values()) if other is not visit)
    if others and others + 2 * size > MOST_HELD_BYTES:
        raise Refusal(
            "The server's memory is taken up by other visitors' files. Try again in a few "
            "minutes, upload fewer rows, or run the playground on your own computer."
        )


def watch(visit: Visit) -> None:
    context = get_script_run_ctx()
    if context is not None and context.session_id not in _watched:
        _watched[context.session_id] = visit
        # For this long, a visitor whose connection dropped can come back to the same session.
        grace = st.get_option("server.disconnectedSessionTTL")
        details = Runtime.instance(), context.session_id, grace
        threading.Thread(target=_see_out, args=details, daemon=True).start()


def _see_out(runtime: Runtime, session: str, grace: float) -> None:
    last_seen = time.monotonic()
    while time.monotonic() - last_seen <= grace + _LOOK_EVERY_SECONDS:
        time.sleep(_LOOK_EVERY_SECONDS)
        if runtime.is_active_session(session):
            last_seen = time.monotonic()
    _watched.pop(session).forget_data()
    give_back_memory()


def give_back_memory() -> None:
    gc.collect()
    # Memory that has been freed stays with the process until the allocator is asked to return it.
    pyarrow.system_memory_pool().release_unused()
