"""Controls whose values are places on the plot, or points that the user drew."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from playground_core.lab.catalogue.controls import Control, Texts, Unreadable
from playground_core.lab.catalogue.numerals import parse_number
from playground_core.lab.catalogue.packing import MAX_UNPACKED_BYTES, as_json, pack, unpack
from playground_core.validation.checks import LARGEST_VALUE
from playground_core.validation.refusal import Refusal

MAX_DRAWN_ROWS = 2000
MAX_TYPED_COLUMNS = 30
LONGEST_CELL = 500
LARGEST_WEIGHT = 1e50

Cell = float | str | None


@dataclass(frozen=True)
class Points(Texts):
    """Points, written one after another: x,y,x,y… A blank is a value still to choose."""

    max_count: int = 40

    def decode(self, text: str) -> tuple[Any, ...]:
        numbers = tuple(parse_number(part) if part else None for part in super().decode(text))
        if len(numbers) > self.max_count or not all(map(_is_cell, numbers)):
            raise Unreadable(f"up to {self.max_count} numbers")
        return numbers


@dataclass(frozen=True)
class Weights(Texts):
    """A linear model's weights, written as name,number,name,number…"""

    def decode(self, text: str) -> tuple[str, ...]:
        parts = super().decode(text)
        if len(parts) % 2 or not all(abs(parse_number(w)) <= LARGEST_WEIGHT for w in parts[1::2]):
            raise Unreadable("names and numbers in turn, with no number beyond ±1e50")
        return parts


def parse_weight(name: str, text: str) -> float:
    """The typed weight as a number. A blank is 0."""
    weight = parse_number(text.strip() or "0")
    if not abs(weight) <= LARGEST_WEIGHT:
        raise Refusal(f"The weight for {name} must be a number within ±1e50, not “{text}”.")
    return weight


@dataclass(frozen=True)
class Rectangle(Texts):
    """Part of the plot, written as left,right,bottom,top."""

    def decode(self, text: str) -> tuple[Any, ...]:
        edges = tuple(map(parse_number, super().decode(text)))
        sides = zip(edges[::2], edges[1::2], strict=False)
        # A grid over a narrower rectangle would have lines that are the same float.
        has_room = all(high - low > 1e-13 * max(abs(low), 1e-80) for low, high in sides)
        if len(edges) != 4 or not all(map(_is_number, edges)) or not has_room:
            raise Unreadable("four numbers: left, right, bottom and top")
        return edges


_SIGNS: dict[Cell, Cell] = {"+": 1.0, "-": -1.0, "−": -1.0, "–": -1.0}


@dataclass(frozen=True)
class Edits:
    """Rows added to a table, and the positions of the rows erased, counting the added ones last.

    `moved` has a position, a column and its new cell for each value that was dragged. It holds
    nothing else of that row, as a file's rows must stay out of links.
    """

    columns: tuple[str, ...] = ()
    rows: tuple[tuple[Cell, ...], ...] = ()
    erased: tuple[int, ...] = ()
    moved: tuple[tuple[int, str, Cell], ...] = ()

    def __post_init__(self) -> None:
        if len(self.rows) > MAX_DRAWN_ROWS:
            raise Refusal(f"At most {MAX_DRAWN_ROWS:,} rows can be drawn or typed.")
        if len(self.columns) > 1000:
            raise Refusal("At most 1,000 columns can be drawn or typed in.")
        if len(self.moved) > 2 * MAX_DRAWN_ROWS:
            raise Refusal(f"At most {MAX_DRAWN_ROWS:,} rows can be moved.")
        valid = (
            all(isinstance(name, str) and name and _is_cell(name) for name in self.columns)
            and len(set(self.columns)) == len(self.columns)
            and all(len(row) == len(self.columns) and all(map(_is_cell, row)) for row in self.rows)
            and all(map(_is_position, self.erased))
            and all(
                _is_position(at) and isinstance(name, str) and cell is not None and _is_cell(cell)
                for at, name, cell in self.moved
            )
        )
        if not valid:
            raise Refusal(
                "Each column needs its own name, and each cell a number or at most "
                f"{LONGEST_CELL} characters."
            )

    def __bool__(self) -> bool:
        return bool(self.columns or self.erased or self.moved)

    @cached_property
    def packed(self) -> str:
        by_column = [[row[index] for row in self.rows] for index in range(len(self.columns))]
        content = [self.columns, by_column, self.erased, *([self.moved] if self.moved else [])]
        if len(as_json(content)) >= MAX_UNPACKED_BYTES:
            raise Refusal("A typed table holds under 1 MB. Upload it as a file.", "data.points")
        return pack(content) if self else ""

    def with_signs_as_numbers(self) -> "Edits":
        """The edits with each column of + and − as +1 and −1. As text, they sort the wrong way."""
        columns = list(zip(*self.rows, strict=True))
        signed = [at for at, cells in enumerate(columns) if {*cells} - {None, 1, -1} <= {*_SIGNS}]
        # With no plus sign anywhere, a dash is more likely a blank.
        if not any("+" in columns[at] for at in signed):
            return self
        for at in signed:
            columns[at] = tuple(_SIGNS.get(cell, cell) for cell in columns[at])
        return replace(self, rows=tuple(zip(*columns, strict=True)))

    def adding(self, new_rows: list[dict[str, Cell]]) -> "Edits":
        columns = tuple(dict.fromkeys([*self.columns, *(name for row in new_rows for name in row)]))
        padding = (None,) * (len(columns) - len(self.columns))
        rows = [row + padding for row in self.rows]
        rows += [tuple(row.get(name) for name in columns) for row in new_rows]
        return replace(self, columns=columns, rows=tuple(rows))

    def erasing(self, positions: list[int]) -> "Edits":
        return replace(self, erased=tuple(sorted({*self.erased, *positions})))

    def moving(self, position: int, first_added: int, cells: dict[str, Cell]) -> "Edits":
        """The edits with one row's cells changed. An added row is rewritten in place."""
        if (at := position - first_added) < 0:
            kept = [move for move in self.moved if move[0] != position or move[1] not in cells]
            return replace(self, moved=(*kept, *((position, *pair) for pair in cells.items())))
        columns = tuple(dict.fromkeys([*self.columns, *cells]))
        rows = [row + (None,) * (len(columns) - len(row)) for row in self.rows]
        rows[at] = tuple(map(cells.get, columns, rows[at]))
        return replace(self, columns=columns, rows=tuple(rows))


def _is_position(index: Any) -> bool:
    return type(index) is int and 0 <= index < 10**6


def _is_number(cell: Any) -> bool:
    return type(cell) in (int, float) and abs(cell) <= LARGEST_VALUE


def _is_cell(cell: Any) -> bool:
    if isinstance(cell, str):
        # JSON can spell half a surrogate pair, which no page or file can hold.
        return len(cell) <= LONGEST_CELL and not any("\ud800" <= c <= "\udfff" for c in cell)
    return cell is None or _is_number(cell)


@dataclass(frozen=True)
class Drawing(Control):
    """The user's `Edits`, compressed for a link."""

    def parse(self, given: Any) -> Edits:
        # Every change passes all settings through here, and a large drawing is slow to unpack.
        return given if isinstance(given, Edits) and given.packed else super().parse(given)

    def write(self, value: Any) -> str:
        if value and not isinstance(value, Edits | str):
            raise Unreadable("text")
        return value.packed if isinstance(value, Edits) else value or ""

    def decode(self, text: str) -> Edits:
        if not text:
            return Edits()
        try:
            columns, by_column, erased, moved = [*unpack(text), ()][:4]
            if len(rows := tuple(zip(*by_column, strict=True))) > MAX_DRAWN_ROWS:
                raise Unreadable(f"at most {MAX_DRAWN_ROWS:,} drawn or typed rows")
            return Edits(tuple(columns), rows, tuple(erased), tuple(map(tuple, moved)))
        except (ValueError, TypeError) as error:
            raise Unreadable("points as the app writes them, complete and under 1 MB") from error
