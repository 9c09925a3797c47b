"""C4.5 takes a table's missing values as they are."""

from playground_core import Experiment
from playground_core.lab.views.blocks import TreeDrawing
from tests.experiments import csv_bytes, shop
from tests.lab.app import App

PENGUINS = "/classify?data=penguins&data.extra=sex"


def on_shop():
    app = App("/classify?model=c45").upload("shop.csv", csv_bytes(shop()))
    roles = {"data.target": "verdict", "data.x": "size", "data.y": "age", "data.extra": "town"}
    return app.send({"set": roles})


def test_the_rows_follow_the_model_and_the_control():
    app = App(f"{PENGUINS}&model=c45&view.plot=slice")
    assert (len(app.dataset), app.fit.steps) == (344, ())
    assert "11 rows were kept with missing values" in app.text
    assert "Not drawn, as a plotted value is missing: 2 rows." in app.text
    assert len(app.set("model", "id3").dataset) == 333
    assert len(app.set("model", "c45").set("data.gaps", "drop").dataset) == 333
    assert "filled in" in app.set("data.gaps", "fill").text
    assert (
        "Missing values were filled" in app.set("data.gaps", "auto").set("prep.degree", "2").alerts
    )


def test_a_version_1_link_still_drops_them():
    old = Experiment.from_link(f"{PENGUINS}&model=c45&v=1")
    assert old.settings["data.gaps"] == "drop"


def test_compared_models_share_their_rows():
    for other, rows in ("c45", 344), ("knn", 342):
        app = App(f"/compare?data=penguins&m1=c45&m2={other}")
        assert len(app.dataset) == rows
        assert not app.alerts


def test_every_panel_copes_with_missing_values_in_the_rows_the_probe_and_the_slice():
    app = (
        on_shop()
        .open("/classify")
        .send({"set": {"model.pruning": "none", "probe": "?,5", "slice": "town,?"}})
    )
    assert any(node["rows"] % 1 for node in app.set("panel", "tree").trees[0])
    app.send({"set": {"view.node": "1", "model.max_depth": "3", "split.repeats": "1"}})
    for panel in app.panels():
        assert app.scores, (panel, app.text)
        assert not app.alerts, panel


def test_why_follows_every_branch():
    app = App("/classify?data=weather-numeric&panel=why&probe=sunny,80")
    app.set("place:0", "?")
    assert "With outlook missing, it goes down every branch" in app.text
    assert "share of “outlook = sunny” = 5 / 14 = 0.3571" in app.text
    assert len(set(app.of_kind(TreeDrawing)[0].frame["lit"])) == 3
    assert "is not a value of outlook" in app.set("model", "id3").text
