"""Naive Bayes: what it has learnt about each class, and points drawn from it."""

from typing import Any

import numpy as np

from playground_core.formatting import show
from playground_core.lab.catalogue.controls import Slider
from playground_core.lab.experiment.dataset.steps import Bin
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import Spec, axis, figure, line, markers
from playground_core.lab.figures.diagrams.charts import class_marks
from playground_core.lab.figures.palette import style
from playground_core.lab.views import forms
from playground_core.lab.views.blocks import Blocks, Chart, form
from playground_core.lab.views.context import FitContext
from playground_core.lab.views.panels.model.words import informative_words
from playground_core.lab.views.panels.scores.confusion import class_labels
from playground_core.naive_bayes.explain.likelihoods import divisor_remark
from playground_core.numerics.noise import without_noise
from playground_core.validation.checks import Floats, Ints
from playground_core.validation.columns import category_name

DRAWN = Slider(
    "view.drawn",
    "Points drawn from the model",
    "A generative model can sample new rows. They are the small points on the plot.",
    0,
    low=0,
    high=1000,
    step=50,
    integer=True,
)
_MAX_ROWS = 60
_MAX_COLUMNS, _MAX_CHARTS, _MAX_CATEGORIES = 20, 3, 12
_NUMERIC = "A numeric feature's factor is a Gaussian, given as the mean ± the standard deviation."
_CATEGORICAL = (
    "A category's factor is its probability given the class, after smoothing. A column of 0s and "
    "1s counts as two categories."
)


def gaussian_chart(number: int, name: str, means: Floats, sds: Floats, codes: Ints) -> Chart:
    traces, z = [], np.linspace(-3.5, 3.5, 71)
    for mean, sd, code in zip(means, sds, codes, strict=True):
        if sd > 0:
            height = 1 / (sd * np.sqrt(2 * np.pi))
            traces.append(line(mean + sd * z, height * np.exp(-(z**2) / 2), style(code).colour))
            traces.append(markers([mean], [height], *style(code)[:2], 9))
    chart = figure(traces, axis(name), axis("density", showticklabels=False, showgrid=False))
    return Chart(f"gaussians-{number}", chart, f"Each class's Gaussian for {name}.", 130)


def gaussians_panel(context: FitContext) -> Blocks:
    fit, model = context.fit, context.fit.model
    codes, direct = fit.colours, fit.is_direct
    means, sds = model.theta_, np.sqrt(model.var_)
    if direct and fit.scaler:
        means, sds = means * fit.scaler.divisor_ + fit.scaler.offset_, sds * fit.scaler.divisor_
        means = without_noise(means, sds)
    inputs = context.dataset.axes if direct else range(min(2, means.shape[1]))
    names = [column.title for column in context.dataset.features] if direct else fit.names.features
    columns: dict[str, Any] = {
        "class": class_labels(context, fit.labels),
        "prior": model.class_prior_,
    }
    for number, at in enumerate(inputs):
        yield gaussian_chart(number, names[at], means[:, at], sds[:, at], codes)
        pairs = zip(means[:, at], sds[:, at], strict=True)
        columns[f"{names[at]} "] = [f"{show(mean)} ± {show(sd)}" for mean, sd in pairs]
    divisor = divisor_remark(model.ddof, model.shared_variance)
    note = f"Each cell is the mean ± the standard deviation. {divisor}"
    yield text.stack(text.table(columns), text.note(note))
    if direct:
        remark = "each class's ellipses lie one and two standard deviations from its mean"
        if context.dataset.is_on_a_line:
            remark = "each Gaussian is multiplied by its class's prior"
        yield form(context.option(DRAWN)[1], forms.note(f"On the plot, {remark}."))


def drawn_points(context: FitContext) -> list[Spec]:
    if not (wanted := context.chosen(DRAWN)):
        return []
    rows, labels = context.fit.model.sample(wanted, random_state=0)
    places, codes = context.scene.to_plot(context.fit, rows), context.dataset.colours(labels)
    return [] if places is None else class_marks(places, codes, 4, edge_width=0, opacity=0.8)


def _in_order(fit: Fit, feature: int, values: list[Any]) -> list[int]:
    """The indices of a feature's categories. Bins go from low to high, not by their names."""
    bins = fit.step(Bin)
    rising = bins.names_.get(feature, values) if bins else values
    return [values.index(name) for name in rising if name in values]


def likelihoods_panel(context: FitContext) -> Blocks:
    if context.dataset.is_text:
        yield from informative_words(context)
        return
    fit, model = context.fit, context.fit.model
    names, logs = list(fit.names.features), model.feature_log_prob_
    if fit.entry.picture.terms == "categories":
        orders = [_in_order(fit, at, list(values)) for at, values in enumerate(model.categories_)]
        names = [
            f"{name}: {values[at]}"
            for name, values, order in zip(names, model.categories_, orders, strict=True)
            for at in order
        ]
        logs = np.hstack([part[:, order] for part, order in zip(logs, orders, strict=True)])
    elif fit.entry.picture.terms == "presence":
        names = [f"{name} > {model.binarize:g}" for name in names]
    chances = np.exp(np.column_stack([model.class_log_prior_, logs[:, :_MAX_ROWS]]))
    columns = {"": ["prior", *names[:_MAX_ROWS]]} | dict(
        zip(class_labels(context, fit.labels), chances, strict=True)
    )
    yield text.title("Priors and likelihoods")
    yield text.table(columns, marked=[0], is_part=len(names) > _MAX_ROWS)
    yield text.note(
        "Below the prior, each cell is a likelihood: the probability of that value given the "
        "class, after smoothing.",
        text.first_few(_MAX_ROWS, len(names), "likelihoods"),
    )


def factors_panel(context: FitContext) -> Blocks:
    """Mixed naive Bayes: the factor that it has learnt for each column."""
    fit, model, axes = context.fit, context.fit.model, context.dataset.axes
    names, codes = fit.names.features, fit.colours
    rows: dict[str, Any] = {"prior": model.class_prior_}
    plotted_first = [*axes, *context.dataset.hidden][:_MAX_COLUMNS]
    n_charts, is_cut = 0, len(names) > _MAX_COLUMNS
    for at in plotted_first:
        if at in model.measured_:
            j = model.measured_.searchsorted(at)
            means, sds = model.gaussian_.theta_[:, j], np.sqrt(model.gaussian_.var_[:, j])
            pairs = zip(means, sds, strict=True)
            rows[f"{names[at]} "] = [f"{show(mean)} ± {show(sd)}" for mean, sd in pairs]
            if n_charts < _MAX_CHARTS:
                yield gaussian_chart(n_charts, names[at], means, sds, codes)
                n_charts += 1
        else:
            j, counted = model.counted_.searchsorted(at), model.categorical_
            commonest = np.argsort(-counted.category_count_[j].sum(axis=0), kind="stable")
            is_cut |= len(commonest) > _MAX_CATEGORIES
            for place in np.sort(commonest[:_MAX_CATEGORIES]):
                label = f"{names[at]}: {category_name(counted.categories_[j][place])}"
                rows[label] = np.exp(counted.feature_log_prob_[j][:, place])
    cells = zip(class_labels(context, fit.labels), zip(*rows.values(), strict=True), strict=True)
    yield text.table({"": list(rows), **dict(cells)}, marked=[0])
    yield text.note(
        f"{_NUMERIC} {divisor_remark(model.ddof)}" if len(model.measured_) else "",
        _CATEGORICAL if len(model.counted_) else "",
        "Later columns and rare categories are left out here." if is_cut else "",
    )
