"""The settings with which a caller overrules what the reader would assume."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral

from playground_core.io.notes import quote
from playground_core.refusal import Refusal

TYPES = ("number", "text", "date")


@dataclass(frozen=True)
class Overrides:
    """`None` leaves a setting to the reader."""

    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header_row: int | None = None
    sheet: str | None = None
    day_first: bool | None = None
    types: Mapping[str, str] = field(default_factory=dict)
    missing: Sequence[str] = ()

    def __post_init__(self) -> None:
        if self.separator is not None and not _can_separate(self.separator):
            raise Refusal(
                "Separator must be a tab, a space or one punctuation mark other than a double "
                f"quote, not {quote(self.separator)}."
            )
        if self.decimal not in (None, ".", ","):
            raise Refusal(f"Decimal mark must be a point or a comma, not {quote(self.decimal)}.")
        if not isinstance(self.encoding, str | None):
            raise Refusal("Encoding must be a name such as utf-8 or cp1252.")
        if self.header_row is not None and not _is_count(self.header_row):
            raise Refusal(
                f"Header row must be a line number, or 0 for none, not {quote(self.header_row)}."
            )
        if not isinstance(self.sheet, str | None):
            raise Refusal("Sheet must be the name of a sheet.")
        if not isinstance(self.day_first, bool | None):
            raise Refusal("Date order (day_first) must be True or False.")
        if not isinstance(self.types, Mapping) or any(t not in TYPES for t in self.types.values()):
            raise Refusal("A column's Type must be number, text or date.")
        if not _is_list_of_text(self.missing):
            raise Refusal('Missing-value codes must be a list of texts, such as ["-200"].')


def _can_separate(mark: object) -> bool:
    if not isinstance(mark, str) or len(mark) != 1 or not mark.isascii():
        return False
    return mark == "\t" or (mark.isprintable() and not mark.isalnum() and mark != '"')


def _is_count(value: object) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= 0


def _is_list_of_text(codes: object) -> bool:
    if isinstance(codes, str) or not isinstance(codes, Sequence):
        return False
    return all(isinstance(code, str) for code in codes)
