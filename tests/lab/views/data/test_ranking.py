"""Predictions can be ranked, and the ranking is checked on the test rows."""

import io

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from playground_core.lab.figures import text
from tests.experiments import csv_bytes, overconfident
from tests.lab.app import App

FEATURES = ["tenure", "bill", "calls"]


def customers(count=900, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(count, 3)).round(3), columns=FEATURES)
    risk = table.bill - table.tenure + rng.logistic(size=count)
    table.insert(0, "customer_id", [f"c{row}" for row in range(count)])
    return table.assign(churn=np.where(risk > 1, "Yes", "No"))


def predicting(table):
    app = App().upload("t.csv", table.to_csv(index=False))
    return app.set("view.data", "predict")


def downloaded(app, label):
    return pd.read_csv(io.StringIO(app.download(label)))


def test_the_current_customers_to_call_and_their_hit_rate_agree_with_scikit_learn():
    table = customers()
    app = predicting(table).set("view.rank", "1")
    train, test = table.iloc[app.dataset.train], table.iloc[app.dataset.test]
    model = make_pipeline(StandardScaler(), LogisticRegression(tol=1e-10))
    risk = model.fit(train[FEATURES], train.churn).predict_proba(table[FEATURES])[:, 1]
    expected = table.assign(risk=risk).query("churn == 'No'").nlargest(200, "risk")
    top = downloaded(app, "Top 200 as CSV")
    assert top.customer_id.tolist() == expected.customer_id.tolist()
    assert top["rank"].tolist() == list(range(1, 201))
    hits = test.churn[risk[test.index] >= expected.risk.min()] == "Yes"
    assert f"Of the {len(hits)} test rows" in app.text
    assert f"a hit rate of {text.percent(hits.mean())}" in app.text
    assert f" {expected.customer_id.iloc[0]} " in app.text

    everyone = downloaded(app.set("view.among", "all").set("view.top", "10"), "Top 10 as CSV")
    assert everyone.customer_id.tolist() == table.customer_id[np.argsort(-risk)[:10]].tolist()
    assert "only a rough estimate" in app.text
    assert len(downloaded(app.open("/classify").set("panel", "share"), "Predictions as CSV")) == 900


def test_a_second_file_is_ranked_and_a_short_one_is_listed_whole():
    app = predicting(customers()).set("view.rank", "1")
    app.upload("new.csv", customers(50, 1).drop(columns="churn").to_csv(index=False), second=True)
    top = downloaded(app, "Top 50 as CSV")
    assert top["P(Yes)"].is_monotonic_decreasing
    assert "hit rate" in app.text


@pytest.mark.parametrize(("way", "sign"), [("1", -1), ("0", 1)])
def test_a_numeric_target_is_ranked_either_way(way, sign):
    table = customers().drop(columns="churn")
    table["price"] = (table.bill + np.random.default_rng(1).normal(size=900)).round(2)
    app = predicting(table)
    every = downloaded(app, "Predictions as CSV")["predicted price"]
    top = downloaded(app.set("view.rank", way), "Top 200 as CSV")["predicted price"]
    assert (sign * top).tolist() == sorted(sign * every)[:200]
    assert "the mean actual price" in app.text


def test_rows_whose_probabilities_round_to_one_keep_their_order():
    table, settings = overconfident()
    app = App().upload("t.csv", csv_bytes(table)).send({"set": settings})
    app.set("view.data", "predict").set("view.rank", "0").set("view.among", "all")
    top = downloaded(app.set("view.top", "50"), "Top 50 as CSV")
    assert (top["P(ill)"] == 1).all()
    assert np.corrcoef(top["rank"], top.filter(like="x").mean(axis=1))[0, 1] < -0.8


def test_with_no_test_rows_there_is_no_hit_rate():
    app = predicting(customers()).set("view.rank", "1").set("split.test_size", "0")
    assert "no test rows to check" in app.text
    assert "hit rate" not in app.text
