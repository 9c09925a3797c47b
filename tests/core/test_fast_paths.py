"""The app must reach the quick surfaces that the benchmark times."""

import numpy as np
import pytest

from playground_core.lab.catalogue import ENTRIES
from playground_core.lab.experiment.fit.fitting import uses_scaling
from playground_core.lab.experiment.fit.scene import GRID, Scene
from playground_core.linear import LinearRegression
from playground_core.numerics import surface
from tests.experiments import RELEASED, for_entries, offered, run, scene_of

PLAIN = surface.fast_surface.dispatch(object)
QUICK = [entry for entry in ENTRIES if surface.fast_surface.dispatch(entry.estimator) is not PLAIN]


def refuse(*arguments):
    raise AssertionError("The model was asked about each grid point.")


def test_of_the_released_models_only_these_are_asked_point_by_point():
    assert {entry.estimator.__name__ for entry in RELEASED if entry not in QUICK} == {
        "BernoulliNB",
        "CategoricalNB",
        "GaussianMixture",
        "MLPClassifier",
        "MLPRegressor",
        "MultinomialNB",
        "Perceptron",
        "QuadraticDiscriminantAnalysis",
    }


@pytest.mark.parametrize("scaling", ["z-score", "min-max", "robust"])
@for_entries(QUICK)
def test_the_app_takes_the_fast_surface_scaled_and_with_three_classes(entry, scaling, monkeypatch):
    data = {} if entry.task == "regress" else {"data": "blobs", "data.centers": 3}
    recipe, fit = run(entry, offered(entry, data | {"prep.scaling": scaling}))
    assert (fit.scaler is not None) == uses_scaling(recipe)
    assert entry.task != "classify" or len(fit.model.classes_) == 3
    scene = scene_of(fit.dataset)
    xs, ys = scene.grid(fit)
    assert len(xs) == len(ys) == GRID
    expected = scene.over_grid(fit.respond, fit, xs[::9], ys[::7])

    monkeypatch.setattr(Scene, "over_grid", refuse)
    monkeypatch.setattr(surface, "response", refuse)
    np.testing.assert_allclose(scene.answers(fit, xs, ys)[::7, ::9], expected, atol=1e-9)


@pytest.mark.parametrize(
    "lines", [[], [np.nan], [0, np.nan, 1], [0, np.inf], [-1e200, 0], [[0, 1], [2, 3]]], ids=str
)
def test_bad_grid_lines_are_refused(lines):
    model = LinearRegression().fit([[0, 0], [1, 0], [0, 1]], [0, 1, 2])
    with pytest.raises(ValueError, match="ys"):
        surface.decision_surface(model, np.arange(3.0), np.array(lines, dtype=float))
