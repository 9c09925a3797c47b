"""Two solvers of the SVM's dual problem, as a course writes them.

They need the whole kernel matrix K, and slow down badly when C is large. So the estimators run the
forms in `fast`, and property tests hold their solutions equal to these.

y holds ±1, and `targets` is y for classification. Regression lists each row twice, as `problem`
explains. Both solvers return α and b, and the score is f(x) = Σ α y K(row, x) + b.
"""

import numpy as np

from playground_core.validation.checks import Floats


def smo(K: Floats, y: Floats, targets: Floats, C: Floats, tol: float) -> tuple[Floats, float]:
    """Maximise the margin by changing two α at a time.

    y is ±1. For classification, the targets are y.
    """
    # Start: every α is 0. With a = α y, each a has two bounds.
    a = np.zeros(len(y))
    low, high = np.minimum(0, C * y), np.maximum(0, C * y)

    while True:
        # Choose: r is the b that would put a row on the margin.
        # Row i has the largest r of those whose a can rise, and
        # row j is the partner that improves the objective most.
        r = targets - K @ a
        i = np.argmax(np.where(a < high, r, -np.inf))
        violation = np.where(a > low, r[i] - r, -np.inf)
        if violation.max() <= tol:
            break
        curvature = K[i, i] + K.diagonal() - 2 * K[i]
        rows = np.flatnonzero(violation > 0)
        j = rows[np.argmax(violation[rows] ** 2 / curvature[rows])]

        # Update: a[i] rises as a[j] falls, so Σ α y stays 0.
        best = violation[j] / curvature[j]
        step = min(best, high[i] - a[i], a[j] - low[j])
        a[i] += step
        a[j] -= step

    # Finish: the rows with α > 0 are the support vectors.
    return a * y, r[i] - violation.max() / 2


def interior_point(
    K: Floats, y: Floats, targets: Floats, C: Floats, tol: float
) -> tuple[Floats, float]:
    """Maximise the margin by Newton steps on b and every α at once.

    A row's surplus is how far it lies beyond the margin, and its
    slack is how far it falls short. At the optimum, the products
    α × surplus and (C − α) × slack are all 0.
    """
    # Start: every α is strictly between 0 and C.
    alpha, b, Q = C / 2, 0.0, np.outer(y, y) * K
    surplus, slack = np.ones(len(y)), np.ones(len(y))

    while (duality_gap := alpha @ surplus + (C - alpha) @ slack) > tol:
        # Solve: Newton's equations, to make each product a small μ.
        mu = 0.1 * duality_gap / (2 * len(y))
        H = Q + np.diag(surplus / alpha + slack / (C - alpha))
        right = y * (targets - b) - Q @ alpha + mu / alpha - mu / (C - alpha)
        equations = np.vstack([np.c_[H, y], np.r_[y, 0]])
        change = np.linalg.solve(equations, np.r_[right, -y @ alpha])
        d_alpha, d_b = change[:-1], change[-1]
        d_surplus = (mu - surplus * d_alpha) / alpha - surplus
        d_slack = (mu + slack * d_alpha) / (C - alpha) - slack

        # Update: step as far as keeps these four positive.
        values = np.r_[alpha, C - alpha, surplus, slack]
        changes = np.r_[d_alpha, -d_alpha, d_surplus, d_slack]
        t = 0.99 / max(1, np.max(-changes / values))
        alpha, b = alpha + t * d_alpha, b + t * d_b
        surplus, slack = surplus + t * d_surplus, slack + t * d_slack

    # Finish: the rows with α clearly above 0 are the support vectors.
    return alpha, b
