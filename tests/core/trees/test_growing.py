import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import tree as reference

from playground_core.resources import progress
from playground_core.trees import (
    C45Classifier,
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    ID3Classifier,
    rows_through,
    tree_nodes,
    tree_rules,
)
from playground_core.trees.explain.wording import read_number
from playground_core.trees.recursive import cart_splits
from tests.tree_cases import NAMES, XOR, degenerate, mixed, noisy, plain_score, seeds

CRITERIA = ["gini", "entropy", "gain_ratio", "error", "twoing", "squared_error"]
CLASSIFIERS = [DecisionTreeClassifier, ID3Classifier, C45Classifier]
STOPS = [
    {"max_depth": 3},
    {"min_samples_leaf": 25},
    {"min_samples_split": 90},
    {"max_leaf_nodes": 7},
    {"min_impurity_decrease": 0.02},
]


def cart(criterion, **params):
    kind = DecisionTreeRegressor if criterion == "squared_error" else DecisionTreeClassifier
    return kind(criterion=criterion, **params)


@pytest.mark.parametrize("stop", STOPS, ids=str)
@pytest.mark.parametrize(
    ("criterion", "n_classes"), [("gini", 2), ("gini", 4), ("entropy", 3), ("squared_error", 0)]
)
def test_shallow_trees_equal_scikit_learns(criterion, n_classes, stop):
    # A seed with no tied splits, which scikit-learn settles at random.
    X, y = noisy(3, 500, n_classes, n_features=3)
    ours = cart(criterion, **stop).fit(X, y)
    theirs = getattr(reference, type(ours).__name__)(criterion=criterion, random_state=0, **stop)
    theirs.fit(X, y)
    queries, method = noisy(2, 500, n_features=3)[0], "predict_proba" if n_classes else "predict"
    assert getattr(ours, method)(queries) == pytest.approx(getattr(theirs, method)(queries))
    assert (ours.get_n_leaves(), ours.get_depth()) == (theirs.get_n_leaves(), theirs.get_depth())
    assert ours.feature_importances_ == pytest.approx(theirs.feature_importances_)


def every_split(X):
    return (split.branches(X)[0] for split in cart_splits(X))


@given(seeds, st.sampled_from(CRITERIA), st.sampled_from([2, 4]), st.sampled_from([1, 6]))
def test_every_split_is_the_best_by_brute_force(seed, criterion, n_classes, least):
    X, y = mixed(seed, 50, 0 if criterion == "squared_error" else n_classes)
    model = cart(criterion, max_depth=3, min_samples_leaf=least).fit(X, y)
    for node in tree_nodes(model, NAMES):
        if node.children:
            here, left = rows_through(model, X, node.id), rows_through(model, X, node.children[0])
            allowed = [s for s in every_split(X[here]) if least <= s.sum() <= len(s) - least]
            best = max(plain_score(criterion, y[here], split) for split in allowed)
            assert plain_score(criterion, y[here], left[here]) == pytest.approx(best)
            assert least <= left.sum() <= here.sum() - least


@pytest.mark.parametrize("criterion", ["gini", "twoing", "gain_ratio", "squared_error"])
def test_ordering_many_categories_finds_the_best_subset(criterion):
    X, y = mixed(0, 80, 0 if criterion == "squared_error" else 2, n_categories=10)
    left = rows_through(cart(criterion, max_depth=1).fit(X[:, :1], y), X[:, :1], 1)
    best = max(plain_score(criterion, y, split) for split in every_split(X[:, :1]))
    assert plain_score(criterion, y, left) == pytest.approx(best)


def test_many_categories_and_many_classes_are_separated():
    X = [[f"c{index}"] for index in range(40)]
    y = np.arange(40) * 7 % 5
    model = DecisionTreeClassifier().fit(X, y)
    assert (model.get_n_leaves(), model.score(X, y)) == (5, 1)


def test_regression_stump():
    values = [1, 2, 3, 8, 9, 10]
    model = DecisionTreeRegressor(max_depth=1).fit([[v] for v in values], values)
    assert tree_nodes(model, NAMES)[0].question == "a ≤ 5.5?"
    assert model.predict([[4], [5.5], [6]]).tolist() == [2, 2, 9]


@pytest.mark.parametrize("kind", [DecisionTreeClassifier, ID3Classifier])
def test_xor_needs_a_split_that_gains_nothing(kind):
    assert kind(max_depth=2).fit(*XOR).score(*XOR) == 1
    assert kind(min_gain=0).fit(*XOR).get_n_leaves() == 1


def test_min_gain_is_strict_and_in_the_targets_units():
    X, y = [[1], [2], [3], [8], [9], [10]], [1, 2, 3, 8, 9, 10]
    assert DecisionTreeRegressor(min_gain=12.25).fit(X, y).get_n_leaves() == 1
    assert DecisionTreeRegressor(min_gain=12.24).fit(X, y).get_n_leaves() == 2


@pytest.mark.parametrize("criterion", CRITERIA)
def test_ties_go_to_the_first_column_and_the_lowest_threshold(criterion):
    model = cart(criterion).fit([[1, 9], [2, 8], [3, 7], [4, 6]], [0, 1, 1, 0])
    assert tree_nodes(model, NAMES)[0].question == "a ≤ 1.5?"


def test_a_value_on_a_decimal_midpoint_goes_left():
    for tenths in range(-40, 400):
        model = DecisionTreeClassifier().fit([[tenths / 10], [(tenths + 2) / 10]], [0, 1])
        assert model.predict([[(tenths + 1) / 10]]) == 0


@pytest.mark.parametrize(
    ("below", "above"),
    [(1700000001, 1700000005), (1700000000, 1700000001), (1.0000000000000002, 1.0000000000000004)],
)
@pytest.mark.parametrize("kind", CLASSIFIERS)
def test_close_values_are_split_and_printed_apart(kind, below, above):
    X, y = [[below], [below], [above], [above]], list("aabb")
    model = kind().fit(X, y)
    assert (model.get_n_leaves(), model.score(X, y)) == (2, 1)
    assert below <= read_number(tree_nodes(model, NAMES)[0].question[4:-1]) < above


@pytest.mark.parametrize(("offset", "scale"), [(1.7e9, 1), (0, 1e-200), (0, 1e140)])
def test_the_targets_offset_and_scale_do_not_change_the_splits(offset, scale):
    X, y = noisy(0, n_classes=0)
    y = np.rint(y * 64)
    plain, moved = (DecisionTreeRegressor().fit(X, target) for target in (y, offset + scale * y))
    assert [node.question for node in tree_nodes(moved, NAMES)] == [
        node.question for node in tree_nodes(plain, NAMES)
    ]


@pytest.mark.parametrize("criterion", CRITERIA[:5])
def test_rows_that_cannot_be_told_apart_share_an_impure_leaf(criterion):
    model = cart(criterion).fit([[1, 7], [1, 7], [1, 7], [2, 7]], list("aabb"))
    assert model.predict_proba([[1, 7]])[0] == pytest.approx([2 / 3, 1 / 3])


@pytest.mark.parametrize("kind", CLASSIFIERS)
def test_an_unseen_category_stops_at_its_node(kind):
    model = kind(min_samples_leaf=1).fit([["red"], ["red"], ["blue"]], list("aab"))
    assert model.predict_proba([["green"], ["zinc"]]) == pytest.approx(np.array([[2, 1]] * 2) / 3)
    assert model.predict([["blue"]]) == "b"


def test_a_query_may_hold_only_the_numbers_of_a_text_column():
    model = ID3Classifier().fit([[1], [2], ["3+"]], list("abc"))
    assert model.predict([[2], [1]]).tolist() == ["b", "a"]


def test_text_in_a_numeric_column_is_refused():
    with pytest.raises(ValueError, match="Column 2 of X held numbers"):
        DecisionTreeClassifier().fit(*XOR).predict([[0, "tall"]])


def test_a_tree_2000_levels_deep_fits_predicts_and_pickles():
    X, y = np.arange(2001.0)[:, None], np.arange(2001) % 2
    model = pickle.loads(pickle.dumps(DecisionTreeClassifier().fit(X, y)))
    assert (model.get_depth(), model.score(X, y)) == (2000, 1)
    assert {len(rule.conditions) for rule in tree_rules(model, NAMES)} == {1}


def test_a_fit_that_runs_out_of_time_keeps_what_it_has():
    X, y = noisy(0)
    with progress.watch(seconds=-1):
        model = DecisionTreeClassifier().fit(X, y)
    assert (model.converged_, model.get_depth()) == (False, 1)
    assert "Time ran out" in model.notes_[0]


@pytest.mark.parametrize(
    "params",
    [
        {"criterion": "squared_error"},
        {"max_depth": 0},
        {"min_samples_split": 1},
        {"min_samples_leaf": 0.5},
        {"max_leaf_nodes": 1},
        {"min_impurity_decrease": -1},
        {"min_gain": np.nan},
        {"ccp_alpha": -1},
        {"node_cost": "high"},
        {"validation_fraction": 0.9},
        {"confidence": 0.6},
    ],
    ids=str,
)
def test_bad_parameters_are_named(params):
    with pytest.raises(ValueError, match=next(iter(params))):
        DecisionTreeClassifier(**params).fit(*XOR)


@given(degenerate(classes=True), st.sampled_from(CRITERIA[:5]))
def test_a_full_tree_answers_with_the_shares_among_equal_rows(data, criterion):
    X, y = data
    model = cart(criterion).fit(X, y)
    equal = (X[:, None] == X).all(axis=2)
    shares = equal @ (y[:, None] == model.classes_).astype(float) / equal.sum(axis=1)[:, None]
    assert model.predict_proba(X) == pytest.approx(shares)


@given(degenerate(classes=False))
def test_a_full_tree_answers_with_the_mean_among_equal_rows(data):
    X, y = data
    equal = (X[:, None] == X).all(axis=2)
    model = DecisionTreeRegressor().fit(X, y)
    assert model.predict(X) == pytest.approx(equal @ y / equal.sum(axis=1), rel=1e-14, abs=0)
    assert np.isfinite(model.feature_importances_).all()
