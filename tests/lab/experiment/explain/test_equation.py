import re

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

from playground_core.lab.catalogue import ENTRIES, models_for
from playground_core.lab.experiment.explain.equation import equation
from tests.calculator import calculate
from tests.experiments import for_entries, run, shop, shop_roles, typed, uploaded

LINEAR = [entry for entry in ENTRIES if "equation" in entry.picture.panels]
LEAST_SQUARES = models_for("regress")["linear"]


def evaluate(text, fit, row):
    """The printed equation, with the row's own values put in for the names."""
    cells = dict(zip((column.title for column in fit.dataset.features), row, strict=True))
    text = re.sub(r"\[(\w+) is (\w+)\]", lambda is_: str(int(cells[is_[1]] == is_[2])), text)
    for name, cell in cells.items():
        if not isinstance(cell, str):
            text = text.replace(name, f"({float(cell):.17f})")
    return calculate(text.replace("·", "×"))


def assert_reproduces(fit):
    found, X = equation(fit), fit.dataset.X[fit.dataset.train]
    answer = getattr(fit.pipeline, "decision_function", fit.pipeline.predict)
    scores = answer(X).reshape(len(X), -1)
    assert found.in_original_units
    for output, expected in enumerate(scores.T):
        computed = [evaluate(found.text(output), fit, row) for row in X[::4]]
        assert computed == pytest.approx(expected[::4], abs=1e-3 * np.ptp(scores))


@for_entries(LINEAR)
@pytest.mark.parametrize("scaling", ["none", "z-score", "min-max", "robust"])
def test_printed_equation_gives_the_models_numbers(entry, scaling):
    data = {"data": "blobs"} if entry.task == "classify" else {}
    assert_reproduces(run(entry, data | {"prep.scaling": scaling, "prep.degree": 2})[1])


@for_entries(LINEAR)
@pytest.mark.parametrize("degree", [1, 2])
def test_printed_equation_holds_with_categories_and_dates(entry, degree):
    assert_reproduces(run(entry, shop_roles(entry) | {"prep.degree": degree}, uploaded(shop()))[1])


def test_a_high_degree_gets_the_digits_that_it_needs():
    _, fit = run(LEAST_SQUARES, {"data": "sine", "prep.degree": 15, "prep.scaling": "z-score"})
    assert equation(fit).digits > 4
    assert_reproduces(fit)


@pytest.mark.parametrize("scaling", ["none", "z-score"])
def test_rounding_error_is_not_printed_as_a_term(scaling):
    table = typed({"x": [0.1, 0.7, 1.3, 2.9], "y": [-0.2, -1.4, -2.6, -5.8]})
    _, fit = run(LEAST_SQUARES, table | {"prep.scaling": scaling, "prep.degree": 2})
    assert equation(fit).text() == "−2 · x"


def test_powers_of_a_timestamp_stay_in_scaled_units():
    table = typed({"x": 1.7e9 + np.arange(8), "y": [0, 1, 0, 2, 5, 1, 0, 3]})
    _, fit = run(LEAST_SQUARES, table | {"prep.scaling": "z-score", "prep.degree": 4})
    assert not equation(fit).in_original_units
    assert "x′⁴" in equation(fit).text()


TIPS = {"data": "tips", "data.extra": ["smoker", "day"], "split.test_size": 0}


def test_categories_are_measured_against_a_reference_level():
    _, fit = run(LEAST_SQUARES, TIPS)
    frame = pd.DataFrame(fit.dataset.X, columns=["bill", "smoker", "day"]).astype({"bill": float})
    expected = LinearRegression().fit(pd.get_dummies(frame, drop_first=True), fit.dataset.y)
    assert equation(fit).weights[0] == pytest.approx([expected.intercept_, *expected.coef_])
    assert (fit.notes, fit.references) == ((), ["smoker is No", "day is Fri"])


def test_powers_of_coded_categories_are_unique_too():
    settings = TIPS | {"prep.degree": 2}
    coded = run(LEAST_SQUARES, settings)[1]
    full = run(models_for("regress")["ridge"], settings | {"model.alpha": 0.0001})[1]
    assert coded.notes == ()
    assert coded.responses == pytest.approx(full.responses, abs=1e-3)


def test_a_penalty_keeps_a_column_for_each_category():
    assert not run(models_for("regress")["ridge"], TIPS)[1].references
