"""Refusals, limits, and promises that hold for any input."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playground_core.io import read_table
from playground_core.validation.refusal import Refusal

pytestmark = pytest.mark.filterwarnings("error")

PIECES = [
    *',,,;;\t\t|  \n\n\n\r""#.-?%$(\x00\ufeff\u00a0é',
    *["1", "0", "2020", "1.5", "1,234", "1e999", "1e308", "-1e308", "-999", "NA", "inf", "a", "b"],
    *["All", "1 kg", "True", "007", "@relation t\n@attribute a real\n", "@data\n", "class", "c"],
    *["Total", "sep=", "---", "2024-01-31", "01/02/2024", "0000-00-00", " 10:30", "Jan 2024"],
]
OVERRIDES = st.fixed_dictionaries(
    {},
    optional={
        "separator": st.sampled_from(",; \t\\^]-"),
        "decimal": st.sampled_from(".,"),
        "encoding": st.sampled_from(["utf-16", "latin-1"]),
        "header_row": st.integers(0, 3),
        "footer_rows": st.integers(0, 2),
        "day_first": st.booleans(),
        "types": st.dictionaries(
            st.sampled_from(["a", "Column 1"]), st.sampled_from(["number", "text", "date"])
        ),
        "missing": st.lists(st.sampled_from(PIECES), max_size=2),
    },
)
SOUP = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)
ROWS = st.lists(st.lists(st.sampled_from(PIECES), min_size=1, max_size=3).map(",".join), max_size=8)


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (b"", "empty"),
        (b" \n\r\n", "empty"),
        (b",,\n,,\n", "empty"),
        (b"a,b\n", "no rows of data"),
        (b"Title\na,b,c\n", "no rows of data"),
        (b"<!DOCTYPE html>\n<p>Not found</p>\n", "web page"),
        (b"%PDF-1.7\n", "PDF"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "damaged, or locked"),
        (bytes(range(256)), "not a table"),
        ("x,y\n1,2\n".encode("utf-16-le"), "set Encoding"),
    ],
)
def test_what_is_not_a_table_is_refused_with_the_cause(raw, cause):
    with pytest.raises(ValueError, match=cause):
        read_table(raw)


def test_a_path_that_cannot_be_opened_is_named(tmp_path):
    with pytest.raises(ValueError, match=r"Cannot open “none\.csv”"):
        read_table(tmp_path / "none.csv")


@pytest.mark.parametrize(
    ("override", "control"),
    [
        ({"separator": ";;"}, "Separator"),
        ({"decimal": "x"}, "Decimal mark"),
        ({"encoding": "klingon"}, "Encoding"),
        ({"encoding": "ascii"}, "Encoding"),
        ({"header_row": -1}, "Header row"),
        ({"footer_rows": -1}, "Footer rows"),
        ({"footer_rows": 10**30}, "Footer rows"),
        ({"header_row": 10**30}, "Header row"),
        ({"sheet": "data"}, "Sheet"),
        ({"day_first": "yes"}, "Date order"),
        ({"types": {"x": "float"}}, "Type"),
        ({"types": {"z": "text"}}, "Type is set for “z”"),
        ({"missing": "-200"}, "Missing-value"),
    ],
)
def test_a_bad_override_names_its_control(override, control):
    with pytest.raises(ValueError, match=control):
        read_table("x,é\n1,2\n".encode(), **override)


def test_the_limits_are_exact():
    assert len(read_table(b"x\n" + b"1\n" * 500_000).frame) == 500_000
    assert read_table((b"1," * 999 + b"1\n") * 2).frame.shape == (2, 1000)
    with pytest.raises(ValueError, match="more rows than the limit of 500,000"):
        read_table(b"x\n" + b"1\n" * 500_001)
    with pytest.raises(ValueError, match="more columns than the limit of 1,000"):
        read_table((b"1," * 1000 + b"1\n") * 2)
    with pytest.raises(ValueError, match="limit of 50 MB"):
        read_table(bytes(50 * 2**20 + 1))


def test_a_small_file_cannot_claim_a_huge_table():
    with pytest.raises(ValueError, match="30,000,000 cells"):
        read_table((b"1," * 999 + b"1\n") * 300 + b"1\n" * 400_000)
    with pytest.raises(ValueError, match="1 MB a row"):
        read_table(b"1," * 2**20)


@pytest.mark.parametrize(
    ("row", "count", "limit"),
    [
        (b"1\n", 2_000_000, "more rows than the limit of 500,000"),
        (b"1\n\n\n", 400_000, "more lines than the limit of 1,001,000"),
        (b'"a\nb\nc"\n', 400_000, "more lines than the limit of 1,001,000"),
    ],
)
def test_too_many_lines_are_told_from_too_many_rows(row, count, limit):
    with pytest.raises(ValueError, match=limit):
        read_table(b"x\n" + row * count)


@settings(max_examples=400)
@given((SOUP | ROWS.map("\n".join)).map(str.encode) | st.binary(), st.just({}) | OVERRIDES)
def test_any_bytes_give_a_sound_table_or_our_own_refusal(raw, overrides):
    try:
        frame = read_table(raw, **overrides).frame
    except ValueError as error:
        # A library's ValueError is a subclass, or not a sentence.
        if type(error) is Refusal and str(error)[0].isupper() and str(error).endswith("."):
            return
        raise
    assert frame.size
    assert frame.columns.is_unique
    for name, values in frame.items():
        assert name
        assert name == name.strip()
        assert values.dtype in ("int64", "float64", "datetime64[us]", "str")
        assert values.dtype != float or not np.isinf(values).any()


@settings(max_examples=100)
@given(
    st.lists(
        st.tuples(
            st.floats(allow_nan=False, allow_infinity=False),
            st.integers(-(10**9), 10**9),
            st.text('xyé,;" ', max_size=8).map(lambda text: f"x{text}y"),
        ),
        max_size=12,
        unique_by=lambda row: "".join(row[2].split()),
    ),
    st.sampled_from([(",", "."), (";", ","), (";", "."), ("\t", ","), ("|", ".")]),
    st.sampled_from(["utf-8", "utf-16"]),
)
def test_what_pandas_writes_comes_back_exactly(rows, marks, encoding):
    frame = pd.DataFrame([*rows, (0.5, 1, "z")], columns=["size", "count", "remark"])
    text = frame.to_csv(index=False, sep=marks[0], decimal=marks[1])
    pd.testing.assert_frame_equal(read_table(text.encode(encoding)).frame, frame, check_exact=True)
