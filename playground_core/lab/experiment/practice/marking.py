"""Marks an exercise: finds the first wrong answer, and the common mistake that would give it."""

import math
import operator
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

import numpy as np

from playground_core.explanation.arithmetic import Expression
from playground_core.explanation.common_mistakes import CommonMistake
from playground_core.lab.catalogue.numerals import as_decimal, parse_number
from playground_core.lab.experiment.explain.rounding import MIN_DIGITS, TOLERANCE, Rounded, computed
from playground_core.lab.experiment.practice.exercise import Blank, Exercise

# However it was rounded and carried forward, a right answer is within this fraction of the result.
MAX_RELATIVE_ERROR = 0.06
_OTHER_FUNCTION: dict[tuple[str, CommonMistake | None], Callable[[float], float]] = {
    ("log₂({})", CommonMistake.NATURAL_LOG): np.log,
    ("log₂({})", CommonMistake.COMMON_LOG): np.log10,
    ("ln({})", CommonMistake.BINARY_LOG): np.log2,
    ("ln({})", CommonMistake.COMMON_LOG): np.log10,
    ("√({})", CommonMistake.NO_ROOT): float,
}

# Gives the exercise as it would be after each common mistake that changes the whole fit.
Variants = Callable[[], Iterable[tuple[CommonMistake, Exercise]]]


@dataclass(frozen=True)
class Typed:
    value: float
    # The place value of its last digit, and how many of its digits are significant.
    unit: float = 0.0
    digits: int = 17

    def fits(self, result: Rounded) -> bool:
        """Whether it is what the result rounds to, give or take the result's own error."""
        if not (math.isfinite(self.value) and math.isfinite(result.value)):
            return self.value == result.value
        # One digit is too few to round to, so it is read as exact. Three may be truncated.
        unit = self.unit / 100 if self.digits < 2 else self.unit
        is_cut = self.digits > 2 and abs(self.value) < abs(result.value)
        slack = (0.99 * unit if is_cut else unit / 2) + 1e-11 * abs(self.value)
        return abs(self.value - result.value) <= slack + result.error

    def follows_from(self, result: Rounded) -> bool:
        """As `fits`, but the error of a result that is not 0 counts only up to the tolerance."""
        limit = TOLERANCE * abs(result.value) or math.inf
        return self.fits(Rounded(result.value, min(result.error, limit)))


def read_answer(text: str) -> Typed | None:
    """The number and its precision. None if it is no number."""
    if math.isnan(value := parse_number(text)):
        return None
    if not value or math.isinf(value):
        return Typed(value)
    if "/" in text:
        # Exact, unless a part has so many decimals that it must itself have been rounded.
        parts = filter(None, map(read_answer, text.split("/")))
        rounded = [part for part in parts if part.digits > 2 and 0 < part.unit < 1]
        return Typed(value, sum(abs(value * part.unit / part.value) for part in rounded))
    _, digits, exponent = Decimal(as_decimal(text)).as_tuple()
    return Typed(value, 10.0 ** int(exponent), len(digits))


@dataclass(frozen=True)
class WrongAnswer:
    blank: int
    # What to tell the student, after their answer.
    reason: str


@dataclass(frozen=True)
class Marks:
    right: frozenset[int]
    mistake: WrongAnswer | None = None


def mark(exercise: Exercise, answers: Mapping[int, str], variants: Variants = tuple) -> Marks:
    """The right answers up to the first wrong one, and that one. Empty blanks are skipped."""
    accepted: dict[int, float] = {}
    student = _Student(exercise, accepted)
    for at in range(len(exercise.blanks)):
        if not answers.get(at):
            continue
        if (typed := read_answer(answers[at])) is None:
            reason = "is not a number. Type one such as 0.25, 1/4, 25% or 2.5×10^-1."
            return Marks(frozenset(accepted), WrongAnswer(at, reason))
        if wrong := _check(student, at, typed, variants):
            return Marks(frozenset(accepted), wrong)
        accepted[at] = typed.value
    return Marks(frozenset(accepted))


def _check(student: "_Student", at: int, typed: Typed, variants: Variants) -> WrongAnswer | None:
    """What is wrong. None if the answer follows from the given numbers or earlier answers."""
    exercise, carried = student.exercise, student.result(at)
    exact = exercise.blanks[at].value
    advice = f"Keep {exercise.digits} significant digits in every step."
    if not exact:  # Terms that cancel leave a trace of their rounding, of either sign.
        if not typed.value or typed.fits(carried) or typed.fits(student.unaided.result(at)):
            return None
    elif typed.follows_from(carried) or typed.follows_from(student.unaided.result(at)):
        if typed.value == exact or abs(typed.value - exact) <= MAX_RELATIVE_ERROR * abs(exact):
            return None
        reason = "follows from your earlier answers, but their rounding has made it wrong."
        return WrongAnswer(at, f"{reason} {advice}")
    if mistake := _diagnose(student, at, typed, variants):
        return WrongAnswer(at, f"is not right. That is what you get {mistake.value}.")
    if typed.digits < 2 and abs(typed.value - exact) <= typed.unit / 2:
        return WrongAnswer(at, "is close, but not precise enough. Give at least two digits.")
    if not typed.value and abs(exact) < 0.005:
        return WrongAnswer(
            at, "is not right. The result is small, but not 0. Write it like 2.5e-7."
        )
    if typed.fits(carried):
        return WrongAnswer(at, f"is not right. Rounding too early may be the cause. {advice}")
    return WrongAnswer(at, "is not right.")


def _diagnose(
    student: "_Student", at: int, typed: Typed, variants: Variants
) -> CommonMistake | None:
    exercise = student.exercise
    results = {
        mistake: _Student(exercise, student.typed, mistake).result(at) for mistake in CommonMistake
    }
    if fitting := [mistake for mistake, result in results.items() if typed.follows_from(result)]:
        return min(fitting, key=lambda mistake: abs(results[mistake].value - typed.value))
    name = _name(exercise, exercise.blanks[at])
    for mistake, other in variants():
        for twin, blank in enumerate(other.blanks):
            if _name(other, blank) == name and typed.follows_from(_Student(other, {}).result(twin)):
                return mistake
    value, error = student.result(at)
    has_wrong_sign = typed.value and typed.follows_from(Rounded(-value, error))
    return CommonMistake.SIGN if has_wrong_sign else None


def _name(exercise: Exercise, blank: Blank) -> str:
    """The blank's step and label, without the primes that mark scaled features."""
    return f"{exercise.explanation.steps[blank.step].title} {blank.label}".replace("′", "")


class _Student:
    """Calculates as a student would: from the `typed` answers, with rounding and any `mistake`."""

    def __init__(
        self, exercise: Exercise, typed: Mapping[int, float], mistake: CommonMistake | None = None
    ) -> None:
        self.exercise, self.typed, self.mistake = exercise, typed, mistake
        self._results: dict[int, Rounded] = {}

    @cached_property
    def unaided(self) -> "_Student":
        """A student who continues from the calculator's memory, and not from typed answers."""
        return _Student(self.exercise, {})

    def result(self, at: int) -> Rounded:
        if at not in self._results:
            self._results[at] = self._work(self.exercise.blanks[at].expression, at)
        return self._results[at]

    def _work(self, node: Expression, at: int) -> Rounded:
        for mistake, wrong in node.common_mistakes:
            if mistake is self.mistake:
                return self._work(wrong, at)
        if not node.operands:
            return Rounded(node.value)
        parts = [self._operand(part, at) for part in node.operands]
        if node.compute is operator.truediv and (change := _change_of_divisor(node, self.mistake)):
            parts[1] = Rounded(parts[1].value + change)
        found = computed(_OTHER_FUNCTION.get((node.template, self.mistake), node.compute), parts)
        if node.cancels([part.value for part in parts]):
            return Rounded(0.0, found.error + abs(found.value))
        return found

    def _operand(self, part: Expression, at: int) -> Rounded:
        source = None if part.common_mistakes and self.mistake else self.exercise.source(part, at)
        if source is None or (part.operands and (self.mistake or source not in self.typed)):
            return self._work(part, at).kept_to(MIN_DIGITS)
        sign = -1 if part.value * self.exercise.blanks[source].value < 0 else 1
        if source in self.typed:
            return Rounded(sign * self.typed[source])
        value, error = self.result(source).kept_to(MIN_DIGITS)
        return Rounded(sign * value, error)


def _change_of_divisor(node: Expression, mistake: CommonMistake | None) -> int:
    """What confusing n with n − 1 adds to the divisor, if `node` divides a sum of n squares."""
    added, divisor = node.operands
    while added.template == "({})":
        (added,) = added.operands
    if not (added.operands and all(term.template.endswith("²") for term in added.operands)):
        return 0
    short_by = len(added.operands) - divisor.value
    if mistake is CommonMistake.N_MINUS_1 and short_by == 0:
        return -1
    return 1 if mistake is CommonMistake.N and short_by == 1 else 0
