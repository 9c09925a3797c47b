"""Scores from given answers, on the Data page."""

import pytest

from tests.lab.app import App

RANKED = "truth,score\n1,0.9\n1,0.7\n0,0.7\n1,0.4\n0,0.3\n0,0.1"


def scored(table, task="classify"):
    return App(f"/data?task={task}&data=draw").paste(0, 0, table).set("view.data", "answers")


@pytest.mark.parametrize("task", ["classify", "regress", "cluster"])
def test_the_worked_area_from_a_typed_table(task):
    app = scored(RANKED, task)
    assert app.scores["AUC"] == "0.8333"
    assert "AUC = (7 + 0.5 × 1) / (3 × 3) = 0.8333" in app.text
    assert " 0.7 2 1 1 2 0.6667 0.3333 " in app.text
    assert not app.alerts


def test_the_threshold_and_the_positive_class_travel_in_the_link():
    app = scored(RANKED).set("view.cutoff", "0.4")
    assert (app.scores["Precision"], app.scores["Recall"]) == ("0.75", "1")
    assert App(app.set("view.positive", "0").link).scores == app.scores
    assert app.scores["AUC"] == "0.1667"
    assert "must be a number" in app.set("view.cutoff", "high").alerts
    assert app.field("view.cutoff")["value"] == "high"


def test_an_upload_with_an_id_and_a_missing_value():
    table = (
        "id,predicted,actual\n1,spam,spam\n2,ham,spam\n3,spam,ham\n4,,ham\n5,spam,spam\n6,spam,ham"
    )
    app = App("/data?view.data=answers").upload("answers.csv", table)
    assert app.scores == {"Accuracy": "0.4", "Precision": "0.5", "Recall": "0.6667", "F1": "0.5714"}
    assert "missing value: 1 other row" in app.text


@pytest.mark.parametrize(
    ("table", "name", "value"),
    [
        ("y,y_hat\n3,2.5\n-0.5,0\n2,2\n7,8", "R²", "0.9486"),
        ("y,pred\n3,2.5\n5,5.5", "MSE", "0.25"),
        ("a,b\n3,2\n5,5\n2,4\n7,8", "MAE", "1"),
        ("y,pred\n0.1,0.1\n0.1,0.2\n0.1,0.1", "R²", "undefined"),
        ("y,pred\n0,0\n1,2\n2,2\n2,2\n0,0\n1,1", "Macro recall", "0.8333"),
        ("y,pred\n1,0\n0,0\n1,0", "Precision", "undefined"),
        ("margin,sick\n2.5,yes\n-1,no\n-0.5,yes\n-2,no", "Recall", "0.5"),
        ("y,pred\n-1,-1\n1,1\n1,-1", "Recall", "0.5"),
    ],
)
def test_the_columns_and_the_kind_of_answer_are_guessed(table, name, value):
    assert scored(table).scores[name] == value


@pytest.mark.parametrize(
    ("table", "changes", "cause"),
    [
        (RANKED, {"view.given": "truth"}, "the same column"),
        (RANKED, {"view.kind": "classes"}, "holds fractions"),
        ("y,score\n1,0.2\n1,0.4", {"view.kind": "scores"}, "needs two classes"),
        ("y,pred\n1,2\n2,oops\n3,3.5", {"view.kind": "amounts"}, "holds text"),
        ("y,pred\n1e-140,2.5\n0,3", {}, "too large or too small"),
        ("y,pred\ncat,Cat\ndog,dog\ncat,cat", {}, "“Cat”, which y never has"),
    ],
)
def test_a_table_that_cannot_be_scored_so_gets_the_cause(table, changes, cause):
    assert cause in scored(table).send({"set": changes}).alerts


def test_labels_stay_text():
    app = scored("true,predicted\n<=50K,<=50K\n<b>,<=50K\n<b>,<b>")
    assert "predicted &lt;b&gt;" in app.markup
    assert "<b>" not in app.markup


def test_other_data_waits_to_be_told_its_columns():
    assert "Type, paste or upload one" in App("/data?view.data=answers").text
    app = App("/data?task=regress&data=iris&view.data=answers")
    assert not app.scores
    assert "MSE" in app.set("view.actual", "petal_length").set("view.given", "sepal_length").scores


def uploaded(header, rows):
    return App("/data?view.data=answers").upload("a.csv", "\n".join([header, *rows]))


def with_classes(header, high, low):
    ranked = [line.split(",") for line in RANKED.splitlines()[1:]]
    rows = [(high if truth == "1" else low, f"{1 - float(p):.1f}", p) for truth, p in ranked]
    is_whole = header.count(",") == 2
    return uploaded(header, [",".join(row if is_whole else row[::2]) for row in rows])


@pytest.mark.parametrize(
    ("header", "high", "low"),
    [
        ("y_true,prob_0,prob_1", "1", "0"),
        ("y_true,prob_1,prob0", "0", "1"),
        ("y,p_1,p_-1", "-1", "1"),
        ("diagnosis,cancer_risk", "cancer", "normal"),
        ("truth,P(cancer),P(no cancer)", "no cancer", "cancer"),
        ("actual,probBenign", "benign", "malignant"),
        ("actual,P(>50K),P(<=50K)", "<=50K", ">50K"),
    ],
)
def test_the_direction_of_a_score_comes_from_its_name(header, high, low):
    assert with_classes(header, high, low).scores["AUC"] == "0.8333"


@pytest.mark.parametrize(
    ("header", "high", "low"),
    [
        ("diagnosis,risk", "cancer", "normal"),
        ("truth,prob_not_cancer", "normal", "cancer"),
        ("truth,score", "2", "1"),
        ("truth,prob_negative", "0", "1"),
    ],
)
def test_a_direction_that_no_name_gives_is_asked_for(header, high, low):
    app = with_classes(header, high, low)
    assert not app.scores
    assert "Does a high" in app.text
    assert app.set("view.positive", high).scores["AUC"] == "0.8333"


@pytest.mark.parametrize("link", ["/classify?data=penguins", "/regress?data=tips"])
def test_our_own_predictions_are_scored_against_their_target(link):
    app = App(link).open("/data").set("view.data", "predict")
    again = App("/data?view.data=answers").upload("p.csv", app.download("Predictions as CSV"))
    assert again.field("view.actual")["value"] == app.dataset.target.name
    assert again.field("view.given")["value"].startswith("predicted")
    assert "training rows" in again.text


def test_a_truth_that_could_be_several_columns_is_asked_for():
    assert not uploaded("price,age,pred", ["3,40,2.5", "5,31,5.5", "9,52,8"]).scores


@pytest.mark.parametrize("read", [scored, lambda table: uploaded(table, [])])
def test_signs_and_percentages(read):
    assert read("y,pred\n+,+\n+,−\n-,−\n-,+\n+,+\n-,−").scores["Accuracy"] == "0.6667"
    app = read("y,prob\n1,90%\n1,70%\n0,70%\n1,40%\n0,30%\n0,10%")
    assert (app.scores["AUC"], app.scores["Recall"]) == ("0.8333", "0.6667")
    assert app.set("view.cutoff", "40%").scores["Recall"] == "1"
    assert "no label in common" in read("y,pred\nyes,cat\nno,dog\nyes,cat").alerts
