"""A screen drawn from warm caches equals one drawn from empty caches.

Views build their own cache keys, and a key that lacks a setting shows an old result. For a wide
search, run with CACHE_SEARCH=wide: it tries every change on every panel.
"""

import os
import random
import re
from unittest import mock

import pytest

from playground_core.lab.catalogue import ENTRIES
from playground_core.lab.state import tables as visitor_tables
from playground_core.lab.views import compare
from playground_core.lab.views.blocks import PAUSE
from playground_core.lab.views.context import FitContext
from playground_core.lab.views.panels.registry import PANELS, on_offer
from playground_core.resources.cache import Cache
from tests import tables
from tests.lab.app import App, as_sent
from tests.lab.state.walk import random_event

IS_WIDE = os.environ.get("CACHE_SEARCH") == "wide"
# Generated data, a table with a feature that is not plotted, and principal components.
DATA = {
    "generated": "data.n_samples=60",
    "table": "data=penguins&data.extra=body_mass_g",
    "components": "data=penguins&data.extra=body_mass_g&data.components=2",
}
QUICK_TO_FIT = {"model.n_estimators": "5", "model.n_init": "1", "model.max_iter": "20"}
# Changes that most panels have no field for.
ELSEWHERE = {
    "threshold": "0.8",
    "split.folds": "3",
    "cost.miss": "5",
    "prep.scaling": "min-max",
    "view.truth": "true",
    "show": "model",
    "hide": "scores",
}
TIMES = re.compile(r'(<td class="number">[^<]*</td>){2}</tr>')


def shown(app):
    """The screen as it is sent, less the times that Compare measures."""
    blocks = [as_sent(block) for block in app.blocks if block is not PAUSE]
    return [TIMES.sub("", block) if "fit (ms)" in block else block for block in blocks]


def stale_blocks(app):
    """The blocks that differ when the screen is drawn again, with every cache empty."""
    warm, own, shared = shown(app), Cache(), Cache(is_shared=True)
    with (
        mock.patch.object(app.tables, "cache", own),
        mock.patch.object(visitor_tables, "SHARED", shared),
    ):
        fresh = shown(app.do())
    own.clear()
    shared.clear()
    stale = [repr(new)[:150] for old, new in zip(warm, fresh, strict=False) if old != new]
    return stale if len(warm) == len(fresh) else [*stale, "the number of blocks"]


def next_value(field):
    values = [option[0] for option in field.get("options") or field.get("stops") or [["1"]]]
    if field["kind"] == "checks":
        return values[-1:]
    at = values.index(field["value"]) if field.get("value") in values else -1
    return values[at + 1 if at + 1 < len(values) else at - 1]


def changes(app):
    """A small change to each field on screen, to each kind of setting, and by each tool."""
    for field in app.fields:
        if "key" in field and field["key"] != "panel" and field["kind"] != "button":
            value = next_value(field)
            event = field.get("event")
            yield event | {"value": value} if event else {"set": {field["key"]: value}}
    controls = app.state.recipe.controls
    yield from ({"set": {key: value}} for key, value in ELSEWHERE.items() if key in controls)
    if "score" in controls:
        yield {"set": {"score": list(controls["score"].options)[-1]}}
    if "positive" in controls and app.dataset.task == "classify":
        yield {"set": {"positive": str(app.dataset.classes[app.dataset.positive - 1])}}
    if "main" in app.charts:
        layout = app.charts["main"]["layout"]
        (left, right), (bottom, top) = layout["xaxis"]["range"], layout["yaxis"]["range"]
        x, y = (left + right) / 2, (bottom + top) / 2
        yield {"set": {"view.zoom": [left, x, bottom, y]}}
        for action in ("probe", "draw"):
            yield {"action": action, "at": [x, y], "pixel": [0.01, 0.01]}


def stale_after_changes(app, count=None):
    """The changes, each made from the same screen, that leave something stale."""
    start, messages, found = app.state, list(changes(app)), {}
    for message in random.Random(app.link).sample(messages, count or len(messages)):
        app.state = start
        if stale := stale_blocks(app.do().send(message)):
            found[repr(message)] = stale
    return found


def opened(entry, data):
    app = App(f"/{entry.task}?{DATA[data]}&panel=about").set("model", entry.id)
    controls = app.state.recipe.controls
    app.send({"set": {key: value for key, value in QUICK_TO_FIT.items() if key in controls}})
    layout = app.charts["main"]["layout"]
    return app.point("probe", *(layout[axis]["range"][0] for axis in ("xaxis", "yaxis")))


def first_entries():
    """Each task and panel, with the first model that has the panel as one of its own."""
    found = {}
    for entry in ENTRIES:
        for panel in entry.picture.panels:
            found.setdefault((entry.task, panel), entry)
    own = {panel for _, panel in found}
    for entry in ENTRIES:
        for panel in PANELS.keys() - own:
            found.setdefault((entry.task, panel), entry)
    return found


CASES = [(task, panel, data) for data in DATA for task, panel in sorted(first_entries())]
QUICK_CASES = [
    ("classify", "folds", "table"),
    ("classify", "threshold", "generated"),
    ("classify", "why", "components"),
    ("regress", "errors", "table"),
    ("cluster", "elbow", "generated"),
]


@pytest.mark.parametrize(("task", "panel", "data"), CASES if IS_WIDE else QUICK_CASES)
def test_no_change_leaves_a_panel_stale(task, panel, data):
    app = opened(first_entries()[task, panel], data)
    if IS_WIDE and not (app.scores and panel in on_offer(app.context.fitted(app.dataset))):
        pytest.skip("This task or this data has no such panel.")
    assert not stale_after_changes(app.set("panel", panel), None if IS_WIDE else 8)


WITH_INSETS = [entry for entry in ENTRIES if entry.picture.insets]


@pytest.mark.parametrize("entry", WITH_INSETS if IS_WIDE else WITH_INSETS[:1], ids=lambda e: e.id)
def test_no_change_leaves_an_animations_insets_stale(entry):
    app = opened(entry, "generated").set("panel", "play")
    assert not stale_after_changes(app, None if IS_WIDE else 1)


def test_a_class_link_does_not_get_the_clickable_contours_of_another_visitor():
    link = "/regress?model=gradient-descent&model.max_iter=5&panel=play"
    assert "meta" in App(link).charts["animation-bowl"]["layout"]
    assert "meta" not in App(f"{link}&show=model").charts["animation-bowl"]["layout"]


PAGES = [f"/compare?data.n_samples=60&panel={view}" for view in compare.VIEWS] + [
    f"/data?data=penguins&view.data={view}" for view in ("set-up", "table", "predict")
]


@pytest.mark.parametrize("link", PAGES if IS_WIDE else PAGES[:1])
def test_no_change_leaves_compare_or_data_stale(link):
    assert not stale_after_changes(App(link), None if IS_WIDE else 3)


@pytest.mark.parametrize("seed", range(30 if IS_WIDE else 1))
def test_no_random_walk_leaves_the_screen_stale(seed):
    rng, files = random.Random(seed), [tables.birds(), tables.geysers()]
    app = App().upload("birds.csv", files[0]) if seed % 2 else App()
    visited = [app.link]
    for _ in range(60 if IS_WIDE else 25):
        app.do(event := random_event(app, rng, visited, files))
        visited.append(app.link)
        # During a drag, slow results are shown only if they are cached.
        assert app.state.is_dragging or not stale_blocks(app), (visited[-2], event)


@pytest.mark.parametrize("is_uploaded", [False, True], ids=["shared cache", "own cache"])
def test_a_key_that_lacks_a_setting_is_found(monkeypatch, is_uploaded):
    monkeypatch.setattr(visitor_tables, "SHARED", Cache(is_shared=True))
    monkeypatch.setattr(FitContext, "score_key", "")
    app = App().plot("birds.csv", tables.birds()).open("/classify") if is_uploaded else App()
    assert not stale_blocks(app)
    assert stale_blocks(app.set("score", "f1"))
    visitor_tables.SHARED.clear()
