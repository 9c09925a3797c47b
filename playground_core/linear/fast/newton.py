"""Newton's method for the log loss, with a line search and a rule for when to stop."""

from collections.abc import Iterator

import numpy as np

from playground_core.linear.fast.newton_step import (
    MAX_DENSE_FEATURES,
    MAX_DIRECT_WEIGHTS,
    RoughSteps,
    step_without_inverse,
)
from playground_core.linear.log_loss import Evaluation, LogLoss, SolverStep, Status
from playground_core.numerics.linalg import NEGLIGIBLE, safe_inverse
from playground_core.validation.checks import Floats

# On a table small enough to check by hand, the first steps are the textbook's unless they
# overshoot. Otherwise a step may be lengthened.
PLAIN_ROWS = 100
PLAIN_STEPS = 8
BOOST = 1.5
# After a step overshoots badly, the next ones are damped by this much, and less as they succeed.
DAMPING = 1e-5
# With more weights than this, rough steps are quicker, unless the fit needs many of them.
FEW_WEIGHTS, MAX_ROUGH_STEPS = 64, 15


def newton(loss: LogLoss, tol: float) -> Iterator[SolverStep]:
    """The states of `textbook.newton`, with each step's length chosen so that the loss falls."""
    point, search = loss.at_zero(), LineSearch(loss, tol)
    yield SolverStep(point.weights, point.value)

    n_rows, n_columns = loss.design.shape
    is_large = point.weights.size > FEW_WEIGHTS and n_rows > PLAIN_ROWS
    rough = (
        RoughSteps(loss) if is_large and loss.has_l2 and n_columns <= MAX_DENSE_FEATURES else None
    )
    while search.status is Status.RUNNING:
        gradient, near = loss.gradient(point), search.damped(point)
        step = rough.step(near, gradient) if rough and search.count < MAX_ROUGH_STEPS else None
        inverse = None
        if step is None:
            rough = None
            step, inverse = _exact_step(loss, near, gradient)
        point = search.take(point, gradient, step, inverse)
        yield SolverStep(point.weights, point.value, search.status)


def _exact_step(loss: LogLoss, point: Evaluation, gradient: Floats) -> tuple[Floats, Floats | None]:
    """Newton's step, and the inverse of H if that gave it."""
    is_direct = gradient.size <= MAX_DIRECT_WEIGHTS and not loss.has_l1
    if is_direct and (inverse := safe_inverse(loss.hessian(point))) is not None:
        return -(inverse @ gradient.ravel()).reshape(gradient.shape), inverse
    return step_without_inverse(loss, point, gradient), None


class LineSearch:
    """Chooses each step's length, and stops when the scores are within `tol` of the optimum's."""

    def __init__(self, loss: LogLoss, tol: float) -> None:
        self.loss, self.tol, self.status = loss, tol, Status.RUNNING
        self.count, self.small_steps, self.damping = 0, 0, 0.0

    def damped(self, point: Evaluation) -> Evaluation:
        """The point with less certain probabilities, which gives a safer Hessian.

        A row that the model is sure of has no curvature, so Newton's step does not see it and
        may move it to the wrong side. Adding damping / (1 + |score|)² gives it some.
        """
        damping, truth = self.damping, self.loss.truth
        if not damping:
            return point
        scores = point.scores
        if len(scores) == 1:
            return point._replace(spread=point.spread + damping / (1 + np.abs(scores)) ** 2)
        P = point.errors + truth + damping / (1 + scores.max(axis=0) - scores) ** 2
        P /= P.sum(axis=0)
        return point._replace(errors=P - truth, spread=P * (1 - P))

    def take(
        self, point: Evaluation, gradient: Floats, step: Floats, inverse: Floats | None
    ) -> Evaluation:
        """The point that the step leads to. With the `inverse` of H, the step was exact."""
        loss, tol = self.loss, self.tol
        self.count += 1
        if len(step) > 1:
            # The softmax ignores what all classes share; only an L1 penalty has a use for it.
            step -= step.sum(axis=0) * (loss.l1 == 0) / len(step)
        change = loss.scores(step)
        largest = float(np.abs(change).max())
        # Near the optimum each exact step squares the error. Failing that, little is left to gain.
        gain = _expected_gain(loss, point, gradient, step)
        small = inverse is not None and 4 * largest * largest <= tol
        small |= abs(gain) <= max(tol**2, NEGLIGIBLE) * point.value
        self.small_steps = self.small_steps + 1 if small else 0
        # An L1 step sees only some of the weights, so a second one must agree.
        converged = self.small_steps > loss.has_l1 and not self.damping
        if self.count == 1 and len(loss.design) > PLAIN_ROWS:
            # From zero the step is a least-squares fit, whose R² is this share. It falls short,
            # and by more the better it fits, so lengthening it saves a step or two.
            boost = 1 + BOOST * gain / max(len(step) - 1, 1)
            step, change = boost * step, boost * change

        point, length = _halved_until_lower(loss, point, step, change, self.count > PLAIN_STEPS)
        self.status = (
            Status.RUNNING if length or self.damping or self.small_steps == 1 else Status.STUCK
        )
        if small or not length:
            self.damping = 0.0
        elif length < 0.5 and self.count > PLAIN_STEPS:
            self.damping = min(max(4 * self.damping, DAMPING), 1.0)
        elif length >= 1:
            self.damping = self.damping / 4 if self.damping > 1e-3 * DAMPING else 0.0
        if converged:
            self.status = Status.CONVERGED
        if not (loss.has_l1 or loss.has_l2):
            # With no minimum to reach, the loss levels off while the scores keep growing.
            growing = largest > max(0.5, 1e-3 * np.abs(point.scores).max())
            if (converged and growing) or (point.value < tol and loss.separates(point)):
                self.status = Status.SEPARABLE
        return point


def _expected_gain(loss: LogLoss, point: Evaluation, gradient: Floats, step: Floats) -> float:
    """How much the step would lower the loss if the gradient stayed the same."""
    gain = -np.vdot(gradient, step)
    if loss.has_l1:
        gain += np.sum((np.abs(point.weights) - np.abs(point.weights + step)) @ loss.l1)
    return float(gain)


def _halved_until_lower(
    loss: LogLoss, start: Evaluation, step: Floats, change: Floats, stretch: bool
) -> tuple[Evaluation, float]:
    """Take the step, halved until it lowers the loss. Gives the point and the length taken."""

    def go(length: float) -> Evaluation:
        return loss.at(start.weights + length * step, start.scores + length * change)

    with np.errstate(over="ignore", invalid="ignore"):
        length, reached = 1.0, loss.at(start.weights + step, start.scores + change)
        while not reached.value <= start.value * (1 + 1e-15):
            length /= 2
            if length < 1e-18:
                return start, 0.0
            reached = go(length)
        while stretch and 1 <= length < 8:
            if not (further := go(2 * length)).value < reached.value * (1 - 1e-9):
                break
            reached, length = further, 2 * length
    return reached, length
