"""The server's peak memory under the heaviest requests: python -m benchmarks.memory [part]"""

import asyncio
import io
import sys
import time
import zipfile
from collections.abc import Awaitable, Callable, Coroutine
from pathlib import Path

import numpy as np
import openpyxl

from benchmarks.classroom import APP
from benchmarks.support.serving import Server, serve
from benchmarks.support.visitor import GRACE_SECONDS, visiting

ROWS = "data=saddle&data.n_samples=5000&split.test_size=0"
FOREST = "classify?data.n_samples=5000&model=forest"
Case = Callable[[Server], Coroutine[None, None, list[str]]]


def peak_megabytes(server: Server) -> float:
    """The process's peak resident memory, as Linux reports it."""
    status = Path(f"/proc/{server.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


async def _open(server: Server, link: str, *files: bytes) -> list[str]:
    async with visiting(server, link) as visitor:
        for raw in files:
            await visitor.upload(raw)
        return visitor.errors


async def _at_once(*visits: Awaitable[list[str]]) -> list[str]:
    return [error for errors in await asyncio.gather(*visits) for error in errors]


async def one_forest(server: Server) -> list[str]:
    """One regression forest: 5,000 rows, 300 deep trees, resampled"""
    return await _open(
        server, f"regress?{ROWS}&model=forest&model.n_estimators=300&panel=stability"
    )


async def six_forests(server: Server) -> list[str]:
    """Six of them on Compare"""
    slots = [f"m{n}=forest&m{n}.n_estimators=300&m{n}.random_state={n}" for n in range(1, 7)]
    return await _open(server, f"compare?task=regress&{ROWS}&{'&'.join(slots)}")


async def in_turn(server: Server) -> list[str]:
    """20 visitors in turn on a forest at 5,000 rows, each with its own seed"""
    return [e for n in range(20) for e in await _open(server, f"{FOREST}&data.random_state={n}")]


async def waves(server: Server) -> list[str]:
    """Three waves of 12 such visitors, who all leave"""
    errors = []
    for wave in range(3):
        links = [f"{FOREST}&data.random_state={12 * wave + n}" for n in range(12)]
        errors += await _at_once(*(_open(server, link) for link in links))
        await asyncio.sleep(GRACE_SECONDS + 2)
        print(f"After wave {wave + 1}: {server.megabytes:.0f} MB", file=sys.stderr)
    return errors


def _table(rows: int, columns: int, labels: tuple[str, ...] = ("a", "b"), seed: int = 0) -> bytes:
    values = np.random.default_rng(seed).normal(size=(min(rows, 5000), columns))
    lines = [",".join(f"{x:.6f}" for x in row) + f",{'ab'[row[0] > 0]}" for row in values.tolist()]
    lines = [f"{at},{lines[at % len(lines)]}" for at in range(rows)]
    for at, label in enumerate(labels):
        lines[at] = lines[at][:-1] + label
    header = ",".join(["id", *(f"c{at}" for at in range(columns)), "label"])
    return "\n".join([header, *lines]).encode()


async def long_labels(server: Server) -> list[str]:
    """A small file with two target cells of 5,000 characters"""
    raw = _table(15_000, 2, ("x" * 5000, "y" * 5000))
    return await _open(server, "classify?model=logistic&panel=confusion", raw)


async def wide_digits(server: Server) -> list[str]:
    """40,000 rows of 250 digits and a text (20 MB) under mixed naive Bayes, in seven panels"""
    digits = np.random.default_rng(0).integers(10, size=(40_000, 250)).tolist()
    header = ",".join([*(f"c{at}" for at in range(250)), "town", "label"])
    lines = [
        ",".join([*map(str, row), "pqrs"[row[1] % 4], "ab"[row[0] + row[2] > 9]]) for row in digits
    ]
    async with visiting(server, "classify") as visitor:
        await visitor.upload("\n".join([header, *lines]).encode())
        for page in visitor.wanted_page, "classify":
            await visitor.go_to(page)
        await visitor.move("model", "mixed-nb")
        for panel in "confusion", "folds", "curves", "importance", "practice", "play", "share":
            await visitor.move("panel", panel)
        await visitor.move("view.plot", "slice")
        assert {"data=upload", "model=mixed-nb"} <= set(visitor.query.split("&")), visitor.query
        return visitor.errors


async def three_uploads(server: Server) -> list[str]:
    """Three 49 MB uploads at once"""
    files = [_table(490_000, 10, seed=seed) for seed in range(3)]
    return await _at_once(*(_open(server, "classify", raw[:49_000_000]) for raw in files))


async def three_second_files(server: Server) -> list[str]:
    """Three such second files on Predict"""

    async def predict(seed: int) -> list[str]:
        async with visiting(server, "classify") as visitor:
            await visitor.upload(_table(200, 10))
            await visitor.go_to("data")
            await visitor.move("view.data", "predict")
            await visitor.upload(_table(490_000, 10, seed=seed)[:49_000_000])
            await visitor.send({"action": "download", "name": "predictions.csv"})
            return visitor.errors

    return await _at_once(*map(predict, range(3)))


async def shared_text(server: Server) -> list[str]:
    """A 5 KB workbook that uses 124 MB of shared text"""
    plain, raw, part = io.BytesIO(), io.BytesIO(), "xl/worksheets/sheet1.xml"
    openpyxl.Workbook().save(plain)
    row = '<row><c><v>1</v></c><c t="s"><v>0</v></c></row>'
    with zipfile.ZipFile(plain) as old, zipfile.ZipFile(raw, "w", zipfile.ZIP_DEFLATED) as new:
        for name in set(old.namelist()) - {part, "xl/sharedStrings.xml"}:
            new.writestr(name, old.read(name))
        new.writestr(part, f"<worksheet><sheetData>{row * 3875}</sheetData></worksheet>")
        new.writestr("xl/sharedStrings.xml", f"<sst><si><t>{'a' * 32_000}</t></si></sst>")
    return await _open(server, "classify", raw.getvalue())


CASES: list[Case] = [
    *(one_forest, six_forests, in_turn, waves),
    *(long_labels, wide_digits, three_uploads, three_second_files, shared_text),
]


def main() -> None:
    print("| Asked | Peak (MB) | After all have left | Seconds | Refusals |\n|---|--:|--:|--:|---|")
    for case in CASES:
        if sys.argv[1:] and case.__name__ not in sys.argv[1:]:
            continue
        with serve(APP) as server:
            started = time.monotonic()
            errors = asyncio.run(case(server))
            seconds = time.monotonic() - started
            time.sleep(GRACE_SECONDS + 3)
            sizes = f"{peak_megabytes(server):.0f} | {server.megabytes:.0f} | {seconds:.0f}"
            print(f"| {case.__doc__} | {sizes} | {' '.join(errors)[:400]} |", flush=True)


if __name__ == "__main__":
    main()
