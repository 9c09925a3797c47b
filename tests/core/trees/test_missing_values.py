import json

import numpy as np
import pandas as pd
import pytest

from playground_core import C45Classifier, ID3Classifier, explain, explain_training, trees
from playground_core.datasets.tables import weather
from playground_core.explanation.calculation import Names
from playground_core.trees import missing_values
from playground_core.trees.fast import growth
from tests.explanation_checks import checked_calculation, printed
from tests.fixtures.j48 import record

J48 = json.loads((record.HERE / "answers.json").read_text())["tables"]
NAMES = Names(["outlook", "temperature", "humidity", "windy"], "play")


def quinlans_table():
    """The weather, with no outlook for the overcast day that is 72 degrees and 90% humid."""
    table = pd.DataFrame(weather(numeric=True))
    table.loc[(table.temperature == 72) & (table.humidity == 90), "outlook"] = None
    return table[NAMES.features], table.play


@pytest.mark.parametrize("seed", record.SEEDS)
def test_agrees_with_j48_pruned_and_not(seed):
    assert record.differences(seed, J48[record.SEEDS.index(seed)]) == []


def test_the_recorded_tables_raise_branches_and_grow_large_trees():
    assert max(leaves for answers in J48 for leaves, _ in answers) > 50
    assert any(
        C45Classifier().fit(*record.table(seed)[:2]).growth_.tree.has_raised
        for seed in record.SEEDS
    )


def test_the_gain_is_scaled_and_the_missing_values_are_one_more_branch():
    X, y = quinlans_table()
    model = C45Classifier(confidence=None).fit(X, y)
    trial = trees.try_split(model, X, y, NAMES, 0, 0)
    lines = {line.label: line.value for step in trial.steps for line in step.lines}
    found = [lines[label] for label in ("scaled gain", "split information", "gain ratio")]
    assert np.round(found, 3).tolist() == [0.199, 1.809, 0.110]


def test_a_row_is_shared_out_in_fitting_and_in_predicting():
    X = [["a"]] * 6 + [["b"]] * 2 + [[None]]
    model = C45Classifier().fit(X, list("yyyyyynny"))
    _, a, b = trees.tree_nodes(model, Names(["x"]))
    assert (a.counts, b.counts) == ((0, 6.75), (2, 0.25))
    explanation = checked_calculation(explain(model, [None]))
    assert "P(y) = 0.75 × 6.75 / 6.75 + 0.25 × 0.25 / 2.25 = 0.7778" in printed(explanation)
    assert model.predict_proba([[np.nan]])[0] == pytest.approx([2 / 9, 7 / 9])


@pytest.mark.parametrize("seed", range(12))
def test_every_explanation_arrives_at_the_fit(seed):
    X, y, queries = record.table(seed)
    X, y, names = X[:100], y[:100], Names([f"x{at}" for at in range(len(X[0]))])
    model = C45Classifier(validation_fraction=0.25 if seed % 3 == 0 else None).fit(X, y)
    for row, expected in zip(queries, model.predict_proba(queries), strict=True):
        explanation = checked_calculation(explain(model, row))
        assert explanation.probabilities == pytest.approx(expected)
        assert explanation.prediction == model.predict([row])[0]
    grown = model.growth_.grown
    for node in grown.questions[:6]:
        report = trees.why_this_split(model, X, y, names, node)
        best = report.candidates[report.winner]
        assert report.winner == grown.feature[node]
        assert report.steps[-1].lines[-1].value == pytest.approx(best.score)
    kept = ~trees.held_out_rows(model)
    for node in model.growth_.tree.leaves[:6]:
        parts = trees.parts_through(model, X, node)
        assert parts[kept].sum() == pytest.approx(model.growth_.tree.size[node])
    checked_calculation(explain_training(model, X, y)[-1])


def test_none_nan_and_pandas_missing_values_are_one_thing():
    X, y = quinlans_table()
    X = X.assign(humidity=X.humidity.where(X.index != 2), empty=None)
    expected = C45Classifier().fit(X, y).predict_proba(X)
    as_lists = X.astype(object).where(X.notna(), None).to_numpy().tolist()
    for rows in as_lists, X.convert_dtypes(), X.astype({"outlook": "category"}):
        np.testing.assert_allclose(C45Classifier().fit(rows, y).predict_proba(rows), expected)
    with pytest.raises(ValueError, match="NaN"):
        ID3Classifier().fit(X, y)
    with pytest.raises(ValueError, match="NaN"):
        C45Classifier().fit(X, y.where(y.index > 0))


def test_a_row_of_missing_values_gets_the_classes_shares_in_any_batches(monkeypatch):
    X, y = quinlans_table()
    model = C45Classifier().fit(X.dropna(), y[X.outlook.notna()])
    monkeypatch.setattr(missing_values, "_MAX_PARTS", 2)
    assert model.predict_proba([[None] * 4] * 3)[:, 0] == pytest.approx([5 / 13] * 3)


def test_too_many_parts_stop_the_tree_with_a_note(monkeypatch):
    rng = np.random.default_rng(0)
    X = np.where(rng.random((400, 12)) < 0.7, None, rng.choice(list("abcdef"), (400, 12)))
    y = [sum(cell in ("a", "b") for cell in row) % 2 for row in X]
    monkeypatch.setattr(growth, "MAX_TERMS", 100)
    with pytest.warns(UserWarning, match="too many parts"):
        assert not C45Classifier().fit(X, y).converged_
