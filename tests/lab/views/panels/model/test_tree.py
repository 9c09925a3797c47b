"""The tree's drawing: top-down, true to its rules, open to any depth, and growing in Play."""

import re
from itertools import combinations, pairwise
from xml.etree import ElementTree

import numpy as np
import pygraphviz
import pytest

from playground_core import trees
from playground_core.lab.catalogue import ENTRIES
from playground_core.lab.experiment.evaluate.cross_validation import cross_validate
from playground_core.lab.views.blocks import Player, TreeDrawing
from tests import tables
from tests.lab.app import App

each_tree = pytest.mark.parametrize(
    "entry",
    [entry for entry in ENTRIES if "tree" in entry.picture.panels],
    ids=lambda entry: f"{entry.task}-{entry.id}",
)


def children(boxes, parent):
    return [box for box in boxes if box["place"].rpartition("/")[0] == parent["place"]]


def ends(boxes):
    return [box for box in boxes if not children(boxes, box)]


def closed(boxes):
    return [box for box in boxes if len(children(boxes, box)) < box["branches"]]


def counts_in(box):
    return np.array(re.findall(r"[●■▲]([\d.]+)", " ".join(box["facts"])), float)


def assert_true_gini(box):
    counts = counts_in(box)
    assert counts.sum() == pytest.approx(box["rows"], abs=0.02)
    gini = 1 - ((counts / counts.sum()) ** 2).sum()
    assert float(box["facts"][-1].removeprefix("Gini ")) == pytest.approx(gini, abs=0.004)


def rules_of(app):
    return trees.tree_rules(app.fit.model, app.fit.names)


@each_tree
def test_up_to_sixteen_leaves_are_offered_whole_and_any_number_at_full_width(entry):
    data = "&data=spirals&data.n_classes=5&data.n_samples=600" if entry.task == "classify" else ""
    app, sizes = App(f"/{entry.task}?model={entry.id}&prep.bins=8{data}"), []
    app.set("model.pruning", "none").set("model.min_samples_leaf", "1")
    for depth in "1", "3", "4", "none":
        leaves = {rule.node for rule in rules_of(app.set("model.max_depth", depth))}
        drawn = {box["id"] for box in ends(app.trees[0])}
        assert drawn == leaves if len(leaves) <= 16 else len(drawn) <= 16
        sizes.append(len(leaves))
    assert sizes[0] <= 16 < sizes[-1]
    assert {
        box["id"] for box in ends(app.press("Full width").press("Every node").trees[0])
    } == leaves
    assert {box["id"] for box in ends(App(app.link).trees[0])} == leaves


@pytest.mark.parametrize("panel", ["tree", "prune", "why"])
@pytest.mark.parametrize("model", ["tree", "id3&prep.bins=20"])
def test_a_node_with_more_opens_wherever_it_is_drawn(panel, model):
    link = f"/classify?model={model}&model.max_depth=none&data.noise=0.5&probe=2,-1&panel={panel}"
    app, clicks = App(link), 0
    while clicks < 6 and closed(app.trees[0]):
        box = max(closed(app.trees[0]), key=lambda box: box["id"])
        (drawing,) = app.set(app.of_kind(TreeDrawing)[0].key, str(box["id"])).of_kind(TreeDrawing)
        for layout in drawing.layouts:
            wanted = {f"{box['place']}/{branch}" for branch in range(box["branches"])}
            assert wanted | {"root"} <= set(layout["boxes"])
        clicks += 1
    assert clicks


def test_a_question_that_pruning_dropped_is_drawn_only_under_prune():
    app = App(
        "/classify?model=id3&model.pruning=pessimistic&data=overlap&data.n_samples=80"
        "&data.random_state=6&probe=0,0&panel=tree"
    )
    assert trees.tree_nodes(app.fit.model, app.fit.names)[0].is_bypassed
    root = app.trees[0][0]
    assert (root["place"], root["rows"]) == ("root", len(app.dataset.train))
    assert rules_of(app)[-1].conditions == (root["headline"][0].rstrip("?").replace("≤", ">"),)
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
        assert rows.tolist() == [one["rows"] for one in children(app.trees[0], box)]


@pytest.mark.parametrize(
    "link",
    [
        "model=tree&model.max_depth=none&data.noise=0.5",
        "model=tree&data=penguins&view.tree=wide",
        "model=id3&data=weather",
    ],
)
def test_every_layout_runs_down_with_branches_in_order_and_no_overlap(link):
    for layout in App(f"/classify?{link}").of_kind(TreeDrawing)[0].layouts:
        boxes = layout["boxes"]
        for (x, y, width, height), other in combinations(boxes.values(), 2):
            is_apart = y + height < other[1] or other[1] + other[3] < y
            assert is_apart or abs(x - other[0]) >= (width + other[2]) / 2
        for place, (x, y, _, height) in boxes.items():
            below = [boxes[at] for at in boxes if at.rpartition("/")[0] == place]
            assert all(one[1] > y + height for one in below)
            assert all(left[0] < right[0] for left, right in pairwise(below))
            assert not below or below[0][0] < x < below[-1][0]


@pytest.mark.parametrize(
    "model", ["tree", "forest&model.n_estimators=3&view.tree=2", "adaboost&view.tree=4"]
)
def test_a_box_has_the_counts_that_give_its_impurity(model):
    boxes = App(f"/classify?data=penguins&model={model}").trees[0]
    for box in boxes:
        assert_true_gini(box)
        assert box["colour"] == ("#2478d4", "#e8830c", "#009e73")[counts_in(box).argmax()]
    by_purity = sorted(boxes, key=lambda box: counts_in(box).max() / box["rows"])
    assert by_purity[0]["opacity"] < by_purity[-1]["opacity"]


def test_large_numbers_have_separators():
    rows = "".join(f"{20000 + 1000 * at},{150000 + 100000 * (at > 19)}\n" for at in range(40))
    app = App("/regress?model=tree&split.test_size=0").upload("homes.csv", f"area,price\n{rows}")
    app.set("data.target", "price")
    root, left, _ = app.trees[0]
    assert (root["headline"], root["facts"]) == (["area ≤ 39,500?"], ["mean 200,000", "40 rows"])
    assert left["headline"] == ["150,000"]


def test_full_width_gives_every_box_a_chart():
    for link in "/classify?data=penguins", "/regress?data=tips&data.x=day":
        boxes = App(f"{link}&model=tree&view.tree=wide").trees[0]
        assert all(box["chart"]["strokes"] and "nan" not in str(box["chart"]) for box in boxes)


def test_prune_names_its_method_and_draws_only_the_top_of_what_was_cut():
    app = App("/classify?model=tree&model.max_depth=none&model.ccp_alpha=0.1&panel=prune")
    assert "The curve shows cost-complexity pruning." in app.text
    assert all(box["isCut"] == (box["place"].count("/") == 2) for box in app.trees[0])


@pytest.mark.parametrize("data", ["data.n_samples=100", "data.n_samples=1000&split.random_state=3"])
def test_the_pruning_curve_agrees_with_cross_validation(data):
    app = App(f"/classify?model=tree&model.max_depth=none&{data}&panel=prune")
    curve = app.traces("pruning")["validation"]
    outcomes = cross_validate(app.context.recipe, app.dataset).outcomes
    wrong = np.concatenate([fold.truth != fold.predicted for fold in outcomes])
    assert curve["y"][np.argmax(curve["x"])] == pytest.approx(wrong.mean())


def frames_of(link):
    app = App(f"{link}&panel=play")
    return app, [frame["tree"] for frame in app.of_kind(Player)[0].frames]


def test_the_animation_gains_a_split_in_each_frame_and_then_loses_the_pruned_ones():
    app, frames = frames_of("/classify?model=tree&model.max_depth=3&model.ccp_alpha=0.05")
    sizes, growth = [len(frame["boxes"]) for frame in frames], app.fit.model.growth_
    grown = list(range(1, len(growth.grown) + 1, 2))
    assert sizes[: len(grown)] == grown
    assert all(before > after for before, after in pairwise(sizes[len(grown) - 1 :]))
    assert sizes[-1] == growth.tree.is_live.sum() < grown[-1]
    for before, frame in pairwise(frames[: len(grown)]):
        new = {box["place"] for box in frame["boxes"]} - {box["place"] for box in before["boxes"]}
        assert new == {f"{frame['lit'][-1]}/{branch}" for branch in (0, 1)}


@pytest.mark.parametrize("model", ["forest", "adaboost", "boosting"])
def test_an_ensembles_animation_shows_the_tree_that_each_step_adds(model):
    link = f"/classify?model={model}&model.n_estimators=3&model.max_depth=2"
    for number, frame in enumerate(frames_of(link)[1][-3:], 1):
        assert frame["boxes"] == App(f"{link}&view.tree={number}").trees[0]


def test_graphviz_reads_hostile_names_in_the_dot_file_as_text():
    dot = (
        App("/classify?model=tree").upload("a.csv", tables.hostile()).download("Whole tree as DOT")
    )
    svg = pygraphviz.AGraph(string=dot).draw(format="svg", prog="dot")
    words = "".join(ElementTree.fromstring(svg).itertext())
    assert all(name in words for name in [*tables.HOSTILE_CLASSES, *tables.HOSTILE_COLUMNS[:2]])


def test_the_usual_criteria_are_in_view_and_the_rest_are_folded():
    app = App("/classify?model=tree")
    assert [value for value, _ in app.field("model.criterion")["options"]] == ["gini", "entropy"]
    assert (
        app.set("model.criterion", "twoing").field("model.criterion")["options"][2][0] == "twoing"
    )
