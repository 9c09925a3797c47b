import numpy as np
import pytest

from playground_core.lab.experiment.guess import likely_task, settle_columns, suggestions
from tests.experiments import read, settled, typed, uploaded

COUNT = 120
RNG = np.random.default_rng(0)
GROUP = np.sort(RNG.integers(0, 3, COUNT))
IDS = np.arange(1, COUNT + 1)


def around(centres, spread):
    return (np.array(centres)[GROUP] + RNG.normal(0, spread, COUNT)).round(2)


WEIGHT = around([2000, 3000, 4000], 400)
# Sorted by class, as such files often are, so that the row number would predict perfectly.
BIRDS = {
    "id": IDS,
    "species": np.array(["gull", "tern", "auk"])[GROUP],
    "island": RNG.choice(["north", "south"], COUNT),
    "tail": around([5, 5, 5], 1),
    "bill": around([30, 45, 45], 2),
    "wing": around([200, 200, 230], 4),
}
PASSENGERS = {
    "PassengerId": IDS,
    "Survived": (GROUP > 0).astype(int),
    "Name": [f"Doe, Mr. John the {row}th" for row in IDS],
    "Sex": np.where(GROUP == 0, "male", "female"),
    "Ticket": [f"T{row * 7}" for row in IDS],
    "Fare": around([10, 30, 50], 8),
}
SHOPPERS = {
    "CustomerID": IDS,
    "Gender": RNG.choice(["Male", "Female"], COUNT),
    "Age": RNG.integers(18, 70, COUNT),
    "Income": around([20, 55, 90], 4),
    "Spending": around([50, 50, 50], 4) + np.where(GROUP == 1, 0, RNG.choice([-30, 30], COUNT)),
}
CARS = {
    "mpg": (50 - WEIGHT / 100 + RNG.normal(0, 1, COUNT)).round(1),
    "acceleration": around([15, 15, 15], 2),
    "weight": WEIGHT,
    "name": [f"car {row}" for row in IDS],
}
MESSAGES = {
    "v1": np.where(GROUP == 0, "spam", "ham"),
    "v2": [f"this is message number {row}" for row in IDS],
}


def guessed(columns, task):
    recipe, _ = settled(read(task, {"data": "upload"}).using(uploaded(columns)))
    return recipe["data.target"], {recipe["data.x"], recipe["data.y"]} - {""}


@pytest.mark.parametrize(
    ("columns", "task", "target", "axes"),
    [
        (BIRDS, "classify", "species", {"bill", "wing"}),
        (BIRDS, "cluster", "species", {"bill", "wing"}),
        (PASSENGERS, "classify", "Survived", {"Sex", "Fare"}),
        (SHOPPERS, "cluster", "", {"Income", "Spending"}),
        (CARS, "regress", "mpg", {"weight"}),
        (MESSAGES, "classify", "v1", {"v2"}),
    ],
)
def test_the_first_picture_is_the_telling_one(columns, task, target, axes):
    assert guessed(columns, task) == (target, axes)


@pytest.mark.parametrize(
    ("columns", "task"),
    [(BIRDS, "classify"), (PASSENGERS, "classify"), (SHOPPERS, "cluster"), (CARS, "regress")],
)
def test_the_task_is_guessed(columns, task):
    assert likely_task(uploaded(columns).table) == task


@pytest.mark.parametrize("task", ["classify", "regress", "cluster"])
@pytest.mark.parametrize("columns", [BIRDS, PASSENGERS, SHOPPERS])
def test_an_identifier_is_never_chosen_or_suggested(columns, task):
    identifiers, table = {next(iter(columns)), "Name", "Ticket"}, uploaded(columns).table
    target, axes = guessed(columns, task)
    pairs = suggestions(table, task, table[target] if target else None)
    assert not identifiers & {target, *axes, *(name for pair in pairs for name in pair.names)}


def test_a_typed_table_is_used_whole_and_in_order():
    recipe, _ = settled(read("classify", typed({name: [1, 2, 1] for name in "badc"})))
    roles = [recipe[f"data.{role}"] for role in ("x", "y", "extra", "target")]
    assert roles == ["b", "a", ("d",), "c"]


def test_a_column_that_the_table_lacks_is_named():
    upload = uploaded(BIRDS)
    recipe = read("classify", {"data": "upload", "data.x": "beak"}).using(upload)
    recipe, (notice,) = settle_columns(recipe, upload.table)
    assert "“beak” (data.x)" in notice
    assert recipe["data.x"] in BIRDS


@pytest.mark.parametrize(
    ("columns", "task", "cause"),
    [
        ({"x": [1.5, 2.5], "y": [2.5, 3.5], "label": ["a", "a"]}, "classify", "only one class"),
        ({"x": WEIGHT, "y": CARS["mpg"]}, "classify", "Regress page"),
        ({"x": ["a", "b"], "y": ["c", "d"]}, "regress", "No column holds varying numbers"),
        ({"x": WEIGHT}, "cluster", "two columns"),
    ],
)
def test_a_table_that_cannot_serve_is_refused_with_the_cause(columns, task, cause):
    with pytest.raises(ValueError, match=cause):
        guessed(columns, task)
