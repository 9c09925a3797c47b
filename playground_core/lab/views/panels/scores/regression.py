"""For a regressor: its residuals, and its surface in 3-D."""

import numpy as np

from playground_core import metrics
from playground_core.lab.experiment.evaluate.scores import baseline
from playground_core.lab.experiment.fit.scene import positions
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import axis, figure, markers
from playground_core.lab.figures.diagrams import charts
from playground_core.lab.figures.main_plot import layers
from playground_core.lab.figures.main_plot.points import plotted_rows, value_range
from playground_core.lab.figures.palette import COLOURSCALE, INK, PAPER, style
from playground_core.lab.views.blocks import Blocks, Chart, form
from playground_core.lab.views.context import FitContext
from playground_core.lab.views.panels.scores import diagnostics

_ERRORS = metrics.root_mean_squared_error, metrics.mean_absolute_error, metrics.mean_squared_error


def errors_panel(context: FitContext) -> Blocks:
    chart, field = diagnostics.chooser(context)
    yield form(field)
    draw = {"residuals": _residuals, "qq": diagnostics.qq_plot, "leverage": diagnostics.leverage}
    yield from draw[chart](context)


def _residuals(context: FitContext) -> Blocks:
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
            columns[name] = [r2, adjusted, *(text.amount(error(*pair)) for error in _ERRORS)]
    remark = f"Adjusted R² allows for {text.count(terms, 'term')}, and is for the training rows."
    if not context.fit.entry.is_straight:  # Only a linear model has one parameter for each term.
        columns, remark = {name: [r2, *rest] for name, (r2, _, *rest) in columns.items()}, ""
    yield text.table(columns)
    yield text.note(f"The baseline predicts the training mean for the {context.judged[1]}.", remark)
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
    yield text.note(
        "The residuals of a good fit scatter evenly about 0. A curve means that the model has "
        "missed a pattern. A fan means that the noise is not constant."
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
    yield text.note("Drag to turn it.")
