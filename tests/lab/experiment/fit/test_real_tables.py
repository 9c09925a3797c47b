"""What a real table needs before it is fitted: pooled categories, room, weights and a logarithm."""

import tracemalloc

import numpy as np
import pytest
from sklearn.linear_model import RidgeCV
from sklearn.metrics import r2_score

from playground_core import Experiment
from playground_core.explanation.training_steps import explain_steps
from playground_core.lab.catalogue import models_for
from playground_core.lab.experiment.columns.identifiers import MAX_CATEGORIES
from playground_core.lab.experiment.dataset import dataset
from playground_core.lab.experiment.dataset.steps import Fill
from playground_core.lab.experiment.evaluate.scores import Scoring, headline_scores
from playground_core.lab.experiment.evaluate.tuning import by_neighbours, by_pruning
from playground_core.lab.experiment.explain.equation import equation
from playground_core.lab.experiment.explain.why import why
from playground_core.lab.experiment.export.predictions import predict_second
from playground_core.lab.experiment.fit.weights import by_name, write_weights
from playground_core.lab.experiment.tables.upload import Upload
from tests.experiments import (
    CLASSIFIERS,
    REGRESSORS,
    csv_bytes,
    for_entries,
    frauds,
    games,
    run,
    scene_of,
    settled,
    shop,
    shop_roles,
    uploaded,
)
from tests.lab.app import App

REGRESS = models_for("regress")
GAMES = uploaded(games())
SALES = {"data.target": "sales"}


def opened(columns, page):
    return App(f"/{page}").upload("table.csv", csv_bytes(columns)).open(f"/{page}")


def test_rare_categories_are_pooled_by_their_training_rows():
    _, fit = run(REGRESS["ridge"], SALES, GAMES)
    makers, counts = np.unique(games()["maker"][fit.dataset.train], return_counts=True)
    inputs = {name[10:-1] for name in fit.names.features if name.startswith("[maker")}
    assert inputs == {*makers[counts >= 5], "other"}
    assert fit.pooled == {"maker": np.sum(counts < 5)}


def test_a_column_makes_a_limited_number_of_inputs():
    columns = games(3000) | {"maker": [f"m{row % 40}" for row in range(3000)]}
    _, fit = run(REGRESS["ridge"], SALES, uploaded(columns))
    assert sum(name.startswith("[maker") for name in fit.names.features) == MAX_CATEGORIES


@pytest.mark.parametrize("model", ["ridge", "linear"])
def test_an_unseen_category_counts_as_other(model):
    _, fit = run(REGRESS[model], SALES, GAMES)
    makers, counts = np.unique(games()["maker"][fit.dataset.train], return_counts=True)
    new = {name: [cells[0]] * 3 for name, cells in games().items()}
    new["maker"] = ["brand new", makers[counts.argmin()], makers[counts.argmax()]]
    found = predict_second(fit, None, uploaded(new), {})
    unseen, rare, common = dict(found.added)["predicted sales"]
    assert unseen == pytest.approx(rare) != common
    assert "Unseen categories of maker count as “other”." in found.notes
    row = np.where(fit.dataset.numeric, fit.dataset.X[:1], np.array(["brand new"], object))
    assert "[maker is other]" in " ".join(step.remark for step in why(fit, row).steps)


def test_pooling_is_offered_where_it_applies_and_old_links_do_without():
    app = opened(games(), "regress")
    assert "The rare categories of maker count as “other”." in app.text
    apart = app.set("data.rare", "keep").fit
    assert not apart.pooled
    old = app.link.replace("v=3", "v=2").replace("&data.rare=keep", "")
    assert Experiment.from_link(old, file=csv_bytes(games())).settings["data.rare"] == "keep"
    app = opened(games() | {"maker": ["a", "b"] * 300}, "regress")
    assert "data.rare" not in [field.get("key") for field in app.fields]


def test_no_category_enters_a_link_through_a_weight():
    _, fit = run(REGRESS["ridge"], SALES, GAMES)
    names = fit.weight_names
    written = write_weights(np.ones(np.shape(names)), names, fit.dataset)
    assert "Studio" not in " ".join(written)
    assert list(by_name(written, fit.dataset)) == names[0]


def wide(rows):
    X = np.random.default_rng(0).normal(size=(rows, 999)).round(1)
    X[:, 1:200] += X[:, :1].round(1)
    is_ill = (X[:, 0] > 0) ^ (np.arange(rows) % 20 == 0)
    columns = {f"the_level_of_gene_number_{at}": column for at, column in enumerate(X.T)}
    return csv_bytes(columns | {"label": np.where(is_ill, "ill", "well")})


@pytest.mark.parametrize("components", [None, 2])
def test_a_thousand_columns_are_all_used(components):
    given = {"data": "upload", "data.target": "label", "data.components": components}
    experiment = Experiment("classify", given, file=wide(80))
    assert len(experiment.settings["data.extra"]) == 997
    assert experiment.scores()["test"] > 0.7


def test_the_equation_of_a_thousand_columns_takes_little_memory():
    upload = Upload.read("wide.csv", wide(80), {})
    _, fit = run(models_for("classify")["logistic"], {"data.target": "label"}, upload)
    tracemalloc.start()
    found = equation(fit)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found.in_original_units
    assert peak < 50e6


def test_a_table_with_too_many_cells_is_sampled(monkeypatch):
    monkeypatch.setattr(dataset, "_MAX_CELLS", 7000)
    _, fit = run(REGRESS["ridge"], SALES, GAMES)
    assert len(fit.dataset.train) == 7000 // (2 + 3 + MAX_CATEGORIES)
    assert "sample" in " ".join(fit.dataset.notes)


FRAUDS = frauds(400, 0.1)
BALANCING = [
    entry for entry in CLASSIFIERS if entry.tuning.balancing and entry.inputs.kind != "counts"
]


@for_entries(BALANCING)
def test_automatic_weights_follow_the_score(entry):
    app, (key,) = opened(FRAUDS, "classify").set("model", entry.id), entry.tuning.balancing
    for score, meant in ("auto", entry.tuning.balancing), ("accuracy", entry.unbalanced):
        fit = app.set("score", score).fit
        label = dict(app.field(key)["options"])["auto"]
        assert label == f"Automatic: {app.context.recipe.controls[key].options[meant[key]].lower()}"
        _, by_hand = run(entry, {"data.target": "label", **meant}, uploaded(FRAUDS))
        assert np.sort(fit.responses, None) == pytest.approx(np.sort(by_hand.responses, None))
        assert ("not calibrated" in app.text) == (score == "auto" and entry.gives_probabilities)


@pytest.mark.parametrize(
    ("settings", "is_balanced"),
    [
        ({"score": "recall"}, True),
        ({"score": "recall", "positive": "ok"}, False),
        ({"score": "log_loss"}, False),
        ({"score": "cost"}, False),
        ({"score": "cost", "cost.miss": 10}, False),
    ],
)
def test_classes_are_balanced_only_where_that_helps_the_score(settings, is_balanced):
    logistic = models_for("classify")["logistic"]
    _, fit = run(logistic, {"data.target": "label", **settings}, uploaded(FRAUDS))
    assert (fit.model.class_weight == "balanced") == is_balanced


def test_automatic_weights_are_for_uploads_and_old_links_keep_theirs():
    app = App("/classify?model=logistic").set("model", "svm").set("model", "logistic")
    app.upload("frauds.csv", csv_bytes(FRAUDS))
    assert app.fit.model.class_weight == "balanced"
    old = app.link.replace("v=3", "v=2").replace("&model.class_weight=auto", "")
    assert Experiment.from_link(old, file=csv_bytes(FRAUDS)).settings["model.class_weight"] is None
    assert app.set("model", "svm").fit.model.class_weight == "balanced"
    assert app.set("data", "moons").set("model", "logistic").query["model.class_weight"] == "none"


def test_ridge_chooses_its_penalty_on_a_wide_upload():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(100, 40)).round(2)
    columns = {f"x{at}": x for at, x in enumerate(X.T)} | {"y": X[:, 0] + rng.normal(size=100)}
    app = opened(columns, "regress")
    alphas = [1, 3, 10, 30, 100, 300, 1000]
    best = RidgeCV(alphas).fit(app.fit.X_train, app.fit.y_train).alpha_
    assert app.fit.model.alpha == best > 1
    assert ["auto", f"auto: {best:.0f}"] in map(list, app.field("model.alpha")["stops"])


@for_entries([entry for entry in CLASSIFIERS if entry.inputs.can_skip_missing])
def test_naive_bayes_skips_the_missing_values_that_are_kept(entry):
    recipe, fit = run(entry, shop_roles(entry) | {"data.gaps": "keep"}, uploaded(shop()))
    assert len(fit.dataset) == 60
    assert fit.step(Fill) is None
    for at in 3, 5:  # One row lacks a number, and the other a category.
        found = why(fit, fit.dataset.X[[at]])
        assert found.probabilities == pytest.approx(fit.responses[at])
        assert "Missing in this row" in " ".join(step.remark for step in found.steps)
    (training,) = explain_steps(fit.model, fit.X_train, fit.y_train, fit.names)
    for read, value in training.reached.items():
        assert value == pytest.approx(
            read(fit.model) if callable(read) else getattr(fit.model, read)
        )
    assert len(settled(recipe.changed({"data.gaps": "auto"}))[1]) < 60


LOG = SALES | {"data.log_target": True, "data.x": "rating", "data.y": "price", "data.extra": ()}
FEW_GAMES = uploaded(games(80))


@for_entries(REGRESSORS)
def test_a_model_of_the_logarithm_answers_in_the_original_units(entry):
    recipe, fit = run(entry, LOG, FEW_GAMES)
    logged = uploaded(games(80) | {"sales": np.log(games(80)["sales"])})
    _, by_hand = run(entry, LOG | {"data.log_target": False}, logged)
    assert fit.responses == pytest.approx(np.exp(by_hand.responses))
    test = fit.dataset.test
    expected = r2_score(games(80)["sales"][test], fit.responses[test])
    assert headline_scores(recipe, fit)["test"] == pytest.approx(expected)

    found = why(fit, fit.dataset.X[:1])
    assert found.prediction == pytest.approx(fit.responses[0])
    assert found.steps[-1].lines[0].value == pytest.approx(fit.responses[0])
    surface = scene_of(fit.dataset).answers(fit, *fit.dataset.X[:1].T)
    assert surface[0, 0] == pytest.approx(fit.responses[0])


def test_shortcuts_to_a_validation_score_use_the_original_units():
    for model, scores in (
        ("knn", lambda scoring, fit: by_neighbours(scoring, fit, 5)),
        ("tree", lambda scoring, fit: by_pruning(scoring, fit, "ccp_alpha")[1]),
    ):
        recipe, fit = run(REGRESS[model], LOG, GAMES)
        assert max(one.value for one in scores(Scoring.of(recipe, fit.dataset), fit)) > 0.5


def test_the_logarithm_is_offered_for_a_skewed_target_and_the_equation_says_so():
    app = App("/regress").upload("games.csv", csv_bytes(games()))
    assert app.field("data.log_target")["value"] == "false"
    app.set("data.log_target", "true").open("/regress").set("panel", "equation")
    assert "ln(sales)" in app.text
    assert "e to this power" in app.text
    assert float(app.scores["Test R²"]) > 0.75
    app.set("data.target", "rating")
    assert not app.dataset.logarithm
    assert "data.log_target" not in [field.get("key") for field in app.fields]


def test_zeros_are_shifted_and_negative_values_are_refused():
    sales = np.floor(games()["sales"] / 10)
    _, fit = run(REGRESS["ridge"], LOG, uploaded(games() | {"sales": sales}))
    assert fit.names.target == "ln(1 + sales)"
    assert fit.to_original_units(fit.y_train) == pytest.approx(sales[fit.dataset.train])
    with pytest.raises(ValueError, match="sales has negative values"):
        run(REGRESS["ridge"], LOG, uploaded(games() | {"sales": sales - 1}))
