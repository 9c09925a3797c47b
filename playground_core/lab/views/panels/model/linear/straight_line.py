"""Why not a line? Linear regression on classes written as 0 and 1, beside the sigmoid."""

from dataclasses import dataclass

import numpy as np

from playground_core.base import clone
from playground_core.formatting import show
from playground_core.lab.experiment.fit.advice import in_our_words
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.experiment.fit.fitting import MAX_SECONDS
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import Spec, axis, figure, line, markers
from playground_core.lab.figures.palette import INK, MUTED, style
from playground_core.lab.views.blocks import Blocks, Chart
from playground_core.lab.views.context import FitContext
from playground_core.linear import LinearRegression
from playground_core.resources import progress
from playground_core.validation.checks import Bools, Floats
from playground_core.validation.refusal import Refusal

# The added rows lie between these multiples of the data's range beyond its end.
_FAR = (2.0, 2.5)
_MAX_DOTS = 400


@dataclass(frozen=True)
class BothFits:
    """Both models, fitted to the same rows. `is_one` marks those of the positive class."""

    xs: Floats
    is_one: Bools
    straight: LinearRegression
    sigmoid: Fit

    def heights(self, xs: Floats) -> tuple[Floats, Floats]:
        X = xs[:, None]
        return self.straight.predict(X), self.sigmoid.evidence(self.sigmoid.respond(X))

    def mistakes(self, count: int) -> list[int]:
        """The numbers of mistakes of the line and of the sigmoid, on the first `count` rows."""
        truth = self.is_one[:count]
        return [int(np.sum((one > 0.5) != truth)) for one in self.heights(self.xs[:count])]


def _trials(context: FitContext) -> tuple[BothFits, BothFits]:
    """Both fits on the training rows, and both again with rows added far from the boundary."""
    fit = context.fit
    xs = fit.dataset.X[fit.dataset.train, 0]
    xs = np.where(np.isnan(xs), np.nanmedian(xs), xs)
    is_one = fit.y_train == fit.labels[fit.positive_at]
    first = BothFits(xs, is_one, LinearRegression().fit(xs[:, None], is_one * 1.0), fit)

    rises = bool(first.straight.coef_[0] >= 0)
    far = xs.max() + np.ptp(xs) * np.linspace(*_FAR, max(2, len(xs) // 5))
    xs, is_one = np.r_[xs, far], np.r_[is_one, np.full(len(far), rises)]
    labels = fit.labels[np.where(is_one, fit.positive_at, 1 - fit.positive_at)]
    with progress.watch(seconds=MAX_SECONDS), in_our_words(context.recipe, context.dataset):
        model = clone(fit.model).fit(fit.prepare(xs[:, None]), labels)
    straight = LinearRegression().fit(xs[:, None], is_one * 1.0)
    return first, BothFits(xs, is_one, straight, fit.with_model(model))


def _figure(trial: BothFits) -> Spec:
    fit, room = trial.sigmoid, 0.06 * np.ptp(trial.xs)
    xs = np.linspace(trial.xs.min() - room, trial.xs.max() + room, 200)
    straight, sigmoid = trial.heights(xs)
    order = [1 - fit.positive_at, fit.positive_at]
    looks = [style(code) for code in fit.dataset.colours(fit.labels[order])]
    traces = [
        line(xs[[0, -1]], [0.5, 0.5], MUTED, 1, "dot"),
        line(xs, straight, INK, 2, "dash", "straight line"),
        line(xs, sigmoid, looks[1].colour, 2.6, name="sigmoid"),
    ]
    for height, look in enumerate(looks):
        own = trial.xs[trial.is_one == height]
        own = own[:: len(own) // _MAX_DOTS + 1]
        traces.append(markers(own, np.full(len(own), height), look.colour, look.symbol, 8))
    ticks = {"tickvals": [0, 0.5, 1], "ticktext": ["0", "½", "1"]}
    up = axis("", range=[-0.35, 1.45], **ticks)
    return figure(traces, axis(fit.dataset.features[0].title), up)


def _crossing(trial: BothFits) -> str:
    slope = float(trial.straight.coef_[0])
    is_flat = abs(slope) * np.ptp(trial.xs) < 1e-9
    return "nowhere" if is_flat else f"at {show((0.5 - trial.straight.intercept_) / slope)}"


def panel(context: FitContext) -> Blocks:
    fit, dataset = context.fit, context.dataset
    if len(fit.labels) != 2 or not dataset.is_numeric or dataset.hidden:
        raise Refusal("This picture needs two classes, and one feature that is a number.")
    if len(dataset.features[0].take(dataset.train).distinct) < 2:
        raise Refusal("Every training row has the same value, so no line can be drawn.")
    first, second = context.cached_with_progress("Fitting both", lambda: _trials(context))
    count, fitted = len(first.xs), first.heights(first.xs)[0]
    outside = np.count_nonzero((fitted < -1e-9) | (fitted > 1 + 1e-9))
    where = (
        f"It does so at {outside:,} of the {count:,} training rows"
        if outside
        else "Here it does so only beyond the rows"
    )
    told = (
        f"Write “{fit.labels[fit.positive_at]}” as 1 and “{fit.labels[1 - fit.positive_at]}” as 0, "
        "and fit a straight line by least squares. A line with any slope goes below 0 and above "
        f"1, so it can't be a probability. {where}."
    )
    yield text.paragraph(told)
    yield Chart("straight-line", _figure(first), "The straight line and the sigmoid.", 175)

    added = len(second.xs) - count
    label = fit.labels[fit.positive_at if second.is_one[-1] else 1 - fit.positive_at]
    yield text.paragraph(
        f"Now add {added:,} rows of “{label}” far to the right. Squared error penalises the "
        f"line for overshooting them, so it tilts: it crossed ½ {_crossing(first)}, and now "
        f"does {_crossing(second)}. The sigmoid levels off, so rows that it classifies "
        "correctly and confidently add almost no loss."
    )
    yield Chart("straight-line-far", _figure(second), "Both again, with the far rows.", 175)
    table: dict[str, list] = {
        f"mistakes on the {count:,} rows, at ½": ["straight line", "sigmoid"],
        "before": first.mistakes(count),
        "after": second.mistakes(count),
    }
    yield text.table(table)
