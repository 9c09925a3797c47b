"""What must hold of any working that is shown."""

import numpy as np
import pytest

from playground_core.arithmetic import show
from playground_core.lab.experiment.why import why
from tests.calculator import calculate


def checked_why(fit, row, threshold=None):
    """The working for one row, having checked its sums and that it reaches the real prediction."""
    working, answers = why(fit, row, threshold), fit.respond(row)
    predicted = fit.decide(answers, threshold)[0]
    if fit.dataset.task == "regress":
        scale = np.abs(fit.y_train).max()
        assert working.prediction == pytest.approx(predicted, rel=1e-6, abs=1e-6 * scale)
    else:
        assert working.prediction == predicted
    if working.probabilities is not None:
        assert working.probabilities == pytest.approx(answers[0], abs=1e-7)
    for step in working.steps:
        assert len({len(column) for column in step.table.values()}) <= 1
        for line in step.lines:
            assert show(calculate(line.expression.text())) == show(line.value), str(line)
    return working


def printed(working):
    """All that the panel says, as one text."""
    parts = [working.sentence]
    for step in working.steps:
        cells = [cell for column in step.table.values() for cell in column]
        parts += [step.title, *map(str, step.lines), step.remark]
        parts += [show(cell) if isinstance(cell, float) else str(cell) for cell in cells]
    return "\n".join(parts)
