"""The calculation of one step of a network's training: forward, backward and the update."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from playground_core.explanation.arithmetic import Expression, exp, ln, number, sqrt
from playground_core.explanation.calculation import Explanation, Line, Names, Step
from playground_core.explanation.common_mistakes import CommonMistake
from playground_core.explanation.formulas import descent_update, dot
from playground_core.explanation.phrases import counted, sentences, short_total, shortening_remark
from playground_core.explanation.tabulate import likewise
from playground_core.formatting import show
from playground_core.neural.estimators import MLPClassifier, MLPRegressor
from playground_core.neural.explain.forward_pass import (
    forward_pass,
    in_full,
    layer_remark,
    layer_table,
    output_names,
    probability_step,
    unit_names,
)
from playground_core.neural.mlp import MLP
from playground_core.neural.network import Layer, Network, Update, flat, forward
from playground_core.neural.optimisers import BETA_1, BETA_2, EPSILON, SGD, Adam, Momenta
from playground_core.validation.checks import Floats

# A larger network has one weight of each layer written out, and a bias.
MAX_WEIGHTS_IN_FULL = 13
_SLOPES = {
    "relu": (r"[h > 0]", lambda h: number(float(h > 0))),
    "tanh": (r"(1 - h^2)", lambda h: number(1) - number(h) ** 2),
    "logistic": (r"h (1 - h)", lambda h: number(h) * (number(1) - h)),
    "identity": ("1", lambda h: number(1)),
}


class Weight(NamedTuple):
    """One weight. `source` is None for a bias, and `at` is its index among all the weights."""

    label: str
    layer: int
    source: int | None
    unit: int
    at: int


def network_step(
    model: MLP, before: Update, X: Floats, Y: Floats, names: Names, row: int
) -> Explanation:
    """The calculation of one step on the batch (X, Y), whose first row is numbered `row`."""
    network = model.network(Y)
    layers = network.layers(before.weights)
    steps, first_values, sums = forward_pass(model, layers, X[0])
    steps = [replace(step, title=f"Forward, row {row}. {step.title}") for step in steps]
    output_steps, delta = _output_error(model, sums, Y[0])
    steps += [*output_steps, *_hidden_errors(model, network, layers, first_values, delta)]

    weights = _chosen_weights(model, network, names)
    values, deltas = _all_rows(network, layers, X, Y)
    slopes = [_slope(w, values, deltas, model.alpha, before.weights[w.at]) for w in weights]
    remark = sentences(
        f"Each of the {len(X):,} rows gives one term, as row {row} did." if len(X) > 1 else "",
        shortening_remark(len(X), "row").replace("each sum", "each sum over rows"),
        likewise(len(weights), len(before.weights), "weight"),
    )
    penalty = r" + \alpha w" if model.alpha else ""
    formula = rf"g = \frac{{1}}{{n}} \Big( \sum_{{\text{{rows}}}} a \, \delta{penalty} \Big)"
    title = "Find each weight's gradient: its input times its unit's δ"
    steps.append(Step(title, formula, slopes, remark=remark))

    optimiser = model.optimiser()
    last, moved = (
        _adam(optimiser, before, weights, slopes)
        if isinstance(optimiser, Adam)
        else _descent(optimiser, before, weights, slopes)
    )
    places = [weight.at for weight in weights]
    sentence = f"backpropagation on {counted(len(X), 'row')} gives an update for every weight."
    reached = {lambda fitted: flat(fitted.layers())[places]: moved}
    in_order = sorted(weights, key=lambda weight: weight.layer)
    given = [Line("η", number(optimiser.rate))]
    if model.alpha:
        given.append(Line("α", number(model.alpha)))
    given += [Line(weight.label, number(before.weights[weight.at])) for weight in in_order]
    return Explanation(sentence, [*steps, last], reached=reached, given=given)


def _output_error(model: MLP, sums: list[Line], y: Floats) -> tuple[list[Step], Floats]:
    steps, remark, z = [], "", np.array([line.value for line in sums])
    if isinstance(model, MLPClassifier):
        step, probabilities = probability_step(model, sums)
        steps, answers = [step], probabilities[-len(y) :]
        truth = int(y.argmax() if len(y) > 1 else y[0])
        loss, formula = -ln(probabilities[truth]), r"L = -\ln P(\text{its class})"
        if not probabilities[truth]:  # Too small for a float.
            loss = ln(number(1) + exp(-abs(z[0]))) + abs(z[0]) if len(y) == 1 else loss
        ones = f"class {model.classes_[1]}" if len(y) == 1 else "the row's own class"
        remark = f"The row's class is {model.classes_[truth]}. y is 1 for {ones}, and otherwise 0."
    else:
        assert isinstance(model, MLPRegressor)
        answers, formula = z, r"L = \tfrac{1}{2} (\hat y - y)^2"
        loss = (number(z[0]) - y[0]) ** 2 / 2
        if model.scale_target:
            mean, sd = show(model.target_mean_), show(model.target_scale_)
            remark = f"y is the target's z-score, with mean {mean} and standard deviation {sd}."
    errors = [
        Line(
            f"δ of {name}",
            (number(answer) - wanted).with_mistake(CommonMistake.SIGN, wanted - answer),
        )
        for name, answer, wanted in zip(output_names(model), answers, y, strict=True)
    ]
    formula += r", \qquad \delta = \frac{\partial L}{\partial z} = \hat y - y"
    lines = [Line("loss", loss), *errors]
    steps.append(Step("Backward: the output's error", formula, lines, remark=remark))
    return steps, np.array([line.value for line in errors])


def _hidden_errors(
    model: MLP, network: Network, layers: list[Layer], values: list[Floats], above: Floats
) -> list[Step]:
    (formula, slope), steps = _SLOPES[model.activation], []
    for depth, units in reversed(list(enumerate(unit_names(model), 1))):
        W, h = layers[depth][0], values[depth]
        delta = (W @ above) * network.activation.slope(h)
        lines = [
            Line(f"δ of {units[j]}", dot(W[j], above) * slope(h[j])) for j in in_full(len(units))
        ]
        steps.append(
            Step(
                f"Backward: hidden layer {depth}",
                rf"\delta = \Big( \sum_k w_k \, \delta_k \Big) \times {formula}",
                lines,
                layer_table(units, {"δ": delta}),
                sentences(layer_remark(units), shortening_remark(len(above), "unit")),
            )
        )
        above = delta
    return steps


def _all_rows(
    network: Network, layers: list[Layer], X: Floats, Y: Floats
) -> tuple[list[Floats], list[Floats]]:
    """Each layer's inputs and its δ, shaped (rows, units)."""
    values = forward(layers, X, network.activation)
    deltas = [network.output.predict(values[-1]) - Y]
    for (W, _), h in zip(layers[:0:-1], values[-2:0:-1], strict=True):
        deltas.insert(0, (deltas[0] @ W.T) * network.activation.slope(h))
    return values, deltas


def _chosen_weights(model: MLP, network: Network, names: Names) -> list[Weight]:
    """The weights to write out, from the output layer back to the first."""
    units = [list(names.features), *unit_names(model), output_names(model)]
    places = network.layers(np.arange(len(flat(model.layers())), dtype=float))
    is_small, chosen = places[-1][1][-1] < MAX_WEIGHTS_IN_FULL, []
    for layer, (W, b) in reversed(list(enumerate(places))):
        for k, unit in enumerate(units[layer + 1][: None if is_small else 1]):
            for j, source in enumerate(units[layer][: None if is_small else 1]):
                chosen.append(Weight(f"w({source} → {unit})", layer, j, k, int(W[j, k])))
            if is_small or layer == len(places) - 1:
                chosen.append(Weight(f"b({unit})", layer, None, k, int(b[k])))
    return chosen


def _slope(
    weight: Weight, values: list[Floats], deltas: list[Floats], alpha: float, now: float
) -> Line:
    delta = deltas[weight.layer][:, weight.unit]
    if weight.source is None:
        added = short_total(delta, lambda i: delta[i])
    else:
        added = dot(values[weight.layer][:, weight.source], delta)
        added = added + number(alpha) * now if alpha else added
    return Line(f"g of {weight.label}", added / len(delta) if len(delta) > 1 else added)


def _past(momenta: Momenta, at: int) -> tuple[float, float]:
    m, v = (float(kept[at]) if isinstance(kept, np.ndarray) else kept for kept in momenta[1:])
    return m, v


def _descent(
    sgd: SGD, before: Update, weights: list[Weight], slopes: list[Line]
) -> tuple[Step, list[float]]:
    lines, moved = [], []
    for weight, slope in zip(weights, slopes, strict=True):
        now, move = number(before.weights[weight.at]), number(sgd.rate) * slope.value
        new = descent_update(now.value, sgd.rate, slope.value)
        if sgd.momentum:
            past = _past(before.momenta, weight.at)[1]
            lines.append(Line(f"v of {weight.label}", number(sgd.momentum) * past - move))
            v = lines[-1].value
            new = now + number(sgd.momentum) * v - move if sgd.nesterov else now + v
        lines.append(Line(f"new {weight.label}", new))
        moved.append(new.value)
    formula = r"w \leftarrow w - \eta \, g"
    if sgd.momentum:
        change = r"\mu v - \eta \, g" if sgd.nesterov else "v"
        formula = rf"v \leftarrow \mu v - \eta \, g, \qquad w \leftarrow w + {change}"
    return Step("Update the weights", formula, lines), moved


def _adam(
    adam: Adam, before: Update, weights: list[Weight], slopes: list[Line]
) -> tuple[Step, list[float]]:
    t = before.momenta.t + 1
    corrected = sqrt(number(1) - number(BETA_2) ** t) / (number(1) - number(BETA_1) ** t)
    rate = Line("ηₜ", number(adam.rate) * corrected)
    lines, moved = [rate], []
    for weight, slope in zip(weights, slopes, strict=True):
        (past_m, past_v), g = _past(before.momenta, weight.at), number(slope.value)
        m = Line(f"m of {weight.label}", number(BETA_1) * past_m + _rest(BETA_1) * g)
        v = Line(f"v of {weight.label}", number(BETA_2) * past_v + _rest(BETA_2) * g**2)
        change = number(rate.value) * m.value / (sqrt(v.value) + EPSILON)
        lines += [m, v, Line(f"new {weight.label}", number(before.weights[weight.at]) - change)]
        moved.append(lines[-1].value)
    formula = r"w \leftarrow w - \eta_t \, \frac{m}{\sqrt{v} + \varepsilon}"
    remark = (
        "m and v are running means of g and g². They start at 0, and ηₜ corrects for that. "
        "Choose gradient descent to see the textbook's plain step."
    )
    return Step("Take Adam's step", formula, lines, remark=remark), moved


def _rest(share: float) -> Expression:
    return number(round(1 - share, 12))
