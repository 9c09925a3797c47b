"""The penalised log loss, which logistic regression minimises.

Weights are shaped (outputs, features + 1), with the intercept last, and scores (outputs, rows).
Two classes need one output and the sigmoid; more have one each and the softmax.
"""

from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from playground_core.numerics.linalg import Standardised, soft_threshold
from playground_core.numerics.probabilities import softmax, softplus
from playground_core.validation.checks import Bools, Floats, Ints

# Exponents stop here, short of overflow. Such a probability is 0 or 1 to every digit anyway.
LARGEST_EXPONENT = 500.0


class Status(Enum):
    RUNNING = auto()
    CONVERGED = auto()
    SEPARABLE = auto()
    STUCK = auto()
    DIVERGED = auto()


class SolverStep(NamedTuple):
    weights: Floats
    loss: float
    status: Status = Status.RUNNING


class Evaluation(NamedTuple):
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
        if len(truth) == 1:
            self._signs = 1.0 - 2.0 * truth
        else:  # Each row's place in the flattened scores.
            self._own_class = truth.argmax(axis=0) * len(design) + np.arange(len(design))

    def at_zero(self) -> Evaluation:
        weights = np.zeros((len(self.truth), self.design.shape[1]))
        return self.at(weights, np.zeros(self.truth.shape))

    def scores(self, weights: Floats) -> Floats:
        return weights @ self.design.T

    def at(self, weights: Floats, scores: Floats | None = None) -> Evaluation:
        scores = self.scores(weights) if scores is None else scores
        measure = self._sigmoid if len(scores) == 1 else self._softmax
        losses, errors, spread = measure(scores)
        value = losses @ self.shares + np.vdot(weights * self.l2, weights) / 2
        if self.has_l1:
            value += np.sum(np.abs(weights) @ self.l1)
        return Evaluation(weights, scores, float(value), errors, spread)

    def gradient(self, point: Evaluation) -> Floats:
        """The mean of (P − y) x over the rows, plus l2 w."""
        slope = (point.errors * self.shares) @ self.design
        return slope + self.l2 * point.weights

    def hessian(self, point: Evaluation) -> Floats:
        """The mean of P (1 − P) x xᵀ over the rows, plus l2."""
        X, spread = self.design, self.shares * point.spread
        if len(spread) > 1:
            return self._softmax_hessian(point, spread)
        H = (X.T * spread) @ X
        H.ravel()[:: len(H) + 1] += self.l2  # the diagonal
        return H

    def separates(self, point: Evaluation) -> bool:
        """Whether each row's own class gets more than half of the probability."""
        return bool(np.abs(point.errors).max() < 0.5 - 1e-9)

    def steepness(self, weights: Floats, gradient: Floats, data: Standardised) -> float:
        """The gradient's largest entry, in standardised units so that `tol` suits any data."""
        bias_slope = gradient[:, -1:]
        slope, w, l1 = gradient[:, :-1] - bias_slope * data.mean, weights[:, :-1], self.l1[:-1]
        if self.has_l1:
            slope = np.where(w == 0, soft_threshold(slope, l1), slope + l1 * np.sign(w))
        # For a feature with a tiny scale the penalty dominates, so it sets the unit.
        unit = np.sqrt(data.scale**2 + self.l2[:-1])
        return max(np.abs(slope / unit).max(), np.abs(bias_slope).max())

    def _softmax_hessian(self, point: Evaluation, spread: Floats) -> Floats:
        """One such block for each class, and the mean of −Pⱼ Pₖ x xᵀ between classes j and k."""
        X, size = self.design, self.design.shape[1]
        weighted = (point.errors + self.truth) * np.sqrt(self.shares)
        V = (weighted[:, None] * X.T).reshape(-1, len(X))
        blocks = -(V @ V.T).reshape(len(spread), size, len(spread), size)
        own, outputs = (X.T * spread[:, None]) @ X, np.arange(len(spread))
        diagonals = own.reshape(len(spread), -1)[:, :: size + 1]
        diagonals += self.l2
        blocks[outputs, :, outputs] = own
        # This makes H invertible. It changes no step, as the softmax ignores these directions.
        blocks += np.diag(diagonals.sum(axis=0) / len(spread) ** 2)[:, None]
        return blocks.reshape(len(V), len(V))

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
        right = powers.take(self._own_class)
        powers.put(self._own_class, 0.0)
        wrong = powers.sum(axis=0)
        losses = np.maximum(np.log1p(wrong / right), -shifted.take(self._own_class))
        powers.put(self._own_class, -wrong)
        errors = powers / (right + wrong)
        # |P − truth| is P or 1 − P.
        size = np.abs(errors)
        return losses, errors, size * (1 - size)


class Objective(NamedTuple):
    """What a fit minimised: Σ share × log loss + l1 Σ|w| + ½ l2 Σw²."""

    # For each class, the weight of one of its rows in the mean.
    shares: Floats
    l1: float
    l2: float
    one_vs_rest: bool

    def truths(self, codes: Ints) -> list[Bools]:
        """For each problem to solve, which rows have the class of each of its outputs."""
        truth = codes == np.arange(len(self.shares))[:, None]
        if len(truth) == 2:
            return [truth[1:]]
        return list(truth[:, None]) if self.one_vs_rest else [truth]

    def probabilities(self, scores: Floats, axis: int) -> Floats:
        # One-vs-rest divides each sigmoid by their sum, which is the softmax of their logs.
        return softmax(-softplus(-scores) if self.one_vs_rest else scores, axis)
