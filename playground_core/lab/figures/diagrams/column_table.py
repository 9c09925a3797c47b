"""The rows of Set up's table: what each column holds, and how the target changes with it."""

import numpy as np

from playground_core.formatting import show
from playground_core.lab.experiment.columns.strength import Relation
from playground_core.lab.experiment.columns.summaries import histogram, shares
from playground_core.lab.experiment.dataset.colours import palette_places
from playground_core.lab.experiment.dataset.proposal import Proposal
from playground_core.lab.experiment.tables.table import Column
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import Spec
from playground_core.lab.figures.palette import style
from playground_core.validation.checks import Floats

_MAX_NAMED = 3
# A numeric column with no more bins than this is listed like categories.
_FEW_BINS = 3


def relation_title(proposal: Proposal, positive: int) -> list[str]:
    """The table's headings."""
    target = proposal.target
    if target is None or not proposal.relations:
        return ["Use", "Column", "Distribution"]
    name = text.shorten(target.name, 24)
    if target.is_number:
        what = f"Mean {name}"
    elif target.n_distinct == 2:
        what = f"Share with {name} = {text.shorten(target.show(positive), 16)}"
    else:
        what = name
    return ["Use", "Column", f"{what}, by this column", "Strength"]


def column_rows(proposal: Proposal, positive: int) -> list[Spec]:
    """The strongest first, and last those that start unused."""
    columns = sorted(proposal.ranked(proposal.columns), key=lambda c: c.name in proposal.unused)
    usable = [proposal.relations[c.name] for c in proposal.features if proposal.relations]
    means = [found.means[found.counts > 1] for found in usable] or [np.zeros(1)]
    # The curves share one scale, so that a flat one looks flat.
    low = min(m.min(initial=np.inf) for m in means)
    high = max(m.max(initial=-np.inf) for m in means)
    rows = []
    for column in columns:
        row: Spec = {"name": column.name, "label": text.shorten(column.name, 40)}
        row["detail"] = values(column)
        if reason := proposal.unused.get(column.name):
            row["reason"] = f"Starts unused: {reason}."
        elif found := proposal.relations.get(column.name):
            assert proposal.target is not None
            row |= _relation(column, found, proposal.target, positive, (low, high))
        elif column.is_number:
            counts = histogram(column)
            row["bars"] = (counts / counts.max()).round(3).tolist()
        rows.append(row)
    return rows


def values(column: Column) -> str:
    """What the column holds, in a few words."""
    if not column.filled:
        return "empty"
    if column.is_number:
        low, high = (_number(column, value) for value in column.ends)
        held = f"{low} to {high}" if low != high else f"always {low}"
    elif column.n_distinct > _MAX_NAMED:
        held = f"{column.n_distinct:,} different values"
    else:
        pairs = zip(*shares(column), strict=True)
        held = ", ".join(f"{_name(column, code)} ({n / column.filled:.0%})" for code, n in pairs)
    n_missing = len(column.values) - column.filled
    return f"{held}; {n_missing:,} missing" if n_missing else held


def _number(column: Column, value: float) -> str:
    is_large = 10_000 <= abs(value) < 1e15 and not column.origin
    return f"{value:,.0f}".replace("-", "−") if is_large else column.show(value)


def _name(column: Column, value: float) -> str:
    return "missing" if np.isnan(value) else text.shorten(column.show(value), 18)


def _relation(
    column: Column, found: Relation, target: Column, positive: int, ends: tuple[float, float]
) -> Spec:
    def mean(outputs: Floats) -> str:
        if target.is_number:
            rounded = float(f"{outputs[0]:.3g}")
            return show(outputs[0]) if target.origin else _number(target, rounded)
        if target.n_distinct == 2:
            return f"{outputs[positive]:.0%}"
        return f"{outputs.max():.0%} {_name(target, float(outputs.argmax()))}"

    row: Spec = {"strength": round(found.strength, 3)}
    means = found.means[~np.isnan(found.values)]
    if not column.is_number or len(means) <= _FEW_BINS:
        commonest = np.sort(np.argsort(-found.counts, kind="stable")[:_MAX_NAMED])
        parts = [f"{_name(column, found.values[at])}: {mean(found.means[at])}" for at in commonest]
        more = ["…"] if len(found.counts) > _MAX_NAMED else []
        return row | {"words": " · ".join(parts + more)}
    heights = (means - ends[0]) / (ends[1] - ends[0] or 1)
    places = palette_places(target.categories or [0])
    drawn = [positive] if target.n_distinct == 2 and not target.is_number else range(len(places))
    return row | {
        "curves": [[style(places[at]).colour, heights[:, at].round(3).tolist()] for at in drawn],
        "words": f"lowest values: {mean(means[0])} · highest: {mean(means[-1])}",
    }
