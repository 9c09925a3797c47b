"""Naive Bayes: what it has learnt about each class, and points drawn from it."""

from typing import Any

import numpy as np

from pages.ui import components, forms, writing
from pages.ui.components import Spec
from pages.ui.panels.scores import class_labels
from pages.ui.panels.words import telling_words
from pages.ui.stage import Stage
from playground_core.arithmetic import show
from playground_core.lab.catalogue.controls import Slider
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import axis, figure, line, markers, xy
from playground_core.lab.figures.palette import style

DRAWN = Slider(
    "view.drawn",
    "Points drawn from the model",
    "A generative model can make up new rows; these are the small ones on the plot.",
    0,
    low=0,
    high=1000,
    step=50,
    integer=True,
)
_MOST_ROWS = 60


def bells_panel(stage: Stage) -> None:
    fit, model = stage.fit, stage.fit.model
    codes, direct = stage.dataset.colours(fit.labels), fit.is_direct
    means, sds = model.theta_, np.sqrt(model.var_)
    if direct and fit.scaler:
        means, sds = means * fit.scaler.divisor_ + fit.scaler.offset_, sds * fit.scaler.divisor_
    inputs = stage.dataset.axes if direct else range(min(2, means.shape[1]))
    names = [column.title for column in stage.dataset.features] if direct else fit.names.features
    columns: dict[str, Any] = {
        "class": class_labels(stage, fit.labels),
        "prior": model.class_prior_,
    }
    for number, at in enumerate(inputs):
        bells = []
        for mean, sd, code in zip(means[:, at], sds[:, at], codes, strict=True):
            z = np.linspace(-3.5, 3.5, 71)
            if sd > 0:
                bell = line(
                    mean + sd * z,
                    np.exp(-(z**2) / 2) / (sd * np.sqrt(2 * np.pi)),
                    style(code).colour,
                )
                peak = markers([mean], [1 / (sd * np.sqrt(2 * np.pi))], *style(code)[:2], 9)
                bells += [bell, peak]
        chart = figure(
            bells, axis(names[at]), axis("density", showticklabels=False, showgrid=False)
        )
        components.chart(f"bells-{number}", chart, f"Each class's bell curve for {names[at]}.", 130)
        pairs = zip(means[:, at], sds[:, at], strict=True)
        columns[f"{names[at]} "] = [f"{show(mean)} ± {show(sd)}" for mean, sd in pairs]
    writing.write(text.table(columns), text.note("Each cell is the mean ± the standard deviation."))
    if direct:
        components.form(
            "drawn-form",
            stage.option(DRAWN)[1],
            forms.note(
                "On the plot, each class's ellipses lie one and two standard deviations from its "
                "mean."
            ),
        )


def drawn_points(stage: Stage) -> list[Spec]:
    if not (wanted := stage.visit.chosen(DRAWN)):
        return []
    rows, labels = stage.fit.model.sample(wanted, random_state=0)
    places, codes = stage.scene.to_plot(stage.fit, rows), stage.dataset.colours(labels)
    if places is None:
        return []
    return [
        markers(*xy(places[codes == code]), *style(code)[:2], 4, edge_width=0, opacity=0.8)
        for code in np.unique(codes).tolist()
    ]


def likelihoods_panel(stage: Stage) -> None:
    if stage.dataset.is_text:
        telling_words(stage)
        return
    fit, model = stage.fit, stage.fit.model
    names, logs = list(fit.names.features), model.feature_log_prob_
    if fit.entry.terms == "categories":
        names = [
            f"{name}: {value}"
            for name, values in zip(names, model.categories_, strict=True)
            for value in values
        ]
        logs = np.hstack(logs)
    elif fit.entry.terms == "presence":
        names = [f"{name} > {model.binarize:g}" for name in names]
    chances = np.exp(np.column_stack([model.class_log_prior_, logs[:, :_MOST_ROWS]]))
    columns = {"": ["prior", *names[:_MOST_ROWS]]} | dict(
        zip(class_labels(stage, fit.labels), chances, strict=True)
    )
    more = f" The first {_MOST_ROWS} of {len(names):,} are shown." * (len(names) > _MOST_ROWS)
    writing.write(
        text.title("What it has learnt"),
        text.table(columns, marked=[0]),
        text.note(
            "Below the prior, each cell is the chance of that row within that class, after "
            f"smoothing.{more}"
        ),
    )
