import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import tree as reference

from playground_core.base import clone
from playground_core.model_selection import KFold
from playground_core.resources import progress
from playground_core.trees import (
    C45Classifier,
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    ID3Classifier,
    held_out_rows,
    rows_through,
    tree_nodes,
)
from playground_core.trees.explain.pruning_curve import pruning_curve
from tests.tree_cases import NAMES, XOR, mixed, noisy, seeds

# Upper points of the normal distribution.
Z = {0.05: 1.6448536, 0.25: 0.6744898}

kinds = st.sampled_from([DecisionTreeClassifier, ID3Classifier, DecisionTreeRegressor])


def small_tree(kind, seed, **params):
    X, y = mixed(seed, 50, 0 if kind is DecisionTreeRegressor else 2, n_categories=3)
    model = kind(max_leaf_nodes=11, random_state=seed, **params).fit(X, y)
    return model, tree_nodes(model, NAMES), X, y


def subtrees(nodes, node=0):
    """Every way to prune, each as (its leaves, its questions)."""
    yield [node], []
    if nodes[node].children:
        for parts in itertools.product(*(subtrees(nodes, c) for c in nodes[node].children)):
            leaves, questions = (list(itertools.chain(*ids)) for ids in zip(*parts, strict=True))
            yield leaves, [node, *questions]


def kept(nodes):
    live = [node for node in nodes if not node.is_pruned_away]
    return [n.id for n in live if n.is_leaf], [n.id for n in live if not n.is_leaf]


def errors(node, y):
    if node.counts is None:
        return ((y - node.prediction) ** 2).sum()
    return (y != node.prediction).sum()


def assert_is_cheapest(nodes, cost, prefer):
    ways = list(subtrees(nodes))
    least = min(cost(*way) for way in ways)
    assert cost(*kept(nodes)) == pytest.approx(least)
    assert len(kept(nodes)[0]) == prefer(len(way[0]) for way in ways if cost(*way) < least + 1e-12)


@pytest.mark.parametrize(
    ("params", "n_classes"),
    [({}, 0), ({"max_depth": 4}, 3), ({"criterion": "entropy", "max_depth": 4}, 2)],
)
def test_cost_complexity_equals_scikit_learns(params, n_classes):
    X, y = noisy(3, 300 if n_classes else 100, n_classes)
    ours = (DecisionTreeClassifier if n_classes else DecisionTreeRegressor)(**params)
    theirs = getattr(reference, type(ours).__name__)(random_state=0, **params)
    path, expected = (model.cost_complexity_pruning_path(X, y) for model in (ours, theirs))
    assert path.ccp_alphas == pytest.approx(expected.ccp_alphas)
    assert path["impurities"] == pytest.approx(expected.impurities)
    for alpha in expected.ccp_alphas[-8:]:
        for model in (ours, theirs):
            model.set_params(ccp_alpha=alpha).fit(X, y)
        assert ours.get_n_leaves() == theirs.get_n_leaves()
        assert ours.predict(X) == pytest.approx(theirs.predict(X))
        assert ours.feature_importances_ == pytest.approx(theirs.feature_importances_)


@given(kinds, seeds, st.sampled_from([0.005, 0.02, 0.05]))
def test_cost_complexity_against_brute_force(kind, seed, alpha):
    _, nodes, _, y = small_tree(kind, seed, ccp_alpha=alpha)
    cost = [node.impurity * node.n_rows / len(y) + alpha for node in nodes]
    assert_is_cheapest(nodes, lambda leaves, _: sum(cost[leaf] for leaf in leaves), min)


@given(kinds, seeds, st.sampled_from([0.002, 0.01, 0.03]))
def test_node_cost_against_brute_force(kind, seed, penalty):
    model, nodes, X, y = small_tree(kind, seed, node_cost=penalty)
    wrong = [errors(node, y[rows_through(model, X, node.id)]) / len(y) for node in nodes]

    def cost(leaves, questions):
        return sum(wrong[leaf] for leaf in leaves) + penalty * len(leaves + questions)

    assert_is_cheapest(nodes, cost, max)


@given(kinds, seeds)
def test_reduced_error_against_brute_force(kind, seed):
    model, nodes, X, y = small_tree(kind, seed, validation_fraction=0.4)
    held_out = held_out_rows(model)
    assert (held_out.sum(), nodes[0].n_rows) == (20, 30)
    here = [rows_through(model, X, node.id) & held_out for node in nodes]
    as_leaf = [errors(node, y[here[node.id]]) for node in nodes]
    stuck = [errors(n, y[here[n.id] & ~np.any([here[c] for c in n.children], 0)]) for n in nodes]

    def cost(leaves, questions):
        return sum(as_leaf[leaf] for leaf in leaves) + sum(stuck[node] for node in questions)

    assert_is_cheapest(nodes, cost, min)


@pytest.mark.parametrize(("share", "count"), [(0.29, 29), (0.07, 7)])
def test_held_out_rows_are_counted_exactly_and_stratified(share, count):
    X, y = noisy(0, 100)
    model = DecisionTreeClassifier(validation_fraction=share, random_state=1).fit(X, y)
    assert sorted(np.bincount(y[held_out_rows(model)])) == [count // 2, count // 2 + 1]
    assert (held_out_rows(clone(model).fit(X, y)) == held_out_rows(model)).all()


def plain_pessimistic_pruning(nodes, X, y, confidence):
    """The recursive procedure. A tree is None, or (feature, threshold, left, right)."""

    def as_tuples(node):
        below = [as_tuples(nodes[child]) for child in node.children]
        return (node.feature, node.threshold, *below) if below else None

    def sides(tree, rows):
        left = X[rows, tree[0]] <= tree[1]
        return [(tree[2], rows[left]), (tree[3], rows[~left])]

    def leaves(tree, rows):
        return [rows] if tree is None else [r for side in sides(tree, rows) for r in leaves(*side)]

    def limit(rows):
        n, wrong, z = len(rows), len(rows) - np.bincount(y[rows]).max(), Z[confidence]
        if not wrong:
            return n * (1 - confidence ** (1 / n))
        # The larger root of (p − f)² = z² p (1 − p) / n.
        f = (wrong + 0.5) / n
        return n * np.roots([1 + z * z / n, -2 * f - z * z / n, f * f]).max()

    def prune(tree, rows):
        if tree is None:
            return None
        tree = (*tree[:2], *(prune(*side) for side in sides(tree, rows)))
        largest = max(sides(tree, rows)[::-1], key=lambda side: len(side[1]))[0]
        leaf, raised, whole = (sum(map(limit, leaves(t, rows))) for t in (None, largest, tree))
        if leaf <= min(whole, raised) + 0.1:
            return None
        return prune(largest, rows) if raised <= whole + 0.1 else tree

    rows = np.arange(len(y))
    return leaves(prune(as_tuples(nodes[0]), rows), rows)


def test_pessimistic_pruning_equals_the_recursive_procedure():
    raised = 0
    for seed, confidence in itertools.product(range(6), (0.05, 0.25)):
        X, y = noisy(seed, 80, 3)
        model = DecisionTreeClassifier(criterion="gain_ratio", confidence=confidence).fit(X, y)
        nodes = tree_nodes(model, NAMES)
        raised += sum(node.is_bypassed for node in nodes)
        expected = plain_pessimistic_pruning(nodes, X, y, confidence)
        assert model.get_n_leaves() == len(expected)
        for rows in expected:
            shares = np.bincount(y[rows], minlength=3) / len(rows)
            assert np.allclose(model.predict_proba(X[rows]), shares)
    assert raised > 5


def halves(y):
    return list(KFold(2).split(y))


@pytest.mark.parametrize("kind", ["ccp_alpha", "node_cost", "confidence"])
@pytest.mark.parametrize("model", [DecisionTreeClassifier(), C45Classifier()], ids=repr)
def test_each_point_of_a_curve_is_a_real_cross_validated_fit(model, kind):
    X, y = mixed(4, 90, 3)
    model = clone(model).fit(X, y)
    curve = pruning_curve(model, X, y, kind, halves(y))
    half = np.isin(np.arange(90), halves(y)[0][0])
    assert len(set(curve.n_leaves)) > 1
    for index, strength in enumerate(curve.strengths):
        twin = clone(model).set_params(**{kind: strength})
        assert twin.fit(X, y).get_n_leaves() == curve.n_leaves[index]
        assert 1 - twin.score(X, y) == pytest.approx(curve.training_error[index])
        right = [twin.fit(X[rows], y[rows]).score(X[~rows], y[~rows]) for rows in (half, ~half)]
        assert 1 - np.mean(right) == pytest.approx(curve.validation_error[index])


@pytest.mark.parametrize("kind", [DecisionTreeClassifier, DecisionTreeRegressor])
@pytest.mark.parametrize("share", [None, 0.4])
def test_the_reduced_error_curve_is_lowest_where_the_pruning_stops(kind, share):
    X, y = noisy(0, 300, 2 if kind is DecisionTreeClassifier else 0)
    model = kind(validation_fraction=share, random_state=0).fit(X, y)
    curve = pruning_curve(model, X, y, "validation_fraction", [])
    model.set_params(validation_fraction=share or 0.3).fit(X, y)
    error = ((model.predict(X) - y)[held_out_rows(model)] ** 2).mean()
    at = curve.n_leaves.tolist().index(model.get_n_leaves())
    assert [curve.validation_error[at], curve.validation_error.min()] == pytest.approx([error] * 2)
    assert (curve.training_error[0], curve.n_leaves[-1]) == (0, 1)


def test_a_curve_for_a_tree_with_nothing_to_cut():
    model = DecisionTreeClassifier(min_gain=0).fit(*XOR)
    assert pruning_curve(model, *XOR, "ccp_alpha", halves(XOR[1])).n_leaves.tolist() == [1]


def test_regression_has_no_pessimistic_curve():
    with pytest.raises(ValueError, match="kind must be one of"):
        pruning_curve(DecisionTreeRegressor().fit(*XOR), *XOR, "confidence", [])


def test_a_curve_that_runs_out_of_time_is_refused_and_leaves_the_model_alone():
    X, y = noisy(0)
    model = C45Classifier().fit(X, y)
    with progress.watch(seconds=-1), pytest.raises(ValueError, match="Time ran out"):
        pruning_curve(model, X, y, "ccp_alpha", halves(y))
    assert model.converged_
