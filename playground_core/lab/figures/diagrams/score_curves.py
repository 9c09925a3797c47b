"""ROC and precision-recall curves, of one model or of several."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from playground_core import metrics
from playground_core.lab.figures.basics import Spec, axis, figure, line, markers, xy
from playground_core.lab.figures.diagrams.charts import HOVER
from playground_core.lab.figures.palette import ACCENT, DASHES, MUTED, style
from playground_core.validation.checks import Bools, Floats

_MAX_POINTS = 1000
_ALONE = ACCENT, "circle-open", "solid"


@dataclass(frozen=True, eq=False)
class Curves:
    """The x and y values of each curve, and their summaries."""

    roc: tuple[Floats, Floats]
    precision_recall: tuple[Floats, Floats]
    area: float
    average_precision: float
    # At the threshold in use. Precision is NaN if no row is predicted positive.
    false_rate: float
    recall: float
    precision: float

    @classmethod
    def of(cls, truth: Bools, scores: Floats, flagged: Bools) -> "Curves":
        roc = metrics.roc_curve(truth, scores, pos_label=True, drop_intermediate=False)
        precisions, recalls, _ = metrics.precision_recall_curve(truth, scores, pos_label=True)
        return cls(
            _thinned(*roc[:2]),
            _thinned(recalls, precisions),
            metrics.roc_auc_score(truth, scores),
            metrics.average_precision_score(truth, scores, pos_label=True),
            flagged[~truth].mean(),
            flagged[truth].mean(),
            truth[flagged].mean() if flagged.any() else np.nan,
        )


def _thinned(xs: Floats, ys: Floats) -> tuple[Floats, Floats]:
    kept = np.unique(np.linspace(0, len(xs) - 1, _MAX_POINTS).round().astype(int))
    return xs[kept], ys[kept]


def both_curves(truth: Bools, models: Mapping[Any, Curves]) -> tuple[list[Spec], list[Spec]]:
    """The ROC and precision-recall traces. A compared model's key picks its style, unless None."""
    # The precision of guessing is the share of positive rows.
    roc, precision = [diagonal()], [line([0, 1], [truth.mean()] * 2, MUTED, 1, "dot")]
    look: Spec = {"edge_width": 2, "cliponaxis": False, **HOVER}
    for at, one in models.items():
        colour, symbol, dash = _ALONE if at is None else (*style(at)[:2], DASHES[at])
        steps = line(*one.precision_recall, colour, dash=dash)
        steps["line"]["shape"] = "hv"  # Precision can't be interpolated.
        places = [one.false_rate, one.recall], [one.recall, one.precision]
        here, there = (markers(*xy(place), colour, symbol, 13, **look) for place in places)
        roc += [line(*one.roc, colour, dash=dash), here]
        precision += [steps, there]
    return roc, precision


def diagonal() -> Spec:
    return line([0, 1], [0, 1], MUTED, 1, "dot")


def unit_square(traces: Sequence[Spec], across: str, up: str, title: str = "") -> Spec:
    """A chart with both axes from 0 to 1. One with a title is small, and has fewer ticks."""
    unit = {"range": [-0.03, 1.03], "dtick": 0.5 if title else 0.25}
    chart = figure(traces, axis(across, **unit), axis(up, **unit))
    if title:
        chart["layout"]["title"] = {"text": title, "font": {"size": 13}, "x": 0.98, "y": 0.97}
        chart["layout"]["margin"] = {"l": 4, "r": 6, "t": 26, "b": 4}
    return chart
