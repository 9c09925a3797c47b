"""Settings that share one fit get the scores that separate fits would give."""

import pytest

from benchmarks.support.made_tables import mixed
from playground_core.lab.catalogue import models_for
from playground_core.lab.experiment.evaluate import cross_validation
from playground_core.lab.experiment.evaluate.cross_validation import (
    cross_validate,
    cross_validate_each,
)
from playground_core.lab.experiment.fit.fitting import nested_key
from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.validation.refusal import Refusal
from tests.lab.app import App

NESTED = [
    (task, id, key)
    for task in ("classify", "regress")
    for id in models_for(task)
    if (key := nested_key(recipe := Recipe.read(task, {"model": id})[0])) in recipe.controls
]


def opened(task, model):
    table, target = mixed(90, (30, 5), (4, 3), n_classes=3 if task == "classify" else 0)
    app = App(f"/{task}").plot("t.csv", table.to_csv(index=False))
    features = {"data.x": "number_0", "data.y": "category_0", "data.extra": "category_1"}
    app.send({"set": {"data.target": target, "model": model, "split.folds": 3} | features})
    assert not app.dataset.is_numeric
    return app.state.recipe, app.dataset


def count_fits(monkeypatch):
    fits, fit_model = [], cross_validation.fit_model
    monkeypatch.setattr(
        cross_validation, "fit_model", lambda *given: fits.append(1) or fit_model(*given)
    )
    return fits


def test_the_models_that_hold_smaller_ones():
    assert {id for _, id, _ in NESTED} >= {"knn", "tree", "forest", "boosting", "adaboost"}


@pytest.mark.parametrize(("task", "model", "key"), NESTED)
def test_one_fit_gives_the_scores_of_separate_fits(task, model, key, monkeypatch):
    recipe, dataset = opened(task, model)
    changes, fits = [{key: size} for size in (2, 7, 1)], count_fits(monkeypatch)
    found = dict(cross_validate_each(recipe, dataset, changes))
    assert len(fits) == len(dataset.folds())
    for at, change in enumerate(changes):
        plain = cross_validate(recipe.changed(change), dataset)
        assert found[at].train == pytest.approx(plain.train)
        assert found[at].held_out == pytest.approx(plain.held_out)


@pytest.mark.parametrize("other", ["model=tree&model.max_leaf_nodes=4", "model=c45"])
def test_a_pruned_or_limited_tree_is_fitted_afresh(other, monkeypatch):
    app = App(f"/classify?{other}")
    fits, changes = count_fits(monkeypatch), [{"model.max_depth": size} for size in (2, 5)]
    assert len(dict(cross_validate_each(app.state.recipe, app.dataset, changes))) == 2
    assert len(fits) == 2 * len(app.dataset.folds())


def test_a_refused_size_leaves_the_smaller_ones(monkeypatch):
    app, fit_model = App("/classify?model=forest&data.n_samples=60"), cross_validation.fit_model

    def at_most_five(recipe, dataset):
        if recipe["model.n_estimators"] > 5:
            raise Refusal("Too many trees.")
        return fit_model(recipe, dataset)

    monkeypatch.setattr(cross_validation, "fit_model", at_most_five)
    changes = [{"model.n_estimators": size} for size in (2, 9, 4)]
    found = dict(cross_validate_each(app.state.recipe, app.dataset, changes))
    assert [isinstance(found[at], Refusal) for at in range(3)] == [False, True, False]
