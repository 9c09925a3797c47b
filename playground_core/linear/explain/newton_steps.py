"""The sums of one step of Newton's method: the curvature, its equations and the move."""

import math
from itertools import combinations_with_replacement

import numpy as np

from playground_core.explanation.arithmetic import Expression, number
from playground_core.explanation.calculation import Line, Step
from playground_core.explanation.tabulate import SMALL_TABLE, row_total, table_of
from playground_core.formatting import show
from playground_core.linear.explain.cross_entropy import SURE, Place
from playground_core.linear.explain.descent_steps import weight_names
from playground_core.linear.explain.equations import MAX_UNKNOWNS, agrees, by_cramer
from playground_core.numerics.probabilities import sigmoid
from playground_core.validation.checks import Floats


def newton_steps(here: Place, real: Floats) -> tuple[list[Step], Floats]:
    """The solver's move is written as a plain Newton step whenever it is one."""
    steps, move = [], real - here.weights
    if here.weights.size <= MAX_UNKNOWNS and not here.model.objective_.l1:
        curvature, H = _curvature(here)
        steps, labels = [curvature], [f"Δ{here.label(*at)}" for at in here.shown]
        if solved := by_cramer(H, -here.gradient[0], labels, "Solve H Δ = −gradient"):
            plain = np.array([line.value for line in solved.lines[1:]])
            length = _length(plain, move[0], here.weights[0])
            if agrees(here.weights[0] + length * plain, real[0]):
                return [*steps, solved, _take(here, plain[None], length)], here.weights + (
                    length * plain
                )
    how = "to the bottom of the bowl that the gradient and the curvature H describe"
    if here.model.objective_.l1:
        how += ", with the L1 penalty's corners"
    remark = f"The solver finds each Δ: the move {how}, shortened or lengthened to lower the loss."
    return [*steps, _take(here, move, 1, remark)], here.weights + move


def _curvature(here: Place) -> tuple[Step, Floats]:
    design = np.column_stack([here.X, np.ones(len(here.X))])
    spread, size = sigmoid(here.z[0]) * sigmoid(-here.z[0]), design.shape[1]
    labels, H, lines = weight_names(here.names), np.zeros((size, size)), []
    if here.is_weighted:
        spread = spread * here.shares

    def entry(j: int, k: int) -> Expression:
        def term(i: int) -> Expression:
            P, is_plain = here.P[0, i], abs(here.z[0, i]) < SURE / 2 and not here.is_weighted
            found = number(P) * (number(1) - P) if is_plain else number(spread[i])
            for at in (j, k):
                found = found * design[i, at] if at < size - 1 else found
            return found

        added = row_total(spread * design[:, j] * design[:, k], term)
        mean, l2 = added if here.is_weighted else added / len(spread), here.model.objective_.l2
        return mean + l2 if l2 and j == k < size - 1 else mean

    for j, k in combinations_with_replacement(range(size), 2):
        lines.append(Line(f"H({labels[j]}, {labels[k]})", entry(j, k)))
        H[j, k] = H[k, j] = lines[-1].value
    formula = r"H_{jk} = \frac{1}{n} \sum P (1 - P) \, x_j x_k"
    remark = "H is symmetric." + " λ is added to it for each w." * bool(here.model.objective_.l2)
    if len(here.X) <= SMALL_TABLE:
        return Step("Find the curvature", formula, lines, remark=remark), H
    # Written out, the sums of a long table would fill the screen.
    table = table_of(("H", labels), *zip(labels, H.tolist(), strict=True))
    return Step("Find the curvature", formula, (), table, remark), H


def _length(plain: Floats, move: Floats, weights: Floats) -> float:
    """How many times the plain step the solver went."""
    if agrees(weights + plain, weights + move) or not math.isfinite(size := plain @ plain):
        return 1
    return float(f"{move @ plain / size:.10g}")


def _take(here: Place, move: Floats, length: float, remark: str = "") -> Step:
    def moved(at: tuple[int, int]) -> Expression:
        return number(here.weights[at]) + (move[at] if length == 1 else number(length) * move[at])

    if length != 1:
        reason = "overshoots" if length < 1 else "falls short"
        remark = f"The plain step {reason}, so the solver takes {show(length)} times it."
    lines = [Line(f"new {here.label(*at)}", moved(at)) for at in here.shown]
    formula = r"w \leftarrow w + " + ("" if length == 1 else r"t \, ") + r"\Delta"
    return Step("Take Newton's step", formula, lines, remark=remark)
