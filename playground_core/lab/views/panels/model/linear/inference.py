"""Inference for a linear model: standard errors, tests, and confidence bands on the plot."""

import math

from playground_core.explanation.phrases import listed, sentences
from playground_core.formatting import show
from playground_core.inference.coefficients import CoefficientTable
from playground_core.inference.explain import coefficient_steps, p_text
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import Spec
from playground_core.lab.figures.marks import bands
from playground_core.lab.views import forms
from playground_core.lab.views.blocks import PAUSE, Blocks, explanation_steps, form
from playground_core.lab.views.context import FitContext
from playground_core.lab.views.panels.model.linear.equation import about_references
from playground_core.lab.views.panels.scores.standard_errors import LEVEL, inferred


def marks(context: FitContext) -> list[Spec]:
    fit, scene, level = context.fit, context.scene, context.chosen(LEVEL)
    table = inferred(context).own
    if context.dataset.task == "regress":
        return bands.round_the_curve(fit, scene, table, level) if scene.is_curve else []
    if scene.is_curve:
        return bands.round_the_chance(fit, scene, table, level)
    if math.isinf(context.log_odds):
        return []
    return bands.round_the_boundary(fit, scene, table, level, context.log_odds)


def panel(context: FitContext) -> Blocks:
    found = inferred(context)
    table, (level, level_field) = found.shown, context.option(LEVEL)
    # Terms go by their place, as a column may be called "intercept" too.
    terms, hint = dict(enumerate(table.names)), "The coefficient to explain."
    at, term_field = context.menu("view.term", "Calculation for", hint, terms, 1)
    yield text.paragraph(_verdict(table, level)) if table.noise else text.notice(_EXACT, "info")
    yield _table(table, at)
    yield text.note(_small_print(context, table))
    yield form(level_field, forms.note(_about_the_bands(context)), term_field)
    yield PAUSE
    yield from explanation_steps(coefficient_steps(table, found.X, found.y, at, level))


_EXACT = "The fit is exact, so there is no noise to measure, and the tests say nothing."


def _table(table: CoefficientTable, chosen: int) -> text.Html:
    heading = "cluster-robust SE" if table.n_clusters else "SE"
    columns = {
        "term": [text.shorten(name, 40) for name in table.names],
        "estimate": list(map(show, table.estimates.tolist())),
        heading: list(map(show, table.standard_errors.tolist())),
        table.letter: list(map(show, table.statistics)),
        "p": list(map(p_text, table.p_values.tolist())),
    }
    return text.table(columns, marked=[chosen])


def _verdict(table: CoefficientTable, level: float) -> str:
    terms = zip(table.names[1:], table.p_values[1:], strict=True)
    clear = [text.shorten(name, 30) for name, p in terms if p < 1 - level]
    interval = f"{level:.0%} interval"
    if not clear:
        return f"Each slope's {interval} includes 0, so no single term is significant."
    return f"The {interval} excludes 0 for {listed(clear, 5)}."


def _small_print(context: FitContext, table: CoefficientTable) -> str:
    dataset, fit = context.dataset, context.fit
    rows = f"From all {text.count(len(dataset), 'row')}."
    if len(dataset.test):
        rows = f"From the {len(dataset.train):,} training rows; a Test size of 0 would use all."
    if dataset.task == "regress":
        freedom = text.count(int(table.degrees_of_freedom), "degree")
        about = f"The residuals' standard error is {show(table.noise)}"
        about += "." if table.n_clusters else f", on {freedom} of freedom."
        assumed = "independent rows, normal errors of constant variance, and the right terms"
    else:
        about = f"The estimates are in log-odds of {fit.labels[1]}."
        assumed = "many independent rows, and the right terms"
    is_scaled = table.names[1:] == tuple(fit.names.features) and bool(fit.scaler or fit.term_scaler)
    return sentences(
        rows,
        about,
        about_references(fit),
        "These terms are scaled, as ′ and z( ) show, to avoid rounding errors."
        if is_scaled
        else "",
        _allowance(context, table) if table.n_clusters else f"The tests assume {assumed}.",
        "Rows in time are seldom independent, so the intervals may be too narrow."
        if dataset.split.by == "last" and not table.n_clusters
        else "",
    )


def _allowance(context: FitContext, table: CoefficientTable) -> str:
    alike, clusters = {
        "last": ("Rows close in time", "stretches of time"),
        "group": ("Rows of one group", "groups"),
    }.get(context.dataset.split.by, ("Duplicate rows", "different rows"))
    ways = ["Test rows to At random"] if context.dataset.split.by in ("last", "group") else []
    if context.dataset.split.n_duplicates:
        ways.append("Duplicate rows to Split freely")
    return (
        f"{alike} are not independent, so the standard errors are cluster-robust, over "
        f"{table.n_clusters:,} {clusters}. For the usual ones, set {listed(ways)}."
    )


def _about_the_bands(context: FitContext) -> str:
    is_curve = context.scene.is_curve
    if context.dataset.task == "classify":
        return (
            "The band on the plot is the confidence interval of the fitted probability."
            if is_curve
            else "Between the dashed lines on the plot, the predicted class is not significant."
        )
    if is_curve:
        return "The band is the interval for the mean, and the dashed lines that for a new row."
    return (
        "For bands round a curve, set Y axis to The target."
        if "data.y" in context.recipe.controls
        else ""
    )
