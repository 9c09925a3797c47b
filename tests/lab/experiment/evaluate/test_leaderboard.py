import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from playground_core.lab.catalogue import models_for
from playground_core.lab.experiment.dataset.features import settle_columns
from playground_core.lab.experiment.dataset.loading import source_table
from playground_core.lab.experiment.evaluate import leaderboard
from tests.experiments import SUPERVISED, for_entries, frauds, read, shop, uploaded

CLASSIFY = models_for("classify")


def contest(settings, columns=None):
    recipe = read("compare", {"data": "upload", **settings})
    recipe = recipe.using(uploaded(columns)) if columns else recipe
    table = source_table(recipe)
    return leaderboard.contest(settle_columns(recipe, table)[0], table)


def test_it_takes_the_chosen_columns_and_every_row():
    table = {"id": range(1, 61), **shop()}
    shared, dataset = contest(
        {"data.target": "verdict", "data.extra": "size,town,age", "data.gaps": "keep"}, table
    )
    assert [c.name for c in dataset.features] == ["size", "town", "age"]
    assert (len(dataset), len(dataset.folds())) == (60, 15)
    assert CLASSIFY["multinomial-nb"] not in leaderboard.entries(shared, dataset)


def test_only_models_that_suit_the_data_and_the_score_take_part():
    def ids(settings):
        return {entry.id for entry in leaderboard.entries(*contest(settings))}

    assert ids({"data": "spam"}) == {"logistic", "multinomial-nb", "bernoulli-nb"}
    assert ids({"data": "moons"}) - ids({"data": "moons", "score": "log_loss"}) == {
        "svm",
        "perceptron",
    }


def test_the_score_is_that_of_a_search_nested_in_each_fold():
    shared, data = contest({"data": "moons", "data.n_samples": 150, "data.noise": 0.4})
    entrant, scores = leaderboard.enter(shared, data, CLASSIFY["knn"]), []
    model = make_pipeline(StandardScaler(), KNeighborsClassifier())
    grid = {"kneighborsclassifier__n_neighbors": CLASSIFY["knn"].tuning.search["model.n_neighbors"]}
    for fold in data.folds():
        inner = fold.with_split(fold.train, fold.test, n_folds=3).folds()
        pairs = [[np.searchsorted(fold.train, rows) for rows in (f.train, f.test)] for f in inner]
        search = GridSearchCV(model, grid, cv=pairs)
        scores += [*cross_val_score(search, data.X, data.y, cv=[(fold.train, fold.test)])]
    assert entrant.score.parts == pytest.approx(scores)


def test_with_a_rare_class_a_model_that_can_weigh_it_does():
    shared, dataset = contest({"data.target": "label"}, frauds(900))
    entrant = leaderboard.enter(shared, dataset, CLASSIFY["logistic"])
    assert entrant.recipe["model.class_weight"] == "balanced"
    assert entrant.score.value > 0.8
    assert leaderboard.baseline(shared, dataset).value == 0.5


@for_entries(SUPERVISED)
def test_every_model_can_enter(entry):
    data = "counts" if entry.task == "classify" else "line"
    small = {"task": entry.task, "data": data, "data.n_samples": 40, "split.folds": 2}
    shared, dataset = contest(small)
    entrant = leaderboard.enter(shared, dataset, entry)
    assert entrant.score.value >= leaderboard.baseline(shared, dataset).value
    assert entrant.recipe.entry is entry
    assert entrant.recipe.threshold is None


@pytest.mark.parametrize("unit", [1e-5, 1, 1e5])
def test_the_elastic_net_keeps_up_with_ridge_whatever_the_targets_unit(unit):
    a, b, noise = np.random.default_rng(0).normal(size=(3, 150))
    table = {"a": a, "b": b, "price": unit * (2 * a - b + noise)}
    shared, dataset = contest(
        {"task": "regress", "data.target": "price", "split.repeats": 1}, table
    )
    ridge, net = (
        leaderboard.enter(shared, dataset, models_for("regress")[id]).score.value
        for id in ("ridge", "elastic-net")
    )
    assert net == pytest.approx(ridge, abs=0.02)
