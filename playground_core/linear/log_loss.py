"""What logistic regression minimises.

Weights are shaped (outputs, features + 1), with the intercept last, and scores (outputs, rows).
Two classes need one output and the sigmoid; more have one each and the softmax.
"""

from dataclasses import dataclass

import numpy as np

from playground_core.checks import Bools, Floats
from playground_core.linear.activations import sigmoid, softmax, softplus


@dataclass(frozen=True)
class LogLoss:
    """Σ share × −ln P(the row's class) + Σ l1 |w| + ½ Σ l2 w²."""

    design: Floats  # (rows, features + 1), ending in a column of ones
    truth: Bools  # (outputs, rows): whether the row has that output's class
    shares: Floats  # (rows,), summing to 1
    l1: Floats  # (features + 1,), zero for the intercept
    l2: Floats

    def zeros(self) -> Floats:
        return np.zeros((len(self.truth), self.design.shape[1]))

    def scores(self, weights: Floats) -> Floats:
        return weights @ self.design.T

    def value(self, weights: Floats, scores: Floats) -> float:
        penalty = np.abs(weights) @ self.l1 + (weights * self.l2 * weights).sum(axis=1) / 2
        return float(row_losses(scores, self.truth) @ self.shares + penalty.sum())

    def errors(self, scores: Floats) -> Floats:
        """P − truth, keeping its digits where P is within rounding of 1."""
        if len(scores) == 1:
            signs = 1.0 - 2.0 * self.truth
            return signs * sigmoid(signs * scores)
        wrong = softmax(scores, axis=0) * ~self.truth
        return wrong - self.truth * wrong.sum(axis=0)

    def gradient(self, weights: Floats, errors: Floats) -> Floats:
        """Σ share × (P − truth) x + l2 w. The L1 term has a corner, so solvers treat it apart."""
        return (errors * self.shares) @ self.design + self.l2 * weights

    def separates(self, scores: Floats) -> bool:
        """Whether each row's own class gets more than half of the probability."""
        return bool(row_losses(scores, self.truth).max() < np.log(2) - 1e-9)


def row_losses(scores: Floats, truth: Bools) -> Floats:
    """−ln P(the row's class)."""
    if len(scores) == 1:
        return softplus(scores[0] * (1.0 - 2.0 * truth[0]))
    rivals = log_sum_exp(np.where(truth, -np.inf, scores))
    return softplus(rivals - (scores * truth).sum(axis=0))


def log_sum_exp(scores: Floats) -> Floats:
    """ln Σ exp(score) over the outputs."""
    top = scores.max(axis=0)
    return top + np.log(np.exp(scores - top).sum(axis=0))
