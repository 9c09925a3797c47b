"""The calibration curve, of a model's probabilities or of those in a table."""

import numpy as np

from playground_core.formatting import show
from playground_core.lab.catalogue.controls import Choice, count_slider
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import Spec, numbers
from playground_core.lab.figures.diagrams import charts, score_curves
from playground_core.lab.figures.palette import ACCENT, faded
from playground_core.lab.views import forms
from playground_core.lab.views.blocks import Blocks, Box, Chart, form
from playground_core.lab.views.context import Context
from playground_core.metrics.calibration import Bins, binned, brier_score
from playground_core.validation.checks import Bools, Floats

CHART = Choice(
    "view.chart",
    "Curve",
    "ROC judges the order of the probabilities, and calibration judges their sizes.",
    "roc",
    options={"roc": "ROC", "calibration": "Calibration"},
)
_STRATEGY = Choice(
    "view.binning",
    "Bins of equal",
    "Equal counts suit a rare class, whose probabilities crowd near 0.",
    "uniform",
    options={"uniform": "Width", "quantile": "Count"},
    parameter="strategy",
)


def blocks(context: Context, is_positive: Bools, probabilities: Floats, name: str) -> Blocks:
    """`name` is the positive class, whose probabilities these are."""
    usual = int(np.clip(round(len(probabilities) ** (1 / 3)), 2, 10))
    help_text = "More bins show more detail, with fewer rows in each."
    slider = count_slider("view.bins", "Bins", help_text, usual, low=2, high=20, parameter="n_bins")
    (n_bins, bins_field), (strategy, strategy_field) = map(context.option, (slider, _STRATEGY))
    bins = binned(is_positive, probabilities, n_bins, strategy)
    brier = show(brier_score(is_positive, probabilities))
    yield text.scores(("Brier score", brier, True))
    summary = f"The calibration curve, with a Brier score of {brier}."
    yield Box("square", [Chart("calibration", _figure(bins), summary, 250)])
    yield form(forms.row(bins_field, strategy_field))
    edges = zip(bins.lows, bins.highs, strict=True)
    columns = {
        "probability": [f"{show(low, 3)} to {show(high, 3)}" for low, high in edges],
        "rows": bins.counts.tolist(),
        "predicted": [show(round(mean, 4)) for mean in bins.predicted],
        "observed": bins.observed.tolist(),
    }
    yield text.table(columns)
    yield text.note(
        f"Each point compares a bin's mean probability of “{name}” with the share of its rows "
        "in that class. Well-calibrated points lie on the diagonal, within their bars, which "
        "are 95% intervals for independent rows. The Brier score is the mean of (p − y)², "
        "where y is 1 or 0, and lower is better."
    )


def _wilson(shares: Floats, counts: Floats) -> tuple[Floats, Floats]:
    """Wilson's 95% interval for a share, which has a width even at 0 and 1."""
    extra = 1.96**2 / counts
    middle = (shares + extra / 2) / (1 + extra)
    half = np.sqrt(extra * shares * (1 - shares) + extra**2 / 4) / (1 + extra)
    return middle - half, middle + half


def _figure(bins: Bins) -> Spec:
    lows, highs = _wilson(bins.observed, bins.counts.astype(float))
    curve = charts.curve(bins.predicted, bins.observed, mode="lines+markers")
    curve["error_y"] = {
        "array": numbers(highs - bins.observed),
        "arrayminus": numbers(bins.observed - lows),
        "color": faded(ACCENT, 0.8),
        "thickness": 1.2,
    }
    traces = [score_curves.diagonal(), curve]
    return score_curves.unit_square(traces, "Predicted probability", "Observed share")
