"""Writing a lesson in the app, passing it on, and opening one that can't be trusted."""

import tomllib

import numpy as np
import pytest

from playground_core.lab.catalogue.packing import pack
from playground_core.lab.lessons import all_lessons, course_files, formats
from playground_core.lab.state import events
from playground_core.lab.state.apply import apply
from playground_core.lab.state.backup import write_backup
from playground_core.lab.state.handlers.files import receive
from tests import tables
from tests.lab.app import App, as_sent

ADD = "Add this view as a step"
HOSTILE = '<img src=x> "quoted" \\ \'\'\' """ \x7f\x01\ttab\nline 🙂 $x^2$ for $5 to $9'
STEP = '[[steps]]\npage = "classify"\n'


def written():
    """Two steps on two pages. The first withholds its scores and shows one control."""
    app = App("/classify?data.n_samples=40&panel=confusion").set("panel", "share")
    app.set("own.show", ["model.n_neighbors"]).set("own.hide", ["scores"])
    app.set("question", "How good is it?").press(ADD)
    app.set("lesson:title", "Two steps").set("lesson:0:text", HOSTILE)
    app.set("lesson:0:attempt", "Raise Noise.").set("lesson:0:answer", "Fair.")
    app.open("/regress").send({"set": {"data.n_samples": "30", "panel": "share"}})
    return app.set("own.show", []).set("own.hide", []).press(ADD).set("lesson:1:text", "A line.")


def texts(app):
    return [step.text for step in app.state.work.draft.steps]


@pytest.mark.parametrize("way", ["file", "link", "preview"])
def test_it_opens_like_a_built_in_lesson(way):
    writer = written()
    if way == "file":
        reader = App("/lessons").plot("lesson.toml", writer.download("Save lesson"))
    elif way == "link":
        reader = App(writer.button("Copy lesson link")["link"])
    else:
        reader = writer.press("Preview")
    assert reader.state.step[0] == writer.state.work.draft
    assert "step 1 of 2 Two steps" in reader.text
    assert "<img" not in reader.markup
    assert reader.markup.count("data-latex") == 1
    assert reader.text.count("How good is it?") == 1
    assert (reader.query["panel"], reader.query["hide"]) == ("confusion", "scores")
    assert reader.query["show"] == "model.n_neighbors,data.noise"
    assert reader.press("Next").state.page == "regress"
    assert reader.scores == App("/regress?data.n_samples=30").scores
    assert "Show the answer" not in reader.text
    assert "hide" not in reader.press("Back").press("Leave").query


def test_the_file_is_versioned_and_in_the_built_in_format():
    content = tomllib.loads(written().download("Save lesson"))
    raw = course_files()["xor"].read_bytes()
    usual = tomllib.loads(raw.decode())
    assert content.keys() == usual.keys() | {"format", "version"}
    assert content["steps"][0].keys() == usual["steps"][0].keys()
    assert (content["version"], content["steps"][0]["text"]) == (3, HOSTILE)
    assert formats.read_file(raw).steps == all_lessons()["xor"].steps


def test_steps_are_moved_removed_and_replaced_once_and_undone():
    app = written()
    assert texts(app.press("Move up", times=2)) == ["A line.", HOSTILE]
    assert texts(app.press("Remove step", times=2)) == [HOSTILE]
    assert texts(app.do(events.Undo(), events.Undo())) == [HOSTILE, "A line."]
    assert len(texts(app.press(ADD, times=2))) == 3

    app.set("own.step", "0").press("Go to its view").set("model.n_neighbors", "9")
    step = app.press("Give it this view").state.work.draft.steps[0]
    wanted = {"model.n_neighbors": "9", "panel": "confusion", "hide": "scores"}
    assert wanted.items() <= step.settings.items()
    assert step.text == HOSTILE


def test_undo_brings_back_a_lesson_whose_last_step_went():
    app = App("/classify?data.n_samples=40&panel=share").press(ADD).open("/lessons")
    assert app.press("Remove step").state.work.draft is None
    assert app.press("Undo").field("lesson:title")


def test_both_lessons_outlast_a_reload_and_a_stranger_s_leaves_yours_alone():
    app = written()
    mine = app.state.work.draft
    app.open("/lessons").plot("theirs.toml", f'title = "Theirs"\n{STEP}text = "Look."')
    backup = as_sent(write_backup(app.state))
    reloaded = App(app.link)
    assert "not the lesson" in reloaded.alerts
    reloaded.do(events.Resume(app.link, backup))
    assert ("Theirs" in reloaded.text, reloaded.alerts) == (True, app.alerts)
    assert reloaded.state.work.draft == mine
    assert texts(reloaded.open("/lessons").press("Edit")) == ["Look."]
    assert reloaded.press("Undo").state.work.draft == mine


def test_a_comparison_can_be_a_step():
    app = App("/compare?data.n_samples=40&m1=svm").press(ADD).press("Preview")
    assert (app.state.page, list(app.charts)) == ("compare", ["compared-m1"])
    assert "step 1 of 1" in app.text


def test_a_table_stays_out_of_the_lesson_and_is_asked_for():
    writer = App().plot("birds.csv", tables.birds()).set("panel", "share").press(ADD)
    reader = App(writer.button("Copy lesson link")["link"])
    assert "Upload it to go on" in reader.alerts
    assert reader.plot("birds.csv", tables.birds()).scores == writer.scores
    assert "step 1 of 1" in reader.text


def test_one_too_long_for_a_link_is_still_saved_and_a_full_one_takes_no_more():
    app, rng = App("/classify?data.n_samples=40&panel=share"), np.random.default_rng(0)
    for at in range(4):
        noise = "".join(map(chr, rng.integers(0x4E00, 0x9FFF, 1000)))
        app.press(ADD).set(f"lesson:{at}:text", noise)
    assert app.button("Copy lesson link")["disabled"]
    assert "too large for a link" in app.text
    assert formats.read_file(app.download("Save lesson").encode()) == app.state.work.draft
    full = App("/lessons").plot("full.toml", STEP * 30).open("/lessons").press("Edit")
    assert "at most 30 steps" in full.open("/classify").set("panel", "share").press(ADD).alerts


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no steps"),
        (STEP + 'text = "cut o', "cut off or damaged"),
        (b"\xff\xfe", "cut off or damaged"),
        ("a = " + "[" * 5000, "cut off or damaged"),
        ("a" + ".a" * 90_000 + " = 1", "too many dots"),
        (STEP + "#" * 300_000, "at most 200 KB"),
        (STEP * 31, "at most 30 steps"),
        ("version = 99\n" + STEP, "newer release"),
        ("title = 5\n" + STEP, "as its title"),
        ("cover = 2\n" + STEP, "cover"),
        ("steps = [1]", "Step 1 needs a page"),
        ('[[steps]]\npage = ["data"]', "Step 1 needs a page"),
        (STEP + f'text = "{"a" * 1001}"', "1,000 characters"),
        (STEP + 'image = "a.png"', "“image”"),
        (STEP + "settings = 1", "table of settings"),
        (STEP + "[steps.settings]\ndata.noise = 0.1", "needs quotes"),
        (STEP * 2 + '[steps.settings]\n"data.n_samples" = 1e9', "step 2, data.n_samples must"),
        (STEP + '[steps.settings]\n"data.noise" = nan', "data.noise must"),
    ],
    ids=range(18),
)
def test_a_damaged_or_huge_file_is_named_and_changes_nothing(content, cause):
    app = App("/classify?data.n_samples=40&panel=share").press(ADD)
    before = app.state.work
    raw = content if isinstance(content, bytes) else content.encode()
    after = apply(app.state, receive(app.tables, "bad.toml", raw), app.tables)
    (notice,) = after.notices
    assert cause in notice
    assert notice.endswith("Nothing was changed.")
    assert after.work == before


@pytest.mark.parametrize(
    "steps",
    ["", "!!", pack(["a"]), pack({"steps": [{"page": "classify"}]})[:-4], pack("a" * 10**7)],
    ids=range(5),
)
def test_a_damaged_link_stays_on_the_gallery_and_says_so(steps):
    app = App(f"/lessons?v=2&steps={steps}")
    assert "can't be opened" in app.alerts
    assert (app.state.page, app.state.work.received) == ("lessons", None)
