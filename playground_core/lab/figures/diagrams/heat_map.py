"""A grid of scores as a heat map, in which better is always brighter."""

import numpy as np

from playground_core.formatting import show
from playground_core.lab.catalogue.metrics import Metric
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import Spec, figure, line, numbers
from playground_core.lab.figures.palette import COLOURSCALE, INK
from playground_core.validation.checks import Floats

_LETTERS_IN_A_CELL = 6


def _short(metric: Metric, score: float) -> str:
    """The score in as many digits as a cell has room for."""
    if metric.style == "percent":
        return f"{100 * score:.1f}"
    shorter = [f"{score:.{digits}e}".replace("e+0", "e").replace("e+", "e") for digits in (2, 1, 0)]
    forms = [text.score(metric, score), show(score, 3), *shorter]
    fitting = (form for form in forms if len(form) <= _LETTERS_IN_A_CELL)
    return next(fitting, forms[-1]).replace("-", "−")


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
    labels = line(xs, ys, mode="text", hoverinfo="text") | {
        "text": [_short(metric, score) for score in scores[ys, xs]],
        "hovertext": [f"{metric.title}: {text.score(metric, score)}" for score in scores[ys, xs]],
        "textfont": {"size": 12, "color": np.where(shades[ys, xs] < 0.45, "#fff", "#000").tolist()},
    }
    bare = {"showgrid": False, "ticks": ""}
    return figure([cells, labels], across | bare, up | bare)


def outlined(cell: int, n_columns: int, name: str, dash: str) -> Spec:
    """A box round a cell, which is counted along the rows from the bottom left."""
    y, x = divmod(cell, n_columns)
    xs, ys = x + np.array([-1, 1, 1, -1, -1]) / 2, y + np.array([-1, -1, 1, 1, -1]) / 2
    return line(xs, ys, INK, 2.5, dash, name)
