"""The worksheet, its variants and its key."""

import re

import pytest

from playground_core.formatting import show_result
from playground_core.lab.catalogue import ENTRIES
from playground_core.lab.views.panels.why import worksheet
from playground_core.lab.views.panels.why.practising import Practice
from playground_core.resources.progress import watch
from playground_core.validation.refusal import Refusal
from tests.lab.app import App, with_table, words_of


def seeded(link, kind=None, seed="1"):
    app = App(f"{link}&panel=practice").set("view.seed", seed)
    return app.set("view.exercise", kind) if kind else app


def exercise_of(app):
    return Practice(app.context.fitted(app.dataset), app.field("view.exercise")["value"]).exercise


def pages(file):
    return ["<body>" + page for page in file.split('<div class="pg-sheet">')[1:]]


def table_of(page):
    return tuple(re.findall(r"<tr[^>]*><td[^>]*>\d+</td>(.*?)</tr>", page.split("</table>")[0]))


def buttons(app):
    return {field["label"] for field in app.fields if field["kind"] == "button"}


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: f"{entry.task}-{entry.id}")
def test_the_key_has_every_answer_and_the_sheet_none(entry):
    data = "&data=counts" if entry.inputs.kind == "counts" else "&data.n_samples=20"
    app = seeded(f"/{entry.task}?model={entry.id}{data}")
    for kind, _ in app.field("view.exercise")["options"]:
        exercise = exercise_of(app.set("view.exercise", kind))
        sheet, key = app.download("Worksheet"), app.download("Answer key")
        assert sheet.count('<span class="pg-blank"></span>') > len(exercise.blanks)
        assert table_of(sheet) == table_of(key) != ()
        assert not re.search(r'"pg-formula">(?!<math)|\\[a-z]', key), "A formula is not typeset."
        asked, solved = words_of(sheet), words_of(key)
        assert exercise.explanation.sentence in solved
        assert exercise.explanation.sentence not in asked
        assert "The table shows" not in asked
        for blank in exercise.blanks:
            answer = show_result(blank.value, exercise.shown_digits)
            assert re.search(f"{re.escape(blank.label)} = (.* = )?{re.escape(answer)}", solved)
            # A short number may be there by chance, and an update may leave a given one as it was.
            if len(answer.strip("−0.")) > 4 and answer not in exercise.given_text:
                assert answer not in asked, blank.label


@pytest.mark.parametrize(
    ("link", "kind", "count"),
    [("/regress?model=linear", "fit", 200), ("/classify?model=knn", "point", 20)],
)
def test_variants_differ_and_each_key_is_that_of_its_sheet(link, kind, count):
    app = seeded(link, kind).set("own.variants", str(count))
    sheets, keys = pages(app.download("Worksheet")), pages(app.download("Answer key"))
    assert len({tuple(sorted(table_of(sheet))) for sheet in sheets}) == count
    assert list(map(table_of, sheets)) == list(map(table_of, keys))
    assert len({words_of(key).partition("Answer:")[2] for key in keys}) == count
    number, seed = re.search(r"variant (\d+) \(seed (\d+)\)", keys[-1]).groups()
    assert int(number) == count
    alone = words_of(seeded(link, kind, seed).download("Answer key"))
    assert alone.partition("Work out")[2] == words_of(keys[-1]).partition("Work out")[2]


def test_variants_keep_the_step_report_progress_and_leave_the_page_alone():
    app = seeded("/regress?model=gradient-descent", "fit").set("view.step", "3")
    before, done = app.set("own.variants", "4").state, []
    with watch(done.append):
        assert words_of(app.download("Worksheet")).count("(step 3)") == 4
    assert {0, 0.25, 0.5, 0.75} <= set(done)
    assert app.state == before


def test_an_exercise_with_few_answers_still_gets_different_tables():
    app = seeded("/classify?model=boosting", "fit").set("own.variants", "3")
    assert len(set(map(table_of, pages(app.download("Worksheet"))))) == 3


def test_an_exercise_that_small_tables_lack_is_refused():
    app = App("/regress?model=tree&panel=practice&view.exercise=fit&view.step=6")
    app.set("own.variants", "1")
    with pytest.raises(Refusal, match="Too few small tables"):
        app.download("Worksheet")


def test_the_sheet_is_clean_after_an_attempt():
    app = seeded("/regress?model=linear", "fit")
    clean = app.download("Worksheet")
    assert "My answers" not in buttons(app)
    assert app.press("Hint").press("Show the answer").download("Worksheet") == clean
    assert "[answer shown]" in app.download("My answers")


def test_a_class_link_has_no_key_while_anything_is_hidden_and_no_other_tables():
    app = App("/classify?data=weather&model=id3&panel=practice&hide=scores&show=model.max_depth")
    assert "Worksheet" in buttons(app)
    assert "Answer key" not in buttons(app)
    assert len(pages(app.set("own.variants", "5").download("Worksheet"))) == 1
    context = app.context.fitted(app.dataset)
    with pytest.raises(Refusal, match="until Reveal"):
        worksheet.key(context)
    assert "Answer key" in buttons(app.press("Reveal"))


def test_users_text_stays_text():
    table = "</script>\tR&D $5 to $9\n1\t<b>\n2\t<b>\n4\ta\\\n6\ta\\"
    app = with_table("classify", table, model="gaussian-nb", panel="practice", question="<i> $x^2$")
    for file in map(app.download, ("Worksheet", "Answer key")):
        assert not re.search("</?script|<i>|<b></td>", file)
        assert "<msup>" in file
        for words in "</script>", "R&D $5 to $9", "P(<b>)", "P(a\\)", "<i>":
            assert words in words_of(file)


def test_variants_need_no_point_to_be_chosen_first():
    app = App("/classify?model=knn&panel=practice")
    assert "no exercise to print" in app.text
    assert "Worksheet" not in [field["label"] for field in app.fields]
    assert len(pages(app.set("own.variants", "2").download("Worksheet"))) == 2


def test_a_mixtures_practice_table_leaves_em_work_to_do_and_no_cluster_collapses():
    app = seeded("/cluster?model=gmm", "fit")
    for seed in range(20):
        model = app.set("view.seed", str(seed)).fit.model
        assert model.n_iter_ > 3
        assert model.covariances_.min() > 1
