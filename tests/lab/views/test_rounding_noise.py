"""No panel or calculation prints rounding noise, or more digits than a person can use."""

import re

import numpy as np

from playground_core.lab.state import events
from playground_core.lab.views.panels.play import steps
from tests.experiments import for_entries, typed
from tests.lab.app import App

TINY = re.compile(r"(\d(?:\.\d+)?)e[−-](\d\d+)")


def symmetric_table(task, repeats, nudge=0.0):
    """Means, covariances and slopes are 0 here, and tenths leave rounding error in their place."""
    a = np.tile([0.1, 0.2, 0.3, 0.2, 0.7, 0.8, 0.9, 0.8], repeats)
    b = np.tile([0.1, -0.3, 0.1, 0.1, -0.2, 0.3, -0.2, 0.1], repeats)
    noise = nudge * np.random.default_rng(0).normal(size=(3, len(a)))
    columns = {"a": a + noise[0], "b": b + noise[1]}
    if task == "regress":
        return columns | {"y": 3 * a - 1.5 + noise[2]}
    return columns | ({"class": np.where(a > 0.5, "yes", "no")} if task == "classify" else {})


def everything_printed(entry, columns, scaling):
    app = App(f"/{entry.task}?data=draw&model={entry.id}")
    if entry.inputs.kind == "counts":
        columns = columns | {"b": np.abs(columns["b"])}
    settings = {"prep.scaling": scaling, "data.x": None, "data.y": None, "data.target": None}
    app.do(events.Change(typed(columns) | settings))
    small = {"model.n_estimators": 2, "model.max_iter": 20, "model.n_init": 1}
    app.do(events.Change({k: v for k, v in small.items() if k in app.query} | {"probe": "0.5,0"}))
    texts = [app.text for _ in app.panels()]
    trained = steps.training_steps_of(app.fit)
    explanations = [*trained[:2], *trained[-1:], steps.preparing(app.fit)]
    return "\n".join([*texts, *map(str, explanations)])


def tiny_numbers(text):
    return {float(f"{found[1]}e-{found[2]}"): found for found in TINY.finditer(text)}


def faults(entry, repeats, scaling):
    text = everything_printed(entry, symmetric_table(entry.task, repeats), scaling)
    long = [
        m for m in re.finditer(r"[\d.]{14,}", text) if len(m[0].replace(".", "").strip("0")) > 12
    ]
    if tiny := tiny_numbers(text):
        # A small probability stays as it is when the data is nudged, and rounding error does not.
        nudged = everything_printed(entry, symmetric_table(entry.task, repeats, 1e-7), scaling)
        real = np.array(list(tiny_numbers(nudged)))
        tiny = {n: at for n, at in tiny.items() if not np.isclose(real, n, 0.01, 0).any()}
    return [text[max(m.start() - 80, 0) : m.end() + 20] for m in (*long, *tiny.values())]


@for_entries()
def test_nothing_is_printed_with_rounding_noise(entry):
    assert not faults(entry, 1, "z-score")
