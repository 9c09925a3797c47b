"""Ranks the predictions: the top rows, perhaps of one class, and the hit rate on the test rows."""

from dataclasses import dataclass

import numpy as np

from playground_core.formatting import show
from playground_core.lab.catalogue.controls import Slider
from playground_core.lab.experiment.export.predictions import Predictions
from playground_core.lab.experiment.export.top_rows import HIGHEST, LOWEST, TopRows, top_rows
from playground_core.lab.experiment.tables.table import MAX_CLASSES
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import Spec
from playground_core.lab.views import forms
from playground_core.lab.views.context import FitContext
from playground_core.validation.checks import Ints

_TOP = Slider(
    "view.top", "Top", "How many rows to list.", 200, low=1, high=100_000, log=True, integer=True
)
_ALL, _UNKNOWN = "all", "unknown"
_MIN_TEST_ROWS = 20


@dataclass(frozen=True)
class Listing:
    """The predictions as the user has ordered them, with the fields for that and the verdict."""

    predictions: Predictions
    fields: Spec | None = None
    verdict: str = ""


def ranked(context: FitContext, found: Predictions) -> Listing:
    fit = context.fit
    if fit.dataset.task == "cluster" or fit.entry.gives_only_classes:
        return Listing(found)
    at, order_field = _order(context)
    if at is None:
        return Listing(found, forms.row(order_field))
    count, count_field = context.option(_TOP)
    rows, among_field = _among(context, found, at)
    top = top_rows(fit, found, at, count, rows)
    fields = forms.row(order_field, count_field, among_field)
    return Listing(top.predictions, fields, _verdict(context, top, at))


def _order(context: FitContext) -> tuple[int | None, Spec]:
    fit, target = context.fit, text.shorten(context.dataset.target_title, 24)
    if fit.dataset.task == "regress":
        ways = {HIGHEST: f"Highest predicted {target}", LOWEST: f"Lowest predicted {target}"}
    else:
        ways = {
            at: f"Most likely {target} is {text.shorten(str(label), 24)}"
            for at, label in enumerate(fit.labels)
        }
    hint = "Lists the rows that the model ranks highest, and checks that on the test rows."
    return context.menu("view.rank", "Rank the rows", hint, {None: "Not ranked", **ways})


def _among(context: FitContext, found: Predictions, at: int) -> tuple[Ints, Spec | None]:
    """The rows to rank, and their menu if there is a choice. A class goes by its position."""
    rows, name = found.rows, context.recipe.get("data.target") or context.dataset.target_title
    options, groups, default = {_ALL: "All rows"}, {_ALL: rows}, _ALL
    if (column := found.table.by_name.get(name)) is not None:
        values, name = column.values[rows], text.shorten(name, 24)
        if context.dataset.task == "classify" and len(column.distinct) <= MAX_CLASSES:
            classes = {str(place): value for place, value in enumerate(column.distinct)}
            classes = {key: value for key, value in classes.items() if value in values}
            shown = {key: column.cell(value) for key, value in classes.items()}
            for key, value in classes.items():
                options[key] = f"Rows where {name} is {text.shorten(column.show(value, 15), 24)}"
                groups[key] = rows[values == value]
            # With two classes, the rows to act on are those that are not yet of the one sought.
            others = [key for key in classes if shown[key] != context.fit.labels[at]]
            default = others[0] if len(classes) == 2 and len(others) == 1 else _ALL
        if np.isnan(values).any():
            options[_UNKNOWN], groups[_UNKNOWN] = f"Rows with no {name}", rows[np.isnan(values)]
    among, field = context.menu("view.among", "Among", "The rows to rank.", options, default)
    return groups[among], field if len(groups) > 1 else None


def _verdict(context: FitContext, top: TopRows, at: int) -> str:
    if not len(top.predictions.rows):
        return "None of these rows has a prediction."
    if not len(top.actual):
        return "There are no test rows to check this ranking on. Raise Test size."
    if not len(alike := top.actual[top.ranks_as_high]):
        return "No test row ranks as high as these, so they can't be checked. List more rows."
    rows = f"Of the {text.count(len(alike), 'test row')} ranked as high as these"
    if context.dataset.task == "regress":
        verdict = (
            f"{rows}, the mean actual {context.dataset.target_title} is {show(alike.mean())}, "
            f"against {show(top.actual.mean())} for all test rows."
        )
    else:
        verdict = (
            f"{rows}, {alike.sum():,} turned out “{context.fit.labels[at]}”: a hit rate of "
            f"{text.percent(alike.mean())}, against {text.percent(top.actual.mean())} for all "
            "test rows."
        )
    is_rough = len(alike) < _MIN_TEST_ROWS
    return f"{verdict} So few rows give only a rough estimate." if is_rough else verdict
