import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground_core.base import clone
from playground_core.explanation.calculation import Names
from playground_core.trees import (
    C45Classifier,
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    ID3Classifier,
    held_out_rows,
    node_boxes,
    rows_through,
    split_segments,
    tree_nodes,
    tree_rules,
    try_split,
    why_this_split,
)
from playground_core.trees.explain.wording import read_number, threshold_text
from tests.tree_cases import (
    NAMES,
    PLAY,
    WEATHER,
    WEATHER_NAMES,
    XOR,
    assert_steps_can_be_checked_by_hand,
    degenerate,
    mixed,
    noisy,
    plain_score,
)

CART = [
    *(
        DecisionTreeClassifier(criterion=criterion, max_depth=3, min_samples_leaf=3)
        for criterion in ("gini", "entropy", "gain_ratio", "error", "twoing")
    ),
    DecisionTreeRegressor(max_depth=3),
]
PRUNED = [
    DecisionTreeClassifier(ccp_alpha=0.02),
    DecisionTreeClassifier(criterion="gain_ratio", confidence=0.05),
    DecisionTreeClassifier(validation_fraction=0.3),
    DecisionTreeRegressor(node_cost=0.02),
    ID3Classifier(confidence=0.25),
    C45Classifier(),
]


def fit(model, data=mixed, n_classes=3, **sizes):
    X, y = data(2, n_classes=0 if isinstance(model, DecisionTreeRegressor) else n_classes, **sizes)
    return clone(model).fit(X, y), X, y


@pytest.mark.parametrize("data", [mixed, noisy])
@pytest.mark.parametrize("model", PRUNED, ids=repr)
def test_nodes_count_the_rows_that_pass_through_them(model, data):
    model, X, y = fit(model, data)
    nodes = tree_nodes(model, NAMES)
    for node in nodes:
        here = y[rows_through(model, X, node.id) & ~held_out_rows(model)]
        assert node.n_rows == len(here)
        if node.counts is None:
            assert (node.prediction, node.impurity) == pytest.approx((here.mean(), here.var()))
        else:
            assert node.counts == tuple(np.bincount(here, minlength=3))
        assert bool(node.reason) == (node.is_leaf or node.is_pruned_away or node.is_bypassed)
        assert all(nodes[child].parent == node.id for child in node.children)
    assert sum(node.is_leaf for node in nodes) == model.get_n_leaves()


@pytest.mark.parametrize("params", [{"ccp_alpha": 0.02}, {"confidence": 0.1}, {"node_cost": 0.01}])
def test_pruning_leaves_the_ids_alone(params):
    X, y = noisy(0)
    whole, cut = (tree_nodes(DecisionTreeClassifier(**p).fit(X, y), NAMES) for p in ({}, params))
    assert any(node.is_pruned_away for node in cut)
    assert [(n.parent, n.question) for n in cut] == [(n.parent, n.question) for n in whole]


@pytest.mark.parametrize(
    ("params", "words"),
    [
        ({}, "It is pure"),
        ({"max_depth": 2}, "max depth of 2"),
        ({"min_samples_split": 50}, "fewer than the 50 rows"),
        ({"min_samples_leaf": 30}, "at least 30 rows in each branch"),
        ({"min_gain": 0.1}, "min gain of 0.1"),
        ({"min_impurity_decrease": 0.05}, "by less than 0.05"),
        ({"max_leaf_nodes": 3}, "limit of 3 leaves"),
        ({"ccp_alpha": 0.05}, "no more than α = 0.05"),
        ({"node_cost": 0.05}, "error + 0.05 × nodes"),
        ({"validation_fraction": 0.5}, "held-out rows"),
        ({"confidence": 0.01}, "pessimistic"),
    ],
)
def test_a_leaf_says_which_rule_made_it(params, words):
    model = DecisionTreeClassifier(random_state=0, **params).fit(*noisy(0))
    reasons = [node.reason for node in tree_nodes(model, NAMES) if node.is_leaf]
    assert any(words in reason for reason in reasons)


def test_names_are_shown_as_typed():
    model = ID3Classifier().fit([["<=50K"], ["$5 to {9}"]], ["R&D", "a\\"])
    rule = tree_rules(model, Names(["mass [g]"], "Leaf.Len"))[0]
    assert rule.text == "If mass [g] = $5 to {9}, then Leaf.Len = a\\"


@pytest.mark.parametrize(
    ("threshold", "below", "above", "text"),
    [
        (2.45, 1.9, 3.0, "2.45"),
        (1234.5, 1230, 1239, "1234.5"),
        (0.123456789, 0.1, 0.15, "0.1235"),
        (0.123456789, 0.12345, 0.12346, "0.123457"),
        (-1700000000.5, -1700000001, -1700000000, "−1700000000.5"),
        (2.5e-12, 2e-12, 3e-12, "2.5e−12"),
    ],
)
def test_thresholds_are_printed_with_enough_digits(threshold, below, above, text):
    assert threshold_text(threshold, below, above) == text


def satisfies(condition, row):
    match condition.split(" ", 2):
        case [name, "=" | "in", categories]:
            return row[NAMES.features.index(name)] in categories.strip("{}").split(", ")
        case [name, ">", limit]:
            return row[NAMES.features.index(name)] > read_number(limit)
        case [name, "≤", limit]:
            return row[NAMES.features.index(name)] <= read_number(limit)
        case [limit, "<", rest]:
            return satisfies(f"{rest[0]} > {limit}", row) and satisfies(rest, row)
    raise AssertionError(condition)


@pytest.mark.parametrize("data", [mixed, noisy])
@pytest.mark.parametrize("model", PRUNED[:2] + PRUNED[3:], ids=repr)
def test_the_printed_rules_predict_as_the_tree_does(model, data):
    model, X, _ = fit(model, data)
    rules = tree_rules(model, NAMES)
    assert max(len(rule.conditions) for rule in rules) <= X.shape[1]
    for row, expected in zip(X, model.predict(X), strict=True):
        matching = [r for r in rules if all(satisfies(c, row) for c in r.conditions)]
        assert [rule.prediction for rule in matching] == [expected]


@pytest.mark.parametrize("model", PRUNED, ids=repr)
def test_a_nodes_box_holds_exactly_its_rows(model):
    model, X, _ = fit(model, noisy)
    for node, box in enumerate(node_boxes(model)):
        inside = ((box[:, 0] < X) & (box[:, 1] >= X)).all(axis=1)
        assert (inside == rows_through(model, X, node)).all()


def test_segments_end_at_the_splits_above_them_and_at_the_window():
    model = DecisionTreeClassifier().fit(*XOR)
    assert split_segments(model, (-1, 2), (-3, 4)).ends.tolist() == [
        [[0.5, -3], [0.5, 4]],
        [[-1, 0.5], [0.5, 0.5]],
        [[0.5, 0.5], [2, 0.5]],
    ]
    assert split_segments(model, (1, 2), (-3, 4)).node.tolist() == [2]
    assert split_segments(
        model.set_params(ccp_alpha=1).fit(*XOR), (0, 1), (0, 1)
    ).is_pruned_away.all()


@pytest.mark.parametrize(("n_classes", "n_categories"), [(2, 4), (5, 20)])
@pytest.mark.parametrize("model", [*CART, *PRUNED[2:3], *PRUNED[4:]], ids=repr)
def test_the_report_names_the_real_split_and_works_out_its_score(model, n_classes, n_categories):
    model, X, y = fit(model, n_classes=n_classes, n_categories=n_categories, n_rows=90)
    for node in tree_nodes(model, NAMES)[:8]:
        report = why_this_split(model, X, y, NAMES, node.id)
        assert report.sentence
        if node.children:
            best = report.candidates[report.winner]
            assert (best.feature, best.question) == (node.feature, node.question)
            assert best.threshold == node.threshold
            assert report.steps[-1].lines[-1].value == pytest.approx(best.score)
            assert all(c.ineligible or c.score <= best.score + 1e-12 for c in report.candidates)
        if node.id < 2:
            assert_steps_can_be_checked_by_hand(report.steps)


@pytest.mark.parametrize("model", CART, ids=repr)
def test_curves_and_trials_follow_the_definitions(model):
    model, X, y = fit(model, n_classes=2)
    curve = why_this_split(model, X, y, NAMES, 0).candidates[1].curve
    assert curve.thresholds.tolist() == [value + 0.5 for value in range(11)]
    for threshold, score, allowed in zip(
        curve.thresholds, curve.scores, curve.allowed, strict=True
    ):
        left = X[:, 1] <= threshold
        trial = try_split(model, X, y, NAMES, 0, 1, threshold)
        assert [score, trial.score] == pytest.approx([plain_score(model.criterion, y, left)] * 2)
        assert allowed == (min(left.sum(), (~left).sum()) >= model.min_samples_leaf)
        assert allowed != ("may not use" in trial.sentence)
    trial = try_split(model, X, y, NAMES, 0, 2, categories=["q1"])
    assert trial.score == pytest.approx(plain_score(model.criterion, y, X[:, 2] == "q1"))


def test_the_stumps_squared_error_falls_by_73_and_a_half():
    X, y = [[1], [2], [3], [8], [9], [10]], [1, 2, 3, 8, 9, 10]
    report = why_this_split(DecisionTreeRegressor().fit(X, y), X, y, NAMES, 0)
    assert str(report.steps[-1].lines[1]) == "fall in squared error = 77.5 − 4 = 73.5"


def test_ties_are_called_ties():
    report = why_this_split(DecisionTreeClassifier().fit(*XOR), *XOR, NAMES, 0)
    assert "gain, 0. It ties with b" in report.sentence


def test_a_trial_that_splits_nothing_says_so():
    trial = try_split(DecisionTreeClassifier().fit(*XOR), *XOR, NAMES, 0, 0, threshold=7)
    assert np.isnan(trial.score)
    assert "not a split" in trial.sentence


def test_wrong_rows_nodes_and_questions_are_refused():
    model = ID3Classifier().fit(WEATHER, PLAY)
    with pytest.raises(ValueError, match="same rows"):
        why_this_split(model, WEATHER[:9], PLAY[:9], WEATHER_NAMES, 0)
    with pytest.raises(ValueError, match="node must be"):
        rows_through(model, WEATHER, 8)
    with pytest.raises(ValueError, match="outlook takes categories"):
        try_split(model, WEATHER, PLAY, WEATHER_NAMES, 0, 0, threshold=1)
    with pytest.raises(ValueError, match="two numeric features"):
        node_boxes(model)


@given(st.data(), st.sampled_from([*CART, ID3Classifier(), C45Classifier()]))
def test_degenerate_nodes_can_be_inspected(data, model):
    X, y = data.draw(degenerate(classes=not isinstance(model, DecisionTreeRegressor)))
    model = clone(model).fit(X, y)
    nodes = tree_nodes(model, NAMES)
    for node in (nodes[0], nodes[-1]):
        report = why_this_split(model, X, y, NAMES, node.id)
        assert all(np.isfinite(c.score) or c.ineligible for c in report.candidates)
        assert_steps_can_be_checked_by_hand(report.steps)


def test_a_leaf_that_was_given_rows_no_longer_claims_to_be_pure():
    model = DecisionTreeClassifier(criterion="gain_ratio", confidence=0.05).fit(*noisy(0, 80, 3))
    leaves = [node for node in tree_nodes(model, NAMES) if node.is_leaf]
    assert any("Before that: It is pure" in leaf.reason for leaf in leaves)
    assert not any(leaf.impurity and leaf.reason.startswith("It is pure") for leaf in leaves)
