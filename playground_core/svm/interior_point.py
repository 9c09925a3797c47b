"""An interior-point method, for kernels whose feature space φ is small enough to build.

There SMO needs millions of steps when C is large or the features are unscaled. This takes about
twenty, whatever the data. It solves the primal and the dual together:

    minimise ½ ‖w‖² + Σ C ξ    such that  sign × (w · φ + b − target) + ξ = surplus,

with ξ ≥ 0 and surplus ≥ 0. At the optimum w = Σ α sign φ, α × surplus = 0 and (C − α) × ξ = 0.
Each Newton step aims those products at a small μ rather than at 0, and μ shrinks step by step
(Mehrotra's predictor-corrector).
"""

from collections.abc import Callable, Iterator

import numpy as np

from playground_core.checks import Floats
from playground_core.linear.numerics import EPSILON, inverse_root, safe_inverse, standardise
from playground_core.svm.problem import Problem, State
from playground_core.svm.smo import newton_step, rebalance

MOST_STEPS = 200
# It stops when primal and dual agree to this share of the objective.
GAP = 1e-11
# Steps stop this share of the way to a bound, so as to stay inside.
REACH = 0.995


def interior_point(problem: Problem) -> Iterator[State]:
    # In standardised features, with the bias as a last weight that has no penalty.
    data = standardise(problem.kernel.features(problem.X))
    signs, unit = problem.signs, np.abs(problem.targets).max() or 1.0
    A = np.ones((len(signs), len(data.scale) + 1), order="F")
    A[:, :-1] = problem.per_variable(data.Z)
    A *= signs[:, None]
    # Dividing the objective by C × unit puts α and the targets on a scale of 1.
    C, goals = problem.C / problem.C.max(), signs * problem.targets / unit
    ridge = np.append(np.sqrt(unit / problem.C.max()) / data.scale, 0.0)

    def state(move: str, alpha: Floats) -> State:
        w, bias = data.original_units(unit * weights[:-1], unit * weights[-1])
        residuals = problem.targets - unit * signs * (A @ weights) + bias
        return State(signs * problem.C * (alpha / C), residuals, move, w=w, bias=float(bias))

    weights = np.zeros(A.shape[1])
    # Rows: α, C − α, surplus, ξ. Each of the first two is paired with the one two below it.
    point = np.array([C / 2, C / 2, np.maximum(-goals, 0) + 1, np.maximum(goals, 0) + 1])
    yield state("start", np.zeros(len(C)))
    previous, infeasible, solved = point, 1.0, False
    for _ in range(MOST_STEPS):
        move, change, length = _predict_and_correct(A, ridge, goals, weights, point)
        previous, point, weights = point, point + length * change, weights + length * move
        infeasible *= 1 - length
        yield state("interior", point[0])
        gap = np.vdot(point[:2], point[2:])
        objective = np.sum((ridge * weights) ** 2) / 2 + C @ point[3]
        solved = gap <= 1e3 * GAP * objective and infeasible < 1e-9
        if (solved and gap <= GAP * objective) or gap < 1e-250 or length < 1e-8:
            break
        if not weights[:-1].any() or objective < 1e-200:
            solved = solved or gap < 1e-30
            if gap < 1e-30:
                break

    # Of each pair, the one that is on its way to zero shrank more in the last step.
    shrink = point / previous
    alpha = np.where(shrink[0] < shrink[2], 0.0, np.where(shrink[1] < shrink[3], C, point[0]))
    yield _finish(problem, state("finish", alpha), solved)


def _predict_and_correct(
    A: Floats, ridge: Floats, goals: Floats, weights: Floats, point: Floats
) -> tuple[Floats, Floats, float]:
    """The change in the weights and in the point, and the share of it that can be taken."""
    duals, primals = point[:2], point[2:]
    ratios = primals / duals
    stiffness = 1 / (ratios[0] + ratios[1])
    solve = _solver(A * np.sqrt(stiffness)[:, None], ridge)
    shortfall = goals - A @ weights
    imbalance = duals[0] @ A - ridge**2 * weights

    def newton(products: Floats) -> tuple[Floats, Floats, float]:
        """The step that would bring duals × primals to `products`."""
        aims = products / duals
        pull = stiffness * (shortfall + aims[0] - aims[1])
        move = solve(imbalance + pull @ A)
        change = np.empty_like(point)
        change[0] = pull - stiffness * (A @ move)
        change[1] = -change[0]
        change[2:] = aims - primals - ratios * change[:2]
        return move, change, 1 / max(-(change / point).min(), REACH)

    _, trial, room = newton(np.zeros_like(duals))
    ahead = point + min(room, 1.0) * trial
    gap = np.vdot(duals, primals)
    mu = (np.vdot(ahead[:2], ahead[2:]) / gap) ** 3 * gap / duals.size
    move, change, room = newton(mu - min(room, 1.0) * trial[:2] * trial[2:])
    return move, change, REACH * room


def _solver(A: Floats, ridge: Floats) -> Callable[[Floats], Floats]:
    """Multiplication by the inverse of AᵀA + diag(ridge²), the quick way if that is accurate."""
    if len(ridge) <= 20 and (inverse := safe_inverse(A.T @ A + np.diag(ridge**2))) is not None:
        return inverse.dot
    M = inverse_root(A, ridge)
    return lambda vector: M @ (vector @ M)


def _finish(problem: Problem, state: State, solved: bool) -> State:
    """Make the answer exact where the sums over α keep enough digits, and check it."""
    a, residuals, w = rebalance(state.a, problem.low, problem.high, 0.0), state.residuals, state.w
    free, features = problem.free(a), problem.kernel.features(problem.X)
    rounding = EPSILON * np.abs(a).sum() * problem.kernel.diagonal(problem.X).max()
    if rounding < 1e-7 * problem.tol and len(free) <= 200:

        def from_dual(a: Floats) -> tuple[Floats, Floats]:
            w = problem.per_row(a) @ features
            return w, problem.targets - problem.per_variable(features @ w)

        exact = a.copy()
        newton_step(problem, exact, from_dual(exact)[1], free)
        if problem.violation(exact, from_dual(exact)[1]) <= 1e-3 * problem.tol:
            a, (w, residuals) = exact, from_dual(exact)
    assert w is not None
    residuals = problem.targets - problem.per_variable(features @ w)
    converged = bool(solved and problem.violation(a, residuals) <= problem.tol)
    return State(a, residuals, "finish", converged=converged, w=w)
