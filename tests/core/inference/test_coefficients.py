import math

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special, stats

from playground_core import Lasso, LinearRegression, LogisticRegression, Ridge
from playground_core.explanation.calculation import Explanation
from playground_core.inference import coefficient_table
from playground_core.inference.distributions import critical_value, two_sided_p
from playground_core.inference.explain import coefficient_steps
from playground_core.preprocessing import PolynomialFeatures, make_pipeline
from tests.explanation_checks import checked_calculation

FIVE, HEIGHTS = np.arange(1.0, 6)[:, None], np.array([2, 4, 5, 4, 5])
RNG = np.random.default_rng(0)
X = RNG.normal(size=(60, 3)) * [1, 50, 0.01] + [0, 900, 3]
A = np.column_stack([np.ones(len(X)), X])
TARGET = X @ [1, 0.01, 0] + RNG.normal(size=len(X))
CODES = (np.median(TARGET) < TARGET).astype(int)
LOGISTIC = LogisticRegression(penalty=None)


@pytest.mark.parametrize("freedom", [1, 2, 3, 7, 30, 500, 30_000, math.inf])
def test_the_distributions_are_scipys_far_into_the_tails(freedom):
    theirs = stats.norm if math.isinf(freedom) else stats.t(freedom)
    for t in 0, 1e-7, 0.3, -1, 1.7, 1.75, 2.5, 8, 30, 1e5, math.inf:
        assert two_sided_p(t, freedom) == pytest.approx(2 * theirs.sf(abs(t)), rel=1e-8, abs=1e-300)
    for level in 0.5, 0.9, 0.95, 0.999:
        assert critical_value(level, freedom) == pytest.approx(
            theirs.isf((1 - level) / 2), rel=1e-8
        )


def test_the_worked_numbers():
    table = coefficient_table(LinearRegression(), FIVE, HEIGHTS)
    assert table.estimates == pytest.approx([2.2, 0.6])
    assert table.standard_errors == pytest.approx([0.9381, 0.2828], abs=5e-5)
    assert (table.statistics[1].round(3), table.p_values[1].round(4)) == (2.121, 0.1240)
    assert repr(table).splitlines()[2].split() == ["x0", "0.6", "0.28284", "2.1213", "0.12403"]


@pytest.mark.parametrize(("offset", "unit"), [(1_700_000_000, 1), (0, 1e-12), (0, 1e90)])
def test_the_slopes_test_is_the_same_in_any_units(offset, unit):
    table = coefficient_table(LinearRegression(), FIVE * unit + offset, HEIGHTS / unit)
    assert table.p_values[1] == pytest.approx(stats.linregress(FIVE[:, 0], HEIGHTS).pvalue)


def test_least_squares_follows_the_textbook_formulas():
    table = coefficient_table(LinearRegression(), X, TARGET)
    beta, (squares,), *_ = np.linalg.lstsq(A, TARGET)
    covariance = squares / 56 * np.linalg.inv(A.T @ A)
    errors = np.sqrt(covariance.diagonal())
    assert table.estimates == pytest.approx(beta)
    assert table.standard_errors == pytest.approx(errors)
    assert table.p_values == pytest.approx(2 * stats.t.sf(abs(beta / errors), 56))
    assert table.errors_at(X) == pytest.approx(np.sqrt(np.diag(A @ covariance @ A.T)))


def test_logistic_regression_follows_the_curvature_of_its_likelihood():
    table = coefficient_table(LOGISTIC, X, np.array(["no", "yes"])[CODES])

    def slope(beta):
        return A.T @ (special.expit(A @ beta) - CODES)

    assert slope(table.estimates) == pytest.approx(0, abs=1e-7)
    weights = special.expit(A @ table.estimates) * special.expit(-A @ table.estimates)
    curvature = A.T @ (A * weights[:, None])
    assert curvature == pytest.approx(optimize.approx_fprime(table.estimates, slope), rel=1e-4)
    assert table.standard_errors == pytest.approx(np.sqrt(np.linalg.inv(curvature).diagonal()))
    assert table.p_values == pytest.approx(2 * stats.norm.sf(abs(table.statistics)))


def test_a_two_by_two_table_has_woolfs_standard_error():
    counts = [12, 5, 3, 9]
    table = coefficient_table(
        LOGISTIC, np.repeat([0, 0, 1, 1], counts)[:, None], np.repeat([0, 1, 0, 1], counts)
    )
    assert table.estimates[1] == pytest.approx(math.log(12 * 9 / (5 * 3)))
    assert table.standard_errors[1] == pytest.approx(math.sqrt(sum(1 / n for n in counts)))


def test_an_exact_fit_has_no_noise_and_makes_no_effect_of_rounding():
    x = np.arange(21.0)[:, None]
    model = make_pipeline(PolynomialFeatures(5, include_bias=False), LinearRegression())
    table = coefficient_table(model, x, (x ** [0, 1, 2, 4, 5]).sum(axis=1))
    assert table.estimates == pytest.approx([1, 1, 1, 0, 1, 1], rel=1e-7, abs=0)
    assert table.standard_errors.tolist() == [0] * 6
    np.testing.assert_array_equal(table.p_values, [0, 0, 0, np.nan, 0, 0])
    assert not hasattr(model[-1], "coef_")


TEMPERATURES = pd.DataFrame(
    {"C": [0, 10, 20, 30, 5], "rain": [1, 0, 4, 2, 2], "F": [32, 50, 68, 86, 41]}
)
PART = pd.DataFrame({"age": [1, 2, 3, 4, 5, 6, 2, 5], "vip": [0, 0, 0, 0, 0, 0, 1, 1]})


@pytest.mark.parametrize(
    ("model", "rows", "y", "cause"),
    [
        (Ridge(), FIVE, HEIGHTS, "penalty pulls"),
        (Lasso(), FIVE, HEIGHTS, "penalty pulls"),
        (LogisticRegression(), X, CODES, "penalty pulls"),
        (LogisticRegression(None, class_weight="balanced"), X, CODES, "count alike"),
        (LOGISTIC, FIVE, HEIGHTS, "two classes, and the target has 3"),
        (LinearRegression(), FIVE[:2], [1, 2], "at least 3 rows"),
        (LinearRegression(), FIVE, [1, 2], "numbers of rows differ"),
        (LinearRegression(), FIVE, [1, 2, 3, 4, np.nan], "NaN"),
        (LinearRegression(), [[0.1]] * 5, HEIGHTS, "No row differs in x0"),
        (LinearRegression(), TEMPERATURES, HEIGHTS, "collinear: C and F"),
        (LOGISTIC, FIVE, [0, 0, 1, 1, 1], "separable, wholly or in part, by x0"),
        (LOGISTIC, [[1], [2], [2], [3]], [0, 0, 1, 1], "separable"),
        (LOGISTIC, PART, [0, 1, 0, 1, 0, 1, 1, 1], "separable, wholly or in part, by vip"),
        (LOGISTIC, X[:, :2], X[:, 0] > X[:, 1] / 50 - 18, "separable, wholly or in part[.]"),
    ],
)
def test_what_has_no_standard_errors_is_refused_with_the_cause(model, rows, y, cause):
    with pytest.raises(ValueError, match=cause):
        coefficient_table(model, rows, y)


@pytest.mark.parametrize(("model", "y"), [(LinearRegression(), TARGET), (LOGISTIC, CODES)])
def test_the_calculation_reaches_the_table(model, y):
    table = coefficient_table(model, X, y)
    for at in range(4):
        steps = checked_calculation(Explanation("", coefficient_steps(table, X, y, at, 0.9))).steps
        error, statistic, low, high = (
            line.value for line in [*steps[-2].lines, *steps[-1].lines[:2]]
        )
        assert (error, statistic) == pytest.approx(
            (table.standard_errors[at], table.statistics[at])
        )
        assert (low < 0 < high) == (table.p_values[at] > 0.1)
