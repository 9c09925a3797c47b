"""The words around the plot: its scores, its summary for a screen reader, and its notes."""

from collections.abc import Iterator

import numpy as np

from playground_core.explanation import phrases
from playground_core.formatting import show
from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.lab.experiment.dataset.roles import is_real_table
from playground_core.lab.experiment.dataset.row_filter import rows_left_out
from playground_core.lab.experiment.dataset.targets import possible_tasks
from playground_core.lab.experiment.evaluate.scores import (
    baseline,
    headline_interval,
    headline_scores,
)
from playground_core.lab.experiment.evaluate.silhouette import CLEAR_LEAD, shuffled_silhouette
from playground_core.lab.experiment.explain.own_line import straight_of
from playground_core.lab.experiment.fit.advice import as_offered, reworded
from playground_core.lab.experiment.fit.extrapolation import outside_note
from playground_core.lab.experiment.fit.scene import plotted_columns, positions
from playground_core.lab.experiment.recipe.settings import WEIGHTS
from playground_core.lab.figures import text
from playground_core.lab.figures.main_plot.points import MAX_POINTS
from playground_core.lab.views import hiding, plot_kinds, verdicts
from playground_core.lab.views.context import FitContext
from playground_core.lab.views.hiding import AnswerKind
from playground_core.validation.advice import SCALE, Advice
from playground_core.validation.refusal import Refusal

Score = tuple[str, str, bool]
# Scaling is advised once one feature's standard deviation is this many times another's.
_UNEQUAL_SCALES = 20
# A score this many times the baseline's, as after divergence, is cut short to stay on one line.
_RUNAWAY = 100


def headline(context: FitContext) -> list[Score]:
    found = _scores(context)
    if hiding.hides(context, AnswerKind.MAIN_SCORES):
        found = [(label, "?", is_main) for label, _, is_main in found]
    if context.threshold is not None:
        found.append(("Threshold", show(context.threshold), True))
    return found


def _values(context: FitContext) -> dict[str, float]:
    return context.cached(
        "scores", lambda: headline_scores(context.recipe, context.fit), context.score_key
    )


def _is_runaway(context: FitContext, score: float) -> bool:
    return abs(score) > _RUNAWAY * max(1, abs(_values(context)["baseline"]))


def _written(context: FitContext, score: float) -> str:
    if _is_runaway(context, score):
        return text.rough(score)
    return text.score(context.scoring.metric, score)


def weak_clusters(context: FitContext) -> str:
    """A warning, if a real table's clusters are hardly better than those of shuffled columns."""
    recipe, dataset = context.recipe, context.dataset
    is_judged = (
        dataset.task == "cluster" and len(dataset.features) > 1 and dataset.distances is None
    )
    if not (is_judged and is_real_table(recipe, context.table)):
        return ""
    if hiding.hides(context, AnswerKind.MAIN_SCORES):
        return ""
    try:
        chance = context.cached("shuffled", lambda: shuffled_silhouette(recipe, dataset))
    except Refusal:
        return ""
    if not _values(context)["silhouette"] < chance + CLEAR_LEAD:
        return ""
    return (
        f"Shuffling each column gives a silhouette of {text.decimal(chance, 2)}, and this one is "
        "hardly higher, if at all. These clusters may not be real groups."
    )


def _scores(context: FitContext) -> list[Score]:
    dataset, scores = context.dataset, _values(context)
    if dataset.task == "cluster":
        return list(_cluster_scores(context, scores))
    metric = context.scoring.metric
    found = [(_label(context, "Training"), _written(context, scores["train"]), True)]
    if len(dataset.test):
        found.append((_label(context, "Test"), _written(context, scores["test"]), True))
    guess = f"always “{baseline(dataset)[0]}”" if dataset.task == "classify" else "always the mean"
    label = verdicts.baseline_label(metric, guess)
    return [*found, (label, text.score(metric, scores["baseline"]), False)]


def _label(context: FitContext, rows: str) -> str:
    whose = f"Your {rows.lower()}" if context.set_aside else rows
    return f"{whose} {context.scoring.metric.name}"


def ranges(context: FitContext) -> dict[str, str]:
    """The test score's interval, by that score's label."""
    if not len(context.dataset.test) or hiding.hides(context, AnswerKind.MAIN_SCORES):
        return {}
    if _is_runaway(context, _values(context)["test"]):
        return {}
    scoring = context.scoring
    ends = context.cached(
        "interval", lambda: headline_interval(scoring, context.fit), context.score_key
    )
    return {_label(context, "Test"): text.score_range(scoring.metric, *ends)} if ends else {}


def _cluster_scores(context: FitContext, scores: dict[str, float]) -> Iterator[Score]:
    yield "Clusters", f"{scores['clusters']:.0f}", True
    yield "Silhouette", text.silhouette(scores["silhouette"]), True
    if "adjusted_rand" in scores:
        yield "Adjusted Rand index", text.decimal(scores["adjusted_rand"]), True
    if "inertia" in scores:
        yield "Inertia", show(scores["inertia"]), False
    if (grouping := context.fit.entry.grouping) and grouping.fact:
        label, fact = grouping.fact(context.fit.model)
        yield label, "?" if hiding.hides(context, AnswerKind.STRUCTURE) else fact, False


def summary(context: FitContext, scores: list[Score]) -> str:
    columns = context.scene.columns if context.plane else context.dataset.features
    if row_plot := plot_kinds.of_the_page(context):
        columns = plotted_columns(row_plot.dataset)
    listed = "; ".join(f"{label} {value}" for label, value, _ in scores)
    about = " against ".join(column.name for column in reversed(columns))
    rows = text.count(len(context.dataset), "row")
    model = "Your line" if context.set_aside else context.fit.entry.label
    sentence = f"{model} on {rows}, {about}. {listed}."
    if row_plot:
        return f"{sentence} {row_plot.about}"
    if context.dataset.task != "classify" or hiding.hides(context, AnswerKind.BOUNDARY):
        return sentence
    return f"{sentence} The solid line between the classes' regions is the decision boundary."


def small_print(context: FitContext) -> text.Html:
    """The notes under the plot. A real table has many about its rows, so those are folded away."""
    recipe, dataset = context.recipe, context.dataset
    notes, background = list(_notes(context)), list(_background(context))
    if context.state.is_presenting or not is_real_table(recipe, context.table):
        return text.note(*notes, *background)
    # What the user chose to leave out stays in view.
    left_out = rows_left_out(recipe, context.table)
    if n_unused := len(context.table) - len(context.table.erased) - len(dataset):
        left_out.append(f"{text.count(n_unused, 'row')} not used.")
    in_view = " ".join([*notes[:1], *left_out, *notes[1:]])
    if not (more := [note for note in background if note not in left_out]):
        return text.note(in_view)
    summary = text.tag("span", f"{in_view} ", text.tag("u", "More notes"), class_="pg-note")
    return text.details(summary, text.note(*more), class_="pg-small-print")


def _background(context: FitContext) -> Iterator[str]:
    """How the rows were read, chosen and prepared."""
    recipe, dataset = context.recipe, context.dataset
    yield from dataset.notes
    yield from limits(context)
    if dataset.task != "cluster" and any(ranges(context).values()):
        yield "The range is a 95% interval."
    if recipe.upload and recipe.upload.notes:
        yield f"Reading the file: {recipe.upload.notes[0]}"
        if len(recipe.upload.notes) > 1:
            yield f"The Data page has {text.count(len(recipe.upload.notes) - 1, 'more note')}."
    if recipe.source.credit:
        yield f"Data: {recipe.source.credit}."


def limits(context: FitContext) -> Iterator[str]:
    """Where the test, the plot or the model falls short of the whole table."""
    dataset = context.dataset
    if dataset.split.by == "last" and (
        note := outside_note(dataset, dataset.values[dataset.test], "test row")
    ):
        yield note
    if len(dataset) > MAX_POINTS:
        yield f"A sample of {MAX_POINTS:,} points is drawn."
    if pooled := context.fit.pooled:
        yield f"The rare categories of {phrases.listed(pooled, 3)} count as “other”."


def moved_rows(context: FitContext) -> Iterator[str]:
    rows = context.dataset.rows
    if moved := {at for at, _, _ in context.recipe["data.points"].moved if at in rows}:
        yield f"{text.count(len(moved), 'row')} moved by hand."


def _notes(context: FitContext) -> Iterator[str]:
    dataset, recipe = context.dataset, context.recipe
    if context.set_aside:
        yield "The plot and its scores are those of your line."
    elif recipe.get(WEIGHTS.key) and straight_of(recipe, dataset):
        yield "This is the fitted model. Yours is under Model, in Your line."
    yield from moved_rows(context)
    if len(dataset.test):
        yield (
            f"{text.count(len(dataset.train), 'training row')}, "
            f"{text.count(len(dataset.test), 'test row')}."
        )
    else:
        yield f"All {text.count(len(dataset), 'row')} used for fitting."
    if dataset.task != "cluster":
        yield from about_the_score(context)
    if context.threshold is not None:
        positive = dataset.classes[dataset.positive]
        yield f"The threshold is {show(context.threshold)}, for “{positive}”."
    yield from about_the_plot(context)
    yield from advice(context)
    is_own_target = dataset.task == "classify" and dataset.source.is_file
    if is_own_target and possible_tasks(context.table[recipe["data.target"]])[:1] == ["regress"]:
        yield f"{recipe['data.target']} holds numbers, which may suit the Regress page better."


def about_the_plot(context: FitContext) -> Iterator[str]:
    dataset, rows = context.dataset, plot_kinds.of_the_page(context)
    if rows and rows.about:
        yield rows.about
    if rows and rows.n_beyond:
        yield f"Not drawn, as the prediction is too far off: {text.count(rows.n_beyond, 'row')}."
    if plot_kinds.has_axes(context, dataset):
        yield from _about_the_axes(context)


def _about_the_axes(context: FitContext) -> Iterator[str]:
    dataset = context.dataset
    has_boundary = not hiding.hides(context, AnswerKind.BOUNDARY)
    if not hiding.hides(context, AnswerKind.COMPONENTS):
        yield from _about_the_components(dataset)
    if dataset.hidden and has_boundary:
        noun = "features" if dataset.projection is None else "components"
        yield (
            f"The model uses {len(dataset.features)} {noun}, so this is a slice with the others "
            "held fixed."
        )
        if dataset.task == "classify":
            yield "A faded point's own values give it a prediction that differs from its region's."
        else:
            yield "Each point keeps its own values, so its prediction can differ from the slice's."
    grouping = context.fit.entry.grouping
    if grouping and grouping.shading and context.fit.has_regions and has_boundary:
        yield f"The shading is {grouping.shading}."
    if undrawn := context.plane and np.isnan(positions(dataset, context.fit)).any(axis=1).sum():
        yield f"Not drawn, as a plotted value is missing: {text.count(undrawn, 'row')}."
    is_plane = context.plane and plot_kinds.is_plane(context, dataset)
    if is_plane and not all(column.is_number for column in context.scene.columns):
        yield "Points of one category are spread out so that each can be seen."
    if dataset.is_text and has_boundary:
        rule = (
            "the higher of its two scores wins"
            if context.threshold is None
            else "the line is your threshold"
        )
        yield f"Each point is a message, and {rule}."


def _about_the_components(dataset: Dataset) -> Iterator[str]:
    if (projection := dataset.projection) is None:
        return
    share, features = projection.share(len(dataset.axes)), text.count(len(dataset.given), "feature")
    found = ", in the training rows" if len(dataset.test) else ""
    yield f"The plot shows {text.percent(share)} of the variance of {features}{found}."
    if not dataset.hidden:
        yield "The model is given just what is plotted."


def about_the_score(context: FitContext) -> Iterator[str]:
    dataset, metric = context.dataset, context.scoring.metric
    if context.recipe["score"] == "auto" and dataset.has_rare_class:
        yield "A class is rare, so the score is balanced accuracy: the mean of each class's recall."
    if note := context.fit.balance_note:
        yield note
    if dataset.logarithm:
        yield (
            f"The model is fitted to {context.fit.names.target}, so its own numbers are in log "
            "units. Predictions and scores are in the original units."
        )
    if metric.is_of_positive:
        yield f"The positive class is “{dataset.classes[dataset.positive]}”."
    if metric.reads == "chance" and not context.fit.entry.gives_probabilities:
        yield f"This model gives no probabilities, so it has no {metric.name}."


def advice(context: FitContext) -> Iterator[str]:
    if context.dataset.distances is not None:
        return
    spreads = [
        np.nanstd(column.values)
        for column in context.dataset.as_given.features
        if column.is_number and column.filled
    ]
    spreads = [spread for spread in spreads if spread > 0]
    fit = context.of_the_fit.fit
    unscaled = fit.entry.inputs.needs_scaling and fit.scaler is None and fit.term_scaler is None
    if has_pca := fit.dataset.projection is not None:
        unscaled = fit.before_pca.scaler is None
    if unscaled and spreads and max(spreads) > _UNEQUAL_SCALES * min(spreads):
        whom = "PCA" if has_pca else "this model"
        advice = Advice(f"The features are on very unequal scales, which matters to {whom}.", SCALE)
        yield as_offered(reworded(advice, context.recipe, context.dataset), context.recipe)
