import csv
import io

import numpy as np
import pytest

from playground_core.lab.catalogue import models_for
from playground_core.lab.catalogue.places import Edits
from playground_core.lab.experiment.dataset import load_table
from playground_core.lab.experiment.downloads import data_csv, predictions_csv
from playground_core.lab.experiment.scores import headline_scores
from tests.experiments import HOSTILE, for_entries, run, shop, shop_roles, typed, uploaded

CLASSIFY = models_for("classify")
LOGISTIC = CLASSIFY["logistic"]
SHOP = uploaded(shop())


def parsed(text):
    names, *rows = csv.reader(io.StringIO(text, newline=""))
    return dict(zip(names, map(list, zip(*rows, strict=True)), strict=True))


def predict(fit, columns, **overrides):
    return parsed(predictions_csv(fit, uploaded(columns, **overrides).table, None, is_own=False))


@for_entries()
def test_every_row_gets_its_own_prediction(entry):
    _, fit = run(entry, shop_roles(entry) | {"data.points": Edits(erased=(0,))}, SHOP)
    table = SHOP.table.edited(Edits(erased=(0,)))
    found = parsed(predictions_csv(fit, table, None, is_own=True))
    assert found["opened"] == shop()["opened"][1:].tolist()
    name = "cluster" if entry.task == "cluster" else f"predicted {fit.names.target}"
    answers, expected = np.array(found[name]), fit.decide(fit.responses).tolist()
    assert (np.flatnonzero(answers != "") + 1).tolist() == fit.dataset.rows.tolist()
    answers = answers[answers != ""]
    if entry.task == "regress":
        assert answers.astype(float) == pytest.approx(expected)
    elif entry.task == "classify":
        assert answers.tolist() == expected
    else:
        assert answers.tolist() == [f"Cluster {at + 1}" if at >= 0 else "Noise" for at in expected]


def test_the_download_gives_the_test_score_at_the_users_threshold():
    recipe, fit = run(LOGISTIC, {"threshold": 0.8})
    found = parsed(predictions_csv(fit, load_table(recipe), 0.8, is_own=True))
    right = np.equal(found["class"], found["predicted class"])[np.equal(found["set"], "test")]
    assert right.mean() == headline_scores(recipe, fit)["test"]


def test_text_stays_text_and_numbers_stay_numbers():
    columns = {"=x": -np.arange(len(HOSTILE)) / 3, "kind": HOSTILE, "@class": HOSTILE}
    recipe, fit = run(CLASSIFY["id3"], typed(columns) | {"data.y": "kind"})
    for text in data_csv(fit.dataset), predictions_csv(fit, load_table(recipe), None, is_own=True):
        found = parsed(text)
        assert list(map(float, found.pop("'=x"))) == columns["=x"].tolist()
        assert [cell.removeprefix("'") for cell in found["'@class"]] == HOSTILE
        cells = [*found, *(cell for column in found.values() for cell in column)]
        assert not any(cell.startswith(("=", "+", "-", "@")) for cell in cells)


def test_a_second_file_may_differ_in_order_case_and_first_date():
    _, fit = run(LOGISTIC, shop_roles(LOGISTIC), SHOP)
    own, rows = parsed(predictions_csv(fit, SHOP.table, None, is_own=True)), slice(6, 12)
    second = {name.upper(): own[name][rows] for name in ("opened", "age", "town", "size")}
    second["TOWN"] = [name.lower() for name in second["TOWN"]]
    assert predict(fit, second)["P(good)"] == own["P(good)"][rows]


def test_a_second_files_numbers_can_be_the_first_files_categories():
    columns = {"doors": ["2", "4", "5more"] * 2, "age": [1] * 6, "class": list("abcabc")}
    _, fit = run(CLASSIFY["id3"], typed(columns))
    assert predict(fit, {"doors": [4, 2], "age": [1, 1]})["predicted class"] == ["b", "a"]


@pytest.mark.parametrize(("gaps", "answered"), [("drop", False), ("fill", True)])
def test_a_second_files_gaps_are_filled_even_if_the_first_had_none(gaps, answered):
    _, fit = run(LOGISTIC, shop_roles(LOGISTIC, "amount", extra=()) | {"data.gaps": gaps}, SHOP)
    found = predict(fit, {"amount": [3, None], "age": [2, 4]})
    assert list(map(bool, found["predicted verdict"])) == [True, answered]


def test_a_second_file_of_messages_is_predicted():
    _, fit = run(CLASSIFY["multinomial-nb"], {"data": "spam"})
    messages = ["Claim your free cash prize now", "See you at lunch after the lecture"]
    found = predict(fit, {"id": [1, 2], "message": messages})["predicted label"]
    assert found == ["spam", next(label for label in fit.labels if label != "spam")]


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        ({"size": [1, 2], "height": [1, 2]}, "no column named age"),
        ({"size": [1, 2], "age": ["old", "new"]}, "age holds a category"),
        ({"size": [1, None], "age": [None, 2]}, "Every row has a gap"),
    ],
)
def test_a_second_file_that_does_not_suit_is_refused(second, cause):
    _, fit = run(LOGISTIC, shop_roles(LOGISTIC, extra=()), SHOP)
    with pytest.raises(ValueError, match=cause):
        predict(fit, second)
