"""For k-means: the inertia that each seed ends with, from random starts and from k-means++."""

from dataclasses import replace

import numpy as np

from playground_core.lab.experiment.evaluate.bootstrap import repeated
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.experiment.fit.fitting import MAX_SECONDS
from playground_core.lab.experiment.fit.starts import CENTRES, LABELS, UNPLOTTED
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import axis, categories, figure, line, markers
from playground_core.lab.figures.palette import ACCENT, INK, faded
from playground_core.lab.views import forms
from playground_core.lab.views.blocks import Blocks, Chart, form
from playground_core.lab.views.context import FitContext
from playground_core.numerics.noise import first_least
from playground_core.resources import progress
from playground_core.validation.checks import Floats

_STARTS = {"random": "Random", "k-means++": "k-means++"}
_KEYS = ("model.init", "model.n_init", "model.random_state")
_SEEDS, _FEWEST_SEEDS = 50, 10
_NEAR = 0.01


def _inertias(fit: Fit) -> Floats:
    """The inertia from one start, shaped (kinds of start, seeds)."""
    X = fit.X_train

    def at(seed: int) -> list[float]:
        models = (replace(fit.model, init=init, n_init=1, random_state=seed) for init in _STARTS)
        with progress.watch(seconds=MAX_SECONDS):
            return [model.fit(X).inertia_ for model in models]

    return np.array(repeated(at, _SEEDS, _FEWEST_SEEDS)).T


def panel(context: FitContext) -> Blocks:
    found = context.cached_with_progress(
        "Trying seeds",
        lambda: _inertias(context.fit),
        ignoring=(*_KEYS, CENTRES, UNPLOTTED, LABELS),
    )
    count, names, now = found.shape[1], list(_STARTS.values()), context.fit.model.inertia_
    seeds = {"hovertext": [f"seed {seed}" for seed in range(count)], "hoverinfo": "y+text"}
    dots = [
        markers(
            at + np.linspace(-0.35, 0.35, count),
            inertias,
            faded(ACCENT, 0.75),
            size=6,
            edge_width=0,
        )
        | seeds
        for at, inertias in enumerate(found)
    ]
    # Differences of a hundredth of a percent must not fill the chart.
    low = min(found.min(), now)
    high = max(found.max(), now, 1.1 * low) or 1
    up = axis("Inertia", range=[low - 0.07 * (high - low), high + 0.07 * (high - low)])
    level = line([-0.5, 1.5], [now, now], INK, 1.5, "dot", "the fit on the plot")
    chart = figure([level, *dots], axis("", **categories(names), showgrid=False), up)
    yield Chart("starts", chart, f"The inertia from each of {count} seeds.", 250)
    columns = {
        "start": names,
        "lowest": found.min(axis=1),
        "mean": found.mean(axis=1),
        "highest": found.max(axis=1),
        "near the best": [f"{n} of {count}" for n in (found <= (1 + _NEAR) * low).sum(axis=1)],
    }
    is_stuck = found.max() > (1 + _NEAR) * low
    kind, seed = np.unravel_index(first_least(-found.ravel()), found.shape)
    worst = dict(zip(_KEYS, (list(_STARTS)[kind], "1", str(seed)), strict=True))
    yield text.table(columns)
    yield text.note(
        f"Each dot is one run from one seed. Near the best means within {_NEAR:.0%} of the lowest "
        "inertia found. A higher run is stuck in a local minimum, which is why k-means restarts "
        "and keeps its best run.",
        "" if is_stuck else "No run is stuck here. Try more clusters.",
        f"The fits are slow, so it stopped short of {_SEEDS} seeds." if count < _SEEDS else "",
    )
    yield form(forms.row(forms.setter("Plot the worst run", worst) if is_stuck else None))
