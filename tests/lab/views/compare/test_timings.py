"""Compare's timings, on made-up clocks."""

import itertools
import re
from types import SimpleNamespace

import pytest

from playground_core.resources import progress
from tests.lab.app import App


@pytest.mark.parametrize(
    ("tick", "processor", "elapsed"),
    [
        (1 / 64, 0, 0.003),  # On Windows, between two ticks
        (1 / 64, 1 / 64, 0.003),  # On Windows, across a tick
        (0, 0.003, 2.0),  # After waiting for other visitors
    ],
)
def test_a_fit_of_3_ms_reads_3_ms(monkeypatch, tick, processor, elapsed):
    def watch():
        clocks = [itertools.count(0, step).__next__ for step in (processor, elapsed)]
        with monkeypatch.context() as patch:
            patch.setattr(
                progress, "time", SimpleNamespace(thread_time=clocks[0], perf_counter=clocks[1])
            )
            seconds = stopwatch()()
        return lambda: seconds

    stopwatch = progress.stopwatch
    monkeypatch.setattr(progress, "_CLOCK_TICK", tick)
    monkeypatch.setattr(progress, "stopwatch", watch)
    seed = round(1000 * (tick + processor))  # Each case needs a fit that is not yet cached.
    app = App(f"/compare?m1=knn&m2=none&m3=none&data.n_samples=31&data.random_state={seed}")
    fit, predict = re.findall(r"<td[^>]*>([^<]*)</td>", app.markup)[4:6]
    assert float(fit) == float(predict) == 3
