"""The calculation of a network's prediction: one row, layer by layer."""

from collections.abc import Sequence
from itertools import accumulate

from playground_core.explanation.arithmetic import maximum, number, tanh
from playground_core.explanation.calculation import Explanation, Line, Names, Step, explain
from playground_core.explanation.formulas import dot, posterior_step, sigmoid_of, sigmoid_step
from playground_core.explanation.phrases import listed, sentences, shortening_remark, top_percent
from playground_core.explanation.tabulate import likewise
from playground_core.formatting import show
from playground_core.neural.estimators import MLPClassifier, MLPRegressor
from playground_core.neural.mlp import MLP
from playground_core.neural.network import ACTIVATIONS, Layer
from playground_core.numerics.probabilities import TIE_TOLERANCE
from playground_core.validation.checks import Array, Floats

# A wider layer has its first units written out, and all of them in a table.
MAX_UNITS_IN_FULL = 4
MAX_UNITS_LISTED = 16
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


_ACTIVATIONS = {
    "relu": (r"\max(0, z)", lambda z: maximum(0, z)),
    "tanh": (r"\tanh z", tanh),
    "logistic": (r"\frac{1}{1 + e^{-z}}", sigmoid_of),
    "identity": ("z", number),
}


def unit_names(model: MLP) -> list[list[str]]:
    """Each hidden layer's units, numbered on from layer to layer."""
    sizes = list(map(len, model.intercepts_[:-1]))
    return [
        [f"h{first + at}".translate(_SUBSCRIPTS) for at in range(size)]
        for first, size in zip(accumulate(sizes, initial=1), sizes, strict=False)
    ]


def output_names(model: MLP) -> list[str]:
    if isinstance(model, MLPClassifier) and len(model.classes_) > 2:
        return list(map(str, model.classes_))
    return ["output"]


def in_full(units: int) -> range:
    return range(units if units <= MAX_UNITS_IN_FULL else 2)


def inputs_remark(count: int) -> str:
    remark = shortening_remark(count, "input")
    return remark.replace("The last term of each sum", "In each sum, the term before the bias")


def forward_pass(
    model: MLP, layers: list[Layer], x: Floats
) -> tuple[list[Step], list[Floats], list[Line]]:
    """The steps, each layer's inputs, and the weighted sums of the output layer, for one row."""
    (formula, activation), steps, values = _ACTIVATIONS[model.activation], [], [x]
    for depth, (units, (W, b)) in enumerate(zip(unit_names(model), layers, strict=False), 1):
        z = values[-1] @ W + b
        lines = []
        for j in in_full(len(units)):
            lines.append(Line(f"z of {units[j]}", dot(W[:, j], values[-1], b[j])))
            z[j] = lines[-1].value
            lines.append(Line(units[j], activation(z[j])))
        a = ACTIVATIONS[model.activation].f(z)
        table = layer_table(units, {"z": z, "activation": a})
        title = f"Hidden layer {depth}: weighted sum, then activation"
        formulas = rf"z = \sum_j w_j a_j + b, \qquad h = {formula}"
        steps.append(Step(title, formulas, lines, table, layer_remark(units, len(W))))
        values.append(a)
    W, b = layers[-1]
    sums = [
        Line(f"z of {name}", dot(W[:, k], values[-1], b[k]))
        for k, name in enumerate(output_names(model))
    ]
    remark = inputs_remark(len(W))
    steps.append(Step("Output layer: weighted sum", r"z = \sum_j w_j a_j + b", sums, {}, remark))
    return steps, values, sums


def layer_table(units: Sequence[str], columns: dict[str, Floats]) -> dict[str, Sequence[object]]:
    if len(units) <= MAX_UNITS_IN_FULL:
        return {}
    cells = {name: values[:MAX_UNITS_LISTED].tolist() for name, values in columns.items()}
    return {"Unit": units[:MAX_UNITS_LISTED], **cells}


def layer_remark(units: Sequence[str], n_inputs: int = 0) -> str:
    others = likewise(len(in_full(len(units))), len(units), "unit")
    return sentences(others, inputs_remark(n_inputs))


def probability_step(model: MLPClassifier, sums: list[Line]) -> tuple[Step, Floats]:
    if len(sums) > 1:
        return posterior_step(model.classes_, sums, ())
    z = sums[0].value
    return sigmoid_step(model.classes_, z if abs(z) >= TIE_TOLERANCE else 0.0)


@explain.register
def _classifier(model: MLPClassifier, row: Array, names: Names) -> Explanation:
    steps, _, sums = forward_pass(model, model.layers(), model.check_query([row])[0])
    last, probabilities = probability_step(model, sums)
    tied = model.classes_[probabilities == probabilities.max()]
    sentence = f"Predicted {tied[0]}, with a probability of {top_percent(probabilities)}."
    if len(tied) > 1:
        sentence = f"Predicted {tied[0]}: its tie with {listed(tied[1:])} goes to the first class."
    return Explanation(sentence, [*steps, last], tied[0], probabilities.tolist())


@explain.register
def _regressor(model: MLPRegressor, row: Array, names: Names) -> Explanation:
    steps, _, (answer,) = forward_pass(model, model.layers(), model.check_query([row])[0])
    if model.scale_target:
        unscaled = number(answer.value) * model.target_scale_ + model.target_mean_
        answer = Line(f"predicted {names.target}", unscaled)
        formula = r"\hat y = z \times \text{sd} + \text{mean}"
        steps.append(Step("Undo the scaling of the target", formula, [answer]))
    sentence = f"The predicted {names.target} is {show(answer.value)}, from one forward pass."
    return Explanation(sentence, steps, answer.value)
