"""Time `read_table` on 50 MB files against `pandas.read_csv` told the right settings.

Run with `python -m benchmarks.reader`. Exits with 1 if a ratio is over the target.
"""

import io
import multiprocessing
import resource
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from playground_core.io import read_table
from playground_core.io.limits import MAX_BYTES, MEGABYTE

TARGET_RATIO = 3.0
REPEATS = 5
ROWS = 480_000
SETTINGS: dict[str, dict[str, Any]] = {
    "clean, commas": {},
    "semicolons, decimal commas, text, ?": {"sep": ";", "decimal": ",", "na_values": ["?"]},
}


def write_file(case: str, path: Path) -> None:
    random = np.random.default_rng(0)
    settings = SETTINGS[case]
    numbers = random.normal(50, 20, (ROWS, 11 if settings else 14)).round(4)
    frame = pd.DataFrame(numbers).add_prefix("x")
    frame["label"] = random.choice(["yes", "no"], ROWS)
    if settings:
        frame["city"] = random.choice(["Köln", "São Paulo", "New York", "Zürich"], ROWS)
        frame["customer"] = [f"customer {n}" for n in random.integers(100_000, size=ROWS)]
        for name in ("x0", "x3", "x7"):
            frame.loc[random.random(ROWS) < 0.01, name] = np.nan
    marks = {key: value for key, value in settings.items() if key != "na_values"}
    text = frame.to_csv(index=False, na_rep="?", **marks).encode()
    path.write_bytes(text[: text.rfind(b"\n", 0, MAX_BYTES) + 1])


def seconds(work: Callable[[], object]) -> float:
    """The processor time of `work`, which threads and other programs don't affect."""
    start = time.process_time()
    work()
    return time.process_time() - start


def peak_megabytes() -> float:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (MEGABYTE if sys.platform == "darwin" else 1024)


def measure(case: str, path: Path) -> float:
    before = peak_megabytes()
    raw = path.read_bytes()
    frame = read_table(raw).frame
    peak = peak_megabytes()

    def with_pandas() -> pd.DataFrame:
        return pd.read_csv(io.BytesIO(raw), **SETTINGS[case])

    pd.testing.assert_frame_equal(frame, with_pandas())
    times = [(seconds(lambda: read_table(raw)), seconds(with_pandas)) for _ in range(REPEATS)]
    ours, theirs = np.median(times, axis=0)
    print(
        f"{case}: {len(raw) / MEGABYTE:.1f} MB, {len(frame):,} rows, {ours:.2f} s against "
        f"{theirs:.2f} s, ratio {ours / theirs:.2f} (target {TARGET_RATIO:g}); "
        f"peak memory {peak:.0f} MB, {peak - before:.0f} MB of it for the file and its reading"
    )
    return float(ours / theirs)


def main() -> int:
    ratios = []
    # A new process for each step, since a process's peak memory never falls.
    context = multiprocessing.get_context("spawn")
    with TemporaryDirectory() as folder, context.Pool(1, maxtasksperchild=1) as pool:
        for case in SETTINGS:
            path = Path(folder, "table.csv")
            pool.apply(write_file, (case, path))
            ratios.append(pool.apply(measure, (case, path)))
    return int(max(ratios) > TARGET_RATIO)


if __name__ == "__main__":
    sys.exit(main())
