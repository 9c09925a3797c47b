import html

import pytest

from playground_core.lab.experiment.recipe import saved
from playground_core.lab.views.blocks import Formula
from tests import tables
from tests.lab.app import App


def birds_app(**options):
    return App().plot("birds.csv", tables.birds(**options))


def test_an_upload_gives_a_picture_of_its_best_two_features():
    app = birds_app()
    assert {"Heron", "Swift", "Wren"} <= app.traces().keys()
    assert {app.query["data.x"], app.query["data.y"]} == {"wing (cm)", "mass (g)"}
    assert "2 rows were kept with missing values" in app.text
    assert app.scores["Test accuracy"] == "100.0%"


def test_semicolons_and_decimal_commas_give_the_same_picture():
    assert (
        birds_app(separator=";", decimal=",").charts["main"]["data"]
        == birds_app().charts["main"]["data"]
    )


def test_the_upload_survives_reruns_and_pages_and_a_new_file_of_its_name_replaces_it():
    app = birds_app().set("model", "tree").open("/data").open("/regress").open("/classify")
    assert "Heron" in app.traces()
    app.plot("birds.csv", tables.birds(names=("Crow", "Jay", "Rook")))
    assert "Crow" in app.traces()
    assert "Heron" not in app.traces()


def test_two_visitors_never_see_each_others_file():
    first, second = birds_app(), birds_app(names=("Crow", "Jay", "Rook"))
    assert "Heron" in first.set("model", "svm").traces()
    assert "Heron" not in second.set("model", "svm").traces()
    stranger = App(first.link)
    assert "main" not in stranger.charts
    assert "Upload it" in stranger.alerts


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("a,b,kind\n1.5,2.1,x\n2.5,3.2,x\n3.5,1.3,x\n4.1,0.2,x\n", "only one class"),
        (
            "name,kind\n" + "".join(f"n{row},{'xy'[row % 2]}\n" for row in range(30)),
            "a column of numbers",
        ),
        ("<html><body>Not found</body></html>", "web page"),
        ('{"format": "classical-ml-playground", "version": 99}', "newer release"),
        ('{"format": "classical-ml-play', "damaged"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause_and_the_data_stays(content, cause):
    app = birds_app()
    before = app.charts["main"]["data"]
    app.plot("other.csv", content)
    assert cause in app.alerts
    assert app.charts["main"]["data"] == before


def test_a_file_with_no_classes_offers_the_pages_that_suit_it():
    app = App().plot("geysers.csv", tables.geysers())
    assert app.query["data"] == "moons"
    app.press("Open it in Regress")
    assert app.state.page == "regress"
    assert float(app.scores["Test R²"]) > 0.8


def test_a_link_to_an_upload_takes_the_same_file_with_its_settings():
    sender = birds_app().set("data.x", "day").set("model", "tree")
    receiver = App(sender.link)
    assert receiver.plot("renamed.csv", tables.birds()).scores == sender.scores
    assert receiver.query == sender.query


def test_a_saved_experiment_opens_with_its_table():
    sender = birds_app().set("model", "svm").point("draw", 30, 600)
    receiver = App("/regress").plot("e.json", saved.write_saved(sender.context.recipe, True))
    assert receiver.state.page == "classify"
    assert receiver.charts["main"]["data"] == sender.charts["main"]["data"]


def test_an_ambiguous_file_is_read_once_the_user_settles_it():
    rows = "".join(
        f"{row % 7 + 1},{100 + 13 * row};{row % 5};{'ab'[row % 2]}\n" for row in range(20)
    )
    app = App("/data").plot("odd.csv", "size;age;kind\n" + rows)
    assert "Decimal mark" in app.alerts
    app.set("read.decimal", ",")
    assert not app.alerts
    assert app.context.table["size"].values[0] == 1.1


def test_a_missing_value_code_and_a_type_can_be_set():
    app = App("/data").plot("birds.csv", tables.birds().replace("NA", "-200"))
    assert "2 rows were kept with" in app.set("read.missing", "-200").open("/classify").text
    app.open("/data").set("own.column", "day").set("read.type", "text")
    assert not app.context.table["day"].is_number


def test_missing_values_can_be_filled():
    assert "2 rows were filled in" in birds_app().set("data.gaps", "fill").text


def test_a_second_file_is_predicted():
    app = birds_app().open("/data").set("view.data", "predict")
    app.upload("new.csv", "Mass (g),wing (cm)\n905,41\n310,19\n", second=True)
    assert app.text.index("905 Heron") < app.text.index("310 Wren")
    assert (
        "no column named mass (g)"
        in app.upload("bad.csv", "wing (cm),x\n1,2\n3,4\n", second=True).alerts
    )


def test_a_pasted_table_is_used():
    app = App("/data").set("view.data", "type")
    assert "60 rows" in app.plot("Pasted table", tables.birds("\t")).text
    assert "Heron" in app.open("/classify").traces()


def test_drawing_erasing_undo_and_redo():
    app = App("/classify?data=draw&model=svm").point("draw", 2, 2)
    assert "only one class" in app.text
    app.set("own.brush", "B").point("draw", 8, 8).point("draw", 9, 7)
    assert app.traces()["B"]["x"] == [8, 9]
    assert app.point("erase", 8, 8).traces()["B"]["x"] == [9]
    assert app.press("Undo").traces()["B"]["x"] == [8, 9]
    assert app.press("Undo").press("Redo").scores["Training accuracy"] == "100.0%"
    assert "B" not in app.press("Clear").traces()
    assert app.press("Undo").traces()["B"]["x"] == [8, 9]


@pytest.mark.parametrize("task", ["classify", "regress", "cluster"])
@pytest.mark.parametrize("data", ["", "data=penguins", "data=draw"])
def test_a_point_can_be_drawn_on_any_data_for_any_task(task, data):
    app = App(f"/{task}?{data}")
    before = len(app.dataset)
    app.point("draw", 1, 1).point("draw", 2, 3)
    assert len(app.dataset) == before + 2
    receiver = App(app.link)
    assert [trace for trace in receiver.charts["main"]["data"] if trace["meta"] == "points"] == [
        trace for trace in app.charts["main"]["data"] if trace["meta"] == "points"
    ]


def test_a_small_table_can_be_copied_renamed_and_still_gives_its_tree():
    app = App("/data?data=weather").set("view.data", "type").press("Edit a copy of this data")
    app.type(0, 1, "sky").open("/classify")
    assert "★ sky? 0.2467" in app.set("panel", "split").text


@pytest.mark.parametrize("model", ["logistic", "gaussian-nb", "knn", "svm", "tree"])
def test_hostile_names_stay_text_in_every_panel(model):
    app = (
        App(f"/classify?model={model}").plot("<i>x</i>.csv", tables.hostile()).point("probe", 2, 1)
    )
    assert {html.unescape(name) for name in app.traces()} >= set(tables.HOSTILE_CLASSES)
    for panel in app.panels():
        drawn = str(app.charts)
        assert "<img src=x" not in app.markup + drawn, panel
        assert "$5" not in drawn, panel
        assert "mass" not in str(app.of_kind(Formula))
