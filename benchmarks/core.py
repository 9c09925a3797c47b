"""Time each model's fit and 200×200 surface against scikit-learn's fit and prediction.

Run with `python -m benchmarks.core`. Prints Markdown, and exits with 1 if a target is missed.
"""

import argparse
import gc
import sys
import time
import tracemalloc
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import sklearn
from sklearn import neighbors, pipeline, preprocessing
from threadpoolctl import threadpool_info, threadpool_limits

from benchmarks.support.core_cases import (
    JOBS,
    MAIN,
    OTHERS,
    REGRESSORS,
    SHAPES,
    Case,
    Job,
    Shape,
    grid_lines,
    sample,
)
from playground_core import decision_surface
from playground_core.numerics.surface import grid_points, plain_surface, response
from playground_core.preprocessing import StandardScaler, make_pipeline
from playground_core.validation.checks import Array, Floats

SIZES = (300, 3000)
LARGE = 30_000
# Runs alternate until they have taken this long, and number at least this many.
SECONDS, MIN_RUNS = 0.6, 3
MEGABYTE = 2**20
# The largest allowed multiple of scikit-learn's time or memory, for the jobs in `JOBS`.
MAX_SHARE = 2


@dataclass(frozen=True)
class Timing:
    """Median seconds, as (fit, surface). NaN where scikit-learn has no such step."""

    ours: Floats
    theirs: Floats

    @property
    def speed_up(self) -> float:
        """Where scikit-learn has no surface, its fit alone is compared with both our steps."""
        return float(np.nansum(self.theirs) / self.ours.sum())


class Race:
    """One model on one data set. scikit-learn's grid of points is built outside its time."""

    def __init__(self, case: Case, n_rows: int, n_classes: int = 2, scaled: bool = False) -> None:
        self.case, self.scaled = case, scaled
        self.X, self.y = sample(case, n_rows, n_classes)
        self.lines = grid_lines(self.X)
        self.points = grid_points(*self.lines)

    def fit_ours(self) -> Any:
        model = self.case.ours()
        if self.scaled:
            model = make_pipeline(StandardScaler(), model)
        return model.fit(self.X, self.y)

    def fit_theirs(self) -> Any:
        model = self.case.theirs()
        if self.scaled:
            model = pipeline.make_pipeline(preprocessing.StandardScaler(), model)
        return model.fit(self.X, self.y)

    def surface(self, model: Any) -> Array:
        if self.case.is_transformer:
            return model.transform(self.X)
        return decision_surface(model, *self.lines)

    def nearest_rows(self, model: Any) -> Array:
        return neighbors.KNeighborsClassifier(1).fit(self.X, model.labels_).predict(self.points)

    def run_ours(self) -> tuple[float, float]:
        return timed(self.fit_ours, self.surface)

    def run_theirs(self) -> tuple[float, float]:
        if self.case.slow_sklearn and len(self.X) >= LARGE:
            return np.nan, np.nan
        if self.case.is_transformer:
            return timed(self.fit_theirs, self.surface)
        if self.case.by_nearest_row:
            return timed(self.fit_theirs, self.nearest_rows)
        if not hasattr(self.case.sklearn_equivalent, "predict"):
            return timed(self.fit_theirs, lambda model: None)[0], np.nan
        return timed(self.fit_theirs, lambda model: response(model, self.points))

    def check_surface(self, model: Any, every: int = 1) -> None:
        if self.case.is_transformer:
            found, theirs = self.surface(model), self.surface(self.fit_theirs())
            np.testing.assert_allclose(found, theirs, atol=1e-8, err_msg=self.case.label)
            return
        xs, ys = (lines[::every] for lines in self.lines)
        found, plain = self.surface(model)[::every, ::every], plain_surface(model, xs, ys)
        np.testing.assert_allclose(found, plain, rtol=0, atol=1e-9, err_msg=self.case.label)

    def timing(self, min_runs: int = MIN_RUNS) -> Timing:
        runs: list[tuple[tuple[float, float], ...]] = []
        while len(runs) < min_runs or np.nansum(runs) < SECONDS:
            runs.append((self.run_ours(), self.run_theirs()))
        return Timing(*np.median(runs, axis=0))


def timed(fit: Callable[[], Any], answer: Callable[[Any], object]) -> tuple[float, float]:
    """The seconds of processor time for each step, so that other programs don't affect them."""
    start = time.process_time()
    model = fit()
    fitted = time.process_time()
    answer(model)
    return fitted - start, time.process_time() - fitted


def figure(value: float) -> str:
    if np.isnan(value):
        return "–"
    decimals = 0 if value >= 9.95 else 1 if value >= 0.995 else 2
    return f"{value:,.{decimals}f}"


def against(ours: float, theirs: float) -> str:
    return f"{figure(1000 * ours)} / {figure(1000 * theirs)}"


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|---|{'--:|' * (len(header) - 1)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


class Report:
    """Each public method prints one table. A race is run once, however many tables show it."""

    def __init__(self, wanted: str) -> None:
        self.wanted = wanted.lower()
        self.timings: dict[tuple[str, int, int, bool], Timing] = {}
        self.missed = False

    def targets(self) -> None:
        header = ("Model", "300 rows", "Target", "3,000 rows", "Target")
        print_table("Times faster than scikit-learn", header, map(self._verdicts, self._of(MAIN)))

    def variants(self) -> None:
        variants = {"Scaled": (2, True), "3 classes": (3, False), "Both": (3, True)}
        header = [f"{name}, {n_rows:,}" for name in variants for n_rows in SIZES]
        rows = (
            [case.label]
            + [
                figure(self._timing(case, n_rows, *variant).speed_up)
                for variant in variants.values()
                for n_rows in SIZES
            ]
            for case in self._of((*MAIN, OTHERS[0]))
        )
        print_table("Behind a scaler, and with three classes", ["Model", *header], rows)

    def parts(self) -> None:
        header = [f"{part}, {n:,}" for n in SIZES for part in ("Fit", "Surface", "Times faster")]
        rows = (
            [case.label, *(cell for n in SIZES for cell in _cells(self._timing(case, n)))]
            for case in self._of(MAIN + OTHERS + REGRESSORS)
        )
        print_table("Fit and surface apart (ms, ours / scikit-learn's)", ["Model", *header], rows)

    def large(self) -> None:
        header = ("Model", "Fit", "Surface", "Times faster", "Our peak (MB)", "Our model (MB)")
        cases = self._of(MAIN + OTHERS + REGRESSORS)
        rows = (_large_row(case) for case in cases if not case.too_large)
        print_table("30,000 rows (ms, ours / scikit-learn's)", header, rows)

    def growth(self) -> None:
        header = ("Job", "Time (ms)", "Our share", "Peak (MB)", "Our share")
        jobs = [job for job in JOBS if self.wanted in job.label.lower()]
        print_table(
            "30,000 rows, fit and predict (ours / scikit-learn's)", header, map(self._costs, jobs)
        )

    def shapes(self) -> None:
        header = ("Model and table", "Fit (ms)", "Our share", "With prediction", "Target")
        shapes = [shape for shape in SHAPES if self.wanted in shape.label.lower()]
        title = "Many features or classes (ours / scikit-learn's)"
        print_table(title, header, map(self._shares, shapes))

    def _shares(self, shape: Shape) -> list[str]:
        """The fit alone must meet the target, and so must the fit with a prediction."""
        X, y, queries = shape.table()
        predicts = hasattr(shape.case.sklearn_equivalent, "predict")

        def run(model: Any) -> tuple[float, float]:
            return timed(lambda: model.fit(X, y), lambda _: predicts and model.predict(queries))

        runs: list[list[tuple[float, float]]] = []
        while len(runs) < MIN_RUNS or np.sum(runs) < SECONDS:
            runs.append([run(shape.case.ours()), run(shape.case.theirs())])
        ours, theirs = np.median(runs, axis=0)
        shares = ours[0] / theirs[0], ours.sum() / theirs.sum()
        missed = max(shares) > shape.target
        self.missed |= missed
        target = f"{shape.target:g}" + (" (missed)" if missed else "")
        return [shape.label, against(ours[0], theirs[0]), *map(figure, shares), target]

    def _costs(self, job: Job) -> list[str]:
        runs = job.runs(LARGE)
        np.testing.assert_array_equal(runs[0](), runs[1]())
        times = np.median([[timed(run, id)[0] for run in runs] for _ in range(MIN_RUNS)], axis=0)
        peaks = np.array([_peak(run) for run in runs]) / MEGABYTE
        slower, larger = times[0] / times[1], peaks[0] / peaks[1]
        self.missed |= slower > MAX_SHARE or (job.limits_memory and larger > MAX_SHARE)
        memory = " / ".join(map(figure, peaks))
        return [job.label, against(*times), figure(slower), memory, figure(larger)]

    def _of(self, cases: Sequence[Case]) -> list[Case]:
        return [case for case in cases if self.wanted in case.label.lower()]

    def _timing(self, case: Case, n_rows: int, n_classes: int = 2, scaled: bool = False) -> Timing:
        if (key := (case.label, n_rows, n_classes, scaled)) not in self.timings:
            race = Race(case, n_rows, n_classes, scaled)
            race.check_surface(race.fit_ours())
            self.timings[key] = race.timing()
        return self.timings[key]

    def _verdicts(self, case: Case) -> list[str]:
        cells = [case.label]
        for n_rows, target in zip(SIZES, case.targets or (), strict=True):
            speed_up = self._timing(case, n_rows).speed_up
            self.missed |= speed_up < target
            cells += [figure(speed_up) + (" (missed)" if speed_up < target else ""), f"{target:g}"]
        return cells


def _peak(run: Callable[[], object]) -> int:
    tracemalloc.start()
    run()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def _cells(timing: Timing) -> list[str]:
    speed_up = np.nan if np.isnan(timing.theirs).all() else timing.speed_up
    return [*map(against, timing.ours, timing.theirs), figure(speed_up)]


def _large_row(case: Case) -> list[str]:
    """Memory is measured in a run of its own, since tracing it would spoil the times."""
    # There may be only one timed run, so scikit-learn's first-call costs are paid here.
    Race(case, SIZES[0]).run_theirs()
    race = Race(case, LARGE)
    tracemalloc.start()
    model = race.fit_ours()
    kept = tracemalloc.get_traced_memory()[0]
    race.surface(model)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    # Even at a byte an entry, a rows × rows matrix would take twice this.
    assert peak - kept < LARGE * LARGE / 2, f"{case.label} needs too much working memory."
    race.check_surface(model, every=4)
    del model
    memory = (figure(size / MEGABYTE) for size in (peak, kept))
    return [case.label, *_cells(race.timing(min_runs=1)), *memory]


def versions() -> str:
    kernels = {pool["architecture"] for pool in threadpool_info() if "architecture" in pool}
    return (
        f"Python {sys.version.split()[0]}, NumPy {np.__version__}, scikit-learn "
        f"{sklearn.__version__}, BLAS kernel {', '.join(sorted(kernels)) or 'unknown'}, one thread."
    )


def main() -> int:
    tables = ("targets", "variants", "parts", "large", "growth", "shapes")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--only",
        action="append",
        default=[],
        metavar="NAME",
        help=f"a table ({', '.join(tables)}) or part of a model's name; give it twice for both",
    )
    names = parser.parse_args().only
    wanted = next((name for name in names if name not in tables), "")
    labels = [case.label for case in MAIN + OTHERS + REGRESSORS] + [job.label for job in JOBS]
    if not any(wanted.lower() in label.lower() for label in labels):
        parser.error(f"{wanted!r} is not a table, and no model has it in its name.")
    report = Report(wanted)
    # Some cases stop at a set number of steps on purpose.
    warnings.simplefilter("ignore", UserWarning)
    # A full collection walks every loaded module, and would land on either side by chance.
    gc.freeze()
    with threadpool_limits(1):
        print(versions())
        for table in [name for name in tables if name in names] or tables:
            getattr(report, table)()
    return int(report.missed)


if __name__ == "__main__":
    sys.exit(main())
