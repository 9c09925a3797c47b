"""Linear regression by batch and mini-batch gradient descent."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np

from playground_core.base import starting_weights
from playground_core.explanation.phrases import counted
from playground_core.formatting import show
from playground_core.linear.least_squares import LinearModel, centre, least_squares
from playground_core.numerics.linalg import standardise
from playground_core.numerics.noise import weights_without_noise, without_noise
from playground_core.resources import progress
from playground_core.validation import checks
from playground_core.validation.advice import SCALE, Advice, higher, lower
from playground_core.validation.checks import Floats
from playground_core.validation.parameters import Count, NonNegative, Positive
from playground_core.validation.refusal import Refusal

# A run has diverged once its loss is this many times what it started with.
DIVERGENCE_FACTOR = 1e8
# A state with a larger loss is not kept, since charts and scores could not square it.
LARGEST_LOSS = 1e280
BATCHES_PER_CHECKPOINT = 2000
DIVERGED = "Gradient descent diverged"
OSCILLATES = "Its steps overshoot and zig-zag across the minimum."


def gradient_descent(
    batches: Callable[[], Iterable[tuple[Floats, Floats]]],
    start: tuple[Floats, float],
    learning_rate: float,
) -> Iterator[tuple[Floats, float]]:
    """w and b at the start, and after each epoch.

    A batch is X, shaped (rows, features), with its y. Plain
    gradient descent has one batch, of all the rows.
    """
    # Start: every coefficient is 0, unless others are given.
    w, b = start

    while True:
        yield w, b
        for X, y in batches():
            # Gradient: how the MSE changes with w and b.
            errors = X @ w + b - y
            dw, db = gradient(X, errors)
            # Step: move against the gradient.
            w = w - learning_rate * dw
            b = b - learning_rate * db


def gradient(X: Floats, errors: Floats) -> tuple[Floats, float]:
    """∂MSE/∂w = (2/n) Σ (ŷ − y) x, and ∂MSE/∂b = (2/n) Σ (ŷ − y)"""
    return 2 / len(X) * (errors @ X), 2 / len(X) * errors.sum()


@dataclass(frozen=True)
class Descent:
    """The state after one epoch."""

    coef: Floats
    intercept: float
    loss: float
    converged: bool


def check_first_loss(loss: float, from_zero: float = 0.0) -> None:
    if not loss <= max(LARGEST_LOSS, from_zero):
        raise Refusal("The starting weights give a loss too large to work with. Start nearer 0.")


def turns_back(step: Floats, next_step: Floats) -> bool:
    """Whether a step is mostly undone by the next: the sign of too high a learning rate."""
    return bool(np.vdot(step, next_step) < -0.5 * np.vdot(step, step))


def rate_limit(X: Floats) -> float:
    """The learning rate above which descent diverges: 2 over the MSE's largest curvature."""
    design = np.column_stack([X, np.ones(len(X))]) / np.sqrt(len(X))
    return float(1 / np.linalg.eigvalsh(design.T @ design)[-1])


@dataclass(eq=False, repr=False)
class GradientDescentRegressor(LinearModel):
    """Minimise MSE = (1/n) Σ (w · x + b − y)² by gradient descent, on the features as given.

    It starts from w = `coef_init` and b = `intercept_init`, which are 0 unless given.
    A step is w ← w − learning_rate × (2/n) Σ (ŷ − y) x, and likewise for b with x = 1. With a
    `batch_size` the rows are shuffled for each epoch and each batch makes one step. `max_iter`
    counts epochs, and `loss_curve_[k]` is the MSE after k of them.
    """

    learning_rate: Positive = 0.01
    _: KW_ONLY
    max_iter: Count = 1000
    batch_size: Count | None = None
    tol: NonNegative = 1e-4
    random_state: int | None = None
    coef_init: Any = None
    intercept_init: Any = None

    def fit(self, X: Any, y: Any) -> Self:
        X = self._fit_matrix(X)
        y = self._fit_values(y, X)
        losses = []
        for state in self.descend(X, y):
            losses.append(state.loss)
            if len(losses) > 1 and progress.checkpoint(len(losses) / self.max_iter):
                break
        self.set_fitted_state(state, losses)
        if not self.converged_:
            self._note(self._diagnosis(X, y))
        return self

    def descend(self, X: Floats, y: Floats) -> Iterator[Descent]:
        """The model at the start and after each epoch, until it converges or diverges."""
        rng, epochs = checks.make_rng(self.random_state), itertools.count(1)
        (start,) = starting_weights(self.coef_init, self.intercept_init, 1, X.shape[1])
        w, b = start[:-1], float(start[-1])
        path = gradient_descent(
            lambda: self._batches(X, y, rng, next(epochs)), (w, b), self.learning_rate
        )
        # The gradient is judged in standardised units, so that `tol` means the same on any data.
        data, flat = standardise(X), self.tol * (centre(y)[0].std() or abs(y[0]))
        with np.errstate(over="ignore", invalid="ignore"):
            first_loss, from_zero = float(np.mean((X @ w + b - y) ** 2)), float(np.mean(y**2))
        check_first_loss(first_loss, from_zero)
        # From a start near the minimum, any small rise would look like divergence.
        first_loss = max(first_loss, from_zero)
        for _ in range(self.max_iter + 1):
            with np.errstate(over="ignore", invalid="ignore"):
                coef, intercept = next(path)
                errors = X @ coef + intercept - y
                loss = float(errors @ errors / len(y))
            if not loss <= max(LARGEST_LOSS, first_loss):
                return
            slope, bias_slope = gradient(data.Z, errors)
            converged = bool(max(np.abs(slope).max(), abs(bias_slope)) <= flat)
            w, bias = weights_without_noise(coef, intercept, data.scale)
            yield Descent(w, float(bias), loss, converged)
            if converged or loss > DIVERGENCE_FACTOR * first_loss:
                return

    def _batches(
        self, X: Floats, y: Floats, rng: np.random.Generator, done: int
    ) -> Iterator[tuple[Floats, Floats]]:
        size = self.rows_per_step(len(y))
        if size < len(y):
            order = rng.permutation(len(y))
            X, y = X[order], y[order]
        for count, start in enumerate(range(0, len(y), size), 1):
            yield X[start : start + size], y[start : start + size]
            if count % BATCHES_PER_CHECKPOINT == 0:
                progress.checkpoint(done / self.max_iter)

    def rows_per_step(self, n_rows: int) -> int:
        return min(self.batch_size or n_rows, n_rows)

    def set_fitted_state(self, state: Descent, losses: list[float]) -> None:
        self.coef_, self.intercept_, self.converged_ = state.coef, state.intercept, state.converged
        self.loss_curve_, self.n_iter_ = np.array(losses), len(losses) - 1

    def _next_steps(self, X: Floats, y: Floats) -> Floats:
        """The two steps that would come next on all the rows, shaped (2, features + 1)."""
        start = self.coef_, self.intercept_
        path = gradient_descent(lambda: [(X, y)], start, self.learning_rate)
        return np.diff([np.append(w, b) for w, b in itertools.islice(path, 3)], axis=0)

    def _diagnosis(self, X: Floats, y: Floats) -> str:
        losses, batched = self.loss_curve_, self.rows_per_step(len(y)) < len(y)
        data, (target, _), limit = standardise(X), centre(y), rate_limit(X)
        scale = [SCALE] if self.learning_rate < rate_limit(data.Z) * (1 - 1e-9) else []
        has_grown = losses[-1] > 2 * max(losses[0], np.mean(y**2))
        # At the limit itself, to within rounding, the error neither grows nor falls.
        if self.learning_rate > limit * (1 + 1e-9) or self.n_iter_ == 0 or has_grown:
            return Advice(
                f"{DIVERGED}: a learning rate of {show(self.learning_rate)} makes "
                "each step overshoot, so the error grows.",
                lower("learning_rate", None if batched else 0.99 * limit),
                *scale,
            )
        residuals = target - data.Z @ least_squares(data, target)[0]
        lowest = float(np.mean(without_noise(residuals, target.std()) ** 2))
        reason, remedies = "", [higher("max_iter"), higher("learning_rate"), *scale]
        if batched and (np.diff(losses[-10:]) > 0).any():
            reason = " Each mini-batch has a different gradient, so the loss keeps fluctuating."
            remedies = [higher("batch_size"), lower("learning_rate")]
        elif turns_back(*self._next_steps(X, y)):
            reason, remedies = f" {OSCILLATES}", [lower("learning_rate"), *scale]
        elif self.learning_rate > limit / 2:  # There is little room for a higher rate.
            remedies = [higher("max_iter"), *scale]
        taken = counted(self.n_iter_, "epoch" if batched else "step")
        comparison = f"and the lowest possible is {show(lowest)}"
        if show(lowest) == show(losses[-1]):
            comparison = "very near the lowest possible, but the coefficients are still moving"
        return Advice(
            f"Gradient descent did not converge in {taken}: its mean squared error is "
            f"{show(losses[-1])}, {comparison}.{reason}",
            *remedies,
        )
