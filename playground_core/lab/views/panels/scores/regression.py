"""A regressor's errors, its surface in 3-D, and how it wobbles when the data is resampled."""

import numpy as np

from playground_core import metrics
from playground_core.formatting import show
from playground_core.lab.experiment.evaluate.scores import baseline, each, resampled
from playground_core.lab.experiment.fit.fitting import fit_model
from playground_core.lab.experiment.fit.scene import positions
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import Spec, axis, figure, joined, line, markers
from playground_core.lab.figures.diagrams import charts
from playground_core.lab.figures.main_plot import layers
from playground_core.lab.figures.main_plot.overlays import curve_xs, within_reach
from playground_core.lab.figures.main_plot.points import plotted_rows, value_range
from playground_core.lab.figures.palette import INK, PAPER, VALUE_SCALE, faded, style
from playground_core.lab.views.blocks import (
    Blocks,
    Chart,
)
from playground_core.lab.views.context import FitContext
from playground_core.numerics.noise import without_noise
from playground_core.validation.checks import Floats

_RESAMPLES = 20


def errors_panel(context: FitContext) -> Blocks:
    dataset, predicted = context.dataset, context.predictions
    terms = context.fit.model.n_features_in_
    parts = {
        "training": (dataset.train, predicted),
        "test": (dataset.test, predicted),
        "baseline": (context.judged[0], baseline(dataset)),
    }
    columns: dict[str, list] = {"": ["R²", "adjusted R²", "RMSE", "MAE", "MSE"]}
    for name, (rows, guesses) in parts.items():
        if len(rows):
            pair = dataset.y[rows], guesses[rows]
            adjusted = (
                text.decimal(metrics.adjusted_r2_score(*pair, terms)) if name == "training" else ""
            )
            errors = (
                metrics.root_mean_squared_error,
                metrics.mean_absolute_error,
                metrics.mean_squared_error,
            )
            columns[name] = [
                text.decimal(metrics.r2_score(*pair)),
                adjusted,
                *(error(*pair) for error in errors),
            ]
    yield text.stack(
        text.table(columns),
        text.note(
            f"The baseline predicts the training mean for the {context.judged[1]}. Adjusted R² "
            f"charges for {text.count(terms, 'term')}, and applies only to the rows fitted."
        ),
    )
    residuals, shown = dataset.y - predicted, plotted_rows(dataset)
    colour = style(0).colour
    trained, tested = (np.intersect1d(shown, rows) for rows in (dataset.train, dataset.test))
    dots = [
        markers(predicted[trained], residuals[trained], colour, size=6.5),
        markers(predicted[tested], residuals[tested], PAPER, size=6, edge=colour, edge_width=1.5),
    ]
    up = axis("Residual", zeroline=True, zerolinecolor=INK)
    yield Chart(
        "residuals",
        figure(dots, axis("Prediction"), up),
        "Each row's residual against its prediction.",
        200,
    )
    spread = {
        "type": "histogram",
        "x": residuals[shown].tolist(),
        "marker": {"color": colour},
        "showlegend": False,
    }
    yield Chart(
        "residual-counts",
        figure([spread], axis("Residual"), axis("Rows"), bargap=0.05),
        "How the residuals are spread.",
        130,
    )
    yield text.stack(
        text.note(
            "A good fit leaves a shapeless band about 0. A curve means a missed pattern, and a "
            "fan means growing noise."
        )
    )


def space_panel(context: FitContext) -> Blocks:
    scene, dataset = context.scene, context.dataset
    xs, ys, heights = layers.surface(context.fit, scene, 45)
    low, high = value_range(dataset)
    room = 0.3 * (high - low) or 1
    scale = [[at / (len(VALUE_SCALE) - 1), colour] for at, colour in enumerate(VALUE_SCALE)]
    sheet = charts.sheet(
        xs,
        ys,
        heights.clip(low - 9 * room, high + 9 * room),
        colorscale=scale,
        cmin=low,
        cmax=high,
        opacity=0.85,
    )
    points = np.column_stack([positions(dataset, context.fit), dataset.y])[plotted_rows(dataset)]
    titles = [*(column.title for column in scene.columns), context.fit.names.target]
    chart = charts.space(
        [sheet, charts.cloud(points, INK)],
        titles,
        "surface",
        zaxis={"range": [low - room, high + room]},
    )
    yield Chart("space", chart, "The fitted surface among the rows, in three dimensions.", 440)
    yield text.stack(text.note("Drag to turn it."))


def _refits(context: FitContext) -> tuple[Floats, Floats, Floats]:
    """Places across the middle of the plot; each refit's curve there, and its judged answers."""
    scene, dataset = context.scene, context.dataset
    xs = curve_xs(scene)[::2]
    points = np.column_stack([xs, np.full(len(xs), np.mean(scene.window[2:]))])

    def answers(seed: int) -> tuple[Floats, Floats]:
        # Only these are kept, as twenty forests could fill the server.
        fit = fit_model(context.recipe, resampled(dataset, seed))
        return fit.respond(scene.rows_at(points, fit)), fit.respond(dataset.X[context.judged[0]])

    plane = scene.window, tuple(scene.held)
    found = context.cached_with_progress(
        "Refitting", lambda: each(range(_RESAMPLES), answers), plane
    )
    curves, guesses = map(np.array, zip(*found, strict=True))
    return xs, curves, guesses


def _bundle(xs: Floats, curves: list[Floats]) -> Spec:
    pieces = [np.column_stack([xs, heights]) for heights in curves]
    return line(
        *joined(pieces), faded(style(1).colour, 0.55), 1, name="fit to a resample", legendrank=1500
    )


def resampled_fits(context: FitContext) -> list[Spec]:
    if not context.scene.is_curve:
        return []
    xs, curves, _ = _refits(context)
    return [_bundle(xs, [within_reach(context.scene, heights) for heights in curves])]


def variance_panel(context: FitContext) -> Blocks:
    (rows, called), dataset = context.judged, context.dataset
    xs, curves, guesses = _refits(context)
    variance = np.mean(without_noise(guesses.std(axis=0), 100 * guesses.std()) ** 2)
    bias = metrics.mean_squared_error(dataset.y[rows], guesses.mean(axis=0))
    yield text.stack(
        text.scores(
            ("Bias² + noise", show(bias, 3), True),
            ("Variance", show(variance, 3), True),
            ("Mean squared error", show(bias + variance, 3), False),
        ),
        text.paragraph(
            f"The model was refitted to {_RESAMPLES} resamples of the training rows. Variance is "
            "how far those fits differ from each other. Bias² + noise is how far their average "
            f"still misses the {called}."
        ),
        text.note(
            "A stiff model misses in the same way every time: high bias. A flexible one chases "
            "each sample: high variance."
            + " Truth, beside this, parts the bias from the noise."
            * dataset.has_truth
        ),
    )
    if not context.scene.is_curve:
        low, high = value_range(dataset)
        up = axis(
            context.fit.names.target,
            range=[low - 0.5 * (high - low), high + 0.5 * (high - low) + 1e-9],
        )
        clipped = [
            heights.clip(low - 50 * (high - low), high + 50 * (high - low)) for heights in curves
        ]
        yield Chart(
            "resamples",
            figure([_bundle(xs, clipped)], axis(context.scene.columns[0].title), up),
            "The refits, across the middle of the plot.",
        )
