"""A summary of each column, the balance of the classes, and the duplicate rows."""

from collections.abc import Sequence

import numpy as np

from playground_core.lab.experiment.columns.identifiers import unusable
from playground_core.lab.experiment.columns.leakage import leaking_columns
from playground_core.lab.experiment.columns.summaries import histogram, repeated_rows, shares
from playground_core.lab.experiment.dataset.colours import palette_places
from playground_core.lab.experiment.dataset.dataset import Dataset
from playground_core.lab.experiment.dataset.roles import as_classes
from playground_core.lab.experiment.recipe.recipe import DATA, Recipe
from playground_core.lab.experiment.tables.table import Column, Table
from playground_core.lab.figures import text
from playground_core.lab.figures.diagrams import charts
from playground_core.lab.figures.palette import style
from playground_core.lab.views.blocks import Block, Blocks, Chart
from playground_core.lab.views.context import Context, rows_key

_MAX_COLUMNS = 300
_MAX_SHARES = 8
_NAMED_SHARES = 3


def show(context: Context, recipe: Recipe, dataset: Dataset | None) -> Blocks:
    table = context.table
    key = recipe.key(*DATA) if dataset is None else rows_key(recipe, dataset)
    with context.progress("Summarising the columns"):
        blocks = context.cache.get("glance", key, lambda: list(_blocks(table, dataset)))
    yield from blocks


def _blocks(whole: Table, dataset: Dataset | None) -> Blocks:
    rows = np.setdiff1d(np.arange(len(whole)), whole.erased).astype(np.intp)
    if not len(rows):
        yield text.stack(text.paragraph("There are no rows yet."))
        return
    table = Table(tuple(column.take(rows) for column in whole)) if whole.erased else whole
    yield text.stack(text.paragraph(f"{text.count(len(table), 'row')}. {_duplicates(table)}"))
    if dataset is not None and dataset.target is not None and dataset.task == "classify":
        yield from _class_balance(as_classes(whole[dataset.target.name]).take(rows))
    shown = table.columns[:_MAX_COLUMNS]
    missing = [len(table) - column.filled for column in shown]
    columns: dict[str, Sequence[str]] = {
        "column": [
            text.Html(text.escape(text.shorten(c.name, 40)) + text.note(c.kind)) for c in shown
        ],
        "spread": list(map(_picture, shown)),
        "values": list(map(_values, shown)),
        "missing": [
            f"{count:,} ({text.percent(count / len(table))})" if count else "0" for count in missing
        ],
        "use": _uses(whole, dataset),
    }
    rest = len(table.columns) - len(shown)
    yield text.stack(
        text.table(columns, kind="pg-long pg-glance"),
        text.note(f"{text.count(rest, 'more column')} not shown.") if rest else None,
    )


def _duplicates(table: Table) -> str:
    whole, but_ids = repeated_rows(table)
    if not but_ids:
        return "There are no duplicate rows."
    verb = "repeats" if but_ids == 1 else "repeat"
    aside = ", if identifiers are ignored" if but_ids > whole else ""
    share = text.percent(but_ids / len(table))
    return f"{but_ids:,} ({share}) {verb} an earlier row{aside}."


def _class_balance(target: Column) -> list[Block]:
    codes, counts = shares(target)
    if not len(codes):
        return []
    codes, counts = np.sort(codes), counts[np.argsort(codes)]
    places = palette_places(target.categories or ())
    looks = [style(places[int(code)]) for code in codes]
    labels = [f"{look.glyph} {target.show(code)}" for look, code in zip(looks, codes, strict=True)]
    sizes = [f"{count:,} ({text.percent(count / counts.sum())})" for count in counts]
    figure = charts.bars(labels, counts, "Rows", [look.colour for look in looks])
    figure["data"][0] |= {"text": sizes, "textposition": "outside", "constraintext": "none"}
    figure["layout"]["xaxis"]["range"] = [0, 1.25 * int(counts.max())]
    summary = "; ".join(
        f"{target.show(code)}: {size}" for code, size in zip(codes, sizes, strict=True)
    )
    return [
        text.stack(text.title(f"The classes of {target.name}")),
        Chart("balance", figure, summary, charts.bars_height(len(codes))),
    ]


def _picture(column: Column) -> text.Html:
    """A histogram, or a strip of the commonest categories' shares."""
    if not column.filled:
        return text.Html("")
    if column.is_number:
        counts = histogram(column)
        # A bin that has any rows stays visible, as it may hold the outlier.
        heights = np.where(counts > 0, np.maximum(100 * counts / counts.max(), 6), 0)
        bars = [text.tag("i", style=f"height:{height:.0f}%") for height in heights]
        return text.tag("div", *bars, class_="pg-histogram")
    codes, counts = shares(column)
    if counts[0] < 0.01 * column.filled:
        return text.Html("")
    parts = [
        text.tag(
            "i",
            style=f"width:{100 * count / column.filled:.1f}%",
            title=text.shorten(column.show(code), 60),
        )
        for code, count in zip(codes[:_MAX_SHARES], counts, strict=False)
    ]
    return text.tag("div", *parts, class_="pg-shares")


def _values(column: Column) -> str:
    if not column.filled:
        return "none"
    if column.is_number:
        low, high = (column.show(value, 7) for value in column.distinct[[0, -1]])
        return (
            f"{low} to {high}, median {column.show(column.typical(), 6)}"
            if low != high
            else f"always {low}"
        )
    codes, counts = shares(column)
    if len(codes) > max(column.filled / 2, _NAMED_SHARES):
        return f"{len(codes):,} different"
    named = [
        f"{text.shorten(column.show(code), 24)} {text.percent(count / column.filled)}"
        for code, count in zip(codes[:_NAMED_SHARES], counts, strict=False)
    ]
    rest = len(codes) - len(named)
    return ", ".join(named) + (f" and {rest:,} more" if rest else "")


def _uses(table: Table, dataset: Dataset | None) -> list[str]:
    shown = table.columns[:_MAX_COLUMNS]
    if dataset is None:
        return list(map(unusable, shown))
    roles = {column.name: "feature" for column in dataset.as_given.features}
    leaking = []
    if dataset.target is not None:
        name, is_learnt = dataset.target.name, dataset.task != "cluster"
        roles[name] = "target" if is_learnt else "true labels"
        if is_learnt and dataset.source.is_file and len(table.columns) > 2:
            others = [column.take(dataset.rows) for column in shown if column.name != name]
            leaking = leaking_columns(others, dataset.target)
    uses = [roles.get(column.name) or unusable(column, dataset.task) for column in shown]
    leaks = ["leaks the target" if column.name in leaking else "" for column in shown]
    return ["; ".join(filter(None, parts)) for parts in zip(uses, leaks, strict=True)]
