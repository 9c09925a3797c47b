"""The training, or a sweep over one setting, as a film that plays in the browser."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np

from playground_core import training
from playground_core.lab.catalogue.controls import Choice
from playground_core.lab.experiment.film import (
    Film,
    Frame,
    step_text,
    sweep_film,
    sweepable,
    training_film,
)
from playground_core.lab.experiment.scene import positions
from playground_core.lab.experiment.scores import each
from playground_core.lab.figures import charts, dendrogram, layers, losses, plot, text
from playground_core.lab.figures.basics import Spec, axis, categories, joined, line, upright
from playground_core.lab.figures.overlays import View
from playground_core.lab.figures.palette import INK, MUTED
from playground_core.lab.figures.points import rings
from playground_core.lab.views import withheld
from playground_core.lab.views.blocks import (
    Blocks,
    Chart,
    Player,
    form,
)
from playground_core.lab.views.context import FitContext
from playground_core.lab.views.panels import contours, network, sums
from playground_core.refusal import Refusal
from playground_core.replay import has_steps

MOST_BYTES = 1_900_000
TRAINING = "training"
_GRID = 150
_HEIGHTS = {"film-curve": 160, "film-bowl": 270, "film-tree": 240}


def panel(context: FitContext) -> Blocks:
    is_filmed = has_steps(type(context.fit.model))
    options = {TRAINING: "The training, step by step"} if is_filmed else {}
    if not withheld.hides(context, withheld.SWEEPS):
        sliders = sweepable(context.recipe, context.dataset)
        options |= {key: f"A sweep over {slider.label}" for key, slider in sliders.items()}
    if context.state.has_plain_charts:
        problem = "Films need the playground's own chart, which could not be loaded."
        yield text.stack(text.notice(problem, "info"))
    if not options or context.plane is None or context.state.has_plain_charts:
        yield sums.of_step(context, *sums.step_menu(context)) if is_filmed else sums.of_fit(context)
        return
    key, field = context.option(
        Choice("view.film", "Film", "What to watch.", next(iter(options)), options=options),
        kind="select",
    )
    yield form(field)
    frames, side_charts = packed_film(context, key)
    yield (resting := player(context, frames))
    has_units = context.fit.entry.has_units
    for name, chart in side_charts.items():
        yield Chart(
            name,
            chart,
            "Where the frame lies in the whole run.",
            _HEIGHTS[name] if len(side_charts) > 1 else 185 if has_units else 280,
        )
    if has_units:
        yield network.drawing(context)
        remark = network.penalty_remark(context) * (key == TRAINING)
        yield text.stack(network.legend(context, remark))
    yield text.stack(
        text.note("Every frame is a real state of the model. ← and → step, and Space plays.")
    )
    frame = frames[resting.at]
    if not is_filmed:
        yield sums.of_fit(context, None if frame["fitted"] else {key: frame["step"]})
    elif key == TRAINING:
        yield sums.of_step(context, frame["step"])
        yield from _two_losses(context)


def player(context: FitContext, frames: list[Spec]) -> Player:
    """It rests on the link's step, or else on the fit."""
    named = [at for at, frame in enumerate(frames) if frame["step"] == context.recipe[sums.STEP]]
    fitted = [at for at, frame in enumerate(frames) if frame["fitted"]]
    return Player(frames, (named or fitted or [0])[-1])


def _minimises_cross_entropy(context: FitContext) -> bool:
    return context.fit.entry.has_loss_curve and context.fit.entry.gives_probabilities


def _two_losses(context: FitContext) -> Blocks:
    if not _minimises_cross_entropy(context):
        return
    yield text.stack(text.title("Why cross-entropy, and not squared error?"))
    summary = "Cross-entropy and squared error, against the probability of a row's own class."
    yield Chart("two-losses", losses.two_losses(), summary)
    yield text.stack(
        text.note(
            "The marks are training rows in this frame. For a row that the model gets confidently "
            "wrong, squared error levels off at 1, and its pull on the weights fades. "
            "Cross-entropy keeps rising, so that row pulls hardest."
        )
    )


def packed_film(context: FitContext, key: str) -> tuple[list[Spec], dict[str, Spec]]:
    """`pack` of the training, or of a sweep over the setting `key`."""

    def build() -> tuple[list[Spec], dict[str, Spec]]:
        with training.part(0, 2):
            film = (
                training_film(context.fit)
                if key == TRAINING
                else sweep_film(
                    context.recipe, context.dataset, sweepable(context.recipe, context.dataset)[key]
                )
            )
        with training.part(1, 2):
            return pack(context, film, is_sweep=key != TRAINING)

    plane = context.scene.window, context.scene.held.tobytes(), context.score_key
    return context.slow("Making the film", build, key, plane)


def pack(context: FitContext, film: Film, is_sweep: bool) -> tuple[list[Spec], dict[str, Spec]]:
    """The frames for the player, thinned until they fit, and the charts that they move on."""
    if not film.frames:
        raise Refusal("No value of this setting can be fitted on this data.")
    steps = list(range(len(film.frames))) if is_sweep else [frame.step for frame in film.frames]
    heights = np.array([frame.heights for frame in film.frames])
    side_charts = {"film-curve": _curve(context, film, steps, heights, is_sweep)}
    path = None
    # A sweep moves the cut, and the training grows the tree: either way it is the one tree.
    if has_tree := context.fit.entry.grouping == "hierarchy":
        side_charts = {"film-tree": dendrogram.dendrogram_figure(context.fit), **side_charts}
    if not is_sweep and context.fit.entry.has_loss_curve and context.fit.entry.is_straight:
        models = [frame.fit.model for frame in film.frames]
        shown = contours.first_two(context.fit)
        bowl, path = contours.bowl(context.fit, *shown, models)
        side_charts["film-bowl"] = contours.startable(context, bowl, *shown)

    draw_network = network.drawer(context) if context.fit.entry.has_units else None

    def packed(index: int) -> Spec:
        mark = charts.current_mark([], [], "") | {"x": [steps[index]] * heights.shape[1]}
        changes = {
            "main": _main(
                context,
                film.frames[: index + 1] if not is_sweep else film.frames[index : index + 1],
            ),
            "film-curve": _patch(over=[charts.exact(mark, mark["x"], heights[index])]),
        }
        if path is not None:
            changes["film-bowl"] = _patch(
                over=[
                    contours.trail(path[: index + 1]),
                    *[charts.current_mark(path[index, 0], path[index, 1], "")]
                    * bool(np.isfinite(path[index, 0])),
                ]
            )
        frame = film.frames[index]
        if has_tree:
            model = frame.fit.model
            over = dendrogram.cut_marks(model) if is_sweep else dendrogram.latest_merge(model)
            changes["film-tree"] = _patch(
                replaces=["model"], under=dendrogram.model_traces(model), over=over
            )
            if not is_sweep and frame.step:
                changes["main"]["over"] += dendrogram.merge_marks(frame.fit, frame.step - 1)
        if not is_sweep and _minimises_cross_entropy(context):
            changes["two-losses"] = _patch(over=losses.row_marks(frame.fit))
        return {
            "step": frame.setting if is_sweep else step_text(frame.step),
            "caption": frame.caption,
            "fitted": frame.is_the_fit,
            "stages": frame.stages,
            "charts": changes,
        } | ({"network": draw_network(frame.fit)} if draw_network else {})

    frames = each(range(len(film.frames)), packed)
    while len(json.dumps(frames)) > MOST_BYTES and len(frames) > 3:
        last = len(frames) - 1
        frames = [
            frame for at, frame in enumerate(frames) if at % 2 == 0 or at == last or frame["fitted"]
        ]
    return frames, side_charts


def _curve(
    context: FitContext, film: Film, steps: list[Any], heights: np.ndarray, is_sweep: bool
) -> Spec:
    across = axis(
        film.step_name, **(categories([frame.step for frame in film.frames], 6) if is_sweep else {})
    )
    if not is_sweep:
        up = charts.loss_axis(film.height_name, heights) | charts.whole_ticks(heights)
        across |= charts.whole_ticks(steps)
    elif context.dataset.task == "cluster":
        up = axis(film.height_name)
    else:
        up = charts.score_axis(context.scoring.measure, heights)
    series = dict(reversed(list(zip(film.curve_names, heights.T, strict=True))))
    fitted = [step for step, frame in zip(steps, film.frames, strict=True) if frame.is_the_fit]
    chart = charts.curves(
        steps, series, across, up, shapes=[upright(at) for at in fitted if is_sweep]
    )
    chart["data"] = [
        charts.exact(trace, steps, values)
        for trace, values in zip(chart["data"], series.values(), strict=True)
    ]
    return chart


def _patch(**parts: Any) -> Spec:
    return {"replaces": [], "under": [], "over": []} | parts


def _main(context: FitContext, so_far: Sequence[Frame]) -> Spec:
    fit, scene = so_far[-1].fit, context.scene
    layer = layers.model_layer(
        fit, scene, View(context.recipe.threshold), layers.surface(fit, scene, _GRID)
    )
    if not fit.entry.changes_points:
        under, over = _correction(context, so_far[-1])
        under, over = [*under, *layer.under], [*layer.over, *over]
        return _patch(replaces=["model"], images=layer.images, under=under, over=over)
    dots = [
        {key: value for key, value in trace.items() if key not in ("customdata", "hovertemplate")}
        | {"hoverinfo": "skip"}
        for trace in plot.own_points(scene, fit)
    ]
    return _patch(
        replaces=["model", "points"],
        images=layer.images,
        under=[*layer.under, *dots],
        over=[*_trails(context, so_far), *layer.over],
    )


def _correction(context: FitContext, frame: Frame) -> tuple[list[Spec], list[Spec]]:
    """The boundary before a step that some rows brought about, and a ring round those."""
    if frame.before is None:
        return [], []
    fit, scene, dataset = frame.before, context.scene, context.dataset
    view = View(context.recipe.threshold, plain=True)
    edge = layers.model_layer(fit, scene, view, layers.surface(fit, scene, _GRID // 2)).under[-1]
    was = edge | {"line": {"color": MUTED, "width": 1.8, "dash": "dot"}}
    ring = rings(dataset, positions(dataset, fit), dataset.train[list(frame.rows)], width=3)
    return [was], [ring]


def _trails(context: FitContext, so_far: Sequence[Frame]) -> list[Spec]:
    """Where each centroid has been."""
    if context.fit.entry.grouping != "centroids":
        return []
    places = [
        context.scene.to_plot(frame.fit, frame.fit.model.cluster_centers_) for frame in so_far
    ]
    if places[0] is None:
        return []
    return [
        line(
            *joined(np.array(places).swapaxes(0, 1)),
            INK,
            1.5,
            mode="lines+markers",
            marker={"size": 5, "color": INK},
        )
    ]
