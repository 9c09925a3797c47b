"""All that the server keeps for one visitor. Nothing in it is shared with another."""

import secrets
import threading
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from playground_core.lab.state.events import Event
from playground_core.lab.state.state import State
from playground_core.lab.state.tables import Tables


@dataclass(eq=False)
class Visit:
    # When this changes, the browser knows that the server has forgotten it.
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    state: State | None = None
    tables: Tables = field(default_factory=Tables)
    # The script that Streamlit last ran, the count of files from each box, and the last of them.
    script: str = ""
    files_taken: list[int] = field(default_factory=lambda: [0, 0])
    last_file: dict[str, Any] = field(default_factory=lambda: {"count": 0})
    # By id, the events that the browser won't send again and that are still to be applied.
    waiting: dict[str, Event] = field(default_factory=dict)
    # The event that the user stopped, which they can continue until they do something else.
    halted: Event | None = None
    # The last query that Streamlit was given, which it passes on to a page that frames the app.
    query_sent: dict[str, str] | None = None
    # An interrupted run can still be finishing in its own thread while the next one starts.
    lock: Any = field(default_factory=threading.RLock)

    def forget(self) -> None:
        with self.lock:
            self.id, self.state = secrets.token_hex(8), None
            self.waiting, self.halted = {}, None
            self.tables.forget()


def current() -> Visit:
    if "visit" not in st.session_state:
        st.session_state["visit"] = Visit()
    return st.session_state["visit"]
