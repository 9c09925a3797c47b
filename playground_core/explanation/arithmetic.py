"""Expressions that print themselves, so that the screen shows the calculation that was done.

>>> (number(0.5) * 3 + -1).text()
'0.5 × 3 + (−1)'
"""

import math
import operator
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from playground_core.explanation.common_mistakes import CommonMistake
from playground_core.formatting import SHOWN_DIGITS, show
from playground_core.numerics.noise import NOISE

# A log-probability shows more digits, because only its decimals give the probability's digits.
LOG_DIGITS = 5
_EXACT_DIGITS = 17
# A larger difference is kept, as it may be a real one between huge numbers, such as timestamps.
_MAX_NOISE = 1e-4
_SUM, _PRODUCT, _POWER, _ATOM = range(4)


@dataclass(frozen=True)
class Expression:
    """A number, or an operation on expressions with a template that prints it."""

    template: str
    operands: tuple["Expression", ...]
    compute: Callable[..., float]
    precedence: int
    # The wrong expressions that a student might calculate instead.
    common_mistakes: tuple[tuple[CommonMistake, "Expression"], ...] = ()
    # If terms cancel to less than this fraction of their size, the result counts as 0.
    noise: float = NOISE

    def with_mistake(self, mistake: CommonMistake, wrong: "Expression | float") -> "Expression":
        return replace(self, common_mistakes=(*self.common_mistakes, (mistake, number(wrong))))

    @cached_property
    def value(self) -> float:
        clean = self._result([operand.value for operand in self.operands])
        # A tiny difference matters after all if it is then divided by something as small.
        return self._raw if abs(self._raw - clean) > _MAX_NOISE else clean

    @cached_property
    def _raw(self) -> float:
        return self._apply(operand._raw for operand in self.operands)

    def _result(self, values: Sequence[float]) -> float:
        result = self._apply(values)
        # A new zero each time, as an exercise tells equal results apart by their identity.
        return result - result if self.cancels(values) else result

    def cancels(self, terms: Sequence[float]) -> bool:
        """Whether it adds or subtracts, and leaves only the rounding error of these terms."""
        if self.precedence != _SUM:
            return False
        return abs(self._apply(terms)) < min(self.noise * sum(map(abs, terms)), _MAX_NOISE)

    @property
    def is_count(self) -> bool:
        """Whether it is a bare number that was given as an integer."""
        return not self.operands and isinstance(self.compute(), int | np.integer)

    def text(self, digits: int | None = None) -> str:
        """The expression, by default with enough digits for a calculator to get its result."""
        if digits is None:
            digits = self.digits_needed()
        if not self.operands:
            return show(self.value, digits)
        return self.template.format(*(operand.text(digits) for operand in self.operands))

    def _apply(self, values: Iterable[float]) -> float:
        # ln 0 and the like are legitimate steps: they are shown as −∞ or "undefined".
        with np.errstate(all="ignore"):
            return float(self.compute(*map(np.float64, values)))

    def _as_typed(self, digits: int) -> float:
        if self.operands:
            return self._result([operand._as_typed(digits) for operand in self.operands])
        if not math.isfinite(self.value):
            return self.value
        return float(show(self.value, digits).replace("−", "-"))

    def digits_needed(self, shown: int = SHOWN_DIGITS) -> int:
        """How many digits its numbers need for a calculator to get the result that is shown."""
        if not self.value and self.operands:
            return self._digits_for_zero()
        for digits in range(SHOWN_DIGITS, _EXACT_DIGITS):
            typed = self._as_typed(digits)
            # A result half-way between two roundings falls either way, with any digits.
            if show(typed, shown) == show(self.value, shown) or self._is_nearly(typed):
                return digits
        return _EXACT_DIGITS

    def _is_nearly(self, typed: float) -> bool:
        return math.isclose(typed, self.value, rel_tol=1e-9)

    def _digits_for_zero(self) -> int:
        """The fewest digits that give exactly 0, or the usual number if none do."""
        tried = range(SHOWN_DIGITS, 8)
        return next((digits for digits in tried if not self._as_typed(digits)), SHOWN_DIGITS)

    def _bracketed(self, precedence: int, leading: bool = False) -> "Expression":
        negative = self._starts_with_minus() and not leading
        if self.precedence >= precedence and not negative:
            return self
        return Expression("({})", (self,), float, _ATOM)

    def _starts_with_minus(self) -> bool:
        if not self.operands:
            return self.value < 0
        first = self.operands[0]
        return self.template[0] == "−" or (self.template[0] == "{" and first._starts_with_minus())

    def _join(
        self, sign: str, other: "Expression | float", compute: Callable[..., float], precedence: int
    ) -> "Expression":
        operands = self._bracketed(precedence, True), number(other)._bracketed(precedence + 1)
        return Expression(f"{{}} {sign} {{}}", operands, compute, precedence)

    def __add__(self, other: "Expression | float") -> "Expression":
        return self._join("+", other, operator.add, _SUM)

    def __sub__(self, other: "Expression | float") -> "Expression":
        return self._join("−", other, operator.sub, _SUM)

    def __mul__(self, other: "Expression | float") -> "Expression":
        return self._join("×", other, operator.mul, _PRODUCT)

    def __truediv__(self, other: "Expression | float") -> "Expression":
        return self._join("/", other, operator.truediv, _PRODUCT)

    def __neg__(self) -> "Expression":
        return Expression("−{}", (self._bracketed(_PRODUCT),), operator.neg, _PRODUCT)

    def __pow__(self, power: int) -> "Expression":
        return Expression(
            "{}" + superscript(power), (self._bracketed(_ATOM),), lambda base: base**power, _POWER
        )


def superscript(power: int) -> str:
    return str(power).translate(str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"))


def number(value: Expression | float) -> Expression:
    if isinstance(value, Expression):
        return value
    return Expression("", (), lambda: value, _ATOM)


def total(terms: Iterable[Expression | float]) -> Expression:
    """a + b + c + …, flat so that a thousand terms need no recursion."""
    parts = [number(term) for term in terms]
    if len(parts) < 2:
        return parts[0] if parts else number(0)
    operands = [part._bracketed(_PRODUCT, index == 0) for index, part in enumerate(parts)]
    return Expression(" + ".join(["{}"] * len(parts)), tuple(operands), lambda *v: sum(v), _SUM)


def product(factors: Iterable[Expression]) -> Expression:
    """a × b × c × …, where a fraction needs no brackets."""
    operands = tuple(factor._bracketed(_PRODUCT) for factor in factors)
    template = " × ".join(["{}"] * len(operands))
    return Expression(template, operands, lambda *values: math.prod(values), _PRODUCT)


def fraction(above: float, below: float) -> Expression:
    return Expression("{}/{}", (number(above), number(below)), operator.truediv, _PRODUCT)


def _function(template: str, compute: Callable[..., float]) -> Callable[..., Expression]:
    return lambda argument: Expression(template, (number(argument),), compute, _ATOM)


exp = _function("exp({})", np.exp)
ln = _function("ln({})", np.log)
log2 = _function("log₂({})", np.log2)
sqrt = _function("√({})", np.sqrt)
tanh = _function("tanh({})", np.tanh)
absolute = _function("|{}|", abs)


def _extreme(name: str, pick: Callable[..., float]) -> Callable[..., Expression]:
    def of(*values: Expression | float) -> Expression:
        parts = tuple(map(number, values))
        template = f"{name}({', '.join(['{}'] * len(parts))})"
        return Expression(template, parts, lambda *v: pick(v), _ATOM) if parts[1:] else parts[0]

    return of


minimum = _extreme("min", np.min)
maximum = _extreme("max", np.max)
