"""A value in the data's units stays with that data, however the data is changed."""

import pytest

from playground_core.lab.catalogue import ENTRIES, scales
from playground_core.lab.catalogue.controls import Slider
from playground_core.lab.state import events
from playground_core.lab.state.apply import apply
from playground_core.lab.state.messages import from_message
from tests.experiments import csv_bytes
from tests.lab.app import App

VALUE = 0.0123
WITH_UNITS = pytest.mark.parametrize(
    ("entry", "control"),
    [
        pytest.param(entry, control, id=f"{entry.task}-{entry.id}-{control.name}")
        for entry in ENTRIES
        for control in entry.controls
        if isinstance(control, Slider) and control.span not in (None, scales.impurity_span)
    ],
)
RAW = "data=penguins&data.x=flipper_length_mm&data.y=bill_depth_mm&prep.scaling=none"


def after(app, *changes):
    """The recipe after those changes. Nothing is fitted, and the app is left as it was."""
    state = app.state
    for one in changes:
        event = one if isinstance(one, events.Event) else from_message({"set": one})
        state = apply(state, event, app.tables)
    return state.recipe


@WITH_UNITS
def test_a_value_is_reset_when_its_units_change_and_restored_when_they_return(entry, control):
    key = control.key
    app = App(f"/{entry.task}?model={entry.id}&{RAW}&{key}={VALUE}&panel=about")
    ways = [{"data": "iris"}]
    if "target" in control.units:
        ways += [{"data.target": "bill_length_mm"}]
    if control.units != ("target",):
        ways += [{"prep.scaling": "z-score"}, {"data.x": "bill_length_mm"}]
        ways += [{"data.extra": "bill_length_mm"}]
    else:
        assert after(app, {"prep.scaling": "z-score"}, {"data.x": "bill_length_mm"})[key] == VALUE
    back = {name: app.query[name] for name in ("data.target", "data.x", "data.y", "prep.scaling")}
    other = {"model": "kmeans" if entry.task == "cluster" else "knn"}
    for way in ways:
        assert after(app, way)[key] == control.default, way
        assert after(app, other, way, {"model": entry.id})[key] == control.default, way
        assert after(app, way | {key: "0.5"})[key] == 0.5
        assert after(app, way, {"data": "penguins"}, back, {"data.extra": ""})[key] == VALUE, way
    assert after(app, {"split.random_state": 1} if entry.task != "cluster" else {})[key] == VALUE


@WITH_UNITS
def test_no_value_follows_a_change_of_data_on_another_page(entry, control):
    key, slot_key, task = control.key, f"m1.{control.name}", entry.task
    app = App(f"/{task}?model={entry.id}&{RAW}&{key}={VALUE}&panel=about")
    compare, home, iris = events.GoTo("compare"), events.GoTo(task), {"data": "iris"}
    assert after(app, events.Pin())[slot_key] == VALUE
    assert after(app, events.Pin(), iris)[slot_key] == control.default
    assert after(app, events.Pin(), iris, home)[key] == control.default
    assert (
        after(app, events.Pin(), iris, home, {"data": "penguins"}, {"prep.scaling": "none"})[key]
        == VALUE
    )
    assert after(app, events.Pin(), home, iris, compare)[slot_key] == control.default
    assert after(app, events.Pin(), home, iris, events.Pin())[slot_key] == control.default
    elsewhere = events.GoTo("regress" if task == "cluster" else "cluster")
    assert after(app, elsewhere, iris, home)[key] == control.default


def test_an_alpha_chosen_for_one_target_does_not_prune_the_tree_of_another():
    pruned = "model=tree&model.pruning=cost-complexity&model.ccp_alpha=4000000"
    app = App(f"/regress?data=gapminder&data.target=pop&{pruned}")
    assert app.set("data.target", "lifeExp").fit.model.get_n_leaves() == 8
    assert "α is now 0, because its units have changed" in app.text
    app.set("data.target", "pop")
    assert (app.fit.model.ccp_alpha, app.state.notices) == (4e6, ())
    table = csv_bytes({"a": range(40), "b": [at * at / 7 for at in range(40)]})
    assert app.upload("table.csv", table).fit.model.ccp_alpha == 0


def test_scaled_features_keep_a_penalty_and_a_lesson_keeps_its_rate():
    app = App("/regress?data=penguins&prep.scaling=z-score&model=ridge&model.alpha=30")
    assert app.set("data.x", "bill_length_mm").fit.model.alpha == 30
    rate = "model=gradient-descent&model.learning_rate=0.1&show=prep.scaling"
    app = App(f"/regress?data=penguins&{rate}").set("prep.scaling", "none")
    assert app.fit.model.learning_rate == 0.1


def test_a_compared_model_leaves_its_starting_weights_with_their_data():
    app = App("/compare?task=regress&m1=gradient-descent&m1.start_weights=intercept,500")
    assert app.state.recipe["m1.start_weights"]
    assert not app.set("data", "iris").state.recipe["m1.start_weights"]


def test_a_rate_for_raw_powers_stays_with_them():
    app = App("/regress?model=gradient-descent&prep.degree=9&prep.terms=raw")
    app.set("model.learning_rate", "1e-9").set("prep.terms", "z-score")
    assert app.query["model.learning_rate"] == "auto"


def test_a_networks_starting_weights_stay_with_their_data():
    app = App("/regress?model=mlp&model.hidden_layer_sizes=1&model.weights_init=1,0,1,0")
    weights = app.state.recipe["model.weights_init"]
    assert weights
    assert not app.set("data", "saddle").state.recipe["model.weights_init"]
