"""Feature importance: permutation importance, partial dependence and impurity importance."""

from collections.abc import Generator

import numpy as np

from playground_core.explanation.phrases import listed
from playground_core.lab.experiment.evaluate.importance import (
    Importance,
    partial_dependence,
    permutation_importance,
)
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import Spec, axis, categories, figure, numbers
from playground_core.lab.figures.diagrams import charts
from playground_core.lab.figures.palette import ACCENT, style
from playground_core.lab.views import hiding
from playground_core.lab.views.blocks import PAUSE, Block, Blocks, Box, Chart, form
from playground_core.lab.views.context import FitContext
from playground_core.lab.views.controls.data_form import feature_menu
from playground_core.validation.refusal import Refusal

_MAX_BARS, _BARS_IN_SUMMARY = 15, 8


def panel(context: FitContext) -> Blocks:
    order = yield from _permutation(context, _MAX_BARS)
    yield PAUSE
    yield from _how(context, order)
    if context.fit.entry.picture.has_impurity:
        yield from _impurity(context)


def summary(context: FitContext) -> list[Box]:
    """For a report: the most important columns, and how the first changes the prediction."""
    order: list[int] = []

    def ranking() -> Blocks:
        order.extend((yield from _permutation(context, _BARS_IN_SUMMARY)))

    return [Box("stack", list(ranking())), Box("stack", list(_how(context, order)))]


def _permutation(context: FitContext, max_bars: int) -> Generator[Block, None, list[int]]:
    """Yields the blocks, and returns the features' positions, the most important first."""
    yield text.title("Permutation importance")
    try:
        found = context.cached_with_progress(
            "Shuffling columns",
            lambda: permutation_importance(context.recipe, context.fit),
            context.score_key,
        )
    except Refusal as refusal:  # The model's answers can be shown even if they can't be scored.
        yield text.notice(str(refusal), "info")
        return list(range(len(context.dataset.features)))
    ranked = np.argsort(-found.loss, kind="stable").tolist()
    yield from _which(context, found, ranked, max_bars)
    return [at for place in ranked for at in found.groups[place]]


def _which(context: FitContext, found: Importance, order: list[int], max_bars: int) -> Blocks:
    metric, shown = context.scoring.metric, order[:max_bars]
    members = [[context.dataset.features[at].name for at in group] for group in found.groups]
    names = [" & ".join(group) for group in members]
    together = [listed(group, 6) for group in members if len(group) > 1]
    title = f"{'Rise' if metric.lower_is_better else 'Fall'} in {metric.name} when shuffled"
    chart = charts.bars(
        [names[at] for at in shown], found.loss[shown], title, spread=found.margin[shown]
    )
    chart["layout"]["xaxis"] |= charts.PERCENT if metric.style == "percent" else {}
    clear = [names[at] for at in order if found.loss[at] > found.margin[at]]
    verdict = (
        f"The model clearly relies on {listed(clear, 5)}."
        if clear
        else "No column clearly helps the model."
    )
    yield Chart("permutation", chart, verdict, charts.bars_height(len(shown)))
    rows = text.count(found.n_rows, "held-out row" if found.is_cross_validated else "test row")
    yield text.paragraph(verdict)
    yield text.note(
        f"Each column is shuffled in turn, on {rows}; the whiskers are 95% intervals.",
        *(f"Nearly collinear, so shuffled together: {group}." for group in together[:3]),
        "Correlated columns can replace each other, so each may look unimportant.",
        f"The top {len(shown)} of {len(order)} are shown." if order != shown else "",
    )


def _how(context: FitContext, order: list[int]) -> Blocks:
    if hiding.hides(context, hiding.PREDICTIONS):  # With one feature, the curve is the prediction.
        return
    fit, features, threshold = context.fit, context.dataset.features, context.recipe.threshold
    at, field = feature_menu(context, order)
    name = features[at].name
    yield text.title("Partial dependence")
    yield form(field)
    found = context.cached_with_progress(
        "Varying the column", lambda: partial_dependence(fit, at, threshold), at, threshold
    )
    column, (title, series) = features[at], _series(context, found.means)
    if column.is_number:
        places, across = found.grid, axis(column.title)
        if column.origin:
            ticks = places[:: max(len(places) // 3, 1)].round()
            across = axis(name, tickvals=numbers(ticks), ticktext=list(map(column.show, ticks)))
    else:
        places = np.arange(len(found.grid), dtype=float)
        across = axis(name, **categories(list(map(column.show, found.grid)), len(places)))
        across["range"] = [-0.5, len(places) - 0.5]
    traces = []
    for label, (heights, look) in series.items():
        trace = charts.curve(places, heights, look["color"], 2.2, name=label)
        mode = "lines+markers" if column.is_number else "markers"
        size = 9 if not column.is_number else 6 if label else 4
        traces.append(trace | {"mode": mode, "marker": look | {"size": size}})
    up = axis(title) if fit.dataset.task == "regress" else charts.share_axis(title)
    yield Chart("dependence", figure(traces, across, up), f"{title} against {name}.", 240)
    moved = [features[other].name for other in found.companions]
    but = f", except that {listed(moved, 4)} must move in step" if moved else ""
    yield text.note(
        f"This is the mean prediction when every row is given that {name} and keeps "
        f"its other values{but}. It shows what the model does, which need not be a cause."
    )


def _series(
    context: FitContext, means: np.ndarray
) -> tuple[str, dict[str, tuple[np.ndarray, Spec]]]:
    """The y axis's title, and each line's heights and marker, by its name in the legend."""
    fit = context.fit
    if fit.dataset.task == "regress":
        return f"Predicted {fit.dataset.target_title}", {"": (means[:, 0], {"color": ACCENT})}
    styles = map(style, fit.colours)
    looks = [{"color": one.colour, "symbol": one.symbol} for one in styles]
    series = dict(zip(map(str, fit.labels), zip(means.T, looks, strict=True), strict=True))
    what = "Probability" if fit.entry.gives_probabilities else "Share predicted"
    if len(series) > 2:
        return what, series
    label = str(fit.labels[fit.positive_at])
    return f"{what}: {text.shorten(f'{fit.names.target} is {label}', 24)}", {"": series[label]}


def _impurity(context: FitContext) -> Blocks:
    impurity = context.fit.model.feature_importances_
    order = np.argsort(-impurity, kind="stable")[:_MAX_BARS]
    names = [context.fit.names.features[at] for at in order]
    yield text.title("Impurity importance")
    chart = charts.bars(names, impurity[order], "Share of the decrease in impurity")
    summary = f"{names[0]} lowers the impurity most."
    yield Chart("impurity", chart, summary, charts.bars_height(len(order)))
    yield text.note(
        "This comes from the training rows, and favours columns with many values, even pure "
        "noise. Where the two disagree, trust permutation importance."
    )
