"""What every public estimator promises."""

import inspect
import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn import base, model_selection, pipeline, preprocessing
from sklearn.utils import all_estimators
from sklearn.utils.estimator_checks import check_estimator

import playground_core as core
from playground_core import preprocessing as our_preprocessing
from playground_core.base import Classifier, Clusterer, Estimator, Regressor
from playground_core.lab.catalogue import ENTRIES
from playground_core.model_selection import GridSearchCV
from playground_core.preprocessing import StandardScaler, make_pipeline


def classes_in(module):
    members = (getattr(module, name) for name in module.__all__)
    return [kind for kind in members if inspect.isclass(kind) and issubclass(kind, Estimator)]


def for_kinds(kinds):
    return pytest.mark.parametrize("kind", kinds, ids=lambda kind: kind.__name__)


MODELS = [kind for kind in classes_in(core) if hasattr(kind, "predict")]
SUPERVISED = [kind for kind in MODELS if not issubclass(kind, Clusterer)]
TRANSFORMERS = [kind for kind in classes_in(our_preprocessing) if kind.__name__ != "Pipeline"]
TRANSFORMERS += [kind for kind in classes_in(core) if kind not in MODELS]
TAKE_MISSING = {entry.estimator for entry in ENTRIES if entry.inputs.takes_missing}
THEIRS = dict(all_estimators())
X = np.random.default_rng(0).integers(0, 9, (30, 2)).astype(float)
TARGET = X @ [1, 0.5]


def target_for(kind):
    return TARGET if issubclass(kind, Regressor) else np.digitize(TARGET, [4, 8])


def made(kind):
    quick = {"random_state": 0, "n_estimators": 10}
    quick |= {"hidden_layer_sizes": (10,), "learning_rate_init": 0.1}
    return kind(**{name: value for name, value in quick.items() if name in kind().get_params()})


def failed_checks(estimator):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)
        results = check_estimator(estimator, on_fail=None)
    assert results
    return {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"}


def test_the_catalogue_offers_every_model():
    assert {entry.estimator for entry in ENTRIES} == set(MODELS)


@for_kinds(MODELS + [kind for kind in TRANSFORMERS if "Vectorizer" not in kind.__name__])
def test_passes_scikit_learns_checks(kind):
    assert failed_checks(made(kind)) == {}


def test_grid_search_passes_scikit_learns_checks():
    search = GridSearchCV(core.GaussianNB(), {"shared_variance": [False, True]}, cv=2)
    assert failed_checks(search) == {}


def test_pipeline_fails_only_for_fitting_in_place_as_scikit_learns_does():
    in_place = {"check_estimators_overwrite_params", "check_dont_overwrite_parameters"}
    ours = failed_checks(make_pipeline(StandardScaler(), core.Ridge()))
    theirs = failed_checks(pipeline.make_pipeline(StandardScaler(), core.Ridge()))
    assert "check_estimators_overwrite_params" in ours
    assert ours.keys() <= theirs.keys() & in_place


@for_kinds([kind for kind in MODELS + TRANSFORMERS if kind.__name__ in THEIRS])
def test_a_shared_parameter_has_scikit_learns_default(kind):
    ours, theirs = kind().get_params(), THEIRS[kind.__name__]().get_params()
    different = {name for name in ours.keys() & theirs.keys() if ours[name] != theirs[name]}
    assert different == ({"penalty", "solver"} if kind is core.LogisticRegression else set())


@for_kinds(MODELS)
def test_works_inside_scikit_learns_tools(kind):
    y, model = target_for(kind), base.clone(made(kind))
    steps = pipeline.Pipeline([("scale", preprocessing.MinMaxScaler(clip=True)), ("model", model)])
    grid = {f"model__{name}": [value] for name, value in model.get_params().items()}
    scoring = "adjusted_rand_score" if issubclass(kind, Clusterer) else None
    search = model_selection.GridSearchCV(steps, grid, scoring=scoring, cv=2, error_score="raise")
    scaled = preprocessing.MinMaxScaler(clip=True).fit_transform(X)
    np.testing.assert_array_equal(search.fit(X, y).predict(X), model.fit(scaled, y).predict(scaled))
    assert np.isfinite(search.best_score_)


@for_kinds(MODELS)
def test_lists_arrays_frames_and_pickles_give_one_answer(kind):
    y, frame = target_for(kind), pd.DataFrame(X, columns=["a", "b"], index=range(30, 0, -1))
    frozen = X.copy()
    frozen.flags.writeable = False
    model = made(kind)
    assert model.fit(frozen, y) is model
    for answers in (
        made(kind).fit(X.tolist(), y.tolist()).predict(X.tolist()),
        made(kind).fit(frame, pd.Series(y)).predict(frame),
        pickle.loads(pickle.dumps(model)).predict(X),
    ):
        np.testing.assert_allclose(answers, model.predict(frozen), rtol=1e-9, atol=1e-9)
    if hasattr(model, "n_iter_") or "max_iter" in model.get_params():
        assert model.converged_ in (True, False)


@for_kinds([kind for kind in MODELS if issubclass(kind, Classifier)])
@pytest.mark.parametrize("labels", [[-1, 7, 40], ["$5 to $9", "<=50K", "a\\"]])
def test_takes_any_labels(kind, labels):
    codes = target_for(kind)
    model = made(kind).fit(X, np.array(labels)[codes].tolist())
    assert model.classes_.tolist() == labels
    assert model.predict(X).tolist() == [labels[at] for at in made(kind).fit(X, codes).predict(X)]


@for_kinds(MODELS)
def test_bad_rows_are_refused_with_the_cause(kind):
    y = target_for(kind)
    with pytest.raises(ValueError, match="not fitted"):
        made(kind).predict(X)
    model = made(kind).fit(X, y)
    for last, cause in ([1, np.nan], "NaN"), ([np.inf, 1], "infinity"), ([1], "differ in length"):
        rows = [*X[:-1].tolist(), last]
        if cause == "NaN" and kind in TAKE_MISSING:
            assert np.isfinite(made(kind).fit(rows, y).predict_proba(rows)).all()
            continue
        with pytest.raises(ValueError, match=cause):
            made(kind).fit(rows, y)
        with pytest.raises(ValueError, match=cause):
            model.predict(rows)
    with pytest.raises(ValueError, match="expecting 2 features"):
        model.predict(X[:, :1])


@for_kinds(SUPERVISED)
def test_a_target_of_another_length_is_refused(kind):
    with pytest.raises(ValueError, match="numbers of rows differ"):
        made(kind).fit(X, target_for(kind)[1:])


@for_kinds(MODELS + TRANSFORMERS)
def test_a_bad_parameter_is_stored_and_then_refused_by_name(kind):
    rows = ["some words"] if "Vectorizer" in kind.__name__ else X
    params = kind().get_params()
    # A single tree uses its seed only to hold rows out.
    seeded = {"validation_fraction": 0.3} if "validation_fraction" in params else {}
    for name in params:
        model = made(kind).set_params(**seeded | {name: "nonsense"})
        with pytest.raises(ValueError, match=name):
            model.fit(rows, target_for(kind))


@for_kinds(MODELS)
def test_the_surface_is_the_most_detailed_answer(kind):
    model, xs, ys = made(kind).fit(X, target_for(kind)), [0.3, 2.1, 7.7], [1.2, 5.9]
    method = next(m for m in ("predict_proba", "decision_function", "predict") if hasattr(model, m))
    expected = [getattr(model, method)([[x, y] for x in xs]) for y in ys]
    np.testing.assert_allclose(core.decision_surface(model, xs, ys), expected, atol=1e-9)
