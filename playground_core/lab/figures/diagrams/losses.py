"""Cross-entropy against squared error, as functions of the probability of the right answer."""

import numpy as np

from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.figures.basics import Spec, axis, markers
from playground_core.lab.figures.diagrams import charts
from playground_core.lab.figures.palette import ACCENT, MUTED

HIGHEST = 4
MAX_MARKS = 30


def two_losses() -> Spec:
    p = np.concatenate([np.geomspace(np.exp(-HIGHEST), 0.2, 30), np.linspace(0.22, 1, 40)])
    series = {"cross-entropy, −ln P": -np.log(p), "squared error, (1 − P)²": (1 - p) ** 2}
    across = axis("Probability P of the true class", range=[-0.01, 1.02])
    return charts.curves(p, series, across, axis("Loss", range=[-0.1, HIGHEST + 0.1]))


def row_marks(fit: Fit) -> list[Spec]:
    """Some training rows on each curve. A loss that is off the top is marked at the top."""
    train = fit.dataset.train
    rows = train[:: -(-len(train) // MAX_MARKS)]
    is_own = fit.dataset.y[rows][:, None] == fit.labels
    chances = fit.respond(fit.dataset.X[rows])[is_own]
    entropies = -np.log(np.maximum(chances, np.exp(-HIGHEST)))
    return [
        markers(chances, entropies, ACCENT, "circle", 7),
        markers(chances, (1 - chances) ** 2, MUTED, "circle", 7),
    ]
