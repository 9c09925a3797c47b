"""However a table is saved or typed, its cells come out in the right rows and columns."""

import pandas as pd
import pytest

from playground_core.io import read_table

CLEAN = (
    "plant,height,leaves,site\n"
    "fern,12.5,7,Köln\nmoss,0.25,30,Nîmes\nfern,1250.75,9,Köln\nivy,-3.5,14,Nîmes\nmoss,8.0,2,Köln\n"
)
EXPECTED = pd.DataFrame(
    {
        "plant": ["fern", "moss", "fern", "ivy", "moss"],
        "height": [12.5, 0.25, 1250.75, -3.5, 8.0],
        "leaves": [7, 30, 9, 14, 2],
        "site": ["Köln", "Nîmes", "Köln", "Nîmes", "Köln"],
    }
)
HEADER, BODY = CLEAN.split("\n", 1)
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
FORMS = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "decimal commas": GERMAN,
    "decimal commas, tabs": GERMAN.replace(";", "\t"),
    "decimal commas, spaces": GERMAN.replace(";", " "),
    "thousands points": GERMAN.replace("1250", "1.250"),
    "saved again with commas": GERMAN.replace("\n", ";,,\n"),
    "aligned": EXPECTED.to_string(index=False),
    "printed data frame": EXPECTED.to_string(),
    "pandas index": EXPECTED.to_csv(),
    "pandas index twice read": "Unnamed: 0" + EXPECTED.to_csv(),
    "R write.table": EXPECTED.set_axis(list("12345")).to_csv(sep=" ", quoting=2, index_label=False),
    "all quoted": EXPECTED.to_csv(index=False, quoting=1),
    "quotes after spaces": EXPECTED.to_csv(index=False, quoting=1).replace(",", ", "),
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "doubled line ends": CLEAN.replace("\n", "\r\r\n"),
    "Mac line ends": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "double spaced": CLEAN.replace("\n", "\n\n"),
    "spaces around cells": CLEAN.replace(",", " , "),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators under the header": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "trailing separator on the header": HEADER + ",\n" + BODY,
    "rows of separators": CLEAN + ",,,\n" * 2000,
    "sep line": "sep=;\n" + GERMAN,
    "title": "Survey of plants, 2024\n\n" + CLEAN,
    "padded title": "Survey,,,\n" + CLEAN,
    "export details": "Exported,2024-01-31\nRows,5\nBy,Sam\n\n" + CLEAN,
    "long preamble": "Some words about the survey\n" * 30 + CLEAN,
    "comments": "# a, b, c, d\n" + CLEAN.replace("ivy", "# checked\nivy") + "# end\n",
    "commented header": "# " + CLEAN,
    "group names": ",size,size,\n" + CLEAN,
    "units": f"{HEADER}\n,cm,(count),\n{BODY}",
    "no units": f"{HEADER}\n,-,-,\n{BODY}",
    "header again": CLEAN.replace("ivy", HEADER + "\nivy"),
    "footer": CLEAN + "\nSource: field notes, 2024\n",
    "padded footer": CLEAN + "Source: field notes,,,\n",
    "totals": CLEAN + "Total,1268,62,\n",
    "second table": CLEAN + "\nSoil\nkind,acid,depth,site\nclay,5.5,3,Köln\n",
    "code fence": f"```csv\n{CLEAN}```\n",
    "Markdown": "|" + f"{HEADER}\n---,--:,--:,---\n{BODY}".replace(",", "|").replace("\n", "|\n|"),
}


def cells(text, **overrides):
    frame = read_table(text.encode(), **overrides).frame
    return frame.astype(object).where(frame.notna(), None).to_dict("list")


def notes(text, **overrides):
    return " ".join(read_table(text.encode(), **overrides).notes)


def test_a_clean_file_needs_no_notes(tmp_path):
    path = tmp_path / "plants.csv"
    path.write_bytes(CLEAN.encode())
    table = read_table(str(path))
    pd.testing.assert_frame_equal(table.frame, EXPECTED)
    assert (table.notes, table.sheets) == ((), ())
    used = {"separator": ",", "decimal": ".", "encoding": "utf-8", "header_row": 1, "sheet": None}
    assert table.settings == used


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_clean_table_and_settings_that_repeat_it(form):
    raw = FORMS[form].encode()
    table = read_table(raw)
    pd.testing.assert_frame_equal(table.frame, EXPECTED)
    pd.testing.assert_frame_equal(read_table(raw, **table.settings).frame, EXPECTED)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings_are_recognised(encoding):
    pd.testing.assert_frame_equal(read_table(CLEAN.encode(encoding)).frame, EXPECTED)


def test_another_encoding_can_be_named():
    assert list(read_table("имя,n\nа,1\n".encode("cp1251"), encoding="cp1251").frame) == [
        "имя",
        "n",
    ]


@pytest.mark.parametrize(
    ("form", "said"),
    [
        ("title", "line 1, above the table: “Survey of plants 2024”"),
        ("totals", "line 7"),
        ("units", "line 2"),
        ("second table", "starts on line 9"),
        ("pandas index", "numbers the rows"),
        ("decimal commas", "decimal mark was read as a comma"),
    ],
)
def test_what_was_skipped_or_assumed_is_said(form, said):
    assert said in notes(FORMS[form])


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        (BODY, ["Column 1", "Column 2", "Column 3", "Column 4"], 5),
        ("0,1,2\n3,4,5\n6,7,8\n", ["Column 1", "Column 2", "Column 3"], 3),
        ("?,1,a\n1,2,a\n3,4,b\n", ["Column 1", "Column 2", "Column 3"], 3),
        ("sunny,hot,no\nsunny,mild,no\nrain,hot,yes\n", ["Column 1", "Column 2", "Column 3"], 3),
        ("2019,a\n2020,b\n", ["Column 1", "Column 2"], 2),
        ("sky,play\nsunny,no\nrain,yes\n", ["sky", "play"], 2),
        ("land,2019,2020\nA,1.5,2.5\nB,3,4\n", ["land", "2019", "2020"], 2),
        (",0,1\n0,1.5,2\n1,3,4\n", ["0", "1"], 2),
        ("kind,400,410\na,1.5,2.5\nb,1.5,2.7\na,1.1,2\nb,3,4\n", ["kind", "400", "410"], 4),
        ("name,score\nBo,absent\nAl,5\nCy,6\nDi,7\nEd,8\n", ["name", "score"], 5),
        ("a,a,,a (2)\n1,2,3,4\n", ["a", "a (3)", "Column 3", "a (2)"], 1),
        (",mpg\nFiat,32\nVolvo,21\n", ["Column 1", "mpg"], 2),
        ("Model:  y = a + b x\n\nData:  y  x\n  1  2\n  3  4\n  5  6\n", ["y", "x"], 3),
        ("City      Mean heat\nNew York  12.5\nRome      15\n", ["City", "Mean heat"], 2),
    ],
)
def test_the_header_is_told_from_the_data(text, names, rows):
    frame = read_table(text.encode()).frame
    assert (list(frame), len(frame)) == (names, rows)


def test_the_header_row_can_be_overruled():
    assert cells("1,2\n3,4\n", header_row=1) == {"1": [3], "2": [4]}
    assert cells("a,b\nc,d\n", header_row=0) == {"Column 1": ["a", "c"], "Column 2": ["b", "d"]}
    assert list(cells(FORMS["second table"], header_row=9)) == ["kind", "acid", "depth", "site"]
    assert cells('"two\nlines"\nx,y\n1,2\n', header_row=3) == {"x": [1], "y": [2]}


def test_the_separator_can_be_overruled():
    assert cells("a:b\n1:2\n", separator=":") == {"a": [1], "b": [2]}


@pytest.mark.parametrize(
    ("written", "read"),
    [
        (["1,5", "2,5", "3"], [1.5, 2.5, 3]),
        (["New York", "Los Angeles"], None),
        (["Smith, John", "Doe, Jane"], None),
        (["hello, how are you", "fine thanks", "ok, bye"], None),
        (["5 kg", "6 kg"], [5, 6]),
        (["See:  the notes", "See:  the end"], None),
        (["PC 17599", "2691", "A/5 21171"], None),
    ],
)
def test_one_column_stays_one(written, read):
    assert cells("\n".join(["x", *written])) == {"x": read or written}


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize(
    "texts",
    [
        ['"never closed', "next", 'say "hi" ok', "bye"],
        ['"opens', "between", 'closes"', "bye"],
        ['"Quoted" he said', '6" nail', "more", '"'],
    ],
)
def test_stray_quotes_swallow_no_rows(separator, texts):
    text = "".join(
        f"{n}{separator}{cell}\n" for n, cell in zip("nwxyz", ["t", *texts], strict=True)
    )
    assert cells(text) == {"n": list("wxyz"), "t": texts}


def test_proper_quotes_keep_separators_and_line_breaks():
    text = 'n,t\n1,"a, ""b"""\n2,"two\nlines, here"\n3,"a "b" c, d"\n'
    assert cells(text)["t"] == ['a, "b"', "two\nlines, here", 'a "b" c, d']


def test_unquoted_commas_stay_in_a_last_column_of_free_text():
    text = "label,text\nham,hi there, you\nspam,win a prize\nham,ok, see you, bye\n"
    assert cells(text)["text"] == ["hi there, you", "win a prize", "ok, see you, bye"]


def test_short_rows_keep_their_place():
    text = "x,y\n1,2\n3\n6,7\n"
    assert cells(text) == {"x": [1, 3, 6], "y": [2, None, 7]}
    assert "line 3" in notes(text)


@pytest.mark.parametrize("text", ["x,y\n1,2\n3,4,5\n6,7\n", "x y\n1 2\n3\n6 7\n"])
def test_a_row_that_cannot_be_lined_up_is_left_out_and_named(text):
    assert cells(text) == {"x": [1, 6], "y": [2, 7]}
    assert "line 3" in notes(text)


def test_a_long_row_far_below_the_sample_is_noticed():
    text = "x,y\n" + "1,2\n" * 1000 + '3,4,"5,5",6\n7,8\n'
    assert cells(text)["x"] == [1] * 1000 + [7]
    assert "line 1002" in notes(text)


@pytest.mark.parametrize("text", ["x,y\n1,5,2,5\n3,5,4,5\n", "x,y\n1,5,2\n3,5,4\n"])
def test_unquoted_decimal_commas_between_commas_are_refused(text):
    with pytest.raises(ValueError, match=r"Line 2 has . cells where the table has 2 columns"):
        read_table(text.encode())


def test_data_that_resembles_a_note_is_kept():
    assert cells("n,v\na,1\nb,2\nc,\n")["n"] == ["a", "b", "c"]
    assert cells("c,n\n#ff0000,1\n#00ff00,2\n")["n"] == [1, 2]
    assert cells("grade,n\nAverage,1\nGood,2\nAverage,3\n")["n"] == [1, 2, 3]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("word", ["€", "µ", "°C", "£€¥", "a–b"])
def test_symbols_do_not_mislead_the_decoding(word, encoding):
    assert read_table(f"n,v\n1,{word}\n".encode(encoding)).frame["v"].tolist() == [word]
