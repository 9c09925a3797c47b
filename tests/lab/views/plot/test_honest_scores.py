"""What the pages say of splits, scores and close calls."""

import csv
import io
import re

import numpy as np
import pytest

from playground_core.lab.experiment.evaluate.leaderboard import contest
from tests.experiments import copied, csv_bytes, frauds, random_walk
from tests.lab.app import App


def with_table(columns, link="/classify"):
    return App(link).upload("table.csv", csv_bytes(columns))


def test_a_series_is_tested_on_its_end_and_a_far_prediction_says_so():
    app = with_table(random_walk(), "/regress")
    assert "The test rows are the latest: date 2020-07-29 onwards" in app.text
    assert app.field("split.by")["options"][0] == ["auto", "The last rows (automatic)"]
    assert "outside the training range of date" in app.set("probe", "2050-01-01").alerts
    assert not app.set("probe", "2020-02-01").alerts
    app.set("model", "knn").set("panel", "choose-k")
    assert "time-ordered folds" in app.text


def test_each_fold_is_ringed_on_the_plot():
    app, ringed = App("/classify?panel=folds&split.folds=3"), []
    for fold in "123":
        trace = app.set("view.fold", fold).traces()[f"held out in fold {fold}"]
        ringed += trace["x"]
    np.testing.assert_allclose(
        sorted(ringed), sorted(app.dataset.X[app.dataset.train, 0]), atol=0.01
    )
    app.set("data.n_samples", "30").set("split.folds", "none")
    assert "split into 21 folds" in app.text


def test_the_columns_of_a_split_are_chosen_from_menus():
    app = App("/regress?data=tips").set("split.by", "group").set("split.group", "day")
    assert "the same day stay on one side" in app.text
    app.set("split.by", "marked").set("split.marker", "time")
    assert app.field("split.mark")["value"] == "Lunch"
    assert "176 test rows" in app.set("split.mark", "Dinner").text


def test_one_score_and_the_rarer_class_drive_every_panel():
    app = with_table(frauds(400, 0.1))
    assert app.scores["Baseline: always “ok”"] == "50.0%"
    assert re.search(r"Test balanced accuracy [\d.]+% \d+ to \d+%", app.text)
    assert "predicts “fraud”" in app.set("panel", "threshold").text
    assert "balanced accuracy is" in app.text
    assert "predicts “ok”" in app.set("positive", "ok").text
    app.set("score", "log_loss")
    assert "Cross-validated log loss" in app.set("panel", "folds").scores
    for panel, chart in ("curves", "curve"), ("choose-k", "choose-k"):
        axis = app.set("panel", panel).charts[chart]["layout"]["yaxis"]
        assert axis["title"]["text"] == "Log loss"
    assert "cross-validated log loss" in app.open("/compare").text


def test_a_close_call_a_clear_one_and_the_edge_are_named():
    assert "no significant difference from your k = 5" in App("/classify?panel=choose-k").text
    clear = App("/classify?panel=choose-k&model.n_neighbors=100&data=spirals")
    assert "clearly better than your k = 100" in clear.text
    assert "end of the range" in with_table(random_walk(), "/regress?panel=curves").text
    assert "is clearly ahead" in App("/compare?data=circles&m1=logistic&m2=knn").text
    assert "no significant difference" in App("/compare?m1=knn&m2=knn&m2.n_neighbors=7").text


def test_an_old_links_defaults_do_not_reach_a_new_table():
    app = with_table(copied(), "/classify?v=1&data=iris")
    assert "400 rows are duplicates" in app.text
    assert (app.query["score"], app.query["split.by"]) == ("auto", "auto")


def test_a_pinned_model_keeps_its_threshold_and_scaling():
    app, scores = App("/classify?data=age-salary&panel=share&threshold=0.1"), []
    for scaling in "none", "z-score":
        scores.append(app.open("/classify").set("prep.scaling", scaling).scores["Test accuracy"])
        app.press("Pin to compare")
    assert re.findall(r"([\d.]+%) test accuracy", app.text) == scores
    assert len(set(scores)) == 2
    assert "Scaling None, Threshold 0.1" in app.text


def test_the_leaderboard_ranks_opens_and_downloads():
    app = App("/compare?data=circles&data.n_samples=80&split.folds=2&panel=leaderboard")
    rows = list(csv.DictReader(io.StringIO(app.download("Leaderboard as CSV").lstrip("\ufeff"))))
    scores = [float(row["accuracy"]) for row in rows[:-1]]
    assert scores == sorted(scores, reverse=True)
    by_name = {row["model"]: row for row in rows}
    assert float(by_name["Logistic regression"]["accuracy"]) < 0.7 < scores[0]
    assert f"{rows[0]['model']} has the best cross-validated accuracy" in app.text
    app.press("k-nearest neighbours")
    assert (app.state.page, app.query["model"]) == ("classify", "knn")
    assert f"k {app.query['model.n_neighbors']}" in by_name["k-nearest neighbours"]["settings"]


def test_the_leaderboard_draws_whole_the_interval_of_each_model_that_beats_the_baseline():
    app = App("/compare?data.n_samples=40&split.folds=3&split.repeats=1&panel=leaderboard")
    rows = list(csv.reader(app.download("Leaderboard as CSV").splitlines()))[1:]
    scores, lows, highs = np.array([row[1:4] for row in rows], dtype=float).T
    bars = re.findall(r'<i style="left:[\d.]+%;width:([\d.]+)%"', app.markup)
    better = scores >= scores[-1]
    assert highs[better].max() > highs[0] or lows[better].min() < lows[-1]
    widths = 100 * (highs - lows) / (highs[better].max() - lows[better].min())
    assert np.array(bars, dtype=float)[better] == pytest.approx(widths[better], abs=0.1)


def test_the_leaderboard_leaves_out_a_column_that_leaks_the_target():
    rng = np.random.default_rng(0)
    u, v, w = rng.normal(size=(3, 120)).round(3)
    paid = np.where(u + rng.normal(size=120) > 0, "yes", "no")
    columns = {"u": u, "v": v, "w": w, "receipt": np.where(paid == "yes", "sent", "none")}
    app = App("/compare?m1=logistic").upload("t.csv", csv_bytes(columns | {"label": paid}))
    dataset = contest(app.open("/compare").state.recipe, app.context.table)[1]
    assert [column.name for column in dataset.features] == ["u", "v", "w"]


def test_the_days_of_a_textbooks_table_are_no_series():
    assert App("/classify?data=weather").dataset.split.by == "random"


def test_an_erratic_model_that_trails_far_and_wins_no_fold_is_significantly_worse():
    from_lesson = App("/classify?lesson=neural-network.2").open("/compare")
    assert "68.1% ± 16.4%" in from_lesson.text
    assert "99.5% ± 1.0%" in from_lesson.text
    assert "no significant difference" not in from_lesson.text
