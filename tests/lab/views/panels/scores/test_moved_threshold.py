"""All that is on screen describes the model at the threshold in use."""

import re

import numpy as np
import pytest

from playground_core.explanation.trace import has_trace
from playground_core.lab.experiment.evaluate.animation import training_animation
from playground_core.lab.state import events
from playground_core.lab.views.panels.model.trees.tree import diagram_of
from playground_core.lab.views.screens import screen
from tests.experiments import CLASSIFIERS, csv_bytes, for_entries
from tests.lab.app import App, with_table

# What these show is settled before any threshold, or is a fit of their own.
NO_DECISIONS = {"bells", "likelihoods", "lift", "split", "stages", "clouds", "factors"}
NO_DECISIONS |= {"contours", "epochs", "network", "updates"}


def opened(entry, more=""):
    data = "counts" if entry.inputs.kind == "counts" else "gaussians&data.noise=1.3"
    quick = "&model.n_estimators=8" if any(c.name == "n_estimators" for c in entry.controls) else ""
    if entry.id == "perceptron":
        quick += "&model.eta0=0.1"  # Its scores grow with the rate.
    deep = (
        "&model.max_depth=2&model.min_samples_leaf=20&model.pruning=none"
        if "tree" in entry.picture.panels
        else ""
    )
    return App(f"/classify?model={entry.id}&data={data}&data.n_samples=80{quick}{deep}{more}")


def beside_the_plot(app):
    return [repr(block) for block in screen(app.context).regions["panel"]()]


def mistakes(app):
    fitted, rows = app.context.fitted(app.dataset), app.dataset.train
    return np.count_nonzero(fitted.predictions[rows] != app.dataset.y[rows])


@for_entries(CLASSIFIERS)
def test_it_stands_beside_the_scores_and_every_panel_heeds_it(entry):
    usual, moved = opened(entry), opened(entry, "&threshold=0.97")
    assert "Threshold" not in usual.scores
    assert moved.scores["Threshold"] == "0.97"
    for panel in sorted({*entry.picture.panels, "confusion", "folds"} - NO_DECISIONS):
        before = beside_the_plot(usual.set("panel", panel))
        after = beside_the_plot(usual.set("threshold", "0.97"))
        assert before != after == beside_the_plot(moved.set("panel", panel)), panel
        usual.do(events.Undo())


@for_entries([entry for entry in CLASSIFIERS if "rules" in entry.picture.panels])
@pytest.mark.parametrize("positive", ["A", "B"])
def test_leaves_and_rules_make_the_plots_mistakes(entry, positive):
    app = opened(entry, f"&threshold=0.99&positive={positive}&panel=rules")
    counts = np.array(re.findall(r"(\d+) of (\d+)", app.markup), int)
    assert np.diff(counts).sum() == mistakes(app) > mistakes(opened(entry))
    diagram = diagram_of(app.fit, app.context.fitted(app.dataset).threshold)
    tree = diagram.tree
    leaves = {leaf: diagram.box(leaf)["headline"][-1] for leaf in tree.leaves}
    wrong = [tree.size[at] - tree.outcome[at, "AB".index(label)] for at, label in leaves.items()]
    assert sum(wrong) == mistakes(app)
    outcomes = [line[-1] for line in app.download("Rules as text").splitlines()]
    assert sorted(outcomes) == sorted(leaves.values())


@pytest.mark.parametrize("positive", ["no", "yes"])
@pytest.mark.parametrize("threshold", [0.1, 0.9])
def test_an_empty_leaf_gives_the_class_that_its_rows_would_get(positive, threshold):
    rows = ["a,p,yes"] * 3 + ["a,q,no"] * 2 + ["b,p,no"] * 6 + ["b,r,no"] * 2
    settings = {"model": "id3", "data.target": "y", "data.x": "u", "data.y": "v"}
    app = with_table("classify", "\n".join(["u,v,y", *rows]), **settings)
    app.send({"set": {"positive": positive, "threshold": threshold, "panel": "rules"}})
    (empty,) = [box for box in app.set("panel", "tree").trees[0] if not box["rows"]]
    prediction = empty["headline"][0].split()[-1]
    answer = app.fit.respond(np.array([["a", "r"]], object))
    assert prediction == app.fit.decide(answer, threshold)[0]
    assert (prediction == positive) == (threshold == 0.1)


@for_entries([entry for entry in CLASSIFIERS if has_trace(entry.estimator)])
def test_an_animations_curve_of_mistakes_ends_at_the_plots(entry):
    app = opened(entry, "&threshold=0.97&panel=play")
    usual = training_animation(app.fit)
    expected = usual.frames[-1].heights[0]  # A loss is the same at any threshold.
    if "error" in usual.height_name.lower():
        expected = mistakes(app) / len(app.dataset.train)
    elif "wrong" in usual.height_name:
        expected = mistakes(app)
    ends = [trace["y"][-1] for trace in app.charts["animation-curve"]["data"]]
    assert pytest.approx(expected, rel=1e-3) in ends


def test_adaboosts_rounds_end_at_the_plots_mistakes():
    app = App("/classify?model=adaboost&threshold=0.7&panel=rounds")
    error = app.traces("rounds")["training"]["y"][-1]
    assert error == pytest.approx(mistakes(app) / len(app.dataset.train), rel=1e-3)


def test_the_margin_counts_the_plots_mistakes():
    app = App("/classify?model=svm&threshold=1.5")
    assert f"leaves {mistakes(app)} training rows on the wrong side" in app.text
    assert app.text.count("wrong side") == 1


@for_entries(CLASSIFIERS[:2])
def test_it_stays_with_its_data_and_comes_back_with_it(entry):
    app = opened(entry, "&threshold=0.97")
    assert "Threshold" not in app.set("model", "tree").set("data", "moons").scores
    assert "Threshold" not in app.set("model", entry.id).scores
    assert app.set("data", "gaussians").scores["Threshold"] == "0.97"
    assert app.set("data.noise", "0.9").scores["Threshold"] == "0.97"
    table = csv_bytes({"a": range(40), "b": [*range(20)] * 2, "kind": ["x", "y"] * 20})
    assert "Threshold" not in app.upload("table.csv", table).scores


def test_a_pinned_model_keeps_it_only_on_the_same_data():
    app = App("/classify?data=xor&threshold=0.97&panel=share").press("Pin to compare")
    assert app.query["m1.threshold"] == "0.97"
    app.open("/classify").set("data", "circles").set("threshold", "0.2").press("Pin to compare")
    assert (app.query["m1.threshold"], app.query["m2.threshold"]) == ("0.5", "0.2")


def test_it_follows_no_change_of_data_that_is_made_on_another_page():
    app = App("/classify?model=logistic&threshold=0.97&panel=share").press("Pin to compare")
    assert app.query["m1.threshold"] == "0.97"
    assert app.set("data", "circles").query["m1.threshold"] == "0.5"
    assert "Threshold" not in app.open("/classify").scores
