"""One feature: the rows on a line, under the model's own curve."""

from tests.experiments import CLASSIFIERS, CLUSTERERS, for_entries
from tests.lab.app import App

CLASSES = "x,y\n1,a\n2,a\n3,a\n4,b\n5,a\n6,b\n7,b\n8,b"


def typed(table, page="classify", **settings):
    app = App(f"/{page}?data=draw").open("/data").paste(0, 0, table).open(f"/{page}")
    for key, value in settings.items():
        app.send({"set": {key.replace("__", "."): value}})
    return app


def boundary(app):
    return next(trace["text"] for trace in app.charts["main"]["data"] if trace["mode"] == "text")


@for_entries(CLASSIFIERS + CLUSTERERS)
def test_every_model_draws_one_feature_and_opens_every_panel(entry):
    table = CLASSES if entry.task == "classify" else "x\n0\n1\n1.2\n1.3\n10\n11\n11.1\n12"
    app = typed(table, entry.task, model=entry.id)
    for key in {"model.n_estimators", "model.n_init"} & app.state.recipe.settings.keys():
        app.send({"set": {key: 2}})
    app.point("probe", 3.4, 0.5)
    assert app.query["probe"] == "3.4"
    for _ in app.panels():
        rows = [t for t in app.charts["main"]["data"] if t["meta"] == "points"]
        assert sum(len(trace["x"]) for trace in rows) == 8
        assert max(max(trace["y"]) for trace in rows) < 0
    assert App(app.link).charts["main"] == app.charts["main"]
