"""Tables on which a careless default scores too high, and their harmless look-alikes."""

import numpy as np
import pytest

from playground_core import Experiment
from playground_core.lab.experiment.dataset.features import feature_names
from playground_core.lab.experiment.dataset.loading import source_table
from playground_core.lab.experiment.dataset.selection import build_dataset
from tests.experiments import csv_bytes

N = 300
RNG = np.random.default_rng(0)
FAIR = dict(zip(("size", "age", "noise"), RNG.normal(10, 2, (3, N)).round(2), strict=True))
PRICE = (50 * FAIR["size"] - 10 * FAIR["age"] + RNG.normal(0, 40, N) + 300).round(2)
BOUGHT = RNG.random(N) < np.where(FAIR["size"] > 10, 0.6, 0.2)
PART = RNG.uniform(10, 200, N).round(2)


def opened(columns, target, **settings):
    experiment = Experiment.for_file(csv_bytes(columns), target=target)
    if settings:
        given = {"data": "upload", "data.target": target, **settings}
        experiment = Experiment(experiment.page, given, file=csv_bytes(columns))
    recipe = experiment._recipe
    return set(feature_names(recipe)), build_dataset(recipe, source_table(recipe))


LEAKS = {
    "a share": (PRICE, {"tax": (0.02 * PRICE).round(2)}),
    "a logarithm": (PRICE, {"log": np.log(PRICE).round(3)}),
    "a rank": (PRICE, {"place": PRICE.argsort().argsort() * 3}),
    "a threshold": (PRICE, {"dear": PRICE > 700}),
    "bands": (PRICE, {"band": np.array(["low", "mid", "top"])[np.digitize(PRICE, [650, 760])]}),
    "a sum": (PRICE, {"land": PART, "house": (PRICE - PART).round(2)}),
    "a mean": (PRICE, {"ask": (PRICE + PART).round(2), "bid": (PRICE - PART).round(2)}),
    "a product": (PRICE, {"units": PART, "each": (PRICE / PART).round(4)}),
    "filled above a price": (PRICE, {"duty": np.where(PRICE > 700, PART, None)}),
    "a relabelling": (BOUGHT, {"status": np.where(BOUGHT, "closed", "open")}),
    "the score behind a class": (PRICE > 700, {"score": PRICE}),
    "a threshold of grades": (np.digitize(PRICE, [600, 700, 800]), {"good": PRICE >= 700}),
    "filled for one class": (BOUGHT, {"paid": np.where(BOUGHT, PART, None)}),
    "often filled for one class": (BOUGHT, {"paid": np.where(BOUGHT & (PART > 40), PART, None)}),
    "zero for one class": (BOUGHT, {"paid": BOUGHT * PART}),
}


@pytest.mark.parametrize(("target", "leaks"), LEAKS.values(), ids=LEAKS)
def test_a_column_that_leaks_the_target_starts_unused(target, leaks):
    assert opened(FAIR | leaks | {"target": target}, "target")[0] == set(FAIR)


def test_a_total_leaks_its_part_and_the_other_parts_do_not():
    parts = {"east": PART, "west": PART[::-1], "total": (PRICE + PART + PART[::-1]).round(2)}
    assert opened(FAIR | parts | {"north": PRICE}, "north")[0] == {*FAIR, "east", "west"}


STRONG = {
    "a large effect": 400 * BOUGHT + RNG.normal(0, 20, N),
    "a close fit": 3 * FAIR["size"] - 2 * FAIR["age"] + RNG.normal(0, 0.05, N),
    "rounded to a few values": (FAIR["size"] + 2 * BOUGHT + RNG.normal(size=N)).round() * 10,
}


@pytest.mark.parametrize("target", STRONG.values(), ids=STRONG)
def test_a_column_that_is_only_strong_stays(target):
    columns = FAIR | {"bought": BOUGHT}
    assert opened(columns | {"target": target.round(3)}, "target")[0] == set(columns)


@pytest.mark.parametrize(("n_rows", "names"), [(N, ["size", "age"]), (25, FAIR), (N, FAIR)])
def test_an_exact_formula_keeps_its_columns(n_rows, names):
    columns = {name: FAIR[name][:n_rows] for name in names}
    assert opened(columns | {"y": sum(columns.values()).round(2)}, "y")[0] == set(names)


def test_the_test_rows_have_no_part_in_choosing_the_columns():
    noise = {f"c{at}": RNG.normal(size=60).round(3) for at in range(10)}
    labels = np.arange(60) % 2
    chosen, dataset = opened(noise | {"class": labels}, "class", **{"data.extra": ""})
    unchosen = [name for name in noise if name not in chosen][:2]
    for name in unchosen:
        noise[name][dataset.test] = 9 * labels[dataset.test]
    assert opened(noise | {"class": labels}, "class", **{"data.extra": ""})[0] == chosen
    assert len(chosen) == 2


def test_naming_an_axis_uses_only_the_named_columns():
    columns = FAIR | {"price": PRICE}
    assert opened(columns, "price", **{"data.x": "age"})[0] == {"age"}
    assert opened(columns, "price", **{"data.extra": "age,noise"})[0] == {"age", "noise"}
    assert opened(columns, "price", **{"data.extra": ""})[0] == {"size", "age"}


PATIENT = np.repeat(RNG.permutation(60), 8)
VISITS = {
    f"m{at}": (RNG.normal(size=60)[PATIENT] + RNG.normal(0, 0.1, 480)).round(3) for at in "abc"
}
ILL = RNG.integers(0, 2, 60)[PATIENT]
DAYS = (np.datetime64("2020-01-01") + np.arange(200)).astype(str)


@pytest.mark.parametrize(
    ("name", "ids"),
    [
        ("patient_id", 1000 + PATIENT),
        ("patient_id", [f"P{one}" for one in PATIENT]),
        ("Subject", PATIENT),
        ("pt", 7 * PATIENT),
        ("who", [f"name{one}" for one in PATIENT]),
    ],
)
@pytest.mark.parametrize("more", [{}, {"date": np.tile(DAYS[:8], 60)}], ids=["", "dated"])
def test_repeated_measures_are_split_by_group_and_the_id_is_no_feature(name, ids, more):
    features, dataset = opened({name: ids, **VISITS, **more, "ill": ILL}, "ill")
    assert (dataset.split.by, dataset.split.column, name in features) == ("group", name, False)
    assert not set(PATIENT[dataset.train]) & set(PATIENT[dataset.test])


def test_a_measurement_or_a_district_is_no_group():
    power = RNG.integers(50, 110, N)
    related = {name: (power + RNG.normal(0, 4, N)).round(1) for name in ("weight", "volume")}
    districts = {"district": [f"d{one}" for one in RNG.integers(0, 25, N)]}
    features, dataset = opened({"power": power, **related, **districts, "price": PRICE}, "price")
    assert (dataset.split.by, len(features)) == ("random", 4)


@pytest.mark.parametrize(("name", "n_shops"), [("shop", 3), ("store_id", 12)])
def test_several_series_side_by_side_are_tested_on_the_latest_dates(name, n_shops):
    sales = RNG.normal(size=(n_shops, 200)).cumsum(axis=1).ravel().round(2)
    day = np.tile(np.arange(200), n_shops)
    columns = {name: np.repeat([f"s{at}" for at in range(n_shops)], 200), "date": DAYS[day]}
    _, dataset = opened(columns | {"sales": sales}, "sales")
    assert day[dataset.train].max() < day[dataset.test].min()


@pytest.mark.parametrize(
    "steps", [RNG.integers(5, 900, N), np.full(N, 300)], ids=["uneven", "even"]
)
def test_a_survey_is_not_split_by_its_timestamp(steps):
    stamps = (np.datetime64("2024-03-01T09:00:00") + steps.cumsum()).astype(str)
    features, dataset = opened({"Timestamp": stamps, **FAIR, "bought": BOUGHT}, "bought")
    assert (dataset.split.by, features) == ("random", set(FAIR))


def test_a_code_for_a_missing_value_makes_no_score():
    has_failed = RNG.random(N) < 0.2
    readings = {name: np.where(has_failed, -200, values) for name, values in FAIR.items()}
    target = np.where(has_failed, -200, PART)
    experiment = Experiment.for_file(csv_bytes(readings | {"co": target}), target="co")
    assert experiment.scores()["test"] < 0.05


def test_pca_on_a_small_table_is_scaled_only_if_one_column_would_take_all():
    def scaling(income):
        table = csv_bytes({"age": FAIR["age"][:25], "size": FAIR["size"][:25], "income": income})
        settings = {"data": "upload", "data.components": 2}
        return Experiment("cluster", settings, file=table).settings["prep.scaling"]

    assert (scaling(100 * PRICE[:25]), scaling(FAIR["noise"][:25])) == ("z-score", "none")


def test_a_target_that_the_file_lacks_or_that_cannot_be_predicted_is_refused():
    table = csv_bytes(FAIR | {"name": [f"n{row}" for row in range(N)]})
    for target, cause in ("cost", "The columns are size, age"), ("name", "can't be predicted"):
        with pytest.raises(ValueError, match=cause):
            Experiment.for_file(table, target=target)
