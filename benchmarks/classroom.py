"""The server's time for a change, and a class's waits: python -m benchmarks.classroom [part]"""

import asyncio
import random
import statistics
import sys
import time
from contextlib import AsyncExitStack

import numpy as np

from benchmarks.support import made_tables
from benchmarks.support.changes import CASES
from benchmarks.support.serving import STREAMLIT, Server, released, serve
from benchmarks.support.visitor import FLAGS, GRACE_SECONDS, Visitor, visiting
from playground_core.lab.catalogue.controls import Slider
from playground_core.lab.experiment.recipe.link import write_link
from playground_core.lab.lessons import all_lessons

APP = (*STREAMLIT, "app.py", *FLAGS)
ROUNDS = 4
LESSON = "choosing-k"
HEAVY = "regress?data=saddle&data.n_samples=5000&model=forest&model.n_estimators=100&panel=about"
CURVES = "classify?model=svm&model.C=100&data.n_samples=5000&data.noise=0.4"
KNN = "classify?model=knn&data.n_samples=2000"


async def _time_of_changes(server: Server, case: str, seed: int) -> tuple[float, float]:
    """The server's processor time, and the bytes sent, for each of a case's changes."""
    link, key, values = CASES[case]
    async with visiting(server, f"{link}&data.random_state={seed}") as visitor:
        used, heard = server.seconds_used, visitor.bytes_heard
        for value in values.split():
            await visitor.move(key, value)
        count = len(values.split())
        assert not visitor.errors, visitor.errors
        return (server.seconds_used - used) / count, (visitor.bytes_heard - heard) / count


async def cost(server: Server) -> None:
    """Print each change's cost in the first release, in this one, and when it is repeated."""
    print("| Model | First release (ms) | New change (ms) | Repeated (ms) | KB, then and now |")
    with released() as folder, serve(APP, folder) as first:
        rows = []
        for case in CASES:
            turns = [
                [await _time_of_changes(one, case, seed) for one in (first, server, server)]
                for seed in range(1 + ROUNDS)
            ]
            rows.append(np.mean(turns[1:], axis=0))
            (then, new, again), sent = 1000 * rows[-1][:, 0], rows[-1][:, 1] / 1000
            print(
                f"| {case} | {then:.0f} | {new:.1f} | {again:.1f} | {sent[0]:.0f}, {sent[1]:.0f} |"
            )
    then, new, again = 1000 * np.mean(rows, axis=0)[:, 0]
    print(f"| Mean | {then:.0f} | {new:.1f}: {new / then:.2f} | {again:.1f}: {again / then:.2f} |")


async def _play(server: Server, number: int, pause: float) -> list[float]:
    """The waits of one visitor, who has their own data seed and starts at a random moment."""
    link, key, values = list(CASES.values())[number % len(CASES)]
    waits = []
    async with visiting(server, f"{link}&data.random_state={number // len(CASES)}") as visitor:
        await asyncio.sleep(pause * (3 + random.Random(number).random()))
        for value in values.split():
            waits.append(await visitor.move(key, value))
            await asyncio.sleep(max(0, pause - waits[-1]))
        assert not visitor.errors, visitor.errors
    return waits


async def _follow(server: Server, number: int, pause: float, moves: int = 12) -> list[float]:
    """The waits of a visitor in a lesson, who moves a slider twice and then opens the next step."""
    lesson, rng, waits, step = all_lessons()[LESSON], random.Random(number), [], 1
    async with visiting(server, write_link(lesson.recipe(1))[1:]) as visitor:
        await asyncio.sleep(pause * (2 + rng.random()))
        for move in range(1, moves + 1):
            recipe = lesson.recipe(step)
            sliders = [c for key in recipe["show"] if isinstance(c := recipe.controls[key], Slider)]
            if move % 3 == 0 or not sliders:
                step = step % len(lesson.steps) + 1
                event = {"action": "open-lesson", "value": f"{LESSON}.{step}"}
                waits.append(await visitor.send(event))
            else:
                value = sliders[0].write(rng.choice(sliders[0].stops()))
                waits.append(await visitor.move(sliders[0].key, value))
            await asyncio.sleep(max(0, pause - waits[-1]))
        assert not visitor.errors, visitor.errors
    return waits


def _report(name: str, groups: list[list[float]], lone: float) -> None:
    median, slow = np.percentile(np.concatenate(groups), [50, 95])
    print(f"| {name} | {1000 * median:.0f} | {1000 * slow:.0f} | {slow / lone:.1f} |", flush=True)


async def _alone(server: Server) -> float:
    groups = [await _play(server, number, 0) for number in range(400, 400 + 2 * len(CASES))]
    lone = statistics.median(np.concatenate(groups[len(CASES) :]))
    print("| Visitors | Median wait (ms) | 95th percentile | Over a lone visitor's median |")
    _report("One", groups[len(CASES) :], lone)
    return lone


async def thirty(server: Server) -> None:
    lone = await _alone(server)
    groups = await asyncio.gather(*(_play(server, number, 3) for number in range(30)))
    _report("30, each on their own data, a change every 3 s", groups, lone)


async def hundred(server: Server) -> None:
    lone = statistics.median(await _follow(server, 100, 0))
    groups = await asyncio.gather(*(_follow(server, number, 5) for number in range(100)))
    _report(f"100 in one lesson, a change every 5 s (alone: {1000 * lone:.0f} ms)", groups, lone)


async def beside_heavy(server: Server) -> None:
    async def heavy(number: int) -> None:
        async with visiting(server, f"{HEAVY}&data.random_state={number}") as visitor:
            await visitor.move("panel", "curves")

    lone = await _alone(server)
    busy = [asyncio.create_task(heavy(number)) for number in range(3)]
    groups = await asyncio.gather(*(_play(server, number, 1.5) for number in range(len(CASES))))
    _report("8, beside three who fit large forests", groups, lone)
    print(f"The longest wait was {1000 * np.max(groups):.0f} ms.")
    for task in busy:
        task.cancel()


def _table(megabytes: float, seed: int) -> bytes:
    """A different table of about that size for each seed, with numbers and categories."""
    frame, _ = made_tables.mixed(50_000, [1000] * 10, [3, 5, 8, 12], seed=seed)
    raw = frame.to_csv(index=False).encode()
    return raw[: raw.index(b"\n", int(megabytes * 1e6)) + 1]


async def _set_up(visitor: Visitor, raw: bytes) -> float:
    """The wait from dropping a file until Set up is complete."""
    started = time.perf_counter()
    await visitor.upload(raw)
    await visitor.go_to(visitor.wanted_page)
    assert (visitor.completed, visitor.errors) == ("data", []), visitor.errors
    return time.perf_counter() - started


async def beside_curves(server: Server) -> None:
    """A change and an upload, alone and while another visitor has an SVM's curves open."""

    async def waits(seed: int) -> tuple[float, float]:
        async with visiting(server, f"{KNN}&data.random_state={seed}") as visitor:
            change = await visitor.move("model.n_neighbors", "9")
            return change, await _set_up(visitor, tables[seed])

    tables, alone, beside = [_table(2, seed) for seed in range(1 + 2 * ROUNDS)], [], []
    await waits(2 * ROUNDS)
    for seed in range(ROUNDS):
        alone.append(await waits(seed))
        async with visiting(server, f"{CURVES}&data.random_state={seed}") as other:
            busy = asyncio.create_task(other.move("panel", "curves"))
            await asyncio.sleep(0.5)
            beside.append(await waits(ROUNDS + seed))
            assert not busy.done(), "The curves ended too soon to be in the way."
            await busy
    print("| Asked | Alone (ms) | Longest beside the curves (ms) | Ratio |")
    names = "kNN at 2,000 rows", "A 2 MB upload"
    for name, lone, wait in zip(names, np.median(alone, 0), np.max(beside, 0), strict=True):
        print(f"| {name} | {1000 * lone:.0f} | {1000 * wait:.0f} | {wait / lone:.1f} |")


async def uploads(server: Server) -> None:
    """30 visitors each upload a different table of 1 to 4 MB, and fit the model that it opens."""

    async def first_model(visitor: Visitor, raw: bytes) -> float:
        waited = await _set_up(visitor, raw)
        started = time.perf_counter()
        await visitor.go_to("classify")
        assert (visitor.completed, visitor.errors) == ("classify", []), visitor.errors
        return waited + time.perf_counter() - started

    async def alone(raw: bytes) -> float:
        async with visiting(server, "classify") as visitor:
            return await first_model(visitor, raw)

    tables = [_table(size, seed) for seed, size in enumerate(np.linspace(1, 4, 30))]
    lone = np.mean([await alone(raw) for raw in [tables[0], *tables[2::5]]][1:])
    await asyncio.sleep(GRACE_SECONDS + 2)
    async with AsyncExitStack() as stack:
        visitors = [await stack.enter_async_context(visiting(server, "classify")) for _ in tables]
        waits = await asyncio.gather(*map(first_model, visitors, tables))
        told = sum(any("queue" in label for label in visitor.bars) for visitor in visitors)
        print(
            f"Alone, a first model takes {lone:.2f} s. Of 30 at once, the median wait is "
            f"{np.median(waits) / lone:.1f} times that and the longest {max(waits) / lone:.1f}. "
            f"{told} saw their place in the queue. The server holds {server.megabytes:.0f} MB."
        )


def main() -> None:
    for part in (cost, thirty, hundred, beside_heavy, beside_curves, uploads):
        if not sys.argv[1:] or part.__name__ in sys.argv[1:]:
            with serve(APP) as server:
                asyncio.run(part(server))


if __name__ == "__main__":
    main()
