"""Cross-validated scores against one setting or two, or against the number of rows."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from playground_core.explanation.phrases import sentences
from playground_core.lab.catalogue.controls import Slider
from playground_core.lab.experiment.evaluate.animation import values_to_try, variable_settings
from playground_core.lab.experiment.evaluate.cross_validation import Folds, cross_validate
from playground_core.lab.experiment.evaluate.grid_search import searchable
from playground_core.lab.experiment.evaluate.tuning import rank_estimates, validation_curve
from playground_core.lab.experiment.fit.fitting import nested_key
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import Spec, axis, band, categories
from playground_core.lab.figures.diagrams import charts
from playground_core.lab.figures.palette import ACCENT, faded
from playground_core.lab.views import forms, verdicts
from playground_core.lab.views.blocks import Blocks, Chart, form
from playground_core.lab.views.context import FitContext
from playground_core.lab.views.panels.scores import grid_search
from playground_core.lab.views.panels.scores.cross_validation import cross_validated
from playground_core.lab.views.slow_work import unfinished
from playground_core.validation.refusal import Refusal

_CURVE_POINTS = 12
_SHARES = (0.1, 0.2, 0.35, 0.5, 0.75, 1.0)
_ROWS, _GRID = "rows", "grid"


def panel(context: FitContext) -> Blocks:
    sliders = variable_settings(context.recipe, context.dataset)
    options = {key: slider.label for key, slider in sliders.items()}
    options[_ROWS] = "Training rows (learning curve)"
    if len(controls := searchable(context.recipe, context.dataset)) > 1:
        options[_GRID] = "Two settings (grid search)"
    key, field = context.menu("view.curve", "Score against", "What to vary.", options)
    yield form(field)
    if key == _ROWS:
        yield from _learning_curve(context)
    elif key == _GRID:
        yield from grid_search.panel(context, controls)
    else:
        yield from over_setting(context, sliders[key])


def _chart(
    context: FitContext, xs: Sequence[Any], results: Sequence[Folds], across: Spec, *extra: Spec
) -> Spec:
    metric = context.scoring.metric
    mean = np.array([folds.score.value for folds in results])
    spread = np.array([0 if folds.score.is_pooled else folds.score.spread for folds in results])
    training = np.array([folds.train.mean() for folds in results])
    low, high = np.clip([mean - spread, mean + spread], *metric.bounds)
    up = charts.score_axis(metric, mean, low)
    if len(results) < 2 and metric.style == "percent":  # Plotly would make up a range.
        up["range"] = [0, 1.02]
    figure = charts.curves(xs, {"validation": mean, "training": training}, across, up, *extra)
    figure["data"].insert(0, band(xs, low, high, faded(ACCENT, 0.15)))
    return figure


def _fitted(batches: list[dict[Any, Folds] | str]) -> dict[Any, Folds]:
    """The scores of the values that could be fitted. The others have a reason in their place."""
    return dict(item for one in batches if isinstance(one, dict) for item in one.items())


def _over_stops(
    context: FitContext, slider: Slider, results: dict[Any, Folds], *marks: Spec
) -> Spec:
    # Values sit where they do on the slider, which also gives "unlimited" a place.
    stops = slider.stops(context.recipe[slider.key])
    places = sorted(map(stops.index, results))
    labels = [forms.stop_label(slider, stop) for stop in stops]
    across = axis(slider.label, **categories(labels, 6))
    if not marks:  # The curve is still growing.
        across["range"] = [-0.5, len(stops) - 0.5]
    figure = _chart(context, places, [results[stops[at]] for at in places], across, *marks)
    for trace in figure["data"][1:]:
        trace |= {"hoverinfo": "y+text", "hovertext": [labels[place] for place in trace["x"]]}
    return figure


def over_setting(context: FitContext, slider: Slider) -> Blocks:
    values = values_to_try(slider, context.dataset, _CURVE_POINTS)
    metric, current = context.scoring.metric, context.recipe[slider.key]
    # Values that share one fit are scored together.
    is_nested = nested_key(context.recipe) == slider.key
    batches = [tuple(values)] if is_nested else [(value,) for value in values]

    def attempt(batch: tuple[Any, ...]) -> dict[Any, Folds] | str:
        try:
            return validation_curve(context.recipe, context.dataset, slider.key, batch)
        except Refusal as refusal:
            return str(refusal)

    def so_far(found: list[dict[Any, Folds] | str]) -> Blocks:
        yield unfinished("curve", _over_stops(context, slider, _fitted(found)), 300)

    tried = context.each_with_progress(
        "Validation curve",
        batches,
        attempt,
        slider.key,
        context.score_key,
        ignoring=(slider.key,),
        preview=so_far,
    )
    if not (results := _fitted(tried)):
        raise Refusal(str(tried[0]))
    if current not in results:
        results = results | {current: cross_validated(context)}
    stops = slider.stops(current)
    places = sorted(map(stops.index, results))
    curve = [results[stops[place]] for place in places]
    found = rank_estimates(metric, [one.score for one in curve])
    now = places.index(stops.index(current))
    best, labels = curve[found.best], [forms.stop_label(slider, stop) for stop in stops]
    marks = [
        charts.best_mark(places[found.best], best.score.value),
        charts.current_mark(places[now], curve[now].score.value),
    ]
    figure = _over_stops(context, slider, results, *marks)
    label, value = labels[places[found.best]], stops[places[found.best]]
    verdict = sentences(
        f"Of the values tried, {slider.label} = {label} has the best validation score: "
        f"{verdicts.mean_and_spread(metric, best.score)}.",
        verdicts.against_baseline(metric, best.score, best.baseline_score),
        verdicts.against_yours(found, now, labels[places[now]]),
    )
    yield Chart("curve", figure, verdict, 300)
    yield text.paragraph(verdict)
    yield text.note(
        "A wide gap between the two lines shows overfitting, and two poor scores show "
        "underfitting. The band is one standard deviation over the folds."
    )
    yield form(forms.row(forms.setter(f"Use {label}", {slider.key: slider.write(value)})))


def _learning_curve(context: FitContext) -> Blocks:
    def attempt(share: float) -> Folds | None:
        try:
            return cross_validate(context.recipe, context.dataset, share)
        except Refusal:
            if share == 1:
                raise
            return None  # Too few rows at this share; the curve leaves it out.

    def curve(found: list[Folds | None]) -> Spec:
        results = [folds for folds in found if folds is not None]
        sizes = [folds.rows_fitted for folds in results]
        return _chart(context, sizes, results, axis("Training rows", rangemode="tozero"))

    figure = curve(
        context.each_with_progress(
            "Learning curve",
            _SHARES,
            attempt,
            context.score_key,
            preview=lambda found: [unfinished("curve", curve(found), 300)],
        )
    )
    yield Chart("curve", figure, "Training and validation scores against the number of rows.", 300)
    yield text.note(
        "If the validation line is still improving at the right, more rows would help. If the "
        "two lines have met, only a better model will."
    )
