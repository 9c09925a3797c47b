"""Over every exercise: honest arithmetic from the numbers on screen passes, and errors never do."""

import math
import re

import numpy as np
import pytest

from playground_core.formatting import show
from playground_core.lab.catalogue.numerals import parse_number
from playground_core.lab.experiment.practice.marking import mark
from tests.experiments import for_entries
from tests.lab.app import App
from tests.lab.views.panels.why.test_practice import checked, marks, open_exercise, practising

NUMBER = re.compile(r"\d+(?:\.\d+)?(?:e−?\d+)?")
SLOW_DESCENT = "regress", {"x": [1, 2, 4, 5], "y": [2, 3, 7, 8]}


def on_screen(app):
    """The size of every number that the student can read."""
    rows = [row for field in app.fields for row in field.get("rows", ())]
    cells = [cell for row in rows for cell in row if isinstance(cell, str)]
    values = [str(field["value"]) for field in app.fields if field["kind"] == "text"]
    return np.array(list(map(parse_number, NUMBER.findall(" ".join([app.text, *cells, *values])))))


def by_hand(exercise, printed, digits, rounds_each_term):
    """Every answer of a student who reads numbers off the screen, and goes on from their own."""
    answers = {}

    def rounded(value):
        return parse_number(show(value, digits))

    def work(part, at):
        if (source := exercise.source(part, at)) is not None:
            is_negated = part.value * exercise.blanks[source].value < 0
            return parse_number(answers[source]) * (-1 if is_negated else 1)
        if not part.operands:
            nearest = printed[np.abs(printed - abs(part.value)).argmin()]
            is_printed = math.isclose(nearest, abs(part.value), rel_tol=1e-3)
            return math.copysign(nearest, part.value) if is_printed else part.value
        with np.errstate(all="ignore"):
            value = float(part.compute(*(np.float64(work(one, at)) for one in part.operands)))
        return rounded(value) if rounds_each_term else value

    for at, blank in enumerate(exercise.blanks):
        value = rounded(work(blank.expression, at))
        answers[at] = show(value, digits) if abs(value) >= 10**digits else f"{value:#.{digits}g}"
    return answers


def check_marking(app, rng, max_wrong):
    exercise, printed = open_exercise(app), on_screen(app)
    every = set(range(len(exercise.blanks)))
    for rounds_each_term in False, True:
        honest = by_hand(exercise, printed, exercise.digits, rounds_each_term)
        found = mark(exercise, honest)
        assert found.right == every, (app.link, found.mistake, honest[found.mistake.blank])
    signed = [at for at in every if 0 < abs(exercise.blanks[at].value) < math.inf]
    for at in rng.permutation(signed)[:max_wrong].tolist():
        earlier = {before: honest[before] for before in range(at)}
        for factor in -1, 0, 0.9, 1.1:
            wrong = {at: f"{factor * exercise.blanks[at].value:.4g}"}
            for answers in wrong, earlier | wrong:
                assert at not in mark(exercise, answers).right, (app.link, at, wrong)


def exercises(entry, seed, scaling="none"):
    """The app at each kind of exercise in turn, and at the first and last steps of training."""
    app = App(f"/{entry.task}?data=draw&model={entry.id}&panel=practice")
    app.send({"action": "another-one", "value": str(seed)}, {"set": {"prep.scaling": scaling}})
    for kind, _ in app.field("view.exercise")["options"]:
        yield app.set("view.exercise", kind)
        for menu in [field for field in app.fields if field.get("key") == "view.step"]:
            yield app.set("view.step", menu["options"][-1][0])


@for_entries()
def test_honest_arithmetic_passes_and_errors_do_not(entry):
    rng = np.random.default_rng(0)
    for seed, scaling in (14, "none"), (3, "z-score"):
        for app in exercises(entry, seed, scaling):
            check_marking(app, rng, max_wrong=1)


@pytest.mark.parametrize(
    ("step", "right", "wrong"), [("200", "-0.00038", "0.02"), ("5", "-0.1266", "-0.20")]
)
def test_a_gradient_whose_terms_cancel_is_marked_by_its_true_value(step, right, wrong):
    app = practising(SLOW_DESCENT, "gradient-descent", model_learning_rate=0.05)
    blanks = open_exercise(app.set("view.step", step)).blanks
    (label,) = [b.label for b in blanks if math.isclose(b.value, float(right), rel_tol=0.02)]
    assert marks(checked(app, {label: right})) == {label: "right"}
    assert marks(checked(app, {label: wrong})) == {label: "wrong"}
    check_marking(app, np.random.default_rng(0), max_wrong=20)


def test_rounding_that_spoils_a_later_answer_is_named():
    app = practising(SLOW_DESCENT, "gradient-descent", model_learning_rate=0.05)
    exercise = open_exercise(app.set("view.step", "200"))
    assert f"Keep at least {exercise.digits} significant digits" in app.text
    mistake = mark(exercise, by_hand(exercise, on_screen(app), 3, False)).mistake
    assert f"Keep {exercise.digits} significant digits" in mistake.reason


def test_a_tiny_density_is_not_zero():
    app = App("/classify?model=gaussian-nb&panel=practice").set("view.seed", "14")
    tiny = next(blank for blank in open_exercise(app).blanks if 0 < blank.value < 1e-4)
    assert "small, but not 0" in checked(app, {tiny.label: "0"}).alerts
    typed = f"{tiny.value:.2e}".replace("e", "×10^")
    assert marks(checked(app, {tiny.label: typed})) == {tiny.label: "right"}
