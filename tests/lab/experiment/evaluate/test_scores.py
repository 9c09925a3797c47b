"""The score fits the question, and says how sure it is."""

import numpy as np
import pytest
from sklearn import metrics
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import LeaveOneOut, cross_val_predict, cross_val_score
from sklearn.naive_bayes import GaussianNB

from playground_core.lab.catalogue.metrics import METRICS, Outcome
from playground_core.lab.experiment.dataset.selection import build_dataset
from playground_core.lab.experiment.evaluate import tuning
from playground_core.lab.experiment.evaluate.cross_validation import Estimate, cross_validate
from playground_core.lab.experiment.evaluate.scores import (
    Scoring,
    headline_interval,
    headline_scores,
)
from playground_core.lab.experiment.explain.why import why
from playground_core.lab.experiment.fit.fitting import fit_model
from playground_core.lab.figures import text
from playground_core.model_selection.scoring import SCORERS
from tests.experiments import csv_bytes, frauds, on_table, overconfident, read, settled
from tests.lab.app import App

ACCURACY = METRICS["accuracy"]


def small_table(seed=0):
    """97 rows. The first column matters most, and seven more help a little."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(8, 97)).round(3)
    y = X[0] + 0.3 * X[1:].sum(axis=0) + rng.normal(0, 0.7, 97)
    return {**{f"x{at}": column for at, column in enumerate(X)}, "y": y.round(3)}


ALL_EIGHT = {"data.y": "", "data.extra": [f"x{at}" for at in range(1, 8)]}


def test_the_scores_have_the_names_that_python_has():
    names = {name.removeprefix("neg_") for name in SCORERS} - {"adjusted_rand_score"}
    assert METRICS.keys() == names | {"balanced_accuracy", "cost"}


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.UndefinedMetricWarning")
@pytest.mark.parametrize("name", sorted(METRICS.keys() - {"cost"}))
def test_headline_baseline_and_folds_are_scikit_learns(name):
    metric = METRICS[name]
    if metric.task == "classify":
        settings = {"data": "gaussians", "data.n_classes": 2 if metric.is_of_positive else 3}
        settings |= {"model": "gaussian-nb", "data.imbalance": 3, "data.noise": 2}
        model, plain = GaussianNB(), DummyClassifier()
    else:
        settings, model, plain = {"data": "saddle"}, LinearRegression(), DummyRegressor()
    recipe, data = settled(read(metric.task, settings | {"score": name}))
    sign = -1 if metric.lower_is_better else 1
    scoring = f"neg_{name}" if metric.lower_is_better else name

    def expected(model, folds):
        pairs = [(fold.train, fold.test) for fold in folds]
        return sign * cross_val_score(model, data.X, data.truth, cv=pairs, scoring=scoring)

    found, folds = headline_scores(recipe, fit_model(recipe, data)), cross_validate(recipe, data)
    assert [found["test"]] == pytest.approx(expected(model, [data]), abs=1e-6)
    assert [found["baseline"]] == pytest.approx(expected(plain, [data]))
    assert folds.held_out == pytest.approx(expected(model, data.folds()), abs=1e-6)
    assert folds.score.value == pytest.approx(folds.held_out.mean())


@pytest.mark.parametrize("name", METRICS)
def test_a_weight_counts_as_so_many_rows(name):
    rng = np.random.default_rng(0)
    cells = *rng.integers(3, size=(3, 40)), rng.random(40)
    counts = rng.integers(3, size=40)
    scoring = Scoring.of(*settled(read("classify", {}))).by(name)
    repeated = Outcome(*(np.repeat(column, counts) for column in cells))
    weighted = scoring.weighted(Outcome(*cells), counts[None].astype(float))
    assert weighted == pytest.approx([scoring(repeated)])


def test_with_a_rare_class_the_majority_cannot_win_and_the_best_k_finds_no_fewer():
    recipe, dataset = on_table(frauds(), "classify")
    fit, scoring = fit_model(recipe, dataset), Scoring.of(recipe, dataset)
    assert scoring.metric.id == "balanced_accuracy"
    assert headline_scores(recipe, fit)["baseline"] == 0.5

    def best_k(scoring):
        return (
            tuning.rank_estimates(scoring.metric, tuning.by_neighbours(scoring, fit, 40)).best + 1
        )

    recalls = [one.value for one in tuning.by_neighbours(scoring.by("recall"), fit, 40)]
    assert recalls[best_k(scoring) - 1] >= recalls[4]
    assert recalls[best_k(scoring) - 1] > recalls[best_k(scoring.by("accuracy")) - 1]
    assert Scoring.of(*on_table(frauds(300, 0.4), "classify")).metric is ACCURACY


@pytest.mark.parametrize("model", ["logistic", "knn", "svm"])
@pytest.mark.parametrize(("chosen", "positive"), [(None, "fraud"), ("ok", "ok"), ("x", "fraud")])
def test_the_threshold_is_about_the_positive_class_which_is_the_rarer(model, chosen, positive):
    settings = {"model": model, "positive": chosen, "threshold": 0.2, "score": "recall"}
    recipe, dataset = on_table(frauds(200, 0.2), "classify", settings)
    fit, at = fit_model(recipe, dataset), ["fraud", "ok"].index(positive)
    answers = fit.responses[:, at] if model != "svm" else fit.responses * (2 * at - 1)
    predicted = fit.decide(fit.responses, 0.2)
    assert ((predicted == positive) == (answers > 0.2)).all()
    recall = metrics.recall_score(
        dataset.y[dataset.test], predicted[dataset.test], pos_label=positive
    )
    assert headline_scores(recipe, fit)["test"] == pytest.approx(recall)
    assert [why(fit, dataset.X[[row]], 0.2).prediction for row in range(20)] == [*predicted[:20]]
    assert bool(dataset.notes) == (chosen == "x")


def test_the_cost_and_the_cheapest_threshold_follow_the_costs():
    settings = {"model": "logistic", "score": "cost", "cost.miss": 20, "cost.false_alarm": 2}
    recipe, dataset = on_table(frauds(), "classify", settings)
    fit, scoring = fit_model(recipe, dataset), Scoring.of(recipe, dataset)
    predicted = fit.decide(fit.responses)[dataset.test]
    (_, misses), (alarms, _) = metrics.confusion_matrix(dataset.y[dataset.test], predicted)
    assert scoring.on(fit, dataset.test) == pytest.approx((20 * misses + 2 * alarms) / 450)
    options = [0.001, 0.09, 0.5, 0.9]
    costs = tuning.by_threshold(scoring, fit, cross_validate(recipe, dataset), options)
    assert tuning.rank_estimates(scoring.metric, costs).best == 1


def test_leaving_one_out_scores_all_the_predictions_together():
    recipe, data = on_table(small_table(), "regress", {"split.folds": None})
    X, y = data.X[data.train], data.y[data.train]
    expected = metrics.r2_score(y, cross_val_predict(LinearRegression(), X, y, cv=LeaveOneOut()))
    found = cross_validate(recipe, data).score
    assert found.value == pytest.approx(expected)
    assert 0.05 < found.margin < 0.4


def test_r2_is_not_averaged_over_folds_of_two_rows():
    assert 0.3 < cross_validate(*settled(read("regress", {"data": "anscombe"}))).score.value < 0.6


def test_folds_without_the_rare_class_are_scored_together():
    recipe, dataset = on_table(frauds(100), "classify", {"split.folds": 10})
    found = cross_validate(recipe, dataset)
    assert found.score.is_pooled
    assert found.baseline_score.value == 0.5


def test_the_interval_shows_how_far_the_seed_moves_the_score():
    recipe, _ = on_table(small_table(), "regress", ALL_EIGHT)
    scores, intervals = [], []
    for seed in range(20):
        other = build_dataset(recipe.changed({"split.random_state": seed}), recipe.upload.table)
        fit, scoring = fit_model(recipe, other), Scoring.of(recipe, other)
        scores.append(scoring.on(fit, other.test))
        intervals.append(headline_interval(scoring, fit))
    assert np.ptp(scores) > 0.2
    assert np.mean([low < np.mean(scores) < high for low, high in intervals]) >= 0.85
    assert np.mean([high - low for low, high in intervals]) < 1.5 * np.ptp(scores)


@pytest.mark.parametrize(("noise", "rows"), [(0, 40), (0.3, 300), (0.3, 3000)])
def test_an_accuracys_interval_is_close_to_wilsons(noise, rows):
    from scipy.stats import binomtest

    recipe, data = settled(read("classify", {"data.noise": noise, "data.n_samples": rows}))
    fit, scoring = fit_model(recipe, data), Scoring.of(recipe, data)
    right = round(scoring.on(fit, data.test) * len(data.test))
    low, high = binomtest(right, len(data.test)).proportion_ci(method="wilson")
    assert headline_interval(scoring, fit) == pytest.approx((low, high), abs=0.2 * (high - low))


def test_a_difference_is_significant_only_beyond_the_corrected_paired_interval():
    def of(*scores):
        return Estimate(np.mean(scores), np.array(scores), 0.25)

    low, high = of(0.6, 0.7, 0.8, 0.7, 0.7), of(0.65, 0.76, 0.85, 0.74, 0.75)
    erratic = of(0.9, 0.6, 0.7, 0.8, 0.7)
    assert low.margin == pytest.approx(2.7764 * 0.070711 * 0.45**0.5, rel=1e-4)
    assert tuning.rank_estimates(ACCURACY, [low, high, erratic]) == tuning.Ranking(1, (2,), False)
    assert tuning.rank_estimates(ACCURACY, [low, erratic, high]).at_edge
    assert not tuning.rank_estimates(ACCURACY, [high, high, low]).at_edge
    assert tuning.rank_estimates(METRICS["log_loss"], [high, low]) == tuning.Ranking(1, (), False)


def test_the_best_of_many_needs_a_wider_lead():
    def of(*scores):
        return Estimate(np.mean(scores), np.array(scores), 0.25)

    plain, lucky = of(0.6, 0.7, 0.8, 0.7, 0.7), of(0.62, 0.74, 0.83, 0.72, 0.74)
    assert tuning.rank_estimates(ACCURACY, [lucky, plain]).close == ()
    assert len(tuning.rank_estimates(ACCURACY, [lucky, *[plain] * 99]).close) == 99


def test_a_compared_model_keeps_its_own_threshold_and_scaling():
    own = read("classify", {"model": "logistic", "threshold": 0.2, "prep.scaling": "robust"})
    page = read("compare", {"prep.scaling": "min-max", "m2": "knn"} | own.in_slot("m1"))
    assert page.compared()["m1"] == own
    assert page.compared()["m2"]["prep.scaling"] == "min-max"


@pytest.mark.parametrize("positive", ["ill", "well"])
def test_the_roc_area_ranks_by_log_odds_whichever_class_is_positive(positive):
    table, settings = overconfident()
    recipe, dataset = on_table(table, "classify", settings | {"positive": positive})
    fit, X, y = fit_model(recipe, dataset), dataset.X, dataset.y
    joint = GaussianNB().fit(X[dataset.train], y[dataset.train]).predict_joint_log_proba(X)
    expected = metrics.roc_auc_score(y[dataset.test], np.diff(joint)[dataset.test, 0])
    assert np.mean(fit.responses == 1) > 0.25
    assert headline_scores(recipe, fit)["test"] == pytest.approx(expected)
    app = App().upload("t.csv", csv_bytes(table)).open("/classify")
    app.send({"set": settings | {"positive": positive, "panel": "threshold"}})
    assert app.charts["roc"]["layout"]["title"]["text"] == f"ROC: area {text.decimal(expected)}"
