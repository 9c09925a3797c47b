"""With more than two features, the main plot shows the whole model."""

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA

from playground_core import Experiment
from playground_core.lab.catalogue import ENTRIES
from playground_core.lab.lessons import all_lessons
from tests.lab.app import App

PENGUINS = "data=penguins&data.extra=bill_depth_mm,bill_length_mm,island"
LOANS = "/classify?data=loans&model=logistic"


def drawn(app, chart="main"):
    """Each row's place on the plot, in the dataset's order."""
    traces = [trace for trace in app.charts[chart]["data"] if "customdata" in trace]
    found = {
        details[0]: (x, y)
        for trace in traces
        for details, x, y in zip(trace["customdata"], trace["x"], trace["y"], strict=True)
    }
    return np.array([found[row + 1] for row in app.dataset.rows])


def titles(app, chart="main"):
    layout = app.charts[chart]["layout"]
    return layout["xaxis"]["title"]["text"], layout["yaxis"]["title"]["text"]


def keys(app):
    return {field.get("key") for field in app.fields}


def sales(n_rows=120):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(n_rows, 3)).round(3), columns=["a", "b", "c"])
    table["sales"] = (table.a + np.cumsum(rng.normal(size=n_rows))).round(3)
    table.insert(0, "date", pd.date_range("2024-01-01", periods=n_rows))
    return table.to_csv(index=False)


def uploaded(content, target):
    app = App().upload("table.csv", content).set("set-up.target", target)
    return app.open(f"/{app.state.task}")


def test_a_regression_plots_predicted_against_actual_on_one_scale():
    app = App(f"/regress?{PENGUINS}")
    predicted = app.fit.pipeline.predict(app.dataset.X)
    assert drawn(app) == pytest.approx(np.column_stack([app.dataset.y, predicted]), abs=0.1)
    layout, diagonal = app.charts["main"]["layout"], app.traces()["perfect prediction"]
    assert layout["xaxis"]["range"] == layout["yaxis"]["range"]
    assert diagonal["x"] == diagonal["y"]
    assert len(app.traces()["test row"]["x"]) == len(app.dataset.test)


@pytest.mark.parametrize("positive", ["no", "yes"])
def test_two_classes_are_placed_by_the_positive_ones_probability(positive):
    app = App(f"{LOANS}&positive={positive}&threshold=0.3")
    at = list(app.fit.labels).index(positive)
    xs, ys = drawn(app).T
    assert xs == pytest.approx(app.fit.pipeline.predict_proba(app.dataset.X)[:, at], abs=1e-4)
    assert np.rint(ys).tolist() == app.dataset.truth.tolist()
    assert app.traces()["threshold"]["x"] == [0.3, 0.3]
    n_wrong = np.sum((xs > 0.3) != (app.dataset.y == positive))
    assert len(app.traces()["mistake"]["x"]) - 1 == n_wrong


def test_several_classes_are_placed_by_their_own_probability():
    app = App(f"/classify?{PENGUINS}&model=logistic")
    chances = app.fit.pipeline.predict_proba(app.dataset.X)
    own = chances[np.arange(len(chances)), app.dataset.truth]
    assert drawn(app)[:, 0] == pytest.approx(own, abs=1e-4)


def test_clusters_are_mapped_in_the_models_own_units():
    app = App(f"/cluster?{PENGUINS}")
    pca = PCA(2).fit(app.fit.X_train)
    assert abs(drawn(app)) == pytest.approx(abs(pca.transform(app.fit.X_train)), abs=1e-3)
    assert titles(app)[0] == f"PC1 ({pca.explained_variance_ratio_[0]:.1%} of the variance)"


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: f"{entry.task}-{entry.id}")
def test_every_model_draws_every_row_and_a_click_stars_it(entry):
    app = App(f"/{entry.task}?{PENGUINS}&model={entry.id}&model.n_estimators=3&model.max_iter=3")
    places = drawn(app)
    assert np.isfinite(places).all()
    app.send({"action": "probe-row", "row": int(app.dataset.rows[40])})
    star = app.charts["main"]["data"][-1]
    assert [*star["x"], *star["y"]] == pytest.approx(places[40], rel=1e-3, abs=1e-3)
    assert f"This is row {app.dataset.rows[40] + 1}" in app.text


def test_the_slice_and_its_controls_are_one_click_away():
    app, of_the_slice = App(LOANS), {"data.x", "data.y", "hold:purpose", "own.tool"}
    assert not keys(app) & of_the_slice
    assert "slice" not in app.text
    assert keys(app.set("view.plot", "slice")) >= of_the_slice
    assert App(app.link).charts["main"]["layout"]["title"]["text"].startswith("A slice, at")


@pytest.mark.parametrize(
    "link",
    [f"{LOANS}&v=1", f"{LOANS}&v=2", "/classify?data.noise_columns=2&view.plot=whole"],
)
def test_old_links_and_generated_data_keep_their_slice(link):
    assert "this is a slice" in App(link).text


def test_a_lesson_keeps_its_slice():
    recipe = all_lessons()["id3"].recipe(1)
    assert "this is a slice" in App(f"/classify?lesson={recipe['lesson']}").text


def test_a_clicked_row_of_a_file_travels_by_its_number():
    app = uploaded(sales(), "sales").send({"action": "probe-row", "row": 7})
    assert app.query["probe"] == "@row8,@row8"
    assert "This is row 8, a training row." in app.text


@pytest.mark.parametrize("missing", ["keep", "fill"])
def test_a_row_with_missing_values_can_be_explained(missing):
    app = App(f"/classify?{PENGUINS}&model=logistic&data.gaps={missing}")
    row = int(app.dataset.rows[np.isnan(app.dataset.values).any(axis=1)][0])
    assert f"This is row {row + 1}" in app.send({"action": "probe-row", "row": row}).text


def test_a_time_series_gets_its_errors_over_time():
    app = uploaded(sales(), "sales").set("view.plot", "time")
    residuals = app.dataset.y - app.fit.pipeline.predict(app.dataset.X)
    assert drawn(app)[:, 1] == pytest.approx(residuals, abs=1e-3)
    assert (np.diff(drawn(app)[:, 0]) == 1).all()
    assert "time" not in dict(App(LOANS).field("view.plot")["options"])


@pytest.mark.parametrize("hidden", ["hide=boundary", "hide=why", "panel=practice"])
def test_it_is_not_shown_while_predictions_are_hidden(hidden):
    app = App(f"{LOANS}&view.plot=whole&{hidden}")
    assert "probability" not in titles(app)[0]
    assert "view.plot" not in keys(app)


def test_panels_ring_their_rows_or_lead_to_the_slice():
    app = App(f"{LOANS}&panel=folds")
    rings = app.traces()["held out in fold 1"]
    assert rings["x"] == pytest.approx(drawn(app)[app.dataset.folds()[0].test, 0], abs=1e-4)
    app.set("model", "svm").set("panel", "margin").press("Show the slice")
    assert "margin" in app.traces()


def test_an_animation_moves_the_rows_to_where_the_fit_has_them():
    app = App(f"{LOANS}&panel=play")
    first, last = ([t["x"] for t in app.frames[at]["charts"]["main"]["under"]] for at in (0, -1))
    assert first != last
    assert last == [trace["x"] for trace in app.charts["main"]["data"]]


def test_compare_and_the_notebook_agree_with_the_page():
    app, compared = App(LOANS), App("/compare?data=loans&m1=logistic")
    assert drawn(compared, "compared-m1") == pytest.approx(drawn(app))
    assert Experiment.from_link(app.link).figure().layout.xaxis.title.text == titles(app)[0]
    on_a_slice = compared.set("view.plot", "slice"), app.set("view.plot", "slice")
    assert titles(on_a_slice[0], "compared-m1") == titles(on_a_slice[1])
