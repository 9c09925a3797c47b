"""One feature: the rows on a line, under the model's own curve."""

from urllib.parse import urlencode

import numpy as np
import pytest
from scipy.stats import norm

from playground_core.lab.figures.palette import INK, style
from tests.experiments import CLASSIFIERS, CLUSTERERS, for_entries, read, typed
from tests.lab.app import App

MIXED = {"x": [1, 2, 3, 4, 5, 6, 7, 8], "y": list("aaababbb")}
APART = {"x": [1, 2, 10, 11], "y": [0, 0, 1, 1]}
POINTS = {"x": [0, 1, 10, 11]}


def opened(columns, query="", page="classify"):
    points = read(page, typed(columns)).texts["data.points"]
    return App(f"/{page}?{urlencode({'data': 'draw', 'data.points': points})}&{query}")


def boundaries(app):
    return next(trace["text"] for trace in app.charts["main"]["data"] if trace["mode"] == "text")


def curve(app, colour):
    (found,) = (
        trace
        for trace in app.charts["main"]["data"]
        if trace["mode"] == "lines" and trace["line"]["color"] == colour and len(trace["x"]) > 50
    )
    return np.array(found["x"], float), np.array(found["y"], float)


@for_entries(CLASSIFIERS + CLUSTERERS)
def test_every_model_draws_one_feature_with_its_own_panels_and_its_calculation(entry):
    small = {"model.n_estimators": 2, "model.n_init": 2}
    known = read(entry.task, {"model": entry.id}).controls
    query = urlencode({"model": entry.id} | {key: small[key] for key in small if key in known})
    columns = MIXED if entry.task == "classify" else {"x": [0, 1, 1.2, 1.3, 10, 11, 11.1, 12]}
    app = opened(columns, query, entry.task).point("probe", 3.4, 0.5)
    assert app.query["probe"] == "3.4"
    for panel in (*entry.picture.panels, *entry.picture.line_panels, "why"):
        app.set("panel", panel)
        rows = [trace for trace in app.charts["main"]["data"] if trace["meta"] == "points"]
        heights = [y for trace in rows for y in trace["y"] if y is not None]  # A key has none.
        assert len(heights) == 8
        assert max(heights) < 0


def test_a_one_column_table_can_be_pasted_typed_or_uploaded():
    pasted = App("/data?task=cluster&data=draw").paste(0, 0, "x\n0\n1\n10\n11")
    cleared = App("/data?task=cluster&data=draw").type(0, 1, "").paste(1, 0, "0\n1\n10\n11")
    half_filled = App("/data?task=cluster&data=draw").paste(1, 0, "0\n1\n10\n11")
    uploaded = App("/cluster").upload("x.csv", "x\n0\n1\n10\n11\n")
    for app in pasted, cleared, half_filled, uploaded:
        app.open("/cluster").set("model.n_clusters", "2")
        assert boundaries(app) == ["5.5"]


def test_the_only_feature_of_a_classifier_cannot_be_cleared():
    app = opened(MIXED).open("/data").type(0, 0, "")
    assert "a feature and the target" in app.alerts
    assert len(app.dataset) == 8


def test_choosing_no_second_column_leaves_one_feature_until_another_is_chosen():
    app = App("/classify?data=loans&model=tree").set("data.y", "")
    assert [column.name for column in app.dataset.features] == ["income (thousands)"]
    assert app.set("data.x", "credit history").dataset.is_on_a_line
    assert len(app.set("data.y", "home").dataset.axes) == 2


def test_the_sigmoid_crosses_the_threshold_on_the_boundary():
    app = opened(MIXED, "model=logistic&threshold=0.8")
    (w,), b = app.fit.model.coef_[0], app.fit.model.intercept_[0]
    xs, heights = curve(app, style(1).colour)
    assert heights == pytest.approx(1 / (1 + np.exp(-(w * xs + b))), abs=1e-4)
    assert app.traces()["threshold"]["y"] == [0.8, 0.8]
    assert float(*boundaries(app)) == pytest.approx((np.log(4) - b) / w, abs=1e-3)


@pytest.mark.parametrize("scaling", ["none", "z-score"])
def test_gaussians_are_in_the_users_units_and_weighted_by_the_priors(scaling):
    columns = {"x": [1, 2, 3, 4, 7, 11], "y": list("aaaabb")}
    app = opened(columns, f"model=gaussian-nb&prep.scaling={scaling}")
    top = 4 / 6 * norm.pdf(0, 0, 1.25**0.5)
    for code, gaussian in enumerate([(4 / 6, 2.5, 1.25**0.5), (2 / 6, 9, 2)]):
        xs, heights = curve(app, style(code).colour)
        assert heights == pytest.approx(gaussian[0] * norm.pdf(xs, *gaussian[1:]) / top, abs=1e-3)


def test_gaussian_naive_bayes_gives_the_worked_numbers():
    app = opened(APART, "model=gaussian-nb&probe=1.8")
    assert "−1.0989" in app.text
    assert "−152.30" in app.text
    assert boundaries(app) == ["6"]


def test_k_means_gives_the_worked_numbers():
    app = opened(POINTS, "model.n_clusters=2&panel=silhouette", "cluster")
    assert sorted(app.traces()["centroid"]["x"]) == [0.5, 10.5]
    assert "the mean, 0.8997" in app.text


def test_an_animation_moves_the_centroids_along_the_line():
    query = "model.n_clusters=2&model.init=placed&model.starts=0,1&panel=play"
    frames = opened(POINTS, query, "cluster").frames
    places = [frame["charts"]["main"]["over"][-1]["x"] for frame in frames]
    assert (places[0], places[-1]) == ([0, 1], [0.5, 10.5])


def test_a_trees_steps_and_the_neighbours_votes():
    assert boundaries(opened(MIXED, "model=tree")) == ["3.5", "4.5", "5.5"]
    xs, votes = curve(opened(MIXED, "model=knn&model.n_neighbors=3"), style(1).colour)
    assert np.interp([1, 3, 5, 8], xs, votes) == pytest.approx([0, 1 / 3, 2 / 3, 1], abs=1e-4)


def test_a_boundary_far_from_zero_is_labelled_between_the_classes():
    columns = {"x": 1_700_000_000 + np.array([0, 1, 4, 6]), "y": list("aabb")}
    assert boundaries(opened(columns, "model=tree")) == ["1700000002.5"]


def test_a_hard_margins_score_meets_its_edges_at_the_support_vectors():
    app = opened(APART, "model=svm&model.kernel=linear&model.C=100")
    xs, heights = curve(app, style(1).colour)
    axis = app.charts["main"]["layout"]["yaxis"]
    edges = [axis["tickvals"][axis["ticktext"].index(score)] for score in ("−1", "1")]
    assert np.interp([2, 10], xs, heights) == pytest.approx(edges, abs=1e-3)
    assert app.traces()["support vector"]["x"] == [2, 10]


@pytest.mark.parametrize("offset", [0, 500])
def test_the_lift_parts_a_class_in_the_middle(offset):
    columns = {"x": offset + np.arange(-3, 4), "y": list("aabbbaa")}
    app = opened(columns, "model=svm&panel=lift")
    lifted = app.traces("lift")
    assert lifted["a"]["y"] == [9, 4, 4, 9]
    assert lifted["cut"]["y"] == pytest.approx([2.5, 2.5], abs=0.01)
    assert "gets 100.0%" in app.text


def test_far_rows_tilt_a_straight_line_and_leave_the_sigmoid():
    app = opened(
        {"x": [1, 2, 3, 4, 5, 6], "y": list("aaabbb")}, "model=logistic&panel=straight-line"
    )
    drawn = app.traces("straight-line")["straight line"]
    slope, intercept = np.polyfit(range(1, 7), [0, 0, 0, 1, 1, 1], 1)
    assert drawn["y"] == pytest.approx(slope * np.array(drawn["x"]) + intercept, abs=1e-3)
    assert "at 2 of the 6 training rows" in app.text
    assert "straight line 0 1 sigmoid 0 0" in app.text


def test_dbscan_counts_the_rows_in_reach_and_keeps_a_rounded_scale_together():
    app = opened(POINTS, "model=dbscan&model.eps=1&model.min_samples=2", "cluster")
    assert np.interp([-0.5, 0.5, 5], *curve(app, INK)) == pytest.approx([0.5, 1, 0])
    rounded = {"x": np.repeat([*range(12), *range(20, 32)], 6)}
    assert opened(rounded, "model=dbscan", "cluster").scores["Clusters"] == "2"


def test_rows_are_drawn_and_erased_on_the_line():
    app = opened(MIXED).set("own.tool", "draw").point("draw", 2.5, 0.9)
    assert app.dataset.X[-1].tolist() == [2.5]
    assert len(app.point("erase", 8, -0.14).dataset) == 8


def test_compare_shows_where_two_models_differ_on_the_line():
    app = opened(MIXED, "model=tree&panel=share").press("Pin to compare")
    app.send({"set": {"m2": "logistic"}}).set("panel", "disagreement")
    assert "on 2 of the 8 rows" in app.text
    assert app.charts["compared-map"]["layout"]["yaxis"]["title"]["text"] == "Probability of “b”"
