import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

from playground_core.base import clone
from playground_core.cluster import KMeans
from playground_core.naive_bayes import GaussianNB, MultinomialNB
from playground_core.neighbors import KNeighborsClassifier, KNeighborsRegressor
from playground_core.numerics.surface import decision_surface
from playground_core.preprocessing import (
    CountVectorizer,
    MinMaxScaler,
    Pipeline,
    PolynomialFeatures,
    StandardScaler,
    make_pipeline,
)
from tests.core.neighbors.support import assert_same_surface, blobs, grid_over

X, y = blobs()
X = X * [1, 1e4] + [1.7e9, 0]


def test_a_pipeline_does_what_its_steps_do_by_hand():
    pipeline = make_pipeline(StandardScaler(), KNeighborsClassifier()).fit(X[:100], y[:100])
    scaled = StandardScaler().fit(X[:100]).transform(X)
    by_hand = KNeighborsClassifier().fit(scaled[:100], y[:100])
    restored = pickle.loads(pickle.dumps(pipeline))
    assert_allclose(restored.predict_proba(X), by_hand.predict_proba(scaled))
    assert pipeline.score(X, y) == by_hand.score(scaled, y)
    assert_allclose(pipeline[:-1].transform(X), scaled)
    assert (pipeline.n_features_in_, pipeline.classes_.tolist()) == (2, [0, 1, 2])


def test_only_the_last_steps_methods_are_offered():
    pipeline = make_pipeline(StandardScaler(), KNeighborsRegressor())
    assert hasattr(pipeline, "predict")
    for name in ("predict_proba", "decision_function", "transform", "fit_transform", "fit_predict"):
        assert not hasattr(pipeline, name)


def test_inner_parameters_and_whole_steps_can_be_set_on_a_clone():
    pipeline = Pipeline([("scale", StandardScaler()), ("model", GaussianNB())])
    changed = clone(pipeline).set_params(model__n_neighbors=3, model=KNeighborsClassifier())
    assert changed.get_params()["model__n_neighbors"] == 3
    assert isinstance(pipeline.named_steps["model"], GaussianNB)
    with pytest.raises(ValueError, match="'modle'"):
        pipeline.set_params(modle__priors=None)


def test_text_goes_straight_through():
    pipeline = make_pipeline(CountVectorizer(), MultinomialNB())
    assert pipeline.fit(["win cash", "see you"], ["spam", "ham"]).predict(["cash"]) == ["spam"]


def test_the_last_steps_notes_are_the_pipelines():
    pipeline = make_pipeline(StandardScaler(), KMeans(3)).fit(np.c_[[2, 2, 2, 9, 9]])
    assert "2 distinct points" in pipeline.notes_[0]


@pytest.mark.parametrize(
    "steps",
    [[], [GaussianNB()], [("a", GaussianNB()), ("b", GaussianNB())], [("a", MinMaxScaler())] * 2],
)
def test_malformed_steps_are_refused(steps):
    with pytest.raises(ValueError, match=r"[Ss]tep"):
        Pipeline(steps).fit(X, y)


@pytest.mark.parametrize(
    "front", [[], [StandardScaler(), MinMaxScaler()], [StandardScaler(), PolynomialFeatures()]]
)
def test_the_surface_equals_the_plain_prediction(front):
    assert_same_surface(make_pipeline(*front, KNeighborsClassifier()).fit(X, y), *grid_over(X))


def test_scalers_keep_the_models_fast_path(monkeypatch):
    pipeline = make_pipeline(StandardScaler(), GaussianNB()).fit(X, y)
    monkeypatch.setattr(GaussianNB, "predict_proba", lambda *_: pytest.fail("asked point by point"))
    assert decision_surface(pipeline, [0, 1, 2], [0, 1]).shape == (2, 3, 3)
