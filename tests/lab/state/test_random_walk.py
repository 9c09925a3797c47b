"""Seeded wanders through all that the screen offers, with the laws of `apply` checked each step."""

import copy
import os
import random
from dataclasses import replace
from urllib.parse import urlencode

import pytest

from playground_core.lab.experiment import link
from playground_core.lab.experiment.recipe import VIEW
from playground_core.lab.lessons import all_lessons
from playground_core.lab.state import events, files
from playground_core.lab.state.apply import apply
from playground_core.lab.state.backup import write_backup
from playground_core.lab.state.navigation import address
from playground_core.lab.state.state import PAGES, State
from playground_core.lab.views.blocks import FileBox
from tests import tables
from tests.lab.app import App, as_sent

WALKS = int(os.environ.get("WALKS", "6"))
# These only make the walk slow; the catalogue's own tests take them to both ends.
_SLOW = ("n_samples", "n_estimators", "max_iter", "noise_columns")
_SLOW_VIEWS = ("play", "curves", "gallery", "leaderboard")
FILES = [tables.birds(), tables.birds(";", ",", "XYZ"), tables.geysers(), tables.hostile(), "\n"]


def use_a_field(app, rng):
    usable = [f for f in app.fields if "key" in f or (f.get("event") and not f.get("disabled"))]
    field = rng.choice(usable)
    if "key" not in field:
        return field["event"]
    options = field.get("options") or field.get("stops") or [["1"], ["x"], ["字" * 500]]
    values = [option[0] for option in options if option[0] not in _SLOW_VIEWS]
    value = rng.choice(values[:12] if field["key"].endswith(_SLOW) else values)
    if field["kind"] == "checks":
        value = rng.sample(values, rng.randint(0, min(3, len(values))))
    message = (
        field["event"] | {"value": value} if "event" in field else {"set": {field["key"]: value}}
    )
    return message | {"live": field["kind"] == "slider" and rng.random() < 0.2}


def use_the_plot(app, rng):
    spans = [app.charts["main"]["layout"][axis]["range"] for axis in ("xaxis", "yaxis")]
    if rng.random() < 0.25:
        edges = [edge for span in spans for edge in sorted(rng.uniform(*span) for _ in "ab")]
        return {"set": {"view.zoom": edges}}
    at, pixel = [rng.uniform(*span) for span in spans], [(b - a) / 500 for a, b in spans]
    if handles := app.charts["main"]["layout"].get("meta", {}).get("handles"):
        return handles["event"] | {"places": [at, *handles["places"][1:]], "pixel": pixel}
    action = rng.choice(["probe", "draw", "erase", "move-point"])
    return {"action": action, "at": at, "pixel": pixel, "row": rng.randrange(20)}


def random_event(app, rng, visited):
    roll, panels = rng.random(), [field for field in app.fields if field.get("key") == "panel"]
    if roll < 0.04 and FileBox() in app.blocks:
        return files.receive(app.tables, "table.csv", rng.choice(FILES).encode())
    if roll < 0.13:
        message = {"action": "go-to", "destination": rng.choice(PAGES[:-1])}
    elif roll < 0.15:
        message = {"action": "open-lesson", "value": f"{rng.choice(list(all_lessons()))}.1"}
    elif roll < 0.19:
        message = {"action": "open", "link": rng.choice(visited)}
    elif roll < 0.34 and "main" in app.charts:
        message = use_the_plot(app, rng)
    elif roll < 0.5 and any(field["kind"] == "grid" for field in app.fields):
        action, value = rng.choice([("type-cell", "7"), ("paste-cells", "1\t2\n3\tb\n")])
        message = {"action": action, "row": rng.randrange(4), "column": rng.randrange(2)}
        message["value"] = value
    elif roll < 0.5 and panels:
        options = [id for field in panels for id, _ in field["options"] if id not in _SLOW_VIEWS]
        message = {"set": {"panel": rng.choice(options)}}
    else:
        message = use_a_field(app, rng)
    stamps = {"number": app.state.last_event + 1, "page": app.state.page}
    return events.from_message(as_sent(message | stamps))


def made(work):
    """Every experiment and comparison that differs from its default, less the view."""
    found = {}
    for page in ("data", "compare"):
        for task in PAGES[:3]:
            settings = work.recipe(page, task).settings
            found[page, task] = {k: v for k, v in settings.items() if not k.startswith(VIEW)}
    return found


def check_the_link(app):
    """A new visitor with the link, and the sender's files, has the recipe and the shared view."""
    assert len(f"https://{'x' * 150}{app.link}".encode()) <= link.MOST_BYTES
    opened = apply(State(), events.Open(app.link), app.tables)
    if omitted := address(app.state)[1]:
        opened = apply(opened, events.Complete(urlencode(omitted)), app.tables)
    assert opened.page == app.state.page
    assert opened.page == "lessons" or opened.recipe == app.state.recipe


def check_the_backup(app):
    resume = events.Resume(app.link, as_sent(write_backup(app.state.work)))
    resumed = apply(State(), resume, app.tables)
    assert made(resumed.work) == made(app.state.work)
    assert resumed.work.remembered == app.state.work.remembered


def check_undo(before, event, app):
    is_a_move = isinstance(event, events.GoTo | events.ChangeTask | events.Undo | events.Redo)
    if is_a_move or made(before.work) == made(app.state.work):
        return
    undone = apply(app.state, events.Undo(), app.tables)
    # On whichever page shows it, which takes up the chosen table as it would have before.
    assert made(undone.work) == made(apply(before, events.GoTo(undone.page), app.tables).work)
    assert made(apply(undone, events.Redo(), app.tables).work) == made(app.state.work)


@pytest.mark.parametrize("seed", range(WALKS))
def test_a_random_walk(seed):
    rng = random.Random(seed)
    app = App().upload("birds.csv", FILES[0])
    visited = [app.link]
    for _ in range(80):
        before, event = app.state, random_event(app, rng, visited)
        untouched = copy.deepcopy(replace(before, undo=(), redo=()))
        app.do(event)
        assert replace(before, undo=(), redo=()) == untouched
        assert apply(before, event, app.tables) == app.state
        again = apply(app.state, event, app.tables)
        assert again == app.state if event.number else again.work == app.state.work
        check_the_link(app)
        check_the_backup(app)
        check_undo(before, event, app)
        visited.append(app.link)
