"""Set up: what to predict, how to test it, and which columns to predict it from."""

from playground_core.explanation import phrases
from playground_core.formatting import show as show_number
from playground_core.lab.experiment.columns.missing_codes import (
    likely_codes,
    possible_codes,
    read_codes,
)
from playground_core.lab.experiment.columns.summaries import repeated_rows
from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.lab.experiment.dataset.features import feature_names
from playground_core.lab.experiment.dataset.proposal import propose
from playground_core.lab.experiment.dataset.row_filter import condition
from playground_core.lab.experiment.dataset.targets import possible_tasks
from playground_core.lab.experiment.recipe.recipe import DATA, Recipe
from playground_core.lab.experiment.tables.table import Table
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import Spec
from playground_core.lab.figures.diagrams.column_table import column_rows, relation_title, values
from playground_core.lab.state import events
from playground_core.lab.state.messages import to_message
from playground_core.lab.views import forms, messages
from playground_core.lab.views.blocks import PAUSE, Blocks, Box, form
from playground_core.lab.views.context import Context
from playground_core.lab.views.controls import filter_form, score_form
from playground_core.lab.views.controls.data_form import log_target_field
from playground_core.validation.refusal import Refusal

_ROWS_IN_VIEW = 8
_WAYS = {
    "random": "at random",
    "group": "in whole groups by {}",
    "last": "the latest by {}",
    "marked": "as marked in {}",
}


def show(context: Context, recipe: Recipe, dataset: Dataset | None) -> Blocks:
    table = context.table
    if recipe.source.maker or not len(table) or (dataset and dataset.distances is not None):
        yield text.paragraph("This data has no columns to choose. Pick a table, or upload one.")
        return
    target = "" if recipe.task == "cluster" else recipe["data.target"] or ""
    facts = table.remembered("facts", None, lambda: _facts(table))
    name = recipe.upload.name if recipe.upload else recipe.source.label
    predicted = dataset.target if dataset and target else None
    summary = text.note(f"{target}: {values(predicted)}") if predicted else None
    yield Box(
        "set-up",
        [
            text.stack(text.title(f"{text.shorten(name, 60)} · {facts}")),
            form(_target_menu(recipe, table, target)),
            text.stack(summary),
            form(
                log_target_field(context, dataset),
                _rows(context),
                _test_rows(context, dataset),
                _missing_codes(recipe),
            ),
        ],
    )
    yield from messages.risks(context)
    if recipe["data.x"] is None:
        return
    yield form(_buttons(recipe))
    yield PAUSE
    with context.progress("Summing up the columns"):
        listed = context.cache.get(
            "set-up", recipe.key(*DATA), lambda: _columns(recipe, table, dataset)
        )
    yield form(_unused_note(recipe, table), listed)


def _facts(table: Table) -> str:
    facts = [text.count(len(table) - len(table.erased), "row")]
    if table.filtered_out:
        facts.append(f"{len(table.filtered_out):,} more filtered out")
    if repeats := repeated_rows(table.passing):
        facts.append(f"{repeats:,} the same as an earlier row")
    return " · ".join(facts)


def _target_menu(recipe: Recipe, table: Table, target: str) -> Spec:
    tasks = set(recipe.source.tasks)
    able = table.remembered("tasks", None, lambda: {c.name: possible_tasks(c) for c in table})
    names = [name for name, own in able.items() if tasks.intersection(own[:1]) or name == target]
    nothing = "Nothing: find clusters" if "cluster" in tasks else ""
    menu = forms.choice("set-up.target", "What do you want to predict?", {}, target)
    menu["options"] = forms.menu_options(names, nothing)
    return menu | forms.sends(events.ChooseTarget())


def _rows(context: Context) -> Spec | None:
    words = condition(context.recipe)
    label = f"Rows: only where {words}" if words else "Rows: all"
    return forms.fold(label, *filter_form.fields(context), key="set-up.rows")


def how_tested(dataset: Dataset) -> str:
    """The test rows' share, and how they were chosen."""
    way = _WAYS[dataset.split.by].format(text.shorten(dataset.split.column or "position", 30))
    return f"{len(dataset.test) / len(dataset):.0%}, {way}"


def _test_rows(context: Context, dataset: Dataset | None) -> Spec | None:
    recipe = context.recipe
    if recipe.task == "cluster":
        return None
    label = "Test rows"
    if dataset is not None and len(dataset.test):
        label += f": {how_tested(dataset)}"
    elif dataset is not None:
        label += ": none"
    size = None if recipe["split.by"] == "marked" else context.setting("split.test_size")
    fields = score_form.split_fields(context, dataset)
    return forms.fold(label, size, *fields, key="set-up.test-rows")


def _missing_codes(recipe: Recipe) -> Spec | None:
    if recipe.upload is None:
        return None
    table, given = recipe.upload.table, recipe["data.missing"]
    if not (codes := possible_codes(table, given)):
        return None
    options = {
        name: f"{show_number(code, 10)} in {text.shorten(name, 30)}" for name, code in codes.items()
    }
    is_sure = codes == likely_codes(table)
    label = "Taken for missing values" if is_sure else "Do any of these mean a missing value?"
    ticked = list(read_codes(given, table))
    field = forms.choice("set-up.missing", label, options, ticked, "checks")
    return field | forms.sends(events.MarkMissing())


def _buttons(recipe: Recipe) -> Spec | None:
    features = text.count(len(feature_names(recipe)), "feature")
    verb = "Find clusters in" if recipe.task == "cluster" else "Fit on"
    return forms.row(
        forms.button(f"{verb} {features}", events.GoTo(recipe.task), primary=True),
        forms.button("Plot the best two", events.PlotBestTwo()),
    )


def _unused_note(recipe: Recipe, table: Table) -> Spec | None:
    """The unused columns are last in the table, which may be a long way down."""
    used = *feature_names(recipe), recipe["data.target"]
    names = [text.shorten(name, 30) for name in table.by_name if name not in used]
    is_long = len(table.columns) > _ROWS_IN_VIEW
    return forms.note(f"Not used: {phrases.listed(names, 8)}.") if names and is_long else None


def _columns(recipe: Recipe, table: Table, dataset: Dataset | None) -> Spec | None:
    try:
        proposal = propose(recipe, table, recipe["data.target"])
    except Refusal:  # The page says why, above.
        return None
    positive = dataset.positive if dataset else 0
    return {
        "kind": "column-table",
        "key": "data.extra",
        "label": "Features",
        "headings": relation_title(proposal, positive),
        "options": column_rows(proposal, positive),
        "value": feature_names(recipe),
        "event": to_message(events.UseColumn("", True)),
    }
