import re

import numpy as np
import pytest

from playground_core import Experiment
from playground_core.lab.state import events
from tests import tables
from tests.experiments import csv_bytes
from tests.lab.app import App

ROWS = np.arange(60)
CHURN = ROWS % 3 == 0
RNG = np.random.default_rng(0)
CUSTOMERS = {
    "customerid": 5001 + ROWS,
    "name": [f"<b>Ann</b>{chr(0x4E00 + row)}" for row in ROWS],
    "age": np.where(ROWS % 2, 28, 56),
    "spend": [None if row < 3 else row % 5 + 0.5 for row in ROWS],
    "plan": np.where(CHURN ^ (ROWS % 10 == 0), "monthly", "yearly"),
    "fee": (40 + 3 * (ROWS % 5) + RNG.normal(size=60)).round(2),
    "refund": np.where(CHURN, "yes", "no"),
    "note": [
        f"{'will leave' if left else 'will stay'} after call {row}"
        for row, left in enumerate(CHURN)
    ],
    "churn": 1 * CHURN,
}
TARGET = "set-up.target"


def customers(link="/classify"):
    return App(link).upload("customers.csv", csv_bytes(CUSTOMERS))


def column_table(app):
    return next(field for field in app.fields if field["kind"] == "column-table")


def rows(app):
    return {row["name"]: row for row in column_table(app)["options"]}


def tick(app, name, is_used=True):
    return app.send(column_table(app)["event"] | {"column": name, "is_used": is_used})


def features(app):
    return {column.name for column in app.dataset.as_given.features}


def test_a_real_table_opens_set_up_and_then_the_whole_model():
    app = customers()
    assert (app.state.page, app.field(TARGET)["value"]) == ("data", "churn")
    assert "customers.csv · 60 rows" in app.text
    assert app.field("set-up.test-rows")["label"] == "Test rows: 30%, at random"
    app.press("Fit on 4 features")
    assert (app.state.page, app.query["model"], len(app.dataset)) == ("classify", "logistic", 60)
    assert features(app) == {"age", "spend", "plan", "fee"}
    assert not app.alerts


def test_each_column_shows_its_relation_or_why_it_starts_unused():
    found = rows(customers())
    assert next(iter(found)) == "plan"
    assert found["plan"]["strength"] > 0.5 > 0.1 > found["age"]["strength"]
    assert re.fullmatch(r"(\w+ly: \d+%( · )?){2}", found["plan"]["words"])
    assert found["spend"]["detail"] == "0.5 to 4.5; 3 missing"
    assert {name: row["reason"] for name, row in found.items() if "reason" in row} == {
        "customerid": "Starts unused: an id.",
        "name": "Starts unused: an id.",
        "note": "Starts unused: free text.",
        "refund": "Starts unused: leaks the target: it alone gives churn.",
    }


@pytest.mark.parametrize("table", [tables.geysers(), "a,b,c,y\n1,2,3,4\n2,1,5,7\n3,5,1,9\n"])
def test_two_features_or_homework_go_straight_to_the_plot(table):
    app = App("/regress").upload("small.csv", table)
    assert (app.state.page, app.query["model"]) == ("regress", "linear")


def test_the_target_chooses_the_task():
    app = customers().set(TARGET, "fee")
    assert (app.state.task, app.query["model"]) == ("regress", "ridge")
    assert "churn" in features(app)
    assert app.set(TARGET, "").state.task == "cluster"
    assert app.set(TARGET, "plan").state.task == "classify"
    assert "refund" in features(app)
    assert app.press("Undo").state.page == "data"


def test_a_chosen_model_stays_and_a_default_one_goes_with_its_table():
    assert App().set("model", "knn").upload("c.csv", csv_bytes(CUSTOMERS)).query["model"] == "knn"
    assert customers("/classify?model=tree").query["model"] == "tree"
    assert customers("/regress").open("/regress").set("data", "sine").query["model"] == "linear"


def test_the_ticks_govern_every_page():
    app = tick(tick(customers(), "fee", False), "plan", False)
    assert features(app) == features(app.open("/compare")) == {"age", "spend"}
    app = tick(customers(), "fee", False)
    assert "fee" not in features(app.open("/cluster"))


def test_the_last_feature_stays():
    app = customers()
    for name in "age", "spend", "plan", "fee":
        tick(app, name, False)
    assert (features(app), "at least one feature" in app.alerts) == ({"fee"}, True)


def test_the_best_two_are_plotted_alone():
    app = App().upload("birds.csv", tables.birds()).press("Plot the best two")
    assert (app.state.page, features(app)) == ("classify", {"wing (cm)", "mass (g)"})
    assert app.press("Features: 2 of 4 columns").field(TARGET)


@pytest.mark.parametrize(("column", "words"), [("refund", "leaks"), ("customerid", "an id")])
def test_an_unfair_feature_is_named_above_the_score_with_a_button_that_mends_it(column, words):
    app = tick(customers(), column).open("/classify")
    assert app.text.index(words) < app.text.index("Test accuracy")
    assert column not in features(app.press(f"Leave out {column}"))
    assert not app.alerts


def test_a_possible_cap_is_kept_and_asked_about():
    gain = np.where(ROWS % 3, 0, np.geomspace(100, 45_000, 60).round())
    columns = {"gain": np.where(ROWS % 20, gain, 99_999), "age": np.where(ROWS % 20, ROWS, 999)}
    app = App().upload("t.csv", csv_bytes(columns | {"x": ROWS % 7, "class": CHURN}))
    field = app.field("set-up.missing")
    assert ([name for name, _ in field["options"]], field["value"]) == (["gain", "age"], ["age"])
    assert (app.context.table["gain"].filled, app.alerts) == (60, "")


@pytest.mark.parametrize(("name", "labels"), [("MSSubClass", ""), ("true_label", "true_label")])
def test_only_a_column_named_as_a_label_is_kept_from_clustering(name, labels):
    columns = {name: ROWS % 3, "u": np.sin(ROWS), "v": np.cos(ROWS), "w": np.sin(2 * ROWS)}
    app = App("/cluster").upload("t.csv", csv_bytes(columns))
    assert app.state.recipe["data.target"] == labels


def test_codes_are_missing_and_doubtful_zeros_are_asked_about():
    sensor, pressure = RNG.normal(10, 1, 60).round(2), RNG.integers(60, 100, 60)
    columns = {"sensor": np.where(ROWS % 6, sensor, -200), "pressure": pressure * (ROWS % 10 > 0)}
    app = App().upload("t.csv", csv_bytes(columns | {"x": ROWS % 7, "class": CHURN}))

    def missing():
        return [60 - app.context.table[name].filled for name in columns]

    field = app.field("set-up.missing")
    assert [label for _, label in field["options"]] == ["−200 in sensor", "0 in pressure"]
    assert (field["value"], missing()) == (["sensor"], [10, 0])
    assert "200" not in app.query["data.missing"]
    app.set("set-up.missing", ["pressure"])
    assert (missing(), "−200 in sensor looks like a code" in app.alerts) == ([0, 6], True)
    app.press("Treat it as missing").set("view.data", "predict")
    assert missing() == [10, 6]
    new = "sensor,pressure,x\n-200,70,1\n,70,1\n"
    coded, empty = app.upload("new.csv", new, True).download("Predictions as CSV").split()[-2:]
    assert coded.split(",")[1:] == empty.split(",")[1:]


@pytest.mark.parametrize(
    "table",
    [
        csv_bytes(CUSTOMERS),
        tables.birds().encode(),
        tables.geysers().encode(),
        b"x,y\n1,2\n2,5\n4,6",
    ],
    ids=["customers", "birds", "geysers", "homework"],
)
def test_the_app_and_python_open_a_file_alike(table):
    app, experiment = App("/data").upload("t.csv", table), Experiment.for_file(table)
    app.open(f"/{app.state.task}").do(events.Change({"view.data": None}))
    assert Experiment.from_link(app.link, file=table) == experiment
    assert Experiment(experiment.page, {"data": "upload"}, file=table) == experiment
    typed = f"/{experiment.page}?data=upload&data.digest={app.query['data.digest']}"
    assert App(typed).upload("t.csv", table).link == app.link


@pytest.mark.parametrize("data", ["moons", "spam", "draw", "penguins", "weather"])
@pytest.mark.parametrize("view", ["glance", "columns"])
def test_an_old_link_to_a_view_that_set_up_replaced_opens_it(data, view):
    app = App(f"/data?v=2&data={data}&view.data={view}")
    assert (app.field("view.data")["value"], app.alerts) == ("set-up", "")


def test_the_plot_names_each_row():
    trace = App().plot("customers.csv", csv_bytes(CUSTOMERS)).traces()["0"]
    row, name = trace["customdata"][0][:2]
    assert name == f"&lt;b&gt;Ann&lt;/b&gt;{chr(0x4E00 + row - 1)}"
    assert trace["hovertemplate"].startswith("name: <b>%{customdata[1]}")


def test_choosing_a_text_column_chooses_a_model_that_reads_it():
    app = App().plot("customers.csv", csv_bytes(CUSTOMERS)).set("data.x", "note")
    assert (app.dataset.is_text, app.query["model"]) == (True, "multinomial-nb")
    assert app.scores["Test accuracy"] == "100.0%"
    assert not app.set("data.x", "refund").dataset.is_text


def test_type_makes_the_plotted_column_text_and_a_category_again():
    app = App().plot("customers.csv", csv_bytes(CUSTOMERS)).set("data.x", "refund")
    app.open("/data").set("own.column", "refund")
    assert app.set("read.type", "text").fit.names.features == ["no", "yes"]
    assert not app.set("read.type", "category").dataset.is_text


def test_why_says_which_columns_matter():
    app = App("/classify?data=penguins&model=knn&panel=importance")
    assert "relies on flipper_length_mm and bill_length_mm" in app.text
    assert set(app.traces("dependence")) == {"Adelie", "Chinstrap", "Gentoo"}
    app.set("data.extra", "island").set("view.column", "island")
    assert len(app.charts["permutation"]["data"][0]["x"]) == len(app.dataset.features) == 3
    assert App(app.link).charts["dependence"]["layout"]["xaxis"]["ticktext"][0] == "Biscoe"


def test_clusters_are_profiled_over_every_fitted_column():
    app = customers("/cluster").open("/cluster")
    app.send({"set": {"data.x": "spend", "data.y": "refund", "data.extra": ["age"]}})
    app.send({"set": {"prep.scaling": "none", "model.n_clusters": "2", "data.gaps": "drop"}})
    ages = app.set("panel", "groups").text.partition(" age ")[2].split()[:3]
    assert (ages[0], sorted(ages[1:])) == ("41.8", ["28", "56"])
