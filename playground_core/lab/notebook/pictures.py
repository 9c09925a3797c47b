"""The app's views outside the app: the main plot as a Plotly figure, and the report."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from playground_core.lab.experiment.fit.scene import Scene, frame, positions
from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.lab.figures.main_plot import layers, plot
from playground_core.lab.figures.main_plot.overlays import View
from playground_core.lab.figures.main_plot.points import data_points
from playground_core.lab.figures.standalone import plotly_figure
from playground_core.lab.notebook.given import given_fit
from playground_core.lab.state.changes.new_data import settle
from playground_core.lab.state.handlers.navigation import open_recipe
from playground_core.lab.state.state import State
from playground_core.lab.state.tables import Tables
from playground_core.lab.views import panels
from playground_core.lab.views.blocks import Chart
from playground_core.lab.views.context import Context, FitContext, unseen
from playground_core.lab.views.plot import canvas
from playground_core.lab.views.report import report
from playground_core.validation.refusal import Refusal


@contextmanager
def _opened(recipe: Recipe) -> Iterator[FitContext]:
    tables = Tables()
    if recipe.upload is not None:
        tables.add_read(recipe.upload)
    try:
        context = Context(settle(open_recipe(State(), recipe), tables), tables, unseen)
        yield context.fitted(tables.dataset(context.state.recipe))
    finally:
        tables.forget()


def report_of(recipe: Recipe) -> str:
    with _opened(recipe) as context, context.progress("Writing the report"):
        return "".join(report(context))


def of_recipe(recipe: Recipe) -> Any:
    """The app's plot of a recipe, with its zoom, clicked point and highlighted node."""
    with _opened(recipe) as context:
        for block in canvas.show(context, context.dataset, panels.pictured(context)):
            if isinstance(block, Chart):
                return plotly_figure(block.figure)
    raise Refusal('This experiment hides its plot. Take "boundary" out of its "hide".')


def of_model(model: Any, X: Any, y: Any) -> Any:
    fit = given_fit(model, X, y)
    dataset, layer = fit.dataset, layers.Layer()
    scene = Scene(dataset, frame(dataset), dataset.typical)
    # Some clusterings label only their training rows, so they have no regions to shade.
    if hasattr(fit.model, "predict") or fit.entry.estimator is type(fit.model):
        layer = layers.model_layer(fit, scene, View(), layers.surface(fit, scene))
    labels = fit.model.labels_ if dataset.task == "cluster" else None
    dots = data_points(dataset, positions(dataset), labels)
    return plotly_figure(plot.main_figure(scene, scene.window, layer, dots))
