"""One budget of memory for the whole process: visitors' files, kept results, and running work."""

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
# Below this, work is not counted. Up to the next, jobs share a pool. Above it, they go one by one.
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
            # What a job has just made lies within its own reservation.
            others = [job.reserved for job in _other_jobs()]
            self.shrink(_free(sum(size for size in others if size > POOL_BYTES)), but=1)

    def remove(self, key: Hashable) -> None:
        with lock:
            self.size -= self.entries.pop(key, (None, 0))[1]
            self._large.pop(key, None)

    def shrink(self, most: int, but: int = 0) -> None:
        with lock:
            # One result may be as large as all the rest may be, or it would be made again at once.
            largest = max(self._large.values(), default=0)
            most = min(most, max(MAX_RESULT_BYTES, largest + POOL_BYTES))
            while self.size > most and len(self.entries) > but:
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
            f"and {(MAX_BYTES - _free(running)) // MEGABYTE} are taken just now. {advice} Or try "
            "again in a few minutes, or run the playground on your own computer."
        )


def hold_files(owner: Any, size: int, advice: str = "") -> None:
    """With `advice`, growth that doesn't fit is refused."""
    with lock:
        if advice:
            running = max((job.reserved for job in _other_jobs()), default=0)
            _check_room(size - files.get(owner, 0), advice, running)
        files[owner] = size
        results.shrink(_free(0))


def reserve(size: int, advice: str) -> None:
    """Room for the current job to use `size` bytes until it ends. It may have to wait its turn."""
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
    mine.reserved *= mine.reserved > POOL_BYTES
    scheduler.wait_until(take_turn)
