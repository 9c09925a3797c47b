"""For a regressor: its residuals, its surface in 3-D, and its bias and variance."""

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
from playground_core.lab.figures.palette import COLOURSCALE, INK, PAPER, faded, style
from playground_core.lab.views.blocks import Blocks, Chart
from playground_core.lab.views.context import FitContext
from playground_core.numerics.noise import without_noise
from playground_core.validation.checks import Floats

_RESAMPLES = 20
_ERRORS = metrics.root_mean_squared_error, metrics.mean_absolute_error, metrics.mean_squared_error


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
            r2, adjusted = text.decimal(metrics.r2_score(*pair)), ""
            if name == "training":
                adjusted = text.decimal(metrics.adjusted_r2_score(*pair, terms))
            columns[name] = [r2, adjusted, *(error(*pair) for error in _ERRORS)]
    yield text.stack(
        text.table(columns),
        text.note(
            f"The baseline predicts the training mean for the {context.judged[1]}. Adjusted R² "
            f"allows for {text.count(terms, 'term')}, and applies only to the training rows."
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
    chart = figure(dots, axis("Prediction"), up)
    yield Chart("residuals", chart, "Each row's residual against its prediction.", 200)
    bars = {"type": "histogram", "x": residuals[shown].tolist(), "marker": {"color": colour}}
    chart = figure([bars], axis("Residual"), axis("Rows"), bargap=0.05, showlegend=False)
    yield Chart("residual-counts", chart, "A histogram of the residuals.", 130)
    yield text.stack(
        text.note(
            "The residuals of a good fit scatter evenly about 0. A curve means that the model has "
            "missed a pattern. A fan means that the noise is not constant."
        )
    )


def space_panel(context: FitContext) -> Blocks:
    scene, dataset = context.scene, context.dataset
    xs, ys, heights = layers.surface(context.fit, scene, 45)
    low, high = value_range(dataset)
    room = 0.3 * (high - low) or 1
    heights = heights.clip(low - 9 * room, high + 9 * room)
    sheet = charts.sheet(xs, ys, heights, colorscale=COLOURSCALE, cmin=low, cmax=high, opacity=0.85)
    points = np.column_stack([positions(dataset, context.fit), dataset.y])[plotted_rows(dataset)]
    titles = [*(column.title for column in scene.columns), dataset.target_title]
    traces = [sheet, charts.markers_3d(points, INK)]
    chart = charts.space(traces, titles, "surface", zaxis={"range": [low - room, high + room]})
    yield Chart("space", chart, "The fitted surface among the rows, in three dimensions.", 440)
    yield text.stack(text.note("Drag to turn it."))


def _refits(context: FitContext) -> tuple[Floats, Floats, Floats]:
    """X values across the plot, and each bootstrap fit's predictions there and on scored rows."""
    scene, dataset = context.scene, context.dataset
    xs = curve_xs(scene)[::2]
    points = np.column_stack([xs, np.full(len(xs), np.mean(scene.window[2:]))])

    def answers(seed: int) -> tuple[Floats, Floats]:
        # Only these are kept, as twenty forests could fill the server.
        fit = fit_model(context.recipe, resampled(dataset, seed))
        return fit.respond(scene.rows_at(points, fit)), fit.respond(dataset.X[context.judged[0]])

    found = context.cached_with_progress(
        "Refitting", lambda: each(range(_RESAMPLES), answers), context.plane_key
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
    (rows, which_rows), dataset = context.judged, context.dataset
    xs, curves, guesses = _refits(context)
    variance = np.mean(without_noise(guesses.std(axis=0), 100 * guesses.std()) ** 2)
    bias = metrics.mean_squared_error(dataset.y[rows], guesses.mean(axis=0))
    remark = (
        "A model that is too simple misses in the same way every time: it has high bias. One that "
        "is too flexible follows the noise in each sample: it has high variance."
    )
    if dataset.has_truth:
        remark += " The True function panel separates the bias from the noise."
    yield text.stack(
        text.scores(
            ("Bias² + noise", show(bias, 3), True),
            ("Variance", show(variance, 3), True),
            ("Mean squared error", show(bias + variance, 3), False),
        ),
        text.paragraph(
            f"The model was refitted to {_RESAMPLES} bootstrap samples of the training rows. "
            "Variance is how much those fits differ from each other. Bias² + noise is how far "
            f"their average still misses the {which_rows}."
        ),
        text.note(remark),
    )
    if not context.scene.is_curve:
        low, high = value_range(dataset)
        span = high - low
        up = axis(dataset.target_title, range=[low - 0.5 * span, high + 0.5 * span + 1e-9])
        clipped = [heights.clip(low - 50 * span, high + 50 * span) for heights in curves]
        chart = figure([_bundle(xs, clipped)], axis(context.scene.columns[0].title), up)
        yield Chart("resamples", chart, "The refitted models, across the middle of the plot.")
