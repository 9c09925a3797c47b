"""A filtered table behaves as a file of only those rows would."""

import io

import numpy as np
import pandas as pd
import pytest

from playground_core import Experiment
from playground_core.lab.catalogue.places import Edits
from playground_core.lab.experiment.dataset.features import feature_names
from playground_core.lab.state import events
from tests.lab.app import App


def sales():
    """In the north alone, `tax` leaks the price and each shop's rows are much alike."""
    rng, rows = np.random.default_rng(0), np.arange(300)
    table = pd.DataFrame(rng.normal(size=(300, 3)).round(2), columns=["size", "age", "tax"])
    is_north = rows % 3 == 0
    table["shop_id"] = np.where(is_north, rows // 15, 1000 + rows)
    table["region"] = np.where(is_north, "north", np.where(rows % 2, "south", "west"))
    table["opened"] = (np.datetime64("2020-01-01") + rng.permutation(3000)[:300]).astype(str)
    table["price"] = (50 + 5 * table["size"] + rng.normal(0, 3, 300)).round(2)
    table.loc[is_north, "tax"] = 0.02 * table.price
    table.loc[5, "age"] = np.nan
    return table


def uploaded(table):
    return App().upload("t.csv", table.to_csv(index=False))


def only(app, column, by, value):
    return app.set("data.filter", column).set("data.filter_by", by).set("data.filter_value", value)


def test_the_proposal_the_split_and_the_scores_are_those_of_a_file_of_only_those_rows():
    table = sales()
    app, alone = uploaded(table), uploaded(table[table.region == "north"])
    assert {"tax", "region"} <= set(feature_names(app.state.recipe))
    only(app, "region", "eq", "north")
    assert set(feature_names(app.state.recipe)) == set(feature_names(alone.state.recipe))
    assert not {"tax", "region"} & set(feature_names(app.state.recipe))
    assert (app.dataset.split.by, app.dataset.split.column) == ("group", "shop_id")
    assert app.dataset.test.tolist() == alone.dataset.test.tolist()
    assert "100 rows · 200 more filtered out" in app.text
    scores = [
        Experiment.from_link(
            one.open("/regress").link, file=raw.to_csv(index=False).encode()
        ).scores()
        for one, raw in ((app, table), (alone, table[table.region == "north"]))
    ]
    assert scores[0] == pytest.approx(scores[1])
    assert "30 test rows. 200 rows filtered out, to keep those where region is north." in app.text


@pytest.mark.parametrize(
    ("column", "by", "value", "query"),
    [
        ("age", "gt", "0.5", "age > 0.5"),
        ("age", "le", "0.5", "age <= 0.5"),
        ("age", "ne", "0.5", "age != 0.5"),
        ("region", "ne", "west", "region != 'west'"),
        ("opened", "lt", "2024-01-01", "opened < '2024-01-01'"),
        ("price", "ge", "50", "price >= 50"),
    ],
)
def test_the_filter_keeps_the_rows_that_pandas_does(column, by, value, query):
    app = only(uploaded(sales()), column, by, value)
    assert app.dataset.rows.tolist() == sales().query(query).index.tolist()


def test_it_holds_on_every_page_and_goes_with_its_file():
    app = only(uploaded(sales()).open("/cluster").open("/regress"), "region", "ne", "west")
    for page in "/compare", "/cluster", "/regress", "/data":
        assert len(app.open(page).dataset) == 200
    listed = app.set("view.data", "predict").download("Predictions as CSV")
    assert set(pd.read_csv(io.StringIO(listed)).region) == {"north", "south"}
    assert len(app.set("data.filter", "").dataset) == 300
    only(app, "region", "eq", "south").set("view.data", "table")
    assert len(app.upload("other.csv", sales()[:90].to_csv(index=False)).dataset) == 90


@pytest.mark.parametrize(
    ("value", "message"), [("99", "no row where age > 99"), ("old", "needs a number")]
)
def test_a_filter_that_cannot_work_is_refused_and_the_last_one_stays(value, message):
    app = only(uploaded(sales()), "age", "gt", "0")
    rows = len(app.dataset)
    assert message in app.set("data.filter_value", value).text
    assert len(app.dataset) == rows


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("data.filter=nope&data.filter_value=1", "no column “nope”"),
        ("data.filter=species&data.filter_by=lt&data.filter_value=Adelie", "holds categories"),
        ("data.filter=species&data.filter_value=Emperor", "not a value of species"),
    ],
)
def test_a_bad_filter_in_a_link_says_why_and_can_be_turned_off(query, message):
    app = App(f"/classify?data=penguins&{query}")
    assert message in app.text
    assert app.field("data.filter")
    assert app.set("data.filter", "").scores


def test_a_class_can_be_filtered_out_and_erased_rows_are_counted_apart():
    app = only(App("/classify?data=iris"), "species", "ne", "setosa")
    assert app.fit.labels.tolist() == ["versicolor", "virginica"]
    app.do(events.Change({"data.points": Edits(erased=(0, 60, 61))}))
    assert "50 rows filtered out" in app.text
    assert "2 rows erased by hand." in app.text
    assert len(app.dataset) == 98
