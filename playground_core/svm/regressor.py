"""Support vector regression: the flattest function that keeps the rows within a tube."""

from dataclasses import replace
from typing import Any, Self

import numpy as np

from playground_core import checks
from playground_core.base import Regressor
from playground_core.checks import Floats
from playground_core.svm.machine import KernelModel, Machine, not_converged, train
from playground_core.svm.problem import Problem


class SVR(KernelModel, Regressor):
    """Minimise ½ ‖w‖² + C Σ max(0, |y − w · φ(x) − b| − ε)."""

    def __init__(
        self,
        C: float = 1.0,
        *,
        epsilon: float = 0.1,
        kernel: str = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        tol: float = 1e-3,
        max_iter: int = -1,
    ) -> None:
        self.C = C
        self.epsilon = epsilon
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.tol = tol
        self.max_iter = max_iter

    def fit(self, X: Any, y: Any) -> Self:
        checks.check_number("C", self.C, 0, above=True)
        checks.check_number("epsilon", self.epsilon, 0)
        X = self._fit_matrix(X)
        y = self._fit_values(y, X)
        self._fit_kernel(X)
        self._adopt(X, y, train(self._problem(X, y), np.arange(len(X)), self.max_iter))
        if not self.converged_:
            self._note(not_converged())
        return self

    def predict(self, X: Any) -> Floats:
        return self._scores(self.check_query(X))[:, 0]

    @property
    def coef_(self) -> Floats:
        """w, shaped (1, features), with the linear kernel."""
        return self._linear_weights()

    def _problem(self, X: Floats, y: Floats) -> Problem:
        """Two demands a row: f ≥ y − ε and f ≤ y + ε, with y measured from its midrange."""
        signs = np.repeat([1.0, -1.0], len(y))
        targets = np.tile(y - _midrange(y), 2) - signs * self.epsilon
        # `tol` is in y's units: it must neither dwarf a tiny y nor be lost in a huge one.
        spread = np.ptp(y) or 1.0
        tol = max(self.tol * min(spread, 1.0), 1e-9 * spread)
        return Problem(self._kernel, X, signs, targets, np.full(len(signs), float(self.C)), tol)

    def _adopt(self, X: Floats, y: Floats, machine: Machine) -> None:
        machine = replace(machine, bias=machine.bias + _midrange(y))
        self._machines = [machine]
        self.support_, self.support_vectors_ = machine.rows, X[machine.rows]
        self.dual_coef_, self.intercept_ = machine.dual[None], np.array([machine.bias])
        self.n_iter_, self.converged_ = machine.n_iter, machine.converged


def _midrange(y: Floats) -> float:
    return float(y.min() + y.max()) / 2
