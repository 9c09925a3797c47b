"""Linear and logistic regression as a course writes them.

These forms lose digits on badly scaled columns, and Newton's method can overshoot. So the
estimators run safer forms, and property tests hold their results equal to these.

X is shaped (rows, features). For logistic regression it ends in a column of ones, W is shaped
(outputs, features), and Y is 1 where a row has an output's class. `shares` are the rows' weights,
which add up to 1. The penalties l1 and l2 have a value for each feature, and 0 for the intercept.
"""

from collections.abc import Iterator

import numpy as np

from playground_core.numerics.linalg import soft_threshold
from playground_core.validation.checks import Floats


def least_squares(X: Floats, y: Floats) -> tuple[Floats, float]:
    """The w and b that minimise Σ (y − w · x − b)²."""
    # With every column centred, b drops out of the equations.
    Xc, yc = X - X.mean(axis=0), y - y.mean()
    # The normal equations are XᵀX w = Xᵀy.
    w = np.linalg.solve(Xc.T @ Xc, Xc.T @ yc)
    # The fit passes through the point of means.
    return w, y.mean() - w @ X.mean(axis=0)


def ridge(X: Floats, y: Floats, alpha: float) -> tuple[Floats, float]:
    """The w and b that minimise Σ (y − w · x − b)² + α Σ w²."""
    # With every column centred, b drops out and is not penalised.
    Xc, yc = X - X.mean(axis=0), y - y.mean()
    # The normal equations become (XᵀX + αI) w = Xᵀy.
    w = np.linalg.solve(Xc.T @ Xc + alpha * np.eye(X.shape[1]), Xc.T @ yc)
    return w, y.mean() - w @ X.mean(axis=0)


def probabilities(X: Floats, W: Floats) -> Floats:
    """The sigmoid of one score, or the softmax of several."""
    scores = W @ X.T  # (outputs, rows); X ends in a column of ones
    if len(W) == 1:
        return 1 / (1 + np.exp(-scores))
    return np.exp(scores) / np.exp(scores).sum(axis=0)


def gradient_descent(
    X: Floats, Y: Floats, shares: Floats, l1: Floats, l2: Floats, W: Floats, learning_rate: float
) -> Iterator[Floats]:
    """Minimise the log loss. `shares` is 1/n, or the class weights."""
    while True:
        # Start: W is 0, unless other weights are given.
        yield W

        # Gradient: the mean of (P − y) x, plus the L2 penalty's.
        P = probabilities(X, W)
        gradient = (shares * (P - Y)) @ X + l2 * W

        # Step: move against the gradient. L1 then shrinks W towards 0.
        W = soft_threshold(W - learning_rate * gradient, learning_rate * l1)


def newton(X: Floats, Y: Floats, shares: Floats, l2: Floats) -> Iterator[Floats]:
    """Minimise the log loss. `shares` is 1/n, or the class weights."""
    # Start: every weight is 0, so all classes are equally likely.
    W = np.zeros((len(Y), X.shape[1]))

    while True:
        yield W
        # Gradient: the mean of (P − y) x, plus the L2 penalty's.
        P = probabilities(X, W)
        gradient = (shares * (P - Y)) @ X + l2 * W

        # Hessian: for two classes, the mean of P (1 − P) x xᵀ.
        # With more, there is one such block for each pair.
        H = np.diag(np.tile(l2, len(W)))
        for x, p, share in zip(X, P.T, shares, strict=True):
            H += share * np.kron(np.diag(p) - np.outer(p, p), np.outer(x, x))

        # Step: solve H Δ = −gradient, and add Δ to the weights.
        step = np.linalg.lstsq(H, -gradient.ravel())[0]
        W = W + step.reshape(W.shape)
