"""Controls whose values are places on the plot, or points that the user drew."""

import base64
import json
import zlib
from dataclasses import dataclass
from typing import Any

from playground_core.checks import LARGEST_VALUE
from playground_core.lab.catalogue.controls import Control, Texts, Unreadable, parse_number
from playground_core.refusal import Refusal

MOST_DRAWN_ROWS = 2000
MOST_TYPED_COLUMNS = 30
LONGEST_CELL = 500
_MOST_UNPACKED_BYTES = 1_000_000

Cell = float | str | None


@dataclass(frozen=True)
class Points(Texts):
    """Up to 20 points, written as x,y,x,y…"""

    def decode(self, text: str) -> tuple[Any, ...]:
        numbers = tuple(map(parse_number, super().decode(text)))
        if len(numbers) % 2 or len(numbers) > 40 or not all(map(_is_number, numbers)):
            raise Unreadable("up to 20 pairs of numbers")
        return numbers


@dataclass(frozen=True)
class Edits:
    """Rows added to a table, and the positions of the rows erased, counting the added ones last."""

    columns: tuple[str, ...] = ()
    rows: tuple[tuple[Cell, ...], ...] = ()
    erased: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        if len(self.rows) > MOST_DRAWN_ROWS or len(self.columns) > 1000:
            raise Refusal(f"At most {MOST_DRAWN_ROWS:,} rows can be drawn or typed.")
        valid = (
            all(isinstance(name, str) and name and _is_cell(name) for name in self.columns)
            and len(set(self.columns)) == len(self.columns)
            and all(len(row) == len(self.columns) and all(map(_is_cell, row)) for row in self.rows)
            and all(type(index) is int and 0 <= index < 10**6 for index in self.erased)
        )
        if not valid:
            raise Refusal(
                "Each column needs its own name, and each cell a number or at most "
                f"{LONGEST_CELL} characters."
            )

    def __bool__(self) -> bool:
        return bool(self.columns or self.erased)

    def adding(self, new_rows: list[dict[str, Cell]]) -> "Edits":
        columns = tuple(dict.fromkeys([*self.columns, *(name for row in new_rows for name in row)]))
        padding = (None,) * (len(columns) - len(self.columns))
        rows = [row + padding for row in self.rows]
        rows += [tuple(row.get(name) for name in columns) for row in new_rows]
        return Edits(columns, tuple(rows), self.erased)

    def erasing(self, positions: list[int]) -> "Edits":
        return Edits(self.columns, self.rows, tuple(sorted({*self.erased, *positions})))


def _is_number(cell: Any) -> bool:
    return type(cell) in (int, float) and abs(cell) <= LARGEST_VALUE


def _is_cell(cell: Any) -> bool:
    if isinstance(cell, str):
        # JSON can spell half a surrogate pair, which no page or file can hold.
        return len(cell) <= LONGEST_CELL and not any("\ud800" <= c <= "\udfff" for c in cell)
    return cell is None or _is_number(cell)


@dataclass(frozen=True)
class Drawing(Control):
    """Edits, written as JSON, deflated, in URL-safe base 64."""

    def write(self, value: Any) -> str:
        if isinstance(value, str):
            return value
        if not value:
            return ""
        if not isinstance(value, Edits):
            raise Unreadable("text")
        by_column = [[row[index] for row in value.rows] for index in range(len(value.columns))]
        text = json.dumps([value.columns, by_column, value.erased], separators=(",", ":"))
        return base64.urlsafe_b64encode(zlib.compress(text.encode(), 9)).decode().rstrip("=")

    def decode(self, text: str) -> Edits:
        if not text:
            return Edits()
        try:
            packed = base64.urlsafe_b64decode(text + "==")
            unpacker = zlib.decompressobj()
            unpacked = unpacker.decompress(packed, _MOST_UNPACKED_BYTES)
            if not unpacker.eof:
                raise zlib.error("cut short, or too large")
            columns, by_column, erased = json.loads(unpacked)
            return Edits(tuple(columns), tuple(zip(*by_column, strict=True)), tuple(erased))
        except (ValueError, TypeError, RecursionError, zlib.error) as error:
            raise Unreadable("points as the app writes them, complete and under 1 MB") from error
