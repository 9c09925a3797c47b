"""Newton steps for so many weights, as with word counts, that H can't be built.

Both searches need only products H × direction, each of which is two passes over the data.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from playground_core import training
from playground_core.checks import Floats
from playground_core.linear.l1_solver import soft_threshold
from playground_core.linear.log_loss import LogLoss, Point

MOST_CONJUGATE_STEPS = 250
MOST_PROXIMAL_STEPS = 60


@dataclass(frozen=True)
class Curvature:
    """H, held as its ingredients. P and spread = share × P (1 − P) are (outputs, rows)."""

    loss: LogLoss
    P: Floats
    spread: Floats

    @classmethod
    def at(cls, loss: LogLoss, point: Point) -> "Curvature":
        return cls(loss, point.errors + loss.truth, loss.shares * point.spread)

    def times(self, direction: Floats) -> Floats:
        loss, change = self.loss, self.loss.scores(direction)
        if len(change) == 1:
            change *= self.spread
        else:
            change = loss.shares * self.P * (change - (self.P * change).sum(axis=0))
        return change @ loss.design + loss.l2 * direction

    def diagonal(self) -> Floats:
        X = self.loss.design
        blocks = [self.spread @ X[:, at : at + 32] ** 2 for at in range(0, X.shape[1], 32)]
        diagonal = np.hstack(blocks) + self.loss.l2
        return np.where(diagonal > 1e-100, diagonal, 1.0)


def conjugate_gradients(
    H: Curvature, gradient: Floats, guess: Callable[[Floats], Floats]
) -> Floats:
    """Solve H step = −gradient. `guess` is a rough H⁻¹."""

    def precondition(g: Floats) -> Floats:
        return guess(g) if len(g) == 1 else _centred(guess(_centred(g)))

    step, residual = np.zeros_like(gradient), -gradient
    direction = precondition(residual)
    size = np.vdot(residual, direction)
    # A rough step will do far from the minimum.
    enough = size * np.clip(np.sqrt(abs(size)), 1e-4, 0.03)
    for count in range(MOST_CONJUGATE_STEPS):
        curved = H.times(direction)
        bend = np.vdot(direction, curved)
        if bend <= 0:
            break
        step += size / bend * direction
        residual = residual - size / bend * curved
        guessed = precondition(residual)
        previous, size = size, np.vdot(residual, guessed)
        if size <= enough or training.checkpoint(count / MOST_CONJUGATE_STEPS):
            break
        direction = guessed + size / previous * direction
    return step


def _centred(weights: Floats) -> Floats:
    """Less what all the classes share, which the softmax ignores."""
    return weights - weights.mean(axis=0)


def proximal_gradients(H: Curvature, weights: Floats, gradient: Floats) -> Floats:
    """Descend the quadratic plus the L1 penalty by soft-thresholded steps with momentum (FISTA)."""
    metric = H.diagonal()
    step = curved = ahead = curved_ahead = np.zeros_like(weights)
    first_size, run = None, 0
    for count in range(MOST_PROXIMAL_STEPS):
        downhill = weights + ahead - (gradient + curved_ahead) / metric
        new = soft_threshold(downhill, H.loss.l1 / metric) - weights
        curved_new, move = H.times(new), new - ahead
        size = np.vdot(move, metric * move)
        if np.vdot(move, curved_new - curved_ahead) > size:
            # The quadratic curves more this way than the step allowed for.
            metric = 1.5 * metric
            continue
        first_size = first_size or size
        run = 0 if np.vdot(move, metric * (new - step)) < 0 else run + 1
        momentum = run / (run + 3)
        ahead = new + momentum * (new - step)
        curved_ahead = curved_new + momentum * (curved_new - curved)
        step, curved = new, curved_new
        if size <= 0.003 * first_size or training.checkpoint(count / MOST_PROXIMAL_STEPS):
            break
    return step
