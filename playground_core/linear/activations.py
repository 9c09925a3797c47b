"""From scores to probabilities, without overflow."""

import numpy as np

from playground_core.checks import Floats


def sigmoid(z: Floats) -> Floats:
    """1 / (1 + exp(−z)). Where exp overflows to infinity, the answer is rightly 0."""
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-z))


def softplus(z: Floats) -> Floats:
    """ln(1 + exp(z)), which is −ln sigmoid(−z)."""
    return np.maximum(z, 0) + np.log1p(np.exp(-np.abs(z)))


def softmax(scores: Floats, axis: int = -1) -> Floats:
    """exp(zₖ) / Σ exp(z). Subtracting the top score first changes nothing but the range."""
    powers = np.exp(scores - scores.max(axis=axis, keepdims=True))
    return powers / powers.sum(axis=axis, keepdims=True)
