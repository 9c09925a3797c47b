"""The screen stays as calm as the first release's, and one thing has one name."""

from dataclasses import replace

import pytest

from playground_core.lab.views.blocks import Form
from playground_core.lab.views.panels import PANELS
from tests.lab.app import App


def in_view(fields):
    """Each thing that can be clicked without opening a fold."""
    for field in fields:
        if field["kind"] in ("row", "stack", "columns"):
            yield from in_view(field["children"])
        elif field["kind"] in ("segments", "tabs", "tiles"):
            yield from field["options"]
        elif field["kind"] in ("slider", "select", "button", "fold", "text"):
            yield field


@pytest.mark.parametrize(("page", "most"), [("classify", 35), ("regress", 29), ("cluster", 36)])
def test_a_first_screen_has_no_more_controls_than_it_was_released_with(page, most):
    fields = [field for form in App(f"/{page}").of_kind(Form) for field in form.fields]
    assert len(list(in_view(fields))) <= most


def test_views_become_a_menu_only_beyond_two_rows(monkeypatch):
    app = App("/classify?data=exams&model=logistic&model.penalty=none")

    def kind():
        return next(field["kind"] for field in app.do().fields if field["label"] == "View")

    assert kind() == "segments"
    monkeypatch.setitem(PANELS, "equation", replace(PANELS["equation"], label="long " * 10))
    assert kind() == "select"


def test_no_two_controls_or_panels_on_a_screen_share_a_name():
    app = App("/classify?model=perceptron&model.max_iter=1&data.components=2&panel=share")
    for key in "own.show", "own.hide":
        names = [label.rpartition(": ")[2] for _, label in app.field(key)["options"]]
        assert len(set(names)) == len(names)


def test_bins_are_listed_from_low_to_high():
    words = App("/classify?model=categorical-nb").text
    assert words.index("x₁: ≤") < words.index("x₁: −0.") < words.index("x₁: >")


def test_inference_gives_its_verdict_before_a_long_table():
    words = App("/regress?data.noise_columns=20&panel=inference").text
    assert words.index("interval excludes 0") < words.index("estimate")
