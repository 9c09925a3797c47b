"""Seeded random walks through the controls, which check the guarantees of `apply` at each step."""

import copy
import os
import random
from dataclasses import replace
from urllib.parse import urlencode

import pytest

from playground_core.lab.experiment.recipe import link
from playground_core.lab.state import events
from playground_core.lab.state.apply import apply
from playground_core.lab.state.backup import write_backup
from playground_core.lab.state.handlers.navigation import address
from playground_core.lab.state.state import PAGES, State
from playground_core.lab.state.tables import Tables
from tests import tables
from tests.lab.app import App, as_sent
from tests.lab.state.walk import random_event

WALKS = int(os.environ.get("WALKS", "6"))
FILES = [tables.birds(), tables.birds(";", ",", "XYZ"), tables.geysers(), tables.hostile(), "\n"]


def made(work):
    """The settings of every experiment and comparison, apart from the open tab."""
    found = {}
    for page in ("data", "compare"):
        for task in PAGES[:3]:
            settings = work.recipe(page, task).settings
            found[page, task] = {
                k: v for k, v in settings.items() if k not in ("panel", "view.data")
            }
    return found


def check_the_link(app):
    """A new visitor with the link, and the sender's files, has the recipe and the shared view."""
    assert len(f"https://{'x' * 150}{app.link}".encode()) <= link.MAX_BYTES
    opened = apply(State(), events.Open(app.link), app.tables)
    if omitted := address(app.state)[1]:
        opened = apply(opened, events.Complete(urlencode(omitted)), app.tables)
    assert opened.page == app.state.page
    assert opened.page == "lessons" or opened.recipe == app.state.recipe


def check_the_backup(app):
    """A new server, which has none of the files, gets the same state from the tab's backup."""
    if not app.state.is_dragging:  # The tab then keeps the drag's events instead.
        backup = as_sent(write_backup(app.state))
        resume = events.Resume(app.link, backup, number=app.state.last_event)
        assert apply(State(), resume, Tables()) == app.state


def check_undo(before, event, app):
    is_a_move = isinstance(event, events.GoTo | events.ChangeTask | events.Undo | events.Redo)
    if is_a_move or made(before.work) == made(app.state.work):
        return
    undone = apply(app.state, events.Undo(), app.tables)
    # Undo may open another page, which then switches to the chosen table as any visit would.
    assert made(undone.work) == made(apply(before, events.GoTo(undone.page), app.tables).work)
    assert made(apply(undone, events.Redo(), app.tables).work) == made(app.state.work)


@pytest.mark.parametrize("seed", range(WALKS))
def test_a_random_walk(seed):
    rng = random.Random(seed)
    app = App().upload("birds.csv", FILES[0])
    visited = [app.link]
    for _ in range(80):
        before, event = app.state, random_event(app, rng, visited, FILES)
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
