"""One budget of memory for the whole process: visitors' files, cached results, and running work."""

import threading
from collections import OrderedDict
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any
from weakref import WeakKeyDictionary

from playground_core.resources import scheduler
from playground_core.validation.refusal import Refusal

MEGABYTE = 10**6
# Of the 690 MB that a small host grants, the idle app with a hundred visitors takes about 230, and
# small jobs and the allocator's slack about 110.
MAX_BYTES = 350 * MEGABYTE
MAX_RESULT_BYTES = 100 * MEGABYTE
# Steps up to _SMALL_BYTES are not counted, up to POOL_BYTES share a pool, and above it take turns.
_SMALL_BYTES = 8 * MEGABYTE
POOL_BYTES = 50 * MEGABYTE

lock = threading.RLock()
# The bytes of each visitor's files, and of the tables read from them.
files: WeakKeyDictionary[Any, int] = WeakKeyDictionary()


class NoRoom(Refusal):
    """Nothing is wrong with the input, but the server can't hold it."""


class Results:
    """Values by key with their sizes, the least recently used first."""

    def __init__(self) -> None:
        self.entries: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self.size = 0
        self._large: dict[Hashable, int] = {}

    def add(self, key: Hashable, value: Any, size: int) -> None:
        with lock:
            self.remove(key)
            self.entries[key] = value, size
            self.size += size
            if size > POOL_BYTES:
                self._large[key] = size
            # The current job's new result is already covered by its own reservation.
            self.shrink(_free(_beyond_pool(job.reserved for job in _other_jobs())), keep=1)

    def remove(self, key: Hashable) -> None:
        with lock:
            self.size -= self.entries.pop(key, (None, 0))[1]
            self._large.pop(key, None)

    def shrink(self, limit: int, keep: int = 0) -> None:
        with lock:
            # The limit grows to hold one large result, which would otherwise be recomputed at once.
            largest = max(self._large.values(), default=0)
            limit = min(limit, max(MAX_RESULT_BYTES, largest + POOL_BYTES))
            while self.size > limit and len(self.entries) > keep:
                self.remove(next(iter(self.entries)))


results = Results()


def _free(taken: int) -> int:
    return MAX_BYTES - sum(files.values()) - taken


def _beyond_pool(reserved: Iterable[int]) -> int:
    """How much of the budget these reservations take. The pool holds the first small ones."""
    sizes = list(reserved)
    return sum(sizes) - min(POOL_BYTES, sum(size for size in sizes if size <= POOL_BYTES))


def _other_jobs() -> list[scheduler.Job]:
    return [job for job in list(scheduler.jobs) if job is not scheduler.current.get()]


def _check_room(size: int, advice: str, running: int = 0) -> None:
    if _free(size + running) < 0:
        raise NoRoom(
            f"This needs about {size // MEGABYTE:,} MB of the server's {MAX_BYTES // MEGABYTE}, "
            f"and {(MAX_BYTES - _free(running)) // MEGABYTE} are in use now. {advice} Or try "
            "again in a few minutes, or run the playground on your own computer."
        )


def hold_files(owner: Any, size: int, advice: str = "") -> None:
    """Record the size of an owner's files. With `advice`, refuse growth that doesn't fit."""
    with lock:
        if advice:
            running = _beyond_pool(job.reserved for job in _other_jobs())
            _check_room(size - files.get(owner, 0), advice, running)
        files[owner] = size
        results.shrink(_free(0))


def reserve(size: int, advice: str) -> None:
    """Reserve `size` bytes until the enclosing `step` or job ends, waiting for room if need be."""
    if (mine := scheduler.current.get()) is None or size <= max(mine.reserved, _SMALL_BYTES):
        return
    if size > MAX_BYTES:
        raise NoRoom(
            f"This needs about {size // MEGABYTE:,} MB, and the limit on the server's memory is "
            f"{MAX_BYTES // MEGABYTE} MB. {advice}"
        )
    # Two jobs that each held part of the pool could wait for each other for ever.
    if mine.reserved <= POOL_BYTES:
        mine.reserved = 0
    mine.wanted = size
    try:
        scheduler.wait_until(lambda: _take(mine, size, advice))
    finally:
        mine.wanted = 0


def _take(mine: scheduler.Job, size: int, advice: str) -> bool:
    """Reserve the bytes if it is this job's turn and they fit. It may pass any longer job."""
    with lock:
        others = _other_jobs()
        if size > POOL_BYTES:
            # A job that is itself waiting will free nothing.
            _check_room(size, advice, _beyond_pool(job.reserved for job in others if job.wanted))
        claims = [job.reserved for job in others if job.rank <= mine.rank]
        claims += [job.wanted for job in scheduler.ahead_of(mine)]
        rivals = sum(claim for claim in claims if (claim > POOL_BYTES) == (size > POOL_BYTES))
        if rivals and rivals + size > POOL_BYTES and not mine.reserved:
            return False
        held = [job.reserved for job in others]
        taken = _beyond_pool([*held, size])
        if taken > _beyond_pool(held) and _free(taken) < 0:
            return False
        results.shrink(_free(taken))
        mine.reserved, mine.peak = size, max(size, mine.peak)
        return True


@contextmanager
def step() -> Iterator[None]:
    """Give back what the block reserves as it ends, so that others need not wait for the job."""
    mine = scheduler.current.get()
    before = mine.reserved if mine else 0
    try:
        yield
    finally:
        if mine and mine.reserved > before:
            mine.reserved = before
            scheduler.wake_the_queue()
