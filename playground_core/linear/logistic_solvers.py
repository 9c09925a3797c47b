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

# Up to here Newton's steps are the textbook's, unless they overshoot. Later ones may stretch.
PLAIN_STEPS = 8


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
    for count in itertools.count(1):
        gradient = loss.gradient(point)
        step, exact = newton_step(loss, point, gradient)
        if len(step) > 1:
            # The softmax ignores what all classes share; only an L1 penalty has a use for it.
            step -= step.sum(axis=0) * (loss.l1 == 0) / len(step)
        change = loss.scores(step)
        largest = float(np.abs(change).max())
        # Near the optimum each exact step squares the error. Failing that, little is left to gain.
        settled = exact and 4 * largest * largest <= tol
        settled |= abs(_promise(loss, point, gradient, step)) <= max(tol**2, NOISE) * point.value

        before, point = point, _line_search(loss, point, step, change, count > PLAIN_STEPS)
        status = Status.STUCK if point is before else Status.RUNNING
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


def _line_search(loss: LogLoss, start: Point, step: Floats, change: Floats, stretch: bool) -> Point:
    """Take the step, halved until it lowers the loss. If nothing does, stay at `start`."""

    def go(length: float) -> Point:
        return loss.at(start.weights + length * step, start.scores + length * change)

    with np.errstate(over="ignore", invalid="ignore"):
        length, reached = 1.0, loss.at(start.weights + step, start.scores + change)
        while not reached.value <= start.value * (1 + 1e-15):
            length /= 2
            if length < 1e-18:
                return start
            reached = go(length)
        while stretch and 1 <= length < 8:
            length *= 2
            if not (further := go(length)).value < reached.value * (1 - 1e-9):
                break
            reached = further
    return reached
