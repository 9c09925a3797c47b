"""The SVMs reach the solution that the textbook's solvers reach."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playground_core.svm import SVC, SVR, textbook


@pytest.mark.parametrize("solver", [textbook.smo, textbook.interior_point])
@pytest.mark.parametrize("kind", [SVC, SVR])
@settings(max_examples=12)
@given(
    seed=st.integers(0, 10_000),
    kernel=st.sampled_from(["linear", "poly", "rbf"]),
    C=st.sampled_from([0.1, 3]),
)
def test_the_fit_is_the_textbooks(solver, kind, seed, kernel, C):
    X, labels = np.random.default_rng(seed).normal(size=(16, 2)), np.arange(16) % 2
    model = kind(C, kernel=kernel, degree=2, coef0=1, tol=1e-8).fit(X, labels)
    problem = model.problem(X, labels)
    rows, y, targets = problem.per_variable(X), problem.signs, problem.targets
    K = problem.kernel(rows, rows)

    alpha, b = solver(K, y, targets, problem.C, 1e-8)

    # The scores less b are unique, but b is not if no row lies exactly on the margin.
    (machine,), sums = model.machines_, K @ (alpha * y)
    np.testing.assert_allclose(model.pair_scores(rows)[:, 0] - machine.bias, sums, atol=1e-3)
    slack = np.maximum(y * (targets - sums - b), 0)
    assert (alpha * y) @ sums / 2 + C * slack.sum() == pytest.approx(machine.objective, rel=1e-6)
