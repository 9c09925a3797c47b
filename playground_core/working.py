"""The working behind a prediction or a step of training, as data. Each family registers its own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import singledispatch
from typing import Any

from playground_core.arithmetic import Expression, show
from playground_core.checks import Array


@dataclass(frozen=True)
class Line:
    """label = sum = result"""

    label: str
    expression: Expression

    @property
    def value(self) -> float:
        return self.expression.value

    def __str__(self) -> str:
        parts = [self.label, self.expression.text(), show(self.value)]
        return " = ".join(dict.fromkeys(parts))


@dataclass(frozen=True)
class Step:
    """One stage of the working. Only `formula` is LaTeX, and it never holds the user's text.

    A cell of the table that is worked out is an `Expression`, which shows as its value.
    """

    title: str
    formula: str = ""
    lines: Sequence[Line] = ()
    table: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    remark: str = ""


@dataclass(frozen=True)
class Names:
    """What the user calls things."""

    features: Sequence[str]
    target: str = "y"
    # For each training row, its number in the user's table.
    rows: Sequence[int] | None = None
    # And its name, if the table gives it one.
    labels: Sequence[str] | None = None

    def row(self, index: int) -> int:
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
    nodes: Sequence[int] = ()


@dataclass(frozen=True)
class Working:
    """`prediction`, `probabilities` and `reached` are what the steps arrive at.

    They are never asked of the model, so that a test can hold the two equal.
    """

    sentence: str
    steps: Sequence[Step]
    prediction: Any = None
    probabilities: Sequence[float] | None = None
    evidence: Evidence = Evidence()
    # For a step of training: the model's attributes after it, by name or dotted path. A key may
    # also be a function of the model.
    reached: Mapping[Any, Any] = field(default_factory=dict)


@singledispatch
def explain(model: Any, row: Array, names: Names) -> Working:
    """How the fitted `model` arrives at its prediction for `row`, a 1-D array of its inputs."""
    raise ValueError(f"{type(model).__name__} can't show its working.")
