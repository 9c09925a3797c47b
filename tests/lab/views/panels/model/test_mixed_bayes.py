"""A Gaussian is never fitted to a column of 0s and 1s without a warning."""

from playground_core.lab.experiment.evaluate import leaderboard
from tests.experiments import csv_bytes, read, settled
from tests.lab.app import App

WARNING = "fits Gaussians to the 0s and 1s of"


def test_a_table_with_categories_gets_the_mixed_model_and_undo_takes_it_back():
    app = App("/classify?model=gaussian-nb&model.ddof=1").set("data", "loans")
    assert (app.query["model"], app.query["model.ddof"]) == ("mixed-nb", "1")
    assert "now Mixed naive Bayes" in app.text
    assert "credit history: good" in app.text
    assert app.press("Undo").query["model"] == "gaussian-nb"


def test_adding_a_category_switches_once_and_a_choice_stands_with_a_warning():
    app = App("/classify?data=penguins&model=gaussian-nb")
    assert not app.alerts
    assert app.set("data.extra", "sex").query["model"] == "mixed-nb"
    app.set("model", "gaussian-nb").set("data.extra", "sex,island")
    assert app.query["model"] == "gaussian-nb"
    assert f"{WARNING} island and sex" in app.alerts


def test_a_column_of_zeros_and_ones_counts_as_categories():
    table = {"age": range(20, 32), "smokes": [0, 1, 1] * 4, "ill": ["no", "no", "yes"] * 4}
    app = App("/classify?model=gaussian-nb").upload("clinic.csv", csv_bytes(table))
    assert app.query["model"] == "mixed-nb"
    assert "smokes: 1" in app.text


def test_a_link_keeps_its_model_and_is_warned():
    app = App("/classify?v=1&data=loans&model=gaussian-nb")
    assert app.fit.entry.id == "gaussian-nb"
    assert WARNING in app.alerts


def test_only_the_one_that_suits_enters_the_leaderboard():
    for data, expected in ("loans", "mixed-nb"), ("iris", "gaussian-nb"):
        entries = leaderboard.entries(*settled(read("classify", {"data": data})))
        assert {entry.id for entry in entries} & {"mixed-nb", "gaussian-nb"} == {expected}
