"""ID3 and C4.5 against published trees, and against the output of Weka 3.6.14's J48."""

import numpy as np
import pytest
from sklearn.datasets import load_iris

from playground_core.explanation.calculation import Names
from playground_core.trees import (
    C45Classifier,
    DecisionTreeClassifier,
    ID3Classifier,
    tree_nodes,
    tree_rules,
    why_this_split,
)
from tests.tree_cases import NAMES, NUMERIC_WEATHER, PLAY, WEATHER, WEATHER_NAMES, XOR

WEATHER_RULES = [
    "If outlook = overcast, then play = yes",
    "If outlook = rain and windy = false, then play = yes",
    "If outlook = rain and windy = true, then play = no",
    "If outlook = sunny and humidity = high, then play = no",
    "If outlook = sunny and humidity = normal, then play = yes",
]


def rules(model, names):
    return [rule.text for rule in tree_rules(model, names)]


def test_the_weather_table_gives_the_published_gains():
    model = ID3Classifier().fit(WEATHER, PLAY)
    report = why_this_split(model, WEATHER, PLAY, WEATHER_NAMES, 0)
    assert round(tree_nodes(model, WEATHER_NAMES)[0].impurity, 4) == 0.9403
    assert [round(c.score, 4) for c in report.candidates] == [0.2467, 0.0292, 0.1518, 0.0481]
    report = why_this_split(C45Classifier().fit(WEATHER, PLAY), WEATHER, PLAY, WEATHER_NAMES, 0)
    assert round(report.candidates[0].score, 4) == 0.1564
    assert "below the average" in report.candidates[3].ineligible


@pytest.mark.parametrize("kind", [ID3Classifier, C45Classifier])
def test_the_weather_table_gives_the_published_tree(kind):
    assert rules(kind().fit(WEATHER, PLAY), WEATHER_NAMES) == WEATHER_RULES


@pytest.mark.parametrize(("kind", "threshold"), [(C45Classifier, 75), (ID3Classifier, 77.5)])
def test_c45_moves_a_threshold_to_a_training_value(kind, threshold):
    model = kind().fit(NUMERIC_WEATHER, PLAY)
    assert rules(model, WEATHER_NAMES) == [
        *WEATHER_RULES[:3],
        f"If outlook = sunny and humidity ≤ {threshold}, then play = yes",
        f"If outlook = sunny and humidity > {threshold}, then play = no",
    ]
    assert model.score(NUMERIC_WEATHER, PLAY) == 1


def test_c45_on_iris_is_j48s_tree():
    model = C45Classifier().fit(*load_iris(return_X_y=True))
    assert [(r.conditions, r.n_rows, r.n_right) for r in tree_rules(model, NAMES)] == [
        (("d ≤ 0.6",), 50, 50),
        (("0.6 < d ≤ 1.7", "c ≤ 4.9"), 48, 47),
        (("0.6 < d ≤ 1.5", "c > 4.9"), 3, 3),
        (("1.5 < d ≤ 1.7", "c > 4.9"), 3, 2),
        (("d > 1.7",), 46, 45),
    ]


def test_an_id_column_fools_id3_but_not_c45():
    X = np.column_stack([[f"day {day}" for day in range(14)], WEATHER])
    names = Names(["day", *WEATHER_NAMES.features], "play")
    assert ID3Classifier().fit(X, PLAY).get_n_leaves() == 14
    assert rules(C45Classifier().fit(X, PLAY), names) == WEATHER_RULES


def test_c45_makes_no_split_that_gains_nothing():
    assert C45Classifier(min_samples_leaf=1, confidence=None).fit(*XOR).get_n_leaves() == 1


def test_c45_collapses_a_split_that_corrects_no_error():
    X, y = [["p"]] * 5 + [["q"]] * 5, list("aaaaaaaabb")
    root = tree_nodes(C45Classifier(confidence=None).fit(X, y), NAMES)[0]
    assert root.is_leaf
    assert root.reason.startswith("Collapsed")
    assert DecisionTreeClassifier().fit(X, y).get_n_leaves() == 2


def test_an_empty_branch_answers_as_its_parent():
    X = [["x", "p"], ["x", "q"], ["x", "q"], ["y", "p"], ["y", "q"], ["y", "r"], ["z", "q"]]
    model = ID3Classifier().fit(X, list("abbcccd"))
    (empty,) = [node for node in tree_nodes(model, NAMES) if node.n_rows == 0]
    assert (empty.condition, empty.prediction) == ("b = r", "b")
    assert model.predict_proba([["x", "r"]])[0] == pytest.approx([1 / 3, 2 / 3, 0, 0])


def test_columns_with_many_categories_get_no_empty_branches():
    rng = np.random.default_rng(0)
    X, y = rng.integers(100, size=(400, 2)).astype(str), rng.integers(2, size=400)
    model = ID3Classifier().fit(X, y)
    assert model.get_depth() == 2
    assert all(node.n_rows for node in tree_nodes(model, NAMES))


def test_the_leaf_limit_skips_a_split_with_too_many_branches():
    assert ID3Classifier(max_leaf_nodes=2).fit(WEATHER, PLAY).get_n_leaves() == 1
    assert ID3Classifier(max_leaf_nodes=4).fit(WEATHER, PLAY).get_n_leaves() == 4
