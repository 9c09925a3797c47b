"""Marking an exercise: the first answer that is wrong, and the slip that would give it."""

import math
import operator
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from playground_core.arithmetic import Expression
from playground_core.lab.catalogue.controls import parse_number
from playground_core.lab.experiment.exercise import Blank, Exercise, is_round
from playground_core.slips import Slip

# The significant digits that a student may keep between the stages of a sum. None keeps them all.
ROUNDINGS = (None, 4, 3)
# A result this small may be written as 0.
NEGLIGIBLE = 1e-4
_OTHER_FUNCTION: dict[tuple[str, Slip | None], Callable[[float], float]] = {
    ("log₂({})", Slip.NATURAL_LOG): np.log,
    ("log₂({})", Slip.COMMON_LOG): np.log10,
    ("ln({})", Slip.BINARY_LOG): np.log2,
    ("ln({})", Slip.COMMON_LOG): np.log10,
    ("√({})", Slip.NO_ROOT): float,
}

# The same exercise as it would be under a slip that changes the whole fit, made only if needed.
Variants = Callable[[], Iterable[tuple[Slip, Exercise]]]


@dataclass(frozen=True)
class Typed:
    value: float
    # The worth of its last digit, and how many of its digits are significant.
    unit: float = 0.0
    digits: int = 17

    def fits(self, values: Iterable[float]) -> bool:
        """Whether it is what one of `values`, or anything between them, rounds to."""
        known = [value for value in values if not math.isnan(value)]
        if not known or not math.isfinite(self.value):
            return self.value in known
        # One digit is too few to round to, so it is read as exact. Three may be cut short.
        unit = self.unit / 100 if self.digits < 2 else self.unit
        slack = unit / 2 + 1e-11 * abs(self.value) + 1e-13
        cut = 0.99 * unit if self.digits > 2 else 0.0
        below, above = (slack, max(slack, cut)) if self.value >= 0 else (max(slack, cut), slack)
        return self.value - below <= max(known) and min(known) <= self.value + above


def read_answer(text: str) -> Typed | None:
    """A decimal, a fraction or a percentage."""
    text = text.replace(" ", "").replace("−", "-").replace("–", "-")
    if "/" in text:
        above, below = (
            read_answer(part) if "/" not in part else None for part in text.split("/", 1)
        )
        is_sound = above and below and below.value and not math.isnan(above.value / below.value)
        return _quotient(above, below) if above and below and is_sound else None
    scale, text = (0.01, text[:-1]) if text.endswith("%") else (1.0, text)
    if math.isnan(value := parse_number(text)):
        value = parse_number(text := text.replace(",", "."))
    if not math.isfinite(value):
        return None if math.isnan(value) else Typed(value)
    if not value:
        return Typed(0.0)
    _, digits, exponent = Decimal(text.replace(",", "")).as_tuple()
    return Typed(value * scale, 10.0 ** int(exponent) * scale, len(digits))


def _quotient(above: Typed, below: Typed) -> Typed:
    """Exact, unless a part has so many decimals that it must itself have been rounded."""
    value = above.value / below.value
    rounded = [part for part in (above, below) if part.digits > 2 and 0 < part.unit < 1]
    return Typed(value, sum(abs(value * part.unit / part.value) for part in rounded))


@dataclass(frozen=True)
class Mistake:
    blank: int
    # What to tell the student, after their answer.
    reason: str
    slip: Slip | None = None


@dataclass(frozen=True)
class Marks:
    right: frozenset[int]
    mistake: Mistake | None = None


def mark(exercise: Exercise, answers: Mapping[int, str], variants: Variants = tuple) -> Marks:
    """Blanks that were left empty are passed over. Marking stops at the first mistake."""
    accepted: dict[int, float] = {}
    for at, blank in enumerate(exercise.blanks):
        if not answers.get(at):
            continue
        typed, mistake = read_answer(answers[at]), None
        if typed is None:
            mistake = Mistake(at, "is not a number. Type one such as 0.25, 1/4 or 25%.")
        elif not typed.fits(outcomes(exercise, at, accepted)):
            if slip := _slip(exercise, at, accepted, typed, variants):
                mistake = Mistake(at, f"is not right. That is what you get {slip.value}.", slip)
            elif typed.digits < 2 and abs(typed.value - blank.value) <= typed.unit / 2:
                mistake = Mistake(at, "is close, but too rough. Give at least two digits.")
            elif typed.value or abs(blank.value) >= NEGLIGIBLE:
                mistake = Mistake(at, "is not right.")
        if mistake or typed is None:
            return Marks(frozenset(accepted), mistake)
        accepted[at] = typed.value
    return Marks(frozenset(accepted))


def outcomes(
    exercise: Exercise, at: int, accepted: Mapping[int, float], slip: Slip | None = None
) -> list[float]:
    """The blank's value if nothing is rounded, and as the student's own results carry on."""
    carried = [_Student(exercise, accepted, digits, slip).result(at) for digits in ROUNDINGS]
    return carried if slip else [exercise.blanks[at].value, *carried]


def _slip(
    exercise: Exercise, at: int, accepted: Mapping[int, float], typed: Typed, variants: Variants
) -> Slip | None:
    for slip in Slip:
        if typed.fits(outcomes(exercise, at, accepted, slip)):
            return slip
    name = _name(exercise, exercise.blanks[at])
    for slip, other in variants():
        for twin, blank in enumerate(other.blanks):
            if _name(other, blank) == name and typed.fits(outcomes(other, twin, {})):
                return slip
    flipped = [-value for value in outcomes(exercise, at, accepted)]
    return Slip.SIGN if typed.value and typed.fits(flipped) else None


def _name(exercise: Exercise, blank: Blank) -> str:
    """Without the primes that mark scaled features."""
    return f"{exercise.working.steps[blank.step].title} {blank.label}".replace("′", "")


class _Student:
    """Works the sums from the results that are `known`, rounding as they go, with one slip."""

    def __init__(
        self, exercise: Exercise, known: Mapping[int, float], digits: int | None, slip: Slip | None
    ) -> None:
        self.exercise, self.results, self.digits, self.slip = exercise, dict(known), digits, slip
        self.typed = known

    def result(self, at: int) -> float:
        if at not in self.results:
            self.results[at] = self._work(self.exercise.blanks[at].expression, at)
        return self.results[at]

    def _work(self, node: Expression, at: int) -> float:
        for slip, wrong in node.slips:
            if slip is self.slip:
                return self._work(wrong, at)
        if not node.operands:
            return node.value
        values = [np.float64(self._operand(part, at)) for part in node.operands]
        if node.compute is operator.truediv:
            values[1] += _change_of_divisor(node, self.slip)
        with np.errstate(all="ignore"):
            return float(_OTHER_FUNCTION.get((node.template, self.slip), node.compute)(*values))

    def _operand(self, part: Expression, at: int) -> float:
        source = None if part.slips and self.slip else self.exercise.source(part, at)
        if source is None or (part.operands and (self.slip or source not in self.typed)):
            return self._rounded(self._work(part, at))
        sign = -1 if part.value * self.exercise.blanks[source].value < 0 else 1
        value = self.result(source)
        return sign * (value if source in self.typed else self._rounded(value))

    def _rounded(self, value: float) -> float:
        """Never coarser than two decimal places, and a short number is kept as it is."""
        if self.digits is None or is_round(value, 6):
            return value
        return round(value, max(2, self.digits - 1 - math.floor(math.log10(abs(value)))))


def _change_of_divisor(node: Expression, slip: Slip | None) -> int:
    """For a sum of n squares over n, or over n − 1."""
    added, divisor = node.operands
    while added.template == "({})":
        (added,) = added.operands
    if not (added.operands and all(term.template.endswith("²") for term in added.operands)):
        return 0
    short_by = len(added.operands) - divisor.value
    return {(Slip.N_MINUS_1, 0.0): -1, (Slip.N, 1.0): 1}.get((slip, short_by), 0) if slip else 0
