"""The kernel trick as a picture: an extra axis makes the classes linearly separable."""

import numpy as np

from playground_core import svm
from playground_core.formatting import show
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import Spec, axis, figure, line, markers, xy
from playground_core.lab.figures.diagrams import charts
from playground_core.lab.figures.main_plot.points import plotted_rows
from playground_core.lab.figures.palette import INK, MUTED, style
from playground_core.lab.views import forms
from playground_core.lab.views.blocks import Blocks, Chart, form
from playground_core.lab.views.context import FitContext
from playground_core.validation.checks import Array, Floats

_C = 10
# On a line a narrow class lifts only a little above its neighbours, and needs a harder margin.
_C_ON_A_LINE = 100


def panel(context: FitContext) -> Blocks:
    dataset = context.dataset
    example = "doses" if dataset.is_on_a_line else "circles"
    button = forms.setter(f"Show it on {example}", {"data": example})
    offer = forms.row(button if dataset.source.id != example else None)
    if len(context.fit.labels) != 2 or not dataset.is_numeric or np.isnan(dataset.values).any():
        yield text.paragraph("This picture needs two classes and numeric columns.")
        yield form(offer)
        return
    rows = np.intersect1d(plotted_rows(dataset), dataset.train)
    flat, y = dataset.values[rows][:, dataset.axes], dataset.y[rows]
    centre, sd = flat.mean(axis=0), np.where(np.ptp(flat, axis=0) > 0, flat.std(axis=0), 1)
    z = (flat - centre) / sd
    lifted = np.column_stack([z, (z**2).sum(axis=1)])
    C = _C_ON_A_LINE if dataset.is_on_a_line else _C
    before, after = context.cache.get(
        "lift", dataset, lambda: [svm.SVC(C, kernel="linear").fit(X, y) for X in (z, lifted)]
    )
    shares = text.percent(before.score(z, y)), text.percent(after.score(lifted, y))
    if dataset.is_on_a_line:
        chart, lift = _parabola(context, flat[:, 0], y, after, centre[0], sd[0])
        verdict = (
            "On the line a linear SVM makes one cut, and gets {} of the training rows right. Lift "
            f"each x to (x, {lift}), and a straight line, which can cut the parabola twice, "
            "gets {}."
        )
    else:
        chart = _bowl(context, np.column_stack([flat, lifted[:, 2]]), y, after, centre, sd)
        verdict = (
            "On the flat plot a linear SVM gets {} of the training rows right. Lift each row by "
            "its squared distance from the centre, and a flat plane gets {}."
        )
    verdict = verdict.format(*shares)
    yield Chart("lift", chart, verdict, 360)
    yield text.paragraph(verdict)
    yield text.note(
        "A kernel makes a lift like this one without ever computing the new axis. Both "
        f"fits here use C = {C} on z-scores."
        + (" Drag to turn it." if not dataset.is_on_a_line else "")
    )
    yield form(offer)


def _parabola(
    context: FitContext, xs: Floats, y: Array, cut: svm.SVC, mean: float, sd: float
) -> tuple[Spec, str]:
    """The chart, and the name of its new axis."""
    labels, span = context.fit.labels, np.ptp(xs) or 1
    # Far from 0 the parabola would look straight. Moving its vertex changes no prediction.
    foot = 0.0 if abs(mean) < 0.75 * span else float(round(mean, 1 - int(np.floor(np.log10(span)))))
    name = f"(x {'−' if foot > 0 else '+'} {show(abs(foot), 12)})²" if foot else "x²"
    along = np.linspace(xs.min() - 0.08 * span, xs.max() + 0.08 * span, 81)
    heights = (along - foot) ** 2
    traces = [line(along, heights, MUTED, 1, "dot")]
    (a, c), d = cut.coef_[0], cut.intercept_[0]
    if abs(c) > 1e-9:
        # On the cut, z² = −(a·z + d) / c; and (x − foot)² differs from sd²·z² by a straight line.
        z = (along - mean) / sd
        on_cut = heights + sd**2 * (-(a * z + d) / c - z**2)
        traces.append(line(along[[0, -1]], on_cut[[0, -1]], INK, 2, name="cut", legendrank=1200))
    for label, code in zip(labels, context.dataset.colours(labels), strict=True):
        points = np.column_stack([xs, (xs - foot) ** 2])[y == label]
        traces.append(markers(*xy(points), *style(code)[:2], 9, str(label)))
    room = 0.08 * np.ptp(heights)
    up = axis(name, range=[heights.min() - room, heights.max() + room])
    title = context.scene.columns[0].title
    return figure(traces, axis(title if title == "x" else f"x: {title}"), up), name


def _bowl(
    context: FitContext, points: Floats, y: Array, plane: svm.SVC, centre: Floats, sd: Floats
) -> Spec:
    labels = context.fit.labels
    traces = [
        charts.markers_3d(points[y == label], *style(code)[:2], str(label))
        for label, code in zip(labels, context.dataset.colours(labels), strict=True)
    ]
    (a, b, c), d = plane.coef_[0], plane.intercept_[0]
    if abs(c) > 1e-9:
        edges = np.linspace(points[:, :2].min(axis=0), points[:, :2].max(axis=0), 12)
        us, vs = ((edges - centre) / sd).T
        traces.append(charts.sheet(edges[:, 0], edges[:, 1], -(a * us + b * vs[:, None] + d) / c))
    titles = [*(column.name for column in context.scene.columns), "distance²"]
    return charts.space(traces, titles, "lift", zaxis={"range": [0, points[:, 2].max() or 1]})
