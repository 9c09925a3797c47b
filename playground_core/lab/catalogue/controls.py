"""Controls: what a setting may be, and how it is written as text.

The page, the link and the saved file all pass through `parse`, so none of them can ask for
more than another.
"""

import csv
import inspect
import io
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import partial
from typing import Any, Literal

import numpy as np

from playground_core.explanation.phrases import shorten
from playground_core.formatting import show
from playground_core.lab.catalogue.numerals import parse_number
from playground_core.validation.checks import Array
from playground_core.validation.refusal import Refusal

Settings = Mapping[str, Any]
# The arguments of an estimator's constructor.
Params = dict[str, Any]
Span = tuple[float, float]
# Distances depend on which features there are, even if each of them is scaled.
Unit = Literal["target", "features", "distances"]

AUTO = "auto"
# A setting in the data's own units may be any number of this size.
SMALLEST, LARGEST = 1e-100, 1e100
LOG_LEADS = (1, 1.5, 2, 3, 5, 7)
FINE_LEADS = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 9)


class Unreadable(Exception):
    """Raised by `Control.decode`. Its message says what was expected."""


class BadValue(Refusal):
    """A refusal that names the control's label. `by_key` names its key, for links and files."""

    def __init__(self, control: "Control", expected: object, given: Any) -> None:
        fault = f"must be {expected}, not “{shorten(str(given), 41)}”."
        super().__init__(f"{control.label} {fault}", control.key)
        self.by_key = f"{control.key} {fault}"


@dataclass(frozen=True)
class Control:
    key: str
    label: str
    help: str
    default: Any = None
    _: KW_ONLY
    folded: bool = False
    # It teaches nothing about this model, so it is out of view unless a link uses it.
    idle: bool = False
    # The control applies only while the named setting of its group has one of these values.
    when: tuple[str, tuple[Any, ...]] | None = None
    # The Python parameter that it sets, if there is one.
    parameter: str = field(default="", compare=False)

    @property
    def full_help(self) -> str:
        return f"{self.help} In Python: {self.parameter}." if self.parameter else self.help

    @property
    def name(self) -> str:
        """The last part of its key."""
        return self.key.rpartition(".")[2]

    def applies(self, settings: Settings) -> bool:
        if self.when is None:
            return True
        sibling, values = self.when
        return settings[self.key.removesuffix(self.name) + sibling] in values

    def parse(self, given: Any) -> Any:
        """The value that a text, or a Python value, stands for."""
        try:
            return self.decode(given if isinstance(given, str) else self.write(given))
        except Unreadable as expected:
            raise BadValue(self, expected, given) from None

    def decode(self, text: str) -> Any:
        raise NotImplementedError

    def write(self, value: Any) -> str:
        if isinstance(value, float | np.floating):
            return repr(float(value)).removesuffix(".0")
        return str(value).lower() if value is None or isinstance(value, bool) else str(value)


@dataclass(frozen=True, eq=False)
class Rows:
    """The training rows as a model sees them, and its other parameters."""

    X: Array
    y: Array
    params: Settings


@dataclass(frozen=True, kw_only=True)
class Slider(Control):
    low: float
    high: float
    step: float = 1
    log: bool = False
    # Twice the stops on a log scale, for a setting where a small change matters.
    fine: bool = False
    integer: bool = False
    # An extra last or first position, as (value, label), such as (None, "unlimited").
    after: tuple[Any, str] | None = None
    before: tuple[Any, str] | None = None
    at_most_rows: bool = False
    # For a setting in the data's own units: the slider's ends on some rows, and what AUTO means.
    span: Callable[[Rows], Span] | None = None
    automatic: Callable[[Rows], float] | None = None
    auto_value: float | None = None
    # What the value's units depend on. The value is reset when any of those changes.
    units: tuple[Unit, ...] = ()

    @property
    def specials(self) -> dict[Any, str]:
        found = dict(stop for stop in (self.before, self.after) if stop)
        if self.automatic:
            found[AUTO] = AUTO if self.auto_value is None else f"{AUTO}: {compact(self.auto_value)}"
        return found

    def on(self, rows: Rows) -> "Slider":
        """A copy of the slider, with the range and the automatic value that suit those rows."""
        if self.span is None:
            return replace(self, auto_value=self.choose(rows))
        with np.errstate(all="ignore"):
            low, high = map(self.clip, self.span(rows))
        step = self.step
        if not self.log:
            step = 10.0 ** math.ceil(math.log10((high - low or 1) / 200))
            low, high = step * math.floor(low / step), step * math.ceil(high / step)
        auto = self.choose(rows) if self.automatic else None
        return replace(self, low=_tidy(low), high=_tidy(high), step=step, auto_value=auto)

    def choose(self, rows: Rows) -> float:
        """The automatic value, rounded so that the value on screen is the value in use."""
        assert self.automatic is not None
        with np.errstate(all="ignore"):
            return self.clip(float(f"{self.automatic(rows):.{2 if self.log else 4}g}"))

    def clip(self, number: float) -> float:
        """The nearest number that the slider accepts."""
        low, high = self.low, self.high
        if self.span:
            lowest = -LARGEST if low else 0.0
            low, high = SMALLEST if self.log else lowest, LARGEST
        return min(max(number, low), high)

    def numbers(self) -> list[Any]:
        """The numeric stops, ascending."""
        if self.log:
            decades = range(math.floor(math.log10(self.low)), math.ceil(math.log10(self.high)) + 1)
            leads = FINE_LEADS if self.integer or self.fine else LOG_LEADS
            values = [float(f"{lead}e{decade}") for decade in decades for lead in leads]
        else:
            count = round((self.high - self.low) / self.step)
            values = [self._stop(index) for index in range(count + 1)]
        inside = {self.low, self.high, *(v for v in values if self.low <= v <= self.high)}
        return sorted({int(v) for v in inside} if self.integer else map(float, inside))

    def _stop(self, index: int) -> float:
        return _tidy(round(self.low / self.step + index, 6) * self.step)

    def stops(self, current: Any = None) -> list[Any]:
        """Every position of the slider, with one for a `current` value that lies between two."""
        numbers = self.numbers()
        if current is not None and current not in self.specials and current not in numbers:
            numbers = sorted([*numbers, current])
        if self.automatic:
            numbers.insert(sum(n < (self.auto_value or 0) for n in numbers), AUTO)
        before, after = ([stop[0]] if stop else [] for stop in (self.before, self.after))
        return before + numbers + after

    def decode(self, text: str) -> Any:
        for value, label in self.specials.items():
            if text.lower() in (self.write(value), label):
                return value
        number = parse_number(text.removeprefix(f"{AUTO}:"))
        if number in self.specials:
            return number
        if self.clip(number) == number and (number.is_integer() or not self.integer):
            return int(number) if self.integer else number
        kind = "a whole number" if self.integer else "a number"
        low, high = (compact(self.clip(end)) for end in (-math.inf, math.inf))
        others = "".join(f", or {self.write(value)}" for value in self.specials)
        raise Unreadable(f"{kind} from {low} to {high}{others}")


# A whole number that starts at 1, and a fraction in hundredths. A keyword can change either end.
count_slider = partial(Slider, low=1, integer=True)
fraction_slider = partial(Slider, low=0, high=1, step=0.01)


def _tidy(number: float) -> float:
    return float(f"{number:.14g}") + 0.0


def compact(number: float) -> str:
    """The number as text that is short enough for the box beside a slider."""
    if abs(number) < 1e7 or float(short := f"{number:.3g}") != number:
        return show(number, 6)
    return short.replace("e+0", "e").replace("e+", "e").replace("-", "−")


@dataclass(frozen=True, kw_only=True)
class Choice(Control):
    options: Mapping[Any, str] = field(default_factory=lambda: {False: "No", True: "Yes"})
    # In a long menu, the heading that each option stands under.
    groups: Mapping[Any, str] = field(default_factory=dict)
    # If given, only these options are in view, and the full menu is folded away.
    usual: tuple[Any, ...] = ()
    # What the option AUTO means on some rows.
    automatic: Callable[[Rows], Any] | None = None

    def choose(self, rows: Rows) -> Any:
        assert self.automatic is not None
        return self.automatic(rows)

    def decode(self, text: str) -> Any:
        for spelling in (str, str.lower):
            for value in self.options:
                if spelling(self.write(value)) == spelling(text):
                    return value
        raise Unreadable("one of " + ", ".join(map(self.write, self.options)))


@dataclass(frozen=True, kw_only=True)
class Text(Control):
    """Free text. None, which a link leaves out, means "not chosen"."""

    longest: int = 500

    def decode(self, text: str) -> Any:
        if len(text) > self.longest:
            raise Unreadable(f"at most {self.longest:,} characters")
        return text


@dataclass(frozen=True, kw_only=True)
class NumberText(Text):
    """Any number, kept as it was typed."""

    def decode(self, text: str) -> Any:
        if text and not math.isfinite(parse_number(super().decode(text))):
            raise Unreadable("a number")
        return text


@dataclass(frozen=True, kw_only=True)
class Texts(Text):
    """Several texts, written as one line of CSV."""

    longest: int = 20_000

    def decode(self, text: str) -> tuple[str, ...]:
        try:
            return tuple(next(csv.reader(io.StringIO(super().decode(text)), strict=True), ()))
        except csv.Error as error:
            raise Unreadable("a list with commas between its items") from error

    def write(self, value: Any) -> str:
        if isinstance(value, str):
            return value
        if not isinstance(value, Iterable):
            raise Unreadable("a list")
        line = io.StringIO()
        csv.writer(line).writerow(list(value))
        return line.getvalue().removesuffix("\r\n")


@dataclass(frozen=True, kw_only=True)
class Sizes(Texts):
    """From one to `max_count` whole numbers, each from 1 to `largest`."""

    max_count: int
    largest: int

    def decode(self, text: str) -> tuple[Any, ...]:
        sizes = [parse_number(part) for part in super().decode(text.strip("()[], "))]
        if not 0 < len(sizes) <= self.max_count or set(sizes) - set(range(1, self.largest + 1)):
            raise Unreadable(f"up to {self.max_count} whole numbers, each from 1 to {self.largest}")
        return tuple(map(int, sizes))

    def write(self, value: Any) -> str:
        return super().write([value] if isinstance(value, int) else value)


def with_parameters(
    controls: Iterable[Control], function: Callable[..., Any]
) -> tuple[Control, ...]:
    """The controls, each marked with the parameter of `function` that has its name."""
    accepted = inspect.signature(function).parameters
    return tuple(replace(c, parameter=c.name) if c.name in accepted else c for c in controls)


def seed(key: str, label: str, what: str, **options: Any) -> Slider:
    help_text = f"Another seed gives {what}."
    return Slider(key, label, help_text, 0, low=0, high=99, integer=True, folded=True, **options)


MODEL_SEED = seed("model.random_state", "Model seed", "the model different random choices")
