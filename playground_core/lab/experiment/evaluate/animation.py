"""The frames of an animation: a model's training, or its fits as one setting varies."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from playground_core.explanation.trace import trace
from playground_core.formatting import show
from playground_core.lab.catalogue.controls import Slider
from playground_core.lab.catalogue.metrics import Metric
from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.lab.experiment.evaluate.cross_validation import on_each_fold
from playground_core.lab.experiment.evaluate.scores import Scoring, each, headline_scores
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.experiment.fit.fitting import MAX_SECONDS
from playground_core.lab.experiment.fit.ranges import controls_on
from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.resources import progress
from playground_core.validation.checks import Bools, Floats

VARIED_FRAMES = 24
# The training curves that count mistakes, and so depend on the threshold, by their names.
_MISTAKE_CURVES: dict[str, Callable[[Bools], Any]] = {
    "training error": np.mean,
    "Training rows wrong": np.sum,
}


@dataclass(frozen=True)
class Frame:
    fit: Fit
    caption: str
    step: Any
    # The height of each of the animation's curves at this frame.
    heights: tuple[float, ...]
    is_the_fit: bool
    stages: tuple[str, ...] = ()
    # When a setting is varied, its value as it is written in a link.
    setting: str = ""
    # The training rows that caused this step, and the fit that they corrected.
    rows: Sequence[int] = ()
    before: Fit | None = None


@dataclass(frozen=True)
class Animation:
    step_name: str
    height_name: str
    curve_names: tuple[str, ...]
    frames: Sequence[Frame]
    varies_a_setting: bool = False

    @property
    def series(self) -> dict[str, Floats]:
        """Each curve's heights by its name, the last curve first."""
        heights = np.array([frame.heights for frame in self.frames])
        return dict(zip(self.curve_names[::-1], heights.T[::-1], strict=True))


def step_text(step: float) -> str:
    """A step of training, as it is written in a link."""
    return repr(float(step)).removesuffix(".0")


def training_animation(fit: Fit, threshold: float | None = None) -> Animation:
    with progress.watch(seconds=2 * MAX_SECONDS):
        told = trace(fit.model, fit.X_train, fit.y_train, fit.names)
        snapshots = told.snapshots()
    last, test = snapshots[-1], fit.dataset.test
    loss_on = told.loss_on if len(test) else None
    held_out = (fit.prepare(fit.dataset.X[test]), fit.dataset.model_y(test)) if loss_on else ()
    frames = [
        Frame(
            fit.with_model(shot.model),
            shot.caption,
            shot.step,
            (shot.loss, loss_on(shot.model, *held_out)) if loss_on else (shot.loss,),
            shot is last,
            shot.stages,
            rows=shot.rows,
            before=shot.before and fit.with_model(shot.before),
        )
        for shot in snapshots
    ]
    if threshold is not None and (total := _MISTAKE_CURVES.get(told.loss_name)):
        wrong = each(frames, lambda frame: total(frame.fit.mistakes(fit.dataset.train, threshold)))
        frames = [replace(f, heights=(float(one),)) for f, one in zip(frames, wrong, strict=True)]
    curves = ("training", "test") if loss_on else (told.loss_name,)
    return Animation(told.step_name, fit.loss_name(told.loss_name), curves, frames)


def variable_settings(recipe: Recipe, dataset: Dataset) -> dict[str, Slider]:
    """The model's numeric settings that apply to this experiment."""
    return {
        control.key: control
        for control in controls_on(recipe, dataset).values()
        if isinstance(control, Slider)
        and control.applies(recipe.settings)
        and recipe.offers(control.key)
        and control.name != "random_state"
        and not recipe.leaves_idle(control)
        and not (dataset.is_text and control.key.startswith("prep."))
    }


def values_to_try(control: Slider, dataset: Dataset, count: int) -> list[Any]:
    """About `count` of the slider's values, from end to end, without the automatic one."""
    stops = [stop for stop in control.stops() if not isinstance(stop, str)]
    if control.at_most_rows:
        stops = [stop for stop in stops if stop <= len(dataset.train)]
    # Among whole numbers, the small ones differ the most.
    spacing = np.geomspace if control.integer and not control.log else np.linspace
    places = range(len(stops)) if len(stops) <= count else spacing(1, len(stops), count).round() - 1
    return [stops[int(place)] for place in sorted(set(places))]


def varied_setting_animation(recipe: Recipe, dataset: Dataset, control: Slider) -> Animation:
    current = recipe[control.key]
    wanted = {current, *values_to_try(control, dataset, VARIED_FRAMES)}
    values = [stop for stop in control.stops(current) if stop in wanted]
    task = dataset.task
    metric = None if task == "cluster" else Scoring.of(recipe, dataset).metric
    height = metric.title if metric else "Silhouette"
    supervised = ("train", "test") if len(dataset.test) else ("train",)
    keys = ("silhouette",) if task == "cluster" else supervised
    names = tuple({"train": "training", "test": "test"}.get(key, key) for key in keys)

    def frame(at: int, fit: Fit) -> Frame:
        value = values[at]
        scores = headline_scores(recipe, fit)
        heights = tuple(scores[key] for key in keys)
        label = control.specials.get(value) or show(value)
        told = ", ".join(
            f"{name} {_score(metric, h)}" for name, h in zip(names, heights, strict=True)
        )
        caveat = "" if getattr(fit.model, "converged_", True) else " Not converged."
        caption = f"{control.label} = {label}: {told}.{caveat}"
        return Frame(fit, caption, label, heights, value == current, setting=control.write(value))

    changes = [{control.key: value} for value in values]
    can_share = not recipe.entry.changes_points  # A reduced model keeps the whole one's weights.
    fits = dict(on_each_fold(recipe, changes, [dataset], lambda fit: fit, can_share))
    # A value may be past a limit, such as the number of polynomial terms.
    fitted = [(at, found[0]) for at in sorted(fits) if isinstance(found := fits[at], list)]
    frames = each(fitted, lambda pair: frame(*pair))
    return Animation(control.label, height, names, frames, varies_a_setting=True)


def _score(metric: Metric | None, value: float) -> str:
    if metric is None:
        return show(value, 3)
    is_share = metric.style == "percent" and not math.isnan(value)
    return f"{metric.name} {f'{value:.1%}' if is_share else show(value, 3)}"
