import numpy as np
import pytest
from sklearn import discriminant_analysis as theirs

from playground_core import LinearDiscriminantAnalysis as LDA
from playground_core import QuadraticDiscriminantAnalysis as QDA
from playground_core.explanation.calculation import Names, explain
from playground_core.explanation.training_steps import explain_steps
from tests.explanation_checks import checked_calculation, printed

AB = list("aaabbb")
both = pytest.mark.parametrize("kind", [LDA, QDA])


def column(*values):
    return [[value] for value in values]


def gaussian_classes(n_classes, n_features, seed=0):
    rng = np.random.default_rng(seed)
    y = np.repeat(np.arange(n_classes), 20 + 7 * np.arange(n_classes))
    shapes = rng.normal(size=(n_classes, n_features, n_features))
    noise = np.einsum("ij,ijk->ik", rng.normal(size=(len(y), n_features)), shapes[y])
    return rng.normal(0, 2, (n_classes, n_features))[y] + noise, y


@pytest.mark.parametrize(
    ("model", "b", "expected"),
    [
        (LDA(), (6, 7, 8), "0.02298"),
        (LDA(ddof=1), (6, 7, 8), "0.07586"),
        (QDA(), (5, 7, 9), "0.6501"),
    ],
)
def test_worked_numbers(model, b, expected):
    model.fit(column(1, 2, 3, *b), AB)
    assert f"{model.predict_proba([[4]])[0, 1]:.4g}" == expected
    assert f"= {expected}" in printed(
        checked_calculation(explain(model, np.array([4.0]), Names(["x"])))
    )


def test_the_worked_boundary_and_its_calculation():
    X = np.array(column(1.0, 2, 3, 6, 7, 8))
    model = LDA(ddof=1).fit(X, AB)
    assert -model.intercept_ / model.coef_[0] == pytest.approx([4.5])
    assert model.predict([[4.5]])[0] == "a"
    means, covariance, priors = explain_steps(model, X, AB, Names(["x"]))
    assert "mean of x in b = (6 + 7 + 8) / 3 = 7" in printed(means)
    assert covariance.steps[1].table["x "][0].text() == "(2 + 2) / (6 − 2)"
    assert "intercept of b = ln(0.5) − 7 × 7 / 2 = −25.19" in printed(priors)


@pytest.mark.parametrize("shape", [(2, 1), (2, 5), (3, 2), (5, 3), (3, 6)])
@pytest.mark.parametrize("equal", [False, True])
def test_agrees_with_scikit_learn(shape, equal):
    X, y = gaussian_classes(*shape)
    priors = [1 / shape[0]] * shape[0] if equal else None
    pairs = [
        (
            QDA(priors=priors, reg_param=r),
            theirs.QuadraticDiscriminantAnalysis(priors=priors, reg_param=r, tol=0),
        )
        for r in (0.0, 0.3)
    ]
    pairs.append((LDA(priors=priors), theirs.LinearDiscriminantAnalysis(priors=priors)))
    for ours, sklearn_equivalent in pairs:
        ours.fit(X, y), sklearn_equivalent.fit(X, y)
        np.testing.assert_allclose(
            ours.predict_proba(X), sklearn_equivalent.predict_proba(X), atol=1e-8
        )
        np.testing.assert_allclose(
            ours.decision_function(X), sklearn_equivalent.decision_function(X), 1e-7, 1e-8
        )
    for name in "coef_", "intercept_", "xbar_", "explained_variance_ratio_":
        np.testing.assert_allclose(
            getattr(ours, name), getattr(sklearn_equivalent, name), atol=1e-9
        )
    np.testing.assert_allclose(
        abs(ours.transform(X)), abs(sklearn_equivalent.transform(X)), atol=1e-9
    )
    assert (np.diff(ours.transform(ours.means_[[0, -1]]), axis=0) > 0).all()


def test_ddof_gives_each_class_its_sample_covariance():
    X, y = gaussian_classes(3, 2)
    expected = [np.cov(X[y == k].T) for k in range(3)]
    np.testing.assert_allclose(QDA(ddof=1).fit(X, y).covariance_, expected)


@both
def test_offsets_units_and_constant_columns_change_nothing(kind):
    X, y = gaussian_classes(3, 2)
    moved = np.column_stack([X[:, 0] * 1e-12, X[:, 1] + 1.7e9, np.full(len(X), 0.1)])
    model = kind().fit(moved, y)
    assert not model.notes_
    expected = kind().fit(X, y).predict_proba(X)
    np.testing.assert_allclose(model.predict_proba(moved), expected, atol=1e-5)


@both
def test_a_collinear_column_is_named_and_changes_nothing(kind):
    X, y = gaussian_classes(2, 2)
    wide = np.column_stack([X, 1.8 * X[:, 0] + 32])
    with pytest.warns(UserWarning, match="combinations of the others"):
        model = kind().fit(wide, y)
    expected = kind().fit(X, y).predict_proba(X)
    np.testing.assert_allclose(model.predict_proba(wide), expected, atol=1e-9)


@both
def test_a_column_that_only_differs_between_classes_decides(kind):
    X = [[0, 1], [0, 5], [0, 3], [1, 2], [1, 4], [1, 3]]
    with pytest.warns(UserWarning, match="no inverse"):
        assert kind().fit(X, AB).predict(X).tolist() == AB


@both
def test_no_variance_at_all_leaves_the_priors(kind):
    model = kind().fit(column(5, 5, 5), list("aab"))
    assert model.predict_proba([[5], [9]])[:, 0] == pytest.approx([2 / 3] * 2)


@pytest.mark.parametrize("ddof", [0, 1])
def test_a_class_of_one_row_is_named_and_regularisation_fixes_it(ddof):
    X, y = column(1, 2, 3, 9), list("aaab")
    with pytest.warns(UserWarning, match="rows of b don't vary.*Raise reg_param"):
        assert QDA(ddof=ddof).fit(X, y).predict(X).tolist() == y
    assert QDA(ddof=ddof, reg_param=0.1).fit(X, y).predict([[8]])[0] == "b"
