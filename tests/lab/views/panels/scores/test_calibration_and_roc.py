import numpy as np
import pytest
from scipy import stats
from sklearn import calibration, metrics

from tests.lab.app import App

CALIBRATION = "panel=threshold&view.chart=calibration"


def evaluating(table):
    app = App("/data?task=classify&data=draw&view.data=type").paste(0, 0, table)
    return app.send({"set": {"view.data": "answers", "view.chart": "calibration"}})


@pytest.mark.parametrize("written", ["0.{}", "{}0%"])
def test_the_worked_example_can_be_pasted(written):
    rows = zip("001011", "123789", strict=True)
    app = evaluating("truth\tp\n" + "\n".join(f"{y}\t{written.format(p)}" for y, p in rows))
    assert app.scores["Brier score"] == "0.18"
    assert "0 to 0.5 3 0.2 0.3333 0.5 to 1 3 0.8 0.6667" in app.text
    curve = app.charts["calibration"]["data"][1]
    wilson = stats.binomtest(1, 3).proportion_ci(method="wilson")
    bars = curve["error_y"]["arrayminus"][0], curve["error_y"]["array"][0]
    assert bars == pytest.approx((1 / 3 - wilson.low, wilson.high - 1 / 3), abs=1e-4)


def test_what_is_no_probability_has_no_calibration_curve():
    assert "from 0 to 1" in evaluating("truth\tscore\n0\t-2.5\n1\t1.5\n0\t0.5\n1\t3").text
    app = App(f"/classify?model=svm&{CALIBRATION}")
    assert "gives no probabilities" in app.text
    assert "roc" in app.set("view.chart", "roc").charts
    assert "view.chart" not in [field.get("key") for field in app.fields]


@pytest.mark.parametrize("data", ["data=moons&positive=A", "data=iris&positive=versicolor"])
def test_a_models_curve_is_scikit_learns_on_the_test_rows(data):
    app = App(f"/classify?{data}&model=logistic&{CALIBRATION}&view.bins=6&view.binning=quantile")
    dataset, positive = app.dataset, app.field("positive")["value"]
    truth = dataset.y[dataset.test] == positive
    proba = app.fit.pipeline.predict_proba(dataset.X[dataset.test])
    own = proba[:, list(app.fit.labels).index(positive)]
    curve = app.charts["calibration"]["data"][1]
    expected = calibration.calibration_curve(truth, own, n_bins=6, strategy="quantile")
    np.testing.assert_allclose([curve["y"], curve["x"]], expected, atol=1e-4)
    brier = metrics.brier_score_loss(truth, own)
    assert float(app.scores["Brier score"]) == pytest.approx(brier, rel=1e-3)


@pytest.mark.parametrize("data", ["data=moons&positive=A", "data=iris&positive=versicolor"])
def test_compared_curves_have_the_areas_that_scikit_learn_gives(data):
    app = App(f"/compare?{data}&m1=logistic&m2=svm&m3=multinomial-nb&panel=roc")
    curves = [trace for trace in app.charts["roc"]["data"][1:] if trace["mode"] == "lines"]
    for model, curve in zip(("logistic", "svm"), curves, strict=False):
        own = App(f"/classify?{data}&model={model}")
        rows, at = own.dataset.test, list(own.fit.labels).index(app.query["positive"])
        truth = own.dataset.y[rows] == app.query["positive"]
        scores = own.fit.ranking(own.fit.responses[rows], at)
        area = metrics.roc_auc_score(truth, scores)
        assert metrics.auc(curve["x"], curve["y"]) == pytest.approx(area, abs=1e-4)
        assert f"{area:.3f} {metrics.average_precision_score(truth, scores):.3f}" in app.text
    is_refused = "moons" in data  # Its features are not counts.
    assert ("has no curve" in app.alerts, len(curves)) == (is_refused, 2 if is_refused else 3)


def test_only_classifiers_are_compared_by_roc_curves():
    app = App("/compare?task=regress&panel=roc")
    assert app.field("panel")["value"] == "models"
    assert "roc" not in dict(app.field("panel")["options"])
