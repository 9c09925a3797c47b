"""What the reader finds reaches the screen, and an old link keeps its reading."""

from urllib.parse import urlencode

from playground_core.lab.experiment.fit.starts import starting_centres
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


def test_the_rules_of_version_1_last_until_the_user_asks_for_todays():
    app = opened(TOTALLED, v="1")
    assert app.context.table["engine"].categories[0] == "1000 CC"
    assert (len(app.context.table), app.query["data.rules"]) == (9, "1")
    assert "earlier release" in app.open("/data").text
    app.press("Back to automatic")
    assert (len(app.context.table), app.query["data.rules"]) == (8, "2")
    assert app.query["data.x"] == "engine"


def test_a_second_file_in_another_unit_is_refused():
    app = opened(CARS).open("/data").set("view.data", "predict")
    assert "learnt it in CC" in app.upload("new.csv", CARS.replace("CC", "ci"), second=True).text


def test_a_link_of_version_1_keeps_the_order_that_its_places_count_along():
    query = {"data": "upload", "data.digest": digest(CARS.encode()), "data.target": ""}
    query |= {"data.x": "price", "data.y": "size", "model.n_clusters": "2", "model.init": "placed"}
    link = f"/cluster?{urlencode(query)}&model.starts=5,0,12,2&view.zoom=4,13,-0.5,1.5"

    def starts_and_ticks(link):
        app = App(link).upload("cars.csv", CARS)
        dataset = app.context.tables.dataset(app.context.recipe)
        places = starting_centres(app.context.recipe, dataset, 2)
        ticks = app.charts["main"]["layout"]["yaxis"]["ticktext"]
        return dataset.features[1].cells(places[:, 1]).tolist(), ticks, app.link

    starts, ticks, upgraded = starts_and_ticks(link + "&v=1")
    assert (starts, ticks[:2]) == (["high", "medium"], ["high", "low"])
    assert starts_and_ticks(upgraded)[:2] == (starts, ticks)
    assert starts_and_ticks(link)[0] == ["low", "high"]


def test_a_built_in_table_of_version_1_keeps_its_order_too():
    link = "/cluster?data=tips&data.x=tip&data.y=day"
    assert App(link).context.table["day"].categories == ("Thur", "Fri", "Sat", "Sun")
    assert App(link + "&v=1").context.table["day"].categories == ("Fri", "Sat", "Sun", "Thur")
