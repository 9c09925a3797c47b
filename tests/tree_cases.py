"""Data and plain reference code for the tests of trees and ensembles."""

import math
from functools import partial

import numpy as np
from hypothesis import strategies as st

from playground_core.explanation.calculation import Names
from playground_core.trees import recursive
from tests.calculator import is_calculated

# J. R. Quinlan, "Induction of decision trees", Machine Learning 1 (1986), table 1. The two
# numeric columns are those of the form in which Weka ships it.
_WEATHER = [
    ("sunny", "hot", "high", "false", 85, 85, "no"),
    ("sunny", "hot", "high", "true", 80, 90, "no"),
    ("overcast", "hot", "high", "false", 83, 86, "yes"),
    ("rain", "mild", "high", "false", 70, 96, "yes"),
    ("rain", "cool", "normal", "false", 68, 80, "yes"),
    ("rain", "cool", "normal", "true", 65, 70, "no"),
    ("overcast", "cool", "normal", "true", 64, 65, "yes"),
    ("sunny", "mild", "high", "false", 72, 95, "no"),
    ("sunny", "cool", "normal", "false", 69, 70, "yes"),
    ("rain", "mild", "normal", "false", 75, 80, "yes"),
    ("sunny", "mild", "normal", "true", 75, 70, "yes"),
    ("overcast", "mild", "high", "true", 72, 90, "yes"),
    ("overcast", "hot", "normal", "false", 81, 75, "yes"),
    ("rain", "mild", "high", "true", 71, 91, "no"),
]
WEATHER = np.array(_WEATHER, dtype=object)[:, :4]
NUMERIC_WEATHER = np.array(_WEATHER, dtype=object)[:, [0, 4, 5, 3]]
PLAY = np.array([row[-1] for row in _WEATHER])
WEATHER_NAMES = Names(["outlook", "temperature", "humidity", "windy"], "play")

XOR = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]), np.array([0, 1, 1, 0])
NAMES = Names(list("abcdefgh"))

seeds = st.integers(0, 10_000)


def noisy(seed, n_rows=120, n_classes=2, n_features=2):
    """Numeric rows that float32 holds exactly. `n_classes=0` gives a numeric target."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, n_features)).astype(np.float32).astype(float)
    signal = np.sin(2 * X[:, 0]) + X[:, -1] + rng.normal(size=n_rows) / 2
    return X, _as_target(signal, n_classes)


def mixed(seed, n_rows=60, n_classes=2, n_categories=4):
    """Two text columns, and a numeric one with repeated values."""
    rng = np.random.default_rng(seed)
    first, second = rng.integers(n_categories, size=n_rows), rng.integers(3, size=n_rows)
    numbers = rng.integers(12, size=n_rows)
    signal = rng.normal(size=n_categories)[first] + second * np.sin(numbers)
    rows = [[f"p{p:02}", float(x), f"q{q}"] for p, x, q in zip(first, numbers, second, strict=True)]
    return np.array(rows, dtype=object), _as_target(signal + rng.normal(size=n_rows), n_classes)


def _as_target(signal, n_classes):
    return signal.argsort().argsort() * n_classes // len(signal) if n_classes else signal


@st.composite
def degenerate(draw, classes):
    """Equal rows, constant columns, huge offsets, tiny scales, and up to 20 classes."""
    rng = np.random.default_rng(draw(seeds))
    n_rows = draw(st.sampled_from([2, 3, 7, 40] if classes else [1, 2, 7, 40]))
    frames = st.sampled_from([(0, 1), (1.7e9, 1), (0, 1e-300), (0, 1e140), (5, 0), (1, 2.3e-16)])
    (offset, scale), (y_offset, y_scale) = draw(frames), draw(frames)
    X = offset + scale * rng.integers(draw(st.sampled_from([2, 30])), size=(n_rows, 2))
    if classes:
        return X, np.arange(n_rows) % draw(st.sampled_from([2, 3, 20]))
    return X, y_offset + y_scale * rng.integers(5, size=n_rows)


IMPURITIES = {
    "gini": recursive.gini,
    "entropy": recursive.entropy,
    "error": recursive.error_rate,
    "squared_error": recursive.squared_error,
}
SCORES = {name: partial(recursive.gain, impurity) for name, impurity in IMPURITIES.items()}
SCORES |= {"gain_ratio": recursive.gain_ratio, "twoing": recursive.twoing}


def plain_score(criterion, y, goes_left):
    """A two-way split's score, straight from its definition."""
    return SCORES[criterion](y, [y[goes_left], y[~goes_left]])


def assert_steps_can_be_checked_by_hand(steps):
    for step in steps:
        assert len(step.table) <= 5
        assert len({len(column) for column in step.table.values()}) <= 1
        for line in step.lines:
            assert math.isfinite(line.value)
            assert is_calculated(line.expression)
