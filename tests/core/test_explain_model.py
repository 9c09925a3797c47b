"""`explain` and `explain_training`, on the textbooks' worked examples."""

import numpy as np
import pandas as pd
import pytest
from sklearn import pipeline as sk_pipeline
from sklearn import preprocessing as sk_preprocessing
from sklearn.linear_model import LinearRegression as TheirRegression

import playground_core as pc
from playground_core import explain, explain_training
from playground_core.preprocessing import (
    CountVectorizer,
    OneHotEncoder,
    PolynomialFeatures,
    StandardScaler,
    make_pipeline,
)
from tests.explanation_checks import assert_reaches, checked_calculation

LINE = [[1], [2], [3], [4], [5]], [2, 4, 5, 4, 5]
PEOPLE = pd.DataFrame({"$5 to $9": [1, 2, 3, 4, 6.0], "<b>age": [3, 1, 4, 1, 5]})
LABELS = pd.Series(list("aabab"), name="kind")


@pytest.mark.filterwarnings("ignore::playground_core.resources.progress.FitWarning")
def test_descent_gives_a_calculation_for_each_step_and_leaves_the_model_alone():
    model = pc.GradientDescentRegressor(0.1, max_iter=50)
    steps = explain_training(model, [[1], [2], [3]], [1, 2, 3])
    assert (len(steps), len(steps[:3]), hasattr(model, "coef_")) == (50, 3, False)
    assert_reaches(steps[-1], model.fit([[1], [2], [3]], [1, 2, 3]))
    assert "the gradient is (−9.333, −4), so w = 0.9333 and b = 0.4" in str(steps[0])


def test_least_squares_and_ridge_show_the_normal_equations():
    (plain,), (ridge,) = (explain_training(m, *LINE) for m in (pc.LinearRegression(), pc.Ridge()))
    for part in "XᵀX = [[5, 15], [15, 55]]", "Xᵀy = (20, 66)", "b = 2.2 and w = 0.6":
        assert part in str(plain)
    assert "XᵀX + αI = [[5, 15], [15, 56]]" in str(ridge)


@pytest.mark.filterwarnings("ignore::playground_core.resources.progress.FitWarning")
@pytest.mark.parametrize(
    "X", [[[0, 32], [10, 50], [20, 68], [30, 86]], 1.7e9 + np.array([[0], [1], [5], [6]])]
)
@pytest.mark.parametrize("model", [pc.LinearRegression(), pc.Lasso(0.1), pc.LogisticRegression()])
def test_collinear_columns_and_large_offsets_still_arrive(model, X):
    y = [1, 3, 1, 3]
    assert_reaches(checked_calculation(explain_training(model, X, y)[-1]), model.fit(X, y))


def test_k_means_from_labels():
    steps = explain_training(pc.KMeans(2, init=[0, 1, 0, 1]), [[0], [1], [10], [11]])
    assert [step.sentence for step in steps] == [
        "The centroids move to 5 and 6.",
        "Rows 2 and 3 change cluster.",
        "The centroids move to 0.5 and 10.5.",
        "No row changes cluster.",
    ]
    assert [cell.value for cell in steps[1].steps[0].table["to 2"]] == [6, 5, 4, 5]


def test_an_unseeded_model_has_consistent_steps():
    model = pc.GradientBoostingRegressor(n_estimators=3, subsample=0.5)
    steps = explain_training(model, *LINE)
    assert str(steps[2]) == str(steps[2])
    assert model.random_state is None


def test_a_small_table_lists_every_distance():
    model = pc.KNeighborsRegressor(1).fit(*LINE)
    assert [line.value for line in explain(model, [0]).steps[0].lines] == [1, 2, 3, 4, 5]


def test_a_pipeline_is_explained_by_the_columns_names():
    model = make_pipeline(StandardScaler(), PolynomialFeatures(2), pc.LogisticRegression())
    model.fit(PEOPLE, LABELS)
    backwards = PEOPLE.iloc[2][::-1]
    for row in PEOPLE.iloc[2], PEOPLE.iloc[[2]], [3, 4], backwards, backwards.to_dict():
        explanation = checked_calculation(explain(model, row))
        assert explanation.probabilities == pytest.approx(model.predict_proba(PEOPLE)[2])
        assert "<b>age′ = (4 − 2.8) / 1.6 = 0.75" in str(explanation)
    scaling, powers, first, *_ = explain_training(model, PEOPLE, LABELS)
    assert "mean of <b>age = (3 + 1 + 4 + 1 + 5) / 5 = 2.8" in str(scaling)
    assert "<b>age′²" in powers.steps[-1].table
    assert "w($5 to $9′)" in str(first)


def test_html_keeps_the_users_text_as_text():
    page = explain(pc.GaussianNB().fit(PEOPLE, LABELS), [3, 4])._repr_html_()
    assert "&lt;b&gt;age" in page
    assert "<b>" not in page
    assert "$5" not in page


@pytest.mark.parametrize(
    ("model", "X", "row"),
    [
        (make_pipeline(CountVectorizer(), pc.MultinomialNB()), ["win now", "at noon"], "win big"),
        (make_pipeline(OneHotEncoder(), pc.BernoulliNB()), [["red"], ["blue"]], ["red"]),
        (pc.ID3Classifier(), [["red"], ["blue"]], ["red"]),
        (sk_pipeline.make_pipeline(sk_preprocessing.MaxAbsScaler(), pc.SVC()), [[1], [4]], [1]),
    ],
)
def test_words_categories_and_other_libraries_steps(model, X, row):
    assert explain(model.fit(X, ["a", "b"]), row).prediction == "a"
    assert all(checked_calculation(step).steps for step in explain_training(model, X, ["a", "b"]))


@pytest.mark.parametrize(
    ("model", "row", "reason"),
    [
        (pc.Ridge(), [1, 2], "not fitted"),
        (pc.Ridge().fit(PEOPLE, LINE[1]), [1], "expecting 2 features"),
        (pc.Ridge().fit(PEOPLE, LINE[1]), PEOPLE, "one row"),
        (pc.Ridge().fit(PEOPLE, LINE[1]), {"a": 1, "b": 2}, "the fit saw"),
        (pc.Ridge().fit(PEOPLE, LINE[1]), [1, np.nan], "NaN"),
        (TheirRegression().fit(*LINE), [1], "own models"),
    ],
)
def test_what_cannot_be_explained_is_refused(model, row, reason):
    with pytest.raises(ValueError, match=reason):
        explain(model, row)
