"""Estimates how much memory a result uses."""

from collections.abc import Collection
from typing import Any

import numpy as np

_OBJECT_BYTES = 60
_SCALARS = (float, int, bool, type(None), np.generic)


def bytes_of(value: Any, shared: Collection[type] = (), met: list[Any] | None = None) -> int:
    """The approximate size of `value`, without any objects of the `shared` types inside it.

    Those objects are added to `met`.
    """
    total, seen, waiting = 0, set(), [value]
    while waiting:
        item = waiting.pop()
        total += _OBJECT_BYTES
        if isinstance(item, _SCALARS) or id(item) in seen:
            continue
        seen.add(id(item))
        if isinstance(item, (str, bytes)):
            total += len(item)
        elif isinstance(item, np.ndarray):
            # A view keeps all of its base.
            if isinstance(item.base, np.ndarray):
                waiting.append(item.base)
            else:
                total += item.nbytes
        elif isinstance(item, dict):
            waiting += item.values()
        elif isinstance(item, (list, tuple)) and len(item) > 20 and _is_flat(item[0]):
            # A figure's coordinates, or a column's texts: a sample stands for them all.
            sample = item[:: len(item) // 10]
            total += len(item) * bytes_of(sample, shared) // len(sample)
        elif isinstance(item, (list, tuple, set, frozenset)):
            waiting += item
        elif item is not value and type(item) in shared:
            if met is not None:
                met.append(item)
        elif not callable(item):
            waiting += getattr(item, "__dict__", {}).values()
    return total


def _is_flat(item: Any) -> bool:
    parts = item if isinstance(item, tuple) else [item]
    return all(isinstance(part, (*_SCALARS, str)) for part in parts)
