"""The bootstrap: how much a model's predictions, or one coefficient, change with the sample."""

from typing import NamedTuple

import numpy as np

from playground_core import metrics
from playground_core.explanation.phrases import sentences
from playground_core.formatting import show
from playground_core.lab.experiment.evaluate import bootstrap
from playground_core.lab.experiment.explain.equation import equation
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import Spec, axis, figure, joined, line, points_of, upright
from playground_core.lab.figures.diagrams import charts
from playground_core.lab.figures.main_plot import layers
from playground_core.lab.figures.main_plot.overlays import curve_xs
from playground_core.lab.figures.main_plot.points import value_range
from playground_core.lab.figures.palette import ACCENT, DOUBT, INK, faded
from playground_core.lab.views import forms, hiding, plot_kinds
from playground_core.lab.views.blocks import PAUSE, Blocks, Chart, form
from playground_core.lab.views.context import FitContext
from playground_core.lab.views.hiding import AnswerKind
from playground_core.lab.views.panels.scores import standard_errors
from playground_core.numerics.noise import without_noise
from playground_core.validation.checks import Array, Floats

_FITS = 20
_GRID = 70
_BARS = 30
# With fewer blocks than this, the bootstrap understates the spread by over 2%.
_ENOUGH_BLOCKS = 25
_STATISTIC_HELP = "What to find again in each fit."


class _Refit(NamedTuple):
    # The points of its curve or decision boundary, and its predictions for the scored rows.
    outline: Floats
    predicted: Array


def _is_on_the_plot(context: FitContext) -> bool:
    """Whether the plot shows the fit as a line. A regression on two features is only shaded."""
    is_line = context.dataset.task == "classify" or len(context.dataset.axes) == 1
    return is_line and context.plane is not None and plot_kinds.is_plane(context, context.dataset)


def _outline(context: FitContext, fit: Fit) -> Floats:
    if _is_on_the_plot(context):
        return points_of(layers.outline(fit, context.scene, context.threshold, _GRID))
    if context.dataset.task == "classify":
        return np.empty((0, 2))
    scene, (low, high) = context.scene, value_range(context.dataset)
    xs = curve_xs(scene)[::2]
    middle = np.column_stack([xs, np.full(len(xs), np.mean(scene.window[2:]))])
    heights = fit.respond(scene.rows_at(middle, fit))
    return np.column_stack([xs, heights.clip(low - 50 * (high - low), high + 50 * (high - low))])


def _refits(context: FitContext) -> list[_Refit]:
    def keep(fit: Fit) -> _Refit:
        predicted = bootstrap.predictions(fit, context.judged[0], context.threshold)
        return _Refit(_outline(context, fit), predicted)

    return context.cached_with_progress(
        "Refitting",
        lambda: bootstrap.refits(context.recipe, context.dataset, keep, _FITS),
        context.plane and context.plane_key,
        _is_on_the_plot(context),
        context.threshold,
        context.dataset.positive,
    )


def _bundle(context: FitContext) -> Spec:
    points = joined(one.outline for one in _refits(context))
    return line(*points, faded(DOUBT, 0.5), 1, name="fit to a resample", legendrank=1500)


def marks(context: FitContext) -> list[Spec]:
    return [_bundle(context)] if _is_on_the_plot(context) else []


def _statistic(context: FitContext) -> tuple[int | None, Spec | None]:
    """The choice of the predictions or, for a linear model with one output, a coefficient."""
    fit = context.fit
    options: dict[int | None, str] = {None: "The predictions"}
    is_linear = fit.entry.is_straight and np.size(fit.model.intercept_) == 1
    if is_linear and context.plane and not hiding.hides(context, AnswerKind.WEIGHTS):
        slopes = context.cached("equation", lambda: equation(fit)).terms[1:]
        names = ["The intercept", *(f"Coefficient of {text.shorten(name, 40)}" for name in slopes)]
        options |= dict(enumerate(names))
    term, field = context.menu("view.statistic", "Bootstrap", _STATISTIC_HELP, options)
    return term, field if len(options) > 1 else None


def panel(context: FitContext) -> Blocks:
    term, field = _statistic(context)
    yield form(field)
    yield PAUSE
    yield from _predictions(context) if term is None else _coefficient(context, term)


def _how(context: FitContext, count: int, wanted: int) -> str:
    block, name = bootstrap.blocks(context.dataset)
    size = int(block.max()) + 1
    return sentences(
        f"The model was refitted to {count:,} bootstrap samples, each of {size:,} {name} drawn "
        "with replacement.",
        "Rows that are not independent are drawn together." if size < len(block) else "",
        f"The fits are slow, so it stopped short of {wanted:,}." if count < wanted else "",
        "With so few to draw from, the true spread is likely to be larger."
        if size < _ENOUGH_BLOCKS
        else "",
    )


def _predictions(context: FitContext) -> Blocks:
    (rows, which_rows), dataset = context.judged, context.dataset
    guesses = [one.predicted for one in _refits(context)]
    how = _how(context, len(guesses), _FITS)
    remark = (
        "A model that is too simple misses in the same way every time: it has high bias. One that "
        "is too flexible follows the noise in each sample: it has high variance."
    )
    if dataset.task == "classify":
        share = text.percent(bootstrap.disagreement(guesses))
        yield text.scores(("Disagreement between fits", share, True))
        yield text.paragraph(
            f"{how} On average, two of those fits predict different classes for {share} of "
            f"the {which_rows}.",
            "The faint lines are their decision boundaries." if _is_on_the_plot(context) else "",
        )
        yield text.note(remark)
        if context.plane and not _is_on_the_plot(context):
            hint = forms.note("A slice shows each fit's decision boundary.")
            yield form(forms.row(hint, plot_kinds.to_plane(dataset)))
        return
    variance = np.mean(without_noise(np.std(guesses, axis=0), 100 * np.std(guesses)) ** 2)
    bias = metrics.mean_squared_error(dataset.y[rows], np.mean(guesses, axis=0))
    if dataset.has_truth:
        remark += " The True function panel separates the bias from the noise."
    yield text.scores(
        ("Bias² + noise", show(bias, 3), True),
        ("Variance", show(variance, 3), True),
        ("Mean squared error", show(bias + variance, 3), False),
    )
    yield text.paragraph(
        f"{how} Variance is how much those fits differ from each other. Bias² + noise is how "
        f"far their average still misses the {which_rows}."
    )
    yield text.note(remark)
    if not _is_on_the_plot(context):
        low, high = value_range(dataset)
        span = high - low
        up = axis(dataset.target_title, range=[low - 0.5 * span, high + 0.5 * span + 1e-9])
        chart = figure([_bundle(context)], axis(context.scene.columns[0].title), up)
        yield Chart("resamples", chart, "The refitted models, across the middle of the plot.")


def _coefficient(context: FitContext, term: int) -> Blocks:
    fit, (level, level_field) = context.fit, context.option(standard_errors.LEVEL)
    draws = context.cached_with_progress("Resampling", lambda: bootstrap.coefficient_draws(fit))
    found = context.cached(
        "resampled-equation", lambda: equation(fit.with_model(draws.stacked)), len(draws.varies)
    )
    estimate, values = found.weights[0, term], found.weights[1:, term]
    if term and draws.varies[:, term - 1].sum() > 1:
        values = values[draws.varies[:, term - 1]]
    error = float(without_noise(values.std(ddof=1), 100 * np.abs(values).max()))
    intervals = {"bootstrap": (error, *np.quantile(values, [0.5 - level / 2, 0.5 + level / 2]))}
    if formula := standard_errors.by_formula(context, found.terms, term, level):
        intervals["formula"] = formula
    errors, lows, highs = zip(*intervals.values(), strict=True)
    columns = {"": list(intervals), "SE": errors, f"{level:.0%} from": lows, "to": highs}
    name = f"Coefficient of {found.terms[term]}" if term else "Intercept"
    yield text.stack(text.scores(("Estimate", show(estimate), True)), text.table(columns))
    if error:
        chart = _histogram(values, estimate, intervals, name)
        yield Chart("coefficients", chart, "A histogram of the refitted coefficients.", 230)
    yield form(level_field)
    lacking = len(draws.varies) - len(values)
    yield text.note(
        _how(context, len(draws.varies), bootstrap.MAX_DRAWS),
        "The standard error (SE) is the standard deviation of their coefficients, and the "
        f"percentile interval holds the middle {level:.0%}. The dotted line is the estimate.",
        f"This term never varies in {lacking:,} of them, which are left out." if lacking else "",
        f"{draws.n_unconverged:,} of the fits did not converge." if draws.n_unconverged else "",
        "The interval shows how steady this estimate is. It need not hold the true value, "
        "except in a regression with no penalty and no class weights."
        if fit.is_balanced or not fit.entry.inputs.is_unpenalised(fit.model.get_params())
        else "",
    )


def _histogram(values: Floats, estimate: float, intervals: dict[str, tuple], name: str) -> Spec:
    """The intervals lie under the bars. Wild fits are cut off, or they would hide the rest."""
    ends = [estimate, *(end for _, *pair in intervals.values() for end in pair)]
    room = 0.3 * np.ptp(ends) or values.std()
    counts, edges = np.histogram(values, _BARS, (min(ends) - room, max(ends) + room))
    traces = [charts.bar((edges[:-1] + edges[1:]) / 2, counts, faded(ACCENT, 0.55))]
    looks = (ACCENT, "solid"), (INK, "dash")
    for at, (kind, (_, low, high)) in enumerate(intervals.items()):
        height, (colour, dash) = -0.07 * (at + 1) * counts.max(), looks[at]
        traces.append(line([low, high], [height, height], colour, 3, dash, f"{kind} interval"))
    return figure(traces, axis(name), axis("Fits"), bargap=0.05, shapes=[upright(estimate)])
