"""Caches results within the memory budget, so that a change recomputes only what it must."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable
from typing import Any, NamedTuple, TypeVar
from weakref import WeakValueDictionary, ref

from playground_core.resources import budget, progress, scheduler
from playground_core.resources.sizes import bytes_of

Result = TypeVar("Result")


class _Kept(NamedTuple):
    value: Any
    # The objects inside it that have entries of their own.
    parts: list[Any]
    # A cached property adds an attribute, and the value must then be measured again.
    n_attributes: int


class Cache:
    """The `uncounted` types are counted elsewhere, or take no room.

    An object of a type in `parts` is counted once, for as long as any result holds it.
    """

    def __init__(
        self,
        uncounted: Collection[type] = (),
        parts: Collection[type] = (),
        is_shared: bool = False,
    ) -> None:
        self._uncounted, self._parts, self._is_shared = uncounted, parts, is_shared
        self._keys: dict[str, dict[Hashable, None]] = defaultdict(dict)
        self._being_made: set[Hashable] = set()
        # A part that has lost its own entry is not made again while another result holds it.
        self._alive: WeakValueDictionary[Hashable, Any] = WeakValueDictionary()

    def get(self, name: str, key: Hashable, make: Callable[[], Result], keep: int = 1) -> Result:
        """The cached result of `make()`, which runs once even if many threads ask at a time.

        One visitor's cache holds the last `keep` keys under each name, and the shared one all
        that the budget allows.
        """
        place = self, name, key
        found = []
        # The other maker may be waiting for memory, so a job that holds any does not wait for it.
        can_wait = not ((job := scheduler.current.get()) and job.reserved)

        def find_or_claim() -> bool:
            with budget.lock:
                if place in budget.results.entries:
                    found.append(budget.results.entries[place][0].value)
                elif (alive := self._alive.get(place)) is not None:
                    found.append(alive)
                elif can_wait and place in self._being_made:
                    return False
                else:
                    self._being_made.add(place)
                return True

        scheduler.wait_until(find_or_claim)
        if found:
            self._count(place, found[0])
        else:
            try:
                progress.checkpoint(0)
                with budget.step():
                    found.append(make())
                    self._count(place, found[0])
            finally:
                self._being_made.discard(place)
                if any(job.is_blocked for job in list(scheduler.jobs)):
                    scheduler.wake_the_queue()
        if not self._is_shared:
            self._keep_last(name, key, keep)
        return found[0]

    def _count(self, place: Hashable, value: Any) -> None:
        """Make the value the most recently used, and then its parts, so that they outlast it."""
        if type(value) in self._parts:
            self._alive[place] = value
        for part in self._renew(place, value):
            self._renew((self, "part", ref(part)), part, is_part=True)

    def _renew(self, place: Hashable, value: Any, is_part: bool = False) -> list[Any]:
        """Add or refresh one entry, and return the value's parts."""
        n_attributes, met = len(getattr(value, "__dict__", ())), list[Any]()
        with budget.lock:
            kept, _ = budget.results.entries.get(place, (None, 0))
            if kept and kept.n_attributes == n_attributes:
                budget.results.entries.move_to_end(place)
                return kept.parts
        if is_part:
            # The entry only counts the part, and does not keep it alive.
            value, size = None, bytes_of(value, self._uncounted)
        else:
            is_whole = type(value) in self._parts
            size = bytes_of([value] if is_whole else value, {*self._uncounted, *self._parts}, met)
        parts = [one for one in met if type(one) in self._parts]
        budget.results.add(place, _Kept(value, parts, n_attributes), size)
        return parts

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
            self._alive.clear()
            for place in list(budget.results.entries):
                if isinstance(place, tuple) and place[0] is self:
                    budget.results.remove(place)
