"""An interior-point method, for kernels whose feature space φ is small enough to build.

There SMO needs millions of steps when C is large or the features are unscaled. This takes about
twenty, whatever the data. It solves the primal and the dual together:

    minimise ½ ‖w‖² + Σ C ξ    such that  sign × (w · φ + b − target) + ξ = surplus,

with ξ ≥ 0 and surplus ≥ 0. At the optimum w = Σ α sign φ, α × surplus = 0 and (C − α) × ξ = 0.
Each Newton step aims those products at a small μ rather than at 0, and μ shrinks step by step
(Mehrotra's predictor-corrector).
"""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from playground_core.numerics.linalg import EPSILON, inverse_root, safe_inverse, standardise
from playground_core.svm.fast.smo import newton_step, rebalance
from playground_core.svm.problem import DualSolution, Problem
from playground_core.validation.checks import Floats

MAX_STEPS = 200
# After this many steps with no better objective, rounding error prevents any progress.
PATIENCE = 30
# It stops when primal and dual agree to this share of the objective.
DUALITY_GAP = 1e-9
# Steps go this fraction of the way to a bound, to stay inside. With few weights it is larger.
STEP_FRACTION, LONG_STEP_FRACTION = 0.995, 0.9995
SMALL = 100


def interior_point(problem: Problem) -> Iterator[DualSolution]:
    """Each state of the method, from w = 0 to the solution."""
    features = problem.kernel.features(problem.X)
    a, w = np.zeros(len(problem.signs)), np.zeros(features.shape[1])
    start = DualSolution(a, problem.targets, "Start", w=w)
    yield start

    if problem.violation(a, problem.targets) <= 0:
        yield replace(start, move="Finish", converged=True)
        return
    path = CentralPath(problem, features, start)
    while not path.has_ended:
        # Predict how far a step could shrink the products.
        duals, primals = path.point[:2], path.point[2:]
        duality_gap, newton = np.vdot(duals, primals), path.newton_steps()
        _, trial, room = newton()
        room, second_order = min(room, 1.0), trial[:2] * trial[2:]
        left = max(1 - room + room * room * second_order.sum() / duality_gap, 0.0)
        # Aim them at a small μ, not 0, so that 0 < α < C holds.
        mu = left**3 * duality_gap / duals.size
        yield from path.take(*newton((mu - room * second_order) / duals))

    yield path.solution or path.best


class CentralPath:
    """The method's variables, in standardised features with the bias as a last, free weight."""

    def __init__(self, problem: Problem, features: Floats, start: DualSolution) -> None:
        self.problem, self.features, self.span = problem, features, _row_span(features)
        self.data = standardise(features if self.span is None else features @ self.span)
        signs, self.unit = problem.signs, np.abs(problem.targets).max()
        self.A = np.ones((len(signs), len(self.data.scale) + 1), order="F")
        self.A[:, :-1] = problem.per_variable(self.data.Z)
        self.A *= signs[:, None]
        # Dividing the objective by C × unit puts α and the targets on a scale of 1.
        largest_C = problem.C.max()
        self.C, goals = problem.C / largest_C, signs * problem.targets / self.unit
        self.ridge = np.append(np.sqrt(self.unit) / np.sqrt(largest_C) / self.data.scale, 0.0)
        self.to_dual, self.to_residual = signs * largest_C, signs * self.unit
        self.weights, self.goals, self.shortfall = np.zeros(self.A.shape[1]), goals, goals
        # Rows: α, C − α, surplus, ξ. Each of the first two is paired with the one two below it.
        half = self.C / 2
        self.point = np.array([half, half, np.maximum(-goals, 0) + 1, np.maximum(goals, 0) + 1])
        self.fraction = LONG_STEP_FRACTION if len(self.weights) <= 4 else STEP_FRACTION
        self.best, self.lowest, self.infeasible = start, np.inf, 1.0
        self.steps, self.stalls, self.has_ended = 0, 0, False
        self.solution: DualSolution | None = None

    def newton_steps(self) -> Callable[..., tuple[Floats, Floats, float]]:
        """A function giving the Newton step that makes duals × primals = duals × aims, or 0."""
        A, ridge, point = self.A, self.ridge, self.point
        duals, primals = point[:2], point[2:]
        ratios = primals / duals
        row_weights = 1 / (ratios[0] + ratios[1])
        solve = _solver(A * np.sqrt(row_weights)[:, None], ridge)
        imbalance = duals[0].dot(A) - ridge * ridge * self.weights

        def newton(aims: Floats | None = None) -> tuple[Floats, Floats, float]:
            """The change in the weights and in the point, and the share that meets a bound."""
            target = self.shortfall if aims is None else self.shortfall + aims[0] - aims[1]
            target, rises = row_weights * target, -primals if aims is None else aims - primals
            move = solve(imbalance + target.dot(A))
            change = np.empty_like(point)
            np.subtract(target, row_weights * A.dot(move), out=change[0])
            np.negative(change[0], out=change[1])
            np.subtract(rises, ratios * change[:2], out=change[2:])
            shrinkage = change / point
            return move, change, 1 / max(-shrinkage.item(shrinkage.argmin()), self.fraction)

        return newton

    def take(self, move: Floats, change: Floats, room: float) -> Iterator[DualSolution]:
        """Yield the state after the step, and then judge whether to go on."""
        length, previous, unit = self.fraction * room, self.point, self.unit
        point = self.point = previous + length * change
        weights = self.weights = self.weights + length * move
        shortfall = self.shortfall = self.goals - self.A.dot(weights)
        w, bias = self.data.original_units(unit * weights[:-1], unit * weights[-1])
        w = w if self.span is None else self.span @ w
        a, residuals = self.to_dual * point[0], self.to_residual * shortfall + bias
        yield (state := DualSolution(a, residuals, "Interior", w=w, bias=float(bias)))

        penalised = self.ridge * weights
        objective = penalised.dot(penalised) / 2 + self.C.dot(np.maximum(shortfall, 0))
        self.steps, self.stalls = self.steps + 1, self.stalls + 1
        if objective < self.lowest:
            self.best, self.lowest, self.stalls = state, objective, 0
        duality_gap = np.vdot(point[:2], point[2:])
        self.infeasible *= 1 - length
        is_stuck = self.stalls > PATIENCE or min(duality_gap, length) < 1e-200
        self.has_ended = is_stuck or self.steps == MAX_STEPS
        if duality_gap <= DUALITY_GAP * objective and self.infeasible < 1e-9:
            snapped = _snap_to_bounds(self.problem, a, point / previous)
            final = None if snapped is None else _finish(self.problem, self.features, snapped, w)
            if final and final.converged:
                self.solution = final
                # A feature with a large scale barely shows in the objective, so go on, if
                # rounding allows, until the scores near the margin stop changing too.
                drift = np.abs(self.A @ move) / (1 + np.abs(shortfall))
                self.has_ended |= unit * drift.max() < 0.1 * self.problem.tol


def _snap_to_bounds(problem: Problem, a: Floats, shrinkage: Floats) -> Floats | None:
    """Set each α that is tending to 0 or C to that bound. None if Σ α y is then not 0."""
    a = np.where(shrinkage[1] < shrinkage[3], problem.signs * problem.C, a)
    a = rebalance(np.where(shrinkage[0] < shrinkage[2], 0.0, a), problem.low, problem.high, 0.0)
    return a if abs(a.sum()) < 1e-9 * np.abs(a).sum() else None


def _row_span(features: Floats) -> Floats | None:
    """With far more features than rows, a basis for the rows' span, in which w must lie."""
    if features.shape[1] <= max(2 * len(features), 300):
        return None
    return np.linalg.qr((features - features[0]).T)[0]


def _solver(A: Floats, ridge: Floats) -> Callable[[Floats], Floats]:
    """Multiplication by the inverse of AᵀA + diag(ridge²), the quick way if that is accurate."""
    if len(ridge) <= 20:
        H = A.T.dot(A)
        H.ravel()[:: len(H) + 1] += ridge * ridge
        if (inverse := safe_inverse(H)) is not None:
            return inverse.dot
    M = inverse_root(A, ridge)
    return lambda vector: M @ (vector @ M)


def _finish(problem: Problem, features: Floats, a: Floats, w: Floats) -> DualSolution:
    """Make the answer exact where the sums over α keep enough digits, and check it."""

    def residuals(w: Floats) -> Floats:
        return problem.targets - problem.per_variable(features @ w)

    free, sizes = problem.free(a), np.abs(features).max(axis=0)
    rounding = EPSILON * np.abs(a).sum() * sizes
    # This is worthwhile on a small table, or if a tiny α may still be tending to zero.
    wanted = len(a) <= SMALL or (np.abs(a[free]) < 1e-3 * np.abs(a).max()).any()
    if wanted and len(free) <= SMALL and (rounding < 1e-7 * problem.tol / (1 + sizes)).all():
        exact = a.copy()
        newton_step(problem, exact, residuals(problem.per_row(a) @ features), free)
        summed = problem.per_row(exact) @ features
        if problem.violation(exact, residuals(summed)) <= 1e-3 * problem.tol:
            a, w = exact, summed
    # A weight whose terms cancel, and which moves no score, is zero but for rounding.
    idle = (np.abs(w) < 1e6 * rounding) & (np.abs(w) * sizes < 1e-7 * problem.tol)
    w = np.where(idle, 0.0, w)
    converged = problem.violation(a, left := residuals(w)) <= problem.tol
    return DualSolution(a, left, "Finish", converged=converged, w=w)
