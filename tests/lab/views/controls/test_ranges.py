"""Sliders reach from no effect to failure on any data, and an untouched value suits the data."""

import numpy as np
import pytest

from playground_core.lab.catalogue import ENTRIES
from playground_core.lab.catalogue.controls import AUTO, LARGEST, SMALLEST, Slider
from playground_core.lab.catalogue.numerals import parse_number
from playground_core.lab.experiment.recipe.page_controls import own_controls
from playground_core.lab.views import forms
from tests.experiments import REGRESSORS, csv_bytes, for_entries, run
from tests.lab.app import App

FOLLOWERS = [
    pytest.param(entry, control, id=f"{entry.task}-{entry.id}-{control.name}")
    for entry in ENTRIES
    for control in entry.controls
    if isinstance(control, Slider) and control.span
]


def houses(price=1.0, area=1.0):
    rng = np.random.default_rng(0)
    size, age = rng.normal(0, 1, (2, 80))
    worth = 3 + size - 0.5 * age + rng.normal(0, 0.2, 80)
    return csv_bytes({"size": area * size, "age": area * age, "price": price * worth})


def on_houses(entry, **units):
    app = App(
        f"/regress?model={entry.id}" + ("&model.n_estimators=10" if "forest" in entry.id else "")
    )
    roles = {"data.target": "price", "data.x": "size", "data.y": "age", "panel": "about"}
    return app.upload("houses.csv", houses(**units)).send({"set": roles})


def r2(app, rows="Training"):
    return parse_number(app.scores[f"{rows} R²"])


def needs(control):
    sibling = control.when and f"{control.key.removesuffix(control.name)}{control.when[0]}"
    return {sibling: control.when[1][0]} if sibling else {}


@for_entries(REGRESSORS)
def test_untouched_settings_fit_a_target_of_any_size_as_well(entry):
    usual = r2(on_houses(entry))
    assert usual > 0.75
    for price in 1e-5, 1e8:
        assert r2(on_houses(entry, price=price)) == pytest.approx(usual, abs=0.02)


@pytest.mark.parametrize(
    ("entry", "control"), [case for case in FOLLOWERS if case.values[0].task == "regress"]
)
@pytest.mark.parametrize("units", [{"price": 1e8}, {"price": 1e-5}, {"area": 1e4}], ids=str)
def test_a_slider_reaches_both_a_good_fit_and_failure_in_any_units(entry, control, units):
    app = on_houses(entry, **units)
    scaling = "none" if "area" in units and control.name != "learning_rate" else "z-score"
    app.send({"set": needs(control) | {"prep.scaling": scaling}})
    stops = [stop[0] for stop in app.field(control.key)["stops"]]
    found = [r2(app.set(control.key, stop), "Test") for stop in (*stops[1::7], stops[-1])]
    assert max(found) > 0.6
    assert min(found) < 0.2


@pytest.mark.parametrize(("entry", "control"), FOLLOWERS)
def test_the_most_extreme_numbers_that_it_takes_give_a_fit(entry, control):
    for value in SMALLEST, LARGEST:
        settings = needs(control) | {control.key: value, "data.n_samples": 20}
        assert len(run(entry, settings)[1].responses) == 20


def test_reach_follows_the_data_until_it_is_moved():
    app = App("/cluster?model=dbscan")
    assert "Use ε" not in str(app.fields)
    for data, groups in ("moons", "2"), ("blobs", "3"), ("circles", "2"), ("spirals", "2"):
        assert app.set("data", data).scores["Clusters"] == groups
        assert [AUTO, f"auto: {app.fit.model.eps}"] in map(list, app.field("model.eps")["stops"])
    assert app.set("data", "moons").set("prep.scaling", "z-score").scores["Clusters"] == "2"
    app.set("model.eps", "3").set("data.noise", "0.1")
    assert (app.fit.model.eps, app.scores["Clusters"]) == (3, "1")


def test_compared_models_follow_the_data_too():
    app = App("/compare?task=cluster&data=moons&m1=dbscan")
    alone = App("/cluster?data=moons&model=dbscan")
    assert app.field("m1.eps")["stops"] == alone.field("model.eps")["stops"]
    assert alone.scores["Silhouette"] in app.text


@pytest.mark.parametrize("model", ["ridge", "lasso", "elastic-net"])
@pytest.mark.parametrize("data", ["line", "sine", "cubic", "penguins"])
def test_a_penalty_tames_the_highest_degree(model, data):
    assert r2(App(f"/regress?data={data}&model={model}&prep.degree=15"), "Test") > 0.65


@for_entries()
def test_every_stop_may_be_typed_as_it_is_printed(entry):
    data = {"classify": "gapminder", "regress": "gapminder&data.target=pop", "cluster": "tips"}
    link = f"/{entry.task}?model={entry.id}&data={data[entry.task]}&prep.scaling=none&panel=about"
    app = App(link + ("&model.n_estimators=2" if entry.id in ("forest", "boosting") else ""))
    sliders = app.context.own_controls(app.state.recipe, app.dataset)
    for key in (control.key for control in own_controls(entry) if isinstance(control, Slider)):
        checked = app.state.recipe.controls[key]
        for stop in forms.field(sliders[key], checked.default)["stops"]:
            meant = sliders[key].auto_value if stop[0] == AUTO else checked.parse(stop[0])
            assert checked.parse(stop[-1]) == (AUTO if meant is None and stop[0] == AUTO else meant)


def test_numbers_may_be_typed_with_our_commas_and_minus_signs():
    app = App("/classify?data=age-salary&panel=why&model=logistic&model.solver=gradient-descent")
    app.set("model.max_iter", "2,000").set("model.learning_rate", "2.04e−6")
    app.send({"action": "place-probe", "axis": 1, "value": "70,000"})
    assert not app.state.notices
    assert (app.fit.model.max_iter, app.fit.model.learning_rate) == (2000, 2.04e-6)
    assert "70000" in app.text
    assert app.set("model.learning_rate", "auto: 0.3").fit.model.learning_rate == 0.3


@pytest.mark.parametrize(
    ("typed", "alpha"), [("0,500", 0.5), ("1,5", 1.5), ("2,0000", 2), ("12,34,567", None)]
)
def test_a_decimal_comma_is_never_taken_for_thousands(typed, alpha):
    app = App("/regress?model=ridge").set("model.alpha", typed)
    assert app.alerts.startswith("Penalty α must be a number") == (alpha is None)
    assert app.fit.model.alpha == (alpha or 1)


@for_entries([entry for entry in ENTRIES if entry.inputs.kind != "counts"])
def test_every_model_opens_on_a_fit_worth_seeing(entry):
    app = App(f"/{entry.task}?model={entry.id}")
    shown = [parse_number(score.removesuffix("%")) for score in app.scores.values()]
    good = {"classify": 75, "regress": 0.7, "cluster": 0.7}[entry.task]
    assert shown[1] > good
    # That the moons are not separable is the first thing to learn about a perceptron.
    assert "not separable" in app.alerts if entry.id == "perceptron" else not app.alerts


def test_regress_opens_with_its_slope_explained():
    app = App("/regress")
    curve, now = app.charts["slope"]["data"]
    assert now["x"] == [pytest.approx(app.fit.model.coef_[0], rel=1e-3)]
    assert now["y"] == [pytest.approx(min(curve["y"]), rel=1e-3)]
    errors = app.fit.responses[app.dataset.train] - app.fit.y_train
    assert now["y"] == [pytest.approx(np.mean(errors**2), rel=1e-3)]
