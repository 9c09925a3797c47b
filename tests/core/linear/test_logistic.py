import numpy as np
import pytest
from sklearn import linear_model
from sklearn.datasets import make_blobs, make_classification, make_moons
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import PolynomialFeatures, scale

from playground_core.linear import LogisticRegression
from playground_core.resources import progress


def overlapping(classes):
    return make_classification(
        150,
        5,
        n_informative=3,
        n_redundant=0,
        n_classes=classes,
        weights=[0.2] * (classes - 1),
        flip_y=0.2,
        random_state=0,
    )


def reference(penalty, C, **more):
    return linear_model.LogisticRegression(
        C=C if penalty else np.inf,
        l1_ratio=float(penalty == "l1"),
        solver="saga" if penalty == "l1" else "newton-cg",
        tol=1e-11,
        max_iter=10**5,
        random_state=0,
        **more,
    )


def assert_optimal(model, X, y, tolerance=1e-6):
    """The slope of the objective vanishes, measured for each feature in its own spread."""
    errors = model.predict_proba(X) - (y[:, None] == model.classes_)
    errors = errors[:, -len(model.coef_) :]
    slope, w, strength = errors.T @ (X - X.mean(axis=0)), model.coef_, 1 / model.C
    if model.penalty == "l1":
        slope = np.where(
            w == 0, np.maximum(np.abs(slope) - strength, 0), slope + strength * np.sign(w)
        )
    else:
        slope += strength * w
    assert model.converged_
    assert np.abs(slope / X.std(axis=0)).max() / len(y) < tolerance
    assert np.abs(errors.mean(axis=0)).max() < tolerance


@pytest.mark.parametrize("solver", ["newton", "gradient-descent"])
@pytest.mark.parametrize("penalty", ["l2", "l1", None])
@pytest.mark.parametrize(("classes", "weight"), [(2, None), (2, {0: 3}), (3, "balanced")])
def test_agrees_with_scikit_learn(solver, penalty, classes, weight):
    X, y = overlapping(classes)
    settings = {"learning_rate": 1, "max_iter": 5000, "tol": 1e-9, "class_weight": weight}
    ours = LogisticRegression(penalty, C=0.1, solver=solver, **settings).fit(X, y)
    theirs = reference(penalty, 0.1, class_weight=weight).fit(X, y)
    assert ours.converged_
    np.testing.assert_allclose(ours.coef_, theirs.coef_, atol=1e-6)
    np.testing.assert_array_equal(ours.coef_ == 0, theirs.coef_ == 0)
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-6)


@pytest.mark.parametrize("solver", ["newton", "gradient-descent"])
def test_one_vs_rest_agrees_with_scikit_learn(solver):
    X, y = overlapping(4)
    settings = {"learning_rate": 1, "max_iter": 5000, "tol": 1e-9}
    ours = LogisticRegression(multi_class="ovr", solver=solver, **settings).fit(X, y)
    theirs = OneVsRestClassifier(reference("l2", 1)).fit(X, y)
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-6)


def test_the_first_steps_are_the_ones_worked_by_hand():
    # At zero P = 1/2: the gradient is (−1/4, 0), and H = [[7/8, 3/8], [3/8, 1/4]].
    X, y = [[0], [1], [2], [3]], [0, 1, 0, 1]
    descent = LogisticRegression(None, solver="gradient-descent", max_iter=1).fit(X, y)
    assert (descent.coef_[0, 0], descent.intercept_[0]) == pytest.approx((0.025, 0))
    newton = LogisticRegression(None, max_iter=1).fit(X, y)
    assert (newton.coef_[0, 0], newton.intercept_[0]) == pytest.approx((0.8, -1.2))
    assert newton.loss_curve_[0] == pytest.approx(np.log(2))


@pytest.mark.parametrize("penalty", ["l2", "l1"])
@pytest.mark.parametrize("C", [1e-3, 1, 1e4])
@pytest.mark.parametrize("kind", ["salary", "offset", "degree 15", "3 classes", "20 classes"])
def test_raw_and_expanded_features_reach_the_optimum(kind, C, penalty):
    X, y = make_moons(120, noise=0.3, random_state=0)
    if "classes" in kind:
        X, y = make_blobs(120, centers=int(kind[:2]), cluster_std=4, random_state=1)
    degree = {"degree 15": 15, "3 classes": 6, "20 classes": 8 if penalty == "l2" else 1}
    if kind in degree:
        X = scale(PolynomialFeatures(degree[kind], include_bias=False).fit_transform(scale(X)))
    else:
        X = X * [10, 30_000] + [40 if kind == "salary" else 1.7e9, 70_000]
    assert_optimal(LogisticRegression(penalty, C=C).fit(X, y), X, y)


@pytest.mark.parametrize(("penalty", "classes"), [("l2", 2), ("l2", 4), ("l1", 2), ("l1", 4)])
def test_word_counts_reach_the_optimum(penalty, classes):
    rng = np.random.default_rng(0)
    y = rng.integers(classes, size=600)
    X = rng.poisson(0.1 * np.exp(0.3 * rng.normal(size=(classes, 400)))[y]).astype(float)
    assert_optimal(LogisticRegression(penalty, C=2).fit(X, y), X, y, 1e-5)


@pytest.mark.parametrize("solver", ["newton", "gradient-descent"])
def test_separable_classes_with_no_penalty_get_a_note(solver):
    X, y = [[-2], [-1], [1], [2]], ["a", "a", "b", "b"]
    model = LogisticRegression(None, solver=solver).fit(X, y)
    assert not model.converged_
    assert "separable" in model.notes_[0]
    assert model.predict(X).tolist() == y


@pytest.mark.parametrize(
    "y", [[0, 0, 0, 1, 1, 1], [0, 0, 1, 2, 2, 1]], ids=["shared point", "one class apart"]
)
def test_partial_separation_gets_the_note_too(y):
    model = LogisticRegression(None).fit([[0], [1], [5], [5], [6], [7]], y)
    assert "separable" in model.notes_[0]


def test_collinear_columns_with_no_penalty_share_the_weight():
    celsius, y = np.array([0, 10, 20, 30.0]), [0, 1, 0, 1]
    alone = LogisticRegression(None).fit(celsius[:, None], y)
    both = LogisticRegression(None).fit(np.column_stack([celsius, 1.8 * celsius + 32]), y)
    assert both.coef_[0] == pytest.approx(alone.coef_[0, 0] / np.array([2, 3.6]))
    assert "not unique" in both.notes_[0]


def test_an_l1_fit_does_not_stop_while_a_zero_weight_could_still_help():
    X, y = make_moons(200, noise=0.3, random_state=0)
    X = PolynomialFeatures(15, include_bias=False).fit_transform(X * [10, 3e4] + [40, 7e4])
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    usual, strict = (LogisticRegression("l1", C=1e4, tol=tol).fit(X, y) for tol in (1e-4, 0))
    assert usual.converged_
    assert usual.loss_curve_[-1] == pytest.approx(strict.loss_curve_[-1], rel=1e-7)


def test_too_high_a_rate_is_reported():
    model = LogisticRegression(solver="gradient-descent").fit([[100], [200], [300]], [0, 1, 1])
    assert "diverged" in model.notes_[0]
    assert np.isfinite(model.coef_).all()


def test_a_fit_that_rounding_spoils_is_not_called_converged():
    X, y = make_moons(200, noise=0.3, random_state=0)
    X = PolynomialFeatures(8, include_bias=False).fit_transform(X * 100 + [1.7e9, 0])
    assert not LogisticRegression(C=1e4).fit(X, y).converged_


def test_the_threshold_moves_predictions_without_a_refit():
    X, y = overlapping(2)
    model = LogisticRegression().fit(X, y)
    chances = model.predict_proba(X)[:, 1]
    for threshold in (0, 0.2, 0.9, 1):
        model.set_params(threshold=threshold)
        np.testing.assert_array_equal(model.predict(X), chances > threshold)


def test_a_point_on_the_boundary_goes_to_the_first_class():
    model = LogisticRegression().fit([[0.1], [0.2], [0.4], [0.5]], [40, 40, -1, -1])
    assert model.predict([[0.3], [0.29]]).tolist() == [-1, 40]


def test_progress_only_rises_and_the_fit_stops_when_time_is_up():
    X, y, reports = *overlapping(3), []
    with progress.watch(reports.append):
        LogisticRegression("l1").fit(X, y)
    assert reports == sorted(reports) != []
    with progress.watch(seconds=-1):
        model = LogisticRegression().fit(X, y)
    assert "did not converge" in model.notes_[0]


@pytest.mark.parametrize(
    "bad",
    [
        {"C": 0},
        {"penalty": "l3"},
        {"solver": "lbfgs"},
        {"threshold": 1.5},
        {"class_weight": {"c": 1}},
        {"class_weight": {"a": -1}},
        {"class_weight": "even"},
    ],
    ids=str,
)
def test_bad_parameters_are_refused(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        LogisticRegression(**bad).fit([[1], [2]], ["a", "b"])
