"""Every model, on every source and at the ends of every control."""

import math
import re
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from playground_core.lab.catalogue import ENTRIES, models_for
from playground_core.lab.catalogue.data.source import TASKS
from playground_core.lab.catalogue.data.sources import SOURCES, sources_for
from playground_core.lab.experiment.evaluate.scores import headline_scores
from playground_core.lab.experiment.fit.fitting import fit_model
from playground_core.lab.experiment.fit.suitability import mismatch
from playground_core.lab.experiment.recipe.page_controls import own_controls
from playground_core.lab.views.panels.play.insets import INSETS
from playground_core.numerics.surface import grid_points
from tests.experiments import (
    CLASSIFIERS,
    RELEASED_IDS,
    extremes,
    for_entries,
    offered,
    recipe_for,
    run,
    scene_of,
    settled,
    shop,
    shop_roles,
    uploaded,
)

SHOP = uploaded(shop())


def assert_picture_agrees(fit, chosen=()):
    """The plot's answers are those of the plain pipeline, asked about each point."""
    scene = scene_of(fit.dataset, chosen)
    # Offset a little, so that no grid point lies on a boundary by symmetry.
    xs, ys = (scene.axis(axis, 7 - axis) * 1.0013 + 0.0017 for axis in (0, 1))
    rows = scene.rows_at(grid_points(xs, ys), fit)
    answers = fit.respond(rows) if scene.is_curve else scene.answers(fit, xs, ys)
    answers = answers if scene.is_curve else answers.reshape(len(rows), *answers.shape[2:])
    assert np.isfinite(answers).all()
    shown, predicted = fit.decide(answers), fit.pipeline.predict(rows)
    if fit.dataset.task == "regress":
        assert shown == pytest.approx(predicted, rel=1e-7, abs=1e-7 * np.abs(predicted).max())
    else:
        assert shown.tolist() == predicted.tolist()


def assert_sound(recipe, fit):
    scores = headline_scores(recipe, fit)
    undefined = {"silhouette"} | ({"test"} if len(fit.dataset.test) < 2 else set())
    assert all(math.isfinite(value) for name, value in scores.items() if name not in undefined)
    if not fit.dataset.is_text:
        assert_picture_agrees(fit)


def test_the_ids_that_links_rely_on_are_kept():
    for task, ids in RELEASED_IDS.items():
        assert set(ids.split()) <= set(models_for(task))
    assert len({(entry.task, entry.id) for entry in ENTRIES}) == len(ENTRIES)
    fixed = "moons circles blobs xor spirals sine iris penguins weather draw upload"
    assert set(fixed.split()) <= set(SOURCES)


def test_every_default_is_a_value_that_its_control_accepts():
    for entry in ENTRIES:
        for source in sources_for(entry.task):
            recipe = recipe_for(entry, {"data": source})
            for key, text in recipe.texts.items():
                assert recipe.controls[key].parse(text) == recipe[key]


@cache
def dataset_of(task, source):
    return settled(recipe_for(next(iter(models_for(task).values())), {"data": source}))[1]


@for_entries()
def test_runs_on_every_source_that_suits_it(entry):
    for source in sources_for(entry.task).keys() - {"draw", "upload"}:
        recipe, dataset = recipe_for(entry, {"data": source}), dataset_of(entry.task, source)
        if mismatch(entry, dataset):
            with pytest.raises(ValueError, match=r"needs counts|doesn't read text"):
                fit_model(recipe, dataset)
        else:
            assert_sound(recipe, fit_model(recipe, dataset))


@for_entries()
def test_runs_with_each_control_at_both_ends(entry):
    usual, dataset = settled(recipe_for(entry))
    for control in [*own_controls(entry), usual.controls["prep.scaling"]]:
        for changes in extremes(control, usual.settings):
            recipe = usual.changed(changes)
            assert_sound(recipe, fit_model(recipe, dataset))


@pytest.mark.parametrize("source", [s for s in SOURCES.values() if s.controls], ids=lambda s: s.id)
def test_source_gives_data_with_each_control_at_both_ends(source):
    entry = next(iter(models_for(source.tasks[0]).values()))
    usual = recipe_for(entry, {"data": source.id})
    for control in source.controls:
        for changes in extremes(control, usual.settings):
            recipe, dataset = settled(usual.changed(changes))
            assert np.isfinite(dataset.values).all()
            assert len(dataset) == recipe.get("data.n_samples", 11)


@for_entries()
@pytest.mark.parametrize(
    "settings",
    [
        {"prep.scaling": "robust"},
        {"prep.scaling": "min-max", "prep.degree": 3},
        {"prep.scaling": "z-score", "data.noise_columns": 2},
    ],
    ids=["scaled", "degree", "slice"],
)
def test_picture_agrees_with_the_prediction(entry, settings):
    if entry.task == "classify" and entry.inputs.kind != "counts":
        settings = settings | {"data": "blobs", "data.centers": 4, "data.cluster_std": 3}
    elif entry.inputs.kind == "counts":
        settings = {"data": "iris", "data.extra": ["sepal_width"]}
    assert_picture_agrees(run(entry, offered(entry, settings))[1], ("noise 1", "0.7"))


@for_entries()
def test_picture_agrees_on_categories_dates_and_filled_missing_values(entry):
    for axes in ("age", "size", ["town", "opened"]), ("town", "age", ["size"]), ("age", "size", []):
        if entry.inputs.kind != "counts" or axes[0] == "town":
            _, fit = run(entry, shop_roles(entry, *axes) | {"data.gaps": "fill"}, SHOP)
            assert_picture_agrees(fit, ("town", "Cork"))


@for_entries(CLASSIFIERS)
def test_threshold_moves_the_prediction_without_a_refit(entry):
    _, fit = run(entry)
    X = fit.dataset.X
    if entry.gives_probabilities:
        scores, thresholds = fit.pipeline.predict_proba(X)[:, 1], (0.0, 0.2, 0.8, 1.0)
    else:
        scores, thresholds = fit.pipeline.decision_function(X), (-0.5, 0.5)
    for threshold in thresholds:
        called = fit.decide(fit.responses, threshold) == fit.labels[1]
        assert called.tolist() == (scores > threshold).tolist()


@for_entries(CLASSIFIERS)
def test_threshold_is_ignored_with_three_classes(entry):
    recipe, fit = run(entry, {"data": "iris", "threshold": 0.9})
    assert headline_scores(recipe, fit) == headline_scores(recipe.changed({}, ("threshold",)), fit)


def test_too_many_polynomial_terms_are_refused_by_name():
    with pytest.raises(ValueError, match=r"Degree 15 .* limit is 300"):
        run(models_for("regress")["linear"], {"data.noise_columns": 50, "prep.degree": 15})


def test_the_docs_list_the_catalogues_ids_and_row_limits():
    docs = Path(__file__).parents[3] / "docs"
    links, algorithms = ((docs / name).read_text("utf-8") for name in ("links.md", "algorithms.md"))
    for task in TASKS:
        rows = re.findall(rf"^\| {task.capitalize()} \| (.*) \|$", links, re.MULTILINE)
        listed = [set(re.findall(r"`(.*?)`", row)) for row in rows]
        assert listed == [set(sources_for(task)), set(models_for(task))]
    for entry in ENTRIES:
        assert re.search(rf"\| {entry.inputs.max_rows:,} \|.* {re.escape(entry.label)}", algorithms)


@for_entries()
def test_what_an_entry_declares_is_what_its_model_has(entry):
    model = run(entry)[1].model
    assert entry.gives_probabilities == hasattr(model, "predict_proba")
    assert bool(entry.score) == (entry.gives_probabilities or hasattr(model, "decision_function"))
    assert bool({"bowl", "network"} & set(entry.picture.insets)) == hasattr(model, "loss_curve_")
    assert set(entry.picture.insets) <= INSETS.keys()
    assert bool(entry.grouping) == (entry.task == "cluster")
    assert entry.inputs.takes_missing == model.__sklearn_tags__().input_tags.allow_nan
    assert entry.picture.terms or not entry.inputs.reads_text
