"""A model whose entry has only the required fields works on every page, panel and download."""

import numpy as np
import pytest

from playground_core import Experiment, plot
from playground_core.base import Classifier, Clusterer, Regressor
from playground_core.lab import catalogue
from playground_core.lab.catalogue import FIRST_MODEL
from playground_core.lab.catalogue.about import About
from playground_core.lab.catalogue.entry import Entry
from playground_core.lab.experiment.recipe import page_controls
from playground_core.lab.state.state import default_recipe
from playground_core.lab.views.screens import DOWNLOADS
from playground_core.lab.views.search.index import index
from tests.experiments import csv_bytes, for_entries, shop
from tests.lab.app import App


def nearest(X, centres):
    return np.linalg.norm(X[:, None] - centres, axis=2).argmin(axis=1)


class NearestMean(Classifier):
    def fit(self, X, y):
        X = self._fit_matrix(X)
        codes = self._fit_classes(y, X)
        self.means_ = np.array([X[codes == code].mean(axis=0) for code in np.unique(codes)])
        return self

    def predict(self, X):
        return self.classes_[nearest(self.check_query(X), self.means_)]


class NearestRow(Regressor):
    def fit(self, X, y):
        self.X_ = self._fit_matrix(X)
        self.y_ = self._fit_values(y, self.X_)
        return self

    def predict(self, X):
        return self.y_[nearest(self.check_query(X), self.X_)]


class TwoEnds(Clusterer):
    def fit(self, X, y=None):
        X = self._fit_matrix(X)
        self.ends_ = X[[X[:, 0].argmin(), X[:, 0].argmax()]]
        self.labels_ = self.predict(X)
        return self

    def predict(self, X):
        return nearest(self.check_query(X), self.ends_)


TOYS = [
    Entry("toy", task, "Toy model", estimator, About("It copies whatever is nearest."))
    for task, estimator in {
        "classify": NearestMean,
        "regress": NearestRow,
        "cluster": TwoEnds,
    }.items()
]
SOURCES = {
    "classify": ("moons", "exams", "penguins", "loans"),
    "regress": ("line", "saddle", "tips"),
    "cluster": ("blobs", "doses", "iris"),
}


@pytest.fixture(autouse=True)
def toys_in_the_catalogue(monkeypatch):
    monkeypatch.setitem(catalogue.FAMILIES, "Toys", TOYS)
    monkeypatch.setattr(catalogue, "ENTRIES", (*catalogue.ENTRIES, *TOYS))
    forget_the_catalogue()
    yield
    forget_the_catalogue()


def forget_the_catalogue():
    for cached in page_controls._model_choice, default_recipe, index:
        cached.cache_clear()


def download_everything(app):
    """The names of the files on offer, after checking that each has some content."""
    names = {(field.get("event") or {}).get("name") for field in app.fields} & DOWNLOADS.keys()
    names |= set(app.files.values())
    for name in names:
        assert "".join(DOWNLOADS[name](app.context))
    return names


@pytest.mark.parametrize(
    ("task", "source"), [(task, source) for task in SOURCES for source in SOURCES[task]]
)
def test_every_panel_and_download_works(task, source):
    app = App(f"/{task}?data={source}&model=toy")
    assert app.fit.entry in TOYS
    app.point("probe", 1, 1)
    files = set()
    for panel in app.panels():
        assert "main" in app.charts
        assert app.scores, panel
        assert "pg-refusal" not in app.markup, (panel, app.text)
        assert "Toy model predicts" in app.text or panel != "why"
        files |= download_everything(app)
    assert len(files) >= 2


@for_entries(TOYS)
def test_its_script_runs_once_the_estimator_is_exported(entry, monkeypatch):
    name = entry.estimator.__name__
    monkeypatch.setattr(f"playground_core.{name}", entry.estimator, raising=False)
    app = App(f"/{entry.task}?model=toy&panel=share")
    (script,) = [name for name in download_everything(app) if name.endswith(".py")]
    found = {}
    exec("".join(DOWNLOADS[script](app.context)), found)
    assert entry.estimator in map(type, found.values())


@for_entries(TOYS)
def test_the_data_and_compare_pages_work(entry):
    app = App(f"/{entry.task}?model=toy").open("/data")
    for view, _ in app.field("view.data")["options"]:
        app.set("view.data", view)
        assert "pg-refusal" not in app.markup, (view, app.text)
    app = App(f"/compare?task={entry.task}&data.n_samples=40&m1=toy&m2={FIRST_MODEL[entry.task]}")
    assert "Toy model" in app.text
    for view, _ in app.field("panel")["options"]:
        app.set("panel", view)
        needs_target = view in ("leaderboard", "disagreement")
        assert ("pg-refusal" in app.markup) == (needs_target and entry.task == "cluster"), view
        assert "has no score" not in app.text
        if view == "leaderboard" and entry.task != "cluster":
            assert "Toy model" in app.download("Leaderboard as CSV")


@for_entries(TOYS)
def test_it_works_from_python_and_on_an_upload(entry):
    experiment = Experiment(entry.task, {"data": "upload", "model": "toy"}, file=csv_bytes(shop()))
    assert np.isfinite(list(experiment.scores().values())).all()
    assert experiment.figure().data
    X = np.random.default_rng(0).normal(size=(20, 2))
    assert plot(entry.estimator(), X, (X[:, 0] > 0).astype(int)).data
