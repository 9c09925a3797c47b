"""SMO with a cache of kernel columns, and with Newton steps that shorten long runs."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

import numpy as np

from playground_core.numerics.linalg import EPSILON, bounded_newton_step, restrict
from playground_core.svm.problem import DualSolution, Problem
from playground_core.validation.checks import Floats, Ints

CACHE_BYTES = 64_000_000
MAX_NEWTON_VARIABLES = 400
# Two equal rows have no curvature between them; this makes their step run to a bound.
MIN_CURVATURE = 1e-12


def smo(problem: Problem) -> Iterator[DualSolution]:
    """Each state of `textbook.smo`, in terms of a = α y and residuals = targets − K a."""
    low, high = problem.low, problem.high  # from 0 ≤ α ≤ C
    K, newton = KernelCache(problem), NewtonSteps(problem)
    a, residuals = np.zeros(len(low)), problem.targets.copy()
    yield DualSolution(a, residuals, "Start")

    stuck = Bounds(problem, a)
    while True:
        i = int((residuals - stuck.high).argmax())
        violations = residuals[i] - (residuals + stuck.low)

        is_optimal = violations[violations.argmax()] <= problem.tol
        if newton.is_due(is_optimal):
            if moved := newton.take(a, residuals, K, i):
                stuck.update(moved)
                yield DualSolution(a, residuals, "Newton", moved)
            if not newton.is_lost_in_rounding:
                continue
        if is_optimal or newton.is_lost_in_rounding:
            break
        curvatures = K.curvatures(i)  # Kii + Kjj − 2 Kij
        j = int((violations / np.sqrt(curvatures)).argmax())
        rise, fall = high[i] - a[i], a[j] - low[j]
        step = min(violations[j] / curvatures[j], rise, fall)
        a[i] = high[i] if step == rise else a[i] + step
        a[j] = low[j] if step == fall else a[j] - step
        residuals -= step * (K.column(i) - K.column(j))
        stuck.update((i, j))
        yield DualSolution(a, residuals, "Pair", (i, j))

    residuals = K.refreshed(a, residuals)
    converged = problem.violation(a, residuals) <= problem.tol
    yield DualSolution(a, residuals, "Finish", converged=converged)


class KernelCache:
    """Columns of K, computed on demand: most rows never become support vectors."""

    def __init__(self, problem: Problem) -> None:
        X = np.asfortranarray(problem.X)

        @lru_cache(maxsize=max(2, CACHE_BYTES // (8 * len(problem.signs))))
        def for_row(row: int) -> Floats:
            return problem.per_variable(problem.kernel(X[row : row + 1], X)[0])

        self.problem, self.column = problem, lambda variable: for_row(int(variable) % len(X))
        self.diagonal = problem.per_variable(problem.kernel.diagonal(X))
        self._flat = max(MIN_CURVATURE * self.diagonal.max(), 1e-200)

    def curvatures(self, i: int) -> Floats:
        return np.maximum(self.diagonal[i] + self.diagonal - 2 * self.column(i), self._flat)

    def rounding(self, a: Floats) -> float:
        """About how much rounding there is in K a, as a multiple of the tolerance."""
        return float(EPSILON * np.abs(a) @ self.diagonal) / self.problem.tol

    def refreshed(self, a: Floats, residuals: Floats) -> Floats:
        """The residuals, summed afresh if their many updates may have drifted."""
        return self.problem.residuals(a) if self.rounding(a) > 1e-3 else residuals


class Bounds:
    """∞ for each variable that is at its `high` or `low` bound, else 0: quicker than a mask."""

    def __init__(self, problem: Problem, a: Floats) -> None:
        self.problem, self.a = problem, a
        self.high, self.low = np.where([a < problem.high, a > problem.low], 0, np.inf)

    def update(self, moved: Iterable[int]) -> None:
        for k in moved:
            self.high[k] = 0 if self.a[k] < self.problem.high[k] else np.inf
            self.low[k] = 0 if self.a[k] > self.problem.low[k] else np.inf


class NewtonSteps:
    """Steps that move many α at once. With a large C, pairs alone take millions of steps."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.wait = problem, 100 + len(problem.signs) // 4
        self.has_polished = self.is_lost_in_rounding = False

    def is_due(self, is_optimal: bool) -> bool:
        """Whether to step now: after enough pair steps, and once at the optimum, to be exact."""
        if is_optimal:
            is_first, self.has_polished = not self.has_polished, True
            return is_first
        self.wait -= 1
        return self.wait < 0

    def take(self, a: Floats, residuals: Floats, K: KernelCache, i: int) -> tuple[int, ...]:
        """Move the free variables (if too many, those nearest i) in place, and return them."""
        free = self.problem.free(a)
        free = free[np.argsort(-K.column(i)[free], kind="stable")[:MAX_NEWTON_VARIABLES]]
        change = newton_step(self.problem, a, residuals, free)
        for index, amount in zip(free, change, strict=True):
            residuals -= amount * K.column(index)
        self.wait, self.is_lost_in_rounding = 20 + len(free) // 2, K.rounding(a) > 100
        return tuple(free) if change.any() else ()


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
    # A row on the margin may have α = 0, which rounding would make a support vector.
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
