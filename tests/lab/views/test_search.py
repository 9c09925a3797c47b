from itertools import islice

import pytest

from playground_core.lab.catalogue import ENTRIES
from playground_core.lab.state import events
from playground_core.lab.state.apply import apply
from playground_core.lab.views import panels
from playground_core.lab.views.blocks import Player
from playground_core.lab.views.panels.play import steps
from playground_core.lab.views.search.index import index
from playground_core.lab.views.search.matching import best_matches
from tests import tables
from tests.lab.app import App
from tests.textbook_terms import TERMS


def first_result(app, query):
    app.send({"action": "search", "value": query})
    return app.send(app.field("search")["results"][0]["event"])


def open_panel(app):
    return panels.open_id(app.context.fitted(app.dataset))


@pytest.mark.parametrize(
    "start", ["/classify?data.n_samples=40", "/classify?data=spam&model=multinomial-nb"]
)
@pytest.mark.parametrize("item", index(), ids=lambda item: f"{item.where}: {item.name}")
def test_every_result_opens_on_what_it_names(item, start, monkeypatch):
    # The panels have their own tests, and some are slow. Their first block is the tabs.
    show = panels.show
    if not item.control.startswith("own."):
        monkeypatch.setattr(panels, "show", lambda context: islice(show(context), 1))
    app = App(start)
    if item.page or item.lesson:
        state = apply(app.state, item.event(app.state), app.tables)
        assert state.page == item.page or state.recipe["lesson"] == f"{item.lesson}.1"
        assert item.settings.items() <= state.recipe.settings.items()
        return
    app.do(item.event(app.state))
    assert app.scores
    assert not item.models or app.state.recipe.entry in item.models
    assert open_panel(app) == item.settings.get("panel", open_panel(app))
    assert not item.control or app.field(item.control)


def test_every_result_has_a_definition_and_is_found_by_its_name():
    for item in index():
        assert item.definition, item.name
        assert item in best_matches(item.name, index(), 7), item.name
    assert {entry.label for entry in ENTRIES} <= {item.name for item in index()}


@pytest.mark.parametrize(
    ("query", "name"),
    [
        *TERMS.items(),
        ("regresion tree", "Regression tree"),
        ("cross validaton", "Cross-validation"),
        ("Dendogram", "Dendrogram"),
        ("nearest neighbors", "k-nearest neighbours"),
        ("naïve bayes", "Gaussian naive Bayes"),
        ("what is a random forest", "Random forest"),
        ("min_samples_leaf", "Min samples per leaf"),
        ("confus", "Confusion matrix"),
    ],
)
def test_a_term_its_synonym_or_a_typo_comes_first(query, name):
    assert best_matches(query, index(), 1)[0].name == name


@pytest.mark.parametrize("query", ["", "   ", "zzqx", "<>", "字" * 500])
def test_nonsense_finds_nothing(query):
    assert App().send({"action": "search", "value": query}).field("search")["results"] == []


def test_it_keeps_the_data_and_changes_the_model_only_if_it_must():
    app = App("/classify?model=tree").plot("birds.csv", tables.birds())
    assert (first_result(app, "ROC").query["model"], open_panel(app)) == ("tree", "threshold")
    assert (first_result(app, "bagging").query["model"], app.query["data"]) == ("forest", "upload")
    assert (first_result(app, "elbow").state.page, app.query["data"]) == ("cluster", "upload")


def test_it_says_so_when_it_has_to_change_the_data():
    app = first_result(App().plot("birds.csv", tables.birds()), "Bayes error")
    assert (app.query["data"], "Your data can't show this" in app.alerts) == ("moons", True)
    assert app.press("Undo").query["data"] == "upload"


def test_a_class_link_and_a_projector_have_no_top_bar():
    for link in "/classify?show=model.n_neighbors", "/classify?present=true":
        assert "Classical ML Playground" not in App(link).text
    assert "Classical ML Playground" in App("/classify?lesson=choosing-k.1").text


def test_the_course_starts_at_its_first_step():
    assert App().press("Start the course").state.step[1] == 1


def test_homework_goes_from_the_grid_to_the_first_step_of_the_calculation():
    app = App().press("Check my homework").do(events.ChangeTask(value="cluster"))
    app.paste(0, 0, "x\ty\n1\t1\n2\t1\n4\t3\n5\t4\n9\t9\n").press("Show the calculation")
    (player,) = app.of_kind(Player)
    assert (app.state.page, player.frames[player.at]["step"]) == (
        "cluster",
        steps.first_step(app.context.fitted(app.dataset)),
    )
    after_player = app.blocks[app.blocks.index(player) + 1]
    assert "The calculation" in after_player
    assert app.press("One point").press("Training steps").query["panel"] == "play"
    assert app.press("Type the table").state.page == "data"
