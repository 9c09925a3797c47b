"""SMO with a cache of kernel columns, and with Newton steps that shorten long runs."""

from collections.abc import Iterable, Iterator

import numpy as np

from playground_core.distances import FEW_FEATURES
from playground_core.numerics.linalg import (
    EPSILON,
    bounded_newton_step,
    cholesky_inverse_root,
    restrict,
)
from playground_core.svm.problem import DualSolution, Problem
from playground_core.validation.checks import Floats, Ints

CACHE_BYTES = 64_000_000
MAX_NEWTON_VARIABLES = 400
# With no more variables than this, many columns at once are quicker than the cache.
SMALL = 800
# Two equal rows have no curvature between them; this makes their step run to a bound.
MIN_CURVATURE = 1e-12


def smo(problem: Problem, start: DualSolution | None = None) -> Iterator[DualSolution]:
    """Each state of `textbook.smo`, in terms of a = α y and residuals = targets − K a."""
    low, high = problem.low, problem.high  # from 0 ≤ α ≤ C
    start = start or DualSolution(np.zeros(len(low)), problem.targets.copy(), "Start")
    yield start

    a, residuals = start.a, start.residuals
    K, newton = KernelCache(problem), NewtonSteps(problem, start.n_iter)
    stuck = Bounds(problem, a)
    while True:
        i = int((residuals - stuck.high).argmax())
        violations = residuals[i] - (residuals + stuck.low)

        is_optimal = violations[violations.argmax()] <= problem.tol
        if newton.is_due(is_optimal):
            if moved := newton.take(a, residuals, K, i):
                stuck = Bounds(problem, a)
                yield DualSolution(a, residuals, "Newton", moved)
            if not newton.is_lost_in_rounding:
                continue
        if is_optimal or newton.is_lost_in_rounding:
            break
        curvatures = K.curvatures(i)  # Kii + Kjj − 2 Kij
        j = int((violations / np.sqrt(curvatures)).argmax())
        rise, fall = high[i] - a[i], a[j] - low[j]
        step = min((residuals[i] - residuals[j]) / curvatures[j], rise, fall)
        a[i] = high[i] if step == rise else a[i] + step
        a[j] = low[j] if step == fall else a[j] - step
        residuals -= step * (K.column(i) - K.column(j))
        stuck.update((i, j))
        yield DualSolution(a, residuals, "Pair", (i, j))

    residuals = K.refreshed(a, residuals)
    converged = problem.violation(a, residuals) <= problem.tol
    yield DualSolution(a, residuals, "Finish", converged=converged)


def tie_breaks(count: int, tol: float) -> Floats:
    """Tiny rising amounts, by which the first of tied variables wins whatever the rounding."""
    return np.arange(count, dtype=float) * (1e-9 * tol)


def pair_steps_before_newton(problem: Problem) -> int:
    """More if many problems take their pair steps together, which makes those steps cheap."""
    return 100 + (2 * len(problem.signs) if problem.in_lockstep else len(problem.signs) // 4)


class KernelCache:
    """Columns of K, computed on demand: most rows never become support vectors."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self._columns = problem, dict[int, Floats]()
        self._capacity = max(2, CACHE_BYTES // (8 * len(problem.signs)))
        self.is_small = len(problem.signs) <= SMALL
        self._against_rows = problem.kernel.against(problem.X)
        self.diagonal = problem.per_variable(problem.kernel.diagonal(problem.X))
        self._flat = max(MIN_CURVATURE * self.diagonal.max(), 1e-200)

    def column(self, variable: int) -> Floats:
        X, columns = self.problem.X, self._columns
        if not columns and self.is_small and X.shape[1] > FEW_FEATURES:
            # Then many rows become support vectors, and a matrix product gives all their columns.
            columns.update(enumerate(self.columns_at_once(X)))
        if (column := columns.pop(row := variable % len(X), None)) is None:
            column = self.columns_at_once(X[row : row + 1])[0]
            if len(columns) == self._capacity:
                del columns[next(iter(columns))]  # The one that was used longest ago.
        columns[row] = column
        return column

    def columns_at_once(self, rows: Floats) -> Floats:
        return self.problem.per_variable(self._against_rows(rows).T).T

    def curvatures(self, i: int) -> Floats:
        return np.maximum(self.diagonal[i] + self.diagonal - 2 * self.column(i), self._flat)

    def rounding(self, a: Floats) -> float:
        """About how much rounding there is in K a, as a multiple of the tolerance."""
        return float(EPSILON * np.abs(a) @ self.diagonal) / self.problem.tol

    def refreshed(self, a: Floats, residuals: Floats) -> Floats:
        """The residuals, summed afresh if their many updates may have drifted."""
        return self.problem.residuals(a) if self.rounding(a) > 1e-3 else residuals


class Bounds:
    """∞ for each variable that is at its `high` or `low` bound: quicker than a mask."""

    def __init__(self, problem: Problem, a: Floats) -> None:
        self.problem, self.a, self.ties = problem, a, tie_breaks(len(a), problem.tol)
        self.high, self.low = np.where([a < problem.high, a > problem.low], self.ties, np.inf)

    def update(self, moved: Iterable[int]) -> None:
        for k in moved:
            self.high[k] = self.ties[k] if self.a[k] < self.problem.high[k] else np.inf
            self.low[k] = self.ties[k] if self.a[k] > self.problem.low[k] else np.inf


class NewtonSteps:
    """Steps that move many α at once. With a large C, pairs alone take millions of steps."""

    def __init__(self, problem: Problem, n_iter: int) -> None:
        self.problem, self.wait = problem, pair_steps_before_newton(problem) - n_iter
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
        problem, free = self.problem, self.problem.free(a)
        if len(free) > MAX_NEWTON_VARIABLES:
            free = free[np.argsort(-K.column(i)[free], kind="stable")[:MAX_NEWTON_VARIABLES]]
        if K.is_small:
            columns = K.columns_at_once(problem.X[free % len(problem.X)])
            change = newton_step(problem, a, residuals, free, columns.take(free, axis=1))
            residuals -= change @ columns
        else:
            change = newton_step(problem, a, residuals, free)
            for index, amount in zip(free.tolist(), change, strict=True):
                residuals -= amount * K.column(index)
        self.wait, self.is_lost_in_rounding = 20 + len(free) // 2, K.rounding(a) > 100
        return tuple(free.tolist()) if change.any() else ()


def newton_step(
    problem: Problem, a: Floats, residuals: Floats, free: Ints, K: Floats | None = None
) -> Floats:
    """Move a[free], in place, towards where all of their rows lie on the margin. Gives the move.

    K is the kernel between those rows, if it is already known.
    """
    if len(free) < 2:
        return np.zeros(len(free))
    if K is None:
        rows = problem.X[free % len(problem.X)]
        K = problem.kernel(rows, rows)
    before, low, high = a[free], problem.low[free], problem.high[free]
    gradient = residuals[free].sum() / len(free) - residuals[free]
    try:
        after = _minimum_within(K, gradient, before, low, high)
    except np.linalg.LinAlgError:
        return np.zeros(len(free))
    # A row on the margin may have α = 0, which rounding would make a support vector.
    after[np.abs(after) < 1e-11 * np.abs(after).max()] = 0.0
    after = rebalance(after, low, high, before.sum())
    change = after - before
    if gradient @ change + change @ K @ change / 2 > 0:
        return np.zeros(len(free))
    a[free] = after
    return change


def _minimum_within(K: Floats, gradient: Floats, a: Floats, low: Floats, high: Floats) -> Floats:
    """The a that a Newton step reaches, with Σ a unchanged and low ≤ a ≤ high."""
    squares, damped = np.maximum(K.diagonal(), max(1e-12 * K.diagonal().max(), 1e-200)), K.copy()
    damped.ravel()[:: len(K) + 1] += squares * (1e-14 * len(K) + 1e-13)
    # Most steps meet no bound, and then one solution is quicker than an inverse.
    step, level = np.linalg.solve(damped, np.array([-gradient, np.ones(len(a))]).T).T
    after = a + (step - level * (step.sum() / level.sum()))
    is_accurate = np.abs(level * squares).max() < 1e4  # It is huge if K is nearly singular.
    if is_accurate and ((low < after) & (after < high)).all():
        return after
    size = np.sqrt(squares)
    M = cholesky_inverse_root(damped / size / size[:, None]) / size[:, None]
    step = bounded_newton_step(restrict(M, M.sum(axis=0)), gradient, low - a, high - a)
    return np.where(step == high - a, high, np.where(step == low - a, low, a + step))


def rebalance(a: Floats, low: Floats, high: Floats, total: float) -> Floats:
    """Make Σ a = total again after rounding, by nudging the variables with room to spare."""
    room = np.minimum(a - low, high - a)
    if not np.count_nonzero(room):
        return a
    return np.minimum(np.maximum(a + (total - a.sum()) * (room / room.sum()), low), high)
