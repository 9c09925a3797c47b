"""The surface, the calculations and the animation of single trees."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground_core.base import clone
from playground_core.explanation.calculation import explain
from playground_core.explanation.trace import MAX_SNAPSHOTS, trace
from playground_core.numerics.surface import decision_surface, plain_surface, response
from playground_core.trees import (
    C45Classifier,
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    ID3Classifier,
    node_boxes,
    rows_through,
)
from playground_core.trees.explain.wording import read_number
from tests.tree_cases import (
    NAMES,
    XOR,
    assert_steps_can_be_checked_by_hand,
    degenerate,
    mixed,
    noisy,
)

MODELS = [
    (DecisionTreeClassifier(), 2),
    (DecisionTreeClassifier(criterion="gain_ratio", confidence=0.05), 3),
    (DecisionTreeClassifier(validation_fraction=0.3, ccp_alpha=0.01), 20),
    (ID3Classifier(max_leaf_nodes=12), 3),
    (C45Classifier(), 3),
    (DecisionTreeRegressor(node_cost=0.002), 0),
]


@pytest.mark.parametrize("offset", [0, 1.7e9])
@pytest.mark.parametrize(("model", "n_classes"), MODELS, ids=repr)
def test_the_painted_surface_is_the_plain_one(model, n_classes, offset):
    X, y = noisy(0, 200, n_classes)
    model = clone(model).fit(X + offset, y)
    edges = node_boxes(model)
    xs, ys = (np.unique(edges[:, axis].clip(offset - 4, offset + 4)) for axis in (0, 1))
    for grid in ((xs, ys), (xs[2:5], offset + np.geomspace(0.01, 3, 17)), (xs[:1], ys[-1:])):
        assert np.array_equal(decision_surface(model, *grid), plain_surface(model, *grid))


@given(degenerate(classes=True), st.sampled_from([model for model, _ in MODELS[:-1]]))
def test_the_surface_of_degenerate_data(data, model):
    X, y = data
    model, grid = clone(model).fit(X, y), (np.unique(X[:, 0]), np.unique(X[:, 1]))
    assert np.array_equal(decision_surface(model, *grid), plain_surface(model, *grid))


@pytest.mark.parametrize(("model", "n_classes"), MODELS, ids=repr)
def test_the_calculation_arrives_at_the_prediction(model, n_classes):
    model = clone(model).fit(*mixed(0, 80, n_classes))
    queries = mixed(1, 25, n_categories=5)[0]
    for row in queries:
        explanation = explain(model, row, NAMES)
        assert explanation.prediction == model.predict([row])[0]
        if n_classes:
            assert explanation.probabilities == pytest.approx(model.predict_proba([row])[0])
        assert all(rows_through(model, [row], node)[0] for node in explanation.evidence.nodes)
        assert_steps_can_be_checked_by_hand(explanation.steps)


@pytest.mark.parametrize("nudge", [-1e-9, 0, 1e-9])
def test_the_printed_comparison_is_true_even_next_to_the_threshold(nudge):
    model = DecisionTreeClassifier().fit([[0], [2 / 3]], [0, 1])
    table = explain(model, np.array([1 / 3 + nudge]), NAMES).steps[0].table
    holds = read_number(table["this row"][0]) <= read_number(table["question"][0][4:-1])
    assert holds == (table["answer"][0] == "yes") == (nudge <= 0)


def test_the_calculation_mentions_ties_and_unseen_categories():
    assert "tie" in explain(ID3Classifier(max_depth=1).fit(*XOR), XOR[0][0], NAMES).sentence
    model = ID3Classifier().fit([["red"], ["red"], ["blue"]], list("aab"))
    assert "no branch for green" in explain(model, np.array(["green"]), NAMES).sentence


@pytest.mark.parametrize(("model", "n_classes"), MODELS, ids=repr)
def test_the_animation_grows_and_then_prunes_to_the_fit(model, n_classes):
    X, y = noisy(0, 200, n_classes)
    model, grid = clone(model).fit(X, y), np.linspace(-3, 3, 9)
    snapshots = trace(model, X, y, NAMES).snapshots()
    sizes = [snapshot.model.get_n_leaves() for snapshot in snapshots]
    peak = int(np.argmax(sizes))
    assert len(snapshots) <= MAX_SNAPSHOTS
    assert sizes[:3] == [1, 2, 3]
    assert sizes == sorted(set(sizes[:peak])) + sorted(set(sizes[peak:]), reverse=True)
    assert np.array_equal(response(snapshots[-1].model, X), response(model, X))
    for snapshot in snapshots[::5]:
        state, rows = snapshot.model, ~model.growth_.held_out
        wrong = (state.predict(X) != y) if n_classes else (state.predict(X) - y) ** 2
        assert snapshot.loss == pytest.approx(wrong[rows].mean())
        assert np.array_equal(decision_surface(state, grid, grid), plain_surface(state, grid, grid))
