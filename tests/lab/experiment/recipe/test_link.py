import base64
import zlib
from urllib.parse import urlencode

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playground_core.lab.catalogue.controls import Choice, Slider
from playground_core.lab.catalogue.data.source import TASKS
from playground_core.lab.catalogue.data.sources import sources_for
from playground_core.lab.catalogue.places import Edits
from playground_core.lab.experiment.recipe.link import MAX_BYTES, read_link, read_query, write_link
from playground_core.lab.experiment.recipe.page_controls import own_controls
from playground_core.lab.experiment.recipe.saved import read_saved, write_saved
from playground_core.lab.experiment.recipe.settings import PAGES
from tests.experiments import HOSTILE, extremes, for_entries, read, recipe_for, typed

JUNK = st.text(max_size=8) | st.sampled_from(
    ["", "nan", "inf", "-inf", "1e999", "-1", "1e9", "0.5", "none", "9" * 5000, '"', "\0", "a\rb"]
)


def assert_round_trip(recipe):
    assert read_link("https://example.org/prefix" + write_link(recipe)) == (recipe, [])
    assert read_saved(write_saved(recipe).encode()) == recipe


def packed(text):
    return base64.urlsafe_b64encode(zlib.compress(text.encode())).decode()


@for_entries()
def test_round_trip_on_every_source_and_at_every_extreme(entry):
    for source in sources_for(entry.task):
        assert_round_trip(recipe_for(entry, {"data": source}))
    usual = recipe_for(entry)
    for control in own_controls(entry):
        for changes in extremes(control, usual.settings):
            assert_round_trip(usual.changed(changes))


@for_entries()
def test_round_trip_of_a_comparison(entry):
    own = recipe_for(entry)
    recipe = read("compare", {"task": entry.task, "data": own["data"]} | own.in_slot("m4"))
    assert_round_trip(recipe)
    assert recipe.compared().keys() == {"m4"}
    assert recipe.compared()["m4"].part("model") == own.part("model")


def test_round_trip_of_hostile_text():
    table = typed({name: [name, 0.1 + 0.2, None] for name in HOSTILE})
    texts = {"data.extra": HOSTILE, "probe": HOSTILE[:2], "question": "\n".join(HOSTILE) + "&a=%"}
    recipe = read("classify", table | texts | {"data.x": HOSTILE[1]})
    assert recipe["data.extra"] == tuple(HOSTILE)
    assert_round_trip(recipe)


def test_a_link_is_readable_and_may_leave_values_out():
    typed_link = "/classify?v=3&data=moons&data.noise=0.2&model=svm&model.C=10&probe=0.5,0.25"
    recipe, notices = read_link(typed_link)
    assert (recipe["model.C"], recipe["probe"], notices) == (10, ("0.5", "0.25"), [])
    written = set(write_link(recipe).split("?")[1].split("&"))
    assert {*typed_link.split("?")[1].split("&"), "model.kernel=rbf"} <= written


@pytest.mark.parametrize("page", PAGES)
@settings(max_examples=150)
@given(st.data())
def test_junk_falls_back_with_a_notice_and_never_passes_a_control(page, data):
    task = "classify" if page == "compare" else page
    base = {"data": data.draw(st.sampled_from(list(sources_for(task))))}
    slot = "m1" if page == "compare" else "model"
    base[slot] = data.draw(st.sampled_from(list(read(task, {}).controls["model"].options)))
    usual = read(page, base)
    key = data.draw(st.sampled_from([k for k in usual.controls if k not in (*base, "task")]))
    text = data.draw(JUNK)
    recipe, notices = read_link(f"/{page}?{urlencode(base | {key: text})}")
    if notices:
        assert len(notices) == 1
        assert key in notices[0]
        assert len(notices[0]) < 400
        assert recipe == usual
    for control in recipe.controls.values():
        value = recipe[control.key]
        if isinstance(control, Slider):
            assert value in control.specials or control.clip(value) == value
        elif isinstance(control, Choice):
            assert value in control.options
    assert_round_trip(recipe)


@given(st.text(), st.dictionaries(JUNK, JUNK))
def test_any_text_opens_as_some_experiment(text, query):
    for url in text, "//[" + text, f"/regress?{urlencode(query)}":
        recipe, notices = read_link(url)
        assert recipe.page in PAGES
        assert len(notices) <= 7


def test_a_link_from_a_newer_release_opens_with_a_notice():
    recipe, (notice,) = read_link("/regress?v=99&model=ridge")
    assert recipe["model"] == "ridge"
    assert "newer release" in notice


@pytest.mark.parametrize("task", TASKS)
def test_a_link_to_the_data_page_names_its_task(task):
    assert read_link(f"/data?v=3&task={task}&data=iris") == (read(task, {"data": "iris"}), [])


@pytest.mark.parametrize(
    "points",
    [
        packed('[["x"],[[' + "0," * 3_000_000 + "0]],[]]"),
        packed('[["x"],[[' + "0," * 2000 + "0]],[]]"),
        packed("[" * 100_000),
        packed('[["x","y"],[[1,2],[1]],[]]'),
        packed('[["x"],[[NaN]],[]]'),
        packed('[["x"],[[[1]]],[]]'),
        packed('[["x","x"],[[1],[1]],[]]'),
        packed("[[],[],[-1]]"),
        packed('[["x"],[[1]],[]]')[:-8],
        "é",
    ],
    ids=["huge", "many", "deep", "ragged", "nan", "nested", "twins", "negative", "cut", "letter"],
)
def test_damaged_or_huge_points_fall_back(points):
    recipe, (notice,) = read_query("classify", {"data.points": points})
    assert recipe["data.points"] == Edits()
    assert "data.points" in notice


def test_a_drawing_too_large_for_a_link_is_left_out_and_said():
    x, y = np.random.default_rng(0).random((2, 2000))
    recipe = read("cluster", typed({"x": x, "y": y}))
    assert len(write_link(recipe)) < MAX_BYTES
    assert "saved file" in read_link(write_link(recipe))[1][0]
    assert read_saved(write_saved(recipe).encode()) == recipe


def test_a_file_read_with_no_overrides_is_the_same_experiment_after_a_round_trip():
    assert_round_trip(read("classify", {"data": "upload", "data.read": ""}))
