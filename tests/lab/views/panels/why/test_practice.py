"""Practice: blanks, marking, common mistakes, hints, new tables and the sheet."""

import math
import re

import pytest

from playground_core.explanation.calculation import has_explanation
from playground_core.formatting import show
from playground_core.lab.experiment.explain.rounding import is_round
from playground_core.lab.experiment.practice.marking import read_answer
from playground_core.lab.state import events
from playground_core.lab.state.backup import write_backup
from playground_core.lab.views.panels.why.practising import Practice, kinds
from tests.experiments import RELEASED, for_entries, typed
from tests.lab.app import App, as_sent, words_of

DESCENT = "regress", {"x": [1, 2, 3], "y": [1, 2, 3]}
TWO_PAIRS = "classify", {"x": [1, 2, 10, 11], "class": ["a", "a", "b", "b"]}
POINTS = "classify", {"x": [3, 9, 0], "y": [4, 9, 20], "class": ["a", "b", "b"]}
WEATHER = "/classify?data=weather&panel=practice&"
SUNNY = "probe=sunny,cool&data.x=outlook&data.y=temperature&data.extra=humidity,windy"
BAYES = f"{WEATHER}model=categorical-nb&{SUNNY}&slice=humidity,high,windy,true"


def practising(example, model, **settings):
    task, columns = example
    app = App(f"/{task}?data=draw&panel=practice&model={model}")
    app.do(events.Change(typed(columns) | {"data.x": None, "data.y": None, "data.target": None}))
    return app.do(events.Change({key.replace("_", ".", 1): v for key, v in settings.items()}))


def descent():
    return practising(DESCENT, "gradient-descent", model_learning_rate=0.1, model_max_iter=5)


def boxes(app):
    fields = [field for field in app.fields if field["kind"] == "blanks"]
    cells = [(field, cell) for field in fields for row in field["rows"] for cell in row]
    return [cell | {"event": field["event"]} for field, cell in cells if isinstance(cell, dict)]


def checked(app, answers):
    """Blanks that are not named are emptied."""
    assert answers.keys() <= {box["label"] for box in boxes(app)}
    messages = [
        box["event"] | {"blank": box["blank"], "value": answers.get(box["label"], "")}
        for box in boxes(app)
    ]
    return app.send(*messages, app.button("Check")["event"])


def marks(app):
    return {box["label"]: box["mark"] for box in boxes(app) if box["mark"]}


def open_exercise(app):
    context = app.context.fitted(app.dataset)
    return Practice(context, context.chosen(kinds(context))).exercise


@for_entries()
def test_every_model_can_be_practised_and_shows_no_answer(entry):
    quick = "&model.n_estimators=2" if any(c.name == "n_estimators" for c in entry.controls) else ""
    data = "counts" if entry.inputs.kind == "counts" else "draw"
    app = App(f"/{entry.task}?data={data}&model={entry.id}&panel=practice{quick}")
    app.send({"action": "another-one", "value": "7"})
    assert len(app.dataset.train) == len(app.dataset) <= 8
    asked = 0
    for kind, _ in app.field("view.exercise")["options"]:
        blanks = open_exercise(app.set("view.exercise", kind)).blanks
        if not blanks:
            continue
        asked += 1
        figure, shown = app.charts["main"], app.text
        shown += str([c for f in app.fields for r in f.get("rows", ()) for c in r if str(c) == c])
        assert set(app.scores.values()) == {"?"}
        assert {trace["meta"] for trace in figure["data"]} <= {"points", "marks"}
        given = {show(line.value) for line in open_exercise(app).explanation.given}
        secrets = {show(blank.value) for blank in blanks if not is_round(blank.value, 3)} - given
        assert not secrets & set(re.findall(r"−?\d+\.\d+", shown))
        answers = [
            box["event"] | {"blank": box["blank"], "value": f"{blanks[box['blank']].value:.4g}"}
            for box in boxes(app)
        ]
        assert f"All {len(blanks)} are right" in app.send(*answers).press("Check").text
    assert asked or not (entry in RELEASED or has_explanation(entry.estimator))


def test_only_the_first_wrong_step_is_marked():
    app = checked(descent(), {"MSE": "14/3", "∂MSE/∂w": "-9.4", "∂MSE/∂b": "7", "new b": "0.4"})
    assert marks(app) == {"MSE": "right", "∂MSE/∂w": "wrong"}
    assert app.alerts.endswith("Step 2, ∂MSE/∂w: “-9.4” is not right.")


def test_rounding_is_carried_forward_but_not_presumed():
    app = descent()
    assert marks(checked(app, {"∂MSE/∂w": "-9.3", "new w": "0.9300"}))["new w"] == "right"
    assert marks(checked(app, {"∂MSE/∂w": "-9.333", "new w": "0.9300"}))["new w"] == "wrong"
    assert "not precise enough" in checked(app, {"new w": "0.9"}).alerts
    assert "not a number" in checked(app, {"new w": "<b>"}).alerts


@pytest.mark.parametrize(
    ("make", "label", "answer", "mistake"),
    [
        (descent, "∂MSE/∂w", "-4.667", "½ MSE"),
        (descent, "new b", "0.2", "½ MSE"),
        (descent, "new w", "-0.933", "adding the gradient"),
        (descent, "ŷ − y, row 2", "2", "sign"),
        (lambda: practising(TWO_PAIRS, "gaussian-nb"), "variance in a", "0.5", "by n − 1"),
        (lambda: practising(POINTS, "knn", probe="0,0"), "to row 1", "25", "no square root"),
        (
            lambda: practising(POINTS, "knn", probe="0,0", prep_scaling="z-score"),
            "to row 1",
            "5",
            "unscaled",
        ),
        (
            lambda: practising(
                TWO_PAIRS, "knn", prep_scaling="z-score", prep_ddof=1, view_exercise="table"
            ),
            "sd of x",
            "4.528",
            "by n, where",
        ),
        (lambda: App(f"{WEATHER}model=id3"), "this node", "0.652", "ln, where this needs log₂"),
        (lambda: App(f"{WEATHER}model=id3"), "gain", "0.0743", "base 10"),
        (lambda: App(f"{BAYES}&model.alpha=1"), "P(outlook: sunny | yes)", "2/9", "no smoothing"),
        (lambda: App(f"{BAYES}&model.alpha=1"), "share of no", "79.5%", "no smoothing"),
        (lambda: App(f"{BAYES}&model.alpha=0"), "product for yes", "0.00823", "no prior"),
        (lambda: App(f"{BAYES}&model.alpha=0"), "P(no | x)", "0.875", "no prior"),
    ],
)
def test_a_common_mistake_is_named(make, label, answer, mistake):
    assert mistake in checked(make(), {label: answer}).alerts


@pytest.mark.parametrize(
    ("text", "value"),
    [("−0,5", -0.5), ("2 / 8", 0.25), ("25%", 0.25), ("1,250.5", 1250.5), ("-∞", -math.inf)],
)
def test_answers_are_read_as_people_write_them(text, value):
    assert read_answer(text).value == value


@pytest.mark.parametrize("text", ["1/0", "nan", "1/2/3", "%", "1..2", "∞/∞", "√2"])
def test_what_is_no_number_is_not_read(text):
    assert read_answer(text) is None


def test_the_hint_comes_before_the_answer():
    app = checked(descent(), {"∂MSE/∂w": "1"})
    assert app.button("Show the answer")["disabled"]
    assert "9.333" not in app.send(app.button("Show the answer")["event"]).text
    assert "Hint: ∂MSE/∂w = 2 / 3 × (−1 × 1 +" in app.press("Hint", times=2).text
    assert "9.333" not in app.text
    assert "= −9.333" in app.press("Show the answer").text


def test_an_attempt_outlasts_a_reload_and_a_look_elsewhere_but_is_in_no_link():
    app = checked(descent(), {"MSE": "4.667"})
    assert "4.667" not in app.link
    assert not marks(app.set("view.step", "2"))
    app.set("view.step", "1")
    resumed = App().do(events.Resume(app.link, as_sent(write_backup(app.state))))
    assert marks(resumed) == {"MSE": "right"}


def test_a_seed_gives_each_student_a_table_and_undo_gives_theirs_back():
    app, other = descent(), App("/regress?model=gradient-descent&panel=practice")
    own = app.query["data.points"]
    first = app.set("view.seed", "20261234").query["data.points"]
    assert "Undo brings back" in app.text
    assert other.set("view.seed", "20261234").query["data.points"] == first
    assert App(app.link).field("view.seed")["value"] == "20261234"
    assert app.press("Another one").query["data.points"] not in (own, first)
    assert "whole number" in app.set("view.seed", "Ann").alerts
    assert app.press("Undo").press("Undo").query["data.points"] == own


def test_a_click_on_the_plot_sets_the_point_and_shows_no_calculation():
    app = App("/classify?model=knn&panel=practice").point("probe", 0.5, 0.5)
    assert app.query["panel"] == "practice"
    assert boxes(app)


def test_the_sheet_holds_the_attempt_and_no_other_answer():
    app = checked(descent(), {"MSE": "4.67", "∂MSE/∂w": "-4.667"}).press("Hint")
    sheet = words_of(app.download("My answers"))
    for part in "MSE = 4.67 [right]", "[wrong, with a hint]", "1 of 11 right. Checks: 1", "½ MSE":
        assert part in sheet
    assert "9333" not in sheet
    assert "not a secure exam" in sheet
    assert "not a secure exam" in app.text


def test_the_components_of_pca_can_be_practised():
    table = "cluster", {"a": [1, 2, 4, 5], "b": [2, 1, 5, 4]}
    app = practising(table, "kmeans", data_components=2, view_exercise="pca")
    assert 6 in [round(blank.value, 9) for blank in open_exercise(app).blanks]


def test_a_prediction_is_practised_with_the_users_own_line():
    app = practising(TWO_PAIRS, "logistic", probe="10", weights="intercept,-4,x,0.5")
    assert marks(checked(app, {"P(b)": "0.7311"})) == {"P(b)": "right"}


def test_the_share_of_the_variance_is_not_told_while_it_is_asked():
    table = "cluster", {"a": [1, 2, 4, 5], "b": [2, 1, 5, 4]}
    app = practising(table, "kmeans", data_components=1)
    app.set("panel", "practice").set("view.exercise", "pca")
    assert "90" not in app.text + str(app.charts["main"]["layout"]["xaxis"]["title"])
    assert "by n, where" in checked(app, {"λ₁": "4.5"}).alerts
    assert "λ₁" in [box["label"] for box in boxes(app.press("Another one"))]


def test_a_round_smallest_distance_is_not_told_while_it_is_asked():
    app = practising(("cluster", {"x": [0, 4, 13, 30]}), "hierarchical")
    table = next(field for field in app.fields if field["kind"] == "blanks")
    assert [row[1] for row in table["rows"]] == ["?", "13", "30"]
    assert "least is 4" not in app.text


def test_a_fraction_of_rounded_numbers_is_rounded_too():
    assert marks(checked(descent(), {"new w": "2.80/3.001"})) == {"new w": "right"}
    assert marks(checked(descent(), {"new w": "280/301"})) == {"new w": "wrong"}


def test_a_new_table_comes_with_a_model_small_enough_to_work_by_hand():
    app = App("/classify?model=adaboost&panel=practice&data.n_samples=20").set("view.seed", "7")
    assert app.query["model.n_estimators"] == "3"
    assert app.set("model.n_estimators", "5").set("view.seed", "8").fit.model.n_estimators == 5


def test_an_edit_takes_back_the_verdict_until_the_next_check():
    app = descent()
    app = checked(app, {blank.label: f"{blank.value:.4g}" for blank in open_exercise(app).blanks})
    assert "All 11 are right" in app.text
    last = boxes(app)[-1]
    app.send(last["event"] | {"blank": last["blank"], "value": "7"})
    assert "are right" not in app.text
    assert "changed since the last check" in app.text
    assert "10 of 11 right" in app.download("My answers")
    assert "“7” is not right" in app.press("Check").alerts


def test_each_of_the_first_twenty_steps_opens_and_an_exercise_starts_at_the_first():
    app = App("/regress?model=gradient-descent&model.learning_rate=0.001&panel=play")
    first = [str(step) for step in range(1, 21)]
    assert [frame["step"] for frame in app.frames[1:21]] == first
    menu = app.press("Practise it").field("view.step")
    assert [step for step, _ in menu["options"][:20]] == first
    assert menu["value"] == "1"
    assert app.set("view.step", "5").press("Another one").field("view.step")["value"] == "1"
    app.set("panel", "play").set("view.step", "5").press("Practise it")
    assert app.field("view.step")["value"] == "5"
    assert app.set("panel", "play").set("panel", "practice").field("view.step")["value"] == "1"


@pytest.mark.parametrize(
    "settings",
    [
        "model=mlp&model.weights_init=1,2,3&model.max_iter=5",
        "model=perceptron&model.start_weights=intercept,-7,x1,1,x2,1",
        "model=knn&view.exercise=fit",
        "model=c45&view.exercise=fit",
    ],
)
def test_another_one_always_gives_an_exercise(settings):
    app = App(f"/classify?data.n_samples=20&panel=practice&{settings}")
    assert "ignored" not in app.alerts
    assert boxes(app.send({"action": "another-one", "value": "7"}))
