"""Which kind of main plot is shown: the whole model, its errors over time, or a slice."""

from playground_core.lab.catalogue.controls import Choice
from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.experiment.recipe.settings import PLOT
from playground_core.lab.experiment.tables.table import Column
from playground_core.lab.figures.basics import Spec
from playground_core.lab.figures.main_plot import whole_model
from playground_core.lab.figures.main_plot.category_lines import category_lines
from playground_core.lab.figures.main_plot.row_plot import RowPlot
from playground_core.lab.views import forms, hiding
from playground_core.lab.views.context import Context, FitContext
from playground_core.lab.views.hiding import AnswerKind

WHOLE, TIME, SLICE, SURFACE = "whole", "time", "slice", "surface"
# A row's place on these plots is its prediction.
_OF_PREDICTIONS = AnswerKind.BOUNDARY | AnswerKind.PREDICTION | AnswerKind.COMPONENTS


def _control(context: Context, dataset: Dataset) -> Choice:
    options = {SLICE: "Slice" if dataset.hidden else "Features"}
    # Beside the whole model it would be one choice too many, so there only a panel leads to it.
    if dataset.has_category_lines and (not dataset.hidden or context.recipe[PLOT.key] == SURFACE):
        options = {SLICE: "Lines", SURFACE: "Surface"}
    is_table = not dataset.source.maker and not dataset.is_text and len(dataset.train) > 0
    if is_table and not hiding.hides(context, _OF_PREDICTIONS):
        if len(dataset.features) > 2 and _can_be_mapped(dataset):
            options = {WHOLE: "Whole model"} | options
        if dataset.split.by == "last":
            options[TIME] = "Over time"
    hint = "A slice varies the plotted features, and holds the others fixed."
    return Choice(PLOT.key, PLOT.label, hint, next(iter(options)), options=options)


def _can_be_mapped(dataset: Dataset) -> bool:
    """A PCA map needs rows that differ."""
    return dataset.task != "cluster" or any(len(c.distinct) > 1 for c in dataset.features)


def chosen(context: Context, dataset: Dataset) -> str:
    control = _control(context, dataset)
    if context.recipe[PLOT.key] == SURFACE and SURFACE not in control.options:
        return SLICE
    return str(context.chosen(control))


def has_axes(context: Context, dataset: Dataset) -> bool:
    """Whether the plot is over the features that are chosen as its axes."""
    return chosen(context, dataset) in (SLICE, SURFACE)


def has_lines(context: Context, dataset: Dataset) -> bool:
    return dataset.has_category_lines and chosen(context, dataset) == SLICE


def is_plane(context: Context, dataset: Dataset) -> bool:
    """Whether each place on the plot stands for a point, so that it can be clicked or drawn on."""
    return has_axes(context, dataset) and not has_lines(context, dataset)


def to_plane(dataset: Dataset) -> Spec:
    """The button that leads to the plane."""
    kind = SURFACE if dataset.has_category_lines else SLICE
    return forms.setter(f"Show the {kind}", {PLOT.key: kind})


def switch(context: Context, dataset: Dataset) -> Spec | None:
    control = _control(context, dataset)
    if len(control.options) < 2:
        return None
    return forms.field(control, chosen(context, dataset), kind="segments", bare=True)


def row_plot(context: Context, fit: Fit, threshold: float | None) -> RowPlot | None:
    """The chosen plot of this fit, or None if that is the plane."""
    dataset, kind = fit.dataset, chosen(context, fit.dataset)
    if kind == WHOLE:
        has_overlay = not hiding.hides(context, AnswerKind.STRUCTURE)
        return whole_model.whole_model(fit, threshold, has_overlay)
    if kind == TIME:
        return whole_model.over_time(fit, threshold, _time(context, dataset))
    if has_lines(context, dataset) and (scene := context.scene_of(dataset)):
        return category_lines(fit, scene, not hiding.hides(context, AnswerKind.BOUNDARY))
    return None


def key(context: Context, dataset: Dataset) -> tuple:
    """All that `row_plot` depends on, beside the fit and the threshold, for a cache."""
    hidden = [hiding.hides(context, kind) for kind in (AnswerKind.BOUNDARY, AnswerKind.STRUCTURE)]
    held = context.recipe.get("slice") if has_lines(context, dataset) else None
    return chosen(context, dataset), held, *hidden


def of_the_page(context: FitContext) -> RowPlot | None:
    threshold = context.recipe.threshold
    return context.cached(
        "row-plot",
        lambda: row_plot(context, context.fit, threshold),
        key(context, context.dataset),
        threshold,
    )


def _time(context: Context, dataset: Dataset) -> Column:
    if dataset.split.column:
        return context.table[dataset.split.column].take(dataset.rows)
    return Column("Row", (dataset.rows + 1).astype(float))
