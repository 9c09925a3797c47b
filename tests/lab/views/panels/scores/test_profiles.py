"""Clusters on a real table: their profile, and whether they are better than chance."""

import io

import numpy as np
import pandas as pd
import pytest

from tests.lab.app import App


def customers(spread, seed=0):
    rng = np.random.default_rng(seed)
    centres = np.array([[0, 0, 0], [1, 1, 0], [1, 0, 1], [0, 1, 1], [2, 2, 2]])
    values = centres[rng.integers(5, size=200)] + rng.normal(0, spread, (200, 3))
    table = pd.DataFrame(values.round(3), columns=["age", "income", "spending"])
    return table.assign(town=rng.choice(["=a", "b", "b"], 200))


def clustered(table):
    app = App("/cluster").upload("mall.csv", table.to_csv(index=False))
    return app.press("Find clusters in 3 features")


def test_they_open_on_their_profile_which_offers_the_best_k_and_downloads():
    table = customers(0.1)
    app = clustered(table).set("model.n_clusters", "4").press("Use k = 5")
    assert "What each cluster is like" in app.text
    assert "Shuffling" not in app.alerts
    profile = pd.read_csv(io.StringIO(app.download("Profile as CSV").lstrip("\ufeff")))
    groups = table.assign(town=table.town == "b").groupby(app.fit.model.labels_)
    assert profile.rows.tolist() == groups.size().tolist()
    assert profile.iloc[:, 2:].to_numpy() == pytest.approx(groups.mean().to_numpy())


@pytest.mark.parametrize("seed", range(3))
def test_clusters_in_noise_get_a_warning_above_the_score(seed):
    app = clustered(customers(100, seed))
    assert 0 <= app.text.index("These clusters may not be real") < app.text.index("Silhouette")
    assert "Shuffling" not in app.open(f"{app.link}&hide=scores").text


def test_the_notes_on_a_real_tables_rows_are_folded_away():
    table = customers(0.1)
    table.loc[:4, "age"] = np.nan
    app = clustered(table).set("data.gaps", "drop")
    in_view, folded = app.markup.partition("pg-small-print")[2].split("</summary>")[:2]
    assert "5 rows not used" in in_view
    assert "missing values in age" in folded
