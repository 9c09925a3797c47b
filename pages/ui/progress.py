"""Shows the progress of slow work, lets other visitors go first, and stops outdated work."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import streamlit as st

from pages.ui import internals
from pages.ui.updates import Updates
from playground_core.resources import scheduler
from playground_core.resources.progress import watch
from playground_core.validation.refusal import Refusal

PROGRESS_AFTER_SECONDS = 0.5
# This is processor time, so that waiting for other visitors doesn't count.
LONGEST_JOB_SECONDS = 60
_LISTEN_EVERY_SECONDS = 0.05
# The browser redraws the page whenever the bar moves, and a slow browser would fall behind.
_BAR_EVERY_SECONDS = 0.3


class Superseded(Exception):
    """The user has made a newer change."""


class Progress:
    def __init__(self, channel: Any, updates: Updates) -> None:
        self._channel, self._updates = channel, updates
        self._bar: Any = None
        self._label, self._done = "", 0.0
        self._bar_due = self._heard = math.inf

    def start(self) -> None:
        """Allow the run to be ended at any progress report. Call this once the state is saved."""
        self._heard = time.monotonic()
        self._bar_due = self._heard + PROGRESS_AFTER_SECONDS

    def listen(self) -> None:
        if (now := time.monotonic()) - self._heard < _LISTEN_EVERY_SECONDS:
            return
        self._heard = now
        # Reading the session state lets Streamlit end this run if the page has changed.
        st.session_state.get("visit")
        if internals.is_rerun_waiting():
            raise Superseded
        # Send what is ready, so that the address and the plot don't wait for slow work.
        self._updates.send()
        if now > self._bar_due:
            self._bar_due = now + _BAR_EVERY_SECONDS
            job = scheduler.current.get()
            self._bar = self._bar or self._channel.container(key="progress").empty()
            self._bar.progress(
                self._done, "Waiting for the server" if job and job.is_waiting else self._label
            )

    @contextmanager
    def __call__(self, label: str) -> Iterator[None]:
        started = time.thread_time()

        def report(done: float) -> None:
            self._done = min(done, 1.0)
            scheduler.give_way()
            self.listen()
            if time.thread_time() - started > LONGEST_JOB_SECONDS:
                raise Refusal(
                    f"This was stopped after {LONGEST_JOB_SECONDS} seconds. "
                    "Use fewer rows or a simpler model."
                )

        outer, self._label = self._label, label
        try:
            with watch(report):
                yield
        finally:
            self._label = outer
            if self._bar is not None and not outer:
                self._bar.empty()
