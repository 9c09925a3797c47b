"""Sequential minimal optimisation, with the pair chosen as in Fan, Chen and Lin (2005)."""

from collections.abc import Iterator

import numpy as np

from playground_core.svm.fast import Bounds, KernelCache, NewtonSteps
from playground_core.svm.problem import DualSolution, Problem


def smo(problem: Problem) -> Iterator[DualSolution]:
    """Maximise the margin by changing two α at a time.

    a = α y and residuals = y − K a are shaped (rows,). The rows
    with α > 0 are the support vectors: f(x) = Σ a K(row, x) + b.
    """
    low, high = problem.low, problem.high  # from 0 ≤ α ≤ C
    K, newton = KernelCache(problem), NewtonSteps(problem)
    # Start: every α is 0.
    a, residuals = np.zeros(len(low)), problem.targets.copy()
    yield DualSolution(a, residuals, "Start")

    stuck = Bounds(problem, a)  # infinite where a can't rise or fall
    while True:
        # Choose: i, the row that is furthest from optimal.
        i = int((residuals - stuck.high).argmax())
        gaps = residuals[i] - (residuals + stuck.low)

        is_optimal = gaps[gaps.argmax()] <= problem.tol
        if newton.is_due(is_optimal):
            # Newton: now and then, move the margin's rows at once.
            if moved := newton.take(a, residuals, K, i):
                stuck.update(moved)
                yield DualSolution(a, residuals, "Newton", moved)

            if not newton.is_lost_in_rounding:
                continue
        if is_optimal or newton.is_lost_in_rounding:
            break
        # Pair: take the partner j that gains most. Raise a[i]
        # and lower a[j] alike, so that Σ α y stays 0.
        curvatures = K.curvatures(i)  # Kii + Kjj − 2 Kij
        j = int((gaps / np.sqrt(curvatures)).argmax())
        rise, fall = high[i] - a[i], a[j] - low[j]
        step = min(gaps[j] / curvatures[j], rise, fall)
        a[i] = high[i] if step == rise else a[i] + step
        a[j] = low[j] if step == fall else a[j] - step
        residuals -= step * (K.column(i) - K.column(j))
        stuck.update((i, j))
        yield DualSolution(a, residuals, "Pair", (i, j))

    # Finish: check that no α can improve.
    residuals = K.refreshed(a, residuals)
    converged = problem.violation(a, residuals) <= problem.tol
    yield DualSolution(a, residuals, "Finish", converged=converged)
