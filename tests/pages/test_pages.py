"""The pages under AppTest: what Streamlit adds to `apply` and the views."""

import json
import weakref
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.state.state import PAGES
from playground_core.lab.views.plot import captions
from playground_core.resources import budget
from tests import tables

APP = Path(__file__).parents[2] / "app.py"


def opened(page, **query):
    app = AppTest.from_file(str(APP), default_timeout=120)
    # Declares the pages, as a link that reaches a new server does.
    app.session_state["navigation-ready"] = True
    app.switch_page(f"pages/{page}.py").query_params = query
    return app.run()


def sent(app, name):
    """That field of each update that has it."""
    protos = [element.proto for element in app.get("bidi_component")]
    updates = [json.loads(p.bytes) for p in protos if p.component_name.endswith("update")]
    return [update[name] for update in updates if name in update]


def parts(app):
    return {name: part for parts in sent(app, "parts") for name, part in parts.items()}


def mail(app, *events, **fields):
    numbered = [event | {"number": number} for number, event in enumerate(events, 1)]
    app.session_state["outbox"] = {"mail": {"events": numbered, **fields}}
    return app.run()


@pytest.mark.parametrize("page", PAGES)
def test_each_page_sends_its_address_its_blocks_and_a_receipt(page):
    app = opened(page)
    assert not app.exception
    assert parts(app)
    assert [sent(app, name)[0]["page"] for name in ("head", "receipt")] == [page, page]


def test_events_for_a_visit_that_has_ended_wait():
    app, event = opened("classify"), {"set": {"model": "tree"}}
    assert "model=knn" in sent(mail(app, event, visit="ended"), "head")[0]["query"]
    visit = sent(app, "head")[0]["visit"]
    assert "model=tree" in sent(mail(app, event, visit=visit), "head")[0]["query"]
    assert app.query_params["model"] in ("tree", ["tree"])


def test_a_bug_is_never_shown_as_advice(monkeypatch):
    monkeypatch.setattr(captions, "headline", lambda context: float("not a number"))
    assert "could not convert" in opened("classify").exception[0].message


def test_the_plain_chart_stands_in_for_the_canvas():
    app = mail(opened("classify"), {"action": "use-plain-charts"})
    figure = json.loads(app.get("plotly_chart")[0].proto.spec)
    assert "chart" not in [part.get("block") for part in parts(app).values()]
    assert figure["layout"]["images"]
    assert "@ink" not in json.dumps(figure)


def test_a_new_k_sends_neither_the_points_nor_the_unchanged_controls():
    app = opened("classify")
    first = parts(app)
    second = parts(mail(app, {"set": {"model.n_neighbors": "9"}}, held=list(first)))
    for unchanged in "customdata", "Generated data":
        assert unchanged in json.dumps(first)
        assert unchanged not in json.dumps(second)
    assert "main" in [part.get("name") for part in second.values()]


def test_opening_a_file_can_be_stopped_and_continued():
    app, stop = opened("classify"), {"action": "stop-work", "work": "file 1"}
    app.file_uploader[0].set_value(("birds.csv", tables.hostile().encode(), "text/csv"))
    assert sent(mail(app, stop), "progress")[-1]["label"] == "Opening the file was stopped."
    assert "data=upload" not in sent(app, "head")[0]["query"]
    assert "data=upload" in sent(mail(app, stop, {"action": "continue"}), "head")[0]["query"]
    assert app.session_state["visit"].halted is None


def test_a_change_that_is_stopped_is_not_made_until_it_is_continued():
    stopped = {"set": {"model": "tree"}}, {"action": "stop-work", "work": "1"}
    app = mail(opened("classify"), *stopped)
    assert "model=knn" in sent(app, "head")[0]["query"]
    assert "model=tree" in sent(mail(app, *stopped, {"action": "continue"}), "head")[0]["query"]


def test_a_visitor_who_has_left_holds_nothing(monkeypatch):
    app = opened("classify")
    app.file_uploader[0].set_value(("birds.csv", tables.hostile().encode(), "text/csv"))
    visit = mail(app.run(), {"set": {"panel": "folds"}}).session_state["visit"]
    recipe, own = visit.state.recipe, visit.tables.cache
    results = [kept.value for place, (kept, _) in budget.results.entries.items() if place[0] is own]
    held = [visit.tables.with_file(recipe).upload, *(one for one in results if type(one) is Fit)]
    references = list(map(weakref.ref, held))
    assert len(references) > 1
    del held, results
    # Our components are declared once there is a running app.
    from pages.ui import memory

    monkeypatch.setattr(memory._watched[visit], "is_connected", lambda: False)
    memory.forget_departed(grace=0)
    assert [reference() for reference in references] == [None] * len(references)
    assert (visit.state, budget.files[visit.tables]) == (None, 0)
    assert not any(place[0] is own for place in budget.results.entries)
