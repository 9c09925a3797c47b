"""The source of the algorithms that are running.

A host may replace the files under a running server, and `inspect.getsource` would then read the new
ones. So they are read once, as the app starts.
"""

import inspect
from collections.abc import Callable
from pathlib import Path

_PACKAGE = Path(__file__).parents[3]
_FILES = {
    path.relative_to(_PACKAGE.parent).as_posix(): path.read_bytes()
    for pattern in ("*.py", "*/*.py")
    for path in _PACKAGE.glob(pattern)
}


def file_of(function: Callable[..., object]) -> str:
    return function.__module__.replace(".", "/") + ".py"


def source_of(function: Callable[..., object]) -> str:
    if file_of(function) not in _FILES:
        return inspect.getsource(function)
    lines = _FILES[file_of(function)].decode().splitlines()
    first = inspect.unwrap(function).__code__.co_firstlineno
    return "".join(inspect.getblock([f"{line}\n" for line in lines[first - 1 :]]))
