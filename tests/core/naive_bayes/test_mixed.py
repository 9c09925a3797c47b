import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import naive_bayes

from playground_core import GaussianNB, MixedNB, explain, explain_training
from playground_core.datasets.tables import weather
from tests.explanation_checks import assert_reaches, checked_calculation, printed

TABLE = pd.DataFrame(weather(numeric=True))
X, Y = TABLE[["outlook", "temperature", "humidity", "windy"]], TABLE.play
DAY = {"outlook": "sunny", "temperature": 66, "humidity": 90, "windy": "true"}


def test_the_weather_table_as_it_is_worked_by_hand():
    model = MixedNB(alpha=0, ddof=1).fit(X, Y)
    expected = []
    for _, rows in X.groupby(Y):
        factors = [len(rows) / len(X), *((rows[c] == DAY[c]).mean() for c in ("outlook", "windy"))]
        for name in "temperature", "humidity":
            factors.append(stats.norm(rows[name].mean(), rows[name].std()).pdf(DAY[name]))
        expected.append(np.prod(factors))
    assert np.exp(model.predict_joint_log_proba(pd.DataFrame([DAY]))[0]) == pytest.approx(expected)
    explanation = checked_calculation(explain(model, DAY))
    assert "P(outlook: sunny | yes) = 2/9" in printed(explanation)
    assert explanation.probabilities == pytest.approx(expected / np.sum(expected))
    assert_reaches(checked_calculation(explain_training(model, X, Y)[0]), model)


def test_it_is_scikit_learns_two_models_multiplied():
    rng = np.random.default_rng(0)
    y = rng.integers(0, 3, 200)
    numbers, codes = rng.normal(y[:, None], 1, (200, 2)), rng.binomial([3, 1], (y[:, None] + 1) / 5)
    table = pd.DataFrame({"a": numbers[:, 0], "size": [f"s{n}" for n in codes[:, 0]]})
    table = table.assign(b=numbers[:, 1], smokes=codes[:, 1])
    model = MixedNB(alpha=0.5).fit(table, y)
    assert (model.measured_.tolist(), model.counted_.tolist()) == ([0, 2], [1, 3])
    densities = naive_bayes.GaussianNB().fit(numbers, y).predict_joint_log_proba(numbers)
    counts = naive_bayes.CategoricalNB(alpha=0.5).fit(codes, y).predict_joint_log_proba(codes)
    expected = densities + counts - np.log(model.class_prior_)
    np.testing.assert_allclose(model.predict_joint_log_proba(table), expected, 1e-7)


def test_a_yes_or_no_column_is_counted_however_it_is_written():
    answers = [
        MixedNB().fit([[no], [no], [no], [yes]], list("aabb")).predict_proba([[no], [yes]])
        for no, yes in ((0, 1), (False, True), ("no", "yes"))
    ]
    np.testing.assert_allclose(answers, [[[0.6, 0.4], [1 / 3, 2 / 3]]] * 3)
    model = MixedNB().fit([[0], [0], [0], [1]], list("aabb"))
    np.testing.assert_allclose(model.predict_proba([[0.2], [0.9]]), answers[0])


def test_an_unseen_category_is_left_out_and_text_in_a_number_is_refused():
    model, rest = MixedNB().fit(X, Y), X.drop(columns="outlook")
    expected = MixedNB().fit(rest, Y).predict_proba(rest)
    np.testing.assert_allclose(model.predict_proba(X.assign(outlook="foggy")), expected)
    with pytest.raises(ValueError, match="'humidity' of X held numbers"):
        model.predict(X.assign(humidity="high"))


def test_ddof_takes_a_row_away_for_each_mean():
    rows, y = [[1], [2], [3], [10], [14], [20]], list("aaabbc")
    assert GaussianNB(ddof=1).fit(rows, y).var_[:, 0] == pytest.approx([1, 8, 0], abs=1e-6)
    pooled = GaussianNB(ddof=1, shared_variance=True).fit(rows, y)
    assert pooled.var_[:, 0] == pytest.approx([10 / 3] * 3)
    assert_reaches(checked_calculation(explain_training(pooled, rows, y)[0]), pooled)
