"""Makes an exercise of any explanation: which numbers are blank, and what the student sees."""

import hashlib
import math
import numbers
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from playground_core.explanation.arithmetic import Expression
from playground_core.explanation.calculation import Explanation, Step, cell_text
from playground_core.formatting import SHOWN_DIGITS, show
from playground_core.lab.experiment.explain.rounding import (
    MAX_DIGITS,
    MIN_DIGITS,
    Rounded,
    computed,
    is_round,
)

# A result that needs more numbers than this that are not on screen is given, and not asked for.
MAX_NEEDED = 6
_CONSTANTS = (0, 0.5, 1, 2, math.pi)
_QUOTES_A_NUMBER = re.compile(r"[2-9]|\d\.?\d")
UNKNOWN = "?"
# A calculator shows anything smaller as 0.
_SMALLEST = 1e-99


@dataclass(frozen=True)
class Blank:
    step: int
    # A line's position, or a cell's column and row.
    place: int | tuple[str, int]
    label: str
    expression: Expression
    # Whether its expression must be shown, as some of its numbers are nowhere else on the screen.
    is_spelt_out: bool = False

    @property
    def value(self) -> float:
        return self.expression.value


def leaves(expression: Expression) -> Iterator[Expression]:
    if not expression.operands:
        yield expression
    for operand in expression.operands:
        yield from leaves(operand)


def _key(value: float) -> str:
    return f"{abs(value):.8g}"


def _is_number(cell: Any) -> bool:
    return isinstance(cell, numbers.Real)


def _has_calculated_cells(step: Step) -> bool:
    return any(isinstance(cell, Expression) for cells in step.table.values() for cell in cells)


def _cells(step: Step, number: int) -> Iterator[Blank]:
    corner = next(iter(step.table), "")
    for row, cells in enumerate(zip(*step.table.values(), strict=True)):
        for column, cell in zip(step.table, cells, strict=True):
            if isinstance(cell, Expression):
                which = f"row {cells[0]}" if corner == "Row" else cells[0]
                yield Blank(number, (column, row), f"{column.strip()}, {which}", cell)


def _results(step: Step, number: int) -> list[Blank]:
    """The step's results in order: the table and then the lines, unless it uses the lines."""
    cells = list(_cells(step, number))
    lines = [Blank(number, at, line.label, line.expression) for at, line in enumerate(step.lines)]
    used = (leaf.value for cell in cells for leaf in leaves(cell.expression))
    results = [line.value for line in lines if line.expression.operands]
    follows = any(value is result for value in used for result in results)
    return lines + cells if follows else cells + lines


def _is_to_be_found(expression: Expression) -> bool:
    """Whether the student can work it out: it is a calculation or a count, not a given number."""
    return bool(expression.operands or expression.is_count) and not math.isnan(expression.value)


class Exercise:
    """An explanation with blanks. `seen` has the numbers on screen. `can_count` asks for counts."""

    def __init__(
        self,
        explanation: Explanation,
        seen: Iterable[float] = (),
        can_count: bool = True,
        max_needed: float = MAX_NEEDED,
    ) -> None:
        self.explanation, self.blanks = explanation, list[Blank]()
        # The significant digits that a student must keep for every answer to come out right.
        self.digits = MIN_DIGITS
        self._by_value: dict[str, list[int]] = {}
        self._rounded: dict[tuple[int, int], Rounded] = {}
        self._given = {_key(line.value) for line in explanation.given}
        known = {*map(_key, [*_CONSTANTS, *seen]), *self._given}
        for number, step in enumerate(explanation.steps):
            if not self._hides_table(step):
                cells = (cell for column in step.table.values() for cell in column)
                known |= {_key(cell) for cell in cells if _is_number(cell)}
            for blank in _results(step, number):
                needs = {
                    _key(leaf.value)
                    for leaf in leaves(blank.expression)
                    if not (leaf.is_count and can_count)
                } - known
                is_fair = len(needs) <= max_needed and _key(blank.value) not in needs
                if _is_to_be_found(blank.expression) and is_fair:
                    self._ask(replace(blank, is_spelt_out=bool(needs)))
                known.add(_key(blank.value))

    def _ask(self, blank: Blank) -> None:
        """Add the blank, unless a calculator has too few digits for it."""
        if 0 < abs(blank.value) < _SMALLEST:
            return
        at = len(self.blanks)
        for digits in range(self.digits, MAX_DIGITS + 1):
            if self._rework(blank.expression, at, digits).is_reliable:
                self.digits = digits
                self.blanks.append(blank)
                self._by_value.setdefault(_key(blank.value), []).append(at)
                return

    def _rework(self, part: Expression, at: int, digits: int) -> Rounded:
        """A part of blank `at`'s expression, with every number so far rounded to `digits`."""
        if (source := self.source(part, at)) is not None:
            if (source, digits) not in self._rounded:
                earlier = self._rework(self.blanks[source].expression, source, digits)
                self._rounded[source, digits] = earlier
            return Rounded(part.value, self._rounded[source, digits].error)
        operands = [self._rework(operand, at, digits) for operand in part.operands]
        return Rounded(part.value, computed(part.compute, operands).error).kept_to(digits)

    @property
    def shown_digits(self) -> int:
        """The digits of the numbers that the student is told: one more than they must keep."""
        return max(SHOWN_DIGITS, self.digits + 1)

    def text_of(self, cell: Any) -> str:
        return cell_text(cell, self.shown_digits)

    @property
    def given_text(self) -> str:
        given = [replace(line, digits=self.shown_digits) for line in self.explanation.given]
        return replace(self.explanation, given=given).given_text

    @property
    def id(self) -> str:
        """A digest of the blanks, which is the same for the same calculation."""
        told = repr([(blank.label, blank.expression.text(6)) for blank in self.blanks])
        return hashlib.blake2b(told.encode(), digest_size=5).hexdigest()

    def source(self, part: Expression, before: int) -> int | None:
        """The earlier blank whose result is this part of an expression, perhaps negated.

        Round and given numbers may be equal by chance, so they count only if identical.
        """
        earlier = [at for at in self._by_value.get(_key(part.value), ()) if at < before]
        same = [at for at in earlier if self.blanks[at].value is part.value]
        is_ambiguous = is_round(part.value) or _key(part.value) in self._given
        return next(reversed(same or ([] if is_ambiguous else earlier)), None)

    def spelt_out(self, at: int) -> str:
        """The blank's expression, with the labels of earlier results in place of their values."""
        digits = max(self.shown_digits, self.blanks[at].expression.digits_needed())

        def written(part: Expression) -> str:
            if part.operands:
                return part.template.format(*map(written, part.operands))
            source = self.source(part, at)
            if source is None:
                return part.text(digits)
            earlier = self.blanks[source]
            return f"{'−' if earlier.value * part.value < 0 else ''}[{earlier.label}]"

        return written(self.blanks[at].expression)

    def of_step(self, number: int) -> dict[int | tuple[str, int], int]:
        return {b.place: at for at, b in enumerate(self.blanks) if b.step == number}

    def _asked_as(self, at: int) -> str:
        blank = self.blanks[at]
        return f"{blank.label} = {self.spelt_out(at)}" if blank.is_spelt_out else blank.label

    def line_label(self, number: int, place: int) -> str:
        """A line's label, with its expression if that must be spelt out."""
        if (at := self.of_step(number).get(place)) is not None:
            return self._asked_as(at)
        return self.explanation.steps[number].lines[place].label

    def cell_notes(self, number: int) -> list[str]:
        """The expression of each of the step's cells that must be spelt out."""
        cells = [at for place, at in self.of_step(number).items() if isinstance(place, tuple)]
        return [self._asked_as(at) for at in cells if self.blanks[at].is_spelt_out]

    def ends_in_table(self, number: int) -> bool:
        return isinstance(next(reversed(self.of_step(number)), None), tuple)

    @staticmethod
    def _hides_table(step: Step) -> bool:
        """Whether to hide the table: a plain one beside calculations often holds their results."""
        has_calculations = any(_is_to_be_found(line.expression) for line in step.lines)
        return has_calculations and not _has_calculated_cells(step)

    def masked(self, cell: Any, solved: Collection[int]) -> Any:
        """A plain cell, unless it quotes an answer that is still to be found."""
        if not _is_number(cell):
            return cell
        quoted = self._by_value.get(_key(cell), [])
        if is_round(cell):  # It may be equal by chance.
            quoted = [at for at in quoted if self.blanks[at].value is cell]
        return UNKNOWN if quoted and not any(at in solved for at in quoted) else cell

    def visible(self, number: int, solved: Collection[int]) -> Step | None:
        """The step without anything that reveals an answer. None if all of it must stay hidden."""
        step, own = self.explanation.steps[number], self.of_step(number)
        if len(self.blanks) - 1 in solved and all(at in solved for at in own.values()):
            return step
        if not any(blank.step >= number for blank in self.blanks):
            return None
        is_done = bool(own) and all(at in solved for at in own.values())
        table = {} if self._hides_table(step) and not is_done else self._table(step, own, solved)
        # Before the first blank, only the answers themselves need hiding.
        is_early = not own and self.blanks[0].step > number
        answers = (show(b.value) for at, b in enumerate(self.blanks) if at not in solved)
        reveals = _QUOTES_A_NUMBER.search(step.remark) and (
            not is_early or any("." in answer and answer in step.remark for answer in answers)
        )
        # A remark on a hidden table may tell what the table shows.
        reveals = reveals or (bool(step.table) and not table and "table" in step.remark)
        return replace(step, table=table, remark="" if reveals and not is_done else step.remark)

    def _table(self, step: Step, own: dict, solved: Collection[int]) -> dict[str, list[Any]]:
        """The step's table, with the cells to the right of an unsolved blank hidden."""
        table: dict[str, list[Any]] = {}
        open_rows: set[int] = set()
        for column, cells in step.table.items():
            table[column] = [
                cell
                if isinstance(cell, Expression)
                else UNKNOWN
                if row in open_rows
                else self.masked(cell, solved)
                for row, cell in enumerate(cells)
            ]
            rows = range(len(cells))
            open_rows |= {r for r in rows if (column, r) in own and own[column, r] not in solved}
        return table


def hint(blank: Blank) -> str:
    """The blank's expression with its numbers, unless that would be the answer itself."""
    parts = blank.expression.operands
    if not parts:
        return f"{blank.label} is a count: go down the table and count the rows."
    if "/" in blank.expression.template and not any(part.operands for part in parts):
        return f"{blank.label} = {UNKNOWN} / {show(parts[1].value)}"
    written = blank.expression.text()
    if written == show(blank.value):
        return f"{blank.label} has only one term."
    return f"{blank.label} = {written}"
