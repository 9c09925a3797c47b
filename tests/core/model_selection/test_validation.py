import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import model_selection as reference
from sklearn import naive_bayes, neighbors, pipeline, preprocessing
from sklearn.datasets import load_iris

from playground_core import (
    DecisionTreeClassifier,
    GradientBoostingClassifier,
    LogisticRegression,
    RandomForestClassifier,
)
from playground_core.model_selection import (
    GridSearchCV,
    KFold,
    LeaveOneOut,
    cross_val_score,
    learning_curve,
    validation_curve,
)
from playground_core.model_selection.scoring import SCORERS
from playground_core.naive_bayes import GaussianNB
from playground_core.neighbors import KNeighborsClassifier, KNeighborsRegressor
from playground_core.preprocessing import Pipeline, StandardScaler, make_pipeline
from playground_core.resources import progress
from tests.core.neighbors.support import blobs

X, y = blobs(90, groups=2)
OURS = make_pipeline(StandardScaler(), KNeighborsClassifier())
THEIRS = pipeline.make_pipeline(preprocessing.StandardScaler(), neighbors.KNeighborsClassifier())
K = "kneighborsclassifier__n_neighbors"


@pytest.mark.parametrize("scoring", [None, *SCORERS, lambda model, X, y: model.predict(X).sum()])
def test_each_score_agrees_with_scikit_learn(scoring):
    expected = reference.cross_val_score(
        naive_bayes.GaussianNB(var_smoothing=0), X, y, scoring=scoring, cv=3
    )
    ours = cross_val_score(GaussianNB(var_smoothing=0), X, y, scoring=scoring, cv=3)
    assert_allclose(ours, expected)


def test_a_pipeline_is_stratified_and_scaled_within_each_fold():
    order = np.argsort(y)
    expected = reference.cross_val_score(THEIRS, X[order], y[order], scoring="neg_log_loss")
    assert_allclose(cross_val_score(OURS, X[order], y[order], scoring="neg_log_loss"), expected)
    assert not hasattr(OURS, "classes_")


@pytest.mark.parametrize(
    "model",
    [
        GridSearchCV(OURS, {K: [3, 5]}, cv=2),
        make_pipeline(StandardScaler(), GridSearchCV(GaussianNB(), {}, cv=2)),
        make_pipeline(StandardScaler(), naive_bayes.GaussianNB()),
        naive_bayes.GaussianNB(),
        pipeline.make_pipeline(StandardScaler(), GaussianNB()),
        reference.GridSearchCV(THEIRS, {K: [3]}, cv=2),
    ],
)
def test_any_classifier_gets_stratified_folds_on_sorted_iris(model):
    iris = load_iris(return_X_y=True)
    scores = cross_val_score(model, *iris, cv=3)
    assert scores.min() >= 0.9
    assert_allclose(scores, reference.cross_val_score(model, *iris, cv=3))


@pytest.mark.parametrize("model", [GaussianNB(), LogisticRegression()], ids=repr)
@pytest.mark.parametrize("scoring", ["average_precision", "f1", "roc_auc"])
def test_of_the_classes_1_and_2_every_scorer_takes_1_as_positive(model, scoring):
    noisy = X + np.random.default_rng(0).normal(0, 3 * X.std(), X.shape)
    expected = cross_val_score(model, noisy, y == 0, scoring=scoring, cv=3)
    assert_allclose(cross_val_score(model, noisy, y + 1, scoring=scoring, cv=3), expected)


def test_folds_may_be_a_number_a_splitter_or_a_list():
    expected = reference.cross_val_score(neighbors.KNeighborsRegressor(), X, X[:, 0], cv=4)
    for cv in (4, KFold(4), list(KFold(4).split(X))):
        assert_allclose(
            cross_val_score(KNeighborsRegressor(), X.tolist(), X[:, 0], cv=cv), expected
        )


def test_leave_one_out_scores_agree_with_scikit_learn():
    expected = reference.cross_val_score(THEIRS, X[:20], y[:20], cv=reference.LeaveOneOut())
    assert_array_equal(cross_val_score(OURS, X[:20], y[:20], cv=LeaveOneOut()), expected)


def test_curves_agree_with_scikit_learn():
    options = {"param_name": K, "param_range": [1, 5, 30], "cv": 3}
    expected = reference.validation_curve(THEIRS, X, y, **options)
    assert_allclose(validation_curve(OURS, X, y, **options), expected)
    both = learning_curve(OURS, X, y, cv=3), reference.learning_curve(THEIRS, X, y, cv=3)
    for ours, theirs in zip(*both, strict=True):
        assert_allclose(ours, theirs)


def test_grid_search_agrees_with_scikit_learn():
    grid = {K: [1, 5, 15], "kneighborsclassifier__weights": ["uniform", "distance"]}
    ours = GridSearchCV(OURS, grid, cv=3).fit(X, y)
    theirs = reference.GridSearchCV(THEIRS, grid, cv=3).fit(X, y)
    assert ours.best_params_ == theirs.best_params_
    assert_allclose(ours.cv_results_["mean_test_score"], theirs.cv_results_["mean_test_score"])
    assert_array_equal(ours.predict(X), theirs.predict(X))


def test_a_refused_fit_has_no_score_and_cannot_win():
    with pytest.warns(progress.FitWarning, match="3 of 6 fits"):
        search = GridSearchCV(OURS, {K: [500, 3]}, cv=3).fit(X, y)
    assert np.isnan(search.cv_results_["mean_test_score"][0])
    assert search.best_params_ == {K: 3}


def test_if_every_fit_is_refused_that_is_the_error():
    with pytest.raises(ValueError, match="Lower k"):
        cross_val_score(KNeighborsClassifier(500), X, y)


@pytest.mark.parametrize("options", [{"cv": "five"}, {"cv": [([0], [999])]}, {"scoring": "best"}])
def test_bad_options_are_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        cross_val_score(OURS, X, y, **options)


def test_progress_rises_to_the_end():
    reports = []
    with progress.watch(reports.append):
        validation_curve(OURS, X, y, param_name=K, param_range=[1, 3])
    assert np.diff(reports).min() > -1e-12
    assert reports[0] < 0.1
    assert reports[-1] == pytest.approx(1)


def test_folds_that_time_does_not_allow_have_no_score():
    with progress.watch(seconds=-1):
        scores = cross_val_score(OURS, X, y, cv=3)
    assert np.isnan(scores).tolist() == [False, True, True]


@pytest.mark.parametrize(
    ("model", "name", "sizes"),
    [
        (KNeighborsClassifier(weights="distance"), "n_neighbors", [3, 0, 500, 1, 20]),
        (DecisionTreeClassifier(), "max_depth", [2, None, 1, 300]),
        (DecisionTreeClassifier(ccp_alpha=0.02), "max_depth", [2, None, 1]),
        (RandomForestClassifier(random_state=0), "n_estimators", [1, 12, 5]),
        (GradientBoostingClassifier(subsample=0.7, random_state=0), "n_estimators", [1, 12, 5]),
    ],
)
def test_a_curve_over_a_size_is_that_of_separate_fits(model, name, sizes):
    whole = Pipeline([("scale", StandardScaler()), ("model", model)])
    options = {"param_name": f"model__{name}", "scoring": "neg_log_loss", "cv": 3}
    train, test = validation_curve(whole, X, y, param_range=sizes, **options)
    for at, size in enumerate(sizes):
        try:
            alone = validation_curve(whole, X, y, param_range=[size], **options)
        except ValueError:
            alone = np.full((2, 1, 3), np.nan)
        assert_allclose([train[at], test[at]], np.array(alone)[:, 0])
