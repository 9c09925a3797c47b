"""The tree's drawing: whole, true to its rules, and open to any depth."""

import numpy as np
import pytest

from playground_core import trees
from playground_core.lab.catalogue import ENTRIES
from playground_core.lab.views.blocks import TreeDrawing
from tests.lab.app import App

each_tree = pytest.mark.parametrize(
    "entry",
    [entry for entry in ENTRIES if "tree" in entry.picture.panels],
    ids=lambda entry: f"{entry.task}-{entry.id}",
)


def ends(boxes):
    parents = {box["parent"] for box in boxes}
    return [box for box in boxes if box["id"] not in parents]


def rules_of(app):
    return trees.tree_rules(app.fit.model, app.fit.names)


@each_tree
def test_up_to_sixteen_leaves_are_drawn_whole_and_any_number_at_full_width(entry):
    data = "&data=spirals&data.n_classes=5&data.n_samples=600" if entry.task == "classify" else ""
    app, sizes = App(f"/{entry.task}?model={entry.id}&prep.bins=8{data}"), []
    app.set("model.pruning", "none").set("model.min_samples_leaf", "1")
    for depth in "1", "3", "4", "none":
        leaves = {rule.node for rule in rules_of(app.set("model.max_depth", depth))}
        drawn = {box["id"] for box in ends(app.trees[0])}
        assert drawn == leaves if len(leaves) <= 16 else len(drawn) <= 16
        sizes.append(len(leaves))
    assert sizes[0] <= 16 < sizes[-1]
    assert {box["id"] for box in ends(app.press("Full width").trees[0])} == leaves
    assert {box["id"] for box in ends(App(app.link).trees[0])} == leaves


@pytest.mark.parametrize("panel", ["tree", "prune", "why"])
@pytest.mark.parametrize("model", ["tree", "id3&prep.bins=20"])
def test_a_node_with_more_opens_wherever_it_is_drawn(panel, model):
    link = f"/classify?model={model}&model.max_depth=none&data.noise=0.6&probe=2,-1&panel={panel}"
    app, clicks = App(link), 0
    while clicks < 6 and (closed := [box for box in app.trees[0] if box["more"]]):
        box = max(closed, key=lambda box: box["id"])
        assert box["isClickable"]
        app.set(app.of_kind(TreeDrawing)[0].key, str(box["id"]))
        assert [one["more"] for one in app.trees[0] if one["id"] == box["id"]] == [""]
        drawn = {one["id"] for one in app.trees[0]}
        assert all(one["parent"] in drawn for one in app.trees[0][1:])
        clicks += 1
    assert clicks


def test_a_question_that_pruning_dropped_is_drawn_only_under_prune():
    app = App(
        "/classify?model=id3&model.pruning=pessimistic&data=overlap&data.n_samples=80"
        "&data.random_state=6&probe=0,0&panel=tree"
    )
    assert trees.tree_nodes(app.fit.model, app.fit.names)[0].is_bypassed
    root = app.trees[0][0]
    assert (root["parent"], root["rows"]) == (None, len(app.dataset.train))
    assert rules_of(app)[-1].conditions == (root["headline"].rstrip("?").replace("≤", ">"),)
    assert {box["id"] for box in ends(app.trees[0])} == {rule.node for rule in rules_of(app)}
    assert "\tn0 " not in app.download("Whole tree as DOT")
    assert app.set("panel", "why").trees[0][0]["id"] == root["id"] != 0
    assert [box["id"] for box in app.set("panel", "prune").trees[0] if box["isDropped"]] == [0]


@each_tree
@pytest.mark.parametrize("data", ["", "&data=tips&data.x=day"])
def test_a_node_shows_its_rows_on_each_side_of_the_cut(entry, data):
    app = App(f"/{entry.task}?model={entry.id}{data}")
    assert "cut" not in app.charts
    for box in [box for box in app.trees[0] if box not in ends(app.trees[0])][:3]:
        chart = app.set("view.node", str(box["id"])).charts["cut"]
        cuts = [shape["x0"] for shape in chart["layout"]["shapes"]]
        rows = np.zeros(len(cuts) + 1)
        for trace in chart["data"]:
            if trace.get("mode") != "lines":
                weights = trace["y"] if trace["type"] == "bar" else 1
                np.add.at(rows, np.searchsorted(cuts, trace["x"]), weights)
        assert rows.tolist() == [one["rows"] for one in app.trees[0] if one["parent"] == box["id"]]
