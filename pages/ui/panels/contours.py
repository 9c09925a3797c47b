"""The loss as a bowl over two parameters, with the penalty's diamond or circle."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pages.ui import components, forms, text
from pages.ui.components import Spec
from pages.ui.figures import regions
from pages.ui.figures.basics import axis, figure, joined, line, markers, xy
from pages.ui.palette import ACCENT, INK, MUTED, faded, style
from pages.ui.stage import Stage
from playground_core import linear
from playground_core.catalogue.controls import Choice
from playground_core.experiment.film import training_film
from playground_core.experiment.fit import Fit
from playground_core.replay import has_steps

# A diverging path would stretch the axes until the bowl was a dot.
_FARTHEST = 6


def parameter_names(fit: Fit) -> dict[Any, str]:
    return {**dict(enumerate(fit.names.features[:40])), "intercept": "intercept"}


def bowl(fit: Fit, first: Any, second: Any, models: Sequence[Any] = ()) -> tuple[Spec, np.ndarray]:
    """The contours, and where each of `models` stands on them."""
    path = np.array([linear.parameter_values(model, first, second) for model in models]).reshape(
        -1, 2
    )
    anchor = (
        models[0]
        if models
        and not fit.model.converged_
        and fit.model.loss_curve_[-1] > fit.model.loss_curve_[0]
        else fit.model
    )
    X, y = fit.X_train[:3000], fit.y_train[:3000]
    if fit.dataset.task == "regress":
        X, y = fit.X_train, fit.y_train
    grid = linear.loss_grid(anchor, X, y, first, second, size=81)
    reach = _FARTHEST * np.array([np.ptp(grid.xs), np.ptp(grid.ys)]) / 4
    if len(near := path[(np.abs(path) <= reach).all(axis=1)]):
        grid = linear.loss_grid(anchor, X, y, first, second, cover=near.tolist(), size=81)

    lowest = grid.loss.min()
    levels = lowest + (np.quantile(grid.loss, 0.9) - lowest) * np.linspace(0, 1, 10)[1:] ** 2.5
    traces = [line(*joined(regions.level_lines(grid.xs, grid.ys, grid.loss, *levels)), MUTED, 0.8)]
    if not models and np.ptp(grid.penalty) > 0:
        budget = regions.level_lines(grid.xs, grid.ys, grid.penalty, grid.fitted_penalty)
        closed = (
            {"fill": "toself", "fillcolor": faded(style(1).colour, 0.18)}
            if "intercept" not in (first, second)
            else {}
        )
        traces.append(line(*joined(budget), style(1).colour, 2, "dash", "same penalty", **closed))
        touching = regions.level_lines(grid.xs, grid.ys, grid.loss, grid.fitted_loss)
        traces.append(line(*joined(touching), ACCENT, 2, name="same error"))
    if anchor is fit.model:
        traces.append(markers(*xy(grid.fitted), INK, "star", 13, "the fit"))
    names = parameter_names(fit)
    across, up = (
        axis(
            name if parameter == "intercept" else f"coefficient of {name}",
            range=lines[[0, -1]].tolist(),
            zeroline=True,
            zerolinecolor=MUTED,
            showgrid=False,
        )
        for parameter, lines in ((first, grid.xs), (second, grid.ys))
        for name in [names[parameter]]
    )
    spans = np.array([np.ptp(grid.xs), np.ptp(grid.ys)])
    return figure(traces, across, up), path.clip(-50 * spans, 50 * spans)


def trail(path: np.ndarray) -> Spec:
    return line(*xy(path), ACCENT, 1.5, mode="lines+markers", marker={"size": 5, "color": ACCENT})


def first_two(fit: Fit) -> tuple[Any, Any]:
    first, second, *_ = parameter_names(fit)
    return first, second


def panel(stage: Stage) -> None:
    fit, names = stage.fit, parameter_names(stage.fit)
    (first, first_field), (second, second_field) = (
        stage.option(
            Choice(f"view.{label}", label, "A parameter to vary.", default, options=names),
            kind="select",
        )
        for label, default in zip(("Across", "Up"), first_two(fit), strict=True)
    )
    if len(names) > 2:
        components.form("contours-form", forms.row(first_field, second_field))
    models = (
        [frame.fit.model for frame in stage.slow("Replaying", lambda: training_film(fit)).frames]
        if has_steps(type(fit.model))
        else []
    )
    chart, path = bowl(fit, first, second, models)
    if models:
        chart["data"].insert(1, trail(path) | {"name": "descent", "showlegend": True})
    components.chart("contours", chart, "Contours of the training error over two parameters.", 350)
    remarks = ["Each ring joins values with the same training error."]
    if hasattr(fit.model, "alpha"):
        remarks.append(
            "The fit is where a ring first touches the shape that the penalty allows. L1's "
            "diamond has corners on the axes, where a coefficient is 0; L2's circle has none."
        )
        if len(names) == 2:
            remarks.append(
                "The intercept is not penalised, so with one feature the shape is a strip: raise "
                "the degree, or use the Collinear data."
            )
    if len(names) > 3:
        remarks.append("The other parameters are held at their fitted values.")
    text.write(text.note(" ".join(remarks)))
