"""What the reader finds reaches the screen."""

import json
from urllib.parse import urlencode

import pytest

from playground_core.lab.experiment.recipe.saved import FORMAT, write_saved
from playground_core.lab.experiment.tables.upload import digest
from tests.core.io.test_formats import zipped
from tests.lab.app import App

SIZES = ["low", "medium", "high"]
CARS = "name,engine,size,price\n" + "".join(
    f"car {n},{1000 + 100 * n} CC,{SIZES[n % 3]},{5 + n}\n" for n in range(8)
)
TOTALLED = CARS + "All,,,68\n"
COLUMNS = {"data.target": "price", "data.x": "engine", "data.y": "size"}


def opened(text, **settings):
    query = {"data": "upload", "data.digest": digest(text.encode()), **COLUMNS, **settings}
    return App(f"/regress?{urlencode(query)}").upload("cars.csv", text)


def test_the_axes_carry_the_unit_and_the_order():
    layout = opened(CARS, **{"view.plot": "surface"}).charts["main"]["layout"]
    assert layout["xaxis"]["title"]["text"] == "engine (CC)"
    assert layout["yaxis"]["ticktext"] == SIZES


def test_the_count_of_footer_rows_is_shown_and_can_be_overruled():
    app = opened(TOTALLED).open("/data")
    assert "8 rows" in app.text
    assert app.field("read.footer_rows")["stops"][0][1] == "auto: 1"
    assert "9 rows" in app.set("read.footer_rows", "0").text
    assert "6 rows" in app.set("read.footer_rows", "3").text
    assert "6 rows" in App(app.link).upload("cars.csv", TOTALLED).text


def test_a_second_file_in_another_unit_is_refused():
    app = opened(CARS).open("/data").set("view.data", "predict")
    assert "learnt it in CC" in app.upload("new.csv", CARS.replace("CC", "ci"), second=True).text


@pytest.mark.parametrize(
    ("encoding", "word"),
    [
        ("cp932", "人口、"),
        ("cp949", "인구"),
        ("cp950", "臺北"),
        ("cp1253", "τιμή"),
        ("cp1254", "ağır"),
    ],
)
def test_the_encoding_menu_shows_the_letters_on_the_page_in_use(encoding, word):
    app = App("/regress").upload(
        "a.zip", zipped({"a.csv": f"x,{word}\n1,2\n2,4\n3,7\n".encode(encoding)})
    )
    assert "not a table" not in app.text
    assert dict(app.field("read.encoding")["options"])[encoding].endswith(word)
    assert app.set("read.encoding", encoding).dataset.target.name == word
    assert "Choose the Encoding" not in app.text


def test_western_letters_are_shown_until_they_are_confirmed():
    app = App("/regress").upload("a.csv", "x,année\n1,2\n2,4\n3,7\n".encode("cp1252"))
    assert "read as “année”" in app.text
    assert "read as “année”" not in app.press("This is right").text


def test_an_encoding_that_the_menu_no_longer_has_still_opens():
    app = opened(CARS, **{"data.read": '{"encoding": "shift_jis"}'}).open("/data")
    assert "8 rows" in app.set("view.data", "table").text


@pytest.mark.parametrize("largest", [CARS, "<html>" + CARS])
def test_an_archive_of_several_tables_asks_which(largest):
    app = App("/regress").upload("a.zip", zipped({"a.csv": largest, "b.csv": "u,v\n1,2\n2,5\n"}))
    assert app.field("read.sheet")["value"] == "a.csv"
    assert app.set("read.sheet", "b.csv").dataset.target.name == "v"


@pytest.mark.parametrize("raw", [b"$FL2@(#) SPSS\x02\x00\xff", b"PK\x03\x04\xff", b"\x89PNG\x00"])
def test_a_refusal_prints_no_binary_bytes(raw):
    app = App("/data").upload("data.bin", raw)
    assert "was not used" in app.alerts
    assert "pg-raw" not in app.markup


def test_json_is_a_table_unless_it_is_a_saved_experiment():
    records = [{"format": FORMAT, "version": n, "page": n * n} for n in range(5)]
    for table in json.dumps(records), "\n".join(map(json.dumps, records)):
        assert len(App("/regress").upload("a.json", table).context.table) == 5
    content = json.loads(write_saved(App("/regress?data=tips").state.recipe))
    saved = json.dumps(dict(reversed(content.items())))
    assert App("/regress").upload("a.json", saved).query["data"] == "tips"
    assert "damaged" in App("/regress").upload("a.json", json.dumps(content)[:-9]).alerts
    assert "saved experiment" in App("/data?view.data=predict").upload("a.json", saved, True).alerts
