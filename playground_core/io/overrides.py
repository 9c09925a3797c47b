"""The settings with which a caller overrules what the reader would assume."""

import string
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

from playground_core.io.notes import quote
from playground_core.validation.refusal import Refusal

TYPES = ("number", "text", "date")
SEPARATORS = tuple(string.punctuation.replace('"', "") + " \t")


@dataclass(frozen=True)
class Overrides:
    """`None` leaves a setting to the reader."""

    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header_row: int | None = None
    sheet: str | None = None
    day_first: bool | None = None
    types: Mapping[str, str] | None = None
    missing: Sequence[str] | None = None
    footer_rows: int | None = None
    # For a file to predict: a row that fits the table is data, even if it looks like a total.
    every_row: bool = False

    def __post_init__(self) -> None:
        for name, (is_valid, rule) in _RULES.items():
            if (value := getattr(self, name)) is not None and not is_valid(value):
                raise Refusal(f"{rule}, not {quote(value)}.")


def _is_count(value: Any) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= 0


def _are_types(types: Any) -> bool:
    return isinstance(types, Mapping) and all(kind in TYPES for kind in types.values())


def _are_codes(codes: Any) -> bool:
    return isinstance(codes, list | tuple) and all(isinstance(code, str) for code in codes)


_RULES = {
    "separator": (SEPARATORS.__contains__, "Separator must be a tab, a space or a mark such as ;"),
    "decimal": ((".", ",").__contains__, "Decimal mark must be a point or a comma"),
    "encoding": (lambda name: isinstance(name, str), "Encoding must be a name such as utf-8"),
    "header_row": (_is_count, "Header row must be a line number, or 0 for none"),
    "footer_rows": (_is_count, "Footer rows must be a count of rows, or 0 for none"),
    "sheet": (lambda name: isinstance(name, str), "Sheet must be the name of a sheet"),
    "day_first": (lambda flag: isinstance(flag, bool), "Date order must be True or False"),
    "types": (_are_types, "A column's Type must be number, text or date"),
    "missing": (_are_codes, 'Missing-value codes must be a list of texts, such as ["-200"]'),
}
