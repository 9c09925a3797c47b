"""The truth on generated data: on the plot, and as the parts of a regressor's error."""

import re

import numpy as np
import pytest

from playground_core.datasets import make_curve
from tests.lab.app import App


def parts(app):
    names = "Bias²", "Variance", "Noise", "Sum: expected MSE"
    return [float(app.scores[name].replace("−", "-")) for name in names]


def test_it_is_drawn_only_on_request_and_can_be_kept_in_a_link():
    app = App("/classify?data=gaussians&data.n_samples=40")
    assert "Bayes boundary" not in app.traces()
    edge = app.set("panel", "truth").traces()["Bayes boundary"]
    assert app.scores["Bayes error"] == "9.3%"
    # Half way between two equal Gaussians, and at a right angle to the line that joins them.
    points = np.array([edge["x"], edge["y"]], float).T[:-1]
    assert points @ [np.cos(1.2 * np.pi), np.sin(1.2 * np.pi)] == pytest.approx(0, abs=1e-3)
    assert "Bayes boundary" not in app.set("panel", "confusion").traces()
    app.set("panel", "truth").set("view.truth", "true").set("panel", "confusion")
    assert "Bayes boundary" in App(app.link).traces()
    assert "Bayes boundary" not in App(app.link + "&hide=boundary").traces()
    assert "Bayes boundary" not in app.set("data", "iris").traces()
    assert "truth" not in str(app.fields).replace("view.truth", "")


def test_on_one_feature_the_true_probability_lies_beside_the_sigmoid():
    traces = App("/classify?data=exams&panel=truth").traces()
    slope, intercept = 1 / 0.7 - 1 / 2, -4 * np.log(2 / 0.7)
    assert traces["Bayes boundary"]["x"][0] == pytest.approx(-intercept / slope, abs=1e-4)
    xs, chances = (np.array(traces["true probability"][axis]) for axis in "xy")
    assert chances == pytest.approx(1 / (1 + np.exp(-slope * xs - intercept)), abs=1e-3)


def test_a_slice_of_the_loans_follows_the_fixed_categories_and_needs_their_columns():
    app = App("/classify?data=loans&data.n_samples=40&panel=truth&slice=credit+history,good")
    app.press("Show the slice")
    heights = np.array(app.traces()["Bayes boundary"]["y"], float)[:-1]
    assert heights == pytest.approx(45, abs=0.5)
    assert app.scores["Bayes error"] == "5.0%"
    assert "use those features" in app.set("data.extra", []).text
    assert "Bayes boundary" not in app.traces()


def test_it_is_not_drawn_over_principal_components():
    app = App("/classify?data=moons&data.n_samples=40&data.components=2&panel=truth")
    assert "truth" not in list(app.panels())
    assert "Bayes boundary" not in app.traces()


def test_a_line_on_a_line_has_no_bias_and_the_textbooks_variance():
    app = App("/regress?data=line&model=linear&panel=truth")
    bias, variance, noise, _ = parts(app)
    assert noise == 0.25
    assert variance == pytest.approx(0.25 * 2 / 42, rel=0.3)
    assert bias < variance / 10
    assert "so small, beside the variance" in app.text
    drawn = app.traces()["true function"]
    assert drawn["y"] == pytest.approx(1 + 0.8 * np.array(drawn["x"]), abs=1e-3)


@pytest.mark.parametrize("degree", [1, 3])
def test_the_three_parts_add_up_to_the_error_on_new_samples(degree):
    app = App(f"/regress?data=sine&model=linear&prep.degree={degree}&panel=truth")
    *three, total = parts(app)
    X, y = make_curve(20_000, shape="sine", noise=0.5, random_state=1)
    samples = (make_curve(42, shape="sine", noise=0.5, random_state=2 + at) for at in range(150))
    errors = [
        np.mean((np.polyval(np.polyfit(xs[:, 0], ys, degree), X[:, 0]) - y) ** 2)
        for xs, ys in samples
    ]
    assert sum(three) == pytest.approx(total, rel=0.01)
    assert total == pytest.approx(np.mean(errors), rel=0.06)
    assert total == pytest.approx(float(re.search(r"error of ([\d.]+) ±", app.text)[1]), rel=0.05)


def test_one_neighbour_varies_by_the_noise_and_many_are_biased():
    link = "/regress?data=sine&model=knn&panel=truth&data.n_samples=200&model.n_neighbors="
    (low_bias, variance, noise, _), (bias, low_variance, _, _) = (
        parts(App(link + k)) for k in ("1", "60")
    )
    assert variance == pytest.approx(noise, rel=0.15)
    assert bias > 20 * low_bias
    assert low_variance < variance / 5


def test_with_drawn_rows_the_curve_stays_and_the_parts_are_not_offered():
    app = App("/regress?data=sine&panel=truth").point("draw", 0, 3)
    assert "true function" in app.traces()
    assert "Bias²" not in app.scores
    assert "rows that you drew" in app.text


@pytest.mark.parametrize(
    ("task", "label"), [("classify", "Bayes boundary"), ("regress", "True function")]
)
def test_the_panel_is_named_for_its_task_in_a_row_of_segments(task, label):
    (views,) = [field for field in App(f"/{task}?panel=truth").fields if field["label"] == "View"]
    assert views["kind"] == "segments"
    assert ["truth", label] in views["options"]
