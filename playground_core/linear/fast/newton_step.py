"""The Newton step for the log loss when H can't simply be inverted.

H may be nearly singular, or an L1 penalty may make the loss non-smooth. With word counts H can't
even be built, and the searches use only products H × direction: two passes over the data each.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from playground_core.linear.fast.active_set import L1Problem, active_set
from playground_core.linear.log_loss import Evaluation, LogLoss
from playground_core.numerics.linalg import inverse_root, soft_threshold, triangle
from playground_core.resources import progress
from playground_core.validation.checks import Array, Floats, Ints

# Past each of these sizes, the next way of finding the step is quicker.
MAX_DIRECT_WEIGHTS = 150
MAX_DENSE_FEATURES = 300
MAX_DENSE_WEIGHTS = 700
MAX_LASSO_WEIGHTS = 300
# Adding one vector to every class's weights changes no probability, so H is singular without it.
DAMPING = 1e-12
MAX_CONJUGATE_STEPS = 250
MAX_PROXIMAL_STEPS = 60
MAX_ROUGH_PRODUCTS = 80


@dataclass(frozen=True)
class Hessian:
    """The Hessian H, without building it. P and spread = share × P (1 − P) are (outputs, rows)."""

    loss: LogLoss
    P: Floats
    spread: Floats

    def times(self, direction: Floats) -> Floats:
        loss = self.loss
        change = loss.scores(direction.astype(loss.design.dtype, copy=False))
        if len(change) == 1:
            change *= self.spread
        else:
            change -= np.einsum("ki,ki->i", self.P, change)
            change *= self.P
            change *= loss.shares
        return change @ loss.design + loss.l2 * direction

    def diagonal(self) -> Floats:
        X = self.loss.design
        blocks = [self.spread @ X[:, at : at + 32] ** 2 for at in range(0, X.shape[1], 32)]
        diagonal = np.hstack(blocks) + self.loss.l2
        return np.where(diagonal > 1e-100, diagonal, 1.0)


class RoughSteps:
    """Newton steps for many weights and an L2 penalty, by conjugate gradients in single precision.

    They work in coordinates where XᵀX and the penalty are both diagonal, so H nearly is too. The
    gradient keeps every digit, so the steps lead to the same minimum as exact ones.
    """

    def __init__(self, loss: LogLoss) -> None:
        X = loss.design
        M = np.sqrt(len(X)) * inverse_root(X, np.sqrt(len(X) * loss.l2))
        self.M = M @ np.linalg.eigh(M.T * loss.l2 @ M)[1]
        design: Array = (self.M.T @ X.T).astype(np.float32).T
        shares: Array = loss.shares.astype(np.float32)
        self.loss = LogLoss(design, loss.truth, shares, loss.l1, loss.l2 @ self.M**2)

    def step(self, point: Evaluation, gradient: Floats) -> Floats | None:
        """None if H is too far from diagonal for the step to be found quickly."""
        loss = self.loss
        # Smaller numbers would underflow, which is very slow.
        P, spread = (
            np.maximum(values, 1e-15, dtype=np.float32)
            for values in (point.errors + loss.truth, point.spread)
        )
        H = Hessian(loss, P, loss.shares * spread)
        diagonal = H.spread.sum(axis=1, keepdims=True) * np.abs(1 - loss.l2) + loss.l2
        step, is_close = conjugate_gradients(
            H, gradient @ self.M, lambda g: g / diagonal, MAX_ROUGH_PRODUCTS
        )
        return step @ self.M.T if is_close else None


def step_without_inverse(loss: LogLoss, point: Evaluation, gradient: Floats) -> Floats:
    H = Hessian(loss, point.errors + loss.truth, loss.shares * point.spread)
    if loss.has_l1:
        return _l1_step(H, point.weights, gradient)
    X, ridge = loss.design, np.sqrt(loss.l2)
    if X.shape[1] > MAX_DENSE_FEATURES:
        diagonal = H.diagonal()
        return conjugate_gradients(H, gradient, lambda g: g / diagonal)[0]
    roots = [inverse_root(X * np.sqrt(row)[:, None], ridge) for row in H.spread]

    def solve_blocks(g: Floats) -> Floats:
        return np.array([M @ (row @ M) for M, row in zip(roots, g, strict=True)])

    if len(roots) == 1:
        return -solve_blocks(gradient)
    if gradient.size > MAX_DENSE_WEIGHTS:
        return conjugate_gradients(H, gradient, solve_blocks)[0]
    return _softmax_step(H, gradient, roots)


def _softmax_step(H: Hessian, gradient: Floats, roots: list[Floats]) -> Floats:
    """Solve for the step in coordinates where each class's own block of H is the identity."""
    weighted = H.P * np.sqrt(H.loss.shares)
    V = np.hstack([H.loss.design @ M * p[:, None] for M, p in zip(roots, weighted, strict=True)])
    owner = np.repeat(np.arange(len(roots)), [M.shape[1] for M in roots])
    matrix = np.where(owner[:, None] == owner, (1 + DAMPING) * np.eye(len(owner)), -(V.T @ V))
    slope = np.concatenate([row @ M for M, row in zip(roots, gradient, strict=True)])
    solution = np.linalg.solve(matrix, -slope)
    if solution @ slope > 0:
        # Rounding has made H curve downwards somewhere; curving it upwards restores descent.
        values, vectors = np.linalg.eigh(matrix)
        solution = -vectors @ (slope @ vectors / (np.abs(values) + DAMPING))
    return np.array([M @ solution[owner == k] for k, M in enumerate(roots)])


def _l1_step(H: Hessian, weights: Floats, gradient: Floats) -> Floats:
    """Proximal Newton: the quadratic plus the L1 penalty is a lasso problem.

    Only the non-zero weights take part, and the zero ones with the largest gradients.
    """
    l1 = H.loss.l1
    priority = np.where((weights != 0) | (l1 == 0), np.inf, np.abs(gradient) - l1)
    count = min(weights.size, 50 + 3 * int(np.count_nonzero(weights)) // 2)
    if count > MAX_LASSO_WEIGHTS and len(l1) > MAX_DENSE_FEATURES:
        return proximal_gradients(H, weights, gradient)
    chosen = np.sort(np.argsort(-priority, axis=None, kind="stable")[:count])
    outputs, columns = np.divmod(chosen, len(l1))

    A, start = _curvature_root(H, outputs, columns), weights[outputs, columns]
    problem = L1Problem(A, A @ start, l1[columns], np.zeros(count), gradient[outputs, columns])
    step = np.zeros_like(weights)
    step[outputs, columns] = active_set(problem, start, 1e-9, 30)[0] - start
    return step


def _curvature_root(H: Hessian, outputs: Ints, columns: Ints) -> Floats:
    """A such that AᵀA is the part of H for the weights at (outputs, columns)."""
    X = H.loss.design[:, columns]
    own = X * np.sqrt(H.spread)[outputs].T
    if len(H.P) == 1:
        matrix = own.T @ own
    else:
        V = X * (H.P * np.sqrt(H.loss.shares))[outputs].T
        matrix = -(V.T @ V)
        for output in range(len(H.P)):
            block = np.flatnonzero(outputs == output)
            matrix[np.ix_(block, block)] = own[:, block].T @ own[:, block]
    size = np.sqrt(np.maximum(matrix.diagonal(), 1e-100))
    matrix = matrix / size / size[:, None]
    np.fill_diagonal(matrix, 1 + DAMPING)
    try:
        root = np.linalg.cholesky(matrix).T
    except np.linalg.LinAlgError:
        values, vectors = np.linalg.eigh(matrix)
        root = (vectors * np.sqrt(np.abs(values) + DAMPING)).T
    if len(H.P) == 1 and root.diagonal().min() < 1e-4:
        # The damping would swamp curvature this slight; QR needs none.
        return triangle(own)
    return np.asfortranarray(root * size)


def conjugate_gradients(
    H: Hessian,
    gradient: Floats,
    guess: Callable[[Floats], Floats],
    limit: int = MAX_CONJUGATE_STEPS,
) -> tuple[Floats, bool]:
    """The step with H step = −gradient, and whether it is close enough. `guess` is a rough H⁻¹."""

    def precondition(g: Floats) -> Floats:
        return guess(g) if len(g) == 1 else _centred(guess(_centred(g)))

    step, residual = np.zeros_like(gradient), -gradient
    direction = precondition(residual)
    size = np.vdot(residual, direction)
    # A rough step will do far from the minimum.
    enough = size * np.clip(np.sqrt(abs(size)), 1e-4, 0.03)
    for count in range(limit):
        curved = H.times(direction)
        curvature = np.vdot(direction, curved)
        if curvature <= 0:
            break
        step += size / curvature * direction
        residual = residual - size / curvature * curved
        guessed = precondition(residual)
        previous, size = size, np.vdot(residual, guessed)
        if size <= enough or progress.checkpoint(count / limit):
            break
        direction = guessed + size / previous * direction
    return step, bool(size <= enough)


def _centred(weights: Floats) -> Floats:
    """The weights minus their mean over the classes, which the softmax ignores."""
    return weights - weights.sum(axis=0) / len(weights)


def proximal_gradients(H: Hessian, weights: Floats, gradient: Floats) -> Floats:
    """Descend the quadratic plus the L1 penalty by soft-thresholded steps with momentum (FISTA)."""
    metric = H.diagonal()
    step = curved = ahead = curved_ahead = np.zeros_like(weights)
    first_size, run = None, 0
    for count in range(MAX_PROXIMAL_STEPS):
        stepped = weights + ahead - (gradient + curved_ahead) / metric
        new = soft_threshold(stepped, H.loss.l1 / metric) - weights
        curved_new, move = H.times(new), new - ahead
        size = np.vdot(move, metric * move)
        if np.vdot(move, curved_new - curved_ahead) > size:
            # The quadratic curves more this way than the step allowed for.
            metric = 1.5 * metric
            continue
        first_size = first_size or size
        run = 0 if np.vdot(move, metric * (new - step)) < 0 else run + 1
        momentum = run / (run + 3)
        ahead = new + momentum * (new - step)
        curved_ahead = curved_new + momentum * (curved_new - curved)
        step, curved = new, curved_new
        if size <= 0.003 * first_size or progress.checkpoint(count / MAX_PROXIMAL_STEPS):
            break
    return step
