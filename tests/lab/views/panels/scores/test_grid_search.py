import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from playground_core.lab.catalogue import ENTRIES
from playground_core.lab.experiment.evaluate import grid_search
from tests.lab.app import App, with_table

GRID = "panel=curves&view.curve=grid"


def ticks(app):
    layout = app.charts["grid"]["layout"]
    return layout["xaxis"]["ticktext"], layout["yaxis"]["ticktext"]


def test_each_cell_is_scikit_learns_score_on_the_same_folds():
    app = App(f"/classify?model=svm&data.n_samples=60&split.folds=3&prep.scaling=z-score&{GRID}")
    dataset, (Cs, gammas) = app.dataset, ticks(app)
    grid = {"svc__C": [float(C) for C in Cs[3:6]], "svc__gamma": [float(g) for g in gammas[2:5]]}
    folds = [(fold.train, fold.test) for fold in dataset.folds()]
    theirs = GridSearchCV(make_pipeline(StandardScaler(), SVC(tol=1e-6)), grid, cv=folds)
    expected = theirs.fit(dataset.X, dataset.y).cv_results_["mean_test_score"].reshape(3, 3).T
    cells = np.array(app.charts["grid"]["data"][1]["text"], float).reshape(len(gammas), len(Cs))
    assert cells[2:5, 3:6] == pytest.approx(100 * expected, abs=0.051)
    assert f"Your settings score {cells.max():.1f}%" in app.press("Use the best").text


def test_a_click_sets_both_and_searches_no_more(monkeypatch):
    app = App(f"/classify?model=tree&data.n_samples=60&{GRID}&view.grid_y=model.criterion")
    monkeypatch.delattr("playground_core.lab.views.panels.scores.grid_search.cross_validate_each")
    depths, _ = ticks(app)
    app.send(app.charts["grid"]["layout"]["meta"]["click"] | {"at": [1.3, 0.6], "pixel": [1, 1]})
    assert (app.query["model.max_depth"], app.query["model.criterion"]) == (depths[1], "entropy")
    assert np.mean(app.traces("grid")["yours"]["x"][:4]) == 1


def test_choosing_the_best_on_noise_is_not_called_a_gain():
    for seed in range(8):
        rows = np.random.default_rng(seed).random((80, 3)).round(3)
        table = "a\tb\tc\n" + "\n".join(f"{a}\t{b}\t{'xy'[int(2 * c)]}" for a, b, c in rows)
        settings = {"model": "knn", "panel": "curves", "view.curve": "grid", "split.repeats": "1"}
        words = with_table("classify", table, **settings).text
        assert "is clearly better" not in words
        assert "not clearly better than the baseline" in words


def test_a_large_gain_is_called_one():
    assert "is clearly better" in App(f"/regress?data=sine&model=ridge&data.noise=0.1&{GRID}").text


def test_large_errors_are_written_short_in_a_stated_unit():
    app = App(f"/regress?data=penguins&model=knn&score=mean_squared_error&{GRID}")
    chart = app.charts["grid"]
    assert chart["layout"]["legend"]["title"]["text"] == "MSE in units of 1000"
    labels = chart["data"][1]
    exact = [float(one.removeprefix("MSE: ").replace(",", "")) for one in labels["hovertext"]]
    assert [1000 * float(one) for one in labels["text"]] == pytest.approx(exact, rel=1e-3)
    assert max(map(len, labels["text"])) == 5
    assert "MSE: 327,635" in labels["hovertext"]


def test_it_says_what_it_leaves_out(monkeypatch):
    monkeypatch.setitem(grid_search._LIMITS, False, (100, 4))
    words = App(f"/classify?split.folds=none&{GRID}").text
    assert "uses 4 folds and 100 of the 210 training rows" in words


@pytest.mark.parametrize("entry", [e for e in ENTRIES if e.tuning.search], ids=lambda e: e.id)
def test_each_model_that_search_may_open_has_two_settings(entry):
    app = App(f"/{entry.task}?model={entry.id}&data.n_samples=30&panel=about")
    assert len(grid_search.searchable(app.state.recipe, app.dataset)) > 1
