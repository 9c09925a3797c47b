"""The rows, as points: a colour and shape for each class, hollow if held out for testing."""

import numpy as np

from playground_core.cluster import cluster_name
from playground_core.lab.experiment.dataset.colours import palette_places
from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.lab.experiment.fit.scene import plotted_columns
from playground_core.lab.experiment.tables.table import Column
from playground_core.lab.figures.basics import CLEAR, Spec, markers, numbers, xy
from playground_core.lab.figures.palette import COLOURSCALE, INK, MUTED, PAPER, STAR, STYLES, style
from playground_core.lab.figures.text import plot_text
from playground_core.validation.checks import Array, Floats, Ints

MAX_POINTS = 2000
_MAX_KEYED_CLUSTERS = 8
# In pixels: the lightest row still shows, and the heaviest hides few others.
_WEIGHED_SIZES = 4, 48
_PLAIN = style(0).colour


def plotted_rows(dataset: Dataset) -> Ints:
    if len(dataset) <= MAX_POINTS:
        return np.arange(len(dataset))
    return np.sort(np.random.default_rng(0).permutation(len(dataset))[:MAX_POINTS])


def point_size(dataset: Dataset) -> float:
    return float(np.interp(len(dataset), [20, 300, MAX_POINTS], [13, 8.5, 5]))


def _dots(
    dataset: Dataset, places: Floats, rows: Ints, colour: str, symbol: str, name: str, hollow: bool
) -> Spec:
    look = {"edge": colour, "edge_width": 1.7} if hollow else {"edge_width": 0.8}
    size = point_size(dataset) * (
        1.15 if "triangle" in symbol else 0.92 if symbol == "square" else 1
    )
    trace = markers(
        *xy(places[rows]), PAPER if hollow else colour, symbol, size - hollow, name, **look
    )
    return trace | {"meta": "points", **_hover(dataset, rows)}


def _hover(dataset: Dataset, rows: Ints) -> Spec:
    numbered = (dataset.rows[rows] + 1).tolist()
    columns = [dataset.features[0]] if dataset.is_text else plotted_columns(dataset)
    lines, details = ["Row %{customdata[0]}"], [numbered]
    if (names := dataset.row_names) is not None:
        shown = [names.show(cell, 16) for cell in names.values[rows]]
        details.append([plot_text(name, 50) for name in shown])
        lines.insert(0, f"{plot_text(names.name)}: <b>%{{customdata[1]}}</b>")
    if dataset.target is not None and dataset.target not in columns and dataset.task != "classify":
        columns = [*columns, dataset.target]
    for index, column in enumerate(columns):
        if index < 2 and column.is_number and not column.origin:
            value = f"%{{{'xy'[index]}:.6~r}}"
        else:
            value = f"%{{customdata[{len(details)}]}}"
            cells, at = np.unique(column.values[rows], return_inverse=True)
            shown = [plot_text(column.show(cell), 70) for cell in cells]
            details.append([shown[index] for index in at])
        lines.append(f"{plot_text(column.name)}: {value}")
    return {
        "customdata": list(zip(*details, strict=True)),
        "hoverinfo": "all",
        "hovertemplate": "<br>".join(lines) + "<extra></extra>",
    }


def _key(name: str, **look: object) -> Spec:
    """A legend entry with no points."""
    trace = markers([np.nan], [np.nan], name=name, **look)  # type: ignore[arg-type]
    return trace | {"meta": "points", "legendrank": 1100}


def _by_set(dataset: Dataset) -> list[tuple[Ints, bool]]:
    shown = plotted_rows(dataset)
    tested = np.isin(shown, dataset.test)
    return [(shown[~tested], False), (shown[tested], True)]


def _test_key(dataset: Dataset) -> list[Spec]:
    return [_key("test row", colour=PAPER, edge=MUTED, edge_width=1.7)] if len(dataset.test) else []


def _weighed(trace: Spec, weights: Floats) -> Spec:
    """Each point's area in proportion to its weight, of which the mean is 1."""
    sizes = (trace["marker"]["size"] * np.sqrt(weights)).clip(*_WEIGHED_SIZES)
    return trace | {"marker": trace["marker"] | {"size": sizes.round(1).tolist(), "opacity": 0.85}}


def class_points(dataset: Dataset, places: Floats, weights: Floats | None = None) -> list[Spec]:
    """`weights` are those of the training rows, and add up to 1."""
    assert dataset.target is not None
    return category_points(dataset, places, dataset.target, weights)


def category_points(
    dataset: Dataset, places: Floats, column: Column, weights: Floats | None = None
) -> list[Spec]:
    """The rows in a colour and a shape for each category of `column`."""
    traces, named, colours = [], set(), palette_places(column.categories or ())
    for rows, hollow in _by_set(dataset):
        codes = column.values[rows]
        for code in np.unique(codes[~np.isnan(codes)]).astype(int).tolist():
            name = "" if code in named else column.show(code)
            named.add(code)
            look = style(colours[code])[:2]
            trace = _dots(dataset, places, own := rows[codes == code], *look, name, hollow)
            if weights is not None and not hollow:
                trace = _weighed(trace, len(weights) * weights[dataset.train.searchsorted(own)])
            traces.append(trace)
    traces += _test_key(dataset)
    if weights is not None:
        traces.append(_key("size: weight", colour=MUTED, size=14) | {"meta": "model"})
    return traces


def cluster_points(dataset: Dataset, places: Floats, labels: Array | None) -> list[Spec]:
    rows = plotted_rows(dataset)
    if labels is None:
        return [_dots(dataset, places, rows, MUTED, "circle", "", False)]
    # Clusters that look alike share a trace, as there may be one for every row.
    looks = np.where(labels < 0, labels, labels % len(STYLES))[rows]
    found = np.unique(looks).tolist()
    traces = [
        _dots(dataset, places, rows[looks == at], *style(at)[:2], cluster_name(at), False)
        for at in found
    ]
    clusters = [trace for trace, label in zip(traces, found, strict=True) if label >= 0]
    if len(clusters) <= _MAX_KEYED_CLUSTERS:
        return traces
    for trace in clusters:
        trace["showlegend"] = False
    repeats = " (styles repeat)" if int(labels.max()) >= len(STYLES) else ""
    return [*traces, _key(f"{len(set(labels[labels >= 0]))} clusters{repeats}", colour=MUTED)]


def value_range(dataset: Dataset) -> tuple[float, float]:
    return (float(dataset.y.min()), float(dataset.y.max())) if len(dataset) else (0.0, 1.0)


def regression_points(dataset: Dataset, places: Floats) -> list[Spec]:
    if len(dataset.axes) == 1:
        names = "training row" if len(dataset.test) else "", "test row"
        return [
            _dots(dataset, places, rows, _PLAIN, "circle", names[hollow], hollow)
            for rows, hollow in _by_set(dataset)
            if len(rows)
        ]
    # Over a surface the fill is the row's own value, so a test row differs by its shape.
    assert dataset.target is not None
    low, high = value_range(dataset)
    bar = {
        "title": {"text": plot_text(dataset.target.name, 30), "side": "right"},
        "thickness": 12,
        "outlinewidth": 0,
    }
    traces = []
    for rows, tested in _by_set(dataset):
        trace = _dots(dataset, places, rows, INK, "diamond" if tested else "circle", "", False)
        trace["marker"] |= {
            "color": numbers(dataset.y[rows], 4),
            "line": {"color": INK, "width": 0.8},
        }
        trace["marker"] |= {"colorscale": COLOURSCALE, "cmin": low, "cmax": high}
        trace["marker"] |= {"showscale": not tested, "colorbar": bar}
        traces.append(trace)
    keys = [_key("training row", colour=MUTED), _key("test row", colour=MUTED, symbol="diamond")]
    return traces + keys if len(dataset.test) else traces


def data_points(dataset: Dataset, places: Floats, labels: Array | None = None) -> list[Spec]:
    if dataset.task == "cluster":
        return cluster_points(dataset, places, labels)
    return (class_points if dataset.task == "classify" else regression_points)(dataset, places)


def mistakes(dataset: Dataset, places: Floats, predictions: Array) -> Spec:
    rows = plotted_rows(dataset)
    wrong = rows[predictions[rows] != dataset.y[rows]]
    # The blank point keeps the legend's entry, and so the plot's size, when nothing is wrong.
    crosses = np.vstack([places[wrong], [np.nan, np.nan]])
    size = point_size(dataset) * 0.95
    trace = markers(*xy(crosses), INK, "x-thin", size, "mistake", edge=INK, edge_width=1)
    return trace | {"meta": "model", "legendrank": 1200}


def veils(dataset: Dataset, places: Floats) -> Spec:
    """Fades the points at `places`."""
    size = point_size(dataset) + 4
    return markers(*xy(places), PAPER, "circle", size, edge_width=0, opacity=0.6)


def star(place: Floats, name: str = "") -> list[Spec]:
    """The point that is being explained, on a disc that clears the marks around it."""
    return [
        markers(*xy(place), PAPER, "circle", 28, edge_width=0, opacity=0.85),
        markers(*xy(place), STAR, "star-dot", 21, name, edge=INK, edge_width=1.5),
    ]


def rings(
    dataset: Dataset, places: Floats, rows: Array, name: str = "", width: float = 1.1
) -> Spec:
    around = places[np.intersect1d(rows, plotted_rows(dataset)).astype(int)]
    trace = markers(
        *xy(around), CLEAR, "circle", point_size(dataset) + 7, name, edge=INK, edge_width=width
    )
    return trace | {"legendrank": 1300}
