"""Links and files that people hold already. Add fixtures, but never change one to pass."""

import json
from pathlib import Path
from urllib.parse import parse_qsl, urlencode

import pytest

from playground_core import Experiment
from playground_core.lab.experiment.recipe.link import read_link
from playground_core.lab.experiment.recipe.migration import RETIRED_KEYS
from playground_core.lab.lessons import formats
from playground_core.lab.state.backup import read_backup, write_backup
from tests.lab.app import App

FIXTURES = Path(__file__).parents[3] / "fixtures"
LINKS, FILES = (
    {
        f"{folder.name}/{name}": held
        for folder in sorted(FIXTURES.glob("version-*"))
        for name, held in json.loads((folder / f"{kind}.json").read_text("utf-8")).items()
    }
    for kind in ("links", "file-scores")
)


def assert_holds(experiment, settings, scores):
    held = dict(parse_qsl(experiment.to_link().partition("?")[2], keep_blank_values=True))
    # Another zlib may pack the same points into other bytes; the scores vouch for them.
    same = {key: settings[key] for key in settings.keys() - {"v", "data.points", *RETIRED_KEYS}}
    assert same.items() <= ({"data.read": ""} | held).items()
    assert Experiment.from_link(experiment.to_link()) == experiment
    for model, expected in zip(experiment.models(), scores, strict=True):
        found = model.scores()
        assert {name: found[name] for name in expected} == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("name", LINKS)
def test_link_opens_with_its_settings_and_scores(name):
    link = LINKS[name]["link"]
    assert read_link(link)[1] == []
    settings = dict(parse_qsl(link.partition("?")[2], keep_blank_values=True))
    assert_holds(Experiment.from_link(link), settings, LINKS[name]["scores"])


@pytest.mark.parametrize("name", FILES)
def test_file_opens_with_its_settings_and_scores(name):
    settings = json.loads((FIXTURES / name).read_text("utf-8"))["settings"]
    assert_holds(Experiment.load(FIXTURES / name), settings, FILES[name])


def test_a_link_with_no_version_gets_todays_defaults():
    link = "/classify?data=gaussians&data.n_classes=2&data.imbalance=9"
    assert Experiment.from_link(link).scores()["baseline"] == 0.5
    assert Experiment.from_link(link + "&v=1").scores()["baseline"] == 0.9


@pytest.mark.parametrize(("v", "scaling"), [("1", "z-score"), ("2", "z-score"), ("3", "auto")])
def test_a_real_table_gets_the_scaling_of_its_time(v, scaling):
    for page in "classify", "compare":
        assert read_link(f"/{page}?v={v}&data=iris")[0]["prep.scaling"] == scaling
    assert read_link(f"/classify?v={v}&data=moons")[0]["prep.scaling"] == "none"


@pytest.mark.parametrize(("named", "count"), [("", 2), ("&data.extra=c", 3)])
def test_a_version_2_experiment_with_open_axes_gets_two_beside_its_named_features(named, count):
    rows = (
        f"{i % 7 + i % 2 * 4},{i % 5 + i % 2 * 3},{i % 11},{i % 13},{'pq'[i % 2]}"
        for i in range(99)
    )
    file = "\n".join(["a,b,c,d,kind", *rows]).encode()
    experiment = Experiment.from_link(f"/classify?v=2&data=upload{named}", file=file)
    settings = experiment.settings
    features = {settings["data.x"], settings["data.y"], *settings["data.extra"]}
    assert features == set("abc"[:count])
    assert "data.upgrade" not in experiment.to_link()
    with pytest.warns(UserWarning, match="saved without its axes"):
        experiment.scores()


def test_each_compared_model_gets_the_defaults_of_its_time():
    recipe, notices = read_link("/compare?v=1&task=regress&m1=lasso&m2=ridge&m2.prep.degree=3")
    assert (notices, recipe["data"], recipe["m1.alpha"]) == ([], "sine", 0.05)
    assert (recipe["m1.prep.terms"], recipe["m2.prep.terms"]) == ("z-score", "raw")


def test_retired_keys_are_accepted_and_dropped_with_no_version_too():
    retired = dict(zip(RETIRED_KEYS, [1, "letters", "full", "alphabetical", True], strict=True))
    plain = Experiment("classify", {"data": "iris"})
    assert Experiment("classify", {"data": "iris", **retired}) == plain
    assert read_link(f"/classify?data=iris&{urlencode(retired)}") == read_link(plain.to_link())


def test_a_lesson_of_version_2_shows_the_controls_that_it_showed():
    held = json.loads((FIXTURES / "version-2/lesson.json").read_text("utf-8"))
    lesson = formats.read_file((FIXTURES / "version-2/lesson.toml").read_bytes())
    app = App(held["link"])
    assert (app.state.work.received, app.alerts) == (lesson, "")
    assert app.field("model.max_depth")
    assert lesson.steps[0].attempt == "Raise Depth, and then Least rows in a leaf."
    for number, step in enumerate(held["steps"], 1):
        recipe = lesson.recipe(number)
        assert set(recipe["show"]) == set(step["show"])
        assert recipe["prep.scaling"] == step["prep.scaling"]
    # Thursday was the last day, and Friday the first.
    assert lesson.recipe(3)["model.starts"] == (2, 0, 5, 1)
    saved_again = formats.read_file(formats.write_file(lesson).encode())
    assert formats.content_of(saved_again) == formats.content_of(lesson)


def test_a_link_to_a_step_of_a_lesson_of_version_2_finds_it():
    held = json.loads((FIXTURES / "version-2/lesson.json").read_text("utf-8"))
    from_file = App("/lessons").upload(
        "mine.toml", (FIXTURES / "version-2/lesson.toml").read_bytes()
    )
    for app in App(held["link"]), from_file:
        app.state = read_backup(write_backup(app.state))
        lesson, number = app.open(held["step link"]).state.step
        assert (lesson, number, app.alerts) == (app.state.work.received, 2, "")
        assert lesson.steps[1].text in app.text


def test_a_lesson_with_no_version_gets_todays_defaults_and_may_name_an_old_label():
    settings = {"data": "iris", "model": "tree", "show": ""}
    step = {"page": "classify", "attempt": "Raise Depth.", "settings": settings}
    recipe = formats.from_content({"steps": [step]}).recipe(1)
    assert (recipe["prep.scaling"], recipe["show"]) == ("auto", ("model.max_depth",))


def test_a_program_that_tunes_the_first_model_without_naming_it_keeps_that_model():
    rows = (f"{i % 7},{i % 5},{i % 11},{i % 13},{'pq'[i % 2]}" for i in range(99))
    file = "\n".join(["a,b,c,d,kind", *rows]).encode()
    assert Experiment("classify", {"data": "upload"}, file=file).settings["model"] == "logistic"
    tuned = Experiment("classify", {"data": "upload", "model.n_neighbors": 3}, file=file).settings
    assert (tuned["model"], tuned["model.n_neighbors"]) == ("knn", 3)
