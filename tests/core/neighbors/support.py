"""Awkward tables, and checks that kNN, naive Bayes and the clusterings are all held to."""

import numpy as np
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from playground_core.explanation.calculation import Names, explain
from playground_core.numerics.surface import decision_surface, plain_surface
from tests.calculator import is_calculated


@st.composite
def awkward_tables(draw, min_rows=1, features=None):
    """Small whole numbers, so full of ties and duplicates, on tiny, huge or shifted axes."""
    rng = np.random.default_rng(draw(st.integers(0, 10_000)))
    rows, width = draw(st.integers(min_rows, 40)), features or draw(st.sampled_from([1, 2, 3, 6]))
    cells = rng.integers(draw(st.sampled_from([1, 2, 5, 100])), size=(rows, width))
    axes = [(0, 1), (0, 0.1), (0, 1e-12), (1.7e9, 1), (-5, 1e6), (0.1, 0), (0, 1e100), (0, 1e-90)]
    offsets, scales = np.transpose([draw(st.sampled_from(axes)) for _ in range(width)])
    return offsets + cells * scales


def blobs(rows=200, groups=3, features=2, seed=0):
    rng = np.random.default_rng(seed)
    y = np.arange(rows) % groups
    return rng.normal(size=(groups, features))[y] * 2.5 + rng.normal(size=(rows, features)), y


def grid_over(X, across=37, down=23):
    """Uneven axes that run past the data, and through some of its points."""
    axes = []
    for column, count in zip(X.T, (across, down), strict=True):
        width = np.ptp(column) or 1
        spaced = column.min() + width * (1.6 * np.linspace(0, 1, count) ** 1.5 - 0.3)
        axes.append(np.unique([*spaced, *column[:5]]))
    return axes


def assert_same_surface(model, xs, ys):
    fast, plain = decision_surface(model, xs, ys), plain_surface(model, xs, ys)
    assert fast.shape == plain.shape
    assert np.isfinite(fast).all()
    assert_allclose(fast, plain, rtol=1e-9, atol=1e-9)


def checked_explanation(model, row):
    """The explanation of a row, once its arithmetic, its answer and its size have been checked."""
    explanation = explain(model, row, Names([f"f{j}" for j in range(len(row))]))
    for step in explanation.steps:
        assert len(step.table) <= 5
        assert len({len(column) for column in step.table.values()}) <= 1
        for line in step.lines:
            assert not np.isnan(line.value)
            assert is_calculated(line.expression)
    predicted = model.predict([list(row)])[0]
    if isinstance(predicted, float):
        assert_allclose(explanation.prediction, predicted, rtol=1e-9)
    else:
        assert explanation.prediction == predicted
    if hasattr(model, "predict_proba"):
        assert_allclose(explanation.probabilities, model.predict_proba([list(row)])[0], atol=1e-6)
    return explanation


def lines_of(explanation):
    return {line.label: line.value for step in explanation.steps for line in step.lines}
