"""A linear model's coefficients, by their importance."""

import re

import numpy as np
import pytest

from playground_core.lab.experiment.explain.equation import equation
from tests.lab.app import App

LONG = "/regress?data=tips&model=linear&data.extra=size,sex,smoker,day,time"


def test_a_long_equation_is_a_table_sorted_by_importance_in_any_units():
    app = App(f"{LONG}&prep.scaling=none")
    effects = app.fit.model.coef_ * app.fit.X_train.std(axis=0)
    order = np.argsort(-abs(effects))
    for scaling in "none", "min-max":
        rows = re.findall(
            r"<tr[^>]*><td[^>]*>([^<]*)</td><td[^>]*>([^<]*)</td>.*?margin-left:([\d.]+)%",
            app.set("prep.scaling", scaling).markup,
        )
        terms, written, bar_starts = zip(*rows, strict=True)
        assert list(terms) == [equation(app.fit).terms[1 + at] for at in order]
        assert [number[0] == "−" for number in written] == list(effects[order] < 0)
        assert [float(start) < 50 for start in bar_starts] == list(effects[order] < 0)


@pytest.mark.parametrize("terms", ["raw", "z-score"])
def test_the_bars_have_the_signs_of_a_polynomial_that_is_multiplied_out(terms):
    app = App(f"/regress?data=penguins&model=linear&prep.degree=2&prep.terms={terms}")
    printed = np.sign(equation(app.fit).weights[0, 1:])
    assert list(printed) != list(np.sign(app.fit.model.coef_))
    assert list(np.sign(app.charts["weights"]["data"][0]["x"])) == list(printed)
