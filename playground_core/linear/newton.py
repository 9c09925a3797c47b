"""The Newton step for the log loss: the way to the bottom of its quadratic approximation.

For one output the curvature is H = Xᵀ diag(share × P (1 − P)) X + diag(l2), and the step is
−H⁻¹ gradient. The softmax has one such block for each class, and −Xᵀ diag(share × Pⱼ Pₖ) X
between classes j and k.
"""

import numpy as np

from playground_core.checks import Floats, Ints
from playground_core.linear.l1_solver import L1Problem, solve_l1
from playground_core.linear.log_loss import LogLoss, Point
from playground_core.linear.numerics import inverse_root, safe_inverse, triangle
from playground_core.linear.wide_steps import Curvature, conjugate_gradients, proximal_gradients

# Past each of these sizes, the next way of finding the step is quicker.
MOST_DIRECT_WEIGHTS = 150
MOST_DENSE_FEATURES = 300
MOST_DENSE_WEIGHTS = 700
MOST_LASSO_WEIGHTS = 300
# Adding one vector to every class's weights changes no probability, so H is singular without it.
DAMPING = 1e-12


def newton_step(loss: LogLoss, point: Point, gradient: Floats) -> tuple[Floats, bool]:
    """The step, and whether it is known to be exact."""
    if loss.has_l1:
        return _l1_step(Curvature.at(loss, point), point.weights, gradient), False
    if gradient.size <= MOST_DIRECT_WEIGHTS:
        inverse = safe_inverse(_curvature_matrix(loss, point))
        if inverse is not None:
            return -(inverse @ gradient.ravel()).reshape(gradient.shape), True
    return _careful_step(Curvature.at(loss, point), gradient), False


def _curvature_matrix(loss: LogLoss, point: Point) -> Floats:
    """H, with a row and a column for each weight."""
    X, size, spread = loss.design, loss.design.shape[1], loss.shares * point.spread
    if len(spread) == 1:
        H = (X.T * spread) @ X
        H.ravel()[:: size + 1] += loss.l2
        return H
    weighted = (point.errors + loss.truth) * np.sqrt(loss.shares)
    V = (weighted[:, None] * X.T).reshape(-1, len(X))
    blocks = -(V @ V.T).reshape(len(spread), size, len(spread), size)
    own, outputs = (X.T * spread[:, None]) @ X, np.arange(len(spread))
    diagonals = own.reshape(len(spread), -1)[:, :: size + 1]
    diagonals += loss.l2
    blocks[outputs, :, outputs] = own
    # Curve the directions that the softmax ignores. No step goes that way, so none changes.
    blocks += np.diag(diagonals.sum(axis=0) / len(spread) ** 2)[:, None]
    return blocks.reshape(len(V), len(V))


def _careful_step(H: Curvature, gradient: Floats) -> Floats:
    """The step when H is too large to build, or too close to singular to invert."""
    X, ridge = H.loss.design, np.sqrt(H.loss.l2)
    if X.shape[1] > MOST_DENSE_FEATURES:
        diagonal = H.diagonal()
        return conjugate_gradients(H, gradient, lambda g: g / diagonal)
    roots = [inverse_root(X * np.sqrt(row)[:, None], ridge) for row in H.spread]

    def solve_blocks(g: Floats) -> Floats:
        return np.array([M @ (row @ M) for M, row in zip(roots, g, strict=True)])

    if len(roots) == 1:
        return -solve_blocks(gradient)
    if gradient.size > MOST_DENSE_WEIGHTS:
        return conjugate_gradients(H, gradient, solve_blocks)
    return _softmax_step(H, gradient, roots)


def _softmax_step(H: Curvature, gradient: Floats, roots: list[Floats]) -> Floats:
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


def _l1_step(H: Curvature, weights: Floats, gradient: Floats) -> Floats:
    """Proximal Newton: the quadratic plus the L1 penalty is a lasso problem.

    Only the non-zero weights take part, with the zero ones that pull hardest.
    """
    l1 = H.loss.l1
    pull = np.where((weights != 0) | (l1 == 0), np.inf, np.abs(gradient) - l1)
    count = min(weights.size, 50 + 3 * int(np.count_nonzero(weights)) // 2)
    if count > MOST_LASSO_WEIGHTS and len(l1) > MOST_DENSE_FEATURES:
        return proximal_gradients(H, weights, gradient)
    chosen = np.sort(np.argsort(-pull, axis=None, kind="stable")[:count])
    outputs, columns = np.divmod(chosen, len(l1))

    A, start = _curvature_root(H, outputs, columns), weights[outputs, columns]
    problem = L1Problem(A, A @ start, l1[columns], np.zeros(count), gradient[outputs, columns])
    step = np.zeros_like(weights)
    step[outputs, columns] = solve_l1(problem, start, 1e-9, 30, sweeps=3).weights - start
    return step


def _curvature_root(H: Curvature, outputs: Ints, columns: Ints) -> Floats:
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
