"""Links and files that people hold already. Add fixtures, but never change one to pass."""

import json
from pathlib import Path
from urllib.parse import parse_qsl

import pytest

from playground_core import Experiment
from playground_core.lab.experiment.recipe.link import read_link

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
    same = {key: settings[key] for key in settings.keys() - {"v", "data.points"}}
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
