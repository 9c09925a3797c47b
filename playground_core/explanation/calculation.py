"""The calculation of a prediction or of a training step, as data. Each family registers its own."""

import html
import numbers
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import singledispatch
from typing import Any

from playground_core.explanation.arithmetic import Expression
from playground_core.formatting import SHOWN_DIGITS, show_result
from playground_core.validation.checks import Array


@dataclass(frozen=True)
class Line:
    """One line of a calculation, which prints as "label = expression = result"."""

    label: str
    expression: Expression
    digits: int = SHOWN_DIGITS

    @property
    def value(self) -> float:
        return self.expression.value

    def __str__(self) -> str:
        written = self.expression.text(self.expression.digits_needed(self.digits))
        result = show_result(self.value, self.digits)
        parts = [self.label, written if self.expression.operands else result, result]
        return " = ".join(dict.fromkeys(parts))


@dataclass(frozen=True)
class Step:
    """One step of a calculation. Only `formula` is LaTeX, and it never holds the user's text.

    A calculated cell of the table is an `Expression`, which shows as its value.
    """

    title: str
    formula: str = ""
    lines: Sequence[Line] = ()
    table: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    remark: str = ""


@dataclass(frozen=True)
class Names:
    """The user's names for the features, the target and the rows."""

    features: Sequence[str]
    target: str = "y"
    # For each training row, its number in the user's table.
    rows: Sequence[int] | None = None
    # For each training row, its name, if the table gives it one.
    labels: Sequence[str] | None = None
    # The names of a transformer's output columns.
    outputs: Sequence[str] = ()

    def row(self, index: Any) -> int:
        return int(index + 1 if self.rows is None else self.rows[index])

    def label(self, index: int) -> str:
        return str(self.row(index) if self.labels is None else self.labels[index])


@dataclass(frozen=True)
class Evidence:
    """What decided the prediction, for the plot to mark. Points are in the model's own units."""

    rows: Sequence[int] = ()
    points: Array | None = None
    # The metric and the distance within which rows counted.
    ball: tuple[str, float] | None = None
    # The path through a tree and, if missing values split the row, the leaves with most weight.
    nodes: Sequence[int] = ()
    ends: Sequence[int] = ()


@dataclass(frozen=True)
class Explanation:
    """A whole calculation. `prediction`, `probabilities` and `reached` are its results.

    They come from the steps and not from the model, so that a test can compare the two.
    """

    sentence: str
    steps: Sequence[Step]
    prediction: Any = None
    probabilities: Sequence[float] | None = None
    evidence: Evidence = Evidence()
    # For a step of training: the model's attributes after it, by name or dotted path. A key may
    # also be a function of the model.
    reached: Mapping[Any, Any] = field(default_factory=dict)
    # The model's numbers that a student needs, besides the table, to do the calculation.
    given: Sequence[Line] = ()

    @property
    def given_text(self) -> str:
        return f"Given: {', '.join(map(str, self.given))}." if self.given else ""

    def __str__(self) -> str:
        lines = [self.sentence, *filter(None, [self.given_text])]
        for count, step in enumerate(self.steps, 1):
            body = [*aligned(step.table), *map(str, step.lines), *filter(None, [step.remark])]
            lines += ["", f"{count}. {step.title}", *(f"   {line}" for line in body)]
        return "\n".join(lines)

    __repr__ = __str__

    def _repr_html_(self) -> str:
        parts = [_tag("p", self.sentence), _tag("p", self.given_text)]
        for count, step in enumerate(self.steps, 1):
            parts.append(_tag("h4", f"{count}. {step.title}"))
            parts.append(f"<p>$${html.escape(step.formula)}$$</p>" if step.formula else "")
            if step.table:
                head, *body = _rows(step.table)
                rows = ["".join(_tag("th", cell) or "<th></th>" for cell in head)]
                rows += ["".join(_tag("td", cell) or "<td></td>" for cell in row) for row in body]
                parts.append(f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>")
            parts += [*(_tag("div", str(line)) for line in step.lines), _tag("p", step.remark)]
        return f"<div>{''.join(parts)}</div>"


def cell_text(cell: Any, digits: int = SHOWN_DIGITS) -> str:
    if isinstance(cell, Expression):
        return show_result(cell.value, digits)
    if isinstance(cell, numbers.Real) and not isinstance(cell, numbers.Integral):
        return show_result(float(cell), digits)
    return "" if cell is None else str(cell)


def _rows(table: Mapping[str, Sequence[Any]]) -> list[tuple[str, ...]]:
    return list(
        zip(*([name, *map(cell_text, cells)] for name, cells in table.items()), strict=True)
    )


def aligned(table: Mapping[str, Sequence[Any]]) -> Iterator[str]:
    """The table as lines of plain text."""
    rows = _rows(table)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _tag(name: str, text: str) -> str:
    # A notebook typesets what lies between two of these, unless each is in an element of its own.
    safe = re.sub(r"[$\\]", r"<span>\g<0></span>", html.escape(text))
    return f"<{name}>{safe}</{name}>" if text else ""


@singledispatch
def explain(model: Any, row: Array, names: Names) -> Explanation:
    """How the fitted `model` arrives at its prediction for `row`, a 1-D array of its inputs."""
    raise ValueError(f"{type(model).__name__} can't show the calculation of a prediction.")


def has_explanation(model_class: type) -> bool:
    return explain.dispatch(model_class) is not explain.dispatch(object)
