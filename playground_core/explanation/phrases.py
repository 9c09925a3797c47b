"""Counts, lists and long sums in words, for the calculations and captions of every family."""

from collections.abc import Callable, Iterable

import numpy as np

from playground_core.explanation.arithmetic import Expression, total
from playground_core.formatting import show
from playground_core.validation.checks import Array, Floats, Ints

# The terms of a sum, or rows of a table, that are shown one by one.
MAX_TERMS = 12


def tally(count: float) -> str:
    """A number of rows as text. Missing values can make it a fraction, such as 3.75."""
    return show(count, 1) if 0 < count < 0.01 else f"{count:,.2f}".rstrip("0").rstrip(".")


def counted(count: float, noun: str, plural: str | None = None) -> str:
    """The count with its noun, such as "1 row" or "2 rows"."""
    return f"{tally(count)} {noun if tally(count) == '1' else plural or noun + 's'}"


def listed(names: Iterable[object], limit: int | None = None) -> str:
    """The names as "a, b and c", or as "a, b and 4 more" if there are over `limit`."""
    words = [str(name) for name in names]
    if limit is not None and len(words) > limit:
        words[limit - 1 :] = [f"{len(words) - limit + 1:,} more"]
    *others, last = words
    return f"{', '.join(others)} and {last}" if others else last


def sentences(*parts: str) -> str:
    return " ".join(filter(None, parts))


def top_percent(probabilities: Floats) -> str:
    """The largest probability, never rounded up to a certainty."""
    if probabilities.max() > 0.999 and np.count_nonzero(probabilities) > 1:
        return "over 99.9%"
    return f"{show(100 * probabilities.max(), 3)}%"


def most_probable(classes: Array, probabilities: Floats) -> str:
    """A clause that names the most probable class, or tells of a tie."""
    first, *tied = leaders = classes[probabilities == probabilities.max()]
    if tied:
        winner = f"{first}, the first in sorted order"
        return f"it is a tie between {listed(leaders)}, which goes to {winner}"
    return f"{first} is the most probable class, at {top_percent(probabilities)}"


def largest(values: Floats) -> tuple[Ints, Ints]:
    """The indices of the terms to show (all in order, or else the largest), and of the rest."""
    if len(values) <= MAX_TERMS + 1:
        return np.arange(len(values)), np.arange(0)
    order = np.argsort(-np.abs(values), kind="stable")
    return order[:MAX_TERMS], order[MAX_TERMS:]


def short_total(
    values: Floats, term: Callable[[int], Expression | float], *last: float
) -> Expression:
    """The sum of `values`: the largest are written out by `term`, and the rest as one number."""
    shown, rest = largest(values)
    lumped = [float(values[rest].sum())] if len(rest) else []
    return total([*map(term, sorted(shown.tolist())), *lumped, *last])


def shortening_remark(count: int, noun: str) -> str:
    """The sentence that says how `short_total` shortened a sum of `count` terms, if it did."""
    if count <= MAX_TERMS + 1:
        return ""
    return f"The last term of each sum stands for the other {counted(count - MAX_TERMS, noun)}."


def shorten(text: str, longest: int) -> str:
    return text if len(text) <= longest else text[: longest - 1] + "…"
