"""Minimising a quadratic plus an L1 penalty, with exact zeros.

Coordinate descent finds roughly which weights are zero, but is slow when features are as alike
as x¹⁴ and x¹⁵. Once the signs are fixed, though, |w| is linear and one Newton step is exact. So
the active-set method finishes the job: solve for the non-zero weights, add the zero weights that
would lower the loss, and repeat.
"""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from playground_core.numerics import linalg
from playground_core.resources import progress
from playground_core.validation.checks import Bools, Floats, Ints

PATIENCE = 4
# With more features than this, the first steps are damped, which is quicker than an exact QR.
MANY_FEATURES, MAX_DAMPED_STEPS, DAMPING = 60, 50, 1e-11
MAX_SIGN_GUESSES = 20


@dataclass(frozen=True)
class L1Problem:
    """Minimise ½ ‖A w − target‖² + ½ ‖ridge × w‖² + tilt · w + Σ strength × |w|."""

    A: Floats
    target: Floats
    strength: Floats
    ridge: Floats
    tilt: Floats

    @cached_property
    def hessian(self) -> Floats:
        return self.A.T @ self.A + np.diag(self.ridge**2)

    def value(self, w: Floats) -> float:
        squares = np.sum((self.A @ w - self.target) ** 2) + np.sum((self.ridge * w) ** 2)
        return float(squares / 2 + self.tilt @ w + self.strength @ np.abs(w))

    def slope(self, w: Floats, residual: Floats) -> Floats:
        """The gradient of all but the L1 term, given residual = A w − target."""
        return residual @ self.A + self.ridge**2 * w + self.tilt


def penalised_problem(
    A: Floats, target: Floats, scale: Floats, n_rows: int, l1: float, l2: float
) -> L1Problem:
    """n/2 × (MSE + l1 Σ|w| + l2 Σw²), in terms of the standardised weights v = w × scale."""
    strength, root = n_rows * l1 / 2 / scale, np.sqrt(n_rows * l2) / scale
    # Of features that are equal, any could take the weight. This keeps rounding from choosing.
    strength *= 1 + 1e-9 * np.sqrt(np.arange(len(scale)) / len(scale))
    return L1Problem(A, target, strength, root, tilt=np.zeros(len(scale)))


def compress(Z: Floats, target: Floats) -> tuple[Floats, Floats]:
    """At most features + 1 rows with the same ‖target − Z v‖ for every v, by QR."""
    R = linalg.triangle(np.column_stack([Z, target]))
    return R[:, :-1], R[:, -1]


def guess_signs(problem: L1Problem, max_iter: int) -> tuple[Floats, int] | None:
    """The best weights and the number of steps, or None if the features are too alike for this.

    Each step drops every weight that has crossed zero, adds every one that would lower the loss,
    and solves for them all (block pivoting). Signs that lead to themselves are the optimum's.
    """
    H, pull = problem.hessian, problem.target @ problem.A - problem.tilt
    squares = H.diagonal()
    try:
        # Each pivot is the part of a feature that the earlier ones leave unexplained.
        pivots = np.linalg.cholesky(H + np.diag(squares == 0)).diagonal()
    except np.linalg.LinAlgError:
        return None
    if (pivots**2 < 1e-4 * squares).any():
        return None
    w, signs = np.zeros((2, len(H)))
    for n_iter in range(min(max_iter, MAX_SIGN_GUESSES) + 1):
        fall, before = pull - H @ w, signs
        entering = np.sign(fall) * (np.abs(fall) > problem.strength)
        signs = np.where(before == 0, entering, before * (before * w > 0))
        if n_iter and (signs == before).all():
            return w, n_iter
        w, active = np.zeros(len(H)), signs.nonzero()[0]
        w[active] = np.linalg.solve(H[active][:, active], (pull - problem.strength * signs)[active])
    return None


def _inverse_root(problem: L1Problem, active: Ints, is_damped: bool) -> Floats:
    if is_damped:
        H = problem.hessian[active][:, active]
        H.flat[:: len(H) + 1] *= 1 + DAMPING
        with suppress(np.linalg.LinAlgError):
            return linalg.cholesky_inverse_root(H)
    return linalg.inverse_root(problem.A[:, active], problem.ridge[active], keep_flat=True)


def solve_with_signs(
    problem: L1Problem, w: Floats, signs: Floats, is_damped: bool
) -> tuple[Floats, Floats]:
    """A Newton step in which no weight may cross zero. Gives the weights and the slope there."""
    residual = problem.A @ w - problem.target
    penalised = problem.strength > 0
    active = np.flatnonzero((signs != 0) | ~penalised)
    step = np.zeros(len(w))
    if len(active):
        gradient = problem.slope(w, residual) + problem.strength * signs
        low = np.where(penalised & (signs > 0), -w, -np.inf)
        high = np.where(penalised & (signs < 0), -w, np.inf)
        M = _inverse_root(problem, active, is_damped)
        step[active] = linalg.bounded_newton_step(M, gradient[active], low[active], high[active])
    # Updating the residual keeps digits that computing it again from large weights would lose.
    return w + step, problem.slope(w + step, residual + problem.A @ step)


def active_set(
    problem: L1Problem, w: Floats, tol: float, max_iter: int
) -> tuple[Floats, int, bool]:
    """The best weights from the start w, the number of steps, and whether they converged.

    At the optimum, slope = −strength × sign(w) where w ≠ 0, and |slope| ≤ strength elsewhere.
    """
    lengths = np.maximum(np.linalg.norm(problem.A, axis=0), 1e-150)
    signs, best, lowest, stalls = np.sign(w), w, problem.value(w), 0
    is_damped = MANY_FEATURES < len(w) <= len(problem.A)
    for n_iter in range(1, max_iter + 1):
        w, slope = solve_with_signs(problem, w, signs, is_damped)
        value = problem.value(w)
        stalls = 0 if value < lowest - linalg.NEGLIGIBLE * abs(lowest) else stalls + 1
        if value <= lowest + linalg.NEGLIGIBLE * abs(lowest):
            best, lowest = w, min(value, lowest)

        imbalance = np.where(
            w == 0, np.abs(slope) - problem.strength, np.abs(slope + problem.strength * np.sign(w))
        )
        excess = (imbalance - tol * problem.strength) / lengths
        rounding = linalg.EPSILON * np.linalg.norm(problem.target)
        gains = (w == 0) & (imbalance > 4 * rounding * lengths)
        entering = _best_candidates(excess, gains, int(np.count_nonzero(w)))
        if is_damped:
            is_damped = not stalls and bool(entering.any()) and n_iter < MAX_DAMPED_STEPS
        elif stalls >= (PATIENCE if entering.any() else 1):
            if excess.max() <= 1e3 * (rounding + linalg.EPSILON * lengths @ np.abs(w)):
                return best, n_iter, True
            if stalls >= 2 * PATIENCE:
                break
        signs = np.where(entering, -np.sign(slope), np.sign(w))
        if progress.checkpoint(n_iter / (n_iter + 20)):
            break
    return best, n_iter, False


def _best_candidates(excess: Floats, candidates: Bools, n_active: int) -> Bools:
    """The few best candidates. If many similar features entered, most would return to zero."""
    order = np.argsort(np.where(candidates, -excess, np.inf), kind="stable")
    chosen = candidates.copy()
    chosen[order[8 + n_active // 2 :]] = False
    return chosen
