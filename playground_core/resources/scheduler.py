"""Shares the one core that Python uses: the shortest job runs first."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

# Jobs are ranked in whole slices, so that two long ones don't swap at every progress report.
SLICE_SECONDS = 0.25
# More at once would finish no sooner, and each has its own working memory.
MAX_AT_ONCE = 3
# A job that never reports keeps its rank, so nobody waits for one that is silent for this long.
_SILENCE_SECONDS = 5
_LISTEN_SECONDS = 0.1


@dataclass(eq=False)
class Job:
    """One run for one visitor. `listen` is called while it waits, and may raise to end it."""

    listen: Callable[[], None]
    started: float = field(default_factory=time.thread_time)
    heard: float = field(default_factory=time.monotonic)
    # The slices of processor time that it has used, or is expected to use if that is more.
    rank: int = 0
    # Whether it waits for the processor, and whether it waits for memory or another's result.
    is_paused: bool = False
    is_blocked: bool = False
    # The bytes that it holds, that it waits for, and the most that it has held.
    reserved: int = 0
    wanted: int = 0
    peak: int = 0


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
        give_way()
        yield mine
    finally:
        current.reset(token)
        jobs.remove(mine)
        wake_the_queue()


def ahead_of(mine: Job) -> list[Job]:
    """The jobs that are shorter, or as short and earlier."""
    queue = sorted(jobs, key=lambda one: one.rank)
    return queue[: queue.index(mine)]


def place_in_queue() -> int:
    """The current job's place, counting from 1, or 0 if it is not waiting."""
    mine = current.get()
    return len(ahead_of(mine)) + 1 if mine and (mine.is_paused or mine.is_blocked) else 0


def wake_the_queue() -> None:
    with _changed:
        _changed.notify_all()


def _may_run(mine: Job) -> bool:
    lately = time.monotonic() - _SILENCE_SECONDS
    ahead = [one for one in ahead_of(mine) if not one.is_blocked and one.heard > lately]
    return len(ahead) < MAX_AT_ONCE and all(one.rank == mine.rank for one in ahead)


def give_way(expected: float = 0.0) -> None:
    """Pause while other jobs come first. Long loops call this as they report.

    Work that is known to be long gives its `expected` seconds, and so never holds up shorter work.
    """
    if (mine := current.get()) is None:
        return
    mine.heard = time.monotonic()
    rank = int(max(time.thread_time() - mine.started, expected) / SLICE_SECONDS)
    if rank > mine.rank:
        mine.rank = rank
        wake_the_queue()
    if len(jobs) > 1 and not _may_run(mine):
        mine.is_paused = True
        try:
            _wait(mine, lambda: _may_run(mine))
        finally:
            mine.is_paused = False


def wait_until(is_ready: Callable[[], bool]) -> None:
    """Wait until `is_ready()`. Meanwhile no job pauses for this one, which could deadlock."""
    if is_ready():
        return
    mine = current.get() or Job(lambda: None)
    mine.is_blocked = True
    wake_the_queue()
    try:
        _wait(mine, is_ready)
    finally:
        mine.is_blocked = False


def _wait(mine: Job, is_ready: Callable[[], bool]) -> None:
    while True:
        with _changed:
            if is_ready():
                return
            _changed.wait(_LISTEN_SECONDS)
        mine.heard = time.monotonic()
        mine.listen()
