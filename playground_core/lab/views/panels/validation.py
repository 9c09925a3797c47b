"""Cross-validation: fold scores, and curves over a setting or over the number of rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from playground_core.lab.catalogue.controls import Choice, Slider
from playground_core.lab.experiment.film import sweep_values, sweepable
from playground_core.lab.experiment.scores import Folds, cross_validate, each
from playground_core.lab.figures import charts, text
from playground_core.lab.figures.basics import Spec, axis, band, categories
from playground_core.lab.figures.palette import ACCENT, faded
from playground_core.lab.views import forms
from playground_core.lab.views.blocks import (
    Blocks,
    Chart,
    form,
)
from playground_core.lab.views.context import FitContext
from playground_core.refusal import Refusal

_CURVE_POINTS = 12
_SHARES = (0.1, 0.2, 0.35, 0.5, 0.75, 1.0)
_ROWS = "rows"


def mean_and_spread(task: str, scores: np.ndarray) -> str:
    if np.isnan(scores).any():
        return "undefined"
    return f"{text.task_score(task, scores.mean())} ± {text.task_score(task, scores.std())}"


def folds_panel(context: FitContext) -> Blocks:
    task = context.dataset.task
    folds = context.slow(
        "Cross-validating",
        lambda: cross_validate(context.recipe, context.dataset),
        context.recipe.threshold,
    )
    columns: dict[str, Any] = {"fold": [*map(str, range(1, len(folds.train) + 1)), "mean"]}
    for name, scores in (
        ("training", folds.train),
        ("validation", folds.held_out),
        ("baseline", folds.baseline),
    ):
        columns[name] = [text.task_score(task, score) for score in [*scores, scores.mean()]]
    measure = "accuracy" if task == "classify" else "R²"
    yield text.stack(
        text.scores((f"Cross-validated {measure}", mean_and_spread(task, folds.held_out), True)),
        text.table(columns, marked=[len(folds.train)]),
        text.note(
            f"The training rows are cut into {len(folds.train)} folds. Each is held out in turn "
            "while "
            "the model, and any scaling, is fitted on the rest. ± is one standard deviation over "
            "the "
            "folds. The test rows take no part."
        ),
    )


def curves_panel(context: FitContext) -> Blocks:
    sliders = sweepable(context.recipe, context.dataset)
    options = {key: slider.label for key, slider in sliders.items()} | {
        _ROWS: "Training rows (learning curve)"
    }
    chooser = Choice(
        "view.curve", "Score against", "What to vary.", next(iter(options)), options=options
    )
    key, field = context.option(chooser, kind="select")
    yield form(field)
    if key == _ROWS:
        yield from _learning_curve(context)
    else:
        yield from _validation_curve(context, sliders[key])


def _attempt(context: FitContext, changes: dict[str, Any], share: float = 1.0) -> Folds | None:
    try:
        return cross_validate(context.recipe.changed(changes), context.dataset, share)
    except Refusal:  # Past a limit at this one value; the curve leaves it out.
        return None


def _chart(
    context: FitContext, xs: Sequence[Any], results: Sequence[Folds], across: Spec, *extra: Spec
) -> Spec:
    held_out = np.array([folds.held_out for folds in results])
    mean, spread = held_out.mean(axis=1), held_out.std(axis=1)
    training = np.array([folds.train.mean() for folds in results])
    up = charts.score_axis(context.dataset.task, mean - spread)
    figure = charts.curves(xs, {"validation": mean, "training": training}, across, up, *extra)
    top = np.minimum(mean + spread, 1)
    figure["data"].insert(0, band(xs, mean - spread, top, faded(ACCENT, 0.15)))
    return figure


def _validation_curve(context: FitContext, slider: Slider) -> Blocks:
    values = sweep_values(slider, context.dataset, _CURVE_POINTS)
    threshold, current = context.recipe.threshold, context.recipe[slider.key]
    found = context.slow(
        "Validation curve",
        lambda: each(values, lambda value: _attempt(context, {slider.key: value})),
        slider.key,
        threshold,
        ignoring=(slider.key,),
    )
    results = dict(zip(values, found, strict=True))
    if current not in results:
        results[current] = context.slow(
            "Cross-validating", lambda: cross_validate(context.recipe, context.dataset), threshold
        )
    # Values sit where they do on the slider, which also gives "unlimited" a place.
    stops = slider.stops(current)
    kept = {stops.index(value): folds for value, folds in results.items() if folds is not None}
    places = sorted(kept)
    means = [kept[place].held_out.mean() for place in places]
    if np.isnan(means).all():
        raise Refusal("Every score is undefined, as there are too few rows in a fold. Add rows.")
    best, now = places[int(np.nanargmax(means))], stops.index(current)
    labels = [forms.stop_label(slider, stop) for stop in stops]
    marks = [
        charts.best_mark(best, np.nanmax(means)),
        charts.current_mark(now, kept[now].held_out.mean()),
    ]
    figure = _chart(
        context,
        places,
        [kept[place] for place in places],
        axis(slider.label, **categories(labels, 6)),
        *marks,
    )
    for trace in figure["data"][1:]:
        trace |= {"hoverinfo": "y+text", "hovertext": [labels[place] for place in trace["x"]]}
    verdict = (
        f"Of the values tried, {slider.label} = {labels[best]} validates best: "
        f"{mean_and_spread(context.dataset.task, kept[best].held_out)}."
    )
    yield Chart("curve", figure, verdict, 300)
    yield text.stack(
        text.paragraph(verdict),
        text.note(
            "A wide gap between the lines is overfitting; two low lines are underfitting. The "
            "band is one standard deviation over the folds."
        ),
    )
    yield form(
        forms.row(forms.setter(f"Use {labels[best]}", {slider.key: slider.write(stops[best])})),
    )


def _learning_curve(context: FitContext) -> Blocks:
    found = context.slow(
        "Learning curve",
        lambda: each(_SHARES, lambda share: _attempt(context, {}, share)),
        context.recipe.threshold,
    )
    results = [folds for folds in found if folds is not None]
    if not results:
        raise Refusal("There are too few rows to cut into folds. Add rows.")
    sizes = [folds.rows_fitted for folds in results]
    figure = _chart(context, sizes, results, axis("Rows fitted on", rangemode="tozero"))
    yield Chart("curve", figure, "Training and validation scores against the number of rows.", 300)
    yield text.stack(
        text.note(
            "If the validation line is still rising at the right, more rows would help. If the "
            "two lines have met, only a better model will."
        )
    )
