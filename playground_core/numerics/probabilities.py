"""Turning scores into probabilities, without overflow."""

from typing import Any

import numpy as np

from playground_core.validation.checks import Floats

# Shares closer than this differ only by rounding.
TIE_TOLERANCE = 1e-10
# Likewise for the scores of a linear model or an SVM.
SCORE_TIE = 1e-13
NEARLY_CERTAIN = 0.999999
_TINY = np.finfo(float).smallest_subnormal


def sigmoid(z: Any) -> Floats:
    """1 / (1 + e⁻ᶻ), written as eᶻ / (1 + eᶻ) for negative z so that no power is large."""
    z = np.asarray(z, dtype=np.float64)
    small = np.exp(-np.abs(z))
    return np.where(z >= 0, 1.0, small) / (1 + small)


def log_odds(probabilities: Floats, at: int) -> Floats:
    """ln(p / (1 − p)) of column `at`, kept finite. It orders rows whose p has rounded to 1."""
    p, others = probabilities[:, at], np.delete(probabilities, at, axis=1).sum(axis=1)
    # Near 1, only the others still have the digits. Elsewhere their rounding would break ties.
    rest = np.where(p > NEARLY_CERTAIN, others, 1 - p)
    return np.log(np.maximum(p, _TINY)) - np.log(np.maximum(rest, _TINY))


def log_sum_exp(scores: Any, axis: int = -1) -> Floats:
    """ln Σ exp(s) = m + ln Σ exp(s − m), where m is the largest score."""
    scores = np.asarray(scores, dtype=np.float64)
    largest = scores.max(axis=axis, keepdims=True)
    largest[np.isinf(largest)] = 0
    with np.errstate(divide="ignore"):
        return np.log(np.exp(scores - largest).sum(axis=axis)) + largest.squeeze(axis)


def softmax(scores: Any, axis: int = -1) -> Floats:
    """exp(s) / Σ exp(s). A score may be −∞, so long as one beside it is finite."""
    scores = np.asarray(scores, dtype=np.float64)
    powers = scores - scores.max(axis=axis, keepdims=True)
    np.exp(powers, out=powers)
    powers /= powers.sum(axis=axis, keepdims=True)
    return powers


def level_ties(shares: Floats, axis: int = -1) -> Floats:
    """Make the largest shares exactly equal if they differ only by rounding, so the first wins."""
    best = shares.max(axis=axis, keepdims=True)
    return np.where(shares >= best - TIE_TOLERANCE, best, shares)


def posterior(joint: Floats, log_prior: Floats) -> Floats:
    """Bayes' rule on ln P(class, x), shaped (classes, rows).

    A row that every class rules out gets the priors.
    """
    impossible = np.isneginf(joint.max(axis=0))
    if impossible.any():
        joint = np.where(impossible, log_prior[:, None], joint)
    return level_ties(softmax(joint, axis=0), axis=0)


def softplus(z: Floats) -> Floats:
    """ln(1 + exp(z)), which is −ln sigmoid(−z)."""
    return np.maximum(z, 0) + np.log1p(np.exp(-np.abs(z)))
