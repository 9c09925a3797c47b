"""Contours of the loss over two parameters, with the L1 diamond or L2 circle of a penalty."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from playground_core import linear
from playground_core.explanation.trace import has_trace
from playground_core.lab.catalogue.models.linear import START_WEIGHTS
from playground_core.lab.experiment.evaluate.animation import training_animation
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import Spec, axis, figure, joined, line, markers, xy
from playground_core.lab.figures.main_plot import regions
from playground_core.lab.figures.palette import ACCENT, INK, MUTED, faded, style
from playground_core.lab.state import events
from playground_core.lab.state.messages import to_message
from playground_core.lab.views import forms
from playground_core.lab.views.blocks import Blocks, Chart, form
from playground_core.lab.views.context import FitContext
from playground_core.validation.checks import Floats
from playground_core.validation.refusal import Refusal

# A diverging path is drawn out to this many widths of the contours, which would otherwise shrink.
_FARTHEST = 1.5
# Up to this ratio of spans, both axes get one scale, so that a round bowl looks round.
_TRUE_TO_SCALE = 8


def parameter_names(fit: Fit) -> dict[Any, str]:
    return {**dict(enumerate(fit.names.features[:40])), "intercept": "intercept"}


def bowl(fit: Fit, first: Any, second: Any, models: Sequence[Any] = ()) -> tuple[Spec, Floats]:
    """The contour chart, and each model's two parameters, which are NaN once far off the chart."""
    path = np.reshape([linear.parameter_values(model, first, second) for model in models], (-1, 2))
    diverged = bool(models) and fit.model.loss_curve_[-1] > fit.model.loss_curve_[0]
    grid, drawn = _loss_grid(
        fit, models[0] if diverged else fit.model, first, second, path, diverged
    )
    path[drawn:] = np.nan
    lowest = grid.loss.min()
    levels = lowest + (np.quantile(grid.loss, 0.9) - lowest) * np.linspace(0, 1, 10)[1:] ** 2.5
    traces = [line(*joined(regions.level_lines(grid.xs, grid.ys, grid.loss, *levels)), MUTED, 0.8)]
    if not models and np.ptp(grid.penalty) > 0:
        traces += _budget(grid, is_closed="intercept" not in (first, second))
    if not diverged:
        traces.append(markers(*xy(grid.fitted), INK, "star", 13, "the fit"))

    names = parameter_names(fit)
    across, up = _axis(names, first, grid.xs), _axis(names, second, grid.ys)
    spans = np.array([np.ptp(grid.xs), np.ptp(grid.ys)])
    if spans.max() < _TRUE_TO_SCALE * spans.min():
        up["scaleanchor"] = "x"
    return figure(traces, across, up), path


def _loss_grid(
    fit: Fit, model: Any, first: Any, second: Any, path: Floats, diverged: bool
) -> tuple[linear.LossGrid, int]:
    """A grid of the loss that covers the minimum and the path, and how many steps it covers."""

    def grid(**options: Any) -> linear.LossGrid:
        return linear.loss_grid(model, fit.X_train, fit.y_train, first, second, **options)

    drawn = len(path)
    if diverged:
        around = grid(size=9)
        is_near = np.abs(path) <= _FARTHEST * np.array([np.ptp(around.xs), np.ptp(around.ys)])
        drawn = max(int(np.cumprod(is_near.all(axis=1)).sum()), 2)
    found = grid(cover=path[:drawn].tolist(), size=21)
    spans = np.array([np.ptp(found.xs), np.ptp(found.ys)])
    if spans.max() < _TRUE_TO_SCALE * spans.min():
        spans = np.array([1.3, 1]) * max(spans[0] / 1.3, spans[1])
    # Whole steps from 0, so that a diamond keeps its corners.
    xs, ys = (
        span / 80 * (np.arange(-44, 45) + round(80 * lines.mean() / span))
        for lines, span in zip((found.xs, found.ys), spans, strict=True)
    )
    return grid(xs=xs, ys=ys), drawn


def _budget(grid: linear.LossGrid, is_closed: bool) -> list[Spec]:
    """The contours of the penalty and of the error through the fit, where they touch."""
    colour = style(1).colour
    allowed = regions.level_lines(grid.xs, grid.ys, grid.penalty, grid.fitted_penalty)
    touching = regions.level_lines(grid.xs, grid.ys, grid.loss, grid.fitted_loss)
    fill = {"fill": "toself" if is_closed else "none", "fillcolor": faded(colour, 0.18)}
    return [
        line(*joined(allowed), colour, 2, "dash", "same penalty") | fill,
        line(*joined(touching), ACCENT, 2, name="same error"),
    ]


def _axis(names: dict[Any, str], parameter: Any, lines: Floats) -> Spec:
    title = "intercept" if parameter == "intercept" else f"coefficient of {names[parameter]}"
    looks = {"zeroline": True, "zerolinecolor": MUTED, "showgrid": False, "constrain": "domain"}
    return axis(title, range=lines[[0, -1]].tolist(), **looks)


def trail(path: np.ndarray) -> Spec:
    path = path[~np.isnan(path[:, 0])]
    return line(*xy(path), ACCENT, 1.5, mode="lines+markers", marker={"size": 5, "color": ACCENT})


def first_two(fit: Fit) -> tuple[Any, Any]:
    first, second, *_ = parameter_names(fit)
    return first, second


def takes_start(context: FitContext) -> bool:
    """Whether a click on the contours can choose the starting weights."""
    key, is_clickable = START_WEIGHTS.key, not context.state.has_plain_charts
    return is_clickable and context.recipe.uses(key) and context.recipe.offers(key)


def startable(context: FitContext, chart: Spec, first: Any, second: Any) -> Spec:
    """The chart, set so that a click chooses the starting weights if the model takes them."""
    if not takes_start(context):
        return dict(chart)
    across, up = (
        context.fit.weight_names[0][0 if at == "intercept" else at + 1] for at in (first, second)
    )
    click = to_message(events.ClickStart((across, up)))
    return chart | {"layout": chart["layout"] | {"meta": {"click": click}}}


def panel(context: FitContext) -> Blocks:
    if context.dataset.is_text:
        raise Refusal("Contours show two weights, and text has one for each word.")
    fit, names = context.fit, parameter_names(context.fit)
    hint, (first, second) = "A parameter to vary.", first_two(fit)
    first, first_field = context.menu("view.across", "X axis", hint, names, first)
    second, second_field = context.menu("view.up", "Y axis", hint, names, second)
    if len(names) > 2:
        yield form(forms.row(first_field, second_field))
    models = []
    if has_trace(type(fit.model)):
        animation = context.cached_with_progress("Replaying", lambda: training_animation(fit))
        models = [frame.fit.model for frame in animation.frames]
    with context.progress("Contours"):
        chart, path = context.cached(
            "bowl", lambda: bowl(fit, first, second, models), first, second
        )
    chart = startable(context, chart, first, second)
    if models:
        rings, *marks = chart["data"]
        start = markers(*xy(path[0]), ACCENT, "circle", 12, "start")
        descent = trail(path) | {"name": "descent", "showlegend": True}
        chart |= {"data": [rings, descent, start, *marks]}
    loss = "error" if context.dataset.task == "regress" else "log loss"
    yield Chart("contours", chart, f"Contours of the training {loss} over two parameters.", 350)
    remarks = [f"Each contour joins values with the same training {loss}."]
    if takes_start(context):
        remarks.append("Click anywhere to start the descent there.")
    if len(fit.weight_names) > 1:
        remarks.append(f"These are the weights of “{fit.labels[0]}”.")
    if np.isnan(path).any():
        remarks.append("Only the first steps are drawn: the later ones land ever further out.")
    if "model.alpha" in context.recipe.controls:
        remarks.append(
            "The fit is where a contour first touches the region that the penalty allows. L1's "
            "diamond has corners on the axes, where a coefficient is 0; L2's circle has none."
        )
        if len(names) == 2:
            remarks.append(
                "The intercept is not penalised, so with one feature the region is a strip. Raise "
                "Polynomial degree, or use the Collinear data."
            )
    if len(names) > 3:
        remarks.append("The other parameters are held at their fitted values.")
    yield text.note(*remarks)
