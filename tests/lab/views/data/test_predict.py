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
    separator = ";" if ";" in text.partition("\n")[0] else ","
    return list(csv.DictReader(io.StringIO(text), delimiter=separator))


def price(app):
    return float(downloaded(app)[0]["predicted preis"].replace(",", "."))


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


LINE = "id,x,y\n1,1,2\n2,2,4\n3,3,6\n4,4,8\n5,5,10\n"


def lines(app):
    return app.download("Predictions as CSV").lstrip("\ufeff").splitlines()


@pytest.mark.parametrize("ids", [["1", "#2", "3", "Sum"], ["#1", "#2", "#3", "#4"], [*"abc", ""]])
def test_every_row_and_column_of_a_second_file_comes_back(ids):
    rows = [
        f"{n},{name},,{x},a," for n, (name, x) in enumerate(zip(ids, [1, 2, 3, 6], strict=True))
    ]
    for skip, header in (0, ",id,y,x,,"), (2, "id,y,x,,"):
        given = [header, *(row[skip:] for row in rows)]
        app = predicting(LINE, "/regress").upload("new.csv", "\n".join(given), second=True)
        assert [line.rpartition(",")[0] for line in lines(app)] == given
        found = [float(row["predicted y"]) for row in downloaded(app)]
        assert found == pytest.approx([2, 4, 6, 12])


def test_rows_that_the_reader_left_out_come_back_with_no_prediction():
    app = predicting(LINE.replace("3,3", "#3,3") + "Total,15,30\n", "/regress")
    rows = downloaded(app)
    assert [row["id"] for row in rows] == ["1", "2", "#3", "4", "5", "Total"]
    assert [bool(row["predicted y"]) for row in rows] == [True, True, False, True, True, False]


def test_a_dragged_row_is_written_where_it_now_is():
    app = predicting(LINE, "/regress")
    moved = app.state.recipe["data.points"].moving(1, 5, {"x": 7.5, "y": 15.0})
    row = downloaded(app.set("data.points", moved.packed))[1]
    assert (row["id"], row["x"], row["y"]) == ("2", "7.5", "15")
    assert float(row["predicted y"]) == pytest.approx(15)


def test_an_earlier_second_file_does_not_block_a_new_table():
    app = predicting(LINE, "/regress").upload("new.csv", "x\n9\n", second=True)
    assert len(downloaded(app.upload("more.csv", LINE + "6,6,12\n"))) == 1
    assert len(downloaded(app.upload("cars.csv", GERMAN))) == 4
    app.upload("wrong.csv", "x\n9\n", second=True)
    assert "wrong.csv can't be predicted. It has no column named km" in app.alerts
    assert len(downloaded(app.set("data", "tips").set("view.data", "predict"))) == 244


def test_a_download_has_one_decimal_mark():
    app = predicting("x;y\n1,5;3,1\n2,5;5,2\n3,5;6,9\n5,12;10,3\n", "/regress")
    assert lines(app)[1].startswith("1,5;3,1;")
    assert "." not in "".join(lines(app))
    book = workbook(new=[["x", "nr"], [2.25, 1]])
    assert lines(app.upload("new.xlsx", book, second=True))[1].startswith("2,25;1;4,")
