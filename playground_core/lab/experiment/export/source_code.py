"""Python source, written line by line, that collects its own imports."""

import inspect
import math
import re
from collections.abc import Iterator
from textwrap import indent
from typing import Any

import numpy as np

from playground_core.lab.catalogue.controls import Params

_LONGEST_CALL = 78


class Script:
    def __init__(self, library: str) -> None:
        self.library = library
        self._names: dict[str, set[str]] = {}
        self._lines: list[str] = []
        # The line at which each section starts, by its title.
        self._starts: dict[str, int] = {}

    def start(self, title: str) -> None:
        self._starts[title] = len(self._lines)

    def sections(self) -> Iterator[tuple[str, str]]:
        """Each section's title and code, unless it is empty."""
        ends = [*self._starts.values(), len(self._lines)][1:]
        for (title, start), end in zip(self._starts.items(), ends, strict=True):
            if code := "\n".join(self._lines[start:end]).strip():
                yield title, code

    def add(self, *lines: str) -> None:
        self._lines += lines

    def imported(self, path: str) -> str:
        """The last name in the library's `path`, which the script will import."""
        module, _, name = f"{self.library}.{path}".rpartition(".")
        self._names.setdefault(module, set()).add(name)
        return name

    def call(self, path: str, /, *arguments: str, **params: Any) -> str:
        """A call to the library's function at `path`. Arguments are code; params are values."""
        name = self.imported(path)
        listed = [*arguments, *(f"{key}={literal(value)}" for key, value in params.items())]
        if len(one_line := f"{name}({', '.join(listed)})") <= _LONGEST_CALL:
            return one_line
        return f"{name}(\n" + "".join(indent(f"{item},\n", "    ") for item in listed) + ")"

    def imports(self) -> list[str]:
        body = "\n".join(self._lines)
        modules = {"np": "numpy", "pd": "pandas"}
        plain = ("re", "unicodedata", "sklearn")
        imports = [f"import {name}" for name in plain if re.search(rf"\b{name}\.\w", body)]
        imports += [f"import {name} as {m}" for m, name in modules.items() if f"{m}." in body]
        for module, names in sorted(self._names.items()):
            imports.append(f"from {module} import {', '.join(sorted(names))}")
        return imports

    def text(self, title: str) -> str:
        return "\n".join([f'"""{title}"""', "", *self.imports(), "", *self._lines, ""])


def literal(value: Any) -> str:
    """Code for a setting's value, which is never the user's own text."""
    if isinstance(value, dict):
        items = (f"{literal(key)}: {literal(item)}" for key, item in value.items())
        return "{" + ", ".join(items) + "}"
    if isinstance(value, np.ndarray):
        value = value.tolist()
    return 'float("inf")' if value == math.inf else repr(value).replace("'", '"')


def without_defaults(function: Any, params: Params) -> Params:
    defaults = {name: p.default for name, p in inspect.signature(function).parameters.items()}
    return {
        name: value
        for name, value in params.items()
        if isinstance(value, np.ndarray) or value != defaults[name]
    }
