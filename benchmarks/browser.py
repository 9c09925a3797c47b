"""Times the painted plot, against a bare page: python -m benchmarks.browser [first | model]"""

import itertools
import statistics
import sys

import numpy as np
from playwright.sync_api import Browser, Page

from benchmarks.support.changes import CASES
from benchmarks.support.serving import STREAMLIT, chromium, serve
from playground_core.lab.catalogue.controls import Slider
from playground_core.lab.experiment.recipe.link import read_link

# Each round opens the page on another data seed, so that no change is served from a cache.
ROUNDS, WARM_UP = 3, 1
MAX_RATIO = 1.5
FIRST_ROUNDS = 7
MAX_FIRST_RATIOS = {"cold": 1.3, "warm": 1.0}
BARE = (*STREAMLIT, "benchmarks/support/bare_page.py")

# Both pages are timed alike: from the input event until the frame after the plot's marks change.
_TIMED = """async ([change, marks]) => {
  const before = marks(), started = performance.now();
  change();
  await new Promise((done, fail) => {
    setTimeout(() => fail(new Error("The plot did not change within 20 seconds.")), 20000);
    const watcher = new MutationObserver(() => {
      if (marks() && marks() !== before) done(watcher.disconnect());
    });
    watcher.observe(document.body, { subtree: true, attributes: true, childList: true });
  });
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return performance.now() - started;
}"""
_BARE = f"""(index) => ({_TIMED})([
  () => document.querySelectorAll('[type="radio"]')[index].click(),
  () => document.querySelector(".js-line")?.getAttribute("d")])"""
_OURS = f"""([key, index]) => ({_TIMED})([
  () => {{
    const slider = document.querySelector(`[data-key="${{key}}"] [type="range"]`);
    slider.value = index;
    slider.dispatchEvent(new Event("input"));
  }},
  () => document.querySelector('.pg-chart[data-name="main"]').dataset.drawn])"""
# From the start of the navigation until the frame after the first chart has its marks.
_NOTE_FIRST_PICTURE = """new MutationObserver((_, watcher) => {
  if (!document.querySelector(".js-plotly-plot .scatterlayer .trace path")) return;
  watcher.disconnect();
  requestAnimationFrame(() => setTimeout(() => (window.firstPicture = performance.now())));
}).observe(document, { subtree: true, childList: true })"""
_IDLE = """() => !("busy" in document.body.dataset) && document.querySelector(".js-plotly-plot")
  && document.querySelector('[data-test-script-state="notRunning"]')"""


def _open(browser: Browser, url: str) -> Page:
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    page.goto(url)
    _rest(page, 1500)
    return page


def _rest(page: Page, milliseconds: int = 250) -> None:
    page.wait_for_function(_IDLE)
    page.wait_for_timeout(milliseconds)


def _stop_indices(link: str, key: str, values: str) -> list[int]:
    control = read_link(f"/{link}")[0].controls[key]
    assert isinstance(control, Slider)
    return [control.stops().index(control.parse(value)) for value in values.split()]


def measure(ours: Page, bare: Page, key: str, index: int, turn: int) -> tuple[float, float]:
    """One change on each page, one straight after the other."""
    baseline = bare.evaluate(_BARE, (turn + 1) % 3)
    _rest(bare)
    taken = ours.evaluate(_OURS, [key, index])
    _rest(ours)
    return taken, baseline


def _first_picture(browser: Browser, url: str) -> float:
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    page.add_init_script(_NOTE_FIRST_PICTURE)
    page.goto(url, wait_until="commit")
    taken = page.wait_for_function("window.firstPicture", polling=200).json_value()
    _rest(page)
    page.close()
    return taken


def first_pictures() -> None:
    """A new server's first visitor (cold) and its second (warm), each with an empty cache."""
    times = []
    with chromium() as browser:
        for command in [(*STREAMLIT, "app.py"), BARE] * FIRST_ROUNDS:
            with serve(command) as server:
                times.append([_first_picture(browser, server.url) for _ in MAX_FIRST_RATIOS])
    ours, bare = np.median(times[::2], axis=0), np.median(times[1::2], axis=0)
    for (name, limit), taken, baseline in zip(MAX_FIRST_RATIOS.items(), ours, bare, strict=True):
        _report(f"First picture, {name}", taken, baseline, limit)


def _report(name: str, taken: float, baseline: float, limit: float) -> None:
    print(
        f"| {name} | {taken:.0f} | {baseline:.0f} | {taken / baseline:.2f} | {limit} |", flush=True
    )


def main() -> None:
    wanted = [name for name in CASES if not sys.argv[1:] or sys.argv[1].lower() in name.lower()]
    print("| Picture | Ours (ms) | Bare page (ms) | Ratio | At most |\n|---|--:|--:|--:|--:|")
    if sys.argv[1:] in ([], ["first"]):
        first_pictures()
    with serve() as app, serve(BARE) as bare_server, chromium() as browser:
        for name in wanted:
            link, key, values = CASES[name]
            bare, times = _open(browser, bare_server.url), []
            indices, turns = _stop_indices(link, key, values), itertools.count()
            for seed in range(ROUNDS):
                ours = _open(browser, f"{app.url}/{link}&data.random_state={seed}")
                times += [measure(ours, bare, key, at, next(turns)) for at in indices][WARM_UP:]
                ours.close()
            taken, baseline = map(statistics.median, zip(*times, strict=True))
            _report(name, taken, baseline, MAX_RATIO)
            bare.close()


if __name__ == "__main__":
    main()
