"""The extra pictures that move with an animation. A model's entry lists its own by id."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import numpy as np

from playground_core.ensembles.explain.members import how_to_read, members_of
from playground_core.lab.experiment.evaluate.animation import Animation
from playground_core.lab.experiment.fit.scene import positions
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import Spec, joined, line
from playground_core.lab.figures.diagrams import charts, losses
from playground_core.lab.figures.diagrams.tree_layout import drawing
from playground_core.lab.figures.main_plot import dendrogram
from playground_core.lab.figures.palette import INK
from playground_core.lab.views.blocks import Block, Chart, TreeDrawing
from playground_core.lab.views.context import FitContext
from playground_core.lab.views.panels.model import network
from playground_core.lab.views.panels.model.linear import contours
from playground_core.lab.views.panels.model.trees import members, tree

WHERE_IN_THE_RUN = "Where the frame lies in the whole run."
CURVE_HEIGHT = 280
_TREE_LEAVES, _MEMBER_LEAVES = 12, 8


@dataclass(frozen=True)
class Moves:
    """What one frame changes: charts by id, marks on the plot, and drawings by their kind."""

    charts: Mapping[str, Spec] = field(default_factory=dict)
    marks: Sequence[Spec] = ()
    drawings: Mapping[str, Spec] = field(default_factory=dict)


@dataclass(frozen=True)
class Inset:
    moves: Callable[[int], Moves]
    above_curve: Sequence[Block] = ()
    below_curve: Sequence[Block] = ()
    below_calculation: Sequence[Block] = ()
    # The room that it leaves for the curve.
    curve_height: int = CURVE_HEIGHT


def patch(**parts: Any) -> Spec:
    """A frame's change to one chart."""
    return {"replaces": [], "under": [], "over": []} | parts


def _bowl(context: FitContext, animation: Animation) -> Inset | None:
    """The descent, on the contours of its loss."""
    if animation.varies_a_setting:
        return None
    shown = contours.first_two(context.fit)
    bowl, path = contours.bowl(context.fit, *shown, [frame.fit.model for frame in animation.frames])

    def moves(at: int) -> Moves:
        here = (
            [charts.current_mark(path[at, 0], path[at, 1], "")] if np.isfinite(path[at, 0]) else []
        )
        return Moves({"animation-bowl": patch(over=[contours.trail(path[: at + 1]), *here])})

    chart = Chart(
        "animation-bowl", contours.startable(context, bowl, *shown), WHERE_IN_THE_RUN, 270
    )
    return Inset(moves, below_curve=[chart], curve_height=160)


def _dendrogram(context: FitContext, animation: Animation) -> Inset:
    """The dendrogram. Varying a setting moves its cut, and the training grows it."""

    def moves(at: int) -> Moves:
        frame = animation.frames[at]
        model, grows = frame.fit.model, not animation.varies_a_setting
        has_merged = grows and frame.step
        over = dendrogram.latest_merge(model) if grows else dendrogram.cut_marks(model)
        change = patch(replaces=["model"], under=dendrogram.model_traces(model), over=over)
        places = positions(frame.fit.dataset, frame.fit)
        marks = dendrogram.merge_marks(frame.fit, places, frame.step - 1) if has_merged else []
        return Moves({"animation-tree": change}, marks)

    chart = Chart(
        "animation-tree", dendrogram.dendrogram_figure(context.fit), WHERE_IN_THE_RUN, 240
    )
    return Inset(moves, above_curve=[chart], curve_height=160)


def _network(context: FitContext, animation: Animation) -> Inset:
    draw = network.drawer(context)
    legend = network.legend(
        context, "" if animation.varies_a_setting else network.penalty_remark(context)
    )
    return Inset(
        lambda at: Moves(drawings={"network": draw(animation.frames[at].fit)}),
        below_curve=[network.drawing(context), text.stack(legend)],
        curve_height=185,
    )


def _tree(context: FitContext, animation: Animation) -> Inset:
    """The tree as it grows and is pruned. The fitted tree's nodes have first claim on the room."""
    diagrams = [tree.diagram_of(frame.fit, context.threshold) for frame in animation.frames]
    fitted = tree.diagram_of(context.fit, context.threshold)
    layouts, (own, *boxes) = drawing([fitted, *diagrams], _TREE_LEAVES)
    frames: list[Spec] = [{"boxes": one} for one in boxes]
    for before, frame in pairwise(frames if not animation.varies_a_setting else ()):
        # The nodes that have gained or lost leaves make the path to this frame's split or cut.
        leaves = {box["place"]: box["leaves"] for box in before["boxes"]}
        changed = (b for b in frame["boxes"] if leaves.get(b["place"], b["leaves"]) != b["leaves"])
        frame["lit"] = [box["place"] for box in changed]
    block = TreeDrawing(layouts, {"boxes": own}, tree.legend(fitted), "The tree in this frame.")
    return Inset(lambda at: Moves(drawings={"tree": frames[at]}), [block], curve_height=160)


def _member(context: FitContext, animation: Animation) -> Inset | None:
    """The tree that each step adds. If it adds one for each class, the first of those."""
    if animation.varies_a_setting:
        return None
    fit, steps = context.fit, [frame.step for frame in animation.frames if frame.step]
    indices = [(step - 1) * len(members_of(fit.model)) // steps[-1] for step in steps]
    diagrams = [members.member_diagram(fit, index) for index in indices]
    layouts, boxes = drawing(diagrams, _MEMBER_LEAVES)
    frames = {0: {"boxes": [], "remark": "There is no tree yet."}} | {
        step: {"boxes": own, "remark": how_to_read(fit.model, index)}
        for step, index, own in zip(steps, indices, boxes, strict=True)
    }
    block = TreeDrawing(layouts, frames[steps[-1]], tree.legend(diagrams[0]), "The newest tree.")
    moves = [Moves(drawings={"tree": frames[frame.step]}) for frame in animation.frames]
    return Inset(lambda at: moves[at], [block], curve_height=160)


def _trails(context: FitContext, animation: Animation) -> Inset | None:
    """The path that each centroid has taken."""
    places = [context.scene.to_plot(f.fit, f.fit.model.cluster_centers_) for f in animation.frames]
    if animation.varies_a_setting or places[0] is None:
        return None
    paths = np.array(places).swapaxes(0, 1)
    look: Spec = {"mode": "lines+markers", "marker": {"size": 5, "color": INK}}
    return Inset(lambda at: Moves(marks=[line(*joined(paths[:, : at + 1]), INK, 1.5, **look)]))


def _two_losses(context: FitContext, animation: Animation) -> Inset | None:
    if animation.varies_a_setting or not context.fit.entry.gives_probabilities:
        return None
    summary = "Cross-entropy and squared error, against the probability of a row's own class."
    remark = text.note(
        "The marks are training rows in this frame. For a row that the model gets confidently "
        "wrong, squared error levels off at 1, and its gradient vanishes. Cross-entropy keeps "
        "rising, so that row has the largest gradient."
    )
    return Inset(
        lambda at: Moves({"two-losses": patch(over=losses.row_marks(animation.frames[at].fit))}),
        below_calculation=[
            text.stack(text.title("Why cross-entropy, and not squared error?")),
            Chart("two-losses", losses.two_losses(), summary),
            text.stack(remark),
        ],
    )


# Each gives None for an animation that it has nothing to add to.
INSETS: dict[str, Callable[[FitContext, Animation], Inset | None]] = {
    "bowl": _bowl,
    "dendrogram": _dendrogram,
    "member": _member,
    "network": _network,
    "trails": _trails,
    "tree": _tree,
    "two-losses": _two_losses,
}
