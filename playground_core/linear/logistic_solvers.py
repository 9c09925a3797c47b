"""The two ways down the log loss. Each yields its states, starting with all weights at zero."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from playground_core.checks import Floats
from playground_core.linear.gradient_descent import EXPLOSION, LARGEST_LOSS
from playground_core.linear.l1_solver import soft_threshold
from playground_core.linear.log_loss import LogLoss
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


@dataclass(frozen=True)
class State:
    weights: Floats
    loss: float
    status: Status = Status.RUNNING


def gradient_descent(
    loss: LogLoss, data: Standardised, learning_rate: float, tol: float
) -> Iterator[State]:
    """w ← w − rate × gradient; an L1 penalty then shrinks w towards zero by rate × l1."""
    weights, limit, status = loss.zeros(), np.inf, Status.RUNNING
    penalised = loss.l1.any() or loss.l2.any()
    while status is Status.RUNNING:
        with np.errstate(over="ignore", invalid="ignore"):
            scores = loss.scores(weights)
            value = loss.value(weights, scores)
            if not value <= LARGEST_LOSS:
                break
            gradient = loss.gradient(weights, loss.errors(scores))
            moved = soft_threshold(weights - learning_rate * gradient, learning_rate * loss.l1)
            flat = _steepness(loss, weights, gradient, data) <= tol
        limit = min(limit, EXPLOSION * value) if limit == np.inf else limit
        if value > limit:
            status = Status.DIVERGED
        elif flat:
            separable = not penalised and loss.separates(scores)
            status = Status.SEPARABLE if separable else Status.CONVERGED
        state = State(weights, value, status)
        yield state
        weights = moved
    if status is Status.RUNNING:
        yield State(state.weights, state.loss, Status.DIVERGED)


def _steepness(loss: LogLoss, weights: Floats, gradient: Floats, data: Standardised) -> float:
    """The largest slope in standardised units, so that flat means the same on any data."""
    bias_slope = gradient[:, -1:]
    slope, w, l1 = gradient[:, :-1] - bias_slope * data.mean, weights[:, :-1], loss.l1[:-1]
    slope = np.where(w == 0, soft_threshold(slope, l1), slope + l1 * np.sign(w))
    # A feature with a tiny scale is held by the penalty, which then sets the unit.
    unit = np.sqrt(data.scale**2 + loss.l2[:-1])
    return max(np.abs(slope / unit).max(), np.abs(bias_slope).max())


def newton(loss: LogLoss, tol: float) -> Iterator[State]:
    """w ← w − H⁻¹ gradient, until a step promises to gain less than tol² of the loss."""
    penalised = loss.l1.any() or loss.l2.any()
    weights = loss.zeros()
    scores = loss.scores(weights)
    value = loss.value(weights, scores)
    yield State(weights, value)
    for count in itertools.count(1):
        errors = loss.errors(scores)
        gradient = loss.gradient(weights, errors)
        step = newton_step(loss, weights, errors, gradient)
        if len(step) > 1:
            # The softmax ignores what all classes share; only an L1 penalty has a use for it.
            step -= step.mean(axis=0) * (loss.l1 == 0)
        shrinkage = (np.abs(weights) - np.abs(weights + step)) @ loss.l1
        promise = shrinkage.sum() - np.vdot(gradient, step)
        settled = abs(promise) <= max(tol**2, NOISE) * value

        change = loss.scores(step)
        length, value = _line_search(loss, weights, scores, value, step, change, count)
        weights, scores = weights + length * step, scores + length * change

        status = Status.CONVERGED if settled else Status.RUNNING if length else Status.STUCK
        if not penalised:
            # With no minimum to reach, the loss levels off while the scores keep growing.
            growing = np.abs(change).max() > max(0.5, 1e-3 * np.abs(scores).max())
            if (settled and growing) or (value < tol and loss.separates(scores)):
                status = Status.SEPARABLE
        yield State(weights, value, status)
        if status is not Status.RUNNING:
            return


def _line_search(
    loss: LogLoss,
    weights: Floats,
    scores: Floats,
    value: float,
    step: Floats,
    change: Floats,
    count: int,
) -> tuple[float, float]:
    """How much of the step to take, and the loss there. Zero if no length lowers the loss."""

    def loss_at(length: float) -> float:
        with np.errstate(over="ignore", invalid="ignore"):
            return loss.value(weights + length * step, scores + length * change)

    length, reached = 1.0, loss_at(1.0)
    while not reached <= value * (1 + 1e-15):
        length /= 2
        if length < 1e-18:
            return 0.0, value
        reached = loss_at(length)
    if count > PLAIN_STEPS and length == 1:
        while length < 8 and (further := loss_at(2 * length)) < reached * (1 - 1e-9):
            length, reached = 2 * length, further
    return length, reached
