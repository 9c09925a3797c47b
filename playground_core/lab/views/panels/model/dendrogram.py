"""The dendrogram, with a cut that can be dragged, and the calculation of any merge."""

from playground_core.cluster.explain.hierarchy import group_name, tied_merges
from playground_core.explanation.phrases import listed
from playground_core.explanation.training_steps import explain_steps
from playground_core.formatting import show
from playground_core.lab.catalogue.controls import Slider
from playground_core.lab.catalogue.models.hierarchy import CUT, HEIGHT
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import Spec, numbers
from playground_core.lab.figures.main_plot import dendrogram
from playground_core.lab.views.blocks import PAUSE, Blocks, Chart, explanation_steps, form
from playground_core.lab.views.context import FitContext
from playground_core.validation.checks import Floats
from playground_core.validation.refusal import Refusal

_MAX_LISTED = 12
_MERGE = "view.node"


def _chooser(context: FitContext) -> Slider:
    count = max(len(context.fit.model.distances_), 1)
    hint = "Marks this merge on the plot, and shows its calculation."
    return Slider(_MERGE, "Merge", hint, low=1, high=count, integer=True, before=(None, "none"))


def _can_cut(context: FitContext) -> bool:
    return context.recipe.offers(HEIGHT.key)


def marks(context: FitContext, places: Floats) -> list[Spec]:
    number = context.chosen(_chooser(context))
    has_merges = len(context.fit.model.distances_) > 0
    return dendrogram.merge_marks(context.fit, places, number - 1) if number and has_merges else []


def panel(context: FitContext) -> Blocks:
    fit, model = context.fit, context.fit.model
    if not len(model.distances_):
        raise Refusal("One row has nothing to merge with. Add more.")
    number, field = context.option(_chooser(context))
    clusters = text.count(model.n_clusters_, "cluster")
    verdict = f"A cut at a height of {show(dendrogram.cut_height(model))} leaves {clusters}."
    yield Chart("dendrogram", _chart(context, number), verdict, 300, "cut")
    is_live = not context.state.has_plain_charts
    lowest = f"Only the top {dendrogram.MAX_MERGES} merges are drawn."
    yield text.paragraph(verdict)
    yield text.note(
        "Drag the dashed line to move the cut." if is_live and _can_cut(context) else "",
        "Click a merge to see its calculation." if is_live else "",
        lowest if len(model.distances_) > dendrogram.MAX_MERGES else "",
    )
    yield form(field)
    yield from _merges(context, number)
    if number:
        yield PAUSE
        merges = explain_steps(model, fit.X_train, None, fit.names)
        yield from explanation_steps(
            context.cached("merge", lambda: merges.at(number), number).steps
        )


def _chart(context: FitContext, number: int | None) -> Spec:
    model, tree = context.fit.model, context.fit.model.dendrogram_
    lit = [dendrogram.lit_merge(model, number - 1)] if number else []
    chart = dendrogram.dendrogram_figure(context.fit, [*dendrogram.cut_marks(model), *lit])
    merges = dendrogram.drawn_merges(tree)
    places = dendrogram.node_places(tree)[merges + tree.n_rows]
    chart["layout"]["meta"] = {
        "cut": _can_cut(context) and {"key": HEIGHT.key, "with": {CUT.key: "height"}},
        "picks": {"key": _MERGE, "places": numbers(places), "values": numbers(merges + 1)},
    }
    return chart


def _merges(context: FitContext, number: int | None) -> Blocks:
    """A table of all the merges or, if there are many, those around the chosen one or the cut."""
    model, names = context.fit.model, context.fit.names
    tree, made = model.dendrogram_, model.n_leaves_ - model.n_clusters_
    count = len(tree.heights)
    size = count if count <= _MAX_LISTED else 6
    start = min(max((number or made) - size // 2, 0), count - size)
    shown = range(start, start + size)
    columns = {
        "merge": [at + 1 for at in shown],
        "joins": [
            " + ".join(group_name(tree.rows_of(node), names) for node in tree.children[at])
            for at in shown
        ],
        "height": [float(tree.heights[at]) for at in shown],
        "cut": ["below" if at < made else "above" for at in shown],
    }
    yield text.table(columns, marked=[number - 1 - start] if number else [], is_part=size < count)
    is_tied = context.cached("ties", lambda: tied_merges(model, context.fit.X_train))
    if tied := [at + 1 for at in shown if is_tied[at]]:
        yield text.note(
            f"A tie was broken at merge {listed(tied)}: another pair was as close, and the pair "
            "with the earliest rows went first. Another order can give another tree."
        )
