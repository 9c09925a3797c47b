"""Frees a visitor's memory when they leave.

Streamlit itself keeps an ended session until another visitor arrives and leaves.
"""

import gc
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

import streamlit as st

from pages.ui import internals
from pages.ui.visit import Visit

_LOOK_EVERY_SECONDS = 1


@dataclass
class _Watched:
    is_connected: Callable[[], bool]
    last_seen: float


_watched: dict[Visit, _Watched] = {}


def watch(visit: Visit) -> None:
    _watched[visit] = _Watched(internals.connection_check(), time.monotonic())


def drop_files_of_the_absent() -> None:
    """Drop the files of disconnected visitors. Their browsers resend them if they return."""
    for visit, watched in list(_watched.items()):
        if visit.tables.bytes_held and not watched.is_connected():
            visit.tables.forget()


def give_back() -> None:
    import pyarrow

    gc.collect()
    # Memory that has been freed stays with the process until the allocator is asked to return it.
    pyarrow.system_memory_pool().release_unused()


def forget_departed(grace: float) -> None:
    """For `grace` seconds, a visitor whose connection dropped can come back to the same session."""
    has_freed = False
    for visit, watched in list(_watched.items()):
        if watched.is_connected():
            watched.last_seen = time.monotonic()
        elif time.monotonic() - watched.last_seen > grace:
            has_freed |= visit.tables.bytes_held > 0
            del _watched[visit]
            visit.forget()
    if has_freed:
        give_back()


def _keep_looking() -> None:
    while True:
        time.sleep(_LOOK_EVERY_SECONDS)
        forget_departed(st.get_option("server.disconnectedSessionTTL"))


threading.Thread(target=_keep_looking, daemon=True).start()
