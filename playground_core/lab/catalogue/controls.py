"""Controls: what a setting may be, and how it is written as text.

The page, the link and the saved file all pass through `parse`, so none of them can ask for
more than another.
"""

import csv
import io
import math
from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

import numpy as np

from playground_core.phrases import shorten
from playground_core.refusal import Refusal

Settings = Mapping[str, Any]

LOG_LEADS = (1, 1.5, 2, 3, 5, 7)
FINE_LEADS = (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 7, 8, 9)


class Unreadable(Exception):
    """From `Control.decode`, with what was expected."""


class BadValue(Refusal):
    """Names the control by its label. A link or a file knows only keys, and says `by_key`."""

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
    # It matters only while the sibling setting of that name has one of these values.
    when: tuple[str, tuple[Any, ...]] | None = None

    @property
    def name(self) -> str:
        """The Python parameter that it sets."""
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


@dataclass(frozen=True, kw_only=True)
class Slider(Control):
    low: float
    high: float
    step: float = 1
    log: bool = False
    # Twice the stops on a log scale, for a setting where a small change matters.
    fine: bool = False
    integer: bool = False
    # A last or first stop beyond the numbers, as (value, label): (None, "unlimited").
    after: tuple[Any, str] | None = None
    before: tuple[Any, str] | None = None
    at_most_rows: bool = False

    @property
    def specials(self) -> dict[Any, str]:
        return dict(stop for stop in (self.before, self.after) if stop)

    def numbers(self) -> list[Any]:
        """The numeric stops, ascending."""
        if self.log:
            decades = range(math.floor(math.log10(self.low)), math.ceil(math.log10(self.high)) + 1)
            leads = FINE_LEADS if self.integer or self.fine else LOG_LEADS
            values = [float(f"{lead}e{decade}") for decade in decades for lead in leads]
        else:
            count = round((self.high - self.low) / self.step)
            values = [round(self.low + index * self.step, 10) for index in range(count + 1)]
        inside = {self.low, self.high, *(v for v in values if self.low <= v <= self.high)}
        return sorted({int(v) for v in inside} if self.integer else map(float, inside))

    def stops(self, current: Any = None) -> list[Any]:
        """Every position of the slider, with one for a `current` value that lies between two."""
        numbers = self.numbers()
        if current is not None and current not in self.specials and current not in numbers:
            numbers = sorted([*numbers, current])
        before, after = ([stop[0]] if stop else [] for stop in (self.before, self.after))
        return before + numbers + after

    def decode(self, text: str) -> Any:
        for value, label in self.specials.items():
            if text.lower() in (self.write(value), label):
                return value
        number = parse_number(text)
        if self.low <= number <= self.high and (number.is_integer() or not self.integer):
            return int(number) if self.integer else number
        kind = "a whole number" if self.integer else "a number"
        others = "".join(f", or {self.write(value)}" for value in self.specials)
        raise Unreadable(f"{kind} from {self.write(self.low)} to {self.write(self.high)}{others}")


def parse_number(text: str) -> float:
    """The number, or NaN, which fails every range check."""
    try:
        return float(text.replace("−", "-"))
    except ValueError:
        return math.nan


@dataclass(frozen=True, kw_only=True)
class Choice(Control):
    options: Mapping[Any, str] = field(default_factory=lambda: {False: "No", True: "Yes"})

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


def seed(key: str, label: str, what: str, **options: Any) -> Slider:
    help_text = f"Another seed gives {what}."
    return Slider(key, label, help_text, 0, low=0, high=99, integer=True, folded=True, **options)
