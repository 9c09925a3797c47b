"""Advice is followed as a reader would follow it: by the words on screen and the labels."""

import re

import numpy as np
import pytest

from playground_core.lab.catalogue.numerals import parse_number
from playground_core.lab.experiment.fit.fitting import fit_model
from tests.lab.app import App

_WAY = re.compile(r"(raise|lower|set|untick some of) (.+?)(?: to (below )?(.+))?", re.IGNORECASE)
DESCENT, LOGISTIC = "/regress?model=gradient-descent", "/classify?model=logistic"
LOGISTIC_DESCENT = f"{LOGISTIC}&model.solver=gradient-descent"
RAW_PENGUINS = "data=penguins&prep.scaling=none"
# Each link, and words that its note has until it is mended.
TROUBLES = {
    f"{DESCENT}&model.learning_rate=5": "diverged",
    f"{DESCENT}&{RAW_PENGUINS}&model.learning_rate=0.05": "diverged",
    f"{DESCENT}&{RAW_PENGUINS}&model.learning_rate=5": "diverged",
    f"{DESCENT}&data=gapminder&prep.degree=9&prep.terms=raw&model.learning_rate=0.01": "diverged",
    f"{DESCENT}&data=tips&model.learning_rate=3&model.batch_size=8&model.max_iter=9": "diverged",
    f"{DESCENT}&data=iris&model.learning_rate=0.01&model.max_iter=20": "not converge",
    f"{DESCENT}&data=iris&model.learning_rate=0.99&model.max_iter=100": "overshoot and",
    f"{DESCENT}&data=penguins&model.learning_rate=1": "overshoot and",
    f"{DESCENT}&data=iris&model.batch_size=4&model.max_iter=30&model.learning_rate=0.1": "fluctuat",
    f"{LOGISTIC_DESCENT}&data=age-salary&model.learning_rate=0.5&model.max_iter=300": "diverged",
    f"{LOGISTIC_DESCENT}&data=tips&model.learning_rate=0.1&model.max_iter=100": "not converge",
    f"{LOGISTIC}&data=blobs&data.cluster_std=0.1&model.penalty=none": "separable",
    "/regress?data=collinear&data.correlation=1": "not unique",
    "/regress?data=anscombe&prep.degree=12&prep.scaling=z-score": "not unique",
    f"/regress?{RAW_PENGUINS}&prep.degree=10": "approximate",
    "/classify?model=svm&model.kernel=linear&model.C=inf&data=circles&data.noise=0.05"
    "&data.n_samples=40": "not separable",
    "/regress?model=boosting&model.learning_rate=2&model.subsample=0.2": "diverged",
    "/regress?model=boosting&model.learning_rate=2": "diverged",
    "/classify?model=forest&model.bootstrap=false&model.n_estimators=3&panel=out-of-bag": "no row",
    "/cluster?model.max_iter=1&data=moons&model.n_init=1": "still moving",
    "/cluster?model=gmm&model.max_iter=2&data=iris&model.n_init=1": "still changing",
    "/cluster?model=dbscan&model.eps=0.001&data=penguins": "all are noise",
    "/cluster?data=tips&data.x=sex&data.y=smoker&model.n_clusters=6": "too few for",
    "/classify?data=age-salary": "very unequal scales",
    "/regress?model=tree&model.pruning=reduced-error&data.n_samples=10&split.test_size=0.9": (
        "leaves none"
    ),
}


def ways(app, trouble):
    """The last sentence of the note about it, cut into its alternatives."""
    sentence = re.search(
        rf"{trouble}.*?\. ((?:Raise|Lower|Set|Untick) .*?)\.(?: |$)", app.text, re.DOTALL
    )
    return [_WAY.fullmatch(way).groups() for way in re.split(r", (?:or )?", sentence[1])]


def values(field, verb, is_bound, value):
    """What a reader would try."""
    if verb == "set":
        return [key for key, label in field.get("options", [[value] * 2]) if label == value]
    if is_bound:
        assert parse_number(field["stops"][0][0]) < parse_number(value)
        return [str(0.999 * parse_number(value))]
    stops = [stop[0] for stop in field["stops"]]
    at = stops.index(field["value"])
    onward = stops[at + 1 :] if verb == "raise" else stops[:at][::-1]
    return [*onward[::3], onward[-1]]


@pytest.mark.parametrize(("link", "trouble"), TROUBLES.items())
def test_each_way_that_a_note_offers_mends_its_trouble(link, trouble):
    app = App(link if "panel" in link else f"{link}&panel=about")
    start = app.link
    for verb, label, *value in ways(app, trouble):
        (field,) = [one for one in app.open(start).fields if one["label"] == label and "key" in one]
        tries = values(field, verb.lower(), *value)
        assert any(trouble not in app.set(field["key"], one).text for one in tries), (verb, label)


@pytest.mark.parametrize(
    "link",
    [
        f"{DESCENT}&data=penguins",
        f"{DESCENT}&data=collinear",
        f"{DESCENT}&data=tips&model.batch_size=64",
        f"{LOGISTIC_DESCENT}&data=gaussians",
        f"{LOGISTIC_DESCENT}&data=iris&model.multi_class=ovr",
        "/regress?model=mlp&model.solver=sgd&data=penguins",
        "/classify?model=mlp&data=iris",
    ],
)
def test_only_a_fit_that_is_still_descending_is_told_to_take_more_steps(link):
    app = App(f"{link}&model.max_iter=20&panel=about")
    recipe, asked = app.state.recipe, set()
    (key,) = recipe.part("model.learning_rate")
    for rate in 0.003, 0.03, 0.3, 0.7, 0.999, 1, 2, 3, 10:
        fit = fit_model(recipe.changed({key: rate}), app.dataset)
        ways = {key: way for note in fit.notes for key, way in note.ways}
        if "model.max_iter" in ways:
            longer = fit_model(recipe.changed({key: rate, "model.max_iter": 80}), app.dataset)
            assert longer.model.loss_curve_[-1] < fit.model.loss_curve_[-1]
        if ways.get(key, "").startswith("raise"):
            assert fit.model.loss_curve_[-1] < fit.model.loss_curve_[0]
        asked.add("model.max_iter" in ways)
    assert asked == {True, False}


@pytest.mark.parametrize("rate", [0.99, 0.9999, 1])
def test_an_oscillating_descent_is_only_told_to_lower_its_rate(rate):
    (note,) = App(f"{DESCENT}&data=penguins&model.learning_rate={rate}").fit.notes
    assert "zig-zag" in note
    assert note.ways == [("model.learning_rate", "lower Learning rate")]


@pytest.mark.parametrize(
    "settings",
    [
        "model.learning_rate=0.001",
        "model.learning_rate=0.3",
        "model.learning_rate=0.35",
        "model.learning_rate=10",
        "data=collinear&model.batch_size=1&model.learning_rate=0.15&model.max_iter=20",
        "data=sine&prep.degree=4&model.learning_rate=0.3",
        f"{RAW_PENGUINS}&model.learning_rate=0.05",
    ],
)
def test_the_path_of_a_descent_stays_on_its_chart(settings):
    app = App(f"{DESCENT}&{settings}&panel=contours")
    path, layout = app.traces("contours")["descent"], app.charts["contours"]["layout"]
    assert len(path["x"]) > 1
    for name in "xy":
        low, high = layout[f"{name}axis"]["range"]
        assert np.all((low <= np.array(path[name])) & (np.array(path[name]) <= high))
    assert ("Only the first steps" in app.text) <= ("diverged" in app.text)
    assert app.set("panel", "play").frames
