import numpy as np
import pytest
from sklearn import linear_model

from playground_core.linear import ElasticNet, Lasso, LinearRegression, Ridge
from playground_core.resources.progress import FitWarning

# NIST Statistical Reference Datasets for linear least squares (public domain). y comes first.
# Norris, J., NIST: Calibration of Ozone Monitors.
NORRIS = """
0.1 0.2  338.8 337.4  118.1 118.2  888.0 884.6  9.2 10.1  228.1 226.5  668.5 666.3  998.5 996.3
449.1 448.6  778.9 777.0  559.2 558.2  0.3 0.4  0.1 0.6  778.1 775.5  668.8 666.9  339.3 338.0
448.9 447.5  10.8 11.6  557.7 556.0  228.3 228.1  998.0 995.8  888.8 887.6  119.6 120.2  0.3 0.3
0.6 0.3  557.6 556.8  339.3 339.1  888.0 887.2  998.5 999.0  778.9 779.0  10.2 11.1  117.6 118.3
228.9 229.2  668.4 669.1  449.2 448.9  0.2 0.5
"""
# Longley, J. W. (1967), Journal of the American Statistical Association 62, 819-841.
LONGLEY = """
60323  83.0 234289 2356 1590 107608 1947    61122  88.5 259426 2325 1456 108632 1948
60171  88.2 258054 3682 1616 109773 1949    61187  89.5 284599 3351 1650 110929 1950
63221  96.2 328975 2099 3099 112075 1951    63639  98.1 346999 1932 3594 113270 1952
64989  99.0 365385 1870 3547 115094 1953    63761 100.0 363112 3578 3350 116219 1954
66019 101.2 397469 2904 3048 117388 1955    67857 104.6 419180 2822 2857 118734 1956
68169 108.4 442769 2936 2798 120445 1957    66513 110.8 444546 4681 2637 121950 1958
68655 112.6 482704 3813 2552 123366 1959    69564 114.2 502601 3931 2514 125368 1960
69331 115.7 518173 4806 2572 127852 1961    70551 116.9 554894 4007 2827 130081 1962
"""
LONGLEY_CERTIFIED = [
    -3482258.63459582,
    15.0618722713733,
    -0.0358191792925910,
    -2.02022980381683,
    -1.03322686717359,
    -0.0511041056535807,
    1829.15146461355,
]
# Wampler, R. H. (1970), the same journal, 65, 549-565: y = 1 + x + … + x⁵ for x = 0 to 20.
POWERS = np.vander(np.arange(21.0), 6, increasing=True)
WAMPLER1 = np.column_stack([POWERS.sum(axis=1), POWERS[:, 1:]])


def table(text, columns):
    return np.array(text.split(), dtype=float).reshape(-1, columns)


@pytest.mark.parametrize("model", [LinearRegression(), Ridge(0), Lasso(0)], ids=repr)
@pytest.mark.parametrize(
    ("data", "certified"),
    [
        (table(NORRIS, 2), [-0.262323073774029, 1.00211681802045]),
        (table(LONGLEY, 7), LONGLEY_CERTIFIED),
        (WAMPLER1, [1] * 6),
    ],
    ids=["Norris", "Longley", "Wampler1"],
)
def test_nist_coefficients_have_eight_correct_digits(model, data, certified):
    model.fit(data[:, 1:], data[:, 0])
    np.testing.assert_allclose([model.intercept_, *model.coef_], certified, rtol=1e-8)
    assert model.notes_ == []


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (LinearRegression(), linear_model.LinearRegression(tol=0)),
        (Ridge(7), linear_model.Ridge(7)),
        (Lasso(0.3), linear_model.Lasso(0.3, tol=1e-14, max_iter=10**5)),
        (
            ElasticNet(0.3, l1_ratio=0.7),
            linear_model.ElasticNet(0.3, l1_ratio=0.7, tol=1e-14, max_iter=10**5),
        ),
        (ElasticNet(0.5, l1_ratio=0), linear_model.Ridge(0.5 * 40)),
    ],
    ids=repr,
)
def test_agrees_with_scikit_learn_on_unscaled_columns(ours, theirs):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(40, 6)) * [1, 10, 0.1, 300, 1, 1] + [0, 5, 0, 1000, -3, 0]
    y = X @ [2, 0.1, 1, 0.01, 0, 0] + rng.normal(size=40)
    ours.fit(X, y), theirs.fit(X, y)
    np.testing.assert_allclose(ours.coef_, theirs.coef_, rtol=1e-8)
    assert ours.intercept_ == pytest.approx(theirs.intercept_, rel=1e-8)


@pytest.mark.parametrize("celsius", [[0, 10, 20, 30], [1000.1, 1000.2, 1000.3, 1000.4]])
def test_collinear_columns_fit_exactly_with_modest_coefficients_and_a_note(celsius):
    X = np.column_stack([celsius, np.multiply(celsius, 1.8) + 32])
    with pytest.warns(FitWarning, match="not unique"):
        model = LinearRegression().fit(X, [1, 3, 5, 7])
    np.testing.assert_allclose(model.predict(X), [1, 3, 5, 7])
    slope = 2 / (celsius[1] - celsius[0])
    np.testing.assert_allclose(model.coef_, [slope / 2, slope / 3.6])


def test_a_constant_column_gets_no_weight():
    model = LinearRegression().fit([[0.1, 1], [0.1, 2], [0.1, 3]], [3, 5, 7])
    assert model.coef_.tolist() == [0, pytest.approx(2)]
    assert model.intercept_ == pytest.approx(1)


@pytest.mark.parametrize("model", [LinearRegression(), Ridge(2), Lasso(0.1), ElasticNet(0.1)])
def test_a_large_offset_changes_only_the_intercept(model):
    x, y = np.array([[0.0], [1], [5], [6]]), [1, 2, 4, 8]
    coef, predictions = model.fit(x, y).coef_, model.predict(x)
    np.testing.assert_allclose(model.fit(x + 1.7e9, y).coef_, coef, rtol=1e-12)
    np.testing.assert_allclose(model.predict(x + 1.7e9), predictions, atol=1e-5)


def test_a_tiny_column_still_counts():
    model = LinearRegression().fit([[1e-12], [2e-12], [3e-12]], [1, 2, 3])
    assert model.coef_ == pytest.approx([1e12])


def test_says_so_when_rounding_shows_in_the_predictions():
    rng = np.random.default_rng(0)
    X = (1.7e9 + rng.uniform(0, 100, (60, 1))) ** np.arange(1, 16)
    assert "only approximate" in Ridge(1e-6).fit(X, rng.normal(size=60)).notes_[0]


@pytest.mark.parametrize(
    "model", [Ridge(-1), Lasso(np.nan), ElasticNet(l1_ratio=2), Lasso(max_iter=0)], ids=repr
)
def test_bad_parameters_are_refused(model):
    with pytest.raises(ValueError, match="must be"):
        model.fit([[1], [2]], [1, 2])
