"""Sequential minimal optimisation: improve two α at a time, which keeps Σ α y = 0.

The pair is chosen as in Fan, Chen and Lin (2005). With a large C, pair steps zig-zag for
millions of rounds, so now and then one Newton step moves all the α on the margin together.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache

import numpy as np

from playground_core.checks import Floats, Ints
from playground_core.linear.numerics import EPSILON, bounded_newton_step, restrict
from playground_core.svm.problem import Problem, State

CACHE_BYTES = 64_000_000
MOST_NEWTON_VARIABLES = 400
# Two equal rows have no curvature between them; this makes their step run to a bound.
LEAST_CURVATURE = 1e-12


def smo(problem: Problem) -> Iterator[State]:
    low, high = problem.low, problem.high
    column = _cached_columns(problem)
    diagonal = problem.per_variable(problem.kernel.diagonal(problem.X))
    flat = max(LEAST_CURVATURE * diagonal.max(), 1e-200)
    a, residuals = np.zeros(len(low)), problem.targets.copy()
    # Added to the residuals, these hide the variables that can't rise or can't fall.
    cannot_rise, cannot_fall = np.where(a < high, 0, -np.inf), np.where(a > low, 0, np.inf)
    yield State(a, residuals, "start")

    pair_steps, patience, polished = 0, 100 + len(a) // 4, False
    while True:
        # i breaks the optimality conditions most; j is the partner with which it gains most.
        i = int((residuals + cannot_rise).argmax())
        gaps = residuals[i] - (residuals + cannot_fall)
        optimal = gaps[gaps.argmax()] <= problem.tol
        if optimal and polished:
            break
        if optimal or pair_steps >= patience:
            moved = _margin_variables(problem, a, column(i))
            change = newton_step(problem, a, residuals, moved)
            for index, amount in zip(moved, change, strict=True):
                residuals -= amount * column(index)
            cannot_rise, cannot_fall = np.where(a < high, 0, -np.inf), np.where(a > low, 0, np.inf)
            pair_steps, patience, polished = 0, 20 + len(moved) // 2, polished or optimal
            if change.any():
                yield State(a, residuals, "newton", tuple(moved))
            if EPSILON * np.abs(a) @ diagonal > 100 * problem.tol:
                break  # The sums have grown so large that rounding hides what is left to gain.
            continue

        column_i = column(i)
        curvatures = np.maximum(diagonal[i] + diagonal - 2 * column_i, flat)
        j = int((gaps / np.sqrt(curvatures)).argmax())
        rise, fall = high[i] - a[i], a[j] - low[j]
        step = min(gaps[j] / curvatures[j], rise, fall)
        a[i] = high[i] if step == rise else a[i] + step
        a[j] = low[j] if step == fall else a[j] - step
        residuals -= step * (column_i - column(j))
        for k in (i, j):
            cannot_rise[k] = 0 if a[k] < high[k] else -np.inf
            cannot_fall[k] = 0 if a[k] > low[k] else np.inf
        pair_steps += 1
        yield State(a, residuals, "pair", (i, j))

    if EPSILON * np.abs(a) @ diagonal > 1e-3 * problem.tol:
        residuals = problem.residuals(a)
    yield State(a, residuals, "finish", converged=problem.violation(a, residuals) <= problem.tol)


def newton_step(problem: Problem, a: Floats, residuals: Floats, free: Ints) -> Floats:
    """Move a[free], in place, towards where all of their rows lie on the margin. Gives the move."""
    if len(free) < 2:
        return np.zeros(len(free))
    rows = problem.X[free % len(problem.X)]
    K = problem.kernel(rows, rows)
    size = np.sqrt(np.maximum(K.diagonal(), max(1e-12 * K.max(), 1e-200)))
    damped = K / size / size[:, None]
    damped.flat[:: len(K) + 1] += 1e-14 * len(K) + 1e-13
    try:
        M = np.linalg.inv(np.linalg.cholesky(damped)).T / size[:, None]
    except np.linalg.LinAlgError:
        return np.zeros(len(free))
    M = restrict(M, M.sum(axis=0))  # keeps Σ a = 0
    before, low, high = a[free], problem.low[free], problem.high[free]
    gradient = residuals[free].mean() - residuals[free]
    step = bounded_newton_step(M, gradient, low - before, high - before)
    after = np.where(
        step == high - before, high, np.where(step == low - before, low, before + step)
    )
    # A row that touches the margin without pushing on it is left with rounding error for an α.
    after[np.abs(after) < 1e-11 * np.abs(after).max()] = 0.0
    after = rebalance(after, low, high, before.sum())
    change = after - before
    if gradient @ change + change @ K @ change / 2 > 0:
        return np.zeros(len(free))
    a[free] = after
    return change


def rebalance(a: Floats, low: Floats, high: Floats, total: float) -> Floats:
    """Make Σ a = total again after rounding, by nudging the variables with room to spare."""
    room = np.minimum(a - low, high - a)
    if not np.count_nonzero(room):
        return a
    return np.minimum(np.maximum(a + (total - a.sum()) * (room / room.sum()), low), high)


def _margin_variables(problem: Problem, a: Floats, closeness: Floats) -> Ints:
    """The free variables or, if they are too many to solve for, the closest of them."""
    free = problem.free(a)
    return free[np.argsort(-closeness[free], kind="stable")[:MOST_NEWTON_VARIABLES]]


def _cached_columns(problem: Problem) -> Callable[[int], Floats]:
    """Columns of K, worked out on demand: most rows never become support vectors."""
    X = np.asfortranarray(problem.X)

    @lru_cache(maxsize=max(2, CACHE_BYTES // (8 * len(problem.signs))))
    def for_row(row: int) -> Floats:
        return problem.per_variable(problem.kernel(X[row : row + 1], X)[0])

    return lambda variable: for_row(int(variable) % len(X))
