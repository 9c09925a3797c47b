"""Training one two-class SVM (a `Machine`), and the base class of SVC and SVR."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

import numpy as np

from playground_core.base import Estimator
from playground_core.numerics.noise import without_noise
from playground_core.resources import progress
from playground_core.svm.fast.interior_point import interior_point
from playground_core.svm.fast.smo import smo
from playground_core.svm.fast.surface import machine_surface
from playground_core.svm.kernels import Kernel
from playground_core.svm.problem import DualSolution, Machine, Problem
from playground_core.validation import checks
from playground_core.validation.advice import SCALE, Advice, lower
from playground_core.validation.checks import Floats, Ints
from playground_core.validation.parameters import Positive, Range

PAIR_STEPS_PER_CHECKPOINT = 32
NEGLIGIBLE_ALPHA = 1e-3


def not_converged(doubt: str = "") -> Advice:
    cause = f"The solver did not converge; this is its best so far.{doubt}"
    return Advice(cause, SCALE, lower("C"), lower("gamma"), lower("degree"))


def solver(kernel: Kernel) -> Callable[[Problem], Iterator[DualSolution]]:
    return interior_point if kernel.has_features else smo


def train(
    problem: Problem,
    max_iter: int,
    give_up: Callable[[DualSolution], bool] | None = None,
    start: DualSolution | None = None,
) -> Machine:
    """Run the solver until it ends, or runs out of steps or time."""
    limit = max_iter if max_iter > 0 else 100_000 + 50 * len(problem.signs)
    states = smo(problem, start) if start else solver(problem.kernel)(problem)
    for n_iter, state in enumerate(states, start.n_iter if start else 0):
        if n_iter >= limit:
            break
        if state.move in ("Newton", "Interior") or (n_iter + 1) % PAIR_STEPS_PER_CHECKPOINT == 0:
            usual = len(problem.X) if state.w is None else 10
            if progress.checkpoint(n_iter / (n_iter + usual)) or (give_up and give_up(state)):
                break
    return as_machine(problem, state, n_iter)


def as_machine(problem: Problem, state: DualSolution, n_iter: int) -> Machine:
    bias = problem.bias(state.a, state.residuals) if state.bias is None else state.bias
    shortfall = problem.signs * (state.residuals - bias)
    a = state.a
    if state.move == "Interior":
        # Until the finish no α is exactly 0. Leave out the rows whose α is almost 0.
        negligible = (shortfall < 0) & (np.abs(a) < NEGLIGIBLE_ALPHA * np.abs(a).max())
        a = np.where(negligible, 0.0, a)
    slack = np.maximum(shortfall, 0.0)
    if state.converged:
        # Only a row at α = C can have slack; the rest is the solver's tolerance.
        slack[np.abs(a) < problem.C] = 0.0
    dual = problem.per_row(a)
    support = dual.nonzero()[0]
    w = state.w
    squared = float(a @ (problem.targets - state.residuals) if w is None else w @ w)
    return Machine(
        kernel=problem.kernel,
        pair=problem.pair,
        rows=problem.rows[support],
        dual=dual[support],
        slack=problem.per_row(slack)[support],
        bias=float(without_noise(bias + problem.offset, np.abs(problem.targets).max())),
        w=w,
        norm=float(np.sqrt(max(squared, 0.0))),
        objective=float(squared / 2 + problem.C @ slack),
        n_iter=n_iter,
        converged=state.converged,
    )


@dataclass(kw_only=True, eq=False, repr=False)
class KernelModel(Estimator):
    """A model made of machines that share a kernel and a table of support vectors."""

    kernel: Literal["rbf", "linear", "poly"] = "rbf"
    degree: Annotated[int, Range(1, 100, integer=True)] = 3
    gamma: float | str = "scale"
    coef0: float = 0.0
    tol: Positive = 1e-3
    max_iter: int = -1

    support_: Ints = field(init=False)
    support_vectors_: Floats = field(init=False)
    # One for each pair of classes, in the order (0, 1), (0, 2), …, (1, 2), …; regression has one.
    machines_: list[Machine] = field(init=False)

    def _fit_kernel(self, X: Floats) -> None:
        # Below 0 the polynomial kernel is no dot product, and the problem has no single optimum.
        checks.check_number("coef0", self.coef0, 0 if self.kernel == "poly" else -np.inf)
        if self.max_iter != -1:
            checks.check_number("max_iter, unless -1,", self.max_iter, 1, integer=True)
        gamma: Any = self.gamma
        if isinstance(gamma, str) and gamma == "scale":
            variance = float(np.var(X - X[0, 0]))  # Exactly 0 if all the cells are equal.
            gamma = 1 / (X.shape[1] * variance) if variance > 1e-300 else 1.0
        checks.check_number("gamma, unless 'scale',", gamma, 0, above=True)
        self._kernel = Kernel(
            self.kernel, float(gamma), int(self.degree), float(self.coef0), X.shape[1]
        )
        self._kernel.check_range(X)

    def vectors(self, machine: Machine) -> Floats:
        """That machine's support vectors."""
        return self.support_vectors_[self._positions(machine)]

    def pair_surface(self, xs: Floats, ys: Floats, index: int = 0) -> Floats:
        """The score of `machines_[index]` on a grid of two features: (len(ys), len(xs))."""
        machine = self.machines_[index]
        return machine_surface(machine, self.vectors(machine), xs, ys)

    def pair_scores(self, X: Any) -> Floats:
        """f(x) for each machine, shaped (rows, machines)."""
        X = self.check_query(X)
        self._kernel.check_range(X)
        biases = np.array([machine.bias for machine in self.machines_])
        if not self._kernel.has_features:
            return self._kernel.weighted_sums(X, self.support_vectors_, self._duals()) + biases
        w = np.array([machine.w for machine in self.machines_]).T
        blocks = [self._kernel.features(X[at : at + 4096]) @ w for at in range(0, len(X), 4096)]
        return np.concatenate(blocks) + biases

    def _duals(self) -> Floats:
        """α × y, shaped (support vectors, machines), and 0 where a machine does not use one."""
        duals = np.zeros((len(self.support_), len(self.machines_)))
        for index, machine in enumerate(self.machines_):
            duals[self._positions(machine), index] = machine.dual
        return duals

    def _positions(self, machine: Machine) -> Ints:
        """The positions of the machine's rows in `support_vectors_`."""
        position = np.empty(self.support_.max(initial=0) + 1, np.intp)
        position[self.support_] = np.arange(len(self.support_))
        return position[machine.rows]

    def _linear_weights(self) -> Floats:
        if not hasattr(self, "machines_") or self._kernel.name != "linear":
            raise AttributeError("coef_ exists only after a fit with the linear kernel.")
        return np.array([machine.w for machine in self.machines_])
