"""Time every model, panel, animation and download, through the app's own events.

Run with `python -m benchmarks.everything`. Prints the slowest in Markdown, in processor seconds.
"""

import argparse
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from benchmarks.support import made_tables
from playground_core.lab.catalogue import models_for
from playground_core.lab.views.screens import DOWNLOADS
from playground_core.validation.refusal import Refusal
from tests.lab.app import App

GENERATED = ("classify", "regress", "cluster")
MADE = ("passengers", "customers", "houses", "census")
# The menus inside a panel whose every option is timed with `--options`.
MENUS = ("view.film", "view.curve")
Step = tuple[str, Callable[[], object]]


def opened(name: str) -> tuple[App, Iterator[Step]]:
    """An app, and the steps that bring it to a fit of that data: generated, made, or a file."""
    app = App(f"/{name}" if name in GENERATED else "/classify")

    def steps() -> Iterator[Step]:
        if name in GENERATED:
            return
        raw = Path(name).read_bytes() if name not in MADE else _as_csv(name)
        yield "upload", partial(app.upload, "table.csv", raw)
        fit = next(field["label"] for field in app.fields if field["label"].startswith("Fit on"))
        yield "first fit", partial(app.press, fit)

    return app, steps()


def _as_csv(name: str) -> bytes:
    return getattr(made_tables, name)()[0].to_csv(index=False).encode()


def of_model(app: App, model: str, every_option: bool) -> Iterator[Step]:
    yield "open", partial(app.send, {"set": {"model": model, "panel": None}})
    for tab, _ in _options(app, "panel"):
        yield tab, partial(app.set, "panel", tab)
        views = [view for view, _ in _options(app, "panel", 1)] or [tab]
        for view in views:
            if view != views[0]:
                yield view, partial(app.set, "panel", view)
            yield from _downloads(app, view)
            for menu in MENUS if every_option else ():
                for option, _ in _options(app, menu)[1:]:
                    yield f"{view}: {option}", partial(app.set, menu, option)
                if app.state.recipe.get(menu):
                    app.send({"set": {menu: None, "panel": "about"}})


def of_table(app: App) -> Iterator[Step]:
    for page, menu in ("data", "view.data"), ("compare", "panel"):
        yield page, partial(app.open, f"/{page}")
        yield from _downloads(app, page)
        for view, _ in _options(app, menu)[1:]:
            yield f"{page}: {view}", partial(app.set, menu, view)
            yield from _downloads(app, view)


def _options(app: App, key: str, index: int = 0) -> list[Any]:
    menus = [field["options"] for field in app.fields if field.get("key") == key]
    return menus[index] if index < len(menus) else []


def _downloads(app: App, view: str) -> Iterator[Step]:
    names = {(field.get("event") or {}).get("name", "") for field in app.fields}
    for name in sorted(names & set(DOWNLOADS)):
        yield f"{view}: {name}", partial(_download, app, name)


def _download(app: App, name: str) -> int:
    content = DOWNLOADS[name](app.context)
    return len(content if isinstance(content, str | bytes) else "".join(content))


def timed(steps: Iterator[Step], *place: str) -> Iterator[tuple[float, str]]:
    for name, run in steps:
        started = time.process_time()
        try:
            run()
        except Refusal:
            name += " (refused)"
        yield time.process_time() - started, " | ".join([*place, name])


def measure(name: str, models: list[str], every_option: bool) -> Iterator[tuple[float, str]]:
    app, steps = opened(name)
    table = Path(name).name
    yield from timed(steps, table, "")
    for model in models_for(app.state.task):
        if not models or model in models:
            yield from timed(of_model(app, model, every_option), table, model)
    if not models or "table" in models:
        app.send({"set": {"model": None, "panel": None}})
        yield from timed(of_table(app), table, "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="*", default=[*GENERATED, *MADE], help="names or files")
    parser.add_argument("--models", nargs="*", default=[], help='ids, or "table" for the rest')
    parser.add_argument("--options", action="store_true", help="also each curve and animation")
    parser.add_argument("--over", type=float, default=2.0, help="list what takes longer")
    given = parser.parse_args()
    print("| Data | Model | Step | Seconds |\n|---|---|---|--:|")
    times = []
    for name in given.data:
        for seconds, place in measure(name, given.models, given.options):
            times.append(seconds)
            if seconds > given.over:
                print(f"| {place} | {seconds:.1f} |", flush=True)
    counts = ", ".join(f"{sum(s > limit for s in times)} over {limit} s" for limit in (0.5, 2, 5))
    print(f"\n{len(times):,} steps took {sum(times):.0f} s: {counts}.")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        main()
