import csv
import io

import pytest

from tests.lab.app import App
from tests.lab.state.test_nothing_is_lost import workbook

GERMAN = "km;preis\n10.000;9,5\n20.000;8,5\n1.030.000;-92,5\n40.000;6,5"
PEOPLE = "sex,age,class\n" + "male,1,x\nfemale,1,y\nmale,2,x\nfemale,2,y\n"


def predicting(first, page="/classify", **reading):
    app = App(page).upload("first.csv", first).open("/data")
    for name, value in reading.items():
        app.set(f"read.{name}", value)
    return app.set("view.data", "predict")


def downloaded(app):
    text = app.download("Predictions as CSV").encode().decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text)))


def price(app):
    return float(downloaded(app)[0]["predicted preis"])


@pytest.mark.parametrize("second", ["km\n45.000", "nr;km\n1;45.000", "nr,km\n1,45.000"])
def test_a_second_file_has_the_first_ones_decimal_mark(second):
    app = predicting(GERMAN, "/regress").upload("new.csv", second, second=True)
    assert (downloaded(app)[0]["km"], price(app)) == ("45.000", pytest.approx(6))
    assert app.field("read.decimal")["value"] == ","


def test_a_setting_that_a_second_file_contradicts_gives_way():
    app = predicting("note\n" + GERMAN, "/regress", header_row="2")
    app.upload("new.csv", "km\n45.000\n50.000", second=True)
    assert price(app) == pytest.approx(6)
    app.upload("new.csv", "km\n45000.5\n12.25", second=True)
    assert price(app) == pytest.approx(6, abs=1e-3)


def test_the_user_can_overrule_the_first_files_settings_and_go_back():
    app = predicting(GERMAN, "/regress").upload("new.csv", "km\n45.000", second=True)
    assert price(app.set("read.decimal", ".")) > 10
    assert price(app.press("Back to automatic")) == pytest.approx(6)


def test_a_second_files_dates_have_the_first_ones_order():
    first = "day,sales\n" + "".join(f"{day}/01/2020,{day}\n" for day in range(11, 21))
    app = predicting(first, "/regress").upload("new.csv", "day\n01/02/2020", second=True)
    assert float(downloaded(app)[0]["predicted sales"]) == pytest.approx(32)
    assert "outside the training range" in app.text


def test_a_second_workbook_has_a_sheet_menu():
    book = workbook(old=[["km", "nr"], [5000, 1]], new=[["km", "nr"], ["45.000", 1]])
    app = predicting(GERMAN, "/regress").upload("new.xlsx", book, second=True)
    assert price(app.set("read.sheet", "old")) == pytest.approx(10)
    assert price(app.set("read.sheet", "new")) == pytest.approx(6)


def test_unseen_categories_are_put_to_the_user_before_any_answer():
    app = predicting(PEOPLE, "/classify?model=tree")
    app.upload("new.csv", "sex,age\nM,1\nF,1\nM,2\nmale,2", second=True)
    assert "“M” (2 rows) and “F” (1 row)" in app.alerts
    assert "predicted" not in app.text
    m, f = (field["key"] for field in app.fields if field["label"].endswith("means"))
    assert "predicted" not in app.set(m, "male").text
    app.press("Predict only the other rows")
    assert [row["predicted class"] for row in downloaded(app)] == ["x", "", "x", "x"]
    assert [row["predicted class"] for row in downloaded(app.set(f, "female"))] == list("xyxx")
    assert "“W”" in app.upload("next.csv", "sex,age\nW,1\nmale,2", second=True).alerts


def test_a_second_file_that_shows_its_decimal_comma_is_believed_over_an_assumed_point():
    app = predicting("km,preis\n10000,9\n20000,8\n40000,6", "/regress")
    assert price(app.upload("new.csv", "km;kg\n50.000;1,5", second=True)) == pytest.approx(5)


def test_a_model_on_powers_of_components_predicts_from_the_tables_own_columns():
    app = App("/data?data=iris&data.components=2&model=logistic&prep.degree=2&view.data=predict")
    assert [row["predicted species"] for row in downloaded(app)][:2] == ["setosa", "setosa"]
