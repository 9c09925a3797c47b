"""The two ways down the log loss. Each yields its states, starting with all weights at zero."""

import itertools
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from playground_core.checks import Floats
from playground_core.linear.gradient_descent import EXPLOSION, LARGEST_LOSS
from playground_core.linear.l1_solver import soft_threshold
from playground_core.linear.log_loss import LogLoss, Point
from playground_core.linear.newton import newton_step
from playground_core.linear.numerics import NOISE, Standardised

# On a table small enough to check by hand, the first steps are the textbook's unless they
# overshoot. Otherwise a step may be lengthened.
PLAIN_ROWS = 100
PLAIN_STEPS = 8
BOOST = 1.5
# After a step overshoots badly, the next ones are hedged by this much, fading as they succeed.
CAUTION = 1e-5


class Status(Enum):
    RUNNING = auto()
    CONVERGED = auto()
    SEPARABLE = auto()
    STUCK = auto()
    DIVERGED = auto()


class State(NamedTuple):
    weights: Floats
    loss: float
    status: Status = Status.RUNNING


def gradient_descent(
    loss: LogLoss, data: Standardised, learning_rate: float, tol: float
) -> Iterator[State]:
    """w ← w − rate × gradient; an L1 penalty then shrinks w towards zero by rate × l1."""
    point = loss.start()
    limit = EXPLOSION * point.value
    while True:
        gradient = loss.gradient(point)
        status = Status.RUNNING
        with np.errstate(over="ignore", invalid="ignore"):
            if _steepness(loss, point.weights, gradient, data) <= tol:
                separable = not (loss.has_l1 or loss.has_l2) and loss.separates(point)
                status = Status.SEPARABLE if separable else Status.CONVERGED
            weights = point.weights - learning_rate * gradient
            if loss.has_l1:
                weights = soft_threshold(weights, learning_rate * loss.l1)
            after = loss.at(weights, loss.scores(weights))
        if status is Status.RUNNING and (point.value > limit or not after.value <= LARGEST_LOSS):
            status = Status.DIVERGED
        yield State(point.weights, point.value, status)
        if status is not Status.RUNNING:
            return
        point = after


def _steepness(loss: LogLoss, weights: Floats, gradient: Floats, data: Standardised) -> float:
    """The largest slope in standardised units, so that flat means the same on any data."""
    bias_slope = gradient[:, -1:]
    slope, w, l1 = gradient[:, :-1] - bias_slope * data.mean, weights[:, :-1], loss.l1[:-1]
    if loss.has_l1:
        slope = np.where(w == 0, soft_threshold(slope, l1), slope + l1 * np.sign(w))
    # A feature with a tiny scale is held by the penalty, which then sets the unit.
    unit = np.sqrt(data.scale**2 + loss.l2[:-1])
    return max(np.abs(slope / unit).max(), np.abs(bias_slope).max())


def newton(loss: LogLoss, tol: float) -> Iterator[State]:
    """w ← w − H⁻¹ gradient, until the scores are within `tol` of the optimum's."""
    point = loss.start()
    yield State(point.weights, point.value)
    caution, quiet = 0.0, 0
    for count in itertools.count(1):
        gradient = loss.gradient(point)
        step, exact = newton_step(loss, loss.hedged(point, caution), gradient)
        if len(step) > 1:
            # The softmax ignores what all classes share; only an L1 penalty has a use for it.
            step -= step.sum(axis=0) * (loss.l1 == 0) / len(step)
        change = loss.scores(step)
        largest = float(np.abs(change).max())
        # Near the optimum each exact step squares the error. Failing that, little is left to gain.
        promise = _promise(loss, point, gradient, step)
        small = exact and 4 * largest * largest <= tol
        small |= abs(promise) <= max(tol**2, NOISE) * point.value
        quiet = quiet + 1 if small else 0
        # An L1 step sees only some of the weights, so a second one must agree.
        settled = quiet > loss.has_l1 and not caution
        if count == 1 and len(loss.design) > PLAIN_ROWS:
            # From zero the step is a least-squares fit, whose R² is this share. It falls short,
            # and by more the better it fits, so lengthening it saves a step or two.
            boost = 1 + BOOST * promise / max(len(step) - 1, 1)
            step, change = boost * step, boost * change

        point, length = _line_search(loss, point, step, change, count > PLAIN_STEPS)
        status = Status.RUNNING if length or caution or quiet == 1 else Status.STUCK
        if small or not length:
            caution = 0.0
        elif length < 0.5 and count > PLAIN_STEPS:
            caution = min(max(4 * caution, CAUTION), 1.0)
        elif length >= 1:
            caution = caution / 4 if caution > 1e-3 * CAUTION else 0.0
        if settled:
            status = Status.CONVERGED
        if not (loss.has_l1 or loss.has_l2):
            # With no minimum to reach, the loss levels off while the scores keep growing.
            growing = largest > max(0.5, 1e-3 * np.abs(point.scores).max())
            if (settled and growing) or (point.value < tol and loss.separates(point)):
                status = Status.SEPARABLE
        yield State(point.weights, point.value, status)
        if status is not Status.RUNNING:
            return


def _promise(loss: LogLoss, point: Point, gradient: Floats, step: Floats) -> float:
    """What the step would gain if the log loss kept its present slope."""
    gain = -np.vdot(gradient, step)
    if loss.has_l1:
        gain += np.sum((np.abs(point.weights) - np.abs(point.weights + step)) @ loss.l1)
    return float(gain)


def _line_search(
    loss: LogLoss, start: Point, step: Floats, change: Floats, stretch: bool
) -> tuple[Point, float]:
    """Take the step, halved until it lowers the loss. Gives the point and the length taken."""

    def go(length: float) -> Point:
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
