import codecs
import csv
import io

import numpy as np
import pytest

from playground_core.lab.catalogue import models_for
from playground_core.lab.catalogue.places import Edits
from playground_core.lab.experiment.dataset.loading import source_table
from playground_core.lab.experiment.evaluate.scores import headline_scores
from playground_core.lab.experiment.export.downloads import data_csv, to_csv
from playground_core.lab.experiment.export.predictions import predict_own, predict_second
from playground_core.lab.experiment.export.second_file import features_of, unseen_categories
from playground_core.lab.experiment.tables.upload import Upload
from tests.experiments import HOSTILE, for_entries, run, shop, shop_roles, typed, uploaded

CLASSIFY = models_for("classify")
LOGISTIC = CLASSIFY["logistic"]
SHOP = uploaded(shop())


def parsed(pieces):
    text = "".join(pieces)
    assert text.encode().startswith(codecs.BOM_UTF8)
    names, *rows = csv.reader(io.StringIO(text[1:], newline=""))
    return dict(zip(names, map(list, zip(*rows, strict=True)), strict=True))


def predict(fit, columns, **overrides):
    return parsed(predict_second(fit, None, uploaded(columns, **overrides), {}).csv())


@for_entries()
def test_every_row_gets_its_own_prediction(entry):
    _, fit = run(entry, shop_roles(entry) | {"data.points": Edits(erased=(0,))}, SHOP)
    table = SHOP.table.edited(Edits(erased=(0,)))
    found = parsed(predict_own(fit, None, table, SHOP).csv())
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
    found = parsed(predict_own(fit, 0.8, source_table(recipe), None).csv())
    right = np.equal(found["class"], found["predicted class"])[np.equal(found["set"], "test")]
    assert right.mean() == headline_scores(recipe, fit)["test"]


def test_text_stays_text_and_numbers_stay_numbers():
    columns = {"=x": -np.arange(len(HOSTILE)) / 3, "kind": HOSTILE, "@class": HOSTILE}
    recipe, fit = run(CLASSIFY["id3"], typed(columns) | {"data.y": "kind"})
    for text in data_csv(fit.dataset), predict_own(fit, None, source_table(recipe), None).csv():
        found = parsed(text)
        assert list(map(float, found.pop("'=x"))) == columns["=x"].tolist()
        assert [cell.removeprefix("'") for cell in found["'@class"]] == HOSTILE
        cells = [*found, *(cell for column in found.values() for cell in column)]
        assert not any(cell.startswith(("=", "+", "-", "@")) for cell in cells)


def test_a_second_file_may_differ_in_order_case_and_first_date():
    _, fit = run(LOGISTIC, shop_roles(LOGISTIC), SHOP)
    own, rows = parsed(predict_own(fit, None, SHOP.table, SHOP).csv()), slice(6, 12)
    second = {name.upper(): own[name][rows] for name in ("opened", "age", "town", "size")}
    second["TOWN"] = [name.lower() for name in second["TOWN"]]
    assert predict(fit, second)["P(good)"] == own["P(good)"][rows]


def test_a_second_files_numbers_can_be_the_first_files_categories():
    columns = {"doors": ["2", "4", "5more"] * 2, "age": [1] * 6, "class": list("abcabc")}
    _, fit = run(CLASSIFY["id3"], typed(columns))
    assert predict(fit, {"doors": [4, 2], "age": [1, 1]})["predicted class"] == ["b", "a"]


@pytest.mark.parametrize(("rule", "answered"), [("drop", False), ("fill", True)])
def test_a_second_files_missing_values_are_filled_even_if_the_first_had_none(rule, answered):
    _, fit = run(LOGISTIC, shop_roles(LOGISTIC, "amount", extra=()) | {"data.gaps": rule}, SHOP)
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
        ({"size": [1, None], "age": [None, 2]}, "Every row has a missing value"),
    ],
)
def test_a_second_file_that_does_not_suit_is_refused(second, cause):
    _, fit = run(LOGISTIC, shop_roles(LOGISTIC, extra=()), SHOP)
    with pytest.raises(ValueError, match=cause):
        predict(fit, second)


def file_of(*lines, encoding="utf-8"):
    return "\n".join(lines).encode(encoding)


def fitted_to(*lines, entry=CLASSIFY["tree"], **overrides):
    first = Upload.read("first.csv", file_of(*lines), overrides)
    return first, run(entry, {"split.test_size": 0}, first)[1]


def test_the_users_own_cells_come_back_as_they_were_written():
    lines = ["id,dose,change,städte,sign", "00001,1.10,-5,Köln,+", "00002,2.50,+3,Łódź,-"]
    lines += ["00003,1.00,-0.5,Köln,+", "00004,?,1e3,Łódź,-"]
    first, fit = fitted_to(*lines)
    for found in predict_own(fit, None, first.table, first), predict_second(fit, None, first, {}):
        text = "".join(found.csv())
        assert [line.split(",")[:5] for line in text[1:].splitlines()] == [
            line.split(",") for line in lines
        ]
        assert parsed(text)["predicted sign"][:3] == ["+", "-", "+"]


@pytest.mark.parametrize(
    "cell", ["=1+1", " =1+1", "+1+1", "-2+3", "-A1", "@SUM(1)", "-1|x", "--1+cmd", "\t=1", "-5\n=1"]
)
def test_a_formula_never_runs(cell):
    assert parsed(to_csv([("a", np.array([cell]))], np.arange(1)))["a"] == ["'" + cell]


def test_drawn_rows_follow_the_files_own_and_no_added_name_is_taken():
    first, fit = fitted_to("set,b,class", "1.0,2,x", "2.0,1,y", "3.0,5,y")
    table = first.table.edited(Edits(("set", "b", "class"), ((4.5, 1, "y"),)))
    found = parsed(predict_own(fit, None, table, first).csv())
    assert (found["set"], found["set (model)"][0]) == (["1.0", "2.0", "3.0", "4.5"], "train")


def test_a_second_files_codes_keep_their_spelling():
    _, fit = fitted_to(
        "release,b,class",
        "1.1,0,x",
        "1.10,0,y",
        "beta,0,x",
        "rc,1,x",
        types={"release": "category"},
    )
    found = predict_second(fit, None, uploaded({"release": ["1.10", "1.1"], "b": [0, 0]}), {})
    assert parsed(found.csv())["predicted class"] == ["y", "x"]


def test_unseen_categories_are_counted_and_get_no_answer_until_they_are_explained():
    _, fit = fitted_to("sex,age,class", "male,1,x", "female,1,y", "male,2,x", "female,2,y")
    second = uploaded({"sex": ["M", "F", "M", "Female"], "age": [1, 1, 2, 9]})
    (unseen,) = unseen_categories(features_of(second, fit.dataset), fit.dataset)
    assert (unseen.feature, unseen.counts) == ("sex", {"M": 2, "F": 1})
    found = predict_second(fit, None, second, {("sex", "M"): "male"})
    assert parsed(found.csv())["predicted class"] == ["x", "", "x", "y"]
    assert parsed(found.csv())["sex"] == ["M", "F", "M", "Female"]
    assert "1 row with an unseen category" in found.notes[0]
    assert "1 row outside the training range of age (1 to 2)" in found.notes[1]
