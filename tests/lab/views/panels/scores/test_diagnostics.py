import numpy as np
import pytest
from scipy import stats
from sklearn.linear_model import LinearRegression

from playground_core.inference.diagnostics import influence
from tests.lab.app import App


def test_leverage_and_cooks_distance_are_what_their_definitions_give():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(15, 2)), rng.normal(size=15)
    design = np.column_stack([np.ones(15), X])
    fitted = LinearRegression().fit(X, y).predict(X)
    without = [LinearRegression().fit(np.delete(X, at, 0), np.delete(y, at)) for at in range(15)]
    moves = np.array([np.sum((model.predict(X) - fitted) ** 2) for model in without])
    # A collinear column and a large offset change nothing.
    found = influence(np.column_stack([X + 1e6, X.sum(axis=1)]), y)
    assert found.leverage == pytest.approx(np.diag(design @ np.linalg.pinv(design)))
    assert found.cooks_distance == pytest.approx(moves / (3 * np.sum((y - fitted) ** 2) / 12))


def test_anscombes_lone_point_has_a_leverage_of_one():
    app = App("/regress?data=anscombe&data.quartet=4&panel=errors&view.chart=leverage")
    assert "8 1 undefined undefined 4 0.1 1.569 0.1367" in app.text
    assert 19 in app.traces()["most influential"]["x"]


def test_the_qq_plot_has_normal_quantiles_and_sorted_residuals():
    app = App("/regress?data=outliers&model=knn&panel=errors&view.chart=qq")
    rows, dots = app.dataset.test, app.charts["qq"]["data"][1]
    residuals = app.dataset.y[rows] - app.fit.responses[rows]
    assert dots["y"] == pytest.approx(np.sort(stats.zscore(residuals)), abs=1e-4)
    places = (np.arange(len(rows)) + 0.5) / len(rows)
    assert dots["x"] == pytest.approx(stats.norm.ppf(places), abs=1e-4)
    assert "leverage" not in dict(app.field("view.chart")["options"])


@pytest.mark.parametrize("chart", ["qq", "leverage"])
def test_an_exact_fit_has_no_residuals_to_draw(chart):
    assert "The fit is exact" in App(f"/regress?data.noise=0&panel=errors&view.chart={chart}").text


def test_only_a_linear_model_has_an_adjusted_r2():
    assert "adjusted R² 0.896" in App("/regress?model=linear&panel=errors").text
    for model in "splines", "gp", "tree":
        assert "djusted" not in App(f"/regress?model={model}&panel=errors").text
