"""One budget of memory for the whole process: visitors' files, cached results, and running work."""

import threading
from collections import OrderedDict
from collections.abc import Hashable
from typing import Any
from weakref import WeakKeyDictionary

from playground_core.resources import scheduler
from playground_core.validation.refusal import Refusal

MEGABYTE = 10**6
# Of the 690 MB that a small host grants, the idle app with a hundred visitors takes about 230, and
# small jobs and the allocator's slack about 110.
MAX_BYTES = 350 * MEGABYTE
MAX_RESULT_BYTES = 100 * MEGABYTE
# Jobs up to _SMALL_BYTES are not counted, up to POOL_BYTES share a pool, and above it run in turn.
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
            others = [job.reserved for job in _other_jobs()]
            self.shrink(_free(sum(size for size in others if size > POOL_BYTES)), keep=1)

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
            running = max((job.reserved for job in _other_jobs()), default=0)
            _check_room(size - files.get(owner, 0), advice, running)
        files[owner] = size
        results.shrink(_free(0))


def reserve(size: int, advice: str) -> None:
    """Reserve `size` bytes until the current job ends, waiting for other jobs if necessary."""
    if (mine := scheduler.current.get()) is None or size <= max(mine.reserved, _SMALL_BYTES):
        return
    if size > MAX_BYTES:
        raise NoRoom(
            f"This needs about {size // MEGABYTE:,} MB, and the limit on the server's memory is "
            f"{MAX_BYTES // MEGABYTE} MB. {advice}"
        )

    def take_turn() -> bool:
        with lock:
            held = [job.reserved for job in _other_jobs()]
            if size <= POOL_BYTES:
                if sum(other for other in held if other <= POOL_BYTES) + size > POOL_BYTES:
                    return False
            elif max(held, default=0) > POOL_BYTES:
                return False
            else:
                _check_room(size, advice)
                results.shrink(_free(size))
            mine.reserved = size
            return True

    # Two jobs that each held part of the pool could wait for each other for ever.
    if mine.reserved <= POOL_BYTES:
        mine.reserved = 0
    scheduler.wait_until(take_turn)
