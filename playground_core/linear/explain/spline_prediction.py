"""The calculation of a regression spline's prediction: the basis, each curve and their sum."""

from collections.abc import Iterator

import numpy as np

from playground_core.explanation.arithmetic import number, total
from playground_core.explanation.calculation import Explanation, Line, Names, Step, explain
from playground_core.explanation.phrases import largest, listed, sentences
from playground_core.explanation.tabulate import MAX_COLUMNS
from playground_core.formatting import show
from playground_core.linear.splines import SplineRegressor
from playground_core.preprocessing.splines import b_splines
from playground_core.validation.checks import Array, Floats

_RECURSION = (
    r"\begin{aligned} B_{i,d} = {} & \frac{x - t_i}{t_{i+d} - t_i} B_{i,d-1} \\"
    r" & + \frac{t_{i+d+1} - x}{t_{i+d+1} - t_{i+1}} B_{i+1,d-1} \end{aligned}"
)
_BEYOND = {
    "constant": "The point is beyond the knots, so the nearest end takes its place.",
    "linear": "The point is beyond the knots, where each function goes on along its tangent.",
    "continue": "The point is beyond the knots, where the last polynomial piece goes on.",
}


@explain.register
def _splines(model: SplineRegressor, row: Array, names: Names) -> Explanation:
    x = model.check_query([row])[0]
    bases = [model.basis(x[[j]], j)[:, 0] for j in range(len(x))]
    curves = [
        Line(f"f({name})", total(number(w[i]) * B[i] for i in np.flatnonzero(B)))
        for name, w, B in zip(names.features, model.weights_, bases, strict=True)
    ]
    values = np.array([curve.value for curve in curves])
    shown, rest = largest(values)
    lines = [curves[j] for j in shown]
    if len(rest):
        lines.append(Line(f"the other {len(rest):,} curves", number(float(values[rest].sum()))))
    terms = [*(line.value for line in lines), model.intercept_]
    result = Line(f"predicted {names.target}", total(terms))

    steps, curved = [], [j for j in shown if model.is_curved_[j]][:MAX_COLUMNS]
    if curved:
        steps.append(_basis_step(model, x, curved[0], names))
    for j in curved:
        table = {"i": range(1, len(bases[j]) + 1), "B": bases[j], "w": model.weights_[j]}
        steps.append(Step(f"The basis of {names.features[j]}, and its weights", table=table))
    straight = "A feature with only two values has one basis function, which goes from 0 to 1."
    steps += [
        Step(
            "Add each feature's weighted basis functions",
            r"f(x) = \sum_i w_i B_i(x)",
            lines,
            remark="" if model.is_curved_.all() else straight,
        ),
        Step("Add the curves and the intercept", r"\hat y = \sum_j f_j(x_j) + b", [result]),
    ]
    sentence = (
        f"The predicted {names.target} is {show(result.value)}: the height of each feature's "
        f"curve, plus the intercept of {show(model.intercept_)}."
    )
    return Explanation(sentence, steps, result.value, given=[Line("b", number(model.intercept_))])


def _basis_step(model: SplineRegressor, row: Floats, feature: int, names: Names) -> Step:
    t, degree, x = model.splines_.knots_[feature], model.degree, row[feature]
    inside = float(np.clip(x, t[degree], t[-degree - 1]))
    place = x if model.extrapolation == "continue" else inside
    first = int(b_splines(np.array([place]), t, degree)[0].argmax())
    is_tangent = x != inside and model.extrapolation == "linear"
    remark = sentences(
        f"The knots t, with {degree} added beyond each end, are {listed(map(show, t))}.",
        "At degree 0, only the function that starts at the knot before the point is 1.",
        _BEYOND[model.extrapolation] if x != inside else "",
    )
    lines = [] if is_tangent else list(_recursion(place, t, degree, first))
    return Step(f"Build the B-splines of {names.features[feature]}", _RECURSION, lines, {}, remark)


def _recursion(x: float, t: Floats, degree: int, first: int) -> Iterator[Line]:
    """A line for each B-spline that is not 0 at x, from degree 1 up."""
    lower = {first: 1.0}
    for d in range(1, degree + 1):
        lines = {}
        for i in range(first - d, first + 1):
            terms = []
            if i in lower:
                terms.append((number(x) - t[i]) / (number(t[i + d]) - t[i]) * lower[i])
            if i + 1 in lower:
                end = number(t[i + d + 1])
                terms.append((end - x) / (end - t[i + 1]) * lower[i + 1])
            lines[i] = Line(f"B({i + 1}, degree {d})", total(terms))
        yield from lines.values()
        lower = {i: line.value for i, line in lines.items()}
