"""How a split is scored.

A group of rows is known only by its `sums`, shaped (1 + targets, ...): first its size, then the
count of each class or, in regression, the sum of the target. Trailing axes hold many groups.
Counts may be 32-bit integers, so divide them before multiplying two.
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
    # (facts, nodes): the count of each class or, in regression, the mean, variance and spread.
    facts: Floats
    # The scores at each node come in multiples of this.
    unit: Floats


class Criterion:
    """By default a split scores its gain: impurity(parent) − Σ nᵢ/n × impurity(childᵢ)."""

    name: str
    impurity_name: str
    score_name: str
    scores_the_gain = True

    def summarise(self, y: Array, weights: Floats, node: Ints, shape: tuple[int, int]) -> Summary:
        """`node` says where each row is, and `shape` is (classes, nodes)."""
        cell = y * shape[1] + node
        counts: Array = np.bincount(cell, weights, shape[0] * shape[1]).reshape(shape)
        size = np.add.reduce(counts)
        return Summary(size, np.maximum.reduce(counts) == size, counts, self._unit(shape))

    def _unit(self, shape: tuple[int, int]) -> Floats:
        return np.ones(shape[1])

    def terms(self, y: Array, weights: Floats, node: Ints, facts: Floats) -> Array:
        """What each row adds to the sums of a group, shaped (1 + targets, rows)."""
        terms = np.empty((1 + len(facts), len(y)), np.int32)
        terms[0] = weights
        np.multiply(y == np.arange(len(facts))[:, None], terms[0], out=terms[1:])
        return terms

    def describe(self, size: Floats, facts: Floats) -> tuple[Floats, Floats]:
        """Each node's value (its class shares, or its mean) and its impurity."""
        rows = np.maximum(size, 1)
        return (facts / rows).T.copy(), self.total_impurity(
            np.concatenate([size[None], facts])
        ) / rows

    def total_impurity(self, sums: Floats) -> Floats:
        """size × impurity"""
        raise NotImplementedError

    def gain(self, left: Floats, right: Floats) -> Floats:
        parent = left + right
        remaining = self.total_impurity(left) + self.total_impurity(right)
        return (self.total_impurity(parent) - remaining) / parent[0]

    def score(self, left: Floats, right: Floats) -> Floats:
        return self.gain(left, right)


class Gini(Criterion):
    """1 − Σ pₖ²"""

    name, impurity_name, score_name = "gini", "Gini impurity", "Gini gain"

    def total_impurity(self, sums: Floats) -> Floats:
        return sums[0] - (sums[1:] ** 2).sum(axis=0) / np.maximum(sums[0], 1)

    def gain(self, left: Floats, right: Floats) -> Floats:
        return _variance_between(left, right)


class GiniGain(Gini):
    """Two classes add equally to the gain, so the search follows one and doubles the result."""

    def terms(self, y: Array, weights: Floats, node: Ints, facts: Floats) -> Array:
        if len(facts) == 2:
            return np.array([weights, weights * y], np.int32)
        return super().terms(y, weights, node, facts)

    def _unit(self, shape: tuple[int, int]) -> Floats:
        return np.full(shape[1], 2.0 if shape[0] == 2 else 1.0)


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

    def score(self, left: Floats, right: Floats) -> Floats:
        return self.gain(left, right) / split_information(left[0], right[0])


class Twoing(Gini):
    """p_L p_R / 4 × (Σ |p(k|L) − p(k|R)|)². It has no impurity of its own, so nodes show Gini's."""

    name, score_name = "twoing", "twoing score"
    scores_the_gain = False

    def score(self, left: Floats, right: Floats) -> Floats:
        difference = np.abs(left[1:] / left[0] - right[1:] / right[0]).sum(axis=0)
        size = left[0] + right[0]
        return (left[0] / size) * (right[0] / size) / 4 * difference**2


class SquaredError(Criterion):
    """Σ (y − ȳ)² / n"""

    name, impurity_name = "squared_error", "mean squared error"
    score_name = "fall in mean squared error"

    def summarise(self, y: Array, weights: Floats, node: Ints, shape: tuple[int, int]) -> Summary:
        size = np.bincount(node, weights, shape[1]).astype(np.float64, copy=False)

        def mean(weighted: Floats) -> Floats:
            return np.bincount(node, weighted) / size

        # Each node measures from one of its own values and in its own spread, so that neither a
        # large offset nor a tiny scale costs any digits.
        origin = np.empty(shape[1])
        origin[node] = y
        deviation = y - origin[node]
        shift = mean(weights * deviation)
        distance = np.abs(deviation - shift[node])
        spread = mean(weighted := weights * distance)
        facts = np.array([origin + shift, mean(weighted * distance), spread])
        return Summary(size, spread == 0, facts, spread * spread)

    def terms(self, y: Array, weights: Floats, node: Ints, facts: Floats) -> Floats:
        mean, _, spread = facts
        return np.array([weights, weights * (y - mean[node]) / spread[node]])

    def describe(self, size: Floats, facts: Floats) -> tuple[Floats, Floats]:
        return facts[:1].T.copy(), facts[1]

    def gain(self, left: Floats, right: Floats) -> Floats:
        return _variance_between(left, right)


def _variance_between(left: Floats, right: Floats) -> Floats:
    """p_L p_R Σ (mean_L − mean_R)²: the gain in squared error, and of class shares, in Gini."""
    n_left, n_right = np.asarray(left[0], np.float64), np.asarray(right[0], np.float64)

    def squared_difference(target: int) -> Floats:
        difference = left[target] / n_left
        difference -= right[target] / n_right
        difference *= difference
        return difference

    # A target at a time, so that a forest's long arrays stay in the processor's cache.
    gain = squared_difference(1)
    for target in range(2, len(left)):
        gain += squared_difference(target)
    gain *= n_left
    gain *= n_right
    gain /= np.square(n_left + n_right)
    return gain


def n_log_n(counts: Floats) -> Floats:
    return counts * np.log2(np.maximum(counts, 1))


def split_information(left_size: Floats, right_size: Floats) -> Floats:
    """The entropy of the two branches' sizes."""
    size = left_size + right_size
    return (n_log_n(size) - n_log_n(left_size) - n_log_n(right_size)) / size


def sums_by_group(terms: Array, group: Ints, n_groups: int) -> Floats:
    return np.array([np.bincount(group, row, n_groups) for row in terms])


def one_hot(codes: Ints, n_classes: int) -> Floats:
    """Class targets, shaped (classes, rows)."""
    return (codes == np.arange(n_classes)[:, None]).astype(np.float64)


def as_labels(targets: Floats) -> Array:
    """One-hot classes back as their numbers, or the values of a regression."""
    return targets[0] if len(targets) == 1 else (np.arange(len(targets)) @ targets).astype(np.intp)


CLASS_CRITERIA = {
    criterion.name: criterion
    for criterion in (GiniGain(), Entropy(), GainRatio(), ClassificationError(), Twoing())
}
VALUE_CRITERIA: dict[str, Criterion] = {SquaredError.name: SquaredError()}
