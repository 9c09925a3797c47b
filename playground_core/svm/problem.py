"""The one quadratic programme behind both classification and regression.

With a = α × sign, the score is f(x) = Σ aᵢ K(xᵢ, x) + b, and the dual problem is

    minimise ½ aᵀK a − target · a    such that  Σ a = 0  and  0 ≤ α ≤ C.

Each variable stands for one constraint on a row: f ≥ target if its sign is +1, f ≤ target if −1.
Classification has one per row, with sign = target = y. Regression has f ≥ y − ε and f ≤ y + ε.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from playground_core.svm.kernels import Kernel
from playground_core.validation.checks import Floats, Ints


@dataclass(frozen=True)
class Problem:
    kernel: Kernel
    X: Floats
    signs: Floats  # (variables,): variable i belongs to row i mod len(X)
    targets: Floats
    C: Floats
    tol: float
    rows: Ints  # X's rows, as training rows
    pair: tuple[int, int] | None = None  # the two classes, as positions in `classes_`
    offset: float = 0.0  # what was subtracted from the targets
    in_lockstep: bool = False  # whether it takes its first steps together with many others

    @cached_property
    def low(self) -> Floats:
        return np.where(self.signs > 0, 0.0, -self.C)

    @cached_property
    def high(self) -> Floats:
        return np.where(self.signs > 0, self.C, 0.0)

    def per_variable(self, per_row: Floats) -> Floats:
        return per_row if len(per_row) == len(self.signs) else np.concatenate([per_row, per_row])

    def per_row(self, a: Floats) -> Floats:
        return a if len(a) == len(self.X) else a.reshape(-1, len(self.X)).sum(axis=0)

    def residuals(self, a: Floats) -> Floats:
        """target − K a: the bias at which each constraint would hold with equality."""
        weights = self.per_row(a)
        used = np.flatnonzero(weights)
        sums = self.kernel.weighted_sums(self.X, self.X[used], weights[used])
        return self.targets - self.per_variable(sums)

    def bias_range(self, a: Floats, residuals: Floats) -> tuple[float, float]:
        """The lowest and highest bias that the KKT conditions allow; they cross until solved."""
        lowest = np.where(a < self.high, residuals, -np.inf).max()
        highest = np.where(a > self.low, residuals, np.inf).min()
        return float(lowest), float(highest)

    def violation(self, a: Floats, residuals: Floats) -> float:
        lowest, highest = self.bias_range(a, residuals)
        return lowest - highest

    def free(self, a: Floats) -> Ints:
        """The variables with 0 < α < C, whose rows lie exactly on the margin."""
        return ((a > self.low) & (a < self.high)).nonzero()[0]

    def bias(self, a: Floats, residuals: Floats) -> float:
        """The mean residual of the rows on the margin, or else the middle of the allowed range."""
        free = self.free(a)
        biases = residuals[free] if len(free) else np.array(self.bias_range(a, residuals))
        return float(biases.sum() / len(biases))


@dataclass(slots=True)
class DualSolution:
    """A solver's state. Its arrays may be reused for the next state."""

    a: Floats
    residuals: Floats
    move: str  # "Start", "Pair", "Newton", "Interior" or "Finish"
    moved: tuple[int, ...] = ()
    converged: bool = False
    n_iter: int = 0  # For a state to start from, the steps that led to it.
    # Only the interior-point method, which works in the feature space itself, gives these.
    w: Floats | None = None
    bias: float | None = None


@dataclass(frozen=True)
class Machine:
    """f(x) = Σ dual × K(support row, x) + bias, which is w · φ(x) + bias where φ can be built.

    y is +1 for the second class of `pair` and −1 for the first. For regression there is no pair,
    y is +1 above the tube and −1 below, and slack is the distance from the tube.
    """

    kernel: Kernel
    pair: tuple[int, int] | None
    rows: Ints  # the support vectors, as training rows
    dual: Floats  # α × y
    slack: Floats
    bias: float
    w: Floats | None
    norm: float  # ‖w‖
    objective: float  # ½ ‖w‖² + Σ C ξ
    n_iter: int
    converged: bool

    @property
    def alpha(self) -> Floats:
        return np.abs(self.dual)

    @property
    def y(self) -> Floats:
        return np.sign(self.dual)

    @property
    def width(self) -> float:
        """The margin's width, 2 / ‖w‖, in the kernel's feature space."""
        return 2 / self.norm if self.norm else math.inf
