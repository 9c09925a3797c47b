import numpy as np
import pytest
from sklearn import decomposition

from playground_core import PCA
from playground_core.explanation.calculation import Names, explain
from playground_core.explanation.training_steps import explain_steps
from tests.explanation_checks import assert_reaches, checked_calculation, printed

FOUR = np.array([[1, 2], [2, 1], [4, 5], [5, 4]])


def normal_rows(rows, features):
    rng = np.random.default_rng(features)
    return rng.normal(size=(rows, features)) @ rng.normal(size=(features, features)) + 3


@pytest.mark.parametrize(("offset", "unit"), [(0, 1), (1_700_000_000, 1), (0, 1e-12)])
def test_the_worked_numbers(offset, unit):
    pca = PCA().fit(FOUR * unit + offset)
    assert pca.components_.ravel() == pytest.approx(np.sqrt(0.5) * np.array([1, 1, 1, -1]))
    assert pca.explained_variance_ / unit**2 == pytest.approx([6, 2 / 3])
    assert pca.explained_variance_ratio_ == pytest.approx([0.9, 0.1])


@pytest.mark.parametrize(("shape", "wanted"), [((60, 5), None), ((60, 5), 0.9), ((6, 20), 3)])
def test_agrees_with_scikit_learn(shape, wanted):
    X = normal_rows(*shape)
    ours, theirs = PCA(wanted).fit(X), decomposition.PCA(wanted, svd_solver="full").fit(X)
    for name in vars(ours).keys() & vars(theirs).keys() - {"n_components"}:
        np.testing.assert_allclose(getattr(ours, name), getattr(theirs, name), atol=1e-9)
    scores = ours.transform(X + 1)
    np.testing.assert_allclose(scores, theirs.transform(X + 1), atol=1e-9)
    np.testing.assert_allclose(ours.inverse_transform(scores), theirs.inverse_transform(scores))
    assert ours.get_feature_names_out().tolist() == theirs.get_feature_names_out().tolist()


def test_the_signs_do_not_depend_on_the_order_of_the_rows():
    X = normal_rows(30, 2)
    X = (X - X.mean(axis=0)) / X.std(axis=0)  # Now every loading ties.
    for seed in range(10):
        assert (PCA().fit(np.random.default_rng(seed).permutation(X)).components_[:, 0] > 0).all()


def test_rows_that_are_all_the_same_have_no_shares():
    with pytest.warns(UserWarning, match="Every row is the same"):
        pca = PCA().fit([[0.1, 5]] * 3)
    assert pca.explained_variance_.tolist() == [0, 0]
    assert np.isnan(pca.explained_variance_ratio_).all()


@pytest.mark.parametrize("wanted", [0, 3, 1.5, -1])
def test_more_components_than_there_are_is_refused(wanted):
    with pytest.raises(ValueError, match="n_components"):
        PCA(wanted).fit(FOUR)


@pytest.mark.parametrize(
    "X",
    [
        *(
            normal_rows(rows, features)
            for rows, features in [(5, 1), (40, 2), (7, 3), (30, 5), (20, 15)]
        ),
        normal_rows(9, 2) * [1, -9],
        [[0, 32], [10, 50], [20, 68], [30, 86]],
        [[0, 0], [0, 1], [1, 0], [1, 1]],
    ],
)
def test_the_calculations_reach_the_fit_and_the_scores(X):
    X = np.array(X, float)
    pca, names = PCA().fit(X), Names([f"x{at}" for at in range(X.shape[1])])
    (explanation,) = explain_steps(pca, X, None, names)
    assert_reaches(checked_calculation(explanation), pca)
    if loadings := [
        line.value for step in explanation.steps for line in step.lines if line.label in "v₁v₂"
    ]:
        assert loadings == pytest.approx(pca.components_[0])
    scores = checked_calculation(explain(pca, X[1], names)).prediction
    assert scores == pytest.approx(pca.transform(X)[1], abs=1e-9)


def test_the_calculations_are_those_of_homework():
    text = printed(explain_steps(PCA(1).fit(FOUR), FOUR, None, Names("xy"))[0])
    assert "cov(x, y) = (−2 × (−1) + (−1 × (−2)) + 1 × 2 + 2 × 1) / 3 = 2.667" in text
    assert "share of PC1 = 6 / 6.667 = 0.9" in text
