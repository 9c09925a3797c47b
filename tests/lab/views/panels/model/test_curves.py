import numpy as np
import pytest

from playground_core.lab.catalogue import models_for
from playground_core.lab.experiment.fit.scene import positions
from tests.experiments import run
from tests.lab.app import App, with_table


def test_a_student_gets_the_worked_basis_on_screen():
    settings = {"model": "splines", "model.n_knots": "3", "panel": "why", "probe": "0.5"}
    app = with_table("regress", "x\ty\n0\t1\n1\t3\n2\t2\n", **settings)
    for line in "degree 3) = (1 − 0.5) / (1 − (−2)) × 0.125 = 0.02083", "2 0.4792", "3 0.4792":
        assert line in app.text
    assert "1 0.75 " in app.set("model.degree", "1").set("place:0", "0.25").text


def test_a_student_gets_the_worked_posterior_on_screen():
    app = with_table("regress", "x\ty\n0\t1\n1\t2\n", model="gp")
    app.press("Set the prior to mean 0, variance 1")
    app.send(
        {"set": {"model.length_scale": "1", "model.alpha": "0", "panel": "why", "probe": "0.5"}}
    )
    assert "is 1.648, where the function has a standard deviation of 0.1745" in app.text


def test_the_weighted_basis_adds_up_to_the_curve_on_knots_in_the_users_units():
    app = App("/regress?data=sine&model=splines&prep.scaling=z-score")
    chart, x = app.charts["basis"], app.dataset.X[app.dataset.train, 0]
    *parts, whole = (np.array(trace["y"]) for trace in chart["data"])
    assert len(parts) == 7
    assert sum(parts) == pytest.approx(whole, abs=1e-3)
    predicted = app.fit.respond(np.c_[chart["data"][-1]["x"]])
    assert whole + app.fit.model.intercept_ == pytest.approx(predicted, abs=1e-3)
    assert app.fit.model.intercept_ == pytest.approx(app.fit.y_train.mean())
    knots = np.linspace(x.min(), x.max(), 5)
    assert [shape["x0"] for shape in chart["layout"]["shapes"]] == pytest.approx(knots)
    assert app.traces()["knot"]["x"][::3] == pytest.approx(knots, abs=1e-4)


def test_each_feature_has_a_curve_and_the_strongest_comes_first():
    app = App("/regress?data=tips&data.x=day&data.extra=total_bill,size&model=splines")
    titles = [app.charts[f"curve-{at}"]["layout"]["xaxis"]["title"]["text"] for at in range(3)]
    assert (titles[0], set(titles)) == ("total_bill", {"total_bill", "size", "day"})
    assert len(app.set("view.column", "day").charts["basis"]["data"][0]["y"]) == 4


def test_the_panel_counts_the_rows_in_the_band_that_is_drawn():
    app = App("/regress?data=sine&data.n_samples=200&model=gp&prep.scaling=z-score")
    edges = app.traces()["95% for a new row"]
    xs, ys = (np.array(edges[axis], dtype=float).reshape(2, -1)[:, :-1] for axis in "xy")
    x, y = positions(app.dataset)[app.dataset.test].T
    inside = (np.interp(x, xs[0], ys[0]) < y) & (y < np.interp(x, xs[1], ys[1]))
    assert f"holds {inside.sum()} of the 60 test rows" in app.text
    assert not app.alerts
    assert "too narrow" in app.set("model.length_scale", "1").set("model.alpha", "0.01").alerts


@pytest.mark.parametrize("model", ["splines", "gp"])
def test_far_from_the_data_the_prediction_stays_in_the_targets_range(model):
    _, fit = run(models_for("regress")[model], {"data": "cubic"})
    assert np.abs(fit.respond(np.array([[-1e6], [1e6]]))).max() < np.abs(fit.y_train).max() + 1
