import pytest

from playground_core import Experiment
from playground_core.lab.catalogue import ENTRIES
from playground_core.lab.lessons import all_lessons
from tests.lab.app import App


@pytest.mark.parametrize(
    "link",
    [
        "task=classify",
        "task=regress",
        "task=cluster",
        "task=regress&data=saddle",
        "task=regress&data=tips&data.x=total_bill&data.y=smoker&data.extra=",
        "data=loans",
        "data=spam&m1=logistic&m2=bernoulli-nb",
    ],
)
def test_every_view_opens(link):
    app = App(f"/compare?{link}")
    assert "fit (ms)" in app.text
    assert len(app.set("panel", "gallery").markup.split("<img")) > 8
    table = app.set("panel", "algorithms").text
    assert all(entry.label in table for entry in ENTRIES)
    app.set("panel", "disagreement")
    has_map = "cluster" not in link and "spam" not in link
    assert ("compared-map" in app.charts) == has_map
    assert ("needs plotted columns and a target" in app.alerts) != has_map


def test_one_switch_shows_who_cares_about_scaling():
    app = App("/compare?data=age-salary&m1=knn&m2=tree")

    def test_scores():
        scores = [model.scores()["test"] for model in Experiment.from_link(app.link).models()]
        assert all(f"{score:.1%}" in app.text for score in scores)
        return scores

    knn, tree = test_scores()
    app.set("prep.scaling", "z-score")
    scaled_knn, scaled_tree = test_scores()
    assert scaled_knn > knn + 0.15
    assert scaled_tree == tree


def test_pinning_brings_the_model_and_its_data():
    app = App("/classify?data=xor&model.n_neighbors=1&panel=share").press("Pin to compare")
    app.open("/classify").set("model.n_neighbors", "40").press("Pin to compare")
    assert [app.query[key] for key in ("data", "m1.n_neighbors", "m2.n_neighbors", "m3")] == [
        "xor",
        "1",
        "40",
        "none",
    ]


def test_there_is_room_for_six_models_on_shared_axes():
    app = App("/compare").press("Add a model").press("Add a model").press("Add a model")
    assert len({str(chart["layout"]["xaxis"]["range"]) for chart in app.charts.values()}) == 1
    assert len(app.charts) == 6
    assert next(field for field in app.fields if field["label"] == "Add a model")["disabled"]


def test_the_task_can_change_and_the_data_goes_back_with_the_user():
    app = App("/compare").set("task", "regress").set("data", "cubic")
    assert "cross-validated R²" in app.text
    assert app.open("/regress").query["data"] == "cubic"


@pytest.mark.parametrize("lesson", all_lessons().values(), ids=lambda lesson: lesson.id)
def test_a_lesson_can_be_stepped_through_and_left(lesson):
    app = App("/lessons").set("open-lesson", f"{lesson.id}.1")
    for number, step in enumerate(lesson.steps, 1):
        assert step.question in app.text
        assert app.scores
        if number < len(lesson.steps):
            app.press("Next")
    scores = app.scores
    assert app.press("Leave").scores == scores
    assert app.field("model")


def test_the_gallery_has_a_card_for_each_lesson():
    parts = [field for field in App("/lessons").fields if field["kind"] == "cards"]
    cards = [card for part in parts for card in part["options"]]
    assert [title for _, title, _ in cards] == [lesson.title for lesson in all_lessons().values()]


def test_pinning_says_when_it_changes_the_score_of_earlier_pins():
    app = App("/classify?panel=share").press("Pin to compare")
    app.open("/classify").set("score", "f1").press("Pin to compare")
    assert "now use those of the new one" in app.text


@pytest.mark.parametrize(
    ("score", "guess"), [("accuracy", "the commonest class"), ("log_loss", "the class proportions")]
)
def test_the_baseline_is_named_for_what_the_score_judges(score, guess):
    app = App(f"/compare?task=classify&data.n_samples=40&m1=logistic&score={score}")
    assert f"Baseline: {guess}" in app.text
