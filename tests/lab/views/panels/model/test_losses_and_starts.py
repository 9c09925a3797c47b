import re

import numpy as np
import pytest
from sklearn import metrics

from playground_core.formatting import show
from tests.lab.app import App


def mean_loss(app):
    return float(re.search(r"training rows is (\S+),", app.text)[1])


def test_the_five_losses_at_a_margin_of_minus_one():
    app = App("/classify?model=logistic&panel=losses")
    assert "else 0 1 hinge max(0, 1 − m) 2 log ln(1 + exp(−m)) 1.313 " in app.text
    assert "exp(−m) 2.718 squared (1 − m)² 4" in app.text
    assert "else 0 0 hinge max(0, 1 − m) 0.5 " in app.set("view.margin", "0.5").text


@pytest.mark.parametrize("model", ["logistic", "boosting", "mlp", "svm"])
def test_the_rows_lie_on_the_models_own_loss(model):
    app = App(f"/classify?model={model}&data.n_samples=60&panel=losses&positive=A")
    fit = app.fit
    loss = metrics.hinge_loss if model == "svm" else metrics.log_loss
    expected = loss(fit.y_train, fit.responses[app.dataset.train])
    assert mean_loss(app) == pytest.approx(expected, rel=1e-3)
    marked = app.traces("margin-losses")["training rows"]["y"]
    assert np.mean(marked) == pytest.approx(expected, abs=0.003)


def test_adaboosts_loss_is_the_product_of_its_normalisers():
    app = App("/classify?model=adaboost&model.n_estimators=8&model.learning_rate=1&panel=losses")
    errors = app.fit.model.estimator_errors_
    assert mean_loss(app) == pytest.approx(np.prod(2 * np.sqrt(errors * (1 - errors))), rel=1e-3)


@pytest.mark.parametrize(
    "link", ["/classify?model=knn", "/classify?data=iris&model=svm", "/regress?model=boosting"]
)
def test_losses_need_two_classes_and_a_model_that_lowers_one(link):
    assert "margin-losses" not in App(f"{link}&panel=losses").charts


def test_each_dot_is_the_fit_that_its_seed_gives():
    app = App("/cluster?data=blobs&model.n_clusters=5&panel=starts")
    _, random, careful = (trace["y"] for trace in app.charts["starts"]["data"])
    assert np.mean(careful) < np.mean(random)
    assert app.press("Plot the worst run").scores["Inertia"] == show(max(random + careful))
    app.send({"set": {"model.init": "k-means++", "model.random_state": "7"}})
    assert app.fit.model.inertia_ == pytest.approx(careful[7], abs=0.01)
