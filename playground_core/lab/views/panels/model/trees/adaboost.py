"""AdaBoost: each round's tree with its error and its weight α, and the margins of the vote."""

import numpy as np

from playground_core import ensembles
from playground_core.explanation.trace import steps_to_keep
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import axis, upright
from playground_core.lab.figures.diagrams import charts
from playground_core.lab.views.blocks import Blocks, Chart
from playground_core.lab.views.context import FitContext
from playground_core.lab.views.panels.model.trees.ensemble import rows_by_set
from playground_core.lab.views.panels.model.trees.members import show_member
from playground_core.validation.checks import Floats, Ints

_MAX_ROUNDS = 20
_MARGINS = np.linspace(-1, 1, 401)


def _errors_by_round(context: FitContext) -> tuple[Ints, dict[str, Floats]]:
    """Numbers of rounds, and the vote's error on the test and training rows after each."""
    fit, parts = context.fit, rows_by_set(context)
    if context.threshold is None:
        series = {name: ensembles.staged_errors(fit.model, *rows) for name, rows in parts.items()}
        return np.arange(fit.model.n_iter_) + 1, series
    counts = np.array(steps_to_keep(fit.model.n_iter_)) + 1
    votes = [fit.with_model(fit.model.reduced_to(count)) for count in counts.tolist()]
    rows = {"test": fit.dataset.test, "training": fit.dataset.train}
    return counts, {
        name: np.array([vote.mistakes(rows[name], context.threshold).mean() for vote in votes])
        for name in parts
    }


def rounds_panel(context: FitContext) -> Blocks:
    model = context.fit.model
    counts, series = context.cached(
        "staged-errors", lambda: _errors_by_round(context), context.threshold
    )
    if model.n_iter_ > 1:
        across, up = axis("Round", **charts.whole_ticks(counts)), charts.share_axis("Error")
        lines = series | {"each tree's ε": model.estimator_errors_[counts - 1]}
        chart = charts.curves(counts, lines, across, up)
        yield Chart("rounds", chart, "The vote's error after each round, and each tree's own.", 220)
    rounds = ensembles.round_table(model, context.fit.names, _MAX_ROUNDS)
    columns = {
        "round": [one.number for one in rounds],
        "its tree": [one.rule for one in rounds],
        "ε": [one.error for one in rounds],
        "α": [one.alpha for one in rounds],
    }
    yield from show_member(context)
    yield text.note(
        "ε is a tree's weighted error, and α is the tree's weight in the vote. On the plot, a "
        "training row's area shows its weight after the last round.",
        "The last tree makes no mistake, so it gets an α that outvotes all the others."
        if not model.estimator_errors_[-1]
        else "",
        text.first_few(_MAX_ROUNDS, model.n_iter_, "rounds"),
    )
    yield text.table(columns, is_part=model.n_iter_ > _MAX_ROUNDS)


def margins_panel(context: FitContext) -> Blocks:
    margins = {
        name: np.sort(ensembles.vote_margins(context.fit.model, *rows))
        for name, rows in rows_by_set(context).items()
    }
    series = {name: own.searchsorted(_MARGINS + 1e-9) / len(own) for name, own in margins.items()}
    smallest = text.decimal(float(margins["training"][0]))
    yield text.scores(("Smallest training margin", smallest, True))
    up = axis("Rows at or below it", range=[0, 1.02], **charts.PERCENT)
    chart = charts.curves(_MARGINS, series, axis("Margin"), up, shapes=[upright(0)])
    yield Chart("vote-margins", chart, "The share of rows with each margin or less.", 280)
    yield text.note(
        "A row's margin is its true class's share of the vote, minus the largest share of any "
        "other class. A margin below 0 is a mistake. More rounds keep raising the smallest "
        "margins, even after the training error reaches 0.",
        "" if context.threshold is None else "This is by the plain vote, without your threshold.",
    )
