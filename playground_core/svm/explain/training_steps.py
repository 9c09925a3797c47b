"""The calculation of each step of an SVM's solver: the update, the slacks and the objective."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from playground_core.explanation.arithmetic import Expression, absolute, maximum, number
from playground_core.explanation.calculation import Explanation, Line, Names, Step
from playground_core.explanation.formulas import dot, squared_length
from playground_core.explanation.phrases import sentences
from playground_core.explanation.tabulate import (
    MAX_COLUMNS,
    likewise,
    row_numbers,
    row_products,
    row_total,
    rows_remark,
    shown_rows,
    table_of,
)
from playground_core.formatting import show
from playground_core.numerics.noise import without_noise
from playground_core.svm.estimators import SVC, SVR
from playground_core.svm.problem import DualSolution, Machine, Problem
from playground_core.validation.checks import Array


class Moment(NamedTuple):
    """One pair's machine after a step, and the solver's states before and after that step."""

    problem: Problem
    machine: Machine
    # Both are None once this pair's solver has finished, and `before` is None at the start.
    before: DualSolution | None = None
    after: DualSolution | None = None


def svm_step(
    model: SVC | SVR, targets: Array, names: Names, moments: list[Moment], step: int
) -> Explanation:
    """The calculation of one step, for each pair of classes that is in `moments`."""
    steps, given, reached, n_pairs = [], [], {}, len(model.machines_)
    for index, (problem, machine, before, after) in enumerate(moments):
        own = _objective_steps(model, problem, machine, targets[problem.rows], names)
        if before and after and after.move == "Pair":
            own.insert(0, _pair_step(problem, before, after, names))
        reached[lambda model, at=index: model.machines_[at].objective] = own[-1].lines[-1].value
        pair = ""
        if isinstance(model, SVC) and problem.pair and n_pairs > 1:
            pair = "{} against {}: ".format(*model.classes_[list(problem.pair)])
        steps += [replace(one, title=pair + one.title) for one in own]
        given += [
            Line(pair + name, number(v)) for name, v in _numbers(model, problem, machine, names)
        ]
    sentence = f"After step {step:,}, ½‖w‖² + C Σξ = {show(sum(reached.values()))}."
    if n_pairs > 1:
        others = likewise(len(moments), n_pairs, "pair")
        sentence = sentences(f"Step {step:,}: each pair of classes has its own SVM.", others)
    return Explanation(sentence, steps, reached=reached, given=given)


def _is_hard(model: SVC | SVR, problem: Problem) -> bool:
    return bool(np.isinf(model.C) and problem.C[0] > 1e6)


def _numbers(
    model: SVC | SVR, problem: Problem, machine: Machine, names: Names
) -> Iterator[tuple[str, float]]:
    if machine.kernel.name == "linear" and machine.w is not None:
        for feature, weight in zip(names.features[:MAX_COLUMNS], machine.w, strict=False):
            yield "w" if len(machine.w) == 1 else f"w({feature})", weight
    yield "b", machine.bias
    if not np.ptp(problem.C):
        yield "C", model.C if _is_hard(model, problem) and machine.converged else problem.C[0]
    if isinstance(model, SVR):
        yield "ε", model.epsilon


def _pair_step(problem: Problem, before: DualSolution, after: DualSolution, names: Names) -> Step:
    i, j = after.moved
    rows = [i % len(problem.X), j % len(problem.X)]
    K = problem.kernel(problem.X[rows], problem.X[rows])
    violation = Line("violation", number(before.residuals[i]) - before.residuals[j])
    curvature = Line("curvature", number(K[0, 0]) + K[1, 1] - number(2) * K[0, 1])
    best = Line("best step t", number(violation.value) / curvature.value)
    room = min(problem.high[i] - before.a[i], before.a[j] - problem.low[j])
    step = min(best.value, room) if curvature.value > 0 else room
    lines = [violation, curvature, best]
    for variable, row, way in zip((i, j), rows, (1, -1), strict=True):
        alpha = number(abs(before.a[variable]))
        moved = alpha + step if way * problem.signs[variable] > 0 else alpha - step
        lines.append(Line(f"new α of row {names.row(problem.rows[row])}", moved))
    return Step(
        "Move two α together",
        r"t = \frac{r_i - r_j}{K_{ii} + K_{jj} - 2 K_{ij}}",
        lines,
        remark=sentences(
            "r is the b at which a row would lie on the edge of the margin.",
            "Each α must stay between 0 and C, so t stops where one reaches its bound."
            if step == room
            else "",
        ),
    )


def _objective_steps(
    model: SVC | SVR, problem: Problem, machine: Machine, targets: Array, names: Names
) -> list[Step]:
    X, kernel, rows = problem.X, problem.kernel, shown_rows(len(problem.X))
    support = np.searchsorted(problem.rows, machine.rows)
    vectors, dual, w = X[support], machine.dual, machine.w
    sums = kernel.weighted_sums(X, vectors, dual) if w is None else kernel.features(X) @ w
    f = sums + machine.bias

    def score(i: int) -> Expression:
        if w is not None:
            return dot(w, kernel.features(X[[i]])[0]) + machine.bias
        return dot(dual, kernel(X[[i]], vectors)[0] if len(dual) else dual) + machine.bias

    if isinstance(model, SVC):
        y = problem.signs
        shortfall, formula = 1 - y * f, r"\xi = \max(0, \; 1 - y \, f(x))"
        written = [number(1) - number(int(y[i])) * f[i] for i in rows]
    else:
        y = targets
        shortfall = np.abs(y - f) - model.epsilon
        formula = r"\xi = \max(0, \; |y - f(x)| - \varepsilon)"
        written = [absolute(number(y[i]) - f[i]) - model.epsilon for i in rows]
    C, alpha = problem.C[: len(X)], np.zeros(len(X))
    alpha[support] = machine.alpha
    # As the solver has it: once solved, only a row whose α is C can have slack.
    tolerated = machine.converged & (alpha < C) & (shortfall > 0)
    slack = np.where(tolerated, 0.0, np.maximum(without_noise(shortfall, y), 0))
    table = table_of(
        row_numbers(names, problem.rows[rows]),
        ("y", y[rows].tolist()),
        ("α", alpha[rows].tolist()),
        ("f(x)", map(score, rows)),
        ("Slack ξ", [number(0) if tolerated[i] else maximum(0, written[i]) for i in rows]),
    )
    if w is None:
        squared = dot(dual, sums[support])
        scoring = r"f(x) = \sum_j \alpha_j y_j K(x_j, x) + b"
    else:
        squared = squared_length(w)
        scoring = r"f(x) = w \cdot " + ("x" if kernel.name == "linear" else r"\varphi(x)") + " + b"
    lines = [Line("½‖w‖²", number(0.5) * squared)]
    if np.ptp(C):
        lines.append(Line("Σ C ξ", row_products(C, slack)))
        cost = number(lines[-1].value)
    else:
        lines.append(Line("Σξ", row_total(slack, slack.item)))
        has_no_cost = _is_hard(model, problem) and not slack.any()
        cost = number(0) if has_no_cost else number(C[0]) * lines[-1].value
    lines.append(Line("½‖w‖² + C Σξ", number(lines[0].value) + cost))
    second = model.classes_[problem.pair[1]] if isinstance(model, SVC) and problem.pair else None
    is_rounded = (shortfall[tolerated] > 1e-9).any()
    remark = sentences(
        "" if second is None else f"y is 1 for {second}, and otherwise −1.",
        "A slack within the solver's tolerance counts as 0." if is_rounded else "",
        rows_remark(len(X)),
    )
    return [
        Step(
            "Find each row's slack",
            rf"\begin{{gathered}} {scoring} \\ {formula} \end{{gathered}}",
            table=table,
            remark=remark,
        ),
        Step(
            "Add up the objective",
            r"\tfrac{1}{2} \lVert w \rVert^2 + C \sum_i \xi_i",
            lines,
            remark="With this kernel, ‖w‖² = Σ α y (f(x) − b)." if w is None else "",
        ),
    ]
