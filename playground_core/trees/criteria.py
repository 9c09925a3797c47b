"""How a split is scored.

A group of rows is known only by its `sums`, shaped (1 + targets, ...): first its size, then the
count of each class or, in regression, the sum of the target. Trailing axes hold many groups.
A split in two is known by the sums of its `left` side and of the `whole` node.
"""

from typing import NamedTuple

import numpy as np

from playground_core.numerics.noise import without_noise
from playground_core.trees.inputs import one_hot
from playground_core.validation.checks import Array, Bools, Floats, Ints

# Scores closer than this differ only by rounding, and count as tied.
TIE = 1e-12
_ROOT_2 = 2**0.5
# The size used for an empty group, to avoid dividing by 0 or taking its logarithm.
_NO_ROWS = 1e-12


class Summary(NamedTuple):
    """What the nodes of one level hold."""

    size: Floats
    is_pure: Bools
    # (moments, nodes): the count of each class or, in regression, the mean, variance,
    # spread, and the two parts of the mean that `summarise` finds.
    moments: Floats


class Criterion:
    """By default a split scores its gain: impurity(parent) − Σ nᵢ/n × impurity(childᵢ)."""

    name: str
    impurity_name: str
    score_name: str
    scores_the_gain = True
    # Whether its score is the fall in a variance, which `deviations` is enough to find.
    is_variance = False

    def summarise(self, y: Array, weights: Floats, node: Ints, shape: tuple[int, int]) -> Summary:
        """`node` says where each row is, and `shape` is (classes, nodes)."""
        counts: Array = np.bincount(y * shape[1] + node, weights, shape[0] * shape[1])
        counts = counts.reshape(shape)
        size = np.add.reduce(counts)
        return Summary(size, np.maximum.reduce(counts) == size, counts)

    def unit(self, moments: Floats) -> Floats:
        """The scores at each node come in multiples of this."""
        return np.ones(moments.shape[1])

    def terms(self, y: Array, weights: Floats, node: Ints, moments: Floats) -> Array:
        """What each row adds to the sums of a group, shaped (1 + targets, rows)."""
        terms = np.empty((1 + len(moments), len(y)), np.int32)
        terms[0] = weights
        np.multiply(y == np.arange(len(moments))[:, None], terms[0], out=terms[1:])
        return terms

    def deviations(self, y: Array, node: Ints, moments: Floats) -> Floats:
        """If it `is_variance`: each target minus its node's mean, shaped (targets, rows)."""
        raise NotImplementedError

    def describe(self, size: Floats, moments: Floats) -> tuple[Floats, Floats]:
        """Each node's outcome (its class counts, or its mean) and its impurity."""
        total = self.total_impurity(np.concatenate([size[None], moments]))
        return moments.T, total / np.maximum(size, _NO_ROWS)

    def total_impurity(self, sums: Floats) -> Floats:
        """size × impurity"""
        raise NotImplementedError

    def gain(self, left: Floats, whole: Floats) -> Floats:
        remaining = self.total_impurity(left) + self.total_impurity(whole - left)
        return (self.total_impurity(whole) - remaining) / whole[0]

    def score(self, left: Floats, whole: Floats) -> Floats:
        return self.gain(left, whole)


class Gini(Criterion):
    """1 − Σ pₖ², which is the summed variance of the one-hot classes."""

    name, impurity_name, score_name = "gini", "Gini impurity", "Gini gain"
    is_variance = True

    def total_impurity(self, sums: Floats) -> Floats:
        squares = np.einsum("k...,k...", sums[1:], sums[1:], dtype=np.float64)
        return sums[0] - squares / np.maximum(sums[0], _NO_ROWS)

    def deviations(self, y: Array, node: Ints, moments: Floats) -> Floats:
        if len(moments) > 2:
            return one_hot(y, len(moments)) - (moments / moments.sum(axis=0)).take(node, axis=1)
        # Two classes add equally to the gain, so one of them, times √2, stands for both.
        return (y * _ROOT_2 - (moments[1] * _ROOT_2 / (moments[0] + moments[1]))[node])[None]


class Entropy(Criterion):
    """−Σ pₖ log₂ pₖ"""

    name, impurity_name, score_name = "entropy", "entropy", "information gain"

    def total_impurity(self, sums: Floats) -> Floats:
        return n_log_n(sums[0]) - n_log_n(sums[1:]).sum(axis=0)


class ClassificationError(Criterion):
    """1 − max pₖ"""

    name, impurity_name, score_name = "error", "error rate", "fall in error rate"

    def total_impurity(self, sums: Floats) -> Floats:
        return sums[0] - sums[1:].max(axis=0)


class GainRatio(Entropy):
    """information gain / split information"""

    name, score_name = "gain_ratio", "gain ratio"
    scores_the_gain = False

    def score(self, left: Floats, whole: Floats) -> Floats:
        return self.gain(left, whole) / split_information(left[0], whole[0])


class Twoing(Gini):
    """p_L p_R / 4 × (Σ |p(k|L) − p(k|R)|)². It has no impurity of its own, so nodes show Gini's."""

    name, score_name = "twoing", "twoing score"
    scores_the_gain = is_variance = False

    def score(self, left: Floats, whole: Floats) -> Floats:
        right = whole - left
        difference = np.abs(left[1:] / left[0] - right[1:] / right[0]).sum(axis=0)
        return (left[0] / whole[0]) * (right[0] / whole[0]) / 4 * difference**2


class SquaredError(Criterion):
    """Σ (y − ȳ)² / n"""

    name, impurity_name = "squared_error", "mean squared error"
    score_name = "fall in mean squared error"
    is_variance = True

    def summarise(self, y: Array, weights: Floats, node: Ints, shape: tuple[int, int]) -> Summary:
        size: Array = np.bincount(node, weights, shape[1])
        # Each node measures from one of its own values and in its own spread, so that neither a
        # large offset nor a tiny scale costs any digits.
        origin = np.empty(shape[1])
        origin[node] = y
        deviation = y - origin[node]
        shift = np.bincount(node, weights * deviation) / size
        deviation -= shift[node]
        distance = np.abs(deviation, out=deviation)
        spread = np.bincount(node, weighted := weights * distance) / size
        variance = np.bincount(node, weighted * distance) / size
        return Summary(
            size,
            np.logical_not(spread),
            np.array([origin + shift, variance, spread, origin, shift]),
        )

    def unit(self, moments: Floats) -> Floats:
        return moments[2] ** 2

    def terms(self, y: Array, weights: Floats, node: Ints, moments: Floats) -> Floats:
        deviation = y - moments[0][node]
        deviation *= weights
        deviation /= moments[2][node]
        return np.array([weights, deviation])

    def deviations(self, y: Array, node: Ints, moments: Floats) -> Floats:
        deviation = y - moments[3][node]
        deviation -= moments[4][node]
        deviation /= moments[2][node]
        return deviation[None]

    def describe(self, size: Floats, moments: Floats) -> tuple[Floats, Floats]:
        return without_noise(moments[:1], moments[2]).T, moments[1]

    def total_impurity(self, sums: Floats) -> Floats:
        """The squared error minus Σ y², which no split changes."""
        return -(sums[1] ** 2) / np.maximum(sums[0], 1)


def n_log_n(counts: Floats) -> Floats:
    return counts * np.log2(np.maximum(counts, _NO_ROWS))


def split_information(left_size: Floats, size: Floats) -> Floats:
    """The entropy of the two branches' sizes."""
    return (n_log_n(size) - n_log_n(left_size) - n_log_n(size - left_size)) / size


def sums_by_group(terms: Array, group: Ints, n_groups: int) -> Floats:
    return np.array([np.bincount(group, row, n_groups) for row in terms])


CLASS_CRITERIA = {
    criterion.name: criterion
    for criterion in (Gini(), Entropy(), GainRatio(), ClassificationError(), Twoing())
}
VALUE_CRITERIA: dict[str, Criterion] = {SquaredError.name: SquaredError()}
