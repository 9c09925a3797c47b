"""From a change to the painted plot, beside a bare Streamlit page: python -m benchmarks.browser"""

import statistics
import sys

from playwright.sync_api import Browser, Page

from benchmarks.serving import STREAMLIT, chromium, serve
from playground_core.lab.catalogue.controls import Slider
from playground_core.lab.experiment.link import read_link

WARM_UP, CHANGES = 3, 21
MOST_TIMES_THE_FLOOR = 2

# Each is a link, a slider, and values that it takes in turn: more than the fit cache holds.
CASES = {
    "Logistic regression": ("classify?model=logistic", "model.C", "0.7 1 1.5"),
    # It has no slider of its own, so the data moves instead.
    "Gaussian naive Bayes": ("classify?model=gaussian-nb", "data.noise", "0.28 0.29 0.3"),
    "kNN": ("classify?model=knn", "model.n_neighbors", "4 6 7"),
    "SVM, RBF": ("classify?model=svm", "model.C", "0.7 1.5 2"),
    # At most seeds the line has stopped moving long before C reaches 100.
    "SVM, linear, C = 100": (
        "classify?model=svm&model.kernel=linear&data.noise=0.25&data.random_state=2",
        "model.C",
        "50 100 30 150",
    ),
    "Tree, depth 5": ("classify?model=tree", "model.max_depth", "4 5 6"),
    "Forest, 100 trees": (
        "classify?model=forest&model.n_estimators=100",
        "model.max_depth",
        "8 9 10",
    ),
    "k-means, k = 5, 10 starts": ("cluster?data=moons", "model.n_clusters", "4 5 6"),
}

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


def measure(ours: Page, bare: Page, key: str, indices: list[int], turn: int) -> tuple[float, float]:
    """One change on each page, one straight after the other."""
    floor = bare.evaluate(_BARE, (turn + 1) % 3)
    _rest(bare)
    taken = ours.evaluate(_OURS, [key, indices[turn % len(indices)]])
    _rest(ours)
    return taken, floor


def main() -> None:
    wanted = [name for name in CASES if not sys.argv[1:] or sys.argv[1].lower() in name.lower()]
    print("| Model | Ours (ms) | Bare page (ms) | Ratio | At most |\n|---|--:|--:|--:|--:|")
    with (
        serve() as app,
        serve((*STREAMLIT, "benchmarks/bare_page.py")) as floor,
        chromium() as browser,
    ):
        for name in wanted:
            link, key, values = CASES[name]
            ours, bare = _open(browser, f"{app.url}/{link}"), _open(browser, floor.url)
            indices = _stop_indices(link, key, values)
            times = [measure(ours, bare, key, indices, turn) for turn in range(WARM_UP + CHANGES)]
            taken, least = map(statistics.median, zip(*times[WARM_UP:], strict=True))
            print(
                f"| {name} | {taken:.0f} | {least:.0f} | {taken / least:.2f} | "
                f"{MOST_TIMES_THE_FLOOR} |",
                flush=True,
            )
            ours.close()
            bare.close()


if __name__ == "__main__":
    main()
