"""The recursive tree gives the worked answers, and the engine that runs gives its trees."""

from itertools import chain
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from playground_core.ensembles import (
    GradientBoostingClassifier,
    GradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from playground_core.ensembles.boosting import boost
from playground_core.ensembles.forest import average, random_forest
from playground_core.numerics.surface import decision_surface, grid_points, response
from playground_core.trees import (
    C45Classifier,
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    ID3Classifier,
    recursive_c45,
    tree_nodes,
)
from playground_core.trees.fast import categories, splitters, thresholds
from playground_core.trees.fast.growth import FeatureDraw
from playground_core.trees.pruning import pessimistic_errors
from playground_core.trees.recursive import cart_splits, grow, id3_splits, leaf_of, prune
from playground_core.trees.tree import Stop
from playground_core.validation.checks import make_rng
from tests.tree_cases import IMPURITIES, NAMES, PLAY, SCORES, WEATHER, mixed, noisy, seeds

quick = settings(max_examples=25)
depths = st.sampled_from([2, None])


@st.composite
def tables(draw, n_classes):
    """Distinct numbers, repeated numbers, or numbers beside text."""
    seed, kind = draw(seeds), draw(st.sampled_from(["distinct", "repeated", "text"]))
    if kind == "text":
        return mixed(seed, 24, n_classes)
    X, y = noisy(seed, 24, n_classes)
    return (X if kind == "distinct" else X.round()), y


def outline(tree):
    if tree.split is None:
        return len(tree.y)
    threshold = tree.split.threshold
    asked = tree.split.feature, threshold and round(threshold, 9)
    return *asked, [outline(child) for child in tree.children if len(child.y)]


def outline_of_nodes(nodes, at=0):
    node = nodes[at]
    if node.is_leaf:
        return node.n_rows
    if node.is_bypassed:
        (kept,) = (child for child in node.children if not nodes[child].is_pruned_away)
        return outline_of_nodes(nodes, kept)
    # The estimators also keep a branch for a category that no row at the node has.
    below = [outline_of_nodes(nodes, child) for child in node.children if nodes[child].n_rows]
    return node.feature, node.threshold and round(node.threshold, 9), below


def answers(tree, X, classes=None):
    leaves = [leaf_of(tree, row).y for row in X]
    return np.array([(y if classes is None else y[:, None] == classes).mean(0) for y in leaves])


def assert_same_tree(model, tree, X):
    assert outline_of_nodes(tree_nodes(model, NAMES)) == outline(tree)
    assert response(model, X) == pytest.approx(answers(tree, X, getattr(model, "classes_", None)))


def cart(criterion, **params):
    kind = DecisionTreeRegressor if criterion == "squared_error" else DecisionTreeClassifier
    return kind(criterion=criterion, **params)


def test_id3_grows_quinlans_weather_tree():
    tree = grow(WEATHER, PLAY, id3_splits, SCORES["entropy"], np.inf)
    # Overcast is a leaf, rain asks about the wind, and sunny about the humidity.
    assert outline(tree) == (0, None, [4, (3, None, [3, 2]), (2, None, [3, 2])])
    parts = [PLAY[rows] for rows in tree.split.branches(WEATHER)]
    assert SCORES["entropy"](PLAY, parts) == pytest.approx(0.2467, abs=1e-4)
    assert SCORES["gain_ratio"](PLAY, parts) == pytest.approx(0.1564, abs=1e-4)


@pytest.mark.parametrize("criterion", SCORES)
@settings(max_examples=12)
@given(data=st.data(), depth=depths, n_classes=st.sampled_from([2, 3]))
def test_cart_is_the_recursive_tree(criterion, data, depth, n_classes):
    X, y = data.draw(tables(0 if criterion == "squared_error" else n_classes))
    tree = grow(X, y, cart_splits, SCORES[criterion], depth or np.inf)
    assert_same_tree(cart(criterion, max_depth=depth).fit(X, y), tree, X)


@quick
@given(tables(3), depths)
def test_id3_is_the_recursive_tree(table, depth):
    tree = grow(*table, id3_splits, SCORES["entropy"], depth or np.inf)
    assert_same_tree(ID3Classifier(max_depth=depth).fit(*table), tree, table[0])


def mistakes(y):
    return len(y) - np.unique(y, return_counts=True)[1].max(initial=0)


def recursive_c45_tree(X, y, min_leaf, confidence, depth=np.inf):
    def errors(y):
        return pessimistic_errors(len(y), mistakes(y), confidence) if len(y) else 0

    c45 = recursive_c45.C45([sorted(set(column)) for column in X.T], len(y), len(set(y)), min_leaf)
    collapsed = prune(c45.grow(X, y, depth), mistakes)
    return recursive_c45.prune(collapsed, X, y, errors) if confidence else collapsed


@quick
@given(
    seeds,
    st.sampled_from([mixed, noisy]),
    st.sampled_from([(12, 2), (40, 3), (90, 2)]),
    st.sampled_from([1, 2, 4]),
    st.sampled_from([None, 0.05, 0.25]),
)
@example(0, mixed, (40, 3), 2, 0.25)  # It raises a branch.
def test_c45_is_the_recursive_tree(seed, make, size, min_leaf, confidence):
    X, y = make(seed, *size)
    model = C45Classifier(min_samples_leaf=min_leaf, confidence=confidence).fit(X, y)
    assert_same_tree(model, recursive_c45_tree(X, y, min_leaf, confidence), X)


@quick
@given(st.data(), st.sampled_from(["gini", "squared_error"]), st.sampled_from([0.01, 0.04]))
def test_cost_complexity_is_the_recursive_pruning(data, criterion, alpha):
    X, y = data.draw(tables(2 if criterion == "gini" else 0))
    tree = grow(X, y, cart_splits, SCORES[criterion], 4)
    tree = prune(tree, lambda part: len(part) / len(y) * IMPURITIES[criterion](part) + alpha)
    assert_same_tree(cart(criterion, max_depth=4, ccp_alpha=alpha).fit(X, y), tree, X)


@settings(max_examples=10)
@given(seeds)
def test_the_painted_surface_is_the_recursive_trees(seed):
    X, y = noisy(seed, 24, 3)
    tree, lines = grow(X, y, cart_splits, SCORES["gini"], np.inf), np.linspace(-2, 2, 7)
    painted = decision_surface(DecisionTreeClassifier().fit(X, y), lines, lines)
    expected = answers(tree, grid_points(lines, lines), np.arange(3))
    assert painted.reshape(-1, 3) == pytest.approx(expected)


@pytest.mark.parametrize("n_classes", [0, 2, 3])
@settings(max_examples=6)
@given(data=st.data(), subsample=st.sampled_from([1, 0.75]))
def test_gradient_boosting_is_the_textbooks(n_classes, data, subsample):
    X, y = data.draw(tables(n_classes))
    kind = GradientBoostingClassifier if n_classes else GradientBoostingRegressor
    params = {"n_estimators": 3, "learning_rate": 0.5, "max_depth": 2, "subsample": subsample}
    model, rng = kind(random_state=0, **params).fit(X, y), make_rng(0)
    matrix, targets = model.encode_with_targets(X, y)
    samples = [model.draw_rows(rng, len(y)) for _ in range(3)]
    *_, scores = boost(X, targets, model.stages_.loss, 0.5, 2, samples)
    assert model.stages_.scores(matrix) == pytest.approx(scores)


def feature_orders(tree, node, draw, n_features):
    """The order in which each node that searched drew the features, from left to right."""
    if tree.stop[node] in (Stop.NOT_STOPPED, Stop.NO_SPLIT):
        yield draw.shuffled(np.array([0]), n_features)[:, 0]
    seeds = draw.for_children(np.array([0])).seeds
    for at, child in enumerate(tree.children(node)):
        yield from feature_orders(tree, child, FeatureDraw(draw.count, seeds[[at]]), n_features)


@pytest.mark.parametrize("n_classes", [0, 3, 6])
@settings(max_examples=8)
@given(data=st.data(), n_tried=st.sampled_from([1, 2]))
def test_a_forest_is_the_textbooks_given_the_same_random_draws(n_classes, data, n_tried):
    X, y = data.draw(tables(n_classes))
    n_tried = min(n_tried, X.shape[1] - 1)
    kind = RandomForestClassifier if n_classes else RandomForestRegressor
    model = kind(3, max_features=n_tried, max_depth=3, random_state=data.draw(seeds)).fit(X, y)
    seed, n_features = model.forest_.bagging.seed, X.shape[1]
    orders = chain.from_iterable(
        feature_orders(
            model.forest_.trees.tree(at),
            0,
            FeatureDraw.at_roots(1, seed, np.array([at])),
            n_features,
        )
        for at in range(3)
    )
    rng = SimpleNamespace(integers=make_rng(seed).integers, permutation=lambda n: next(orders))
    trees = list(random_forest(X, y, 3, n_tried, SCORES[model.criterion], 3, rng))
    expected = average(np.array([answers(t, X, getattr(model, "classes_", None)) for t in trees]))
    assert response(model, X) == pytest.approx(expected)


@pytest.mark.parametrize("criterion", ["gini", "entropy", "squared_error"])
def test_a_table_too_wide_for_one_scan_gives_the_same_tree(criterion, monkeypatch):
    monkeypatch.setattr(splitters, "SCAN_SIZE", 1)
    X, y = noisy(0, 30, 0 if criterion == "squared_error" else 3, n_features=4)
    tree = grow(X, y, cart_splits, SCORES[criterion], np.inf)
    assert_same_tree(cart(criterion).fit(X, y), tree, X)


def many_columns(seed, n_classes, n_categories=(2, 5, 3, 6), n_rows=40):
    """Text columns of these sizes, with a numeric column after the first."""
    rng = np.random.default_rng(seed)
    columns = [rng.choice(list("abcdefghijkl"[:count]), n_rows) for count in n_categories]
    columns.insert(1, rng.normal(size=n_rows).round(1))
    X = np.array([column.astype(object) for column in columns]).T
    return X, rng.integers(n_classes, size=n_rows) if n_classes else rng.normal(size=n_rows)


@pytest.mark.parametrize("n_classes", [0, 2, 7])
@settings(max_examples=6)
@given(seed=seeds, scan_size=st.sampled_from([1, 300, 10**6]), max_table=st.sampled_from([0, 999]))
def test_the_ways_of_large_tables_give_the_recursive_tree(n_classes, seed, scan_size, max_table):
    X, y = many_columns(seed, n_classes)
    criterion = "gini" if n_classes else "squared_error"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(splitters, "SCAN_SIZE", scan_size)
        patch.setattr(categories, "SCAN_SIZE", scan_size)
        patch.setattr(thresholds, "_FEW_CELLS", 0)
        patch.setattr("playground_core.trees.routes._MAX_TABLE", max_table)
        tree = grow(X, y, cart_splits, SCORES[criterion], np.inf)
        assert_same_tree(cart(criterion).fit(X, y), tree, X)


@settings(max_examples=4)
@given(seeds)
def test_sorting_many_categories_finds_the_best_of_all_subsets(seed):
    X, y = many_columns(seed, 0, (9, 10), n_rows=60)
    tree = grow(X, y, cart_splits, SCORES["squared_error"], 2)
    assert_same_tree(cart("squared_error", max_depth=2).fit(X, y), tree, X)
