"""The screen stays as calm as the first release's, and one thing has one name."""

from dataclasses import replace

import pytest

from playground_core.lab.catalogue import models_for
from playground_core.lab.views.blocks import Form
from playground_core.lab.views.panels.registry import PANELS
from tests.lab.app import App


def in_view(fields):
    """Each thing that can be clicked without opening a fold."""
    for field in fields:
        if field["kind"] in ("row", "stack", "columns"):
            yield from in_view(field["children"])
        elif field["kind"] in ("segments", "tabs", "tiles"):
            yield from field["options"]
        elif field["kind"] in ("slider", "select", "button", "fold", "text", "menu"):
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


def menu(app, label):
    menus = (field for field in app.fields if field["kind"] == "select")
    return dict(next(field for field in menus if field["label"] == label)["options"])


def test_twelve_lines_and_their_variants_reach_every_classifier():
    app = App("/classify")
    reached = set(menu(app, "Model"))
    assert len(reached) == 12
    for first in "gaussian-nb", "tree":
        reached |= set(menu(app.set("model", first), "Variant"))
    assert reached == set(models_for("classify"))
    assert menu(app.set("model", "c45"), "Model")["c45"] == "Decision tree"


def test_the_score_menu_lists_six_scores_before_the_rest():
    field = App("/classify?panel=folds").field("score")
    first = [id for id, _ in field["options"] if id not in field["groups"]]
    assert first == [
        "auto",
        "accuracy",
        "balanced_accuracy",
        "precision",
        "recall",
        "f1",
        "roc_auc",
    ]


@pytest.mark.parametrize(
    ("link", "key", "value"),
    [
        ("/classify?model=tree", "prep.degree", "2"),
        ("/cluster?model=kmeans", "model.tol", "0.1"),
        ("/regress?model=linear", "prep.scaling", "min-max"),
    ],
)
def test_what_teaches_nothing_is_out_of_view_until_a_link_uses_it(link, key, value):
    app = App(f"{link}&panel=play")
    assert key not in [field.get("key") for field in app.fields]
    assert key not in menu(app, "Animation")
    assert App(f"{link}&{key}={value}").field(key)["value"] == value
    assert App(f"{link}&show={key}").field(key)
    app.set("panel", "share").set("own.show", [key])
    assert App(app.button("Copy link")["link"]).field(key)


def test_a_link_still_opens_the_animation_of_an_idle_setting():
    app = App("/cluster?panel=play&view.film=model.tol")
    assert app.field("view.film")["value"] == "model.tol"


def test_a_link_to_the_paste_box_opens_it():
    assert "paste" in [field["kind"] for field in App("/data?v=2&view.data=paste").fields]


def test_the_plots_hints_go_once_they_are_no_longer_news():
    def hints(app):
        return [field["label"].split()[0] for field in app.fields if field["kind"].endswith("note")]

    app = App()
    assert hints(app) == ["Click", "Drag", "Pinch"]
    assert hints(app.set("model.n_neighbors", "3")) == ["Click"]
    assert not {"Click", "Drag"} & set(hints(app.set("panel", "why")))
