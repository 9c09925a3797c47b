"""Shows the progress of slow work, lets other visitors go first, and stops outdated work."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from pages.ui import internals
from pages.ui.updates import Updates
from playground_core.lab.views.slow_work import SlowWork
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
    def __init__(self, updates: Updates) -> None:
        self._updates = updates
        self._work, self._done, self._started = SlowWork("Working"), 0.0, 0.0
        self._last_ran = time.monotonic()
        # An event that is interrupted must be applied afresh, so only a slow one can be.
        self._bar_due = self._listen_due = self._last_ran + PROGRESS_AFTER_SECONDS

    def start_drawing(self) -> None:
        self._listen_due = time.monotonic() + _LISTEN_EVERY_SECONDS

    def listen(self) -> None:
        if (now := time.monotonic()) < self._listen_due:
            return
        self._listen_due = now + _LISTEN_EVERY_SECONDS
        # Reading the session state lets Streamlit end this run if the page has changed.
        st.session_state.get("visit")
        if internals.is_rerun_waiting():
            raise Superseded
        if now > self._bar_due:
            self._bar_due = now + _BAR_EVERY_SECONDS
            self.show()
        # Send what is ready, so that the address and the plot don't wait for slow work.
        self._updates.send()

    def show(self) -> None:
        work, label = self._work, self._work.label
        # Two long jobs take short turns, which are not worth a mention.
        is_held_up = time.monotonic() - self._last_ran > PROGRESS_AFTER_SECONDS
        if is_held_up and (place := scheduler.place_in_queue()):
            label += f": you are number {place} in the server's queue"
        bar = {"label": label, "percent": int(100 * self._done), "work": work.id}
        with watch(lambda done: None):
            self._updates.show_progress(bar, work.preview())
        self._updates.send()

    @contextmanager
    def __call__(self, work: SlowWork) -> Iterator[None]:
        def report(done: float) -> None:
            self._done = max(done, self._done)
            scheduler.give_way()
            self._last_ran = time.monotonic()
            self.listen()
            if time.thread_time() - self._started > LONGEST_JOB_SECONDS:
                raise Refusal(
                    f"This was stopped after {LONGEST_JOB_SECONDS} seconds. "
                    "Use fewer rows or a simpler model."
                )

        outer = self._work, self._done
        self._work, self._done, self._started = work, 0.0, time.thread_time()
        try:
            with watch(report):
                yield
        finally:
            # The limit is for one piece of work, not for all the pieces on a page together.
            self._work, self._done, self._started = *outer, time.thread_time()
