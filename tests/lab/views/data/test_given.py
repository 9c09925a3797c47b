import pytest

from tests.lab.app import App

LINK = "/data?view.data=given"


def test_the_textbook_exercise_is_found_by_search_and_worked_out():
    app = App("/classify?data=draw").send({"action": "search", "value": "solve for a probability"})
    app.send(app.field("search")["results"][0]["event"])
    for line in (
        "log-odds of yes = 2 + 3.5 + (−6) = −0.5",
        "P(yes) = 1 / (1 + exp(0.5)) = 0.3775",
        "c = −6 + 1 × 3.5 = −2.5",
        "hours = (0 − (−2.5)) / 0.05 = 50",
    ):
        assert line in app.text
    assert not app.alerts
    assert app.traces("given")["the solution"]["x"] == [50]


def test_a_link_keeps_the_whole_question():
    app = App(LINK).set("view.coefficients", "β0 = 1,5; -2; 0,5").set("view.point", "1; 4")
    app.set("view.names", "<b>dose, $5 to $9").set("view.solve", "2").set("view.goal", "0.9")
    again = App(app.link)
    assert "P(yes) is 0.9 at $5 to $9 = 5.394, with <b>dose = 1. It rises" in again.text
    assert "<b>dose" not in again.markup


def test_linear_regression_solves_for_a_prediction():
    app = App(f"{LINK}&view.family=linear&view.coefficients=50,-2&view.point=3&view.goal=20")
    assert "The predicted y is 44" in app.text
    assert "is 20 at hours = 15. It falls" in app.text


@pytest.mark.parametrize(
    ("key", "value", "reason", "predicts"),
    [
        ("goal", "50", "between 0 and 1", True),
        ("goal", "100%", "between 0 and 1", True),
        ("goal", "", "not a number", True),
        ("coefficients", "-6, 0, 1", "changing hours changes nothing", True),
        ("coefficients", "-6, 1e-300, 1", "changing hours changes nothing", True),
        ("coefficients", "-6, 0,05, 1", "has 3 features, and Point has 2 values", False),
        ("coefficients", "7", "Give the intercept", False),
        ("point", "40, many", "“many” is not a number", False),
        ("point", "40, 1e99", "not a number within", False),
    ],
)
def test_a_bad_question_is_refused_and_stays_typed(key, value, reason, predicts):
    app = App(LINK).set(f"view.{key}", value)
    assert reason in app.alerts
    assert ("P(no) =" in app.text) == predicts
    assert app.field(f"view.{key}")["value"] == value


def test_a_class_link_can_hide_the_answer_and_show_the_question():
    app = App(f"{LINK}&hide=why")
    assert app.field("view.coefficients")
    assert "0.3775" not in app.text
    assert "0.3775" in app.press("Reveal").text
