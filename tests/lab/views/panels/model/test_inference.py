"""The table of coefficients on the page, and its bands on the plot."""

import numpy as np
import pandas as pd
import pytest
from scipy import signal, special, stats

from playground_core import LinearRegression, LogisticRegression
from playground_core.inference import coefficient_table
from playground_core.lab.experiment.explain.equation import equation
from playground_core.lab.experiment.explain.inference import infer
from tests.lab.app import App

FIVE = "x,y\n1,2\n2,4\n3,5\n4,4\n5,5"
HOURS = "hours,passed\n1,no\n2,no\n3,yes\n4,no\n5,yes\n6,no\n7,yes\n8,yes\n9,yes"


def typed(task, table, **settings):
    app = App(f"/data?task={task}&data=draw").paste(0, 0, table).open(f"/{task}")
    return app.send({"set": settings | {"panel": "inference"}})


def logistic(table):
    return typed("classify", table, **{"model": "logistic", "model.penalty": "none"})


def edges(trace):
    """A band's places across, and its lower and upper heights there."""
    (xs, _), (low, high) = (np.reshape(trace[axis], (2, -1)) for axis in "xy")
    return xs, low, high[::-1]


@pytest.mark.parametrize("scaling", ["none", "z-score"])
def test_the_worked_numbers_are_on_screen_in_the_users_units(scaling):
    text = typed("regress", FIVE, **{"prep.scaling": scaling}).text
    assert "intercept 2.2 0.9381 2.345 0.1007 x 0.6 0.2828 2.121 0.1240" in text
    assert "XᵀX 5 15 15 55 its inverse 1.1 −0.3 −0.3 0.1" in text
    assert "s² = 2.4 / (5 − 2) = 0.8" in text
    assert "SE = √(0.8 × 0.1) = 0.2828" in text


@pytest.mark.parametrize("level", [0.95, 0.99])
def test_the_bands_are_the_textbooks(level):
    traces = App(typed("regress", FIVE).set("view.level", str(level)).link).traces()
    xs, low, high = edges(traces[f"{level:.0%} confidence"])
    reach, leverage = stats.t.isf((1 - level) / 2, 3) * np.sqrt(0.8), 1 / 5 + (xs - 3) ** 2 / 10
    assert low == pytest.approx(2.2 + 0.6 * xs - reach * np.sqrt(leverage), abs=1e-3)
    assert high == pytest.approx(2.2 + 0.6 * xs + reach * np.sqrt(leverage), abs=1e-3)
    lowest = traces[f"{level:.0%} prediction"]["y"][: len(xs)]
    assert lowest == pytest.approx(2.2 + 0.6 * xs - reach * np.sqrt(1 + leverage), abs=1e-3)


@pytest.mark.parametrize("positive", ["yes", "no"])
def test_a_probabilitys_band_follows_the_positive_class(positive):
    app = logistic(HOURS).set("positive", positive)
    table = coefficient_table(LogisticRegression(None), app.dataset.X, app.dataset.y)
    xs, low, _ = edges(app.traces()["95% confidence"])
    scores = (table.estimates[0] + table.estimates[1] * xs) * (1 if positive == "yes" else -1)
    assert low == pytest.approx(
        special.expit(scores - 1.96 * table.errors_at(xs[:, None])), abs=1e-3
    )
    assert "log-odds of yes" in app.text


def test_a_boundarys_band_is_where_the_threshold_is_at_the_end_of_the_interval():
    app = App("/classify?model=logistic&model.penalty=none&panel=inference&threshold=0.3")
    app.set("data.noise", "0.4")
    trace, table = app.traces()["95% confidence"], infer(app.fit).own
    places = np.array([at for at in zip(trace["x"], trace["y"], strict=True) if at[0] is not None])
    log_odds = app.fit.model.decision_function(places) - special.logit(0.3)
    assert abs(log_odds) == pytest.approx(1.96 * table.errors_at(places), abs=0.01)


@pytest.mark.parametrize(
    "link",
    [
        "/regress?data=tips&data.extra=day,size",
        "/regress?data=tips&data.extra=smoker&prep.degree=2",
        "/regress?data=sine&prep.degree=4&prep.scaling=min-max",
        "/regress?data=iris&data.extra=sepal_width,sepal_length&data.components=2",
        "/classify?data=tips&model=logistic&model.penalty=none&prep.degree=2",
    ],
)
def test_the_estimates_are_the_equations(link):
    app = App(f"{link}&panel=inference")
    table, found = infer(app.fit).shown, equation(app.fit)
    assert table.names[1:] == tuple(found.terms[1:])
    assert table.estimates == pytest.approx(found.weights[0], rel=1e-4)
    assert "training rows; a Test size of 0" in app.text


def test_only_the_training_rows_count():
    app = App("/regress?data=line")
    train = app.dataset.train
    table = coefficient_table(LinearRegression(), app.dataset.X[train], app.dataset.y[train])
    assert infer(app.fit).shown.p_values == pytest.approx(table.p_values)


@pytest.mark.parametrize(
    "link",
    [
        "/regress?model=ridge",
        "/regress?model=lasso",
        "/classify?model=logistic",
        "/classify?model=logistic&model.penalty=none&model.class_weight=balanced",
    ],
)
def test_it_is_not_offered_with_a_penalty_or_weights(link):
    app = App(f"{link}&data.n_samples=30&panel=inference")
    assert "Inference" not in str(app.fields)
    assert "95% confidence" not in app.traces()


def test_what_has_no_table_is_named_and_has_no_band():
    collinear = typed("regress", "C,F,y\n0,32,1\n10,50,3\n20,68,5\n30,86,8")
    assert "These are collinear: C and F" in collinear.text
    separable = logistic("x,class\n1,A\n2,A\n3,B\n4,B")
    assert "separable, wholly or in part, by x" in separable.text
    assert "95% confidence" not in separable.traces()
    unfinished = logistic(HOURS).send(
        {"set": {"model.solver": "gradient-descent", "model.max_iter": 2}}
    )
    assert "need a fit that has converged" in unfinished.text
    assert "The fit is exact" in typed("regress", "x,y\n1,2\n2,4\n3,6").text


def uploaded(task, columns, **settings):
    app = App(f"/{task}?data=upload").upload("t.csv", pd.DataFrame(columns).to_csv(index=False))
    return app.send({"set": settings | {"split.test_size": 0, "panel": "inference"}})


@pytest.mark.parametrize("task", ["regress", "classify"])
def test_duplicates_of_a_row_add_no_certainty(task):
    x, noise = np.random.default_rng(0).normal(size=(2, 60))
    y = noise if task == "regress" else (noise > 0).astype(int)
    free = {"model": "logistic", "model.penalty": "none"} if task == "classify" else {}
    once = infer(uploaded(task, {"x": x, "y": y}, **free).fit).shown
    app = uploaded(task, {"x": np.tile(x, 9), "y": np.tile(y, 9)}, **free)
    assert infer(app.fit).shown.standard_errors == pytest.approx(once.standard_errors, rel=0.2)
    assert "cluster-robust, over 60 different rows" in app.text
    assert "t with 59 degrees" in app.text
    assert "cluster-robust SE" in app.text
    apart = infer(app.set("split.copies", "apart").fit).shown
    assert "robust" not in app.text
    assert apart.standard_errors == pytest.approx(once.standard_errors / 3, rel=0.03)


def test_groups_get_the_sandwichs_standard_errors():
    rng, group = np.random.default_rng(0), np.repeat(np.arange(12), 8)
    x, y = rng.normal(size=(2, 12))[:, group] + 0.2 * rng.normal(size=(2, 96))
    settings = {"split.by": "group", "split.group": "shop", "data.x": "x", "data.y": ""}
    table = infer(uploaded("regress", {"shop": group, "x": x, "y": y}, **settings).fit).shown
    A = np.column_stack([np.ones(96), x])
    bread, u = np.linalg.inv(A.T @ A), (A * (y - A @ table.estimates)[:, None]).reshape(12, 8, 2)
    V = 12 / 11 * 95 / 94 * bread @ u.sum(axis=1).T @ u.sum(axis=1) @ bread
    assert table.standard_errors == pytest.approx(np.sqrt(V.diagonal()))
    assert table.p_values == pytest.approx(2 * stats.t.sf(abs(table.statistics), 11))


def test_a_series_is_worth_as_many_rows_as_its_residuals_allow():
    def series(memory):
        noise = np.random.default_rng(0).normal(size=200)
        values = signal.lfilter([1], [1, -memory], noise)
        return uploaded("regress", {"year": 1800 + np.arange(200), "y": values})

    assert "on 198 degrees of freedom" in series(0).text
    assert "stretches of time" in series(0.6).text
    walk = series(1)
    assert "strongly autocorrelated" in walk.text
    assert "95% confidence" not in walk.traces()
    assert "excludes 0 for year" in walk.set("split.by", "random").text
