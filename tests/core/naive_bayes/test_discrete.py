import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn import naive_bayes as reference

from playground_core.naive_bayes import BernoulliNB, CategoricalNB, MultinomialNB
from tests.core.neighbors.support import checked_explanation, lines_of

KINDS = [MultinomialNB, BernoulliNB, CategoricalNB]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "options", [{}, {"alpha": 0.1}, {"fit_prior": False}, {"class_prior": [0.1, 0.2, 0.7]}]
)
def test_agrees_with_scikit_learn(kind, options):
    rng = np.random.default_rng(0)
    X, y = rng.integers(4, size=(80, 5)), rng.choice([-1, 40, 7], 80)
    ours, theirs = kind(**options).fit(X, y), getattr(reference, kind.__name__)(**options).fit(X, y)
    assert_allclose(ours.feature_log_prob_, theirs.feature_log_prob_)
    assert_allclose(ours.predict_joint_log_proba(X), theirs.predict_joint_log_proba(X))
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X))


def test_binarize_sets_what_counts_as_present():
    assert BernoulliNB(binarize=2).fit(np.c_[[2, 3]], [0, 1]).feature_count_.tolist() == [[0], [1]]
    with pytest.raises(ValueError, match="only 0 and 1"):
        BernoulliNB(binarize=None).fit(np.c_[[2, 3]], [0, 1])


def test_negative_counts_are_refused():
    with pytest.raises(ValueError, match="Gaussian"):
        MultinomialNB().fit([[1], [2]], [0, 1]).predict([[-1]])


def test_without_smoothing_one_unseen_word_rules_out_a_class():
    X, y = [[9, 0, 0], [9, 0, 0], [1, 5, 0]], ["spam", "spam", "ham"]
    message = np.array([50, 1, 0])
    assert checked_explanation(MultinomialNB().fit(X, y), message).prediction == "spam"
    explanation = checked_explanation(MultinomialNB(alpha=0).fit(X, y), message)
    assert explanation.probabilities == [1, 0]
    assert "rules that class out" in explanation.steps[2].remark


@pytest.mark.parametrize("kind", KINDS)
def test_a_row_that_every_class_rules_out_gets_the_priors(kind):
    model = kind(alpha=0).fit([[1, 0], [1, 0], [0, 1]], list("aab"))
    explanation = checked_explanation(model, np.array([1, 1]))
    assert_allclose(explanation.probabilities, [2 / 3, 1 / 3])
    assert_allclose(np.exp(model.predict_log_proba([[1, 1]])), [[2 / 3, 1 / 3]])
    assert "priors decide" in explanation.sentence


def test_an_unseen_category_is_left_out():
    model = CategoricalNB().fit([["red"], ["red"], ["blue"]], list("aab"))
    explanation = checked_explanation(model, np.array(["green"]))
    assert explanation.prediction == "a"
    assert_allclose(explanation.probabilities, [2 / 3, 1 / 3])
    assert "green" in explanation.steps[1].remark


def test_text_and_numbers_are_categories_as_they_are():
    X = [["sunny", -1.5], ["sunny", 30], ["rain", 30], ["rain", 30]]
    model = CategoricalNB().fit(X, list("nnyy"))
    lines = lines_of(checked_explanation(model, np.array(["sunny", 30], dtype=object)))
    assert (lines["P(f0: sunny | n)"], lines["P(f1: 30 | n)"]) == (3 / 4, 2 / 4)
    assert lines["P(n | x)"] == pytest.approx(2 / 3)


def test_a_tie_on_paper_goes_to_the_first_class():
    model = MultinomialNB().fit([[1, 2, 8, 4], [8, 4, 2, 1]], list("ba"))
    for count in range(1, 12):
        explanation = checked_explanation(model, np.full(4, count))
        assert explanation.prediction == "a"
        assert "tie between a and b" in explanation.sentence


@pytest.mark.parametrize(("kind", "last"), [(MultinomialNB, []), (BernoulliNB, ["the 170 absent"])])
def test_a_long_message_shows_its_most_informative_words_and_the_rest_as_one(kind, last):
    X, y = np.random.default_rng(0).poisson(0.5, size=(60, 200)), np.arange(60) % 2
    X[:, 25] = y * 3
    model, message = kind().fit(X, y), np.r_[np.ones(30), np.zeros(170)]
    table = checked_explanation(model, message).steps[2].table
    assert "f25" in table["Term"]
    assert table["Term"][13:] == ["the other 18", *last]
    for_second = np.where(np.array(table["Favours"]) == "1", 1, -1) @ table["By"]
    assert for_second == pytest.approx(np.diff(model.predict_joint_log_proba([message])).item())


@given(st.integers(0, 10_000), st.sampled_from([0, 1e-9, 1]), st.sampled_from([1, 3, 30]))
def test_sparse_counts_always_give_probabilities_that_the_calculation_reaches(
    seed, alpha, features
):
    rng = np.random.default_rng(seed)
    X = rng.poisson(rng.choice([0, 0.2, 3]), size=(21, features))
    for kind in KINDS:
        model = kind(alpha=alpha).fit(X[1:], np.arange(20) % rng.choice([2, 20]))
        assert_allclose(model.predict_proba(X).sum(axis=1), 1)
        checked_explanation(model, X[0])
