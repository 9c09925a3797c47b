"""Links and files that people hold already. Add fixtures, but never change one to pass."""

import json
from pathlib import Path
from urllib.parse import parse_qsl

import pytest

from playground_core import Experiment
from playground_core.lab.experiment.link import read_link

FIXTURES = Path(__file__).parents[2] / "fixtures" / "version-1"
LINKS, FILES = (
    json.loads((FIXTURES / f"{name}.json").read_text("utf-8")) for name in ("links", "file-scores")
)


def assert_holds(experiment, settings, scores):
    held = dict(parse_qsl(experiment.to_link().partition("?")[2], keep_blank_values=True))
    # Another zlib may pack the same points into other bytes; the scores vouch for them.
    assert {key: settings[key] for key in settings.keys() - {"data.points"}}.items() <= held.items()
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
