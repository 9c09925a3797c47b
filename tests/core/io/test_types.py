"""Numbers, dates and labels."""

import numpy as np
import pandas as pd
import pytest

from playground_core.io import read_table


def column(cells, separator=";", **overrides):
    """The cells read as column v beside a column of names, and the notes."""
    rows = [f'r{n}{separator}"{cell}"\n' for n, cell in enumerate(cells)]
    table = read_table("".join([f"name{separator}v\n", *rows]).encode(), **overrides)
    return table.frame["v"], " ".join(table.notes)


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["-.18", "+2", "1e3", "007"], [-0.18, 2, 1000, 7]),
        (["1,234.5", "2,000"], [1234.5, 2000]),
        (["1.234,5", "2.000"], [1234.5, 2000]),
        (["1.234.567", "2.000"], [1234567, 2000]),
        (["0,125", "2,000"], [0.125, 2]),
        (["1\u202f234,5", "1 000"], [1234.5, 1000]),
        (["1'234.5", "12,34,567"], [1234.5, 1234567]),
        (["−1.5", "2-", "(3)", "１２", "4"], [-1.5, -2, -3, 12, 4]),
        (["$1.50", "($2.00)", "-$3"], [1.5, -2, -3]),
        (["5 %", "12,5%"], [5, 12.5]),
        (["1.5", "2,5"], [1.5, 2.5]),
        (["0.30000000000000004", "1e-320"], [0.1 + 0.2, 1e-320]),
    ],
)
def test_numbers_as_people_write_them(cells, numbers):
    assert column(cells)[0].tolist() == numbers


@pytest.mark.parametrize(
    "missing", ["", "?", "NA", "n/a", "None", "NaN", "-", ".", "***", "#DIV/0!", "inf", "1e999"]
)
@pytest.mark.parametrize("rows", [2, 1001])
def test_missing_values_among_numbers_are_found_in_any_row(missing, rows):
    values, _ = column(["1,5"] * rows + [missing, "2,5"])
    np.testing.assert_array_equal(values, [1.5] * rows + [np.nan, 2.5])


@pytest.mark.parametrize(("cell", "separator"), [("1.234", ";"), ("1,234", ";"), ("1,234", "\t")])
def test_an_ambiguous_mark_is_refused_until_it_is_set(cell, separator):
    with pytest.raises(ValueError, match=f"“v”, “{cell}” could mean 1234 or 1.234.*Decimal mark"):
        column([cell, "7"], separator)
    other = "." if "," in cell else ","
    assert column([cell, "7"], separator, decimal=cell[1])[0].tolist() == [1.234, 7]
    assert column([cell, "7"], separator, decimal=other)[0].tolist() == [1234, 7]


def test_the_separator_suggests_the_mark():
    values, notes = column(["1.234", "2.345"], ",")
    assert (values.tolist(), notes) == ([1.234, 2.345], "")
    for cell, separator, value in [("1,234", ",", 1234), ("1.234", "\t", 1.234)]:
        values, notes = column([cell, "7"], separator)
        assert values[0] == value
        assert "Decimal mark" in notes


def test_other_columns_and_distant_rows_settle_the_mark():
    assert read_table(b"a;b\n1.234;0,5\n2.000;1\n").frame["a"].tolist() == [1234, 2000]
    assert column(["1.234"] * 1001 + ["1.234,5", "1"])[0][0] == 1234


def test_a_rare_word_among_numbers_is_missing_and_named():
    values, notes = column(["1", "2", "about 3", "4", "5"])
    np.testing.assert_array_equal(values, [1, 2, np.nan, 4, 5])
    assert "“about 3”" in notes


@pytest.mark.parametrize(
    "cells",
    [["0", "1", "2"] * 30 + ["3+"] * 2, ["$1", "€2"], ["12345678901234567891", "1"], ["TRUE"] * 2],
)
def test_columns_that_numbers_would_misstate_stay_text(cells):
    assert column(cells)[0].tolist() == cells


def test_a_type_can_be_set():
    assert column(["007", "1.50"], types={"v": "text"})[0].tolist() == ["007", "1.50"]
    values, _ = column(["1", "few", "many"], types={"v": "number"})
    np.testing.assert_array_equal(values, [1, np.nan, np.nan])
    for kind in ("number", "date"):
        with pytest.raises(ValueError, match=f"holds no {kind}s"):
            column(["few", "many"], types={"v": kind})


def test_a_likely_code_is_pointed_out_and_removed_only_when_named():
    cells = ["1,5", "-200", "2,5", "-200,0", "3"]
    values, notes = column(cells)
    assert values.count() == 5
    assert "-200 lies far" in notes
    values, notes = column(cells, missing=["-200"])
    np.testing.assert_array_equal(values, [1.5, np.nan, 2.5, np.nan, 3])
    assert "matched 2 cells" in notes
    assert "lies far" not in column(["-200", "-150", "-200", "0", "100", "180"])[1]


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-01-31", "2024-02-01"],
        ["2024/1/31", "2024/2/1"],
        ["31/01/2024", "01/02/2024"],
        ["1/31/24", "2/1/24"],
        ["31.01.2024", "1.2.2024"],
        ["31-Jan-24", "1 February 2024"],
        ["Jan 31, 2024", "Feb 2024"],
    ],
)
def test_dates_as_people_write_them(cells):
    values, _ = column([*cells, "NA"])
    assert values.tolist() == [pd.Timestamp(2024, 1, 31), pd.Timestamp(2024, 2, 1), pd.NaT]


def test_times_of_day():
    values, _ = column(["1/31/2024 12:05 AM", "1/31/2024 1:02:03.5 pm"])
    assert values.tolist() == [pd.Timestamp(f"2024-01-31 {t}") for t in ("00:05", "13:02:03.5")]
    values, notes = column(["2024-01-31T10:00Z", "2024-01-31T10:00-03:30"])
    assert values.tolist() == [pd.Timestamp(f"2024-01-31 {t}") for t in ("10:00", "13:30")]
    assert "UTC" in notes


def test_dates_of_unknown_order_stay_text_until_it_is_set():
    cells = ["01/02/2024", "03/04/2024"]
    values, notes = column(cells)
    assert values.tolist() == cells
    assert "Date order" in notes
    assert column(cells, day_first=True)[0][0] == pd.Timestamp(2024, 2, 1)
    assert column(cells, day_first=False)[0][0] == pd.Timestamp(2024, 1, 2)


@pytest.mark.parametrize("cell", ["45292", "20240101", "2024"])
def test_numbers_become_dates_on_request(cell):
    assert column([cell, cell], types={"v": "date"})[0][0] == pd.Timestamp(2024, 1, 1)


def test_na_and_none_survive_as_labels_unless_named():
    cells = ["NA", "None", "EU", "?", ""]
    assert column(cells)[0].fillna("missing").tolist() == ["NA", "None", "EU", "missing", "missing"]
    assert column(cells, missing=["NA"])[0].count() == 2


def test_labels_take_their_commonest_spelling():
    values, notes = column(["new  york", "New York", "New York", "NEW YORK.", "Café", "Cafe\u0301"])
    assert values.tolist() == ["New York"] * 4 + ["Café"] * 2
    assert "“new york” became “New York”" in notes


@pytest.mark.parametrize(
    "cells",
    [["AA", "Aa", "aa"] * 5, ["Ok see you", "ok see you", "call me", "on my way", "what time"]],
)
def test_codes_and_free_text_keep_their_case(cells):
    assert column(cells)[0].tolist() == cells


def test_one_remark_on_many_columns_is_not_repeated():
    text = ",".join("abcdefgh") + "\n" + ("5%," * 8 + "\n") * 2
    assert len(read_table(text.encode()).notes) == 2
