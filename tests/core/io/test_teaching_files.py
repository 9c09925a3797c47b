"""The forms that teaching files come in, each beside the look-alike that must stay as it is."""

import pytest

from playground_core.io import read_table


def cells(text, **overrides):
    frame = read_table(text.encode(), **overrides).frame
    return frame.astype(object).where(frame.notna(), None).to_dict("list")


def columns(text, **overrides):
    return list(cells(text, **overrides).values())


def notes(text, **overrides):
    return " ".join(read_table(text.encode(), **overrides).notes)


CARS = '21.0   4   110.0\t"alpha one"\n15.5   8   ?\t"beta"\n30.0   4   90.0\t"gamma"\n'
SEEDS = "2.25\t7.5\t1\n3\t\t7.1\t1\n4.75\t8\t\t2\n5.25\t9.5\t2\n"
MESSAGES = (
    "ham\tsee you at lunch\nspam\twin a free prize now\nham\tcall me later\nspam\tfree cash today\n"
)
TREES = (
    "@relation t\n@attribute 'tree height' numeric\n@attribute kind {oak,elm}\n"
    "@data\n% note\n1.5,oak\n?,elm\n"
)
SHOPS = "shop,sales,staff\nNorth,10,1\nSouth,25,4\nEast,40,2\n"


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("", ["Column 1", "Column 2", "Column 3", "Column 4"]),
        ("mpg\tcyl\thorse power\tname\n", ["mpg", "cyl", "horse power", "name"]),
        ("mpg  cyl  hp\tname\n", ["mpg", "cyl", "hp", "name"]),
    ],
)
@pytest.mark.parametrize("body", [CARS, CARS.replace("   ", " ").replace('"', "")])
def test_spaces_between_numbers_and_a_tab_before_the_name(header, names, body):
    values = [[21, 15.5, 30], [4, 8, 4], [110, None, 90], ["alpha one", "beta", "gamma"]]
    assert cells(header + body) == dict(zip(names, values, strict=True))


@pytest.mark.parametrize("cell", ["1 234 567", "555 0100", "020 7946 0018", "2024-01-31 10:30"])
@pytest.mark.parametrize("header", ["n\tname\n", "home phone\tfirst name\n"])
def test_a_spaced_cell_under_its_own_name_stays_one(header, cell):
    assert len(cells(f"{header}{cell}\tAl\n{cell}\tBo\n")) == 2


@pytest.mark.parametrize("header", ["", "a\tb\tc\n", "a\t\tb\t\tc\n"])
def test_doubled_tabs_only_align(header):
    assert columns(header + SEEDS) == [[2.25, 3, 4.75, 5.25], [7.5, 7.1, 8, 9.5], [1, 1, 2, 2]]


def test_tabs_may_align_evenly_far_down_or_beside_words():
    assert cells("name\t\tage\nAl\t\t3\nChristopher\t5\t\n") == {
        "name": ["Al", "Christopher"],
        "age": [3, 5],
    }
    assert cells("a\tb\n" + "1\t2\n" * 400 + "4\t\t5\n")["b"][-1] == 5
    assert columns(CARS.replace(" 4 ", " usa "))[:2] == [[21, 15.5, 30], ["usa", "8", "usa"]]


def test_an_empty_cell_between_tabs_stays_a_missing_value():
    assert columns(SEEDS + "6\t\t3\n")[1:] == [[7.5, 7.1, 8, 9.5, None], [1, 1, 2, 2, 3]]
    assert columns("1\t\t3\n4\t5\t\n7\t\t9\n") == [[1, 4, 7], [None, 5, None], [3, None, 9]]
    assert cells("a\tb\tc\n1\t\t3\n4\t5\n") == {"a": [1, 4], "b": [None, 5], "c": [3, None]}


@pytest.mark.parametrize("text", [CARS, SEEDS + "6\t\t3\n", TREES, MESSAGES])
def test_the_settings_repeat_the_reading(text):
    assert cells(text, **read_table(text.encode()).settings) == cells(text)


@pytest.mark.parametrize(
    "text",
    [
        MESSAGES,
        MESSAGES.replace("\t", ","),
        MESSAGES.replace("see you at lunch", "Ok"),
        MESSAGES.replace("see you at lunch", "what is your name"),
        "good film\tpos\nvery dull\tneg\nloved it\tpos\ntoo long\tneg\n",
        "良\tとても面白い\n悪\tつまらない\n良\t最高です\n悪\t長すぎる\n",
    ],
)
def test_the_first_message_is_no_header(text):
    assert {name: len(column) for name, column in cells(text).items()} == {
        "Column 1": 4,
        "Column 2": 4,
    }


@pytest.mark.parametrize(
    "names", [["label", "text"], ["spam", "message"], ["kind", "What did they say?"], ["v1", "v2"]]
)
def test_messages_may_have_a_header(names):
    assert list(cells("\t".join(names) + "\n" + MESSAGES)) == names


def test_a_name_may_come_again_as_a_label():
    assert list(cells("smoker,ill\nsmoker,yes\nnever,no\nsmoker,no\n")) == ["smoker", "ill"]
    assert list(cells("who,smoker\nAl,smoker\nBo,never\nCy,smoker\n")) == ["who", "smoker"]


def test_arff_is_named_and_typed_as_declared():
    assert cells(TREES) == {"tree height": [1.5, None], "kind": ["oak", "elm"]}
    assert cells(TREES.replace(",oak", " oak").replace("?,", "?\t")) == cells(TREES)
    text = (
        "% Title, with commas\n\n@RELATION 'a b'\n@ATTRIBUTE\tn\tREAL\n@attribute grade{1,2}\n"
        "% @attribute old real\n@attribute \"it's\" string\n@attribute day date 'yyyy-MM-dd'\n"
        "@attribute none integer\n\n@DATA\n007, 1, 'it\\'s 5 %, \"ok\"', 2024-01-31, ? % why\n"
        "8,2,Total,'2024-02-01',?\n%\n"
    )
    found = cells(text)
    assert [str(day.date()) for day in found.pop("day")] == ["2024-01-31", "2024-02-01"]
    assert found == {"n": [7, 8], "grade": ["1", "2"], "it's": ['it\'s 5 %, "ok"', "Total"]}
    assert cells(text, types={"grade": "number"})["grade"] == [1, 2]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("1.5,oak", "{0 1.5}", "sparse rows"),
        ("1.5,oak", "1.5,oak,{2.5}", "weighted rows"),
        ("1.5,oak", "1.5,oak {2} % twice", "weighted rows"),
        ("{oak,elm}", "relational\n@attribute a real\n@end kind", "relational attributes"),
        ("numeric", "date yyyyMMdd", "declared format “yyyyMMdd”"),
    ],
)
def test_arff_that_cannot_be_read_is_refused_by_name(old, new, cause):
    with pytest.raises(ValueError, match=cause):
        cells(TREES.replace(old, new))


@pytest.mark.parametrize(
    ("layout", "cell", "date"),
    [
        ('"dd/MM/yyyy"', "01/02/2024", "2024-02-01 00:00:00"),
        ("'MM.dd.yy' % American", "01.02.24", "2024-01-02 00:00:00"),
        ("yyyyMMdd", "20240201", "2024-02-01 00:00:00"),
        ("\"yyyy-MM-dd'T'HH:mm\"", "2024-02-01T13:05", "2024-02-01 13:05:00"),
        ('"d MMM yyyy h:mm a"', '"1 Feb 2024 1:05 PM"', "2024-02-01 13:05:00"),
        ("", "2024-02-01T13:05:09", "2024-02-01 13:05:09"),
    ],
)
def test_arff_dates_are_read_by_their_declared_format(layout, cell, date):
    text = f"@relation t\n@attribute day date {layout}\n@attribute n real\n@data\n{cell},1\n?,2\n"
    assert list(map(str, cells(text)["day"])) == [date, "None"]


def test_arff_labels_are_kept_as_written():
    rows = ["a", "A", "a", "A", "a", "y%comment", "#1", r"'C:\data'", r"'a\\b\tc\nd\u00e9'"]
    text = "@relation t\n@attribute kind string\n@data\n" + "\n".join(rows)
    assert cells(text)["kind"] == [*"aAaAay", "#1", r"C:\data", "a\\b\tc\ndé"]


@pytest.mark.parametrize("error", ["#WERT!", "#¡VALOR!", "#ЗНАЧ!", "#N/D", "#ARVO!", "Err:502"])
def test_an_error_in_any_language_is_missing(error):
    assert columns(f"a;b\n1;{error}\n{error};{error}\n3;4\n") == [[1, None, 3], [None, None, 4]]


def test_an_error_is_no_label_but_a_hashtag_is():
    assert columns("a,b\n1,#WERT!\n2,#WOW!\n3,x\n")[1] == [None, "#WOW!", "x"]


@pytest.mark.parametrize(
    "written", [(" $-   ", " $(3.50)", " $   12.00"), ("-   €", "-3,5 €", "12 €")]
)
def test_the_accounting_dash_is_zero(written):
    rows = "".join(f"{n};{cell}\n" for n, cell in enumerate([*written, *written[:1] * 3]))
    assert cells("n;cost\n" + rows)["cost"] == [0, -3.5, 12, 0, 0, 0]


@pytest.mark.parametrize(
    "note",
    [
        ["Remarks", "The figures for the east are estimates."],
        ["The figures for the east and the south are only", "estimates"],
        ["Provisional", "figures", "that the shops have not yet confirmed."],
    ],
)
def test_a_note_over_several_rows_is_skipped_whole(note):
    assert cells(SHOPS + "".join(f"{line},,\n" for line in note)) == cells(SHOPS)
    assert cells(SHOPS + "West,,\n")["shop"][-1] == "West"


@pytest.mark.parametrize(
    "text",
    [
        "sky,walk\n%\n% 2 rows\nsun,yes\nrain,no\n",
        "% Weather, by day\n% and more\nsky,walk\nsun,yes\n% a, b, c\nrain,no\n%\n%\n",
    ],
)
def test_percent_comments_are_skipped(text):
    assert cells(text) == {"sky": ["sun", "rain"], "walk": ["yes", "no"]}
    assert "comment" in notes(text)


def test_a_name_or_label_may_start_with_percent():
    assert cells("% fat,n\n% low,1\nhigh,2\n") == {"% fat": ["% low", "high"], "n": [1, 2]}


@pytest.mark.parametrize(
    "more",
    [
        "c\td\n\tclass\n",
        "c\td\n",
        "c\td\nclass\n",
        "continuous\toak elm\nmeta\tclass\n",
        "continuous\tdiscrete\n\t\n",
        "<dbl>\t<chr>\n",
        'Height\tKind\n{"ImportId":"QID1"}\t{"ImportId":"QID2"}\n',
        'How tall?\t"Which\nkind?"\n"{""ImportId"":""QID1""}"\t"{""ImportId"":""QID2""}"\n',
        "Please give its height\tPlease say which kind\n",
        "How tall is the tree?\tWhich kind is it?\n",
    ],
)
@pytest.mark.parametrize("sizes", [[1.5, 2, 4], ["big", "small", "big"]])
@pytest.mark.parametrize("header_row", [None, 1])
def test_rows_that_describe_the_columns_are_not_data(more, sizes, header_row):
    text = "Q1\tQ2\n{}{}\toak\n{}\telm\n{}\toak\n".format(more, *sizes)
    assert cells(text, header_row=header_row) == {"Q1": sizes, "Q2": ["oak", "elm", "oak"]}
    assert "Skipped line" in notes(text, header_row=header_row)


@pytest.mark.parametrize(
    "text",
    [
        "x,y\nc,d\ne,f\ng,h\n",
        "x\ty\nc\td\nm\tw\nc\td\n",
        "x,y\na,b\nm,w\ng,h\n",
        "x,y\nham,how are you?\nspam,win a prize\nham,see you\n",
        "Q1,Q2\nyes,why not?\nno,too dear\nyes,fine\n",
    ],
)
def test_labels_that_look_like_types_or_questions_are_data(text):
    assert len(columns(text)[0]) == 3


@pytest.mark.parametrize("above", ["Fall of a ball\nt\ts\n", "Fall of a ball\nt\ts\nms\tcm\n"])
def test_short_names_under_a_title_are_no_types(above):
    assert cells(above + "1\t5\n2\t20\n3\t45\n") == {"t": [1, 2, 3], "s": [5, 20, 45]}


@pytest.mark.parametrize(
    "footer",
    [
        "All,75,7",
        "Total (all shops),75,7",
        ",75,7",
        "All shops,75,2.33",
        "Overall,25,2.33",
        "Prices exclude tax",
        "Prices exclude tax,,",
        "Figures are provisional, see the website",
        "1 Provisional,,",
        "[a] Estimated,,",
        "All,75,7\nPrices exclude tax,,",
        "All,75,7\nMean,25,2.3\n* estimated,,",
    ],
)
def test_totals_and_notes_below_are_skipped_with_a_note(footer):
    table = read_table((SHOPS + footer).encode())
    assert table.frame["sales"].tolist() == [10, 25, 40]
    assert table.footer_rows == footer.count("\n") + 1
    assert "under the table" in " ".join(table.notes)


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("year;a\n2020;1.000,5\n2021;2.000\n;3.000,5\n", 2),
        ("land,a,b\nA,1,5\nB,2,6\nC,3,7\nD,9,2\nWorld,15,20\n", 4),
        ("kind,year,n\na,2020,5\nb,2021,6\nAll,,11\n", 2),
        ("n,shop\n10,North\n25,South\n35,\n", 2),
        ("shop,w\nNorth,10 kg\nSouth,25 kg\nAll,35 kg\n", 2),
        ("band,year,n\nBlur,1994,5\nOasis,1996,9\nAll Saints,1995,3\n", 3),
        ("name,n\n" + "a,3\n" * 1500 + ",4500\n", 1500),
        ("name,n\n" + "a,3\n" * 1500 + ",3\n", 1501),
        ("x,y\n1,2\n2,4\n3,6\n", 3),
        ("name,x,y\na,1,2\nb,2,4\nc,3,6\n", 3),
        (SHOPS + "Total Recall,12,3\n", 4),
        (SHOPS + ",12,3\n", 4),
        (SHOPS + "New York,,\n", 4),
        ("age,n\nAll,1\nKids,2\nAll,3\n", 3),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_only_a_row_that_sums_the_rest_is_a_total(text, rows):
    assert len(columns(text)[0]) == rows


def test_the_count_of_footer_rows_can_be_overruled():
    assert cells(SHOPS + "All,75,7\n", footer_rows=0)["sales"] == [10, 25, 40, 75]
    assert cells(SHOPS + "\n\n", footer_rows=2)["sales"] == [10]
    with pytest.raises(ValueError, match="Footer rows is 3, but the table has only 3 rows"):
        cells(SHOPS, footer_rows=3)


@pytest.mark.parametrize(
    ("written", "numbers", "unit"),
    [
        (["1000 CC", "1200 CC", "1500 CC"], [1000, 1200, 1500], "CC"),
        (["1.5kg", "2 KG", "?", "3kg", "4"], [1.5, 2, None, 3, 4], "kg"),
        (["1 year", "2 years", "3 years"], [1, 2, 3], "years"),
        (["-3.5 °C", "0 °C"], [-3.5, 0], "°C"),
        (["1,200.5 sq ft", "900 sq ft"], [1200.5, 900], "sq ft"),
        (["1,5 km/h", "2\u00a0km/h"], [1.5, 2], "km/h"),
        (["58.2 bhp", "null bhp", "74 bhp", "88 bhp", "90 bhp"], [58.2, None, 74, 88, 90], "bhp"),
        (["$5", "$6"], [5, 6], "$"),
    ],
)
def test_a_unit_in_each_cell_leaves_numbers_and_the_name(written, numbers, unit):
    text = "v,n\n" + "".join(f'"{cell}",5\n' for cell in written)
    assert cells(text)["v"] == numbers
    assert read_table(text.encode()).units == {"v": unit}
    assert cells(text, types={"v": "text"})["v"][0] == written[0]


@pytest.mark.parametrize(
    "written",
    [
        ["5 kg", "6 lb"],
        ["5 mW", "6 MW"],
        ["1st", "1st", "1st"],
        ["1990s", "2000s"],
        ["4WD", "2WD"],
        ["12 Oak", "5 Elm"],
        ["3 May", "4 May"],
        ["1a", "2a", "3a"],
        ["02130", "00501", "94110"],
        ["94110"] * 999 + ["02130"],
    ],
)
def test_codes_and_mixed_units_stay_text(written):
    assert cells("v,n\n" + "".join(f"{cell},5\n" for cell in written))["v"] == written


def test_numbers_padded_with_zeros_are_numbers():
    text = "month,size,zip code\n01,007.5,01\n12,010.0,06\n"
    assert cells(text) == {"month": [1, 12], "size": [7.5, 10], "zip code": ["01", "06"]}
    assert cells("zip\n02130\n00501\n", types={"zip": "number"}) == {"zip": [2130, 501]}


@pytest.mark.parametrize(
    ("written", "labels"),
    [
        (["True", "1", "False", "0"], ["True", "True", "False", "False"]),
        (["1", "0"] * 30 + ["TRUE", "FALSE"], ["TRUE", "FALSE"] * 31),
        (["yes", "Y", "no", "N", "?", "1.0"], ["yes", "yes", "no", "no", None, "yes"]),
        (["True", "1", "False", "0", "NA"], ["True", "True", "False", "False", "NA"]),
        (["T", "N", "F"], ["T", "N", "F"]),
        (["1", "0"], [1, 0]),
    ],
)
@pytest.mark.parametrize("other", ["", "r{},", "{}.5,"])
def test_mixed_booleans_are_two_labels(written, labels, other):
    rows = [other.format(n) + cell for n, cell in enumerate(written)]
    assert cells("\n".join(["n,v" if other else "v", *rows]))["v"] == labels


@pytest.mark.parametrize(
    "text",
    [
        "Spam\twin a free prize now\nham\tsee you at lunch\nham\tcall me later\n",
        "ham\tsee you at lunch\nspam\twin a free prize now\n",
        "Das Essen war kalt;schlecht\r\nSehr nette Leute;gut\r\nWir kommen wieder;gut\r\n",
        "悪\tとてもつまらない\n良\t最高です\n良\t面白かった\n",
        "True,1.5\n1,2.5\nFalse,3\n0,4\n",
    ],
)
def test_a_first_label_need_not_come_again(text):
    assert len(cells(text)["Column 1"]) == text.count("\n")


@pytest.mark.parametrize(
    ("names", "is_doubtful"),
    [
        ("junk\tWIN", True),
        ("outcome\tReason for the visit", True),
        ("Mood\tWhat People Said", True),
        ("label\tWords of the sender", False),
        ("v1\tv2", False),
    ],
)
def test_a_row_that_may_be_names_or_a_message_is_pointed_out(names, is_doubtful):
    assert list(cells(f"{names}\n{MESSAGES}")) == names.split("\t")
    assert ("set Header row to 0" in notes(f"{names}\n{MESSAGES}")) == is_doubtful


@pytest.mark.parametrize(
    "table", ["region,n\nNorth,10\nSouth,25\n", "year,n\n2018,10\n2019,25\n", "a,b\nx,y\nz,y\n"]
)
@pytest.mark.parametrize(
    "footnote",
    [
        "Source: ONS, 2021",
        "QUELLE: Destatis,2021",
        "出典：総務省,2021",
        "Note: provisional, see annex",
        "Data from the census, 2021",
        "* provisional, 2021",
        "Källa: SCB, 2021",
    ],
)
def test_a_footnote_whose_commas_fit_the_columns_is_skipped(table, footnote):
    assert cells(table + footnote) == cells(table)
    assert "Skipped line 4" in notes(table + footnote)


@pytest.mark.parametrize(
    "last",
    ["Mission: Impossible,1996", "Source Code,2011", "*batteries not included,1987", "Big, 1988"],
)
def test_a_row_that_only_starts_like_a_footnote_is_data(last):
    assert len(cells(f"film,year\nAlien,1979\nUp,2009\n{last}\n")["year"]) == 3


def test_a_message_that_starts_like_a_footnote_is_data():
    assert len(cells("text,label\nhi,ham\nwin,spam\nyo,ham\nNote: call me,ham\n")["text"]) == 4


def test_as_many_doubled_tabs_on_every_line_align_or_are_pointed_out():
    text = "2.25\t\t7.5\t1\n3\t7.1\t\t1\n4.75\t\t8\t2\n"
    assert columns(text) == [[2.25, 3, 4.75], [7.5, 7.1, 8], [1, 1, 2]]
    assert "read as alignment" in notes(text)
    assert columns(text, separator="\t")[1] == [None, 7.1, None]
    assert columns("id\tin\tout\tn\n" + text)[1] == [None, 7.1, None]
    text = "1\t\t3\n4\t5\t\n7\t\t9\n"
    assert "read as empty cells" in notes(text)
    assert columns(text, separator=" ") == [[1, 4, 7], [3, 5, 9]]


@pytest.mark.parametrize(
    "more", ["% from Quinlan, 1986\n", "C,D\n,CLASS\n", "Integer,Factor\n", "Continuous,Discrete\n"]
)
def test_comments_that_fit_and_types_in_capitals_are_not_data(more):
    assert cells(f"n,walk\n{more}1,yes\n2,no\n") == {"n": [1, 2], "walk": ["yes", "no"]}


@pytest.mark.parametrize("name", ["Ensemble", "Todos", "Totaal", "Итого"])
def test_totals_in_other_languages_are_skipped(name):
    assert cells(f"{SHOPS}{name},75,7\n") == cells(SHOPS)


def test_a_sum_that_may_be_chance_is_kept_and_pointed_out():
    assert cells(SHOPS + "UK,75,7\n")["sales"][-1] == 75
    assert "line 5, which may be a total" in notes(SHOPS + "UK,75,7\n")
    assert "total" not in notes(SHOPS + "UK,60,7\n")


def test_a_bare_number_is_not_in_thousands():
    assert cells("v,n\n5k,1\n6k,2\n7k,3\n900,4\n")["v"] == ["5k", "6k", "7k", "900"]


def test_booleans_of_a_german_spreadsheet_are_two_labels():
    assert cells("v;n\nWAHR;1\n1;2\nFALSCH;3\n0;4\n")["v"] == ["WAHR", "WAHR", "FALSCH", "FALSCH"]


def test_lines_that_could_each_be_one_number_are_pointed_out():
    assert "“45,000” was read as two cells" in notes("45,000\n52,500\n61,250\n")
