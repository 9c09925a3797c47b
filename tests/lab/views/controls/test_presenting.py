"""Presenting is one switch, which lasts from page to page and leaves only the chosen controls."""

import pytest

from playground_core import Experiment
from playground_core.lab.state import events
from playground_core.lab.views.blocks import FileBox
from tests.lab.app import App

SMALL = "/classify?data.n_samples=40"


def keys(app):
    return {field["key"] for field in app.fields if "key" in field}


def test_the_wall_shows_what_was_ticked_and_the_panel_before_share():
    app = App(f"{SMALL}&panel=confusion").set("panel", "share")
    app.set("own.show", ["data.noise"]).set("own.hide", ["boundary"]).press("Present")
    assert keys(app) == {"data.noise", "panel", "view.size", "own.save"}
    assert not app.of_kind(FileBox)
    wanted = {"present": "true", "panel": "confusion", "show": "data.noise", "hide": "boundary"}
    assert wanted.items() <= app.query.items()
    assert keys(App(app.link)) == keys(app)
    assert app.button("Reveal")["shortcut"] == "PageDown"
    assert app.press("Stop presenting").button("Reveal")["shortcut"] is None
    assert "present" not in app.query


def test_with_none_chosen_the_model_s_first_controls_stay_and_nothing_exports():
    app = App(f"{SMALL}&model=tree&present=true")
    assert {"model", "model.max_depth"} <= keys(app)
    assert not keys(app) & {"data", "data.noise", "own.tool"}
    assert not any("DOT" in field["label"] for field in app.fields)


def test_it_outlasts_pages_lessons_and_undo():
    app = App(f"{SMALL}&present=true").set("model.n_neighbors", "3").do(events.Undo())
    for page in "/compare", "/data", "/lessons":
        assert app.open(page).query["present"] == "true"
        assert app.button("Stop presenting")
    assert app.do(events.OpenLesson(value="choosing-k.1")).press("Next").query["present"] == "true"


def test_any_panel_takes_the_whole_screen_but_an_animation_keeps_its_plot():
    app = App(f"{SMALL}&present=true").press("Whole screen")
    for panel, _ in app.field("panel")["options"]:
        assert ("main" in app.set("panel", panel).charts) == (panel == "play")
    assert "main" not in App(app.link).charts
    assert "main" in App(app.link).press("Stop presenting").charts
    assert "main" in app.press("Back to the plot").charts


@pytest.mark.parametrize("value", ["maybe", "1"])
def test_a_bad_value_is_named(value):
    app = App(f"{SMALL}&present={value}")
    assert "present must be one of false, true" in app.alerts
    assert not app.state.is_presenting


def test_python_opens_a_presented_link():
    shown, plain = (Experiment.from_link(SMALL + more) for more in ("&present=true", ""))
    assert shown.scores() == plain.scores()


def test_a_slice_s_sliders_and_the_small_print_leave_the_plot_its_room():
    app = App(f"{SMALL}&data.noise_columns=2&present=true")
    assert len(next(f for f in app.fields if f["label"] == "Features not plotted")["children"]) == 2
    assert "<summary>Notes</summary>" in app.markup
