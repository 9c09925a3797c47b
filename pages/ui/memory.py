"""Keeps visitors' files within the server's memory, and lets go of all when visitors leave.

Streamlit holds on to a session that has ended until some other visitor comes and goes.
"""

import gc
import threading
import time
from dataclasses import dataclass

import pyarrow
import streamlit as st
from streamlit.runtime import Runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx
from threadpoolctl import threadpool_limits

from pages.ui.visit import Visit
from playground_core.refusal import Refusal

# Of the 690 MB that a small host grants, the app takes about 200 and reading a file up to 250.
MOST_HELD_BYTES = 200_000_000
_LOOK_EVERY_SECONDS = 1

# Arrow's own allocator keeps what a finished thread used, and each run has a new thread.
pyarrow.set_memory_pool(pyarrow.system_memory_pool())
# On matrices this small, BLAS's spare threads only spin, on cores that other visitors need.
threadpool_limits(1)


@dataclass
class _Watched:
    runtime: Runtime
    session: str
    last_seen: float

    @property
    def is_connected(self) -> bool:
        return self.runtime.is_active_session(self.session)


_watched: dict[Visit, _Watched] = {}


def watch(visit: Visit) -> None:
    if (context := get_script_run_ctx()) is not None:
        _watched[visit] = _Watched(Runtime.instance(), context.session_id, time.monotonic())


def make_room(visit: Visit, size: int) -> None:
    """A file is held twice, as bytes and as a table. A visitor who is alone always has room."""
    others = 0
    for other, watched in list(_watched.items()):
        # Whoever comes back, or has only reloaded, has their files in their browser.
        if other is not visit and other.tables.bytes_held and not watched.is_connected:
            other.tables.forget()
        others += other.tables.bytes_held * (other is not visit)
    if others and others + 2 * size > MOST_HELD_BYTES:
        raise Refusal(
            "The server's memory is taken up by other visitors' files. Try again in a few "
            "minutes, upload fewer rows, or run the playground on your own computer."
        )


def give_back() -> None:
    gc.collect()
    # Memory that has been freed stays with the process until the allocator is asked to return it.
    pyarrow.system_memory_pool().release_unused()


def _forget_departed() -> None:
    while True:
        time.sleep(_LOOK_EVERY_SECONDS)
        # For this long, a visitor whose connection dropped can come back to the same session.
        grace, freed = st.get_option("server.disconnectedSessionTTL"), 0
        for visit, watched in list(_watched.items()):
            if watched.is_connected:
                watched.last_seen = time.monotonic()
            elif time.monotonic() - watched.last_seen > grace:
                freed += visit.tables.bytes_held
                del _watched[visit]
                visit.forget()
        if freed:
            give_back()


threading.Thread(target=_forget_departed, daemon=True).start()
