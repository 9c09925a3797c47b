"""For generated data: the true function or Bayes boundary, and the lowest possible error."""

from contextlib import suppress

import numpy as np

from playground_core.datasets.true_classes import TrueClasses
from playground_core.datasets.true_functions import TrueFunction
from playground_core.datasets.truth import Truth
from playground_core.formatting import show
from playground_core.lab.catalogue.controls import Choice
from playground_core.lab.experiment.evaluate.truth import (
    FRESH_ROWS,
    ErrorParts,
    deciding,
    error_parts,
    truth_of,
)
from playground_core.lab.experiment.recipe.recipe import DATA
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import Spec, joined, line
from playground_core.lab.figures.diagrams import charts
from playground_core.lab.figures.main_plot.overlays import curve_xs, within_reach
from playground_core.lab.figures.marks.truth import truth_marks
from playground_core.lab.figures.palette import DOUBT, NOISE, faded, style
from playground_core.lab.views import hiding
from playground_core.lab.views.blocks import PAUSE, Blocks, Chart, form
from playground_core.lab.views.context import FitContext
from playground_core.validation.checks import Floats
from playground_core.validation.refusal import Refusal

ID = "truth"
KEEP = Choice(
    "view.truth",
    "Keep it on the plot",
    "Keeps the dashed purple line on the plot when another panel is open.",
    False,
)
_MAX_CURVES = 20


def _truth(context: FitContext) -> Truth:
    key = context.state.recipe.key("data")
    return context.cache.get("truth", key, lambda: truth_of(context.recipe, context.dataset))


def on_plot(context: FitContext, is_open: bool) -> list[Spec]:
    """The true function or Bayes boundary, if its panel is open or the user has kept it."""
    is_wanted = is_open or context.chosen(KEEP)
    if not is_wanted or not context.dataset.has_truth or hiding.hides_panel(context, ID):
        return []
    # Moving a model's slider must not trace the boundary again.
    key = context.state.recipe.key(*DATA, "prep."), context.fit.entry.id, context.plane_key
    with suppress(Refusal):  # The panel says why.
        return context.cache.get(
            "truth-marks", key, lambda: truth_marks(_truth(context), context.fit, context.scene)
        )
    return []


def _parts(context: FitContext, truth: TrueFunction) -> tuple[Floats, ErrorParts]:
    """X values across the plot, and the error's parts with each fresh fit's predictions there."""
    if context.recipe["data.points"]:
        raise Refusal(
            "Bias and variance are measured on fresh samples, which would lack the rows that you "
            "drew, erased or moved. Press Clear to measure them, or see Bootstrap."
        )
    scene = context.scene
    xs = curve_xs(scene)[::2]
    points = np.column_stack([xs, 0 * xs])[: None if scene.is_curve else 1]
    plane = context.plane_key
    return xs, context.cached_with_progress(
        "Fitting fresh samples", lambda: error_parts(context.recipe, scene, truth, points), plane
    )


def marks(context: FitContext) -> list[Spec]:
    if not (context.scene.is_curve and isinstance(truth := _truth(context), TrueFunction)):
        return []
    xs, parts = _parts(context, truth)
    colour, heights = style(1).colour, within_reach(context.scene, parts.curves)
    pieces = [np.column_stack([xs, one]) for one in heights[:_MAX_CURVES]]
    mean = within_reach(context.scene, parts.curves.mean(axis=0))
    return [
        line(*joined(pieces), faded(colour, 0.35), 1, name="fresh fit", legendrank=1500),
        line(xs, mean, colour, 2.6, name="their mean", legendrank=1510),
    ]


def panel(context: FitContext) -> Blocks:
    truth = _truth(context)
    yield form(context.option(KEEP)[1])
    if isinstance(truth, TrueClasses):
        yield from _classes(context, truth)
    else:
        yield from _regression(context, truth)


def _percent(share: float) -> str:
    """The share as a percentage, with the rounding error of numerical integration removed."""
    return text.percent(round(share, 9))


def _classes(context: FitContext, truth: TrueClasses) -> Blocks:
    dataset, (rows, which_rows) = context.dataset, context.judged
    yield text.scores(("Bayes error", _percent(truth.bayes_error), True))
    yield text.paragraph(
        "This data is generated, so each class's true probability is known everywhere. The "
        "dashed purple line is the Bayes boundary, where the most probable class changes. The "
        "Bayes error is that rule's error rate. On average, no model does better on new rows."
    )
    if dataset.task == "cluster":
        yield text.note("A clustering never sees the classes, and has to guess them.")
        return
    X = deciding(dataset, dataset.values[rows])
    best = np.array(dataset.source.classes)[truth.log_joint(X).argmax(axis=1)]
    wrong = [np.count_nonzero(one != dataset.y[rows]) for one in (context.predictions[rows], best)]
    table: dict[str, list] = {
        f"on the {len(rows):,} {which_rows}": [context.fit.entry.label, "The Bayes rule"],
        "mistakes": wrong,
        "error": [text.percent(count / len(rows)) for count in wrong],
    }
    beaten = (
        "On a few rows either can be lucky, and score under the Bayes error."
        if len(dataset.test)
        else "A model can beat it on its own training rows, by learning their noise."
    )
    drawn = " It knows nothing of the rows that you drew." if context.recipe["data.points"] else ""
    yield text.table(table)
    yield text.note(f"The Bayes rule gives all mistakes one cost.{drawn} {beaten}")


def _beyond_rounding(error: float) -> float:
    return error if error > 1e-20 else 0.0


def _regression(context: FitContext, truth: TrueFunction) -> Blocks:
    is_curve = context.scene.is_curve
    drawn = "line is the true function" if is_curve else "lines are contours of the true function"
    if truth.without_outliers:
        drawn = "line is the true mean, including the outliers"
    yield text.paragraph(f"The dashed purple {drawn}. The rows are that, plus noise.")
    yield PAUSE
    _, parts = _parts(context, truth)
    values = {"Bias²": parts.bias_squared, "Variance": parts.variance, "Noise": parts.noise}
    values = {name: _beyond_rounding(value) for name, value in values.items()}
    yield text.scores(
        *((name, show(value, 3), True) for name, value in values.items()),
        ("Sum: expected MSE", show(sum(values.values()), 3), False),
    )
    is_negligible = values["Bias²"] < 2 * values["Variance"] / len(parts.curves)
    colours = [DOUBT, style(1).colour, NOISE.colour]
    bars = charts.bars(list(values), list(values.values()), "Squared error", colours)
    yield Chart("error-parts", bars, "The three parts of the error.", charts.bars_height(3))
    yield text.paragraph(
        f"The model was fitted to {len(parts.curves)} fresh samples of "
        f"{text.count(len(context.dataset.train), 'row')}. Bias² is how far the mean of those "
        "fits lies from the true function, and variance is how far the fits lie from their "
        "mean. Noise is how far the rows lie from the true function. No model can remove it."
        + (
            " Here the bias is so small, beside the variance, that it may be 0."
            if is_negligible
            else ""
        )
    )
    yield text.note(
        "Noise is exact. The other two are estimates, which leaves the sum unsure by about "
        f"± {show(_beyond_rounding(parts.margin), 2)}. As a check, those fits score a mean "
        f"squared error of {show(_beyond_rounding(parts.measured), 3)} "
        f"± {show(_beyond_rounding(parts.measured_margin), 2)} on {FRESH_ROWS:,} fresh rows."
    )
