"""Nothing of the user's is replaced silently, Undo brings it back, and an event acts once."""

import io
import json

import numpy as np
import openpyxl
import pytest

from playground_core.lab.experiment.recipe import link
from playground_core.lab.experiment.recipe.migration import VERSION
from playground_core.lab.lessons import all_lessons
from playground_core.lab.state import events, history
from playground_core.lab.state.apply import apply
from playground_core.lab.state.backup import write_backup
from playground_core.lab.state.state import State
from playground_core.lab.state.tables import Tables
from playground_core.lab.views.blocks import FileBox
from tests import tables
from tests.lab.app import App, as_sent


def birds_app(link="/classify"):
    return App(link).plot("birds.csv", tables.birds())


def workbook(**sheets):
    book, raw = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(raw)
    return raw.getvalue()


def sheet(shift):
    return [
        ["u", "v", "kind"],
        *([row + shift + 0.5, row % 7 + 0.5, "ab"[row % 2]] for row in range(40)),
    ]


def test_undo_after_a_lesson_brings_back_the_file_its_columns_and_the_model():
    app = birds_app().set("data.x", "day").set("model", "svm").set("model.C", "30")
    before = app.query
    app.open("/lessons").set("open-lesson", "choosing-k.1")
    assert "Undo brings back" in app.alerts
    assert app.press("Undo").query == before


def test_after_a_lesson_the_file_and_the_model_are_as_they_were_left():
    app = birds_app().set("data.x", "day").set("model.n_neighbors", "33")
    app.open("/lessons").set("open-lesson", "margin.1").press("Next").press("Leave")
    query = app.set("data", "upload").set("model", "knn").query
    assert (query["data.x"], query["model.n_neighbors"]) == ("day", "33")


@pytest.mark.parametrize("where", ["/data", "/compare", "/regress"])
def test_a_lesson_closes_when_its_data_goes(where):
    app = App("/lessons").set("open-lesson", "choosing-k.1")
    app.open(where).set("data", "penguins").open("/classify")
    assert app.query["data"] == "penguins"
    assert not {"lesson", "show"} & app.query.keys()


def test_each_task_keeps_its_comparison():
    app = App("/compare").set("m1", "svm").set("m1.C", "30").press("Add a model")
    before = app.query
    assert app.set("task", "regress").set("task", "classify").query == before
    assert app.open("/cluster").open("/compare").open("/classify").open("/compare").query == before


def test_linear_models_keep_their_degree_after_another_model_is_tried():
    app = App("/regress").set("prep.degree", "9").set("model", "tree")
    assert app.query["prep.degree"] == "1"
    assert app.set("prep.degree", "2").set("model", "ridge").query["prep.degree"] == "9"
    assert app.set("model", "tree").query["prep.degree"] == "2"


@pytest.mark.parametrize("looks_elsewhere", [False, True])
def test_a_drawing_leaves_a_table_typed_for_another_task(looks_elsewhere):
    app = App("/data?task=regress&data=draw").paste(1, 0, "1\t2\n2\t4\n3\t7\n")
    typed = app.query["data.points"]
    if looks_elsewhere:
        app.set("data", "sine")
    app.open("/classify").set("data", "draw").point("draw", 5, 5).press("Clear").point("draw", 1, 1)
    assert app.open("/regress").set("data", "draw").query["data.points"] == typed


def test_a_typed_table_follows_to_a_task_that_has_none_of_its_own():
    app = App("/data?data=draw").paste(1, 0, "1\t2\ta\n2\t4\tb\n3\t7\ta\n")
    assert len(app.open("/cluster").dataset) == 3
    app.open("/classify").point("draw", 5, 5)
    assert len(app.open("/cluster").dataset) == 4


def test_erased_rows_belong_to_their_sheet():
    app = App().plot("two.xlsx", workbook(first=sheet(0), second=sheet(100)))
    assert len(app.point("erase", *app.dataset.values[3]).dataset) == 39
    assert len(app.open("/data").set("read.sheet", "second").dataset) == 40
    assert len(app.set("read.sheet", "first").dataset) == 39


def test_erasures_survive_a_new_type_but_not_a_new_header():
    app = birds_app()
    count = len(app.point("erase", *app.dataset.values[3]).dataset)
    assert len(app.open("/data").set("read.missing", "-200").dataset) == count
    app.set("read.header_row", "2")
    assert "data.points" not in app.query
    assert "Undo brings back" in app.alerts


def test_undo_brings_back_a_replaced_file():
    app = birds_app().set("data.x", "day")
    before = app.query
    app.upload("other.csv", tables.birds(names=("Crow", "Jay", "Rook")))
    assert app.press("Undo").open("/classify").query == before
    assert "Heron" in app.traces()


@pytest.mark.parametrize("wrong", [tables.birds(names="XYZ"), tables.geysers(), "\n"])
def test_a_class_link_still_takes_its_file_after_a_wrong_one(wrong):
    sender = birds_app().set("model", "tree")
    student = App(f"{sender.link}&show=model.max_depth").plot("wrong.csv", wrong)
    assert "not the file" in student.alerts
    assert student.plot("birds.csv", tables.birds()).scores == sender.scores
    assert FileBox() not in student.blocks


def test_a_refused_override_keeps_every_control():
    app = App("/data").plot("two.xlsx", workbook(first=sheet(0), second=sheet(100), none=[]))
    offered = {field.get("key") for field in app.fields}
    assert "was not used" in app.set("read.sheet", "none").alerts
    assert offered <= {field.get("key") for field in app.fields}
    assert not app.set("read.sheet", "second").alerts
    assert "was not used" in app.set("own.column", "kind").set("read.type", "date").alerts
    assert not app.set("read.type", "text").alerts


def test_a_seventh_pin_says_what_was_removed_and_can_be_undone():
    app = App("/classify?panel=share&data.n_samples=30")
    for k in "1234567":
        app.open("/classify").set("model.n_neighbors", k).press("Pin to compare")
    assert "removed to make room" in app.alerts
    assert app.press("Undo").query["m1.n_neighbors"] == "1"


@pytest.mark.parametrize(
    ("link", "label"),
    [
        ("/classify?panel=share", "Pin to compare"),
        ("/compare?task=classify", "Add a model"),
        ("/compare?task=classify", "Remove"),
        ("/data?data=draw", "Add a column"),
        ("/classify?lesson=choosing-k.1", "Next"),
    ],
)
def test_a_double_click_acts_once(link, label):
    once, twice = App(link).press(label), App(link).press(label, times=2)
    assert (twice.link, len(twice.state.undo)) == (once.link, len(once.state.undo))


def test_a_stroke_is_one_step_to_undo():
    app = App("/classify?data=draw").point("draw", 9, 9)
    dabs = [{"action": "draw", "at": [x, 1], "pixel": [0.01] * 2, "gesture": 7} for x in range(5)]
    assert len(app.send(*dabs).dataset) == 6
    assert len(app.press("Undo").dataset) == 1


def test_undo_goes_to_the_page_that_shows_it():
    app = App().set("model", "tree").open("/regress").press("Undo")
    assert (app.state.page, app.query["model"]) == ("classify", "knn")


def test_an_event_from_another_page_is_dropped():
    app = App("/regress")
    late = events.Change({"model": "tree"}, page="classify", number=1)
    assert apply(app.state, late, app.tables).work == app.state.work


@pytest.mark.parametrize("page", ["/compare", "/classify"])
def test_a_saved_file_holds_the_table_only_if_asked_there(page):
    app = birds_app("/classify?panel=share").open(page)
    assert "file" not in json.loads(app.download("Save experiment"))
    assert app.field("own.with-data")["value"] == "false"
    assert "file" in json.loads(app.set("own.with-data", "true").download("Save experiment"))
    app.plot("secret.csv", tables.birds(names="XYZ"))
    assert "file" not in json.loads(app.download("Save experiment"))


@pytest.mark.parametrize(
    ("link", "choices"),
    [
        ("/classify?model=tree", {"view.node": "2", "view.zoom": "0,1,0,1"}),
        ("/classify?model=tree&panel=split", {"view.feature": "0", "view.cut": "0.4"}),
        ("/classify?model=logistic&panel=threshold", {"cost.miss": "9", "cost.false_alarm": "2"}),
        ("/classify?model=svm&data=blobs", {"view.pair": "2"}),
        ("/compare?panel=disagreement", {"view.solid": "m3", "view.dashed": "m1"}),
    ],
)
def test_the_link_holds_the_whole_picture(link, choices):
    app = App(link)
    for key, value in choices.items():
        before = app.charts, app.text
        assert (app.set(key, value).charts, app.text) != before
        assert App(app.link).charts == app.charts
    assert App(app.link).of_kind(str) == app.of_kind(str)


def test_two_hundred_columns_and_a_chinese_question_fit_in_a_link():
    rng = np.random.default_rng(0)
    names = [f"measurement of the {number}th sensor (raw value)" for number in range(200)]
    rows = [[*map(str, rng.normal(size=200).round(2)), "ab"[row % 2]] for row in range(40)]
    text = "\n".join(map(",".join, [[*names, "label"], *rows]))
    app = App().upload("wide.csv", text).press("Fit on 200 features")
    app.set("question", "".join(map(chr, rng.integers(0x4E00, 0x9FFF, 500))))
    assert len(app.link) < 7800
    assert App(app.link).upload("wide.csv", text).state.recipe == app.state.recipe


def test_the_sender_is_told_at_once_of_a_table_too_large_for_a_link():
    rng = np.random.default_rng(0)
    rows = "".join(f"{x:.9f}\t{y:.9f}\t{'ab'[int(x > y)]}\n" for x, y in rng.random((900, 2)))
    app = App("/data?data=draw").paste(1, 0, rows)
    assert "Too large for a link" in app.text
    assert "stored in the link" not in app.text
    assert "Ask the sender" in App(app.link).alerts
    assert len(App().plot("e.json", app.download("Save experiment")).dataset) == 900


def test_keys_that_mail_and_chat_add_get_no_warning():
    assert not App(
        "/classify?model=svm&utm_source=mail&fbclid=x&gclid=y&_hsenc=z&embed=true"
    ).alerts


def test_a_workbook_whose_first_table_is_refused_still_offers_its_sheets():
    ambiguous = [["day", "n"], *([f"0{at}/0{at % 3 + 1}/2024", at] for at in range(1, 9))]
    app = App("/regress").plot("two.xlsx", workbook(first=ambiguous, second=sheet(0)))
    assert "was not used" in app.alerts
    assert len(app.open("/data").set("read.sheet", "second").dataset) == 40


def reloaded(app):
    """The same tab, on a server that has just started, once it has sent its files again."""
    resume = events.Resume(app.link, as_sent(write_backup(app.state)))
    app.state = State()
    return app.do(resume)


def test_a_reload_keeps_undo_redo_and_the_pointer():
    app = App("/classify?data=draw").set("own.tool", "draw").set("own.brush", "B")
    app.point("draw", 1, 1).point("draw", 2, 2).point("draw", 3, 3).press("Undo")
    assert len(reloaded(app).press("Redo").dataset) == 3
    assert len(reloaded(app).press("Undo").press("Undo").dataset) == 1
    assert app.point("draw", 4, 4).dataset.y.tolist() == ["B", "B"]


def test_a_drawn_point_carries_its_class():
    dab = {"action": "draw", "at": [1, 1], "pixel": [0.01, 0.01], "label": "B"}
    assert App("/classify?data=draw").send(dab).dataset.y.tolist() == ["B"]


@pytest.mark.parametrize("backup", [{}, {"version": 1}, {"version": VERSION, "state": {"undo": 3}}])
def test_without_a_usable_backup_the_address_still_opens(backup):
    assert App().do(events.Resume("/regress?model=ridge", backup)).query["model"] == "ridge"


def test_the_history_keeps_to_its_size():
    rng = np.random.default_rng(0)
    rows = "".join(f"{x:.15f}\t{y:.15f}\n" for x, y in rng.random((2000, 2)))
    app = App("/data?task=regress&data=draw").paste(1, 0, rows).open("/regress")
    app.send(*({"set": {"split.random_state": str(seed)}} for seed in range(1, 60)))
    sizes = [len(step.work) for step in app.state.undo]
    assert history.UNDO_CHARACTERS - sizes[0] < sum(sizes) <= history.UNDO_CHARACTERS
    assert app.press("Undo").query["split.random_state"] == "58"


@pytest.mark.parametrize(
    "change",
    [
        {"set": {"view.zoom": "40,50,14,18"}},
        {"action": "hold", "column": "body_mass_g", "value": "5000"},
        {"action": "probe", "at": [45, 16], "pixel": [0.01, 0.01]},
    ],
)
def test_undo_reverts_a_change_of_view_and_nothing_else(change):
    app = App("/classify?data=penguins&data.extra=body_mass_g").set("model.n_neighbors", "9")
    before = app.query
    assert app.send(change).query != before
    assert app.press("Undo").query == before


def copied(app):
    return link.split_link(app.set("panel", "share").button("Copy link")["link"])[1]


@pytest.mark.parametrize(
    "happening",
    [
        reloaded,
        lambda app: app.open("/classify?data=circles"),
        lambda app: app.set("data", "penguins"),
        lambda app: app.plot("birds.csv", tables.birds()),
        lambda app: app.set("data", "xor").press("Undo"),
    ],
)
def test_the_checkboxes_for_a_class_are_kept(happening):
    app = App("/classify?panel=share").set("own.show", ["model.n_neighbors"])
    query = copied(happening(app.set("own.hide", ["scores"])))
    assert (query["show"], query["hide"]) == ("model.n_neighbors", "scores")


def test_a_tick_counts_only_while_its_control_is_there():
    app = App("/classify?panel=share").set("own.show", ["model.n_neighbors"])
    assert "show" not in copied(app.set("model", "tree"))
    assert app.press("Present").state.recipe["show"] is None
    assert copied(app.press("Stop presenting").set("model", "knn"))["show"] == "model.n_neighbors"


def test_everything_that_a_link_hides_has_a_checkbox():
    app = App("/classify?panel=share").set("own.hide", ["choose-k"]).set("model", "tree")
    assert copied(app)["hide"] == "choose-k"
    assert "choose-k" in dict(app.field("own.hide")["options"])


def test_a_link_that_hides_an_answer_overrides_earlier_checkboxes():
    app = App("/classify?panel=share").set("own.hide", [])
    assert copied(app.open("/classify?model=svm&hide=scores"))["hide"] == "scores"


@pytest.mark.parametrize("lesson", all_lessons().values(), ids=list(all_lessons()))
def test_a_lesson_says_nothing_of_an_experiment_that_the_visitor_never_had(lesson):
    state, files = State(), Tables()
    steps = [events.OpenLesson(value=f"{lesson.id}.{n + 1}") for n in range(len(lesson.steps))]
    for event in [*steps, events.LeaveLesson(), *steps]:
        state = apply(state, event, files)
        assert not state.notices


def test_what_compare_hides_is_hidden_in_the_tasks_link_too():
    assert copied(App("/compare?task=classify&hide=scores").open("/classify"))["hide"] == "scores"


def test_opening_a_model_from_the_leaderboard_keeps_what_is_hidden():
    app = App("/classify?hide=boundary").open("/compare").do(events.OpenModel({"model": "tree"}))
    assert app.query["hide"] == "boundary"
