"""The Play panel: an animation of the training, or of one setting being varied."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from playground_core.explanation.trace import has_trace
from playground_core.lab.catalogue.data.source import HOMEWORK_ROWS
from playground_core.lab.experiment.evaluate.animation import (
    Animation,
    Frame,
    step_text,
    training_animation,
    variable_settings,
    varied_setting_animation,
)
from playground_core.lab.experiment.evaluate.scores import each
from playground_core.lab.experiment.fit.scene import positions
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import Spec, axis, categories, upright
from playground_core.lab.figures.diagrams import charts
from playground_core.lab.figures.main_plot import layers, plot
from playground_core.lab.figures.main_plot.overlays import View
from playground_core.lab.figures.main_plot.points import rings
from playground_core.lab.figures.palette import MUTED
from playground_core.lab.views import hiding, plot_kinds
from playground_core.lab.views.blocks import Block, Blocks, Chart, Player, form
from playground_core.lab.views.context import FitContext
from playground_core.lab.views.hiding import AnswerKind
from playground_core.lab.views.panels.model.linear import contours
from playground_core.lab.views.panels.play import steps
from playground_core.lab.views.panels.play.insets import (
    CURVE_HEIGHT,
    INSETS,
    WHERE_IN_THE_RUN,
    patch,
)
from playground_core.resources import progress
from playground_core.validation.checks import Floats
from playground_core.validation.refusal import Refusal

MAX_BYTES = 1_900_000
TRAINING = "training"
_GRID = 150
_AT_A_MOVED_THRESHOLD = (
    "The plot and any curve of mistakes use your threshold. The training itself, which the "
    "captions and the calculation describe, does not."
)


class PackedAnimation(NamedTuple):
    """The frames for the player, and the blocks that they move."""

    frames: list[Spec]
    pictures: list[Block]
    below_calculation: list[Block]


def panel(context: FitContext) -> Blocks:
    is_animated = has_trace(type(context.fit.model))
    options = {TRAINING: "The training, step by step"} if is_animated else {}
    if not hiding.hides(context, AnswerKind.BEST_SETTING):
        sliders = variable_settings(context.recipe, context.dataset)
        options |= {key: f"Vary {slider.label}" for key, slider in sliders.items()}
    if context.state.has_plain_charts:
        problem = "Animations need the playground's own chart, which could not be loaded."
        yield text.notice(problem, "info")
    if not options or context.plane is None or context.state.has_plain_charts:
        yield (
            steps.of_step(context, *steps.step_menu(context))
            if is_animated
            else steps.of_fit(context)
        )
        return
    key, field = context.menu("view.film", "Animation", "What to watch.", options)
    yield form(field)
    frames, pictures, below_calculation = packed_animation(context, key)
    yield (resting := player(context, frames))
    frame, calculation = frames[resting.at], []
    if not is_animated:
        calculation = [steps.of_fit(context, None if frame["fitted"] else {key: frame["step"]})]
    elif key == TRAINING:
        calculation = [steps.of_step(context, frame["step"])]
    notes = [text.note("← and → step, and Space plays.")]
    if key == TRAINING and context.threshold is not None:
        notes.append(text.note(_AT_A_MOVED_THRESHOLD))
    # On an exercise, the calculation is what the student came for.
    is_exercise = context.dataset.source.own and len(context.dataset) <= HOMEWORK_ROWS
    shown = [*pictures, text.stack(*notes)]
    yield from [*calculation, *shown] if is_exercise else [*shown, *calculation]
    yield from below_calculation


def player(context: FitContext, frames: list[Spec]) -> Player:
    """The player, stopped at the step that the link names, or else at the fitted model."""
    step = context.recipe[steps.STEP]
    step = steps.first_step(context) if step == steps.FIRST else step
    named = [at for at, frame in enumerate(frames) if frame["step"] == step]
    fitted = [at for at, frame in enumerate(frames) if frame["fitted"]]
    return Player(frames, (named or fitted or [0])[-1])


def packed_animation(context: FitContext, key: str) -> PackedAnimation:
    """The cached animation of the training, or of varying the setting `key`."""

    def build() -> PackedAnimation:
        with progress.part(0, 2):
            animation = (
                training_animation(context.fit, context.threshold)
                if key == TRAINING
                else varied_setting_animation(
                    context.recipe,
                    context.dataset,
                    variable_settings(context.recipe, context.dataset)[key],
                )
            )
        with progress.part(1, 2):
            return pack(context, animation)

    # A class link decides whether the contours in the animation take a click.
    view = (
        context.plane_key,
        context.score_key,
        contours.takes_start(context),
        plot_kinds.key(context, context.dataset),
    )
    return context.cached_with_progress("Making the animation", build, key, view)


def pack(context: FitContext, animation: Animation) -> PackedAnimation:
    """The animation as the browser needs it. Frames are dropped until it is small enough."""
    if not animation.frames:
        raise Refusal("No value of this setting can be fitted on this data.")
    steps = [
        at if animation.varies_a_setting else frame.step
        for at, frame in enumerate(animation.frames)
    ]
    heights = np.array([frame.heights for frame in animation.frames])
    insets = list(
        filter(None, (INSETS[id](context, animation) for id in context.fit.entry.picture.insets))
    )

    def packed(at: int) -> Spec:
        frame, moves = animation.frames[at], [inset.moves(at) for inset in insets]
        now = [charts.current_mark(steps[at], height, "") for height in heights[at]]
        changes = {
            "main": _main(context, frame, [mark for move in moves for mark in move.marks]),
            "animation-curve": patch(over=now),
        }
        return {
            "step": frame.setting if animation.varies_a_setting else step_text(frame.step),
            "caption": frame.caption,
            "fitted": frame.is_the_fit,
            "stages": frame.stages,
            "charts": changes | {id: one for move in moves for id, one in move.charts.items()},
        } | {kind: one for move in moves for kind, one in move.drawings.items()}

    frames = each(range(len(animation.frames)), packed)
    while len(json.dumps(frames)) > MAX_BYTES and len(frames) > 3:
        last = len(frames) - 1
        frames = [
            frame for at, frame in enumerate(frames) if at % 2 == 0 or at == last or frame["fitted"]
        ]
    room = min((inset.curve_height for inset in insets), default=CURVE_HEIGHT)
    pictures = [
        *(block for inset in insets for block in inset.above_curve),
        Chart(
            "animation-curve", _curve(context, animation, steps, heights), WHERE_IN_THE_RUN, room
        ),
        *(block for inset in insets for block in inset.below_curve),
    ]
    return PackedAnimation(
        frames, pictures, [block for inset in insets for block in inset.below_calculation]
    )


def _curve(context: FitContext, animation: Animation, steps: list[Any], heights: Floats) -> Spec:
    varies_a_setting = animation.varies_a_setting
    across = axis(
        animation.step_name,
        **(categories([frame.step for frame in animation.frames], 6) if varies_a_setting else {}),
    )
    if not varies_a_setting:
        up = charts.loss_axis(animation.height_name, heights) | charts.whole_ticks(heights)
        across |= charts.whole_ticks(steps)
    elif context.dataset.task == "cluster":
        up = axis(animation.height_name)
    else:
        up = charts.score_axis(context.scoring.metric, heights)
    fitted = [step for step, frame in zip(steps, animation.frames, strict=True) if frame.is_the_fit]
    shapes = [upright(at) for at in fitted if varies_a_setting]
    return charts.curves(steps, animation.series, across, up, shapes=shapes)


def _main(context: FitContext, frame: Frame, marks: Sequence[Spec]) -> Spec:
    fit, scene = frame.fit, context.scene
    if rows := plot_kinds.row_plot(context, fit, context.recipe.threshold):
        return patch(replaces=["model", "points"], under=list(map(_without_hover, rows.traces)))
    layer = layers.model_layer(
        fit, scene, View(context.recipe.threshold), layers.surface(fit, scene, _GRID)
    )
    over = [*marks, *layer.over]
    if fit.entry.changes_points:
        under = [*layer.under, *map(_without_hover, plot.own_points(scene, fit))]
        return patch(replaces=["model", "points"], images=layer.images, under=under, over=over)
    earlier_boundary, ringed = _correction(context, frame)
    under = [*earlier_boundary, *layer.under]
    return patch(replaces=["model"], images=layer.images, under=under, over=[*over, *ringed])


def _without_hover(trace: Spec) -> Spec:
    """A lighter trace, for a frame."""
    kept = {
        key: value for key, value in trace.items() if key not in ("customdata", "hovertemplate")
    }
    return kept | {"hoverinfo": "skip"}


def _correction(context: FitContext, frame: Frame) -> tuple[list[Spec], list[Spec]]:
    """The decision boundary before a step, and rings round the rows that caused the step."""
    if frame.before is None:
        return [], []
    fit, scene, dataset = frame.before, context.scene, context.dataset
    edge = layers.outline(fit, scene, context.recipe.threshold, _GRID // 2)
    was = edge | {"line": {"color": MUTED, "width": 1.8, "dash": "dot"}}
    ring = rings(dataset, positions(dataset, fit), dataset.train[list(frame.rows)], width=3)
    return [was], [ring]
