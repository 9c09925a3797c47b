import numpy as np
import pytest

from playground_core.lab.catalogue import models_for
from playground_core.lab.experiment.explain.why import why
from tests.experiments import (
    CLASSIFIERS,
    TEXT_READERS,
    for_entries,
    offered,
    run,
    shop,
    shop_roles,
    typed,
    uploaded,
)
from tests.explanation_checks import checked_why, printed

CLASSIFY, REGRESS, CLUSTER = map(models_for, ("classify", "regress", "cluster"))
SHOP = uploaded(shop())


def rows_of(fit, *positions):
    return [fit.dataset.X[[at]] for at in positions]


def values_of(explanation):
    return {line.label: line.value for step in explanation.steps for line in step.lines}


@for_entries()
@pytest.mark.parametrize(
    "settings",
    [{}, {"prep.scaling": "z-score", "prep.degree": 3}, {"prep.scaling": "robust", "data": "iris"}],
    ids=["plain", "degree", "iris"],
)
def test_steps_arrive_at_the_real_prediction(entry, settings):
    _, fit = run(entry, offered(entry, settings))
    for row in rows_of(fit, 0, 17, 39):
        checked_why(fit, row)
        checked_why(fit, row * 1.37 + 0.1)


@for_entries()
def test_steps_arrive_there_through_categories_dates_and_missing_values(entry):
    _, fit = run(entry, shop_roles(entry) | {"data.gaps": "fill", "prep.scaling": "min-max"}, SHOP)
    for row in rows_of(fit, 0, 3, 5, 20):
        checked_why(fit, row)


@for_entries(TEXT_READERS)
@pytest.mark.parametrize("kind", ["counts", "tf-idf"])
def test_steps_arrive_there_for_a_message(entry, kind):
    _, fit = run(entry, {"data": "spam", "prep.text": kind})
    for message in "", "Claim your FREE prize, prize winner", "zzyzx":
        explanation = checked_why(fit, np.array([message], dtype=object))
    assert "ignored: zzyzx" in printed(explanation)


@for_entries(CLASSIFIERS)
def test_steps_apply_the_threshold(entry):
    _, fit = run(entry, {"data.label_noise": 0.2})
    for threshold in 0.0, 0.2, 0.25, 0.6, 1.0:
        for row in rows_of(fit, 0, 1, 2, 3):
            explanation = checked_why(fit, row, threshold)
            assert f"threshold of {threshold:g}" in printed(explanation)
            assert "threshold of 0.5" not in printed(explanation) or not threshold


def test_powers_and_scaling_that_are_shown_are_the_models_inputs():
    entry = REGRESS["linear"]
    _, fit = run(entry, shop_roles(entry, extra=["town"]) | {"prep.degree": 2}, SHOP)
    row = fit.dataset.X[[1]]
    inputs = dict(zip(fit.names.features, fit.prepare(row)[0], strict=True))
    scale, _, powers, *_ = why(fit, row).steps
    for line in [*scale.lines, *powers.lines]:
        assert line.value == pytest.approx(inputs[line.label])


def test_worked_nearest_neighbours():
    table = typed({"x": [0, 0, 5, 5], "y": [0, 1, 5, 6], "class": [0, 0, 1, 1]})
    _, fit = run(CLASSIFY["knn"], table | {"model.n_neighbors": 3})
    explanation = checked_why(fit, np.array([[0.5, 0.5]]))
    assert explanation.prediction == 0
    assert np.round(explanation.steps[0].table["Distance"], 3).tolist() == [0.707, 0.707, 6.364]


def test_worked_distance():
    _, fit = run(CLASSIFY["knn"], typed({"x": [3, 9], "y": [4, 9], "class": ["a", "b"]}))
    assert values_of(checked_why(fit, np.zeros((1, 2))))["to row 1"] == 5


def test_worked_silhouette():
    table = typed({"x": [0, 1, 10, 11], "y": [0, 0, 0, 0]})
    _, fit = run(CLUSTER["kmeans"], table | {"model.n_clusters": 2})
    found = [values_of(checked_why(fit, row))["s"] for row in rows_of(fit, 0, 1, 2, 3)]
    assert np.round(found, 6).tolist() == [0.904762, 0.894737, 0.894737, 0.904762]


def test_worked_gaussian_naive_bayes():
    table = typed({"x": [1, 2, 10, 11], "y": [0, 0, 0, 0], "class": [0, 0, 1, 1]})
    _, fit = run(CLASSIFY["gaussian-nb"], table)
    text = printed(checked_why(fit, np.array([[1.8, 0]])))
    for number in "0.5", "1.5", "10.5", "−1.0989", "−152.30":
        assert number in text


@pytest.mark.parametrize(
    ("settings", "line"),
    [
        ({"prep.scaling": "min-max"}, "x′ = (9 − 2) / 7 = 1"),
        ({"prep.scaling": "z-score"}, "x′ = (9 − 5) / 2 = 2"),
        ({"prep.scaling": "z-score", "prep.ddof": 1}, "x′ = (9 − 5) / 2.138 = 1.871"),
        ({"prep.scaling": "robust"}, "x′ = (9 − 4.5) / 1.5 = 3"),
    ],
)
def test_worked_scaling(settings, line):
    _, fit = run(REGRESS["knn"], typed({"x": [2, 4, 4, 4, 5, 5, 7, 9], "y": range(8)}) | settings)
    assert line in printed(checked_why(fit, np.array([[9.0]])))


def test_worked_powers():
    _, fit = run(REGRESS["linear"], typed({"x": range(6), "y": range(6)}) | {"prep.degree": 3})
    values = values_of(checked_why(fit, np.array([[2.0]])))
    assert (values["x²"], values["x³"]) == (4, 8)


def test_worked_regression_stump():
    values = [1, 2, 3, 8, 9, 10]
    _, fit = run(REGRESS["tree"], typed({"x": values, "y": values}) | {"model.max_depth": 1})
    for x, expected in (4, 2), (6, 9):
        explanation = checked_why(fit, np.array([[x]], dtype=float))
        assert explanation.prediction == expected
        assert "5.5" in printed(explanation)


@pytest.mark.parametrize(("model", "data"), [("id3", "weather"), ("c45", "weather-numeric")])
def test_worked_weather_trees(model, data):
    _, fit = run(CLASSIFY[model], {"data": data})
    assert fit.model.get_n_leaves() == 5
    assert fit.decide(fit.responses).tolist() == fit.dataset.y.tolist()
    sunny, rainy = (printed(checked_why(fit, row)) for row in rows_of(fit, 0, 3))
    assert sunny.index("outlook") < sunny.index("humidity")
    assert rainy.index("outlook") < rainy.index("windy")


def test_worked_xor():
    table = typed({"x": [0, 0, 1, 1], "y": [0, 1, 0, 1], "class": [0, 1, 1, 0]})
    _, fit = run(CLASSIFY["tree"], table | {"model.max_depth": 2})
    assert [checked_why(fit, row).prediction for row in rows_of(fit, 0, 1, 2, 3)] == [0, 1, 1, 0]


def test_a_tied_vote_is_called_a_tie():
    table = typed({"x": [0, 2], "y": [0, 0], "class": ["b", "a"]})
    explanation = checked_why(run(CLASSIFY["knn"], table)[1], np.array([[1.0, 0]]))
    assert explanation.prediction == "a"
    assert "tie" in explanation.sentence
