"""Every button beside the plot, for every model, on real tables: it gives what it names."""

import re

import pytest

from playground_core.lab.catalogue import ENTRIES
from playground_core.lab.catalogue.models.trees import PRUNINGS
from playground_core.lab.catalogue.numerals import parse_number
from tests.lab.app import App

TABLES = {
    "classify": ("tips&data.target=smoker", "gapminder&prep.scaling=none", "iris"),
    "regress": ("gapminder&data.target=pop&data.x=lifeExp", "iris&prep.scaling=none", "tips"),
    "cluster": ("gapminder&prep.scaling=none", "iris", "tips"),
}
QUICK = {"model.n_estimators": "2", "model.n_init": "1", "split.folds": "3", "split.repeats": "1"}


def opened(link):
    app = App(f"{link}&panel=about")
    return app.send({"set": {key: value for key, value in QUICK.items() if key in app.query}})


def best_size(app):
    return int(re.search(r"(\d+) (?:leaf gives|leaves give) the", app.text)[1])


def best_button(app):
    grows = best_size(app) > app.fit.model.get_n_leaves()
    return app.button("Grow back to the best" if grows else "Prune to the best")


def check_press(app, button):
    label, changes = button["label"], button["event"]["set"]
    promised = best_size(app) if label.endswith("to the best") else None
    app.press(label)
    assert app.scores
    assert not app.state.notices
    if promised is not None:
        assert app.fit.model.get_n_leaves() == promised == best_size(app)
    elif named := re.fullmatch(r"(?:Use|Try) (?:.+[=:] )?(.+)", label):
        (key,) = changes
        field = app.field(key)
        shown = next(stop[-1] for stop in field["stops"] if stop[0] == field["value"])
        assert shown.removeprefix("auto: ") == named[1]
        fitted = app.fit.model.get_params().get(key.removeprefix("model."))
        if isinstance(fitted, float) and key != "threshold":
            assert fitted == parse_number(named[1])
    else:
        assert changes.items() <= app.query.items()


@pytest.mark.parametrize(
    ("entry", "table"),
    [
        pytest.param(entry, table, id=f"{entry.task}-{entry.id}-{table}")
        for at, entry in enumerate(ENTRIES)
        for table in TABLES[entry.task][:: 1 + at % 2][:2]
    ],
)
def test_a_button_gives_what_it_names(entry, table):
    app = opened(f"/{entry.task}?model={entry.id}&data={table}")
    if entry.id == "dbscan":
        app.set("model.eps", "0.001")
    if "model.n_estimators" in app.query:  # A curve up to 300 trees is slow.
        app.set("view.curve", "model.max_depth")
    always = [field for field in app.fields if field["kind"] == "button"]
    for panel in (
        *entry.picture.panels,
        "threshold",
        *(["curves"] if table == TABLES[entry.task][0] else []),
    ):
        start = app.set("panel", panel).link
        for button in [one for one in app.fields if one["kind"] == "button" and one not in always]:
            if "set" in (button["event"] or ()) and not button.get("disabled"):
                check_press(app, button)
                app.open(start)


@pytest.mark.parametrize("kind", sorted(PRUNINGS.keys() - {"reduced-error"}))
@pytest.mark.parametrize("model", ["tree", "id3", "c45"])
def test_every_kind_of_pruning_reaches_its_best(model, kind):
    app = opened(f"/classify?model={model}&data=gapminder&model.max_depth=none")
    app.send({"set": {"model.pruning": kind, "panel": "prune"}})
    check_press(app, best_button(app))


@pytest.mark.parametrize(
    ("model", "data"), [("tree", "circles"), ("id3", "iris"), ("c45", "penguins")]
)
def test_the_best_may_be_the_whole_tree_and_is_then_still_the_best(model, data):
    app = App(
        f"/classify?model={model}&data={data}&model.max_depth=none&model.pruning=pessimistic"
        "&panel=prune"
    )
    assert best_button(app)["label"] == "Grow back to the best"
    check_press(app, best_button(app))
    assert app.query["model.pruning"] == "pessimistic"


@pytest.mark.parametrize("kind", ["cost-complexity", "node-cost"])
def test_a_tree_of_populations_can_be_pruned(kind):
    app = opened(f"/regress?model=tree&data={TABLES['regress'][0]}&model.max_depth=none")
    whole = app.send({"set": {"model.pruning": kind, "panel": "prune"}}).fit.model.get_n_leaves()
    check_press(app, app.button("Prune to the best"))
    assert app.fit.model.get_n_leaves() < whole / 10
