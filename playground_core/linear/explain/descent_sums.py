"""The sums of each step of gradient descent on the squared error."""

from playground_core import checks
from playground_core.arithmetic import number, show, total
from playground_core.checks import Array, Floats
from playground_core.linear.gradient_descent import Descent, GradientDescentRegressor
from playground_core.phrases import MOST_TERMS, short_total, shortening_remark
from playground_core.sums import Rerun, Sums, training_sums
from playground_core.working import Line, Names, Step, Working


@training_sums.register
def _descent(model: GradientDescentRegressor, X: Array, y: Array, names: Names) -> Sums:
    X, y = model.check_query(X), checks.check_values(y)
    if model.rows_per_step(len(X)) < len(X):
        return Sums.of()
    states = Rerun(lambda: model.descend(X, y))
    return Sums(
        range(1, model.n_iter_ + 1),
        lambda step: _step(states[step - 1], X, y, model.learning_rate, names),
    )


def _step(before: Descent, X: Floats, y: Floats, rate: float, names: Names) -> Working:
    n, w, b = len(X), before.coef, before.intercept
    errors, shown = X @ w + b - y, range(min(n, MOST_TERMS + 1))
    table = {
        "Row": [names.row(i) for i in shown],
        "y": y[: len(shown)].tolist(),
        "ŷ − y": [
            total([*(number(v) * x for v, x in zip(w, X[i], strict=True)), b]) - y[i] for i in shown
        ],
    }
    loss = Line("MSE", short_total(errors**2, lambda i: number(errors[i]) ** 2) / n)

    def slope(name: str, x: Floats) -> Line:
        added = short_total(errors * x, lambda i: number(errors[i]) * x[i])
        return Line(f"∂MSE/∂{name}", number(2) / n * added)

    labels = [*(f"w({feature})" for feature in names.features), "b"]
    slopes = [slope(label, x) for label, x in zip(labels, [*X.T, y * 0 + 1], strict=True)]
    moved = [
        Line(f"new {label}", number(old) - number(rate) * line.value)
        for label, old, line in zip(labels, [*w, b], slopes, strict=True)
    ]
    steps = [
        Step("Find each row's error", r"\hat y = w \cdot x + b", [loss], table),
        Step(
            "Find the gradient",
            r"\frac{2}{n} \sum_i (\hat y_i - y_i) \, x_i",
            slopes,
            remark=shortening_remark(n, "row"),
        ),
        Step("Step downhill", r"w \leftarrow w - \eta \, \nabla_w", moved),
    ]
    *coef, intercept = (line.value for line in moved)
    sentence = f"From an MSE of {show(loss.value)}, each coefficient moves against its slope."
    return Working(sentence, steps, reached={"coef_": coef, "intercept_": intercept})
