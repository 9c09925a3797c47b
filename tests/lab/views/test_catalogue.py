"""Every model, on every page where it appears, with every panel."""

import pytest

from playground_core.lab.catalogue import ENTRIES
from playground_core.lab.catalogue.controls import Choice, Slider
from playground_core.lab.catalogue.data.sources import sources_for
from playground_core.lab.experiment.recipe.page_controls import own_controls
from tests.lab.app import App

each_entry = pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: f"{entry.task}-{entry.id}")


def opened(entry, data=None):
    data = data or ("counts" if entry.inputs.kind == "counts" else None)
    app = App(
        f"/{entry.task}?model={entry.id}&data.n_samples=60" + (f"&data={data}" if data else "")
    )
    for key, value in ("model.n_estimators", "5"), ("model.n_init", "2"), ("model.eps", "2"):
        if key in app.query:
            app.set(key, value)
    return app


@each_entry
def test_every_panel_has_something_to_show(entry):
    app = opened(entry)
    app.point("probe", 1, 1)
    for panel in app.panels():
        assert "main" in app.charts
        assert app.scores, panel
        assert "pg-refusal" not in app.markup, (panel, app.text)
        assert 'role="status"' in app.markup or panel != "why"


@each_entry
def test_it_opens_on_every_source(entry):
    app = opened(entry)
    for source in sources_for(entry.task).keys() - {"draw", "upload"}:
        app.send({"set": {"data": source}}, {"set": {"model": entry.id}})
        is_refused = (source == "spam" and not entry.inputs.reads_text) or (
            entry.inputs.kind == "counts" and bool((app.dataset.values < 0).any())
        )
        assert bool(app.scores) != is_refused, (source, app.text)
        assert is_refused == any(f"{entry.label} {why}" in app.text for why in ("needs", "doesn't"))


@each_entry
def test_every_control_works_at_both_ends(entry):
    app = opened(entry)
    for control in own_controls(entry):
        if not isinstance(control, Slider | Choice) or control.key == "prep.slopes":
            continue  # Slopes needs a categorical feature, and has its own tests.
        before = app.query
        ends = (
            [control.stops()[0], control.stops()[-1]]
            if isinstance(control, Slider)
            else control.options
        )
        group = control.key.removesuffix(control.name)
        needs = {group + control.when[0]: control.when[1][0]} if control.when else {}
        for value in ends:
            app.send({"set": needs | {control.key: control.write(value)}})
            assert app.query[control.key] == control.write(value)
            if not control.idle or value != control.default:
                assert app.field(control.key)["help"]
            assert app.scores, (control.key, value, app.text)
        app.send({"set": {key: before[key] for key in (*needs, control.key)}})


def test_help_gives_the_python_name_of_a_parameter_and_of_nothing_else():
    app = App("/classify?model=tree&prep.degree=2")
    for key in "model.min_samples_leaf", "data.n_samples", "split.test_size", "prep.degree":
        assert app.field(key)["help"].endswith(f". In Python: {key.partition('.')[2]}.")
    assert "Python" not in app.field("model.pruning")["help"]
    compared = App("/compare?m1=knn").field("m1.n_neighbors")
    assert compared["help"].endswith("In Python: n_neighbors.")


@pytest.mark.parametrize(
    "link",
    [
        "/classify?data=loans&model=c45&probe=50,30",
        "/classify?data=loans&model=svm&probe=50,30&data.n_samples=60",
        "/classify?data=weather&model=categorical-nb&probe=sunny,high",
        "/classify?data=weather-numeric&model=knn&probe=sunny,80",
        "/classify?data=spam&probe=free+lunch&model.alpha=0",
        "/classify?data=spam&model=logistic&probe=free+lunch&prep.text=tf-idf&prep.max_features=100",
        "/classify?data=iris&model=logistic&model.solver=gradient-descent&model.max_iter=30&probe=4,1",
        "/classify?data=blobs&data.n_samples=60&model=tree&prep.degree=2&prep.scaling=robust&probe=0,0",
        "/regress?data=saddle&data.n_samples=60&model=tree&probe=0,0",
        "/regress?data=tips&data.x=day&data.extra=size&model=ridge&probe=Sun",
        "/regress?data=line&model=gradient-descent&model.learning_rate=5&probe=1",
        "/cluster?data=tips&data.extra=day&probe=20,3",
    ],
)
def test_every_panel_copes_with_slices_categories_and_text(link):
    app = App(link)
    for panel in app.panels():
        assert app.scores, (panel, app.text)
