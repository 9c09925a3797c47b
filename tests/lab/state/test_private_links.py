"""No cell of an uploaded file enters a link, or a saved file that leaves the table out."""

import json
import os
import random
import re

import numpy as np
import pytest

from playground_core import Experiment
from playground_core.lab.catalogue import ENTRIES
from playground_core.lab.experiment.recipe import link, saved
from playground_core.lab.state import events
from playground_core.lab.state.handlers.sharing import shared_recipe
from playground_core.validation.refusal import Refusal
from tests.lab.app import App
from tests.lab.state.walk import random_event

WALKS = int(os.environ.get("WALKS", "6"))
# Every number ends in these digits, and every category and class starts with these letters.
DIGITS, LETTERS = "70913", "zq"
# In these settings the user picks a class or a category by name, as the Share panel says.
CHOSEN_BY_NAME = ("positive", "view.positive", "view.left", "split.mark", "data.filter_value")


def marked_table():
    rng = np.random.default_rng(0)
    lines = ["age,salary,height,town,kind"]
    # An odd number of rows, so that a median is a cell too.
    for row in range(61):
        numbers = [f"{rng.integers(20, 70) + 8 * (row % 3)}.{DIGITS}" for _ in range(3)]
        lines.append(",".join([*numbers, f"{LETTERS}town{row % 4}", f"{LETTERS}kind{row % 3}"]))
    return "\n".join(lines)


TABLE = marked_table()


def with_every_column(page="classify", model="knn"):
    app = App(f"/{page}").plot("people.csv", TABLE)
    target = {"classify": "kind", "regress": "height", "cluster": ""}[page]
    app.send({"set": {"data.target": target}})
    app.send({"set": {"data.x": "age", "data.y": "salary"}})
    return app.send({"set": {"data.extra": ["height", "town"]}}, {"set": {"model": model}})


def leaks(app):
    """The settings, of the link or the saved file, in which a marker can be read."""
    if app.state.page == "lessons":
        return {}
    recipe = shared_recipe(app.state, ())
    settings = json.loads(saved.write_saved(recipe))["settings"]
    settings |= link.read_link(app.link)[0].texts
    points = recipe["data.points"]
    settings["data.points"] = repr([points.rows, points.moved])
    return {
        key: text
        for key, text in settings.items()
        if re.search(f"[.]{DIGITS}(?![0-9])|{LETTERS}(town|kind)", text)
        and key not in CHOSEN_BY_NAME
    }


def click_row(app, at):
    return app.point("probe", *app.dataset.values[at, :2].tolist(), pixel=1e-3)


def test_the_check_finds_a_cell_in_a_link():
    assert "probe" in leaks(with_every_column().set("probe", f"31.{DIGITS},40"))


@pytest.mark.parametrize("seed", range(WALKS))
def test_after_a_random_walk_no_cell_is_in_the_link(seed):
    rng = random.Random(seed)
    app = with_every_column(
        ("classify", "regress", "cluster")[seed % 3], "knn" if seed % 3 < 2 else "kmeans"
    )
    visited = [app.link]
    for _ in range(60):
        event = random_event(app, rng, visited, [TABLE])
        if getattr(event, "setting", "") == "header_row":
            continue  # That row's cells become the column names, which a link may hold.
        assert not leaks(app.do(event)), event
        if app.state.recipe["data"] != "upload" or app.state.page == "lessons":
            app.do(events.Open(rng.choice(visited)))
        visited.append(app.link)


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: f"{entry.task}-{entry.id}")
def test_a_clicked_row_enters_the_link_as_its_number(entry):
    app = click_row(with_every_column(entry.task, entry.id), 7)
    assert app.query["probe"] == "@row8,@row8"
    assert not leaks(app)
    assert App(app.link).plot("people.csv", TABLE).text == app.text


def test_the_boxes_show_the_clicked_rows_own_cells():
    app = click_row(with_every_column(), 7)
    keys = "place:0", "place:1", "held:height", "held:town"
    assert [app.field(key)["value"] for key in keys] == TABLE.splitlines()[8].split(",")[:4]


def test_a_typed_coordinate_leaves_the_others_out_of_the_link():
    for app in with_every_column().set("panel", "why"), click_row(with_every_column(), 7):
        app.set("place:0", "33.5")
        assert app.query["probe"].startswith("33.5,@row")
        assert not leaks(app)


def test_a_drawn_row_uses_the_slice_values_but_keeps_them_out_of_the_link():
    app = click_row(with_every_column(), 7)
    app.send({"action": "draw", "at": [50, 50], "pixel": [0.1, 0.1], "label": "zqkind1"})
    assert not leaks(app)
    assert app.dataset.values[-1].tolist() == [50, 50, *app.dataset.values[7, 2:]]
    assert app.dataset.y[-1] == "zqkind1"
    opened = Experiment.from_link(app.link, file=TABLE.encode())
    assert f"{opened.scores()['train']:.1%}" == app.scores["Training accuracy"]


def test_a_probe_on_a_dragged_row_goes_with_it():
    app = click_row(with_every_column(), 7)
    salary = app.dataset.values[7, 1]
    app.send({"action": "move-point", "row": 7, "at": [50, salary], "pixel": [0.1, 0.1]})
    assert app.query["probe"].startswith("50,@row")
    assert float(app.field("place:1")["value"]) == salary


def test_with_pca_a_clicked_row_enters_the_link_as_its_number():
    app = click_row(with_every_column().set("data.components", "2"), 7)
    assert app.query["probe"] == "@row8,@row8"
    assert "wins, with the votes" in app.text


def test_a_centroid_keeps_only_the_values_that_were_typed():
    app = with_every_column("cluster", "kmeans").set("model.init", "placed")
    shown = app.field("centre:0")["value"].split(", ")
    app.set("centre:0", ", ".join(["12", *shown[1:]]))
    assert (app.query["model.starts"], app.field("centre:0")["value"].split(", ")) == (
        "12.0,",
        ["12", *shown[1:]],
    )


def test_weights_name_no_class_or_category():
    app = with_every_column(model="logistic").set("panel", "your-line")
    key = "weight:zqkind2: [town is zqtown1]"
    assert not leaks(app.set(key, "2.5"))
    assert App(app.link).plot("people.csv", TABLE).field(key)["value"] == "2.5"


def test_a_file_is_not_copied_into_a_typed_table():
    app = with_every_column().open("/data").do(events.StartTable(copy=True))
    assert app.query["data"] == "upload"
    assert "travels in the link" in app.alerts


def test_a_reference_to_a_row_that_the_file_lacks_is_refused():
    dataset = with_every_column().dataset
    with pytest.raises(Refusal, match="Row 999"):
        dataset.parse(dataset.features[0], "@row999")
