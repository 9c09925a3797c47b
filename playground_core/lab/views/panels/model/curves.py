"""Regression splines and the Gaussian process: their curves along one feature at a time."""

import numpy as np

from playground_core.formatting import show
from playground_core.lab.catalogue.controls import AUTO
from playground_core.lab.experiment.tables.table import Column
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import Spec, axis, band, figure, line, markers, upright
from playground_core.lab.figures.main_plot.plot import column_axis
from playground_core.lab.figures.palette import ACCENT, INK, faded, style
from playground_core.lab.views import forms
from playground_core.lab.views.blocks import Blocks, Box, Chart, form
from playground_core.lab.views.context import FitContext
from playground_core.lab.views.controls.data_form import feature_menu
from playground_core.validation.checks import Floats

_POINTS, _DRAWS, _MAX_CURVES = 200, 4, 6
_WIDENED = 2.1
_TEXTBOOK_PRIOR = {
    "model.normalize_y": "false",
    "model.signal_variance": "1",
    "prep.scaling": "none",
}


def _along(context: FitContext, at: int, margin: float = 0) -> tuple[Floats, Floats]:
    """Values across one feature's training range, and the model's inputs at each of them."""
    column = context.dataset.features[at]
    seen = column.take(context.dataset.train).distinct
    room = margin * (np.ptp(seen) or 1)
    xs = np.linspace(seen[0] - room, seen[-1] + room, _POINTS) if column.is_number else seen
    values = np.tile(context.scene.held, (len(xs), 1))
    values[:, at] = xs
    return xs, context.fit.prepare(context.dataset.inputs(values))


def _curve(column: Column, xs: Floats, ys: Floats, colour: str, name: str = "") -> Spec:
    if column.is_number:
        return line(xs, ys, colour, 2.6 if colour == INK else 1.4, name=name)
    return markers(xs, ys, colour, name=name)


def _figure(column: Column, xs: Floats, traces: list[Spec], up: Spec) -> Spec:
    room = 0.02 * np.ptp(xs) if column.is_number else 0.5
    return figure(traces, column_axis(column, (xs[0] - room, xs[-1] + room)), up)


def _effect(context: FitContext, at: int, inputs: Floats) -> Floats:
    """The height of one feature's curve for each row of the model's inputs."""
    fit = context.fit
    return np.sum([fit.model.curve(inputs[:, j], j) for j in fit.inputs_of(at)], axis=0)


def _strongest_first(context: FitContext) -> list[int]:
    X, features = context.fit.X_train, range(len(context.dataset.features))
    return sorted(features, key=lambda at: -_effect(context, at, X).std())


def _basis_chart(context: FitContext, at: int) -> Chart:
    model, column = context.fit.model, context.dataset.features[at]
    (xs, inputs), j = _along(context, at), context.fit.inputs_of(at)[0]
    traces, knots = [], []
    if model.is_curved_[j]:
        parts = model.weights_[j][:, None] * model.basis(inputs[:, j], j)
        traces = [_curve(column, xs, part, style(i).colour) for i, part in enumerate(parts)]
        knots = np.interp(model.splines_.knots_[j], inputs[:, j], xs).tolist()
    traces.append(_curve(column, xs, _effect(context, at, inputs), INK, "sum" if traces else ""))
    chart = _figure(column, xs, traces, axis(f"Added to {context.fit.names.target}"))
    chart["layout"]["shapes"] = [upright(knot) | {"opacity": 0.4} for knot in sorted(set(knots))]
    return Chart("basis", chart, f"The weighted basis functions of {column.name}, and their sum.")


def _small_curves(context: FitContext, order: list[int]) -> Box:
    along = {at: _along(context, at) for at in order}
    heights = {at: _effect(context, at, inputs) for at, (_, inputs) in along.items()}
    every = np.concatenate(list(heights.values()))
    seen = [every.min() - 0.08 * np.ptp(every), every.max() + 0.08 * np.ptp(every)]
    charts: list[Chart] = []
    for at, (xs, _) in along.items():
        column = context.dataset.features[at]
        chart = _figure(column, xs, [_curve(column, xs, heights[at], INK)], axis("", range=seen))
        charts.append(Chart(f"curve-{len(charts)}", chart, f"The curve of {column.name}.", 170))
    return Box("pair", charts)


def basis_panel(context: FitContext) -> Blocks:
    model, order = context.fit.model, context.cached("curves", lambda: _strongest_first(context))
    at, field = feature_menu(context, order)
    yield form(field)
    yield _basis_chart(context, at)
    how = "This feature has categories, or only two values, so it needs no knots."
    if model.is_curved_[context.fit.inputs_of(at)[0]]:
        how = (
            "Each coloured bump is a basis function times its weight, and the dotted lines are the "
            "knots. The bumps add up to the curve."
        )
    chosen = ", which has the lowest leave-one-out error" if model.alpha == AUTO else ""
    yield text.paragraph(f"{how} The prediction adds the intercept, {show(model.intercept_)}.")
    yield text.note(f"The penalty is α = {show(model.alpha_)}{chosen}.")
    if len(order) > 1:
        rest = f" These are the {_MAX_CURVES} strongest." if len(order) > _MAX_CURVES else ""
        words = f"Each shows what its feature adds while the others stay fixed, on one scale.{rest}"
        yield text.stack(text.title("One curve for each feature"), text.note(words))
        yield _small_curves(context, order[:_MAX_CURVES])


def _draws_chart(context: FitContext, at: int, is_prior: bool) -> Chart:
    fit, column = context.fit, context.dataset.features[at]
    model, (xs, inputs) = fit.model, _along(context, at, 0.2)
    if is_prior:
        mean = np.full(len(xs), model.y_mean_)
        margin = 1.96 * model.y_scale_ * np.sqrt(model.signal_variance_)
    else:
        mean, margin, _ = model.bands(inputs)
    draws = model.sample_y(inputs, _DRAWS, prior=is_prior).T
    traces = [
        band(xs, mean - margin, mean + margin, faded(ACCENT, 0.18)),
        *(_curve(column, xs, draw, style(i).colour) for i, draw in enumerate(draws)),
    ]
    name = "prior" if is_prior else "posterior"
    summary = f"{_DRAWS} functions drawn from the {name}, and its 95% band."
    return Chart(name, _figure(column, xs, traces, axis(fit.names.target)), summary, 170)


def _coverage(context: FitContext) -> text.Html:
    """How many rows lie in their 95% intervals, as a warning if that is too few for chance."""
    fit, (rows, which) = context.fit, context.judged
    mean, _, margins = fit.model.bands(fit.prepare(fit.dataset.X[rows]))
    y = fit.dataset.model_y(rows)
    inside = np.count_nonzero(np.abs(y - mean) <= margins + 1e-6 * np.ptp(y))
    words = f"The 95% band for a new row holds {inside:,} of the {len(rows):,} {which}."
    if inside < 0.95 * len(rows) - 2.5 * np.sqrt(0.95 * 0.05 * len(rows)):
        return text.notice(f"{words} That is too few, so the band is too narrow for this data.")
    return text.paragraph(words)


def _settings_note(context: FitContext) -> text.Html:
    model = context.fit.model
    units = "the standardised target" if model.normalize_y else "the target"
    words = (
        f"The signal variance is {show(model.signal_variance_)} and the noise variance is "
        f"{show(model.noise_variance_)}, for {units}."
    )
    if context.fit.scaler:
        words += " The length scale is in scaled units."
    is_tuned = AUTO in (model.length_scale, model.signal_variance, model.alpha)
    if is_tuned and len(context.dataset.train) > model.max_tuning_rows:
        words += f" The automatic values come from a sample of {model.max_tuning_rows} rows."
    if model.critical_value_ > _WIDENED:
        words += (
            " Few rows estimate the noise, so the bands reach "
            f"{show(model.critical_value_, 3)} standard deviations (Student's t), and not 1.96."
        )
    return text.note(words)


def posterior_panel(context: FitContext) -> Blocks:
    model, features = context.fit.model, context.dataset.features
    evidence = text.decimal(model.log_marginal_likelihood_value_, 2)
    yield text.scores(
        ("Length scale ℓ", show(model.length_scale_), True),
        ("Log marginal likelihood", evidence, True),
    )
    yield context.cached("coverage", lambda: _coverage(context))
    if numeric := [at for at, column in enumerate(features) if column.is_number]:
        at, field = feature_menu(context, numeric)
        yield form(field)
        for is_prior, title in (True, "the prior, before"), (False, "the posterior, after"):
            yield text.title(f"Functions from {title} the rows")
            yield _draws_chart(context, at, is_prior)
    held = " The other features are held fixed." if numeric and len(features) > 1 else ""
    words = (
        "The shaded band says where the function lies at each point, with 95% probability. A new "
        f"row also has noise, so its band is wider.{held}"
    )
    yield text.stack(text.note(words), _settings_note(context))
    recipe = context.recipe
    if not _TEXTBOOK_PRIOR.items() <= recipe.texts.items():
        yield form(forms.row(forms.setter("Set the prior to mean 0, variance 1", _TEXTBOOK_PRIOR)))
