import numpy as np
import pytest

from playground_core import Experiment
from playground_core.lab.experiment.columns.identifiers import label_column
from playground_core.lab.experiment.dataset.features import feature_names, settle_columns
from playground_core.lab.experiment.fit.fitting import fit_model
from playground_core.lab.experiment.tables.upload import Upload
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


def likely_task(upload):
    return Experiment.for_file(upload.raw).page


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
        (CARS, "regress", "mpg", {"weight", "acceleration"}),
        (MESSAGES, "classify", "v1", {"v2"}),
    ],
)
def test_the_first_picture_is_the_telling_one(columns, task, target, axes):
    assert guessed(columns, task) == (target, axes)


@pytest.mark.parametrize(
    ("columns", "task"),
    [(BIRDS, "classify"), (PASSENGERS, "classify"), (SHOPPERS, "regress"), (CARS, "regress")],
)
def test_the_task_is_guessed(columns, task):
    assert likely_task(uploaded(columns)) == task


@pytest.mark.parametrize("task", ["classify", "regress", "cluster"])
@pytest.mark.parametrize("columns", [BIRDS, PASSENGERS, SHOPPERS])
def test_an_identifier_is_never_chosen(columns, task):
    recipe, _ = settled(read(task, {"data": "upload"}).using(uploaded(columns)))
    identifiers = {next(iter(columns)), "Name", "Ticket"}
    assert not identifiers & {recipe["data.target"], *feature_names(recipe)}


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
        ({"userid": IDS, "class": GROUP}, "classify", "userid can't be it"),
        ({"name": PASSENGERS["Ticket"]}, "cluster", "a column of numbers"),
        ({"town": list("ABCDEFGH"), "rain": WEIGHT[:8]}, "regress", "has its own town"),
    ],
)
def test_a_table_that_cannot_serve_is_refused_with_the_cause(columns, task, cause):
    with pytest.raises(ValueError, match=cause):
        guessed(columns, task)


@pytest.mark.parametrize("task", ["classify", "cluster"])
def test_one_feature_is_plotted_alone_rather_than_against_an_id(task):
    upload = uploaded({"userid": IDS, "x": WEIGHT, "class": GROUP})
    recipe, _ = settle_columns(read(task, {"data": "upload"}).using(upload), upload.table)
    assert (recipe["data.x"], recipe["data.y"], recipe["data.target"]) == ("x", "", "class")


def opened(*lines, task=None, settings=None, **overrides):
    upload = Upload.read("table.csv", "\n".join(lines).encode(), overrides)
    task = task or "classify"
    return settled(read(task, {"data": "upload", **(settings or {})}).using(upload))


def notes_on(columns, task, **settings):
    return " ".join(
        settled(read(task, {"data": "upload", **settings}).using(uploaded(columns)))[1].notes
    )


@pytest.mark.parametrize(
    ("name", "ids"),
    [
        ("customerid", 5000 + IDS),
        ("userid", 70_000 + 37 * IDS),
        ("customer", 70_000 + 37 * IDS),
        ("kunde", 5000 + IDS + IDS // 9),
        ("#", IDS - 1),
    ],
)
def test_an_id_that_follows_the_classes_is_left_out_and_named(name, ids):
    columns = {name: ids, "age": SHOPPERS["Age"], "spend": BIRDS["tail"], "churn": 1 * (GROUP > 0)}
    assert guessed(columns, "classify") == ("churn", {"age", "spend"})
    assert f"{name} was left out as an id." in notes_on(columns, "classify")


@pytest.mark.parametrize("name", ["hours", "practice", "x", "day", "Time (s)", "paid"])
def test_a_measurement_that_counts_up_is_kept(name):
    hours, sleep = np.arange(1, 7), np.array([7, 5, 8, 6, 8, 5])
    upload = uploaded({name: hours, "sleep": sleep, "score": 10 * hours + sleep})
    experiment = Experiment(
        "regress", {"data": "upload", "model": "linear", "split.test_size": 0}, file=upload.raw
    )
    assert experiment.scores()["train"] == pytest.approx(1)
    assert (
        guessed({name: hours, "sleep": sleep, "score": 10 * hours + sleep}, "regress")[0] == "score"
    )


@pytest.mark.parametrize("count", [6, 60])
def test_hours_of_study_are_no_class(count):
    hours, sleep = np.arange(count) % 6 + 1, np.resize([7, 5, 8, 6, 8, 5, 9], count)
    table = uploaded({"hours": hours, "sleep": sleep, "score": 10 * hours + sleep})
    assert likely_task(table) == "regress"


@pytest.mark.parametrize("name", ["hours", "age", "day", "Year"])
def test_a_long_run_of_amounts_is_no_id(name):
    columns = {
        name: IDS + 1900 * (name == "Year"),
        "noise": BIRDS["tail"],
        "sales": IDS + BIRDS["tail"],
    }
    assert guessed(columns, "regress") == ("sales", {name, "noise"})


@pytest.mark.parametrize("name", ["cluster", "kind"])
@pytest.mark.parametrize("y", [BIRDS["wing"], RNG.integers(0, 9, COUNT)], ids=["amounts", "whole"])
def test_beside_x_y_is_a_coordinate(name, y):
    columns = {"x": BIRDS["bill"], "y": y, name: GROUP}
    assert likely_task(uploaded(columns)) == "classify"
    assert guessed(columns, "classify") == (name, {"x", "y"})
    assert guessed(columns, "regress")[0] == "y"


def test_numbered_clusters_are_true_labels_and_no_feature():
    columns = {"x": BIRDS["bill"], "y": BIRDS["wing"], "cluster": GROUP}
    assert guessed(columns, "cluster") == ("cluster", {"x", "y"})


def test_with_a_rare_class_the_columns_that_find_it_are_chosen():
    rng = np.random.default_rng(0)
    fraud = np.arange(3000) % 40 == 0
    columns = {name: rng.normal(size=3000) + 1.3 * fraud * (name in "ef") for name in "abcdefg"}
    assert guessed(columns | {"class": np.where(fraud, "fraud", "ok")}, "classify")[1] == {"e", "f"}


TEXTBOOK = [
    "Chinese Beijing Chinese,c",
    "Chinese Chinese Shanghai,c",
    "Chinese Macao,c",
    "Tokyo Japan Chinese,j",
]
REVIEWS = ["great film,good", "awful film,bad", "great acting,good", "awful plot,bad"]
TWICE = [
    f"{'win cash' if row % 2 else 'see you'} at number {row},{row % 2}" for row in range(30)
] * 2


@pytest.mark.parametrize(
    "lines",
    [
        ["words,kind", *TEXTBOOK],
        ["doc,words,class", *(f"d{at},{line}" for at, line in enumerate(TEXTBOOK))],
        ["doc,words,class", *(f"{at},{line}" for at, line in enumerate(TEXTBOOK, 1))],
        ["words,mood", *REVIEWS * 5],
        ["mood,words", *(",".join(line.split(",")[::-1]) for line in REVIEWS * 5)],
        ["words,spam", *TWICE],
        ["words,mood", "最高の映画,good", "最悪の映画,bad", "最高の演技,good", "最悪の脚本,bad"],
    ],
)
def test_short_or_repeated_messages_are_read_as_text(lines):
    recipe, dataset = opened(*lines, task="classify")
    assert (recipe["data.x"], dataset.is_text, len(dataset.classes)) == ("words", True, 2)


def test_the_textbooks_exercise_gets_the_textbooks_answer():
    recipe, dataset = opened(
        "words,class", *TEXTBOOK, settings={"model": "multinomial-nb", "split.test_size": 0}
    )
    chances = fit_model(recipe, dataset).respond(np.array(["Chinese Chinese Chinese Tokyo Japan"]))
    china, japan = 3 / 4 * (3 / 7) ** 3 / 14**2, 1 / 4 * (2 / 9) ** 5
    assert chances[0, 0] == pytest.approx(china / (china + japan))


@pytest.mark.parametrize(("kind", "is_text"), [("text", True), ("category", False)])
@pytest.mark.parametrize("words", ["good", "a good long film"])
def test_type_decides_whether_a_chosen_column_is_text(kind, is_text, words):
    lines = [f"{words}{row},{row},{row % 3},{row % 2}" for row in range(8)]
    _, dataset = opened(
        "words,a,b,class", *lines, settings={"data.x": "words"}, types={"words": kind}
    )
    assert dataset.is_text == is_text


def test_a_column_that_a_link_plots_stays_plotted():
    settings = {"data.x": "words", "data.y": "a", "data.target": "spam"}
    _, dataset = opened(
        "words,spam,a", *(f"{line},{len(line)}" for line in TWICE), settings=settings
    )
    assert not dataset.is_text


def test_almost_empty_columns_are_neither_target_nor_feature():
    strays = {3: "and so,on,x", 7: "more,of,y", 11: "it,,"}
    lines = [
        f"{'ham' if row % 3 else 'spam'},this is message {row},{strays.get(row, ',,')}"
        for row in range(40)
    ]
    recipe, dataset = opened("v1,v2,,,", *lines)
    assert (recipe["data.target"], recipe["data.x"], len(dataset)) == ("v1", "v2", 40)


@pytest.mark.parametrize(("columns", "label"), [(PASSENGERS, "Name"), (SHOPPERS, "CustomerID")])
def test_a_name_labels_the_rows_and_else_an_id(columns, label):
    names = (
        {"Name": [f"Doe, {'J' * row}"[:9] + chr(300 + row) for row in IDS]}
        if "Name" in columns
        else {}
    )
    assert label_column(uploaded(columns | names).table).name == label
    assert label_column(uploaded({"a": WEIGHT, "b": BIRDS["island"]}).table) is None


@pytest.mark.parametrize(
    ("columns", "task"),
    [
        ({"when": [f"0{n}/0{n + 1}/2024" for n in range(1, 9)], "n": range(1, 9)}, "cluster"),
        ({"name": list("ABCDEFGH"), "score": [55, 67, 71, 43, 88, 91, 62, 70]}, "cluster"),
        ({"ads": np.arange(8) / 2, "sales": [31, 35, 35, 42, 47, 50, 58, 61]}, "regress"),
        ({"x": [1, 2, 3, 4, 5], "y": [2, 4, 5, 4, 5]}, "regress"),
    ],
)
def test_values_that_hardly_recur_are_not_guessed_to_be_classes(columns, task):
    assert likely_task(uploaded(columns)) == task
    with pytest.raises(ValueError, match="classes that recur"):
        guessed(columns, "classify")


def test_neither_an_id_nor_a_year_is_the_amount_to_predict():
    assert guessed({"births": WEIGHT, "year": 1800 + IDS}, "regress") == ("births", {"year"})
    with pytest.raises(ValueError, match="other than an id"):
        guessed({"id": IDS, "label": np.where(GROUP, "a", "b")}, "regress")
