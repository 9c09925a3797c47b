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

from playground_core.checks import Floats
from playground_core.linear.numerics import EPSILON, inverse_root, safe_inverse, standardise
from playground_core.svm.problem import Problem, State
from playground_core.svm.smo import newton_step, rebalance

MOST_STEPS = 200
# So many steps with no better objective mean that rounding has taken over.
PATIENCE = 30
# It stops when primal and dual agree to this share of the objective.
GAP = 1e-9
# Steps stop this share of the way to a bound, so as to stay inside. Few weights allow more.
REACH, LONG_REACH = 0.995, 0.9995
SMALL = 100


def interior_point(problem: Problem) -> Iterator[State]:
    features = problem.kernel.features(problem.X)
    nothing = np.zeros(len(problem.signs))
    start = State(nothing, problem.targets, "start", w=np.zeros(features.shape[1]))
    yield start
    if problem.violation(nothing, problem.targets) <= 0:
        yield replace(start, move="finish", converged=True)
        return

    # In standardised features, with the bias as a last weight that has no penalty.
    span = _row_span(features)
    data = standardise(features if span is None else features @ span)
    signs, unit = problem.signs, np.abs(problem.targets).max()
    A = np.ones((len(signs), len(data.scale) + 1), order="F")
    A[:, :-1] = problem.per_variable(data.Z)
    A *= signs[:, None]
    # Dividing the objective by C × unit puts α and the targets on a scale of 1.
    largest_C = problem.C.max()
    C, goals = problem.C / largest_C, signs * problem.targets / unit
    ridge = np.concatenate([np.sqrt(unit) / np.sqrt(largest_C) / data.scale, [0.0]])
    to_dual, to_residual = signs * largest_C, signs * unit

    weights = np.zeros(A.shape[1])
    # Rows: α, C − α, surplus, ξ. Each of the first two is paired with the one two below it.
    point = np.array([C / 2, C / 2, np.maximum(-goals, 0) + 1, np.maximum(goals, 0) + 1])
    shortfall, infeasible, best, lowest, stalls = goals, 1.0, start, np.inf, 0
    solution = None
    for _ in range(MOST_STEPS):
        move, change, length = _predict_and_correct(A, ridge, shortfall, weights, point)
        previous, point, weights = point, point + length * change, weights + length * move
        shortfall, infeasible = goals - A.dot(weights), infeasible * (1 - length)
        w, bias = data.original_units(unit * weights[:-1], unit * weights[-1])
        w = w if span is None else span @ w
        state = State(
            to_dual * point[0], to_residual * shortfall + bias, "interior", w=w, bias=float(bias)
        )
        yield state

        penalised = ridge * weights
        objective = penalised.dot(penalised) / 2 + C.dot(np.maximum(shortfall, 0))
        stalls += 1
        if objective < lowest:
            best, lowest, stalls = state, objective, 0
        gap = np.vdot(point[:2], point[2:])
        stuck = stalls > PATIENCE or min(gap, length) < 1e-200
        if gap <= GAP * objective and infeasible < 1e-9:
            a = _snap_to_bounds(problem, state.a, point / previous)
            if a is not None and (final := _finish(problem, features, a, w)).converged:
                solution = final
                # A feature with a large scale barely shows in the objective, so go on, if
                # rounding allows, until the scores near the margin are at rest too.
                drift = np.abs(A @ move) / (1 + np.abs(shortfall))
                if unit * drift.max() < 0.1 * problem.tol:
                    break
        if stuck:
            break
    yield solution or best


def _snap_to_bounds(problem: Problem, a: Floats, shrinkage: Floats) -> Floats | None:
    """Of each pair, the one on its way to zero shrank more in the last step. None if too soon."""
    a = np.where(shrinkage[1] < shrinkage[3], problem.signs * problem.C, a)
    a = rebalance(np.where(shrinkage[0] < shrinkage[2], 0.0, a), problem.low, problem.high, 0.0)
    return a if abs(a.sum()) < 1e-9 * np.abs(a).sum() else None


def _row_span(features: Floats) -> Floats | None:
    """With far more features than rows, a basis for the rows' span, in which w must lie."""
    if features.shape[1] <= max(2 * len(features), 300):
        return None
    return np.linalg.qr((features - features[0]).T)[0]


def _predict_and_correct(
    A: Floats, ridge: Floats, shortfall: Floats, weights: Floats, point: Floats
) -> tuple[Floats, Floats, float]:
    """The change in the weights and in the point, and the share of it that can be taken."""
    duals, primals = point[:2], point[2:]
    ratios = primals / duals
    stiffness = 1 / (ratios[0] + ratios[1])
    solve = _solver(A * np.sqrt(stiffness)[:, None], ridge)
    reach = LONG_REACH if len(weights) <= 4 else REACH
    imbalance = duals[0].dot(A) - ridge * ridge * weights

    def newton(pull: Floats, aims: Floats) -> tuple[Floats, Floats, float]:
        """The step after which duals × primals would be duals × (primals + aims)."""
        move = solve(imbalance + pull.dot(A))
        change = np.empty_like(point)
        np.subtract(pull, stiffness * A.dot(move), out=change[0])
        np.negative(change[0], out=change[1])
        np.subtract(aims, ratios * change[:2], out=change[2:])
        shrinkage = change / point
        return move, change, 1 / max(-shrinkage.item(shrinkage.argmin()), reach)

    # Predict with products of zero; how far that gets shows how small a μ to aim for.
    _, trial, room = newton(stiffness * shortfall, -primals)
    room, gap = min(room, 1.0), float(np.vdot(duals, primals))
    curved = trial[:2] * trial[2:]
    left = 1 - room + room * room * float(np.vdot(trial[:2], trial[2:])) / gap
    aims = (max(left, 0.0) ** 3 * gap / duals.size - room * curved) / duals
    move, change, room = newton(stiffness * (shortfall + aims[0] - aims[1]), aims - primals)
    return move, change, reach * room


def _solver(A: Floats, ridge: Floats) -> Callable[[Floats], Floats]:
    """Multiplication by the inverse of AᵀA + diag(ridge²), the quick way if that is accurate."""
    if len(ridge) <= 20:
        H = A.T.dot(A)
        H.ravel()[:: len(H) + 1] += ridge * ridge
        if (inverse := safe_inverse(H)) is not None:
            return inverse.dot
    M = inverse_root(A, ridge)
    return lambda vector: M @ (vector @ M)


def _finish(problem: Problem, features: Floats, a: Floats, w: Floats) -> State:
    """Make the answer exact where the sums over α keep enough digits, and check it."""

    def residuals(w: Floats) -> Floats:
        return problem.targets - problem.per_variable(features @ w)

    free, sizes = problem.free(a), np.abs(features).max(axis=0)
    rounding = EPSILON * np.abs(a).sum() * sizes
    # Worth it on a small table, or if a faint α may be one that is creeping towards zero.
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
    return State(a, left, "finish", converged=converged, w=w)
