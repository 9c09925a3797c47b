"""The calculation of each step of gradient descent on the squared error."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from playground_core.explanation.arithmetic import Expression, number, total
from playground_core.explanation.calculation import Explanation, Line, Names, Step
from playground_core.explanation.common_mistakes import CommonMistake
from playground_core.explanation.formulas import descent_update, dot
from playground_core.explanation.phrases import counted, listed, sentences
from playground_core.explanation.tabulate import (
    MAX_COLUMNS,
    likewise,
    row_numbers,
    row_products,
    row_total,
    rows_remark,
    shown_rows,
    table_of,
    values_of,
)
from playground_core.formatting import show
from playground_core.linear.explain.equations import vector_text
from playground_core.linear.gradient_descent import Descent, GradientDescentRegressor, gradient
from playground_core.numerics.noise import NOISE
from playground_core.validation import checks
from playground_core.validation.checks import Floats, Ints

# The mini-batches of an epoch that are written out in full.
MAX_BATCHES = 4


def weight_names(names: Names) -> list[str]:
    if len(names.features) == 1:
        return ["w", "b"]
    return [*(f"w({feature})" for feature in names.features), "b"]


def shown_weights(n_features: int) -> list[int]:
    """The first few coefficients, and the intercept, which is last."""
    return [*range(min(n_features, MAX_COLUMNS)), n_features]


def linear_score(weights: Floats, x: Floats) -> Expression:
    """w · x + b"""
    return dot(weights[:-1], x) + weights[-1]


def weighted_total(errors: Floats, X: Floats, at: int) -> Expression:
    """Σ error × x for a coefficient, and Σ error for the intercept."""
    return row_products(errors, X[:, at]) if at < X.shape[1] else row_total(errors, errors.item)


def new_weights(lines: Sequence[Line]) -> str:
    return listed(f"{line.label.removeprefix('new ')} = {show(line.value)}" for line in lines)


def descent_step(
    model: GradientDescentRegressor, X: Floats, y: Floats, names: Names, before: Descent, step: int
) -> Explanation:
    """The calculation of one step, or of one epoch of mini-batches, from the state `before`."""
    weights, rate = np.append(before.coef, before.intercept), model.learning_rate
    labels, size = weight_names(names), model.rows_per_step(len(X))
    given = [Line(labels[j], number(weights[j])) for j in shown_weights(X.shape[1])]
    if size == len(X):
        steps, weights = _one_batch(weights, X, y, np.arange(size), rate, names)
        slopes = vector_text([line.value for line in steps[1].lines])
        sentence = (
            f"Step {step:,}: the gradient is {slopes}, so {new_weights(steps[2].lines)}."
            if X.shape[1] <= MAX_COLUMNS
            else f"Step {step:,}: each coefficient moves against its gradient."
        )
    else:
        batches = np.split(_order(model, len(X), step), range(size, len(X), size))
        steps, weights = _one_epoch(weights, X, y, batches, rate, names)
        sentence = (
            f"Epoch {step:,} shuffles the rows, and takes a step on each of "
            f"{len(batches):,} batches."
        )
    reached = {"coef_": weights[:-1], "intercept_": weights[-1]}
    return Explanation(sentence, steps, reached=reached, given=[*given, Line("η", number(rate))])


def _order(model: GradientDescentRegressor, n_rows: int, step: int) -> Ints:
    """The order of the rows in epoch `step`."""
    rng = checks.make_rng(model.random_state)
    for _ in range(step - 1):
        rng.permutation(n_rows)
    return rng.permutation(n_rows)


def _stepped(weights: Floats, X: Floats, errors: Floats, rate: float) -> Floats:
    return weights - rate * np.append(*gradient(X, errors))


def _one_batch(
    weights: Floats, X: Floats, y: Floats, rows: Ints, rate: float, names: Names
) -> tuple[list[Step], Floats]:
    X, y, n = X[rows], y[rows], len(rows)
    shown, labels, chosen = shown_rows(n), weight_names(names), shown_weights(X.shape[1])
    predictions = [linear_score(weights, X[i]) for i in shown]
    differences = [number(predictions[i].value) - y[i] for i in shown]
    errors = X @ weights[:-1] + weights[-1] - y
    errors[shown] = values_of(differences)
    table = table_of(
        row_numbers(names, rows[shown]),
        *zip(names.features, X[shown].T.tolist(), strict=True) if X.shape[1] < 3 else (),
        (names.target, y[shown].tolist()),
        ("ŷ", predictions),
        ("ŷ − y", differences),
    )
    mse = row_total(errors**2, lambda i: number(errors[i]) ** 2) / n
    loss = Line("MSE", mse.with_mistake(CommonMistake.HALF_MSE, mse / 2))

    # Each error is a difference, so its rounding noise is that of y.
    noise = NOISE / 100 * float(np.abs(y).max() / (np.abs(errors).max() or 1))

    def slope(at: int) -> Line:
        added = weighted_total(errors, X, at)
        added = replace(added, noise=max(added.noise, noise))
        return Line(
            f"∂MSE/∂{labels[at]}",
            (number(2) / n * added).with_mistake(CommonMistake.HALF_MSE, added / n),
        )

    slopes = list(map(slope, chosen))
    moved = [
        Line(f"new {labels[at]}", descent_update(weights[at], rate, line.value))
        for at, line in zip(chosen, slopes, strict=True)
    ]
    after = _stepped(weights, X, errors, rate)
    after[chosen] = [line.value for line in moved]
    others = likewise(len(chosen), len(weights), "coefficient")
    steps = [
        Step(
            "Find each row's error, and the loss",
            r"\hat y = w \cdot x + b, \quad \text{MSE} = \frac{1}{n} \sum (\hat y - y)^2",
            [loss],
            table,
            rows_remark(n),
        ),
        Step(
            "Find the gradient",
            r"\frac{\partial \text{MSE}}{\partial w} = \frac{2}{n} \sum (\hat y - y) \, x",
            slopes,
            remark=sentences("For b, x is 1.", others),
        ),
        Step(
            "Update the weights",
            r"w \leftarrow w - \eta \, \frac{\partial \text{MSE}}{\partial w}",
            moved,
        ),
    ]
    return steps, after


def _one_epoch(
    weights: Floats, X: Floats, y: Floats, batches: list[Ints], rate: float, names: Names
) -> tuple[list[Step], Floats]:
    steps, in_full = [], len(batches) if len(batches) <= MAX_BATCHES else 1
    for count, rows in enumerate(batches[:in_full], 1):
        found, weights = _one_batch(weights, X, y, rows, rate, names)
        steps += [replace(step, title=f"Batch {count}: {step.title.lower()}") for step in found]
    if rest := batches[in_full:]:
        start = weights
        for rows in rest:
            errors = X[rows] @ weights[:-1] + weights[-1] - y[rows]
            weights = _stepped(weights, X[rows], errors, rate)
        labels, moves = weight_names(names), weights - start
        lines = [
            Line(f"{labels[j]} after the epoch", total([start[j], moves[j]]))
            for j in shown_weights(X.shape[1])
        ]
        title = f"Do the same for the other {counted(len(rest), 'batch', 'batches')}"
        steps.append(Step(title, lines=lines, remark="Their steps are added up as one number."))
    return steps, weights
