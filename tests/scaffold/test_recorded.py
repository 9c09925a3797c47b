"""Figures and scores as they were before the pages' state was rebuilt. RECORD=1 writes them."""

import hashlib
import json
import os
from pathlib import Path

import pytest

from playground_core.lab.catalogue import ENTRIES
from playground_core.lab.experiment.link import write_link
from playground_core.lab.lessons import all_lessons
from tests.experiments import recipe_for
from tests.pages.driver import App

FOLDER = Path(__file__).parent / "recorded"


def digest(value):
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


def picture(app):
    charts = app.charts
    for figure in charts.values():
        figure["layout"].pop("uirevision", None)
    return {"scores": app.scores, **{name: digest(figure) for name, figure in charts.items()}}


def check(name, found):
    path = FOLDER / f"{name}.json"
    if os.environ.get("RECORD"):
        FOLDER.mkdir(exist_ok=True)
        path.write_text(json.dumps(found, indent=0, ensure_ascii=False), "utf-8")
    assert found == json.loads(path.read_text("utf-8"))


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: f"{entry.task}-{entry.id}")
def test_every_panel_of_a_model(entry):
    app = App(write_link(recipe_for(entry, {"probe": "1,1"})))
    check(f"{entry.task}-{entry.id}", {panel: picture(app) for panel in app.panels()})


@pytest.mark.parametrize("id", all_lessons())
def test_every_step_of_a_lesson(id):
    lesson = all_lessons()[id]
    links = [write_link(lesson.recipe(at + 1)) for at in range(len(lesson.steps))]
    check(f"lesson-{id}", [picture(App(link)) for link in links])
