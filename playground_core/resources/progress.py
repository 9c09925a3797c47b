"""How a running fit reports progress, and learns that its time is up.

The watcher lives in a context variable, so it reaches a learner through any pipeline or
cross-validation loop without appearing in a signature.
"""

import math
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace

# Windows counts a thread's processor time in ticks of this many seconds.
_CLOCK_TICK = 1 / 64 if sys.platform == "win32" else 0.0


class FitWarning(UserWarning):
    """A fit finished, but its result needs a caveat."""


@dataclass(frozen=True)
class _Watcher:
    report: Callable[[float], None]
    deadline: float
    start: float = 0.0
    share: float = 1.0


_watcher: ContextVar[_Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def _installed(watcher: _Watcher | None) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


@contextmanager
def watch(
    report: Callable[[float], None] | None = None, seconds: float = math.inf
) -> Iterator[None]:
    """Watch the fits inside the block. `report` gets the share done, and may raise to stop them.

    `seconds` are of this thread's processor time, so a busy machine stops no fit early.
    Without `report`, an enclosing watcher keeps getting the reports.
    """
    outer = _watcher.get() or _Watcher(lambda done: None, math.inf)
    deadline = min(outer.deadline, time.thread_time() + seconds)
    with _installed(_Watcher(report, deadline) if report else replace(outer, deadline=deadline)):
        yield


def stopwatch() -> Callable[[], float]:
    """A function that gives the seconds of this thread's work since now.

    Processor time leaves out waiting for others, but can be too coarse for a short fit. So elapsed
    time is given wherever it is no more than a tick longer.
    """
    started, used = time.perf_counter(), time.thread_time()
    return lambda: min(time.thread_time() - used + _CLOCK_TICK, time.perf_counter() - started)


@contextmanager
def part(index: int, count: int) -> Iterator[None]:
    """Count the block's progress as part `index` of `count` equal parts."""
    watcher = _watcher.get()
    if watcher is not None:
        share = watcher.share / count
        watcher = replace(watcher, start=watcher.start + index * share, share=share)
    with _installed(watcher):
        yield


def checkpoint(done: float) -> bool:
    """Report that the share `done` of the work is done. True means: stop, keep the best so far."""
    watcher = _watcher.get()
    if watcher is None:
        return False
    watcher.report(watcher.start + watcher.share * min(max(done, 0.0), 1.0))
    return time.thread_time() > watcher.deadline


def warn_if_unwatched(message: str) -> None:
    """Issue a fit's note as a warning, unless a watcher is there to show it."""
    if _watcher.get() is None:
        warnings.warn(message, FitWarning, stacklevel=4)
