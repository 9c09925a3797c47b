"""What logistic regression minimises.

Weights are shaped (outputs, features + 1), with the intercept last, and scores (outputs, rows).
Two classes need one output and the sigmoid; more have one each and the softmax.
"""

from typing import NamedTuple

import numpy as np

from playground_core.checks import Bools, Floats

# Exponents stop here, short of overflow. Such a probability is 0 or 1 to every digit anyway.
LARGEST_EXPONENT = 500.0


def softplus(z: Floats) -> Floats:
    """ln(1 + exp(z)), which is −ln sigmoid(−z)."""
    return np.maximum(z, 0) + np.log1p(np.exp(-np.abs(z)))


class Point(NamedTuple):
    """Some weights, and all that the solvers need to know about the loss there."""

    weights: Floats
    scores: Floats
    value: float
    errors: Floats  # P − truth
    spread: Floats  # P (1 − P)


class LogLoss:
    """Σ share × −ln P(the row's class) + Σ l1 |w| + ½ Σ l2 w².

    `design` is (rows, features + 1), ending in a column of ones. `truth` is (outputs, rows), and
    says whether a row has an output's class. `shares` sum to 1. l1 and l2 are 0 for the intercept.
    """

    def __init__(self, design: Floats, truth: Bools, shares: Floats, l1: Floats, l2: Floats):
        self.design, self.truth, self.shares, self.l1, self.l2 = design, truth, shares, l1, l2
        self.has_l1, self.has_l2 = any(l1.tolist()), any(l2.tolist())
        self._signs = 1.0 - 2.0 * truth

    def start(self) -> Point:
        weights = np.zeros((len(self.truth), self.design.shape[1]))
        return self.at(weights, np.zeros(self.truth.shape))

    def scores(self, weights: Floats) -> Floats:
        return weights @ self.design.T

    def at(self, weights: Floats, scores: Floats) -> Point:
        measure = self._sigmoid if len(scores) == 1 else self._softmax
        losses, errors, spread = measure(scores)
        value = losses @ self.shares + np.vdot(weights * self.l2, weights) / 2
        if self.has_l1:
            value += np.sum(np.abs(weights) @ self.l1)
        return Point(weights, scores, float(value), errors, spread)

    def gradient(self, point: Point) -> Floats:
        """Σ share × (P − truth) x + l2 w. The L1 term has a corner, so solvers treat it apart."""
        return (point.errors * self.shares) @ self.design + self.l2 * point.weights

    def hedged(self, point: Point, caution: float) -> Point:
        """The point with less certain probabilities, for working out a safer curvature.

        A row that the model is sure of has no curvature, so Newton's step does not see it and
        may throw it to the wrong side. Odds of caution / (1 + its lead)² keep it in view.
        """
        if not caution:
            return point
        scores = point.scores
        if len(scores) == 1:
            return point._replace(spread=point.spread + caution / (1 + np.abs(scores)) ** 2)
        P = point.errors + self.truth + caution / (1 + scores.max(axis=0) - scores) ** 2
        P /= P.sum(axis=0)
        return point._replace(errors=P - self.truth, spread=P * (1 - P))

    def separates(self, point: Point) -> bool:
        """Whether each row's own class gets more than half of the probability."""
        return bool(np.abs(point.errors).max() < 0.5 - 1e-9)

    # Both work from the odds against the row's class, which keep their digits where P is near 1.

    def _sigmoid(self, scores: Floats) -> tuple[Floats, Floats, Floats]:
        against = self._signs * scores
        odds = np.exp(np.minimum(np.maximum(against, -LARGEST_EXPONENT), LARGEST_EXPONENT))
        right = 1 / (1 + odds)
        wrong = odds * right
        return np.maximum(np.log1p(odds), against)[0], self._signs * wrong, wrong * right

    def _softmax(self, scores: Floats) -> tuple[Floats, Floats, Floats]:
        shifted = scores - scores.max(axis=0)
        powers = np.exp(np.maximum(shifted, -LARGEST_EXPONENT))
        own, rivals = powers * self.truth, powers * ~self.truth
        right, wrong = own.sum(axis=0), rivals.sum(axis=0)
        losses = np.maximum(np.log1p(wrong / right), -(shifted * self.truth).sum(axis=0))
        errors = (rivals - self.truth * wrong) / (right + wrong)
        # |P − truth| is P or 1 − P.
        size = np.abs(errors)
        return losses, errors, size * (1 - size)
