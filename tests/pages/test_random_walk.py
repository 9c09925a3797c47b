"""A seeded wander through pages, data, models and controls meets no exception and loses nothing."""

import os
import random

import pytest

from tests import tables
from tests.pages.driver import App

PAGES = ("classify", "regress", "cluster", "compare", "data")
WALKS = int(os.environ.get("WALKS", "6"))
# These only make the walk slow; the catalogue's own tests take them to both ends.
_SLOW = ("n_samples", "n_estimators", "max_iter", "noise_columns")


def random_event(app, rng):
    field = rng.choice(
        [f for f in app.fields if "key" in f or (f.get("event") and not f.get("disabled"))]
    )
    if "event" in field:
        return field["event"]
    values = [option[0] for option in field.get("options") or field.get("stops") or [["1"], ["x"]]]
    if field["key"].endswith(_SLOW):
        values = values[:12]
    if field["kind"] == "checks":
        return {"set": {field["key"]: rng.sample(values, rng.randint(0, min(3, len(values))))}}
    return {"set": {field["key"]: rng.choice(values)}, "live": rng.random() < 0.1}


@pytest.mark.parametrize("seed", range(WALKS))
def test_a_random_walk(seed):
    rng = random.Random(seed)
    app = App().upload("birds.csv", tables.birds())
    raw = app.visit.upload.raw
    for _ in range(80):
        roll = rng.random()
        if roll < 0.08:
            app.open("/" + rng.choice(PAGES))
        elif roll < 0.25 and "main" in app.charts:
            layout = app.charts["main"]["layout"]
            spans = [layout[axis]["range"] for axis in ("xaxis", "yaxis")]
            action = rng.choice(["probe", "draw", "erase"]) if app.visit.window else "probe"
            app.point(
                action, *(rng.uniform(*span) for span in spans), (spans[0][1] - spans[0][0]) / 500
            )
        elif roll < 0.4 and app.visit.page in PAGES[:3] and app.scores:
            options = [o[0] for f in app.fields if f.get("key") == "panel" for o in f["options"]]
            app.set("panel", rng.choice(options))
        else:
            app.send(random_event(app, rng))
        assert app.visit.upload.raw is raw
