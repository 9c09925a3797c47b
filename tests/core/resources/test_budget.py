"""One budget of memory, shared results, and turns on the processor."""

import functools
import gc
import threading
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from playground_core.lab.experiment.evaluate.scores import each
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.experiment.fit.fitting import fit_model
from playground_core.lab.state.tables import SHARED, Tables
from playground_core.lab.views import context
from playground_core.resources import budget, scheduler
from playground_core.resources.budget import MEGABYTE
from playground_core.resources.cache import Cache
from playground_core.resources.sizes import bytes_of
from playground_core.validation.refusal import Refusal
from tests import tables
from tests.experiments import (
    CLASSIFIERS,
    csv_bytes,
    for_entries,
    recipe_for,
    scene_of,
    settled,
    uploaded,
)
from tests.lab.app import App


@pytest.fixture(autouse=True)
def empty_budget(monkeypatch):
    monkeypatch.setattr(budget, "results", budget.Results())
    monkeypatch.setattr(budget, "files", type(budget.files)())


def block(megabytes):
    return np.empty(megabytes * MEGABYTE, np.uint8)  # Untouched, so it takes no real memory.


def shared_keys():
    return {place for place in budget.results.entries if place[0] is SHARED}


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


def test_the_least_recently_used_results_of_any_visitor_make_room():
    first, second = Cache(), Cache()
    for key in "abc":
        first.get("fit", key, lambda: block(30), keep=9)
    first.get("fit", "a", lambda: None, keep=9)
    second.get("fit", "d", lambda: block(30))
    assert [first.has("fit", key) for key in "abc"] == [True, False, True]
    assert budget.results.size <= budget.MAX_RESULT_BYTES


def test_results_make_room_for_work_and_work_that_cannot_fit_is_refused():
    cache = Cache()
    cache.get("fit", "a", lambda: block(90))
    with scheduler.job():
        budget.reserve(budget.MAX_BYTES - 50 * MEGABYTE, "")
        assert not cache.has("fit", "a")
        with pytest.raises(Refusal, match=f"limit .* is {budget.MAX_BYTES // MEGABYTE} MB. Less"):
            budget.reserve(budget.MAX_BYTES + 1, "Less.")
    budget.hold_files(cache, budget.MAX_BYTES - 60 * MEGABYTE)
    with (
        scheduler.job(),
        pytest.raises(Refusal, match=f"{budget.MAX_BYTES // MEGABYTE - 60} are in use"),
    ):
        budget.reserve(70 * MEGABYTE, "")


def test_large_jobs_go_one_by_one_and_small_ones_pass_them():
    with ThreadPoolExecutor(2) as pool:
        with scheduler.job():
            budget.reserve(100 * MEGABYTE, "")
            large = pool.submit(reserving, 100)
            until(lambda: any(job.is_blocked for job in scheduler.jobs))
            assert pool.submit(reserving, 20).result(60) == 20
            assert not large.done()
        assert large.result(60) == 100


def test_a_heavy_job_pauses_until_a_light_one_is_done():
    paused = threading.Event()

    def heavy():
        with scheduler.job(paused.set) as job:
            job.started -= 10 * scheduler.SLICE_SECONDS
            scheduler.give_way()

    with ThreadPoolExecutor(1) as pool:
        with scheduler.job():
            running = pool.submit(heavy)
            assert paused.wait(60)
            assert not running.done()
        running.result(60)


def reserving(megabytes):
    with scheduler.job():
        budget.reserve(megabytes * MEGABYTE, "")
        return megabytes


@pytest.mark.parametrize("megabytes", [40, 120])
def test_short_work_does_not_wait_for_the_memory_that_a_long_job_holds(megabytes):
    with ThreadPoolExecutor(1) as pool, scheduler.job():
        scheduler.give_way(expected=10)
        budget.reserve(megabytes * MEGABYTE, "")
        assert pool.submit(reserving, megabytes).result(60) == megabytes


def test_without_room_short_work_waits_for_one_fit_and_not_for_the_whole_job():
    order = []

    def short():
        with scheduler.job():
            budget.reserve(200 * MEGABYTE, "")
            order.append("short")

    def fit(number):
        budget.reserve(200 * MEGABYTE, "")
        if not number:
            pool.submit(short)
            until(lambda: any(job.wanted for job in scheduler.jobs))
        order.append(number)

    with ThreadPoolExecutor(1) as pool, scheduler.job():
        scheduler.give_way(expected=10)
        each(range(3), fit)
    assert order == [0, "short", 1, 2]


def test_queued_uploads_know_their_places_and_a_quick_change_passes_them():
    places, order = {}, []

    def upload(seconds):
        with scheduler.job(lambda: places.update({seconds: scheduler.place_in_queue()})):
            scheduler.give_way(expected=seconds)
            order.append(seconds)

    with ThreadPoolExecutor(4) as pool, scheduler.job():
        scheduler.give_way(expected=1)
        for seconds in 40, 20, 30:
            pool.submit(upload, seconds)
        until(lambda: places == {20: 2, 30: 3, 40: 4})
        pool.submit(upload, 0).result(60)
    assert order == [0, 20, 30, 40]


def test_a_result_that_many_ask_for_at_once_is_made_once():
    cache, made, may_finish = Cache(is_shared=True), [], threading.Event()

    def make():
        made.append(may_finish.wait(60))
        return made

    def ask():
        with scheduler.job():
            return cache.get("fit", "a", make)

    with ThreadPoolExecutor(3) as pool:
        answers = [pool.submit(ask) for _ in range(3)]
        until(lambda: sum(job.is_blocked for job in scheduler.jobs) == 2)
        may_finish.set()
        assert [answer.result(60) for answer in answers] == [[True]] * 3


def test_a_job_does_not_wait_for_a_result_whose_maker_waits_for_its_memory():
    cache = Cache(is_shared=True)

    def maker():
        with scheduler.job():
            return cache.get("fit", "a", lambda: budget.reserve(200 * MEGABYTE, "") or "made")

    with ThreadPoolExecutor(1) as pool:
        with scheduler.job(lambda: pytest.fail("Each job waits for the other.")):
            budget.reserve(200 * MEGABYTE, "")
            other = pool.submit(maker)
            until(lambda: any(job.wanted for job in scheduler.jobs))
            assert cache.get("fit", "a", lambda: "made") == "made"
        assert other.result(60) == "made"


def test_a_second_visitor_to_a_link_fits_nothing(monkeypatch):
    first = App("/classify?data=penguins&model=svm&probe=45,200")
    monkeypatch.setattr(context, "fit_model", None)
    assert App(first.link).charts == first.charts


@pytest.mark.parametrize(
    ("link", "own"),
    [
        ("/classify", lambda app: app.upload("birds.csv", tables.birds())),
        ("/classify", lambda app: app.point("draw", 1, 1)),
        ("/data?data=iris", lambda app: app.paste(1, 0, "").set("data", "draw").type(1, 0, "7")),
        ("/classify?data=spam&panel=why", lambda app: app.set("place:0", "my secret")),
        ("/data?view.data=predict", lambda app: app.upload("b.csv", "x₁,x₂\n1,2\n3,4\n", True)),
    ],
)
def test_nothing_uploaded_typed_or_drawn_is_shared(link, own):
    app = App(link)
    before = shared_keys()
    assert before
    own(app)
    if app.state.page == "classify":
        list(app.panels())
    assert shared_keys() == before


@for_entries()
def test_the_catalogue_bounds_the_memory_of_a_fit_and_its_size_is_counted(entry):
    recipe, dataset = settled(recipe_for(entry, {"data.n_samples": 1000}))
    tracemalloc.start()
    fit = fit_model(recipe, dataset)
    kept, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    declared = entry.inputs.memory(fit.model, len(dataset.train), 2, len(dataset.classes) or 1)
    # Work under 8 MB is not counted.
    assert peak <= max(declared, 8 * MEGABYTE)
    assert kept <= 1.5 * bytes_of(fit) + 100_000


@functools.cache
def wide_upload():
    rng = np.random.default_rng(0)
    columns = {f"n{at}": rng.gamma(2, size=400).round(2) for at in range(40)}
    columns |= {f"c{at}": rng.choice(list("pqrstu"), 400) for at in range(15)}
    amount = (columns["n0"] + (columns["c0"] == "p") + rng.normal(size=400)).round(2)
    verdict = np.array(["x", "y", "z"])[np.digitize(amount, [1, 3])]
    return uploaded(columns | {"amount": amount, "verdict": verdict}), list(columns)


def on_wide_table(entry):
    upload, (x, y, *extra) = wide_upload()
    target = "amount" if entry.task == "regress" else "verdict"
    roles = {"data.target": target, "data.x": x, "data.y": y, "data.extra": tuple(extra)}
    return settled(recipe_for(entry, roles, upload))


@pytest.fixture
def within_reserve(monkeypatch):
    """Runs a function, and checks that it never holds more than it has reserved by then."""
    reserved = []

    def check():
        assert tracemalloc.get_traced_memory()[1] <= max(reserved, default=0) + MEGABYTE

    def reserve(size, advice):
        check()
        reserved.append(size)

    def measured(work):
        reserved.clear()
        tracemalloc.start()
        try:
            result = work()
            check()
            return result
        finally:
            tracemalloc.stop()

    monkeypatch.setattr(budget, "reserve", reserve)
    return measured


@for_entries()
def test_a_model_reserves_before_it_fits_or_draws_a_wide_table(entry, within_reserve):
    recipe, dataset = on_wide_table(entry)
    fit, scene = within_reserve(lambda: fit_model(recipe, dataset)), scene_of(dataset)
    within_reserve(lambda: scene.answers(fit, *scene.grid(fit, 40)))


def test_a_dataset_is_counted_once_for_as_long_as_a_result_holds_it():
    recipe, dataset = on_wide_table(CLASSIFIERS[0])
    cache = Tables().cache
    cache.get("dataset", 1, lambda: dataset)
    fit = cache.get("fit", 1, lambda: fit_model(recipe, dataset))
    # It holds its columns and, since the fit asked for it, their table.
    cells = 2 * dataset.values.nbytes
    assert cells < budget.results.size < 1.5 * cells
    cache.get("dataset", 2, lambda: None)
    assert budget.results.size > cells
    assert cache.get("dataset", 1, pytest.fail) is dataset
    before = budget.results.size
    assert fit.responses.nbytes
    cache.get("fit", 1, pytest.fail)
    assert budget.results.size >= before + fit.responses.nbytes
    budget.results.shrink(cells)
    assert not cache.has("fit", 1)


def test_an_upload_is_counted_with_its_texts_and_keeps_no_sorted_copy():
    rng = np.random.default_rng(0)
    columns = {f"n{at}": rng.normal(size=3000).round(6) for at in range(8)}
    raw = csv_bytes(columns | {"note": [f"{at} {'x' * 100}" for at in range(3000)]})
    app = App("/cluster").upload("t.csv", raw).open("/cluster")
    cells, texts = 8 * 9 * 3000, 3000 * 160
    assert cells + texts < app.tables.bytes_held - len(raw) < 1.8 * cells + 1.1 * texts


def test_two_very_long_labels_take_no_room_from_the_other_rows():
    labels = ["x" * 5000, "y" * 5000, *"ab" * 1000]
    rows = "".join(f"{at % 13}.5,{at % 7}.25,{label}\n" for at, label in enumerate(labels))
    app = App("/classify?model=logistic&panel=confusion").upload("t.csv", "u,v,label\n" + rows)
    assert len(app.dataset.classes) == 4
    assert app.scores
    assert bytes_of(app.dataset) < MEGABYTE


@pytest.mark.parametrize(
    "link",
    [
        "/compare?task=regress&m1=forest&m2=forest&m2.random_state=1&m3=forest&m3.random_state=2",
        "/regress?model=forest&model.n_estimators=5&panel=variance",
    ],
)
def test_a_view_of_many_fits_keeps_at_most_the_plots_own(link):
    App(link)
    kept = [value for value, _ in budget.results.entries.values()]
    assert len([one for one in reachable(kept) if isinstance(one, Fit)]) <= 1


def reachable(values):
    found, waiting = {}, list(values)
    while waiting:
        if id(item := waiting.pop()) not in found and not callable(item):
            found[id(item)] = item
            waiting += gc.get_referents(item)
    return found.values()
