"""Training starts where the user says: from weights, centroids or labels."""

import numpy as np
import pytest

from playground_core import GradientDescentRegressor, KMeans, LogisticRegression
from playground_core.validation.refusal import Refusal
from tests.lab.app import App, with_table


def descent():
    settings = {"model": "gradient-descent", "model.learning_rate": 0.1, "model.max_iter": 1}
    return with_table("regress", "x\ty\n1\t1\n2\t2\n3\t3\n", **settings)


def test_descent_takes_its_first_step_from_typed_weights():
    app = descent().set("start:x", "1/2").set("start:intercept", "−1")
    # The errors are −1.5, −2 and −2.5.
    expected = 0.5 + 0.1 * 2 / 3 * 13, -1 + 0.1 * 2 / 3 * 6
    for visitor in app, App(app.link):
        assert (*visitor.fit.model.coef_, visitor.fit.model.intercept_) == pytest.approx(expected)
    assert "with the given coefficients" in app.set("panel", "play").frames[0]["caption"]
    assert app.press("Start from 0").fit.model.intercept_ == pytest.approx(0.4)


def test_a_bad_weight_is_refused_and_the_others_stay():
    app = descent().set("start:x", "2").set("start:intercept", "1/0")
    assert "must be a number" in app.alerts
    assert app.query["model.start_weights"] == "intercept,0,x,2"


@pytest.mark.parametrize(
    "link",
    [
        "/regress?model=gradient-descent",
        "/classify?model=logistic&model.solver=gradient-descent&data=blobs&data.centers=3",
    ],
)
def test_a_click_on_the_contours_starts_the_descent_there(link):
    app = App(link + "&data.n_samples=30&model.max_iter=5&panel=contours")
    click = app.charts["contours"]["layout"]["meta"]["click"]
    app.send(click | {"at": [1.23456, -2.5], "pixel": [0.01, 0.01]})
    start = app.traces("contours")["start"]
    assert (start["x"], start["y"]) == ([1.23], [-2.5])
    assert "model.start_weights" not in app.press("Undo").query


def test_a_start_stays_with_its_own_data_and_inputs():
    app = descent().set("start:x", "2").set("model", "linear")
    assert app.set("model", "gradient-descent").field("start:x")["value"] == "2"
    assert "Your starting weight for x is left out" in app.set("prep.scaling", "z-score").alerts
    app.set("model", "linear").set("data", "sine").set("model", "gradient-descent")
    assert "model.start_weights" not in app.query


@pytest.mark.parametrize("multi_class", ["softmax", "ovr"])
def test_two_descents_in_a_row_are_one_long_one(multi_class):
    X, y = np.random.default_rng(0).normal(size=(30, 2)), np.arange(30) % 3

    def run(steps, **start):
        model = LogisticRegression(solver="gradient-descent", multi_class=multi_class, **start)
        with pytest.warns(UserWarning, match="did not converge"):
            return model.set_params(max_iter=steps).fit(X, y)

    first = run(3)
    second = run(4, coef_init=first.coef_, intercept_init=first.intercept_)
    assert second.coef_ == pytest.approx(run(7).coef_)


def test_starts_of_the_wrong_shape_or_size_are_refused():
    X, y = [[1.0], [2.0], [3.0]], [1, 2, 3]
    for model, words in [
        (GradientDescentRegressor(coef_init=[1, 2]), r"coef_init must have the shape \(1,\)"),
        (GradientDescentRegressor(intercept_init=1e149), "Start nearer 0"),
        (KMeans(2, init=[0, 0, 0]), "use every number"),
        (KMeans(2, init=[0, 1]), "each of the 3 rows"),
    ]:
        with pytest.raises(Refusal, match=words):
            model.fit(X, y)


def test_k_means_from_labels_matches_a_hand_calculation():
    app = with_table("cluster", "x\n0\n1\n10\n11\n").set("model.init", "labels")
    app = App(app.set("model.labels", "1, 2, 1, 2").set("panel", "play").link)
    first = app.frames[0]["charts"]["main"]["over"]
    assert next(trace["x"] for trace in first if trace["name"] == "centroid") == [5, 6]
    assert app.fit.model.cluster_centers_.ravel().tolist() == [0.5, 10.5]
    assert (app.query["model.n_clusters"], app.scores["Silhouette"]) == ("2", "0.8997")
    assert "3 starting labels for 4 rows" in app.set("model.labels", "a b a").alerts
    assert app.query["model.labels"] == "1,2,1,2"
    app.open(app.link.replace("n_clusters=2", "n_clusters=4"))
    assert "Set Clusters k to 2" in app.text
    assert app.set("model.n_clusters", "2").query["model.labels"] == "1,2,1,2"
    assert "model.labels" not in app.set("model.n_clusters", "3").query


def test_centroids_are_typed_in_every_feature_and_dragged_in_the_plotted_ones():
    table = "a\tb\tc\n0\t0\t0\n1\t0\t5\n9\t9\t1\n8\t9\t7\n"
    roles = {"data.target": "", "data.x": "c", "data.y": "a", "data.extra": ["b"]}
    app = (
        with_table("cluster", table, **roles)
        .set("model.init", "placed")
        .set("model.n_clusters", "2")
    )
    # The first centroid is still the first row, whose values must stay out of the link.
    assert app.set("centre:1", "7 8 −1").query["model.starts"] == ",,-1.0,7.0"
    app.set("centre:0", "(1, 2, 3)").set("view.plot", "slice")
    assert app.charts["main"]["layout"]["meta"]["handles"]["places"] == [[3, 1], [-1, 7]]
    app.drag([3, 1], [4.004, 5], index=1)
    assert App(app.link).fit.model.run_.start.tolist() == [[1, 2, 3], [5, 8, 4]]
    assert "needs 3 values" in app.set("centre:0", "1, 2").alerts
