"""Caches results within the memory budget, so that a change recomputes only what it must."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable
from typing import TypeVar

from playground_core.resources import budget, progress, scheduler
from playground_core.resources.sizes import bytes_of

Result = TypeVar("Result")


class Cache:
    """`counted_apart` are types that are cached themselves, so they add to no other's size."""

    def __init__(self, counted_apart: Collection[type] = (), is_shared: bool = False) -> None:
        self._counted_apart, self._is_shared = counted_apart, is_shared
        self._keys: dict[str, dict[Hashable, None]] = defaultdict(dict)
        self._being_made: set[Hashable] = set()

    def get(self, name: str, key: Hashable, make: Callable[[], Result], keep: int = 1) -> Result:
        """The cached result of `make()`, which runs once even if many threads ask at a time.

        One visitor's cache holds the last `keep` keys under each name, and the shared one all
        that the budget allows.
        """
        place = self, name, key
        found = []

        def find_or_claim() -> bool:
            with budget.lock:
                if place in budget.results.entries:
                    budget.results.entries.move_to_end(place)
                    found.append(budget.results.entries[place][0])
                elif place in self._being_made:
                    return False
                else:
                    self._being_made.add(place)
                return True

        scheduler.wait_until(find_or_claim)
        if not found:
            try:
                progress.checkpoint(0)
                with budget.step():
                    found.append(make())
                    budget.results.add(place, found[0], bytes_of(found[0], self._counted_apart))
            finally:
                self._being_made.discard(place)
                if any(job.is_blocked for job in list(scheduler.jobs)):
                    scheduler.wake_the_queue()
        if not self._is_shared:
            self._keep_last(name, key, keep)
        return found[0]

    def _keep_last(self, name: str, key: Hashable, keep: int) -> None:
        with budget.lock:
            keys = self._keys[name]
            keys.pop(key, None)
            keys[key] = None
            for stale in list(keys)[:-keep]:
                del keys[stale]
                budget.results.remove((self, name, stale))

    def has(self, name: str, key: Hashable) -> bool:
        return (self, name, key) in budget.results.entries

    def clear(self) -> None:
        with budget.lock:
            self._keys.clear()
            for place in list(budget.results.entries):
                if isinstance(place, tuple) and place[0] is self:
                    budget.results.remove(place)
