"""Random events from every control on the screen."""

from playground_core.lab.lessons import all_lessons
from playground_core.lab.state.handlers import files
from playground_core.lab.state.messages import from_message
from playground_core.lab.state.state import PAGES
from playground_core.lab.views.blocks import FileBox
from tests.lab.app import as_sent

# These only make the walk slow; the catalogue's own tests take them to both ends.
_SLOW = ("n_samples", "n_estimators", "max_iter", "noise_columns")
_SLOW_VIEWS = ("play", "curves", "gallery", "leaderboard")


def use_a_field(app, rng):
    usable = [f for f in app.fields if "key" in f or (f.get("event") and not f.get("disabled"))]
    field = rng.choice(usable)
    if "key" not in field:
        return field["event"]
    if field["kind"] == "column-table":
        column = rng.choice(field["options"])["name"]
        return field["event"] | {"column": column, "is_used": rng.random() < 0.5}
    if field["kind"] in ("button", "fold"):
        return field.get("event") or {}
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
    points = [trace for trace in app.charts["main"]["data"] if trace.get("meta") == "points"]
    places = [place for trace in points for place in zip(trace["x"], trace["y"], strict=True)]
    if (places := [place for place in places if None not in place]) and rng.random() < 0.4:
        return {"action": "probe", "at": rng.choice(places), "pixel": pixel}
    if handles := app.charts["main"]["layout"].get("meta", {}).get("handles"):
        return handles["event"] | {"places": [at, *handles["places"][1:]], "pixel": pixel}
    action = rng.choice(["probe", "draw", "erase", "move-point"])
    return {"action": action, "at": at, "pixel": pixel, "row": rng.randrange(20)}


def random_event(app, rng, visited, tables):
    roll, panels = rng.random(), [field for field in app.fields if field.get("key") == "panel"]
    if roll < 0.04 and FileBox() in app.blocks:
        return files.receive(app.tables, "table.csv", rng.choice(tables).encode())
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
    return from_message(as_sent(message | stamps))
