import numpy as np
import pytest

from tests.experiments import csv_bytes
from tests.lab.app import App

ROWS = np.arange(60)
CHURN = ROWS >= 45
CUSTOMERS = {
    "customerid": 5001 + ROWS,
    "name": [f"<b>Ann</b>{chr(0x4E00 + row)}" for row in ROWS],
    "age": np.where(ROWS % 2, 28, 56),
    "spend": [None if row < 3 else row % 5 + 0.5 for row in ROWS],
    "refund": np.where(CHURN, "yes", "no"),
    "note": [
        f"{'will leave' if left else 'will stay'} after call {row}"
        for row, left in enumerate(CHURN)
    ],
    "churn": 1 * CHURN,
}


def customers(page="/classify"):
    return App(page).upload("customers.csv", csv_bytes(CUSTOMERS))


def test_data_shows_each_column_the_classes_and_the_repeats():
    app = customers().open("/data").set("view.data", "glance")
    assert app.charts["balance"]["data"][0]["text"] == ["45 (75.0%)", "15 (25.0%)"]
    for line in (
        "There are no duplicate rows",
        "5001 to 5060, median 5030.5 0 an id",
        "0.5 to 4.5, median 2.5 3 (5.0%)",
        "no 75.0%, yes 25.0% 0 feature; leaks the target",
        "60 different 0 free text",
    ):
        assert line in app.text
    app.upload("twice.csv", "id,a,b,class\n1,1,2,x\n2,1,2,x\n3,2,1,y\n4,3,1,y")
    assert "1 (25.0%) repeats an earlier row, if identifiers are ignored" in app.text


@pytest.mark.parametrize("data", ["moons", "spam", "draw", "penguins"])
def test_any_data_can_be_glanced_at(data):
    app = App(f"/data?data={data}").set("view.data", "glance")
    assert ("balance" in app.charts) == (data != "draw")


def test_the_plot_names_the_ids_the_leaking_column_and_each_row():
    app = customers()
    assert "customerid and name were left out as ids." in app.text
    assert "refund alone all but gives churn away" in app.text
    trace = app.traces()["0"]
    row, name = trace["customdata"][0][:2]
    assert name == f"&lt;b&gt;Ann&lt;/b&gt;{chr(0x4E00 + row - 1)}"
    assert trace["hovertemplate"].startswith("name: <b>%{customdata[1]}")


def test_choosing_a_text_column_chooses_a_model_that_reads_it():
    app = customers().set("model", "knn").set("data.x", "note")
    assert (app.dataset.is_text, app.query["model"]) == (True, "multinomial-nb")
    assert app.scores["Test accuracy"] == "100.0%"
    assert not app.set("data.x", "refund").dataset.is_text


def test_type_makes_the_plotted_column_text_and_a_category_again():
    app = customers().set("data.x", "refund").open("/data").set("own.column", "refund")
    assert app.set("read.type", "text").fit.names.features == ["no", "yes"]
    assert not app.set("read.type", "category").dataset.is_text


def test_why_says_which_columns_matter_and_offers_the_rest():
    app = App("/classify?data=penguins&model=knn&panel=importance")
    assert "relies on flipper_length_mm and bill_length_mm" in app.text
    assert set(app.traces("dependence")) == {"Adelie", "Chinstrap", "Gentoo"}
    app.press("Fit on these too, filling in missing values").set("view.column", "island")
    assert len(app.charts["permutation"]["data"][0]["x"]) == len(app.dataset.features) > 2
    assert App(app.link).charts["dependence"]["layout"]["xaxis"]["ticktext"][0] == "Biscoe"


def test_clusters_are_profiled_over_every_fitted_column():
    app = customers("/cluster").send({"set": {"data.x": "spend", "data.y": "refund"}})
    app.send({"set": {"data.extra": ["age"], "prep.scaling": "none", "model.n_clusters": "2"}})
    ages = app.set("panel", "groups").text.partition(" age ")[2].split()[:3]
    assert (ages[0], sorted(ages[1:])) == ("41.8", ["28", "56"])


def test_a_column_that_leaks_the_target_is_not_among_those_offered():
    app = customers().send({"set": {"data.x": "age", "data.y": "spend", "panel": "importance"}})
    assert "No column clearly helps" in app.text
    assert "isn't given" not in app.text
