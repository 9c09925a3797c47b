"""Panels for a clustering: choosing k or ε, and each row's silhouette."""

from typing import Any

import numpy as np

from playground_core import cluster
from playground_core.explanation.phrases import sentences
from playground_core.formatting import show
from playground_core.lab.catalogue.controls import AUTO, Slider, compact
from playground_core.lab.catalogue.models.hierarchy import CUT
from playground_core.lab.experiment.evaluate.scores import silhouettes
from playground_core.lab.experiment.evaluate.silhouette import SAMPLED_ROWS, sampled_silhouette
from playground_core.lab.experiment.fit.fitting import fit_model
from playground_core.lab.experiment.fit.starts import CENTRES, LABELS, UNPLOTTED
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import Spec, axis, figure, line, numbers, upright
from playground_core.lab.figures.diagrams import charts
from playground_core.lab.figures.palette import INK, style
from playground_core.lab.views import forms, hiding
from playground_core.lab.views.blocks import Blocks, Chart, form
from playground_core.lab.views.context import FitContext
from playground_core.lab.views.slow_work import unfinished
from playground_core.lab.views.verdicts import AT_EDGE
from playground_core.numerics.noise import first_least
from playground_core.validation.refusal import Refusal

_K = "model.n_clusters"
_MAX_K = 10


def _for_each_k(
    context: FitContext, key: str, metric: Any, name: str
) -> tuple[np.ndarray, np.ndarray]:
    """Each k up to 10, or up to the current one, and `metric` of the fit at that k.

    Meanwhile the metric's first part is drawn, if it is given a `name`.
    """
    distinct = len(np.unique(context.fit.X_train, axis=0))
    ks = list(range(1, min(max(_MAX_K, context.recipe[key]), distinct) + 1))
    # A start that was given by hand belongs to one k only.
    is_given = context.recipe.uses(CENTRES) or context.recipe.uses(LABELS)
    automatic = {"model.init": "k-means++"} if is_given else {}

    def at(k: int) -> Any:
        return metric(fit_model(context.recipe.changed({key: k, **automatic}), context.dataset))

    def so_far(found: list[Any]) -> Blocks:
        across = axis("Clusters k", range=[0.5, len(ks) + 0.5])
        series = {name: [np.ravel(one)[0] for one in found]}
        chart = charts.curves(ks[: len(found)], series, across, axis(name))
        yield unfinished(name.lower(), chart, 200)

    ignoring = key, CENTRES, UNPLOTTED, LABELS
    found = context.each_with_progress(
        "Trying every k", ks, at, ignoring=ignoring, preview=so_far if name else None
    )
    return np.array(ks), np.array(found)


def _over_k(
    context: FitContext, ks: np.ndarray, values: Any, name: str, best: int | None, height: int
) -> Blocks:
    marks = [] if best is None else [charts.best_mark(best, values[best - 1], f"best: k = {best}")]
    chart = charts.curves(
        ks,
        {name: values},
        axis("Clusters k", dtick=1 if len(ks) < 13 else 2),
        axis(name),
        *marks,
        shapes=[upright(now)] if (now := len(context.fit.labels)) <= ks[-1] else [],
    )
    chart["data"][0]["mode"] = "lines+markers"
    summary = f"{name} against k." + (f" The best is {best}." if best else "")
    yield Chart(name.lower(), chart, summary, height)


def _use(key: str, best: int | None, max_k: int, remark: str, *also: tuple[str, str]) -> Blocks:
    button = forms.setter(f"Use k = {best}", {key: str(best), **dict(also)}) if best else None
    yield form(forms.note(sentences(remark, AT_EDGE if best == max_k else "")), forms.row(button))


def _elbow(context: FitContext, name: str = "") -> tuple[np.ndarray, np.ndarray]:
    return _for_each_k(context, _K, lambda fit: (fit.model.inertia_, sampled_silhouette(fit)), name)


def _highest(ks: np.ndarray, scores: np.ndarray) -> int | None:
    return None if np.isnan(scores).all() else int(ks[first_least(-scores)])


def best_k_button(context: FitContext) -> Spec | None:
    """For k-means, the button for the k with the highest silhouette, unless that is in use."""
    if "elbow" not in context.fit.entry.picture.panels or hiding.hides_panel(context, "elbow"):
        return None
    ks, found = _elbow(context)
    if (best := _highest(ks, found[:, 1])) in (None, context.recipe[_K]):
        return None
    hint = "It has the highest silhouette. Choose k, under Model, shows the others."
    return forms.setter(f"Use k = {best}", {_K: str(best)}, help=hint)


def elbow_panel(context: FitContext) -> Blocks:
    ks, found = _elbow(context, "Inertia")
    yield from _over_k(context, ks, found[:, 0], "Inertia", None, 200)
    remark = "Inertia falls as k rises, so look for the elbow where it stops falling fast."
    yield from _by_silhouette(context, ks, found[:, 1], remark)


def cuts_panel(context: FitContext) -> Blocks:
    """Choose k for a dendrogram. Every k is a cut through one tree, so nothing is refitted."""
    fit = context.fit
    ks = np.arange(1, min(_MAX_K, len(context.dataset) - 1) + 1)
    if not len(ks):
        raise Refusal("One row can make only one cluster. Add more.")

    def at(k: int) -> float:
        return sampled_silhouette(fit.with_model(fit.model.recut(k)))

    cut = tuple(control.key for control in fit.entry.tuning.cut_by)
    found = np.array(context.each_with_progress("Trying every k", ks.tolist(), at, ignoring=cut))
    yield from _over_k(context, ks, fit.model.distances_[-ks], "Last merge made", None, 200)
    remark = (
        "The height of the merge that leaves k clusters falls as k rises, so look for where it "
        "stops falling fast."
    )
    by_count = [(CUT.key, "count")] if fit.model.n_clusters is None else []
    yield from _by_silhouette(context, ks, found, remark, *by_count)


def _by_silhouette(
    context: FitContext, ks: np.ndarray, scores: np.ndarray, remark: str, *also: tuple[str, str]
) -> Blocks:
    best = _highest(ks, scores)
    yield from _over_k(context, ks, scores, "Silhouette", best, 220)
    is_sampled = len(context.dataset) > SAMPLED_ROWS
    sampled = f" (here on {SAMPLED_ROWS:,} sampled rows)" if is_sampled else ""
    remark += f" The silhouette{sampled} is highest when clusters are tight and far apart."
    yield from _use(_K, best, ks[-1], remark, *also)


def bic_panel(context: FitContext) -> Blocks:
    key = "model.n_components"
    ks, found = _for_each_k(context, key, lambda fit: fit.model.bic(fit.X_train), "BIC")
    best = int(ks[first_least(found)])
    yield from _over_k(context, ks, found, "BIC", best, 290)
    yield from _use(
        key,
        best,
        ks[-1],
        "BIC weighs how well the mixture explains the rows against how many parameters it needs. "
        "Lower is better. On the plot, the ellipses lie one and two standard deviations from "
        "each mean.",
    )


def radius_panel(context: FitContext) -> Blocks:
    fit, model = context.fit, context.fit.model
    distances = context.cached_with_progress(
        "Measuring",
        lambda: cluster.k_distances(
            fit.X_train, min(model.min_samples, len(context.dataset)), model.metric
        ),
        ignoring=("model.eps",),
    )
    rows = np.unique(np.linspace(0, len(distances) - 1, 400).round().astype(int))
    level = line([1, len(distances)], [model.eps] * 2, INK, 1.5, "dot", f"ε = {show(model.eps)}")
    chart = charts.curves(
        rows + 1,
        {"distance": distances[rows]},
        axis("Rows, densest first"),
        axis("ε needed to be a core point", rangemode="tozero"),
        level,
    )
    verdict = (
        f"{len(model.core_sample_indices_):,} of {len(distances):,} rows are core points: those "
        "under the dotted line."
    )
    yield Chart("reach", chart, verdict, 290)
    yield text.paragraph(verdict)
    slider = context.own_controls(context.recipe, context.dataset)["model.eps"]
    assert isinstance(slider, Slider)
    is_moved = context.recipe[slider.key] != AUTO
    use = forms.setter(f"Use ε = {compact(slider.auto_value or 0)}", {slider.key: AUTO})
    yield form(
        forms.note(
            "The bend, where dense rows end and outliers begin, often gives an ε so small that a "
            "cluster breaks into pieces. The automatic ε lies near the bend, where the number of "
            "clusters changes least."
        ),
        forms.row(use if is_moved else None),
    )


def silhouette_panel(context: FitContext) -> Blocks:
    labels = context.fit.model.labels_
    values = context.cached("silhouettes", lambda: silhouettes(context.fit))
    if np.isnan(values).all():
        raise Refusal("A silhouette needs at least two clusters, and more rows than clusters.")
    traces: list[Spec] = []
    start, every = 0, len(values) // 500 + 1
    for label in np.unique(labels[labels >= 0]).tolist():
        own = np.sort(values[labels == label])[::-every]
        bars = {"type": "bar", "orientation": "h", "x": numbers(own, 3), "y0": start, "dy": 1}
        name = f"{style(label).glyph} {cluster.cluster_name(label)}"
        look = {"marker": {"color": style(label).colour, "line": {"width": 0}}, "hoverinfo": "x"}
        traces.append(bars | look | {"name": name, "showlegend": False})
        start += len(own) + max(1, len(values) // every // 40)
    ticks = {
        "tickvals": [trace["y0"] + (len(trace["x"]) - 1) / 2 for trace in traces],
        "ticktext": [trace["name"] for trace in traces],
    }
    mean = float(np.nanmean(values))
    up = axis("", autorange="reversed", showgrid=False, **ticks)
    across = axis("Silhouette", range=[min(np.nanmin(values), 0) - 0.05, 1])
    chart = figure(traces, across, up, bargap=0, barmode="overlay", shapes=[upright(mean)])
    summary = f"Each row's silhouette; the mean is {text.silhouette(mean)}."
    yield Chart("silhouettes", chart, summary, 400)
    yield text.note(
        f"Each row has a bar, and the dotted line is the mean, {text.silhouette(mean)}. A row "
        "near 1 is well inside its cluster. A row below 0 is nearer to another cluster. Click "
        "a point to see its calculation."
    )
