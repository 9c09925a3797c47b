import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import preprocessing as reference
from sklearn.feature_extraction import text as reference_text

from playground_core import preprocessing
from playground_core.preprocessing import (
    CountVectorizer,
    MinMaxScaler,
    OneHotEncoder,
    PolynomialFeatures,
    RobustScaler,
    StandardScaler,
)
from tests.core.neighbors.support import awkward_tables

SCALERS = {
    "StandardScaler": ["mean_", "var_", "scale_"],
    "MinMaxScaler": ["data_min_", "data_max_", "data_range_", "scale_", "min_"],
    "RobustScaler": ["center_", "scale_"],
}
MESSAGES = ["Win WIN win a £900 prize!", "", "Lunch at 12? Café's fine", "win lunch, at_home", "I"]


@pytest.mark.parametrize(
    ("scaler", "offset", "divisor"),
    [
        (MinMaxScaler(), 2, 7),
        (StandardScaler(), 5, 2),
        (StandardScaler(ddof=1), 5, (32 / 7) ** 0.5),
        (StandardScaler(with_mean=False), 0, 2),
        (RobustScaler(), 4.5, 1.5),
    ],
)
def test_worked_scaling(scaler, offset, divisor):
    X = np.c_[[2, 4, 4, 4, 5, 5, 7, 9]]
    assert_allclose(scaler.fit_transform(X), (X - offset) / divisor)


@pytest.mark.parametrize("name", SCALERS)
def test_scalers_agree_with_scikit_learn(name):
    X = np.random.default_rng(0).lognormal(size=(50, 3)) * [1, 1e4, 0]
    ours, theirs = getattr(preprocessing, name)().fit(X), getattr(reference, name)().fit(X)
    assert_allclose(ours.transform(X + 1), theirs.transform(X + 1))
    for attribute in SCALERS[name]:
        assert_allclose(getattr(ours, attribute), getattr(theirs, attribute))


def test_a_constant_column_scores_exactly_zero():
    assert not StandardScaler().fit_transform(np.c_[[0.1, 0.1, 0.1]]).any()


@pytest.mark.parametrize(("offset", "scale"), [(0, 1e-12), (0, 1e-200), (1.7e15, 1), (0, 1e149)])
def test_z_scores_are_free_of_units(offset, scale):
    scores = StandardScaler().fit_transform(offset + scale * np.c_[[1, 2, 3]])
    assert_allclose(scores[:, 0], [-(1.5**0.5), 0, 1.5**0.5], atol=1e-12)


@given(awkward_tables())
def test_scalers_can_be_undone(X):
    for scaler in (StandardScaler(ddof=1), MinMaxScaler(), RobustScaler()):
        restored = scaler.inverse_transform(scaler.fit_transform(X))
        assert (np.abs(restored - X) <= 1e-14 * np.abs(X).max(axis=0)).all()


def test_worked_one_hot_and_powers():
    assert OneHotEncoder(categories=[range(4)]).fit_transform([[2]]).tolist() == [[0, 0, 1, 0]]
    assert PolynomialFeatures(3, include_bias=False).fit_transform([[2]]).tolist() == [[2, 4, 8]]


def test_one_hot_agrees_with_scikit_learn_on_a_mixed_frame():
    frame = pd.DataFrame(
        {"R&D": ["<=50K", "a\\", "<=50K"], "size": [10, 2, 2], "ok": [True, False, True]}
    )
    ours, theirs = OneHotEncoder().fit(frame), reference.OneHotEncoder().fit(frame)
    assert_array_equal(ours.transform(frame), theirs.transform(frame).toarray())
    assert_array_equal(ours.get_feature_names_out(), theirs.get_feature_names_out())


def test_an_unseen_category_is_refused_or_all_zeros():
    with pytest.raises(ValueError, match="'green'"):
        OneHotEncoder().fit([["red"], ["blue"]]).transform([["green"]])
    encoder = OneHotEncoder(handle_unknown="ignore").fit([["red"], ["blue"]])
    assert encoder.transform([["green"], ["red"]]).tolist() == [[0, 0], [0, 1]]


def test_a_number_in_a_mixed_column_is_found_on_its_own():
    encoder = OneHotEncoder().fit([[1], [2.0], ["many"]])
    assert encoder.transform([[1], [2]]).tolist() == [[1, 0, 0], [0, 1, 0]]


@pytest.mark.parametrize("degree", [1, 2, 4])
@pytest.mark.parametrize("interaction_only", [False, True])
@pytest.mark.parametrize("include_bias", [False, True])
def test_polynomials_agree_with_scikit_learn(degree, interaction_only, include_bias):
    X = np.random.default_rng(0).normal(size=(6, 3))
    options = {"interaction_only": interaction_only, "include_bias": include_bias}
    ours = PolynomialFeatures(degree, **options).fit(X)
    theirs = reference.PolynomialFeatures(degree, **options).fit(X)
    assert_allclose(ours.transform(X), theirs.transform(X))
    assert_array_equal(ours.powers_, theirs.powers_)
    assert_array_equal(ours.get_feature_names_out(), theirs.get_feature_names_out())


def test_polynomials_refuse_to_overflow_or_to_fill_the_memory():
    with pytest.raises(ValueError, match="Scale"):
        PolynomialFeatures(15).fit_transform([[1e30, 0]])
    with pytest.raises(ValueError, match="Lower the degree"):
        PolynomialFeatures(15).fit(np.ones((1, 100)))


@pytest.mark.parametrize("name", ["CountVectorizer", "TfidfVectorizer"])
@pytest.mark.parametrize("options", [{}, {"max_features": 2}])
def test_word_tables_agree_with_scikit_learn(name, options):
    ours, theirs = getattr(preprocessing, name)(**options), getattr(reference_text, name)(**options)
    assert_allclose(ours.fit_transform(MESSAGES), theirs.fit_transform(MESSAGES).toarray())
    assert_array_equal(ours.get_feature_names_out(), theirs.get_feature_names_out())
    for fresh in (["win a new lunch, win"], ["nothing known"]):
        assert_allclose(ours.transform(fresh), theirs.transform(fresh).toarray())


def test_equally_common_words_are_kept_in_alphabetical_order():
    assert CountVectorizer(max_features=2).fit(["zz yy zz xx"]).vocabulary_ == {"xx": 0, "zz": 1}


@pytest.mark.parametrize("messages", ["one string", ["fine", None], [], ["a", "?"], 7])
def test_text_that_is_not_a_list_of_worded_messages_is_refused(messages):
    with pytest.raises(ValueError, match="messages"):
        CountVectorizer().fit(messages)


@pytest.mark.parametrize(
    ("message", "words"),
    [
        ("किताब बहुत अच्छी है", ["किताब", "बहुत", "अच्छी", "है"]),
        ("Cafe\u0301 CAFÉ à ok❤\ufe0f", ["café", "café", "ok"]),
        ("映画が好き。猫 iPhoneを", ["映画", "画が", "が好", "好き", "猫", "iphone", "を"]),
        ("ดีมาก", ["ดีม", "มา", "าก"]),
        ("좋은 영화", ["좋은", "영화"]),
    ],
)
def test_words_keep_their_marks_and_unspaced_writing_is_counted_in_pairs(message, words):
    vectorizer = CountVectorizer().fit([message])
    counts = dict(zip(vectorizer.vocabulary_, vectorizer.transform([message])[0], strict=True))
    assert counts == {word: words.count(word) for word in words}
