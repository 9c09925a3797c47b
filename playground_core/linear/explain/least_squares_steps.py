"""The calculation of the normal equations, and of the lasso's coordinate descent."""

from functools import partial
from itertools import combinations_with_replacement

import numpy as np

from playground_core.explanation.arithmetic import Expression, maximum, number
from playground_core.explanation.calculation import Explanation, Line, Names, Step
from playground_core.explanation.formulas import dot
from playground_core.explanation.phrases import sentences
from playground_core.explanation.tabulate import (
    MAX_COLUMNS,
    likewise,
    row_mean,
    row_numbers,
    row_products,
    row_total,
    rows_remark,
    shown_rows,
    table_of,
)
from playground_core.explanation.training_steps import TrainingSteps, explain_steps
from playground_core.formatting import show
from playground_core.linear.explain.descent_steps import new_weights, weight_names
from playground_core.linear.explain.equations import agrees, by_cramer, matrix_text, vector_text
from playground_core.linear.lasso import ElasticNet
from playground_core.linear.least_squares import (
    NOT_UNIQUE,
    LinearModel,
    LinearRegression,
    Ridge,
    centre,
)
from playground_core.numerics.linalg import soft_threshold
from playground_core.numerics.noise import without_noise
from playground_core.validation import checks
from playground_core.validation.checks import Array, Floats


@explain_steps.register
def _linear(
    model: LinearRegression | Ridge | ElasticNet, X: Array, y: Array, names: Names
) -> TrainingSteps:
    X, y = model.check_query(X), checks.check_values(y)
    if not model.penalties(len(y))[0]:
        return TrainingSteps.of(lambda: _normal_equations(model, X, y, names))
    first, last = (partial(_round, model, X, y, names, is_last) for is_last in (False, True))
    return TrainingSteps.of(first, last) if X.shape[1] > 1 else TrainingSteps.of(last)


def _normal_equations(model: LinearModel, X: Floats, y: Floats, names: Names) -> Explanation:
    n, alpha = len(y), model.penalties(len(y))[1] * len(y)
    features = names.features[:MAX_COLUMNS]
    columns, size = [np.ones(n), *X.T[:MAX_COLUMNS]], len(features) + 1
    heads, labels = ["1", *features], ["b", *weight_names(names)[: len(features)]]

    def added(j: int, values: Floats) -> Expression:
        return row_products(columns[j], values) if j else row_total(values, values.item)

    A, lines = np.zeros((size, size)), []
    for j, k in combinations_with_replacement(range(size), 2):
        name = f"Σ {heads[k]}" if j == 0 else f"Σ {heads[j]} · {heads[k]}"
        lines.append(Line(name, added(j, columns[k])) if k else Line("n", number(n)))
        A[j, k] = A[k, j] = lines[-1].value
    right = [
        Line(f"Σ {heads[j]} · {names.target}" if j else f"Σ {names.target}", added(j, y))
        for j in range(size)
    ]
    v, is_whole = np.array([line.value for line in right]), len(features) == X.shape[1]

    def matrix(name: str) -> str:
        return f"{name} = {matrix_text(A)}." if is_whole else ""

    others = likewise(len(features), X.shape[1], "feature")
    steps = [
        Step(
            "Multiply out XᵀX",
            r"(X^\top X)_{jk} = \sum_i x_{ij} \, x_{ik}",
            lines,
            remark=sentences(
                matrix("XᵀX"), "X starts with a column of 1s, for b.", others, rows_remark(n)
            ),
        ),
        Step(
            "Multiply out Xᵀy",
            r"(X^\top y)_j = \sum_i x_{ij} \, y_i",
            right,
            remark=f"Xᵀy = {vector_text(v.tolist())}." if is_whole else others,
        ),
    ]
    if alpha:
        raised = [
            Line(f"Σ {heads[j]} · {heads[j]} + α", number(A[j, j]) + alpha) for j in range(1, size)
        ]
        A[range(1, size), range(1, size)] = [line.value for line in raised]
        remark = sentences(matrix("XᵀX + αI"), "b is not penalised, so its entry gets no α.")
        steps.append(Step("Add αI", r"X^\top X + \alpha I", raised, remark=remark))

    title = "Solve (XᵀX + αI) (b, w) = Xᵀy" if alpha else "Solve XᵀX (b, w) = Xᵀy"
    solution = np.append(model.intercept_, model.coef_)
    solved = by_cramer(A, v, labels, title) if is_whole else None
    if solved and agrees(found := np.array([line.value for line in solved.lines[1:]]), solution):
        solution, results = found, solved.lines[1:]
    else:
        results = [
            Line(label, number(value)) for label, value in zip(labels, solution, strict=False)
        ]
        reason = "The solver factorises the standardised table, which keeps more digits."
        if NOT_UNIQUE in model.notes_:
            reason = "Many solutions fit equally well, and the solver takes a small one."
        solved = Step(title, lines=results, remark=sentences(reason, others))
    sentence = "The normal equations give " + (
        f"{new_weights(results)}." if is_whole else "every coefficient at once."
    )
    return Explanation(
        sentence,
        [*steps, solved],
        reached={"intercept_": solution[0], "coef_": solution[1:]},
        given=[Line("α", number(alpha)) if alpha else Line("n", number(n))],
    )


def _round(model: LinearModel, X: Floats, y: Floats, names: Names, is_last: bool) -> Explanation:
    """Coordinate descent: each weight in turn goes to its best value, given the others."""
    (n, width), labels = X.shape, weight_names(names)
    l1, l2 = model.penalties(n)[0] / 2, model.penalties(n)[1]
    target, target_mean = centre(y)
    centred, means = map(np.array, zip(*map(centre, X.T), strict=True))
    w = model.coef_.copy() if is_last else np.zeros(width)
    shown = range(min(width, MAX_COLUMNS))
    given = [Line(labels[j], number(w[j])) for j in shown if width > 1]
    given += [Line("λ₁", number(l1)), Line("λ₂", number(l2))] if l2 else [Line("λ₁", number(l1))]
    steps = [_centre_step(X, y, names)]

    residuals = target - w @ centred
    for j, x in enumerate(centred):
        left = residuals + w[j] * x
        if not x.any():
            w[j] = 0.0
        elif j in shown:
            steps.append(_coordinate_step(x, left, l1, l2, labels[j], names))
            w[j] = steps[-1].lines[-1].value
        else:
            w[j] = soft_threshold(x @ left / n, l1) / (x @ x / n + l2)
        residuals = left - w[j] * x
    if not is_last:
        sentence = "The first round starts from 0, and sets each coefficient in turn."
        return Explanation(sentence, steps, given=given)

    is_still = agrees(w, model.coef_)
    w = w if is_still else model.coef_
    intercept = Line("b", number(target_mean) - dot(w, means))
    remark = likewise(len(shown), width, "coefficient")
    steps.append(Step("Find b", r"b = \bar y - \sum_j w_j \bar x_j", [intercept], remark=remark))
    if width == 1:
        sentence = f"One round is enough: w = {show(w[0])} and b = {show(intercept.value)}."
    elif is_still:
        sentence = "Another round changes no coefficient, so the fit is the minimum."
    else:
        sentence = "The solver stopped short of the minimum, so another round still moves the fit."
    reached = {"coef_": w, "intercept_": intercept.value}
    return Explanation(sentence, steps, reached=reached, given=given)


def _centre_step(X: Floats, y: Floats, names: Names) -> Step:
    columns = [*zip(names.features[:MAX_COLUMNS], X.T, strict=False), (names.target, y)]
    lines = [Line(f"mean of {name}", row_mean(values)) for name, values in columns]
    remark = "From here on, x and y are measured from their means, so b drops out."
    return Step("Centre each column", "", lines, remark=sentences(remark, rows_remark(len(y))))


def _coordinate_step(
    x: Floats, left: Floats, l1: float, l2: float, label: str, names: Names
) -> Step:
    rows = shown_rows(len(x))
    x, left = (without_noise(values, np.abs(values).mean()) for values in (x, left))
    rho = Line(f"ρ for {label}", row_products(x, left) / len(x))
    size = Line(f"z for {label}", row_products(x, x) / len(x))
    excess = maximum(0, number(abs(rho.value)) - l1)
    best = (excess if rho.value >= 0 else -excess) / (number(size.value) + l2 if l2 else size.value)
    return Step(
        f"Set {label} to its best value",
        r"\begin{gathered} \rho = \tfrac{1}{n} \sum x \, r, \quad z = \tfrac{1}{n} \sum x^2 \\"
        r"w = \operatorname{sign}(\rho) \max(0, |\rho| - \lambda_1) \,/\, "
        + (r"(z + \lambda_2)" if l2 else "z")
        + r"\end{gathered}",
        [rho, size, Line(f"new {label}", best)],
        table_of(row_numbers(names, rows), ("x", x[rows].tolist()), ("r", left[rows].tolist())),
        "r is the residual without this feature. If |ρ| is below λ₁, the coefficient is exactly 0.",
    )
