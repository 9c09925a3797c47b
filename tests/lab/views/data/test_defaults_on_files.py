"""A model's defaults on the kinds of table that people upload."""

import pytest

from tests.lab.app import App


def test_the_perceptron_shuffles_a_sorted_table_but_not_an_exercise():
    assert App("/classify?data=iris&model=perceptron").fit.model.shuffle is True
    assert App("/classify?data=weather&model=perceptron").fit.model.shuffle is False


@pytest.mark.parametrize("model_first", [False, True])
@pytest.mark.parametrize(("size", "scaling"), [(1, "none"), (1000, "z-score")])
def test_a_network_gets_a_small_files_large_numbers_scaled(size, scaling, model_first):
    table = "area,price\n" + "".join(f"{n * size},{n * n}\n" for n in range(1, 9))
    app = App("/regress?data=upload" + ("&model=mlp" if model_first else "")).upload("t.csv", table)
    app = app if model_first else app.set("model", "mlp")
    assert app.query["prep.scaling"] == scaling
    assert float(app.scores["Training R²"]) > 0.95
    assert app.set("prep.scaling", "none").query["prep.scaling"] == "none"


def test_qda_is_regularised_only_where_a_class_has_no_spread():
    rows = [f"{n % 2 * 9 + n % 7},{n % 5},{'ab'[n % 4 == 0]},{'pq'[n % 2]}" for n in range(80)]
    app = App("/classify?data=upload&model=qda").upload("t.csv", "\n".join(["u,v,site,k", *rows]))
    app.open("/classify").send({"set": {"data.x": "u", "data.y": "v", "data.extra": []}})
    assert app.fit.model.reg_param == 0
    app.set("data.extra", ["site"])
    assert app.fit.model.reg_param == 0.1
    assert "auto: 0.1" in str(app.field("model.reg_param"))
    assert "no inverse" in app.set("model.reg_param", "0").alerts
