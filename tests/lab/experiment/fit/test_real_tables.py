"""What a real table needs before it is fitted: pooled categories, room, weights and a logarithm."""

import numpy as np
import pytest

from playground_core import Experiment
from playground_core.lab.catalogue import models_for
from playground_core.lab.experiment.columns.identifiers import MAX_CATEGORIES
from playground_core.lab.experiment.dataset import dataset
from playground_core.lab.experiment.explain.why import why
from playground_core.lab.experiment.export.predictions import predict_second
from playground_core.lab.experiment.fit.weights import by_name, write_weights
from tests.experiments import csv_bytes, games, run, uploaded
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


def test_a_table_with_too_many_cells_is_sampled(monkeypatch):
    monkeypatch.setattr(dataset, "_MAX_CELLS", 7000)
    _, fit = run(REGRESS["ridge"], SALES, GAMES)
    assert len(fit.dataset.train) == 7000 // (2 + 3 + MAX_CATEGORIES)
    assert "sample" in " ".join(fit.dataset.notes)
