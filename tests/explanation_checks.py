"""Checks that every explanation must pass."""

from operator import attrgetter

import numpy as np
import pytest

from playground_core.explanation.arithmetic import Expression
from playground_core.formatting import show
from playground_core.lab.experiment.explain.why import why
from tests.calculator import is_calculated


def checked_why(fit, row, threshold=None):
    """One row's explanation, after checking its arithmetic and its final prediction."""
    explanation, answers = why(fit, row, threshold), fit.respond(row)
    predicted = fit.decide(answers, threshold)[0]
    if fit.dataset.task == "regress":
        scale = np.abs(fit.y_train).max()
        assert explanation.prediction == pytest.approx(predicted, rel=1e-6, abs=1e-6 * scale)
    else:
        assert explanation.prediction == predicted
    if explanation.probabilities is not None:
        assert explanation.probabilities == pytest.approx(answers[0], abs=1e-7)
    return checked_calculation(explanation)


def checked_calculation(explanation):
    """The explanation, after checking that each printed expression gives its printed result."""
    for step in explanation.steps:
        assert len({len(column) for column in step.table.values()}) <= 1
        cells = [cell for column in step.table.values() for cell in column]
        for worked in [*(line.expression for line in step.lines), *cells]:
            if isinstance(worked, Expression):
                assert is_calculated(worked), worked.text()
    return explanation


def assert_reaches(explanation, model):
    """Check that the calculation of a training step ends at the state that `model` really has."""
    assert explanation.reached
    for key, value in explanation.reached.items():
        real = np.asarray(key(model) if callable(key) else attrgetter(key)(model))
        if real.dtype.kind == "f":
            scale = np.abs(real[np.isfinite(real)]).max(initial=0)
            np.testing.assert_allclose(value, real, 1e-6, 1e-8 * scale + 1e-12, err_msg=str(key))
        else:
            np.testing.assert_array_equal(value, real, err_msg=str(key))


def printed(explanation):
    """All that the panel says, as one text."""
    parts = [explanation.sentence]
    for step in explanation.steps:
        cells = [cell for column in step.table.values() for cell in column]
        parts += [step.title, *map(str, step.lines), step.remark]
        cells = [cell.value if isinstance(cell, Expression) else cell for cell in cells]
        parts += [show(cell) if isinstance(cell, float) else str(cell) for cell in cells]
    return "\n".join(parts)
