"""A linear model's coefficients by their importance: as bars, or as a table for a long equation."""

from collections.abc import Sequence

import numpy as np

from playground_core.formatting import show
from playground_core.lab.experiment.explain.equation import Equation, term_values
from playground_core.lab.figures import text
from playground_core.lab.figures.diagrams import charts
from playground_core.lab.views.blocks import Blocks, Chart
from playground_core.lab.views.context import FitContext
from playground_core.validation.checks import Floats, Ints

_MAX_BARS = 16
_MAX_TERMS_IN_A_LINE = 6
_ROWS_IN_VIEW = 12


def is_long(context: FitContext, found: Equation) -> bool:
    """Whether to show a table. The powers of one or two features read better in their order."""
    return len(found.terms) - 1 > _MAX_TERMS_IN_A_LINE and len(context.dataset.features) > 2


def _effects(context: FitContext, found: Equation) -> Floats:
    """Each coefficient times its term's standard deviation, shaped (outputs, terms).

    They come from the printed equation, and not from the model's own weights: multiplying out the
    scaling of a polynomial can change a coefficient's sign.
    """
    spreads = context.cached(
        "term-spreads",
        lambda: term_values(context.fit, found.in_original_units).std(axis=0),
        found.in_original_units,
    )
    with np.errstate(over="ignore", invalid="ignore"):  # A descent may have diverged.
        return np.nan_to_num(found.weights[:, 1:] * spreads)


def _by_importance(effects: Floats) -> Ints:
    return np.argsort(-np.abs(effects).max(axis=0), kind="stable")


def bars(context: FitContext, found: Equation) -> Blocks:
    names, effects = found.terms[1:], _effects(context, found)
    shown = np.sort(_by_importance(effects)[:_MAX_BARS])
    labels = [names[at] + (" (0)" if not found.weights[0, 1 + at] else "") for at in shown]
    chart = charts.bars(labels, effects[0, shown], "Coefficient × its term's standard deviation")
    yield Chart("weights", chart, "The size of each coefficient.", charts.bars_height(len(shown)))
    if len(names) > _MAX_BARS:
        yield text.note(f"The {_MAX_BARS} largest of {len(names)}.")


def _bar(effect: float, largest: float) -> text.Html:
    """A bar from the middle of its cell: to the right if `effect` is above 0."""
    share = effect / largest
    place = f"margin-left:{50 + 50 * min(share, 0):.1f}%;width:{50 * abs(share):.1f}%"
    return text.tag("div", text.tag("div", style=place), class_="pg-effect", title=f"{effect:.4g}")


def table(context: FitContext, found: Equation, outputs: Sequence[str]) -> text.Html:
    """The terms, most important first. `outputs` names each row of the equation's weights."""
    effects = _effects(context, found)
    order, largest = _by_importance(effects), np.abs(effects).max() or 1

    def part(terms: Ints, has_intercept: bool) -> text.Html:
        places = [*(terms + 1), 0] if has_intercept else terms + 1
        columns: dict[str, list[str]] = {"term": [found.terms[at] or "intercept" for at in places]}
        for name, weights in zip(outputs, found.weights, strict=True):
            columns[name] = [show(weights[at], found.digits) for at in places]
        if len(outputs) == 1:
            sizes = (_bar(effects[0, at - 1], largest) if at else "" for at in places)
            columns["importance"] = list(sizes)
        return text.table(columns, kind="pg-long pg-coefficients")

    first, rest = order[:_ROWS_IN_VIEW], order[_ROWS_IN_VIEW:]
    if not len(rest):
        return part(first, True)
    more = f"{text.count(len(rest), 'more term')}, and the intercept"
    return text.stack(part(first, False), text.details(more, part(rest, True), class_="pg-rest"))
