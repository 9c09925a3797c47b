"""A table is scaled by default only where that matters, and scaling is never hidden."""

import re

import numpy as np
import pytest

from playground_core.lab.catalogue.numerals import parse_number
from tests.experiments import SUPERVISED, for_entries, run
from tests.lab.app import App


@for_entries([entry for entry in SUPERVISED if not entry.inputs.needs_scaling])
def test_automatic_scaling_predicts_as_a_z_score_does(entry):
    automatic, scaled = (
        run(entry, {"data": "tips", "prep.scaling": scaling})[1] for scaling in ("auto", "z-score")
    )
    assert automatic.responses == pytest.approx(scaled.responses)


def test_the_calculation_on_tips_concludes_with_the_line_on_screen():
    app = App("/regress?data=tips&model=linear&panel=play")
    assert "give b = 0.7452 and w = 0.1154." in app.text
    assert "′" not in app.text
    assert app.set("model", "knn").fit.scaler is not None


@pytest.mark.parametrize("model", ["linear", "ridge", "lasso", "gradient-descent"])
def test_a_calculation_on_scaled_features_goes_back_to_the_original_units(model):
    app = App(f"/regress?data=tips&model={model}&prep.scaling=z-score&panel=equation")
    line, b, w = re.search(r"tip +=\s(([\d.]+) \+ ([\d.]+) · total_bill)", app.text).groups()
    told = app.set("panel", "play").text
    assert f"In the original units, tip = {line}." in told
    worked = re.findall(r", unscaled = [^=]+ = ([\d.]+)", told)
    assert list(map(float, worked)) == [float(w), float(b)]


def test_an_equation_on_scaled_features_can_be_worked_from_the_screen():
    app = App("/regress?data=penguins&model=linear&prep.degree=12&panel=equation")
    found = re.search(r"Standard deviation flipper_length_mm′ (\S+) (\S+)", app.text)
    z = (app.dataset.X[:, 0] - float(found[1])) / float(found[2])
    written = re.search(r"body_mass_g = (.*?)\s+Scaled", app.text)[1].replace("− ", "+ −")
    weights = [parse_number(term.split("·")[0]) for term in written.split("+")]
    assert np.polyval(weights[::-1], z) == pytest.approx(app.fit.responses, rel=2e-3)
