"""An old link finds its columns, and its places on their axes, in the table as it is read today."""

import json
from urllib.parse import urlencode

import pytest

from playground_core import Experiment
from playground_core.lab.catalogue.places import Edits
from playground_core.lab.experiment.fit.starts import starting_centres
from playground_core.lab.experiment.recipe.link import read_link
from playground_core.lab.experiment.tables.upload import digest
from tests.lab.app import App

CARS = "engine,size,price\n" + "".join(
    f"{800 + 100 * n} CC,{['low', 'medium', 'high'][n % 3]},{5 + n}\n" for n in range(8)
)
MESSAGES = "ham,see you at lunch\n" + "".join(
    f"spam,win free prize number {n}\nham,call me later at {n}\n" for n in range(6)
)


def old_link(page, text, settings):
    query = {"v": 1, "data": "upload", "data.digest": digest(text.encode()), **settings}
    return f"/{page}?{urlencode(query)}"


def placed(x, y, starts, zoom):
    settings = {"data.target": "", "data.x": x, "data.y": y, "data.extra": "", "view.zoom": zoom}
    settings |= {"model.n_clusters": 2, "model.init": "placed", "model.starts": starts}
    return old_link("cluster", CARS, settings)


def test_centroids_and_a_zoom_stay_on_their_categories():
    waiting = App(placed("price", "size", "5,0,12,2", "4,13,0.5,2.5"))
    app = App(waiting.link).upload("cars.csv", CARS)
    for opened in app, App(app.link).upload("cars.csv", CARS):
        centres = starting_centres(opened.context.recipe, opened.dataset, 2)
        assert opened.dataset.features[1].cells(centres[:, 1]).tolist() == ["high", "medium"]
        assert opened.context.recipe["view.zoom"] == (4, 13, -0.5, 1.5)  # Low and medium.
        assert "data.upgrade" not in opened.query


def test_places_among_numbers_that_were_read_as_categories_become_those_numbers():
    link = placed("engine", "price", "0,5,7,12", "-0.5,1.5,4,13")
    settings = Experiment.from_link(link, file=CARS.encode()).settings
    assert settings["model.starts"] == (1000, 5, 900, 12)
    assert settings["view.zoom"] == (999.5, 1100.5, 4, 13)


def test_the_centroids_of_a_compared_model_on_a_built_in_table_are_converted():
    link = "/compare?task=cluster&data=tips&data.x=day&data.y=tip&m1=kmeans&m1.starts=0,2,3,5"
    assert read_link(f"{link}&v=1")[0]["m1.starts"] == (1, 2, 0, 5)
    assert read_link(f"{link}&v=2")[0]["m1.starts"] == (0, 2, 3, 5)


def test_columns_named_after_the_first_message_are_matched_by_position():
    drawn = Edits(("ham", "see you at lunch"), (("spam", "free cash today"),), erased=(0,))
    settings = {"data.target": "ham", "data.x": "see you at lunch", "data.y": ""}
    settings |= {"data.read": json.dumps({"types": {"ham": "text"}}), "data.points": drawn.packed}
    link = old_link("classify", MESSAGES, settings | {"model": "multinomial-nb"})
    app = App(link).upload("messages.csv", MESSAGES)
    assert (app.query["data.target"], app.query["data.x"]) == ("Column 1", "Column 2")
    assert json.loads(app.query["data.read"]) == {"types": {"Column 1": "text"}}
    assert "no column" not in app.text
    messages = set(app.dataset.X)
    assert {"see you at lunch", "free cash today"} <= messages
    assert "win free prize number 0" not in messages


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        ("% Weather, by day\nsky,walk\nsun,yes\nrain,no\n", ("by day", "% Weather"), "walk sky"),
        ("x,y\n1.5,y\n2.5,n\n3.5,y\n4.5,n\n", ("Column 2", "Column 1"), "y x"),
    ],
)
def test_columns_named_after_another_row_or_none_are_matched_by_position(text, old, new):
    link = old_link("classify", text, {"data.target": old[0], "data.x": old[1]})
    settings = Experiment.from_link(link, file=text.encode()).settings
    assert [settings["data.target"], settings["data.x"]] == new.split()
