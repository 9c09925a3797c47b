"""Slow work shows its results as they come, and can be stopped and continued."""

from contextlib import contextmanager, suppress

import pytest

from playground_core.lab.experiment.evaluate import cross_validation
from playground_core.lab.state import events
from playground_core.lab.state.apply import apply
from playground_core.lab.state.tables import SHARED
from playground_core.lab.views.blocks import Chart, Form
from playground_core.lab.views.context import Context
from playground_core.lab.views.screens import screen
from playground_core.resources.progress import watch
from tests.lab.app import App, unboxed

ROWS = "data.n_samples=60"
CURVE = f"/classify?{ROWS}&model=svm&panel=curves"
LEADERBOARD = f"/compare?task=regress&{ROWS}&panel=leaderboard"
CURVES = {
    CURVE: ("Validation curve", 1),
    f"{CURVE}&view.curve=rows": ("Learning curve", 1),
    f"/cluster?{ROWS}&model=kmeans&panel=elbow": ("Trying every k", 0),
}


class Interrupted(Exception):
    pass


@pytest.fixture(autouse=True)
def nothing_cached():
    SHARED.clear()


def watching(link, label="", count=0):
    """An app at the link, and each piece of slow work with its preview when it first reports.

    With `label`, drawing is interrupted once `count` pieces of that work are done.
    """
    app, seen = App("/lessons"), []
    app.state = apply(app.state, events.Open(link), app.tables)

    @contextmanager
    def watcher(work):
        def report(done):
            if not seen or seen[-1][0] is not work:
                seen.append((work, list(unboxed(work.preview()))))
            if label and len(previews(seen, label)) > count:
                raise Interrupted

        with watch(report):
            yield

    with suppress(Interrupted):
        for region in screen(Context(app.state, app.tables, watcher)).regions.values():
            list(region())
    return app, seen


def previews(seen, label):
    return [blocks for work, blocks in seen if work.label == label]


def stopped(link, label, count):
    app, seen = watching(link, label, count)
    return app.do(events.StopWork(seen[-1][0].id))


def models_in(blocks):
    return [block.fields[0]["children"][0]["label"] for block in blocks if isinstance(block, Form)]


@pytest.mark.parametrize("link", CURVES)
def test_a_curve_grows_point_by_point_into_the_final_one(link):
    (label, trace), (app, seen) = CURVES[link], watching(link)
    drawn = [chart.figure["data"][trace] for (chart,) in previews(seen, label)]
    assert len(drawn) > 4
    assert [len(curve["x"]) for curve in drawn] == list(range(len(drawn)))
    final = app.do().of_kind(Chart)[1].figure["data"][trace]
    heights = dict(zip(final["x"], final["y"], strict=True))
    assert drawn[-1]["y"] == pytest.approx([heights[x] for x in drawn[-1]["x"]], rel=1e-3)


def test_the_leaderboard_fills_row_by_row_with_the_slow_models_last_and_no_early_verdict():
    shown = previews(watching(LEADERBOARD)[1], "Scoring every model")
    assert [len(models_in(blocks)) for blocks in shown] == list(range(len(shown)))
    assert models_in(shown[1]) == ["Linear regression (least squares)"]
    assert "Random forest" not in models_in(shown[len(shown) // 2])
    assert not any(word in str(shown) for word in (">best<", ">behind<", "significant"))


def test_the_gallery_fills_picture_by_picture():
    seen = watching("/compare?task=cluster&m1=kmeans&panel=gallery", "Drawing the gallery", 3)[1]
    assert [str(one).count("<img") for one in previews(seen, "Drawing the gallery")] == [0, 1, 2, 3]


def test_stopped_work_stays_stopped_and_continues_where_it_was(monkeypatch):
    app, fitted = stopped(CURVE, "Validation curve", 3), []
    fit_fold = cross_validation.fit_fold
    monkeypatch.setattr(
        cross_validation,
        "fit_fold",
        lambda recipe, fold: fitted.append(recipe["model.C"]) or fit_fold(recipe, fold),
    )
    app.set("model.C", "2").set("panel", "confusion").set("panel", "curves")
    assert "You stopped this" in app.text
    assert len(app.charts["curve"]["data"][1]["x"]) == 3
    assert not fitted
    assert "has the best validation score" in app.press("Continue").text
    assert len(set(fitted)) == len(app.charts["curve"]["data"][1]["x"]) - 3


def test_a_stop_does_not_hold_back_other_work():
    app = stopped(CURVE, "Validation curve", 1)
    assert "has the best validation score" in app.set("data.noise", "0.2").text


def test_a_stopped_leaderboard_keeps_its_rows_which_open_their_models():
    app = stopped(LEADERBOARD, "Scoring every model", 2)
    assert "Not scored yet" in app.text
    assert app.press("Linear regression (least squares)").state.page == "regress"


def test_a_stopped_fit_leaves_the_points_and_no_score():
    app = stopped(f"/classify?{ROWS}&model=forest", "Fitting", 0)
    assert (app.scores, "main" in app.charts) == ({}, True)
    assert app.press("Continue").scores


@pytest.mark.parametrize("link", [*CURVES, LEADERBOARD, f"/compare?{ROWS}&m1=knn&m2=tree"])
def test_no_preview_shows_a_hidden_score(link):
    assert not any(blocks for _, blocks in watching(f"{link}&hide=scores")[1])
