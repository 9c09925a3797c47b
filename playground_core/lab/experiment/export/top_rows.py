"""The rows with the highest predictions, and how such rows turned out among the test rows."""

from dataclasses import dataclass, replace

import numpy as np

from playground_core.lab.experiment.export.predictions import Predictions, apart_from
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.validation.checks import Bools, Floats, Ints

# For a numeric target, these stand in for the position of a label.
LOWEST, HIGHEST = 0, 1


@dataclass(frozen=True)
class TopRows:
    predictions: Predictions
    # For each test row: its target, or whether it is of the class; and whether it ranks as high.
    actual: Floats
    ranks_as_high: Bools


def top_rows(fit: Fit, found: Predictions, at: int, count: int, among: Ints) -> TopRows:
    """The `count` rows of `among` that rank highest for the label at that position.

    Ties keep the table's order. The test rows are not limited to `among`, which may have been
    chosen by the very outcome: no customer who stayed has churned.
    """

    def scores(answers: Floats) -> Floats:
        if fit.dataset.task == "regress":
            return answers if at == HIGHEST else -answers
        return fit.ranking(answers, at)

    own = scores(found.responses)
    able = np.flatnonzero(np.isin(found.answered, among))
    best = able[np.argsort(-own[able], kind="stable")[:count]]
    rank = np.full(len(found.table), np.nan)
    rank[found.answered[best]] = np.arange(1, len(best) + 1)
    added = [*apart_from(found.table.by_name, [("rank", rank)]), *found.added]

    test = fit.dataset.test
    truth = fit.dataset.y[test]
    actual = truth if fit.dataset.task == "regress" else truth == fit.labels[at]
    cutoff = own[best].min(initial=np.inf)
    # The same row can differ in its last digits when it is predicted in another block.
    tested = scores(fit.responses[test])
    ranks_as_high = (tested >= cutoff) | np.isclose(tested, cutoff, rtol=1e-12, atol=0)
    return TopRows(replace(found, added=added, order=found.answered[best]), actual, ranks_as_high)
