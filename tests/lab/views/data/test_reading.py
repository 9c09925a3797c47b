"""What the reader finds reaches the screen."""

from urllib.parse import urlencode

from playground_core.lab.experiment.tables.upload import digest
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
    layout = opened(CARS).charts["main"]["layout"]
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
