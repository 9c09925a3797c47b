"""A progress bar that appears only for slow work, and stops work that the user has left."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from playground_core import training
from playground_core.refusal import Refusal

PROGRESS_AFTER_SECONDS = 0.5
LONGEST_JOB_SECONDS = 60
_LISTEN_EVERY_SECONDS = 0.05


class Progress:
    def __init__(self) -> None:
        self._bar = st.container(key="progress").empty()

    @contextmanager
    def __call__(self, label: str) -> Iterator[None]:
        started = heard = time.monotonic()
        shown = False

        def report(done: float) -> None:
            nonlocal heard, shown
            if (now := time.monotonic()) - heard < _LISTEN_EVERY_SECONDS:
                return
            heard = now
            # Touching the session lets Streamlit end this run if a newer one is waiting.
            st.session_state.get("visit")
            if now - started > LONGEST_JOB_SECONDS:
                raise Refusal(
                    f"This was stopped after {LONGEST_JOB_SECONDS} seconds. "
                    "Use fewer rows or a simpler model."
                )
            if now - started > PROGRESS_AFTER_SECONDS:
                shown = True
                self._bar.progress(min(done, 1.0), label)

        try:
            with training.watch(report):
                yield
        finally:
            if shown:
                self._bar.empty()
