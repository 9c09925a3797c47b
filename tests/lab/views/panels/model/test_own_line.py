"""A line of the user's own: typed or dragged, judged beside the fit, and explained."""

import re

import numpy as np
import pytest

from playground_core import Experiment
from playground_core.lab.catalogue import ENTRIES
from playground_core.lab.experiment.explain.equation import equation
from playground_core.lab.experiment.explain.line_scores import Judged
from playground_core.lab.experiment.explain.own_line import own_fit, own_inputs
from playground_core.lab.experiment.fit.weights import write_weights
from playground_core.lab.views import panels
from tests.experiments import for_entries, offered, run, shop, shop_roles, uploaded
from tests.lab.app import App, with_table

STRAIGHT = [entry for entry in ENTRIES if entry.straight]
HOURS = "hours\tpass\n2\t0\n5\t0\n7\t1\n9\t0\n11\t1\n14\t1\n"
CORNERS = "a\tb\tclass\n0\t0\tno\n1\t0\tno\n3\t3\tyes\n4\t3\tyes\n"


def figures(app):
    """The table's rows: the user's figure, then the fit's."""
    rows = re.findall(r"<tr[^>]*>" + r"<td[^>]*>([^<]*)</td>" * 3 + "</tr>", app.markup)
    return {label: both for label, *both in rows}


def weights(app):
    return [float(text) for text in app.query["weights"].split(",")[1::2]]


def given(app, **typed):
    app.set("panel", "your-line")
    for name, weight in typed.items():
        app.set(f"weight:{name}", weight)
    return app


@pytest.mark.parametrize("scaling", ["none", "z-score"])
def test_given_weights_give_the_worked_probability_and_boundary(scaling):
    app = with_table("classify", HOURS, **{"model": "logistic", "prep.scaling": scaling})
    app = App(given(app, intercept="-4", hours="0.5").link)
    assert "log-odds of 1 = −4 + 0.5 · hours" in app.text
    assert figures(app)["hours where P = 0.5"][0] == "8"
    assert figures(app)["Training mistakes"][0] == "2 of 6"
    app.set("panel", "why").set("place:0", "10")
    assert "0.5 × 10 = 5" in app.text
    assert "P(1) = 0.7311" in app.text


def test_a_hyperplane_has_its_margin_slack_and_mistakes_beside_the_best():
    settings = {"model": "svm", "model.kernel": "linear", "model.C": "inf"}
    app = given(with_table("classify", CORNERS, **settings), intercept="-2", a="1", b="0")
    assert figures(app)["Margin width 2 / ‖w‖"] == ["2", "3.606"]  # √13, from (1, 0) to (3, 3).
    assert figures(app)["Margin of the worst row"] == ["1", "1.803"]
    assert figures(app)["½‖w‖², if no row has slack"] == ["0.5", "0.1538"]
    app.set("model.C", "2").set("weight:intercept", "-3.5")
    assert figures(app)["Training mistakes"] == ["1 of 4", "0 of 4"]
    assert figures(app)["½‖w‖² + C Σξ"][0] == "4.5"  # ½ + 2 × (1.5 + 0.5)
    app.point("probe", 1, 2)
    assert "distance to the boundary = |−2.5| / 1 = 2.5" in app.text


def test_the_perceptron_says_when_a_row_lies_on_the_line():
    app = with_table("classify", CORNERS, model="perceptron")
    given(app, intercept="-0.3", a="0.1", b="0").point("probe", 3, 3)
    assert "Predicted no" in app.text
    assert figures(app.set("panel", "your-line"))["Rows on the boundary"] == ["1", "0"]
    assert figures(app.set("weight:intercept", "-0.5"))["Total perceptron loss"] == ["0.3", "0"]


def test_a_regression_line_has_its_errors_beside_the_lowest():
    app = with_table("regress", "x\ty\n1\t2\n2\t4\n3\t5\n4\t4\n5\t5\n")
    given(app, intercept="1", x="1")
    assert figures(app)["Total squared error"] == ["4", "2.4"]
    assert app.scores["Your training R²"] == "0.333"


@for_entries(STRAIGHT)
@pytest.mark.parametrize("is_wide", [False, True], ids=["powers", "categories"])
def test_the_fitted_equation_typed_in_scores_as_the_fit_does(entry, is_wide):
    settings = {"model.kernel": "linear", "prep.scaling": "robust", "prep.degree": 2 - is_wide}
    settings |= shop_roles(entry, "age", "size", ["town"]) if is_wide else {}
    recipe, fit = run(entry, offered(entry, settings), uploaded(shop()) if is_wide else None)
    inputs = own_inputs(recipe, fit.dataset)
    line = write_weights(equation(fit).weights, inputs.weight_names, inputs.dataset)
    own = own_fit(recipe.changed({"weights": line}), fit, inputs)
    assert own.responses == pytest.approx(fit.responses, abs=1e-7)
    ours, theirs = (Judged(one, fit, entry.straight, None).figures() for one in (own, fit))
    assert ours == pytest.approx(theirs, abs=1e-6)


@for_entries([entry for entry in STRAIGHT if not entry.straight.remark])
def test_no_line_nearby_beats_the_fit_at_what_it_lowers(entry):
    settings = {"model.kernel": "linear", "prep.scaling": "z-score", "model.max_iter": 5000}
    settings |= {"model.class_weight": "balanced"} if entry.task == "classify" else {}
    recipe, fit = run(entry, offered(entry, settings))
    inputs, best = own_inputs(recipe, fit.dataset), equation(fit).weights
    least = Judged(fit, fit, entry.straight, None).loss_lines[-1].value
    for nudge in 0.02 * np.vstack([np.eye(3), -np.eye(3)]):
        line = write_weights(best + nudge, inputs.weight_names, inputs.dataset)
        own = own_fit(recipe.changed({"weights": line}), fit, inputs)
        assert Judged(own, fit, entry.straight, None).loss_lines[-1].value >= least - 1e-9


@pytest.mark.parametrize("multi_class", ["softmax", "ovr"])
def test_three_classes_take_a_line_each_and_the_loss_is_the_fits_own(multi_class):
    app = App(f"/classify?data=iris&model=logistic&model.multi_class={multi_class}&panel=your-line")
    app.set("weight:setosa: intercept", "0")
    loss = figures(app)["Log loss + penalty"][1]
    assert float(loss) == pytest.approx(app.fit.model.loss_curve_[-1], rel=1e-3)
    app.set("model", "svm").set("model.kernel", "linear").set("panel", "your-line")
    assert "One line separates two classes, and there are 3" in app.text
    assert "weights" not in app.press("Discard your line").query


@pytest.mark.parametrize(
    "settings",
    ["model=logistic&threshold=0.8&data.noise_columns=1&slice=noise 1,2", "model=svm"],
)
def test_the_dragged_boundary_passes_through_its_handles_in_one_undo_step(settings):
    kernel = "&model.kernel=linear" if "svm" in settings else ""
    app = App(
        f"/classify?data.n_samples=40&prep.scaling=z-score&panel=your-line&{settings}{kernel}"
    )
    for live, end in (True, [1, 0.2]), (False, [1.5, 0.9]):
        app.drag([-0.5, 0], end, index=1, gesture=7, live=live)
    assert app.charts["main"]["layout"]["meta"]["handles"]["places"] == [[-0.5, 0], [1.5, 0.9]]
    context = panels.pictured(app.context.fitted(app.dataset))
    rows = context.scene.rows_at(np.array([[-0.5, 0], [1.5, 0.9]]), context.fit)
    evidence = context.fit.evidence(context.fit.respond(rows))
    assert evidence == pytest.approx([app.state.recipe["threshold"]] * 2, abs=0.01)
    assert "weights" not in app.press("Undo").query


def test_handles_drag_a_regression_line_and_a_sigmoid():
    app = with_table("regress", "x\ty\n1\t2\n2\t4\n3\t5\n", panel="your-line")
    assert weights(app.drag([1, 3], [3, 2], index=1)) == [3.5, -0.5]
    assert weights(app.drag([1, 3], [1, 2], index=1)) == [3.5, -0.5]  # An upright is no line.
    app = given(with_table("classify", HOURS, model="logistic"), intercept="-4", hours="0.5")
    assert weights(app.drag([6, 0.5], [10, 0.7])) == [-3, 0.5]
    assert weights(app.drag([6, 0.5], [7, 0.7], index=1)) == [-6, 1]


def test_each_panel_is_about_one_model_and_says_which():
    app = given(with_table("classify", CORNERS, model="lda"), intercept="9", a="0", b="0")
    for panel in app.panels():
        # Share keeps the picture of the last panel, which is the code.
        is_yours = panel in ("your-line", "why", "confusion")
        assert ("Your training accuracy" in app.scores) == is_yours, panel
        assert ("the fit" in app.traces()) == is_yours
        assert ("This is the fitted model" in app.text) != is_yours
    app.set("panel", "your-line").set("panel", "share")
    assert app.scores["Your training accuracy"] == "50.0%"
    assert "Scripts and predictions use the fit" in app.text
    drawn = Experiment.from_link(app.set("panel", "your-line").link).figure()
    assert {"your line", "the fit"} <= {trace.name for trace in drawn.data}


def test_a_class_link_lets_its_line_be_changed_only_if_that_was_chosen():
    link = "/regress?data.n_samples=20&weights=intercept,1,x,2&panel=your-line&show="
    for shown in "prep.degree", "weights":
        app, can_change = App(link + shown), shown == "weights"
        assert "y = 1 + 2 · x" in app.text
        assert ("handles" in app.charts["main"]["layout"]["meta"]) == can_change
        assert bool({"x", "Discard your line"} & {f["label"] for f in app.fields}) == can_change


def test_the_line_outlasts_a_change_of_model_but_not_of_data():
    app = given(App("/regress?data.n_samples=20&prep.degree=2"), intercept="1", **{"x²": "2"})
    line = app.query["weights"]
    assert "Your training R²" not in app.set("model", "tree").scores
    assert app.set("model", "ridge").query["weights"] == line
    assert "Your weight for x² is left out" in app.set("prep.degree", "1").alerts
    assert "must be a number" in app.set("weight:x", "1e99").alerts
    assert "weights" not in app.set("data", "sine").query
    assert "weights must be names and numbers" in App("/regress?weights=intercept,inf").alerts
