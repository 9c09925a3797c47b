"""Checks on a regression's residuals: whether they are normal, and which rows pull on the fit."""

import numpy as np

from playground_core.formatting import show
from playground_core.inference.diagnostics import Influence, influence, normal_quantiles
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import Spec, axis, figure, joined, line, markers
from playground_core.lab.figures.main_plot import points
from playground_core.lab.figures.palette import ACCENT, INK, MUTED
from playground_core.lab.views.blocks import Blocks, Chart
from playground_core.lab.views.context import FitContext
from playground_core.lab.views.panels.scores import standard_errors
from playground_core.numerics.noise import without_noise
from playground_core.resources import budget
from playground_core.validation.checks import Floats, Ints
from playground_core.validation.refusal import Refusal

_MAX_DOTS, _EXTREMES = 1000, 100
_LISTED = 5
_COOKS_LIMIT = 0.5


def _is_least_squares(context: FitContext) -> bool:
    return standard_errors.has_formula(context) and context.set_aside is None


def chooser(context: FitContext) -> tuple[str, Spec]:
    options = {"residuals": "By prediction", "qq": "Q-Q plot"}
    if _is_least_squares(context):
        options["leverage"] = "Leverage"
    hint = "How to draw the residuals."
    return context.menu("view.chart", "Chart", hint, options, kind="segments")


def _influence(context: FitContext) -> Influence:
    def find() -> Influence:
        X = context.fit.X_train
        budget.reserve(8 * X.nbytes, "Use fewer rows or features.")
        return influence(X, context.fit.y_train)

    return context.cached("influence", find)


def _some(count: int) -> Ints:
    """The positions to draw among that many sorted values: both ends, and some between them."""
    if count <= _MAX_DOTS:
        return np.arange(count)
    between = np.linspace(_EXTREMES, count - 1 - _EXTREMES, _MAX_DOTS - 2 * _EXTREMES)
    return np.r_[:_EXTREMES, between.round().astype(int), count - _EXTREMES : count]


def _dots(context: FitContext, xs: Floats, ys: Floats, rows: Ints) -> Spec:
    labels = [f"row {row + 1:,}" for row in context.dataset.rows[rows].tolist()]
    return markers(xs, ys, ACCENT, size=6.5, edge_width=0, hovertext=labels, hoverinfo="x+y+text")


def _standardised(context: FitContext) -> tuple[Floats, Ints, str]:
    """The standardised residuals, their rows, and a sentence that says what they are."""
    dataset = context.dataset
    if _is_least_squares(context):
        how = "Each training row's residual is divided by its own standard error."
        return _influence(context).standardised, dataset.train, how
    (rows, which_rows), log = context.judged, dataset.logarithm
    y, predicted = dataset.model_y(rows), context.predictions[rows]
    residuals = y - (log.of(predicted) if log else predicted)
    if not without_noise(residuals.std(), 1000 * np.abs(y).max()):
        raise Refusal(f"The residuals of the {which_rows} don't vary, so there is nothing to draw.")
    how = f"The residuals of the {which_rows} are shown as z-scores."
    return (residuals - residuals.mean()) / residuals.std(), rows, how


def qq_plot(context: FitContext) -> Blocks:
    values, rows, how = _standardised(context)
    order = np.argsort(values)[: np.isfinite(values).sum()]
    shown = _some(len(order))
    expected = normal_quantiles(len(order))[shown]
    dots = _dots(context, expected, values[order[shown]], rows[order[shown]])
    diagonal = line(expected, expected, MUTED, 1.5, "dot")
    chart = figure([diagonal, dots], axis("Normal quantile"), axis("Standardised residual"))
    yield Chart("qq", chart, "A normal Q-Q plot of the residuals.", 300)
    yield text.note(
        "Normal residuals lie along the dotted line. Ends that bend away from it, down at the left "
        "and up at the right, show heavy tails or outliers. A bow shows skew.",
        how,
        "They are in log units." if context.dataset.logarithm else "",
        f"{len(shown):,} of {len(order):,} are drawn, with the most extreme."
        if len(shown) < len(order)
        else "",
    )


def _by_influence(found: Influence) -> Ints:
    """The rows by Cook's distance, after the first few of leverage 1, which have none."""
    order = np.argsort(-found.cooks_distance, kind="stable")
    return np.roll(order, min(np.isnan(found.cooks_distance).sum(), _LISTED // 2))


def marks(context: FitContext, places: Floats) -> list[Spec]:
    if chooser(context)[0] != "leverage":
        return []
    rows = context.dataset.train[_by_influence(_influence(context))[:_LISTED]]
    return [points.rings(context.dataset, places, rows, "most influential", 1.6)]


def leverage(context: FitContext) -> Blocks:
    found, train = _influence(context), context.dataset.train
    order, n_coefficients = _by_influence(found), found.n_coefficients
    shown, listed = order[_some(len(order))], order[:_LISTED]
    dots = _dots(
        context, found.leverage[shown], np.nan_to_num(found.standardised[shown]), train[shown]
    )
    right, top = 1.08 * found.leverage.max(), 1.15 * max(np.nanmax(np.abs(found.standardised)), 2)
    hs = np.linspace(0, min(right, 1), 80)[1:]
    limit = np.sqrt(_COOKS_LIMIT * n_coefficients * (1 - hs) / hs)
    edges = joined(np.column_stack([hs, side * limit]) for side in (1, -1))
    name = f"Cook's distance {_COOKS_LIMIT}" if limit[-1] < top else ""
    up = axis("Standardised residual", range=[-top, top], zeroline=True, zerolinecolor=MUTED)
    traces = [line(*edges, INK, 1.2, "dash", name), dots]
    chart = figure(traces, axis("Leverage", range=[0, right]), up)
    yield Chart("leverage", chart, "Each training row's residual against its leverage.", 240)
    columns = {
        "row": [context.fit.names.row(at) for at in listed],
        "leverage": found.leverage[listed],
        "std. residual": found.standardised[listed],
        "Cook's distance": found.cooks_distance[listed],
    }
    n_alone = int(np.isnan(found.standardised).sum())
    yield text.table(columns, is_part=len(listed) < len(order))
    yield text.note(
        "Leverage measures how unusual a training row's features are. Its mean is "
        f"{n_coefficients}/{len(train):,} = {show(n_coefficients / len(train))}. Cook's distance "
        "measures how far the fit would move without the row, and the table lists the largest.",
        f"The fit must pass through {text.count(n_alone, 'row')} of leverage 1, whose distance is "
        "undefined."
        if n_alone
        else "",
        f"{len(shown):,} rows are drawn, with the most influential."
        if len(shown) < len(train)
        else "",
    )
