"""How a split is scored.

A group of rows is known only by its `sums`, shaped (1 + targets, ...): first its size, then the
count of each class or, in regression, the sum of the target. Trailing axes hold many groups.
A split in two is known by the sums of its `left` side and of the `whole` node.
"""

from typing import NamedTuple

import numpy as np

from playground_core.checks import Array, Bools, Floats, Ints

# Scores closer than this differ only by rounding, and count as tied.
TIE = 1e-12


class Summary(NamedTuple):
    """What the nodes of one level hold."""

    size: Floats
    is_pure: Bools
    # (moments, nodes): the count of each class or, in regression, the mean, variance and spread.
    moments: Floats


class Criterion:
    """By default a split scores its gain: impurity(parent) − Σ nᵢ/n × impurity(childᵢ)."""

    name: str
    impurity_name: str
    score_name: str
    scores_the_gain = True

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

    def describe(self, size: Floats, moments: Floats) -> tuple[Floats, Floats]:
        """Each node's outcome (its class counts, or its mean) and its impurity."""
        total = self.total_impurity(np.concatenate([size[None], moments]))
        return moments.T, total / np.maximum(size, 1)

    def total_impurity(self, sums: Floats) -> Floats:
        """size × impurity"""
        raise NotImplementedError

    def gain(self, left: Floats, whole: Floats) -> Floats:
        remaining = self.total_impurity(left) + self.total_impurity(whole - left)
        return (self.total_impurity(whole) - remaining) / whole[0]

    def score(self, left: Floats, whole: Floats) -> Floats:
        return self.gain(left, whole)


class Gini(Criterion):
    """1 − Σ pₖ²"""

    name, impurity_name, score_name = "gini", "Gini impurity", "Gini gain"

    def total_impurity(self, sums: Floats) -> Floats:
        return sums[0] - (sums[1:] ** 2).sum(axis=0) / np.maximum(sums[0], 1)

    def gain(self, left: Floats, whole: Floats) -> Floats:
        return _variance_between(left, whole)


class GiniGain(Gini):
    """Two classes add equally to the gain, so the search follows one and doubles the result."""

    def terms(self, y: Array, weights: Floats, node: Ints, moments: Floats) -> Array:
        if len(moments) == 2:
            return np.array([weights, weights * y], np.int32)
        return super().terms(y, weights, node, moments)

    def unit(self, moments: Floats) -> Floats:
        return np.full(moments.shape[1], 2.0 if len(moments) == 2 else 1.0)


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
    scores_the_gain = False

    def score(self, left: Floats, whole: Floats) -> Floats:
        right = whole - left
        difference = np.abs(left[1:] / left[0] - right[1:] / right[0]).sum(axis=0)
        return (left[0] / whole[0]) * (right[0] / whole[0]) / 4 * difference**2


class SquaredError(Criterion):
    """Σ (y − ȳ)² / n"""

    name, impurity_name = "squared_error", "mean squared error"
    score_name = "fall in mean squared error"

    def summarise(self, y: Array, weights: Floats, node: Ints, shape: tuple[int, int]) -> Summary:
        size: Array = np.bincount(node, weights, shape[1])
        # Each node measures from one of its own values and in its own spread, so that neither a
        # large offset nor a tiny scale costs any digits.
        origin = np.empty(shape[1])
        origin[node] = y
        deviation = y - origin.take(node)
        shift = np.bincount(node, weights * deviation) / size
        deviation -= shift.take(node)
        distance = np.abs(deviation, out=deviation)
        spread = np.bincount(node, weighted := weights * distance) / size
        variance = np.bincount(node, weighted * distance) / size
        return Summary(size, spread == 0, np.array([origin + shift, variance, spread]))

    def unit(self, moments: Floats) -> Floats:
        return moments[2] ** 2

    def terms(self, y: Array, weights: Floats, node: Ints, moments: Floats) -> Floats:
        deviation = y - moments[0].take(node)
        deviation *= weights
        deviation /= moments[2].take(node)
        return np.array([weights, deviation])

    def describe(self, size: Floats, moments: Floats) -> tuple[Floats, Floats]:
        return moments[:1].T, moments[1]

    def gain(self, left: Floats, whole: Floats) -> Floats:
        return _variance_between(left, whole)


def _variance_between(left: Floats, whole: Floats) -> Floats:
    """The gain in squared error and, summed over the classes, in Gini impurity.

    It is Σ S² / (n_left × n_right), where S is the left side's sum less n_left × the node's mean.
    """
    n_left, n_rows = left[0].astype(np.float64, copy=False), whole[0]

    def squared_excess(target: int) -> Floats:
        excess = n_left * (whole[target] / n_rows)
        excess -= left[target]
        excess *= excess
        return excess

    # A target at a time, so that a forest's long arrays stay in the processor's cache.
    gain = squared_excess(1)
    for target in range(2, len(left)):
        gain += squared_excess(target)
    pairs = n_rows - n_left
    pairs *= n_left
    gain /= pairs
    return gain


def n_log_n(counts: Floats) -> Floats:
    return counts * np.log2(np.maximum(counts, 1))


def split_information(left_size: Floats, size: Floats) -> Floats:
    """The entropy of the two branches' sizes."""
    return (n_log_n(size) - n_log_n(left_size) - n_log_n(size - left_size)) / size


def sums_by_group(terms: Array, group: Ints, n_groups: int) -> Floats:
    return np.array([np.bincount(group, row, n_groups) for row in terms])


CLASS_CRITERIA = {
    criterion.name: criterion
    for criterion in (GiniGain(), Entropy(), GainRatio(), ClassificationError(), Twoing())
}
VALUE_CRITERIA: dict[str, Criterion] = {SquaredError.name: SquaredError()}
