"""A grid of scores as a heat map, in which better is always brighter."""

import numpy as np

from playground_core.formatting import show
from playground_core.lab.catalogue.metrics import Metric
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import Spec, figure, line, numbers
from playground_core.lab.figures.palette import COLOURSCALE
from playground_core.validation.checks import Floats

_LETTERS_IN_A_CELL = 5
# Unlike the ink, this stands out from every colour of the scale, in light and in dark.
BEST = "#e0245e"


def _unit(metric: Metric, scores: Floats) -> tuple[float, str]:
    """What the cells' numbers count, so that they stay short, and a title that says so."""
    if metric.style == "percent":
        return 0.01, f"{metric.title} in %"
    lowest = scores[scores > 0].min(initial=np.inf)
    if metric.style != "amount" or 0.1 <= lowest < 1000 or lowest == np.inf:
        return 1, metric.title
    unit = 1000.0 ** np.floor(np.log10(lowest) / 3)
    return unit, f"{metric.title} in units of {show(unit)}"


def _short(number: float, places: int) -> str:
    """The number with as many of those decimal places as a cell has room for."""
    forms = [f"{round(number, at) + 0.0:.{at}f}" for at in range(places, -1, -1)]
    fitting = (form for form in forms if len(form) <= _LETTERS_IN_A_CELL)
    return next(fitting, text.rough(float(f"{number:.0e}"))).replace("-", "−")


def heat_map(metric: Metric, scores: Floats, baseline: float, across: Spec, up: Spec) -> Spec:
    """A cell with no score is blank. The colours end at the baseline, below which all are bad."""
    sign = -1 if metric.lower_is_better else 1
    is_known = np.isfinite(scores)
    merits = np.where(is_known, sign * scores, np.nan)
    known = merits[is_known] if is_known.any() else np.zeros(1)
    low, high = known.min(), known.max()
    if low < sign * baseline < high:
        low = sign * baseline
    shades = ((merits - low) / (high - low or 1)).clip(0, 1)
    cells = {"type": "heatmap", "z": numbers(shades), "zmin": 0, "zmax": 1, "xgap": 3, "ygap": 3}
    cells |= {"colorscale": COLOURSCALE, "showscale": False, "hoverinfo": "skip"}
    ys, xs = np.nonzero(is_known)
    (unit, title), places = _unit(metric, scores), 1 if metric.style == "percent" else 3
    labels = line(xs, ys, mode="text", hoverinfo="text") | {
        "text": [_short(score / unit, places) for score in scores[ys, xs]],
        "hovertext": [f"{metric.title}: {text.score(metric, score)}" for score in scores[ys, xs]],
        "textfont": {"size": 12, "color": np.where(shades[ys, xs] < 0.45, "#fff", "#000").tolist()},
    }
    bare = {"showgrid": False, "ticks": ""}
    chart = figure([cells, labels], across | bare, up | bare)
    chart["layout"]["legend"]["title"] = {"text": title, "font": {"size": 13}}
    return chart


def outlined(cell: int, n_columns: int, name: str, colour: str, dash: str) -> Spec:
    """A box round a cell, which is counted along the rows from the bottom left."""
    y, x = divmod(cell, n_columns)
    xs, ys = x + np.array([-1, 1, 1, -1, -1]) / 2, y + np.array([-1, -1, 1, 1, -1]) / 2
    return line(xs, ys, colour, 2.5, dash, name)
