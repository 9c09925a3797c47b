"""Given coefficients: a linear or logistic model with no table, asked about one point."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from playground_core.explanation.calculation import Names, explain
from playground_core.formatting import show as written
from playground_core.lab.catalogue.controls import Choice, Text
from playground_core.lab.catalogue.numerals import parse_number
from playground_core.lab.catalogue.places import LARGEST_WEIGHT
from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import axis, figure, line, markers
from playground_core.lab.figures.palette import ACCENT, INK, MUTED, STAR
from playground_core.lab.views import forms
from playground_core.lab.views.blocks import (
    Blocks,
    Box,
    Chart,
    explanation_steps,
    form,
    until_refused,
)
from playground_core.lab.views.context import Context
from playground_core.linear.given import given_logistic, given_regression, solve_for
from playground_core.numerics.probabilities import sigmoid
from playground_core.validation.checks import Floats
from playground_core.validation.refusal import Refusal

ID = "given"
_MODEL = Choice(
    "view.family",
    "Regression",
    "Logistic regression gives a probability, and linear regression a number.",
    "logistic",
    options={"logistic": "Logistic", "linear": "Linear"},
)
_COEFFICIENTS = Text(
    "view.coefficients",
    "Coefficients, with the intercept first",
    "The intercept β₀, and then β₁, β₂ and so on, with commas between them.",
    "−6, 0.05, 1",
)
_NAMES = Text("view.names", "Feature names", "A name for each feature, in order.", "hours, GPA")
_POINT = Text("view.point", "Point", "A value for each feature, in order.", "40, 3.5")
_GOALS = {
    "logistic": Text("view.goal", "To reach the probability", "Such as 0.5, or 50%.", "50%"),
    "linear": Text("view.goal", "To reach the prediction", "The value of y to solve for.", "0"),
}
_CLASSES = np.array(["no", "yes"])


def _items(typed: str) -> list[str]:
    """The items of a list. Commas separate them, unless semicolons leave commas for decimals."""
    parts = typed.strip("()[] ").split(";" if ";" in typed else ",")
    return [part.strip() for part in parts if part.strip()]


def _numbers(context: Context, control: Text) -> Floats:
    typed = context.chosen(control)
    items = [typed] if control in _GOALS.values() else _items(typed)
    # An exercise is often copied with its labels, as in "β0 = −6".
    found = np.array([parse_number(re.sub(".*=", "", item)) for item in items])
    for item, value in zip(items, found, strict=True):
        if not abs(value) <= LARGEST_WEIGHT:
            fault = f"“{text.shorten(item, 41)}” is not a number within ±1e50"
            raise Refusal(f"{control.label}: {fault}. Put commas between numbers.", control.key)
    return found


def _features(context: Context) -> list[str]:
    count = len(_items(context.chosen(_COEFFICIENTS))) - 1
    names = [text.shorten(name, 40) for name in _items(context.chosen(_NAMES))]
    return [names[at] if at < len(names) else f"x{at + 1}" for at in range(count)]


def _unknown(context: Context) -> Choice:
    options = dict(enumerate(_features(context), 1))
    help_text = "The feature to change, while the others keep the point's values."
    return Choice("view.solve", "Solve for", help_text, 1, options=options)


def controls(context: Context) -> Blocks:
    model = [context.option(control)[1] for control in (_MODEL, _COEFFICIENTS, _NAMES)]
    unknown = context.option(_unknown(context), kind="select")[1] if _features(context) else None
    goal = context.option(_GOALS[context.chosen(_MODEL)])[1]
    point = context.option(_POINT)[1]
    yield form(forms.heading("Model"), *model, forms.heading("Question"), point, unknown, goal)


@dataclass(frozen=True)
class _Question:
    weights: Floats
    point: Floats
    names: Names
    is_logistic: bool
    # The position of the feature to solve for.
    unknown: int

    @classmethod
    def of(cls, context: Context) -> "_Question":
        weights, point = _numbers(context, _COEFFICIENTS), _numbers(context, _POINT)
        if len(weights) < 2:
            raise Refusal("Give the intercept, a comma, and a coefficient for each feature.")
        if len(point) != len(weights) - 1:
            raise Refusal(
                f"The model has {text.count(len(weights) - 1, 'feature')}, and Point has "
                f"{text.count(len(point), 'value')}. Give one value for each feature, with commas "
                "between them, or with semicolons if your numbers have commas."
            )
        is_logistic, unknown = context.chosen(_MODEL) == "logistic", _unknown(context)
        names = Names(_features(context))
        return cls(weights, point, names, is_logistic, context.chosen(unknown) - 1)

    @property
    def model(self) -> Any:
        if self.is_logistic:
            return given_logistic(self.weights[None], _CLASSES, one_vs_rest=False)
        return given_regression(self.weights[None])

    @property
    def equation(self) -> str:
        pairs = zip(self.weights[1:], self.names.features, strict=True)
        terms = (f"{'−' if w < 0 else '+'} {written(abs(w), 12)} × {name}" for w, name in pairs)
        left = "log-odds z" if self.is_logistic else "ŷ"
        return f"{left} = {written(self.weights[0], 12)} {' '.join(terms)}"

    def along(self, values: Floats) -> Floats:
        """The probability or the prediction, with the unknown feature at each of those values."""
        X = np.tile(self.point, (len(values), 1))
        X[:, self.unknown] = values
        scores = self.weights[0] + X @ self.weights[1:]
        return sigmoid(scores) if self.is_logistic else scores

    def chart(self, solution: float) -> Chart:
        name, slope = self.names.features[self.unknown], abs(self.weights[1 + self.unknown])
        places = np.array([self.point[self.unknown], solution])
        # A sigmoid needs a few units of log-odds to show its shape.
        room = max(np.ptp(places) / 2, min((4 if self.is_logistic else 1) / slope, LARGEST_WEIGHT))
        xs, ys = np.linspace(places.min() - room, places.max() + room, 200), self.along(places)
        traces = [
            line(xs[[0, -1]], ys[[1, 1]], MUTED, 1.2, "dot"),
            line(xs, self.along(xs), INK, 2.4),
            markers(places[:1], ys[:1], STAR, "star", 18, "the point", edge=INK),
            markers(places[1:], ys[1:], ACCENT, size=11, name="the solution"),
        ]
        up = axis("P(yes)", range=[-0.04, 1.04]) if self.is_logistic else axis("ŷ")
        summary = f"The prediction against {name}, with the point and the solution marked."
        return Chart("given", figure(traces, axis(name), up), summary, 240)


def _solution(context: Context, asked: _Question) -> Blocks:
    yield text.title(f"Solving for {asked.names.features[asked.unknown]}")
    (goal,) = _numbers(context, _GOALS[context.chosen(_MODEL)])
    found = solve_for(asked.model, asked.point, asked.unknown, goal, asked.names)
    yield text.notice(found.sentence, "info")
    yield from explanation_steps(found.steps)
    yield asked.chart(found.prediction)


def show(context: Context, recipe: Recipe, dataset: Dataset | None) -> Blocks:
    asked = _Question.of(context)
    how = "Type a model's coefficients and a point. This needs no table."
    yield text.stack(text.paragraph(how), text.calculation(asked.equation))
    found = explain(asked.model, asked.point, asked.names)
    top = text.stack(text.title("The prediction at the point"), text.notice(found.sentence, "info"))
    prediction = Box("blocks", [top, *explanation_steps(found.steps)])
    yield Box("halves", [prediction, Box("blocks", list(until_refused(_solution(context, asked))))])
