"""Results by name and key, so that a change redoes only what it must."""

from collections import OrderedDict, defaultdict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

Result = TypeVar("Result")
_NOTHING = object()


class Cache:
    def __init__(self) -> None:
        self._results: dict[str, OrderedDict[Hashable, Any]] = defaultdict(OrderedDict)

    def get(self, name: str, key: Hashable, make: Callable[[], Result], keep: int = 1) -> Result:
        """`make()`, remembered for the last `keep` keys under that name."""
        results = self._results[name]
        found = results.pop(key, _NOTHING)
        if found is _NOTHING:
            found = make()
        results[key] = found
        for stale in list(results)[:-keep]:
            results.pop(stale, None)
        return found

    def has(self, name: str, key: Hashable) -> bool:
        return key in self._results[name]

    def clear(self) -> None:
        self._results.clear()
