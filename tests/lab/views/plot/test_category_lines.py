"""On Regress, a category gives colours and a line for each."""

import numpy as np
import pandas as pd
import pytest

from playground_core.lab.experiment.explain.equation import by_category, equation
from playground_core.lab.experiment.export import script
from tests.lab.app import App

TIPS = "/regress?data=tips&data.x=total_bill&data.y=smoker&model=linear"


def slopes(app):
    """The slope of each line on the plot, in the order of the categories."""
    lines = [trace for trace in app.charts["main"]["data"] if trace["mode"] == "lines"]
    return [np.polyfit(line["x"], line["y"], 1)[0] for line in lines]


def fitted_apart(app):
    """Each category's intercept and slope, by least squares on its own training rows."""
    X, y = app.dataset.values[app.dataset.train], app.fit.y_train
    bills, codes = X.T if app.dataset.features[0].is_number else X.T[::-1]
    return np.array([np.polyfit(bills[codes == at], y[codes == at], 1)[::-1] for at in (0, 1)])


def test_the_best_two_of_an_upload_are_a_number_and_its_lines():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(30, 5, (200, 3)).round(1), columns=["age", "bmi", "height"])
    table["smoker"] = rng.choice(["no", "yes"], 200)
    table["charges"] = (table.smoker == "yes") * 9 * table.bmi + rng.normal(0, 60, 200)
    app = App().upload("insurance.csv", table.to_csv(index=False)).set("set-up.target", "charges")
    app.press("Plot the best two")
    assert (app.field("data.x")["value"], app.field("data.y")["label"]) == ("bmi", "Colour")
    assert {"no", "yes", "test row"} == set(app.traces())
    assert app.charts["main"]["layout"]["yaxis"]["title"]["text"] == "charges"
    assert slopes(app)[0] == pytest.approx(slopes(app)[1], rel=1e-3)


@pytest.mark.parametrize(
    "settings", ["", "&prep.scaling=min-max", "&data.x=smoker&data.y=total_bill"]
)
def test_a_slope_each_is_a_regression_for_each_category(settings):
    app = App(TIPS + settings).set("prep.slopes", "own")
    wanted = fitted_apart(app)
    assert slopes(app) == pytest.approx(wanted[:, 1], rel=1e-3)
    lines = by_category(app.fit, equation(app.fit))
    assert np.vstack([line.weights for line in lines.values()]) == pytest.approx(wanted)
    assert f"Yes: tip = {lines['Yes'].text()}" in app.text


def test_why_explains_a_row_on_its_own_line():
    app = App(f"{TIPS}&prep.slopes=own").send({"action": "probe-row", "row": 0})
    assert f"{fitted_apart(app)[0] @ [1, 16.99]:.4g}" in app.text


@pytest.mark.parametrize("library", [script.OURS, script.SKLEARN])
@pytest.mark.parametrize("model", ["linear", "ridge"])
def test_the_script_fits_the_same_slopes(library, model, tmp_path, monkeypatch):
    app = App(f"{TIPS}&data.y=day&model={model}&prep.slopes=own&panel=share")
    monkeypatch.chdir(tmp_path)
    (tmp_path / script.DATA_FILE).write_text(app.download("Data as CSV"), "utf-8")
    exec(app.set("own.library", library).download("Python script"), found := {})
    assert found["model"].predict(found["X"]) == pytest.approx(app.fit.responses)


@pytest.mark.parametrize(
    "settings", ["data.y=size", "data.extra=size", "model=knn", "prep.degree=2"]
)
def test_slopes_are_offered_only_where_they_apply(settings):
    assert App(TIPS).field("prep.slopes")
    assert "prep.slopes" not in {field.get("key") for field in App(f"{TIPS}&{settings}").fields}


def test_the_lines_hide_with_the_boundary_and_an_old_link_keeps_its_surface():
    assert slopes(App(f"{TIPS}&hide=boundary")) == []
    assert App(f"{TIPS}&v=2").charts["main"]["layout"]["yaxis"]["title"]["text"] == "smoker"
