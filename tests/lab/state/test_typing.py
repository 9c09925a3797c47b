import pytest

from playground_core.datasets import tables
from playground_core.lab.views.panels.why.prediction import probed_row
from tests.lab.app import App, with_table

WEATHER = {name: list(map(str, cells)) for name, cells in tables.weather().items() if name != "day"}


def weather(separator="\t", named=True):
    header = [list(WEATHER)] if named else []
    rows = header + list(zip(*WEATHER.values(), strict=True))
    return "\r\n".join(map(separator.join, rows)) + "\r\n"


def blank_table():
    return App("/data?data=draw")


def cells(app):
    return next(field for field in app.fields if field["kind"] == "grid")["cells"]


@pytest.mark.parametrize(("separator", "typed"), [("\t", "7"), (",", ""), (";", "")])
def test_a_whole_table_pasted_in_the_first_cell_brings_its_own_columns(separator, typed):
    app = blank_table().type(20, 0, typed).paste(1, 0, weather(separator))
    assert (cells(app)[0], len(cells(app))) == (list(WEATHER), 15)
    app.open("/classify").set("model", "id3")
    assert {app.query["data.x"], app.query["data.y"]} == {"outlook", "humidity"}
    assert "★ outlook? 0.2467" in app.set("panel", "split").text


def test_a_table_with_no_names_loses_no_row():
    app = blank_table().paste(1, 0, weather(named=False))
    assert cells(app)[1:] == [list(row) for row in zip(*WEATHER.values(), strict=True)]
    app = blank_table().paste(1, 0, "1,5\t2\ta\n3\t4\tb")
    assert cells(app) == [["x₁", "x₂", "class"], ["1.5", "2", "a"], ["3", "4", "b"]]


def test_part_of_a_table_is_pasted_where_the_cursor_is():
    app = blank_table().paste(1, 0, "1\t2\n3\t4").paste(1, 2, "a\nb\n")
    assert cells(app)[1:] == [["1", "2", "a"], ["3", "4", "b"]]
    assert cells(app.paste(1, 0, "p\tq\tr\n"))[1:] == [["p", "q", "r"], ["3", "4", "b"]]


@pytest.mark.parametrize(
    ("row", "column", "typed", "message"),
    [
        (2, 1, "1\t2\t3", "need 3 columns, and from there the table has 2"),
        (2, 0, "1\t2\n" * 2000, "At most 2,000 rows"),
        (0, 1, "x₁", "its own name"),
    ],
    ids=["too wide", "too long", "same name"],
)
def test_what_does_not_fit_is_refused_and_changes_nothing(row, column, typed, message):
    app = blank_table().type(1, 0, "5")
    before = cells(app)
    assert message in app.paste(row, column, typed).text
    assert cells(app) == before


def test_columns_come_and_go_and_undo_brings_them_back():
    app = blank_table().paste(1, 0, "1\t2\ta\n3\t4\tb").press("Add a column")
    assert cells(app)[:2] == [["x₁", "x₂", "feature 3", "class"], ["1", "2", "", "a"]]
    assert cells(app.type(0, 0, ""))[1] == ["2", "", "a"]
    assert len(cells(app.press("Start a blank table"))) == 1
    assert cells(app.press("Undo").press("Undo"))[1] == ["1", "2", "", "a"]


def test_a_blank_row_keeps_the_numbers_of_the_rows_below_and_is_not_a_missing_value():
    app = blank_table().paste(1, 0, "0\t0\ta\n1\t1\ta").paste(4, 0, "9\t8\tb\n")
    app.open("/classify").set("model.n_neighbors", "1").set("probe", "9,9")
    assert "row 4" in app.text
    assert "left out" not in app.text


def test_names_typed_as_a_row_are_pointed_out():
    assert "both a column's name and its first value" in blank_table().type(1, 2, "Class").text


def typed_table(rows, names=("sky", "wind", "walk")):
    app = blank_table()
    for column, name in enumerate(names):
        app.type(0, column, name)
    return app.paste(1, 0, "".join(f"{row}\n" for row in rows))


@pytest.mark.parametrize("names", [("sky", "wind", "walk"), ("x₁", "x₂", "class")])
@pytest.mark.parametrize("pasted", ["7\t8\tb\n9\t9\tb\n", "fog\tcalm\tno\nsun\tgale\tyes\n"])
def test_rows_pasted_in_the_first_cell_leave_the_rest_and_the_names(names, pasted):
    app = typed_table([f"{row}\t0\ta" for row in range(5)], names)
    before = cells(app)
    after = cells(app.paste(1, 0, pasted))
    assert after == [list(names), *(row.split("\t") for row in pasted.splitlines()), *before[3:]]


def test_words_pasted_under_typed_names_are_rows():
    app = typed_table(["sun\tcalm\tyes", "rain\tgale\tno"])
    assert cells(app) == [["sky", "wind", "walk"], ["sun", "calm", "yes"], ["rain", "gale", "no"]]


def test_a_table_with_its_own_names_says_that_it_replaces_the_typed_one():
    app = typed_table(["1\t2\ta", "3\t4\tb", "5\t6\ta"])
    before = cells(app)
    assert cells(app.paste(0, 0, "u\tv\n1\t2\n")) == [["u", "v"], ["1", "2"]]
    assert "Undo brings back" in app.alerts
    assert cells(app.press("Undo")) == before


@pytest.mark.parametrize(
    ("text", "value"),
    [("1/2", 0.5), ("3.14×10^-5", 3.14e-5), ("2 x 10⁻³", 0.002), ("0,25", 0.25), ("25%", 0.25)],
)
def test_every_box_for_a_number_reads_the_same_forms(text, value):
    app = with_table("regress", "x\ty\n1\t2\n2\t3\n3\t5", model="gradient-descent", panel="why")
    assert app.set("model.learning_rate", text).fit.model.learning_rate == value
    assert app.set("start:x", text).fit.model.coef_init.tolist() == [value]
    app.send({"action": "place-probe", "axis": 0, "value": text})
    assert probed_row(app.context.fitted(app.dataset)).item() == value
    assert app.open("/data").type(1, 0, text).dataset.X[0, 0] == value


@pytest.mark.parametrize("text", ["1 1/2", "1/0", "2×10^", "1_0", "×10^2", "1,2,3"])
def test_text_that_is_not_a_number_is_refused(text):
    assert "must be a number" in App("/regress?model=ridge").set("model.alpha", text).alerts
    assert "must be a number" in App("/regress?model=tree").set("view.cut", text).alerts


@pytest.mark.parametrize("is_empty", [True, False])
@pytest.mark.parametrize(
    ("pasted", "column"),
    [
        ("45,000 / 52,500 / 61,250", ["45000", "52500", "61250"]),
        ("1,5 / 2,25 / 1,250", ["1.5", "2.25", "1.25"]),
        ("$1,200.50 / 90% / 1 000", ["1200.5", "0.9", "1000"]),
        ("1 /  / NA / 4", ["1", "", "", "4"]),
        ("02130 / 10001 / 00501", ["02130", "10001", "00501"]),
        ("New York / Los Angeles / San Jose", None),
        ("Doe, Jane / Roe, Richard / Poe, Ann", None),
        ("Room 1 / Room 2 / Room 3", None),
        ("Jan 5, 2024 / Feb 6, 2024 / Mar 7, 2024", None),
        ('"Big" one / 5" nail / "open', None),
    ],
)
def test_a_pasted_column_stays_one_column(pasted, column, is_empty):
    lines = pasted.split(" / ")
    rest = ["", ""] if is_empty else ["7", "a"]
    app = blank_table() if is_empty else typed_table(["0\t7\ta"] * len(lines))
    after = cells(app.paste(1, 0, "\r\n".join(lines) + "\r\n"))
    assert after[1:] == [[cell, *rest] for cell in column or lines]


def test_an_empty_column_shifts_nothing():
    assert cells(blank_table().paste(1, 0, "1\t\ta\n2\t\tb"))[1] == ["1", "", "a"]
    app = blank_table().paste(0, 0, "u\t\tu\n1\t\ta\n2\t\tb")
    assert cells(app)[:2] == [["u", "Column 2", "u (3)"], ["1", "", "a"]]


@pytest.mark.parametrize(
    "text",
    [
        "u,v\n1,5\n2,6",
        "u;v\n1,0;5\n2,0;6",
        "u, v\n1, 5\n2, 6",
        "u  v\n1  5\n2  6\n",
        "| u | v |\n|---|---|\n| 1 | 5 |\n| 2 | 6 |",
    ],
)
def test_a_table_in_plain_text_is_split_only_on_an_empty_grid(text):
    assert cells(blank_table().paste(1, 0, text)) == [["u", "v"], ["1", "5"], ["2", "6"]]
    assert cells(typed_table(["0\t7\ta"]).paste(1, 0, text))[1][1:] == ["7", "a"]


def test_a_typed_code_keeps_its_zero():
    app = blank_table().type(1, 0, "02130").type(1, 1, "05").type(2, 1, "0.50")
    assert cells(app)[1:] == [["02130", "5", ""], ["", "0.5", ""]]


def test_a_paste_names_no_control_of_the_file_reader():
    app = blank_table().paste(0, 0, "day\tn\n01/02/2024\t1,234\n03/04/2024\t2,345")
    assert cells(app)[1] == ["01/02/2024", "1234"]
    assert not any(name in app.text for name in ("Decimal mark", "Date order", "Header row"))
