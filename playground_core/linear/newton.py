"""The Newton step for the log loss: the way to the bottom of its quadratic approximation.

For one output the curvature is H = Xᵀ diag(share × P (1 − P)) X + diag(l2), and the step is
−H⁻¹ gradient. The softmax has one such block for each class, and −Xᵀ diag(share × Pⱼ Pₖ) X
between classes j and k.
"""

from collections.abc import Callable

import numpy as np

from playground_core import training
from playground_core.checks import Floats
from playground_core.linear.l1_solver import L1Problem, solve_l1
from playground_core.linear.log_loss import LogLoss, Point
from playground_core.linear.numerics import inverse_root, safe_inverse, triangle

MOST_DIRECT_WEIGHTS = 150
# Past these sizes, building a matrix of curvatures costs more than conjugate gradients do.
MOST_DENSE_FEATURES = 300
MOST_DENSE_WEIGHTS = 700
MOST_CONJUGATE_STEPS = 250
# Adding one vector to every class's weights changes no probability, so H is singular without it.
DAMPING = 1e-12


def newton_step(loss: LogLoss, point: Point, gradient: Floats) -> tuple[Floats, bool]:
    """The step, and whether it is exact rather than the result of an inner search."""
    spread = loss.shares * point.spread
    if gradient.size <= MOST_DIRECT_WEIGHTS and not loss.has_l1:
        inverse = safe_inverse(curvature(loss, point, spread))
        if inverse is not None:
            return -(inverse @ gradient.ravel()).reshape(gradient.shape), True
    P = point.errors + loss.truth
    if loss.has_l1:
        return _l1_step(loss, point.weights, P, spread, gradient), False
    return _careful_step(loss, P, spread, gradient), False


def curvature(loss: LogLoss, point: Point, spread: Floats) -> Floats:
    """H, with a row and a column for each weight."""
    X, size = loss.design, loss.design.shape[1]
    if len(spread) == 1:
        H = (X.T * spread) @ X
        H.flat[:: size + 1] += loss.l2
        return H
    weighted = (point.errors + loss.truth) * np.sqrt(loss.shares)
    V = (weighted[:, None] * X.T).reshape(-1, len(X))
    blocks = -(V @ V.T).reshape(len(spread), size, len(spread), size)
    for k, row in enumerate(spread):
        blocks[k, :, k] = (X.T * row) @ X + np.diag(loss.l2)
    # Curve the directions that the softmax ignores. No step goes that way, so none changes.
    blocks += np.diag(np.einsum("kiki->i", blocks) / len(spread) ** 2)[:, None]
    return blocks.reshape(len(V), len(V))


def _careful_step(loss: LogLoss, P: Floats, spread: Floats, gradient: Floats) -> Floats:
    """The step when H is too large to build, or too close to singular to invert."""
    X, ridge = loss.design, np.sqrt(loss.l2)
    if X.shape[1] > MOST_DENSE_FEATURES:
        diagonal = np.array([np.einsum("i,ij,ij->j", row, X, X) for row in spread]) + loss.l2
        diagonal[diagonal <= 0] = 1.0
        return _conjugate_gradients(loss, P, spread, gradient, lambda g: g / diagonal)
    roots = [inverse_root(X * np.sqrt(row)[:, None], ridge) for row in spread]

    def solve_blocks(g: Floats) -> Floats:
        return np.array([M @ (row @ M) for M, row in zip(roots, g, strict=True)])

    if len(roots) == 1:
        return -solve_blocks(gradient)
    if gradient.size > MOST_DENSE_WEIGHTS:
        return _conjugate_gradients(loss, P, spread, gradient, solve_blocks)
    return _softmax_step(loss, P, gradient, roots)


def _softmax_step(loss: LogLoss, P: Floats, gradient: Floats, roots: list[Floats]) -> Floats:
    """Solve for the step in coordinates where each class's own block of H is the identity."""
    weighted = P * np.sqrt(loss.shares)
    V = np.hstack([loss.design @ M * p[:, None] for M, p in zip(roots, weighted, strict=True)])
    owner = np.repeat(np.arange(len(P)), [M.shape[1] for M in roots])
    H = np.where(owner[:, None] == owner, (1 + DAMPING) * np.eye(len(owner)), -V.T @ V)
    slope = np.concatenate([row @ M for M, row in zip(roots, gradient, strict=True)])
    solution = np.linalg.solve(H, -slope)
    if solution @ slope > 0:
        # Rounding has made H curve downwards somewhere; curving it upwards restores descent.
        values, vectors = np.linalg.eigh(H)
        solution = -vectors @ (slope @ vectors / (np.abs(values) + DAMPING))
    return np.array([M @ solution[owner == k] for k, M in enumerate(roots)])


def _conjugate_gradients(
    loss: LogLoss, P: Floats, spread: Floats, gradient: Floats, guess: Callable[[Floats], Floats]
) -> Floats:
    """Solve H step = −gradient from products with H alone. `guess` is a rough H⁻¹."""

    def curve(direction: Floats) -> Floats:
        change = loss.scores(direction)
        if len(P) == 1:
            return (spread * change) @ loss.design + loss.l2 * direction
        change -= (P * change).sum(axis=0)
        return (loss.shares * P * change) @ loss.design + loss.l2 * direction

    def precondition(g: Floats) -> Floats:
        return guess(g) if len(P) == 1 else _centred(guess(_centred(g)))

    step, residual = np.zeros_like(gradient), -gradient
    direction = precondition(residual)
    size = first_size = np.vdot(residual, direction)
    # A rough step will do far from the minimum.
    enough = first_size * np.clip(np.sqrt(abs(first_size)), 1e-4, 0.03)
    for _ in range(MOST_CONJUGATE_STEPS):
        curved = curve(direction)
        bend = np.vdot(direction, curved)
        if bend <= 0:
            break
        step += size / bend * direction
        residual = residual - size / bend * curved
        guessed = precondition(residual)
        previous, size = size, np.vdot(residual, guessed)
        if size <= enough or training.checkpoint(0):
            break
        direction = guessed + size / previous * direction
    return step


def _centred(weights: Floats) -> Floats:
    return weights - weights.mean(axis=0)


def _l1_step(loss: LogLoss, weights: Floats, P: Floats, spread: Floats, gradient: Floats) -> Floats:
    """Proximal Newton: the quadratic plus the L1 penalty is a lasso problem.

    Only the non-zero weights take part, with the zero ones that pull hardest.
    """
    pull = np.where((weights != 0) | (loss.l1 == 0), np.inf, np.abs(gradient) - loss.l1)
    count = min(np.count_nonzero(pull > 0), 50 + 3 * np.count_nonzero(weights) // 2)
    chosen = np.sort(np.argsort(-pull, axis=None, kind="stable")[:count])
    outputs, columns = np.unravel_index(chosen, weights.shape)

    A = _curvature_root(loss.design[:, columns], outputs, P * np.sqrt(loss.shares), spread)
    start = weights[outputs, columns]
    tilt = gradient[outputs, columns]
    problem = L1Problem(A, A @ start, loss.l1[columns], np.zeros(count), tilt)
    step = np.zeros_like(weights)
    step[outputs, columns] = solve_l1(problem, start, 1e-9, 30, sweeps=3).weights - start
    return step


def _curvature_root(X: Floats, outputs: np.ndarray, weighted: Floats, spread: Floats) -> Floats:
    """A with AᵀA = H, for the weights whose features are X's columns and classes `outputs`."""
    own = X * np.sqrt(spread)[outputs].T
    if len(spread) == 1:
        H = own.T @ own
    else:
        V = X * weighted[outputs].T
        H = -V.T @ V
        for output in range(len(spread)):
            block = np.flatnonzero(outputs == output)
            H[np.ix_(block, block)] = own[:, block].T @ own[:, block]
    size = np.sqrt(np.maximum(H.diagonal(), 1e-100))
    H = H / size / size[:, None]
    H.flat[:: len(H) + 1] = 1 + DAMPING
    root = np.linalg.cholesky(H).T
    if len(spread) == 1 and root.diagonal().min() < 1e-4:
        # The damping would swamp curvature this slight; QR needs none.
        return triangle(own)
    return np.asfortranarray(root * size)
