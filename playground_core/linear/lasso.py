"""The lasso and the elastic net: least squares with a penalty that sets weights to exactly 0."""

from typing import Any, Self

import numpy as np

from playground_core import checks
from playground_core.advice import FEWER_POWERS, SCALE, Advice, higher
from playground_core.checks import Floats
from playground_core.linear.l1_solver import L1Problem, solve_l1
from playground_core.linear.least_squares import (
    NOT_UNIQUE,
    LinearModel,
    centre,
    compress,
    least_squares,
    ridge,
)
from playground_core.linear.numerics import standardise


def penalised_problem(
    A: Floats, target: Floats, scale: Floats, n_rows: int, l1: float, l2: float
) -> L1Problem:
    """n/2 × (MSE + l1 Σ|w| + l2 Σw²), in terms of the standardised weights v = w × scale."""
    strength, root = n_rows * l1 / 2 / scale, np.sqrt(n_rows * l2) / scale
    return L1Problem(A, target, strength, root, tilt=np.zeros(len(scale)))


class ElasticNet(LinearModel):
    """Minimise 1/(2n) Σ (y − w · x − b)² + α ρ Σ|w| + ½ α (1 − ρ) Σw², where ρ is `l1_ratio`."""

    def __init__(
        self, alpha: float = 1.0, *, l1_ratio: float = 0.5, max_iter: int = 1000, tol: float = 1e-4
    ) -> None:
        self.alpha = alpha
        self.l1_ratio = l1_ratio
        self.max_iter = max_iter
        self.tol = tol

    def fit(self, X: Any, y: Any) -> Self:
        self._check_parameters()
        X = self._fit_matrix(X)
        target, mean = centre(self._fit_values(y, X))
        data = standardise(X)
        l1, l2 = self._penalties(len(X))
        self.n_iter_, self.converged_ = 1, True
        if l1 > 0:
            problem = penalised_problem(*compress(data.Z, target), data.scale, len(X), l1, l2)
            solution = solve_l1(problem, np.zeros(X.shape[1]), self.tol, self.max_iter)
            weights = solution.weights
            self.n_iter_, self.converged_ = solution.n_iter, solution.converged
        elif l2 > 0:
            weights = ridge(data.Z, target, np.sqrt(len(X) * l2) / data.scale)
        else:
            weights, unique = least_squares(data, target)
            if not unique:
                self._note(NOT_UNIQUE)
        self._set_weights(data, weights, target, mean)
        if not self.converged_:
            cause = f"The fit did not converge in {self.n_iter_:,} steps; this is the best so far."
            self._note(Advice(cause, SCALE, higher("alpha"), FEWER_POWERS))
        return self

    def _check_parameters(self) -> None:
        checks.check_number("alpha", self.alpha, 0)
        checks.check_number("l1_ratio", self.l1_ratio, 0, 1)
        checks.check_number("max_iter", self.max_iter, 1, integer=True)
        checks.check_number("tol", self.tol, 0)

    def _penalties(self, n_rows: int) -> tuple[float, float]:
        return 2 * self.alpha * self.l1_ratio, self.alpha * (1 - self.l1_ratio)


class Lasso(ElasticNet):
    """Minimise 1/(2n) Σ (y − w · x − b)² + α Σ|w|."""

    l1_ratio = 1.0

    def __init__(self, alpha: float = 1.0, *, max_iter: int = 1000, tol: float = 1e-4) -> None:
        self.alpha = alpha
        self.max_iter = max_iter
        self.tol = tol
