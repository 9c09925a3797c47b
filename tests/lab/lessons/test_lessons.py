"""Every lesson opens, fits its column, and says only what the real fit bears out."""

import re

import pytest

from playground_core.lab import lessons
from playground_core.lab.lessons import all_lessons, find_step
from playground_core.lab.state import events
from tests.discovery import modules_in
from tests.lab.app import App
from tests.lab.lessons import claims
from tests.lab.lessons.claims.checks import Step

CHECKS = {
    address: check
    for module in modules_in(claims)
    for address, check in getattr(module, "CHECKS", {}).items()
}
STEPS = {
    f"{id}.{number}": step
    for id, lesson in all_lessons().items()
    for number, step in enumerate(lesson.steps, 1)
}
every_step = pytest.mark.parametrize("address", STEPS)


def test_every_step_has_a_check_and_every_check_a_step():
    assert CHECKS.keys() == STEPS.keys()


@every_step
def test_the_claims_hold_and_no_number_goes_unchecked(address):
    step = Step(address)
    CHECKS[address](step)
    assert step.unchecked_numbers() == []


def test_a_wrong_partial_or_unchecked_number_is_caught():
    step = Step("best-fit.1")
    step.prose = "ID3 scores 95.6% on 1,300 rows."
    for phrase in "scores 95.7%", "scores 95", "5.6%", "300 rows":
        with pytest.raises(AssertionError):
            step.says(phrase)
    step.says("scores 95.6%")
    assert step.unchecked_numbers() == ["1,300"]


@every_step
def test_the_page_offers_the_panel_and_the_controls(address):
    app = App("/lessons").do(events.OpenLesson(value=address))
    step = app.state.recipe
    assert step["panel"] in [field["value"] for field in app.fields if field.get("key") == "panel"]
    assert 1 <= len(step["show"]) <= 3
    # The setting "weights" has one field for each weight.
    keys = {re.sub("^weight:.*", "weights", field.get("key", "")) for field in app.fields}
    assert set(step["show"]) <= keys


@every_step
def test_a_step_states_its_data_and_model(address):
    lesson, number = find_step(address)
    recipe = lesson.recipe(number)
    needed = {"data", "model", "data.n_samples", "data.noise", "data.random_state"}
    needed |= {"split.test_size"}
    if recipe.get("split.test_size"):
        needed.add("split.random_state")
    assert needed & recipe.controls.keys() <= STEPS[address].settings.keys()


@every_step
def test_the_words_are_short_and_plain(address):
    def sentences(words):
        return len(re.findall(r"[.?!](?: |$)", words))

    step = STEPS[address]
    assert len(step.text.split()) < 50
    assert 2 <= sentences(step.text) <= 3
    assert sentences(step.attempt) == 1
    assert step.question.endswith("?")
    assert len(step.question) <= 64
    assert 1 <= sentences(step.answer) <= 2
    assert not re.search(r"[*_`#$\n]|  ", step.text + step.attempt + step.question + step.answer)


@pytest.mark.parametrize("lesson", all_lessons().values(), ids=all_lessons())
def test_a_lesson_fits_its_card(lesson):
    assert 3 <= len(lesson.steps) <= 6
    assert 1 <= lesson.cover <= len(lesson.steps)
    assert len(lesson.summary) < 60


@pytest.mark.parametrize("address", ["", "margin", "margin.0", "margin.99", "margin.x", "none.1"])
def test_an_address_that_names_no_step_finds_nothing(address):
    assert find_step(address) is None


def test_every_lesson_file_has_one_place_in_the_course():
    in_course = [id for ids in lessons.COURSE.values() for id in ids]
    assert sorted(lessons.course_files()) == sorted(in_course)


def test_a_link_that_names_only_a_step_opens_its_picture():
    assert App("/classify?lesson=k-means.2").state.recipe == all_lessons()["k-means"].recipe(2)
