"""Solving A x = b as it is done by hand: the normal equations, and Newton's step."""

from collections.abc import Sequence

import numpy as np

from playground_core.explanation.arithmetic import Expression, number, total
from playground_core.explanation.calculation import Line, Step
from playground_core.formatting import show
from playground_core.validation.checks import Floats

# Larger determinants are not calculated by hand.
MAX_UNKNOWNS = 3


def vector_text(values: Sequence[float]) -> str:
    return f"({', '.join(map(show, values))})"


def matrix_text(A: Floats) -> str:
    return "[" + ", ".join(f"[{', '.join(map(show, row))}]" for row in A.tolist()) + "]"


def determinant(A: Sequence[Sequence[float]]) -> Expression:
    """The determinant, expanded along the first row."""
    if len(A) == 1:
        return number(A[0][0])
    terms = [
        number(entry) * determinant([[*row[:at], *row[at + 1 :]] for row in A[1:]])
        for at, entry in enumerate(A[0])
    ]
    return total([terms[0] - terms[1], *terms[2:]]) if len(terms) > 2 else terms[0] - terms[1]


def by_cramer(A: Floats, b: Floats, labels: Sequence[str], title: str) -> Step | None:
    """The step that solves A u = b, or None if it is too large or has no unique solution."""
    if len(b) > MAX_UNKNOWNS:
        return None
    whole = Line("determinant", determinant(A.tolist()))
    if not (np.isfinite(whole.value) and whole.value):
        return None
    lines = [whole]
    for at, label in enumerate(labels):
        swapped = A.copy()
        swapped[:, at] = b
        lines.append(Line(label, determinant(swapped.tolist()) / whole.value))
    remark = (
        "By Cramer's rule: replace an unknown's column by the right-hand side, and divide that "
        "determinant by the determinant of the matrix."
    )
    return Step(title, r"A\,u = v \;\Rightarrow\; u_j = \det A_j \,/ \det A", lines, remark=remark)


def agrees(found: Floats, real: Floats) -> bool:
    """Whether a calculation in the original units gives the solver's result, despite rounding."""
    return bool(np.allclose(found, real, 1e-7, 1e-10 * np.abs(real).max()))
