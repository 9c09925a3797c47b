"""A class link offers only what was chosen, and what it hides shows by no route until Reveal."""

import json
import re
from itertools import chain

import pytest

from playground_core.lab.catalogue import ENTRIES, FIRST_MODEL
from playground_core.lab.experiment.recipe.recipe import FIT, SCORE
from playground_core.lab.figures.text import with_maths
from playground_core.lab.lessons import Lesson, LessonStep, all_lessons
from playground_core.lab.state import events
from playground_core.lab.state.apply import apply
from playground_core.lab.state.messages import from_message
from playground_core.lab.views.blocks import Chart, Code, Player, TreeDrawing
from playground_core.lab.views.panels.registry import tabs
from tests.lab.app import App

each_entry = pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: f"{entry.task}-{entry.id}")
QUICK = {"model.n_estimators": "2", "model.n_init": "1", "model.max_iter": "5", "split.folds": "2"}
BEST_K = "/classify?data.n_samples=60&question=Which+k+is+best%3F&panel=choose-k"


def opened(entry, **settings):
    data = "&data=counts" if entry.inputs.kind == "counts" else ""
    app = App(f"/{entry.task}?model={entry.id}&data.n_samples=30&panel=about{data}")
    quick = {key: value for key, value in QUICK.items() if key in app.query}
    return app.send({"set": quick | settings})


def every_panel(app):
    """The panels that all of a task's models share are opened for its first model alone."""
    grouped, recipe = tabs(app.context.fitted(app.dataset)), app.state.recipe
    shared = (*grouped["Scores"], "importance", "about")
    for id in chain(*grouped.values()):
        if id not in shared or recipe["model"] == FIRST_MODEL[recipe.task]:
            app.set("panel", id)
            yield id


def buttons(app):
    return [field["label"] for field in app.fields if field["kind"] == "button"]


def messages(field):
    """All that a field can send, by its first and last values."""
    values = [one[0] for one in field.get("options") or field.get("stops") or [["1"]]]
    for value in {values[0], values[-1]}:
        if field.get("event"):
            yield field["event"] | {"value": value}
        elif "key" in field:
            yield {"set": {field["key"]: value}}


def drags(app):
    """Each chart's handles, as a field. Any other gesture may only pick something to look at."""
    for chart in app.of_kind(Chart):
        gestures = chart.figure["layout"].get("meta", {})
        assert {kind for kind, on in gestures.items() if on} <= {"picks", "handles"}, chart.name
        if handles := gestures.get("handles"):
            places = [[x + 0.5, y + 0.5] for x, y in handles["places"]]
            moved = {"index": 0, "places": places, "pixel": [0.01, 0.01]}
            yield {"label": chart.name, "event": handles["event"] | moved}


@each_entry
def test_nothing_in_a_class_link_changes_a_setting_that_was_not_chosen(entry):
    app = opened(entry, show="prep.scaling")
    fixed = app.state.recipe.part(*FIT, *SCORE, "question").keys() - {"prep.scaling"}
    tried = []
    for panel in every_panel(app):
        for field in [field for field in (*app.fields, *drags(app)) if field not in tried]:
            tried.append(field)
            assert "Vary " not in json.dumps(field)
            assert field.get("key") != "own.tool"
            for message in messages(field):
                after = apply(app.state, from_message(message), app.tables)
                changed = {key for key in fixed if after.recipe.get(key) != app.state.recipe[key]}
                assert (after.page, changed) == (entry.task, set()), (panel, field["label"])


def test_what_was_chosen_is_offered_but_no_button_sets_it():
    app = App(f"{BEST_K}&model=knn&show=model.n_neighbors,cost.miss,data.points")
    assert buttons(app) == ["Show all controls"]
    assert app.field("own.tool")
    assert [key for key, _ in app.set("panel", "play").field("view.film")["options"]] == [
        "model.n_neighbors"
    ]
    keys = {field.get("key") for field in app.set("panel", "threshold").fields}
    assert keys & {"cost.miss", "cost.false_alarm", "threshold", "score"} == {"cost.miss"}
    assert "Try k = 1" in buttons(app.set("panel", "choose-k").press("Show all controls"))


def test_a_comparison_for_a_class_keeps_only_its_chosen_control():
    app = App("/compare?data.n_samples=40&m1=knn&m2=svm&show=m2.C")
    assert {field["key"] for field in app.fields if "key" in field} <= {"m2.C", "panel", "own.save"}
    assert "Remove" in buttons(app.press("Show all controls"))


@pytest.mark.parametrize("lesson", all_lessons().values(), ids=all_lessons())
def test_a_lesson_never_asks_for_a_tool_that_it_hides(lesson):
    def labels(app):
        return {field["label"].partition(":")[0] for field in app.fields if field["kind"] != "note"}

    for number, step in enumerate(lesson.steps, 1):
        app = App("/lessons").do(events.OpenLesson(value=f"{lesson.id}.{number}"))
        offered = labels(app)
        everything = labels(app.set("show", None)) - {"", "Data", "Model"}
        assert step.named(everything) <= offered, number


def test_a_step_gains_the_controls_and_the_brush_that_it_names():
    def shown(attempt):
        step = LessonStep("classify", {"show": "model.weights"}, "", attempt, "", "")
        return Lesson("one", "One", "", 1, (step,)).recipe(1)["show"]

    assert shown("Raise Noise columns.") == ("model.weights", "data.noise_columns")
    assert shown("Drag the far point up.") == ("model.weights", "data.points")
    assert shown("Erase a point, and set Noise.") == ("model.weights", "data.noise", "data.points")


def test_the_best_k_shows_by_no_route_until_reveal():
    answer = re.search(r"k = \d+ has the best", App(BEST_K).text)[0]
    app = App(f"{BEST_K}&hide=choose-k")
    for panel in every_panel(app):
        assert not re.search(r"\bbest\b(?!\?)", app.text + json.dumps(app.charts)), panel
        assert not app.of_kind(Player)
    assert "hidden until Reveal" in app.open("/compare").set("panel", "leaderboard").text
    app.open("/classify").set("panel", "choose-k").press("Reveal")
    assert answer in app.text
    assert "hide" not in app.query
    assert "Reveal" not in buttons(app)


@each_entry
def test_hidden_scores_are_nowhere(entry):
    app = opened(entry, probe="1" if entry.task == "regress" else "1,1", hide="scores")
    headline = list(app.scores)
    for panel in every_panel(app):
        assert {app.scores[label] for label in headline} == {"?"}
        summaries = " ".join(chart.summary for chart in app.of_kind(Chart))
        words = app.text * (panel not in ("about", "code")) + summaries
        told = r"(accuracy|R²|silhouette|inertia|error)( is| of|:)? −?\d"
        assert not re.search(told, words, re.IGNORECASE), panel
        assert not app.of_kind(Player | Code)
    assert "?" not in app.press("Reveal").scores.values()


@each_entry
def test_a_hidden_boundary_leaves_only_the_rows_and_the_probe(entry):
    app = opened(entry, probe="1" if entry.task == "regress" else "1,1")
    verdict = re.search(r'role="status">([^<]*)', app.set("panel", "why").markup)[1]
    for panel in every_panel(app.set("hide", "boundary")):
        figure = app.charts["main"]
        assert not figure["layout"]["images"]
        assert {trace["meta"] for trace in figure["data"]} <= {"points", "marks"}
        assert not any("Cluster" in name for name in app.traces())
        assert verdict not in app.markup, panel
        assert not app.of_kind(Player | TreeDrawing | Code)
    assert list(app.set("panel", "share").files) == ["Report", "Data as CSV"]
    assert app.set("panel", "why").charts["main"]["data"][-1]["meta"] == "marks"
    assert verdict in app.press("Reveal").markup


@pytest.mark.parametrize(
    ("link", "answer"),
    [
        ("/cluster?data=doses&model=hierarchical&hide=dendrogram", "Height of the merge"),
        ("/classify?model=svm&hide=margin", '"support vector"'),
        ("/classify?model=adaboost&model.n_estimators=2&hide=rounds", "size: weight"),
        ("/classify?model=lda&data.components=2&hide=pca", "of the variance"),
        ("/classify?model=perceptron&model.max_iter=1&panel=equation&hide=updates", "equation"),
        ("/regress?model=mlp&model.max_iter=5&panel=epochs&hide=loss", "In 5 epochs"),
    ],
)
def test_a_hidden_panel_s_answer_is_not_on_the_plot_or_under_another_name(link, answer):
    app = App(link)
    assert answer not in app.text + json.dumps(app.charts)
    assert answer in app.press("Reveal").text + json.dumps(app.charts)


def test_advice_names_only_a_control_that_is_on_offer():
    app = App("/classify?data=age-salary&model=perceptron&model.max_iter=2&prep.scaling=none")
    for shown in "prep.degree", "prep.scaling":
        words = app.set("show", [shown]).text
        assert "not separable" in words
        assert "very unequal scales" in words
        assert ("Polynomial degree" in words) == (shown == "prep.degree")
        assert ("Set Scaling" in words) == (shown == "prep.scaling")


def test_other_pages_keep_the_secret():
    app = App("/classify?data=iris&hide=scores,boundary").open("/compare")
    assert not re.search(r"\d%", app.text + " ".join(c.summary for c in app.of_kind(Chart)))
    assert not any(figure["layout"]["images"] for figure in app.charts.values())
    for view in "predict", "answers":
        assert "hidden until Reveal" in app.open("/data").set("view.data", view).text
    assert "?" not in app.press("Reveal").open("/classify").scores.values()


def test_a_message_is_not_placed_while_the_boundary_is_hidden():
    assert not App("/classify?data=spam&model=multinomial-nb&probe=free&hide=boundary").charts


def test_the_sender_ticks_what_to_hide_and_still_sees_it():
    sender = App(BEST_K).set("panel", "share").set("own.hide", ["choose-k", "scores"])
    assert "?" not in sender.scores.values()
    assert {"scores", "boundary", "why"} <= dict(sender.field("own.hide")["options"]).keys()
    student = App(sender.button("Copy link")["link"])
    assert (student.query["hide"], student.query["panel"]) == ("choose-k,scores", "choose-k")


def test_a_typing_mistake_in_hide_is_named():
    assert "can't hide score:" in App("/classify?hide=score").alerts


@pytest.mark.parametrize(
    ("words", "maths"),
    [
        ("Is $w^T x > 0$ at $x_1$?", ["w^T x &gt; 0", "x_1"]),
        (r"$$\frac12$$ or $ \alpha $ or $2k$", [r"\frac12", r"\alpha", "2k"]),
        ("$5 to $9", []),
        ("$5-$9", []),
        ("5$, 7$ or 9$, US$ 3 and US$ 4", []),
        ("It costs $5, so find $k$.", ["k"]),
        (r"\$k\$", []),
        (r"$\href{http://a.b}{x}$ $\url{a.b}$ $\includegraphics{a.png}$ $\htmlId{a}{b}$", []),
        (r"$\def\a{\a}\a$", []),
        ('$"><img src=x>$ [a](b) <b>', ["&quot;&gt;&lt;img src=x&gt;"]),
    ],
)
def test_only_maths_between_dollar_signs_is_typeset(words, maths):
    markup = with_maths(words)
    assert re.findall(r'data-latex="([^"]*)"', markup) == maths
    assert set(re.findall(r"</?(\w+)", markup)) <= {"span"}
