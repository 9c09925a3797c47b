"""Shares the one core that Python uses: the job that has had the least time runs first."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

# A job that has had this much processor time is heavy, and gives way to lighter ones.
HEAVY_SECONDS = 0.25
# More at once would finish no sooner, and each has its own working memory.
MAX_LIGHT_JOBS = 3
_POLL_SECONDS = 0.005


@dataclass(eq=False)
class Job:
    """One run for one visitor. `listen` is called while it waits, and may raise to end it."""

    listen: Callable[[], None]
    started: float = field(default_factory=time.thread_time)
    used: float = 0.0
    is_waiting: bool = False
    reserved: int = 0

    @property
    def is_light(self) -> bool:
        return self.used < HEAVY_SECONDS and not self.is_waiting and not self.reserved


# In order of arrival.
jobs: list[Job] = []
current: ContextVar[Job | None] = ContextVar("job", default=None)
_changed = threading.Condition()


@contextmanager
def job(listen: Callable[[], None] = lambda: None) -> Iterator[Job]:
    mine = Job(listen)
    jobs.append(mine)
    token = current.set(mine)
    try:
        # A job that never reports stays light, so nobody queues behind one for long.
        with _changed:
            _changed.wait_for(lambda: _is_next(mine), timeout=20 * HEAVY_SECONDS)
        yield mine
    finally:
        current.reset(token)
        jobs.remove(mine)
        _wake_the_queue()


def _is_next(mine: Job) -> bool:
    return mine in [other for other in jobs if other.is_light][:MAX_LIGHT_JOBS]


def _wake_the_queue() -> None:
    with _changed:
        _changed.notify_all()


def give_way() -> None:
    """Pause a heavy job while another has had less time. Long loops call this as they report."""
    if (mine := current.get()) is None:
        return
    was_light, mine.used = mine.is_light, time.thread_time() - mine.started
    if mine.used < HEAVY_SECONDS:
        return
    if was_light:
        _wake_the_queue()
    # Rounded to whole time slices, so that two long jobs don't swap at every progress report.
    slices = mine.used // HEAVY_SECONDS
    while any(
        other.used // HEAVY_SECONDS < slices and not other.is_waiting for other in list(jobs)
    ):
        mine.listen()
        time.sleep(_POLL_SECONDS)


def wait_until(is_ready: Callable[[], bool]) -> None:
    """Wait until `is_ready()`. Meanwhile no job pauses for this one, which could deadlock."""
    mine = current.get() or Job(lambda: None)
    try:
        while not is_ready():
            if not mine.is_waiting:
                mine.is_waiting = True
                _wake_the_queue()
            mine.listen()
            time.sleep(_POLL_SECONDS)
    finally:
        mine.is_waiting = False
