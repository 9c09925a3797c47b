"""The lasso and the elastic net: least squares with a penalty that sets weights to exactly 0."""

from dataclasses import KW_ONLY, dataclass, field

import numpy as np

from playground_core.linear.fast.active_set import (
    active_set,
    compress,
    guess_signs,
    penalised_problem,
)
from playground_core.linear.least_squares import LinearModel
from playground_core.numerics.linalg import Standardised, soft_threshold
from playground_core.validation.advice import FEWER_POWERS, SCALE, Advice, higher
from playground_core.validation.checks import Floats
from playground_core.validation.parameters import Count, Fraction, NonNegative


def coordinate_descent(Z: Floats, y: Floats, l1: Floats, l2: Floats, cycles: int = 5) -> Floats:
    """Minimise ½ ‖y − Z w‖² + Σ l1 |w| + ½ Σ l2 w².

    Z is (rows, features), and both it and y are centred. Each
    weight in turn is set to its best value, given the others.
    """
    w, residuals = np.zeros(Z.shape[1]), y.copy()
    squares = np.einsum("ij,ij->j", Z, Z)  # Σ z² for each feature
    for _ in range(cycles):
        for j in np.flatnonzero(squares):
            # ρ is feature j times what the other features leave of y.
            rho = Z[:, j] @ residuals + squares[j] * w[j]
            # If |ρ| is below l1, the weight is exactly 0.
            best = soft_threshold(rho, l1[j]) / (squares[j] + l2[j])
            if best != w[j]:
                residuals -= (best - w[j]) * Z[:, j]
                w[j] = best
    return w


@dataclass(eq=False, repr=False)
class ElasticNet(LinearModel):
    """Minimise 1/(2n) Σ (y − w · x − b)² + α ρ Σ|w| + ½ α (1 − ρ) Σw², where ρ is `l1_ratio`."""

    alpha: NonNegative = 1.0
    _: KW_ONLY
    l1_ratio: Fraction = 0.5
    max_iter: Count = 1000
    tol: NonNegative = 1e-4

    def _solve(self, data: Standardised, target: Floats) -> Floats:
        l1, l2 = self.penalties(len(target))
        self.n_iter_, self.converged_ = 1, True
        if not l1:
            return super()._solve(data, target)
        problem = penalised_problem(data.Z, target, data.scale, len(target), l1, l2)
        if len(target) > len(data.scale) and (found := guess_signs(problem, self.max_iter)):
            weights, self.n_iter_ = found
            return weights
        problem = penalised_problem(*compress(data.Z, target), data.scale, len(target), l1, l2)
        start = coordinate_descent(problem.A, problem.target, problem.strength, problem.ridge**2)
        weights, self.n_iter_, self.converged_ = active_set(problem, start, self.tol, self.max_iter)
        if not self.converged_:
            cause = f"The fit did not converge in {self.n_iter_:,} steps; this is the best so far."
            self._note(Advice(cause, SCALE, higher("alpha"), FEWER_POWERS))
        return weights

    def penalties(self, n_rows: int) -> tuple[float, float]:
        return 2 * self.alpha * self.l1_ratio, self.alpha * (1 - self.l1_ratio)


@dataclass(eq=False, repr=False)
class Lasso(ElasticNet):
    """Minimise 1/(2n) Σ (y − w · x − b)² + α Σ|w|."""

    l1_ratio: Fraction = field(default=1.0, init=False)
