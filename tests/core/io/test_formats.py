"""Archives, JSON and Parquet give the table that the CSV gives, under the same limits."""

import gzip
import io
import json
import zipfile

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

from playground_core.io import limits, read_table
from playground_core.validation.refusal import Refusal

CSV = (
    "id,size,count,zip,day,kind\n#1,1.234,3,02130,2024-01-31,café\n"
    "#2,,4,00501,2024-02-01,elm\nSum,2.5,5,10001,2024-02-02,oak\n"
).encode()
FRAME = read_table(CSV).frame
RECORDS = FRAME.to_json(orient="records", date_format="iso")
LINES = FRAME.to_json(orient="records", date_format="iso", lines=True)


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(saved := io.BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return saved.getvalue()


def as_parquet(columns, **options):
    parquet.write_table(pa.table(columns), saved := io.BytesIO(), **options)
    return saved.getvalue()


def as_xlsx(frame):
    frame.to_excel(saved := io.BytesIO(), index=False)
    return saved.getvalue()


FORMS = {
    "gz": gzip.compress(CSV),
    "zip": zipped({"a.csv": CSV}),
    "zip from a Mac": zipped(
        {"d/": "", "d/a.csv": CSV, "__MACOSX/d/._a.csv": "\0", ".DS_Store": ""}
    ),
    "zip with notes": zipped({"README.txt": "Read me\n" * 99, "a.names": "x", "a.data": CSV}),
    "zipped workbook": zipped({"a.xlsx": as_xlsx(FRAME)}),
    "records": RECORDS.encode(),
    "indented records in UTF-16": json.dumps(json.loads(RECORDS), indent=2).encode("utf-16"),
    "wrapped records": f'{{"count": 3, "data": {RECORDS}}}'.encode(),
    "records copied with a fence": f"```json\n// all rows\n{RECORDS}\n```".encode(),
    "lines": LINES.encode(),
    "lines from Windows": LINES.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
    "lines in gz": gzip.compress(LINES.encode()),
    "parquet": FRAME.to_parquet(row_group_size=2),
    "parquet with an index": FRAME.set_axis([7, 2, 5]).to_parquet(),
    "narrow parquet": FRAME.astype({"size": "float32", "kind": "category"}).to_parquet(),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_table(form):
    assert FRAME["size"].sum() == 3.734
    pd.testing.assert_frame_equal(read_table(FORMS[form]).frame, FRAME, check_exact=True)


def test_an_archive_of_several_tables_offers_them_as_sheets():
    raw = zipped({"test.csv": "x\n1\n", "train.csv": CSV})
    found = read_table(raw)
    assert (found.sheets, found.settings["sheet"]) == (("test.csv", "train.csv"), "train.csv")
    assert "“train.csv”, of 2 tables" in found.notes[0]
    assert read_table(raw, sheet="test.csv").frame.to_dict("list") == {"x": [1]}
    with pytest.raises(Refusal, match=r"Choose “test\.csv” and “train\.csv”"):
        read_table(raw, sheet="other")


@pytest.mark.parametrize("write", [as_parquet, lambda c: pd.DataFrame(c).to_json(orient="records")])
def test_no_record_is_taken_for_a_comment_a_total_or_units(write):
    columns = {"id": ["#1", "2", "3", "4", "Total"], "n": [1, 2, 3, 4, 10], "m": [1, 1, 1, 1, 4]}
    raw = write(columns)
    frame = read_table(raw.encode() if isinstance(raw, str) else raw).frame
    assert frame["n"].tolist() == columns["n"]


def test_records_may_differ_and_nested_values_are_pointed_out():
    found = read_table(b'[{"a": 1, "b": [1, 2]}, {"c": true, "a": NaN}, {"a": "3"}]')
    assert found.frame.astype(object).fillna(0).to_dict("list") == {
        "a": [1, 0, 3],
        "b": ["[1, 2]", 0, 0],
        "c": [0, "TRUE", 0],
    }
    assert "“b” were kept as text" in found.notes[0]
    found = read_table(as_parquet({"a": [1.5], "b": [[1, 2]], "c": [b"\xff"]}))
    assert list(found.frame) == ["a"]
    assert "Left out “b” and “c”" in found.notes[0]


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (FRAME[["size", "count"]].to_json().encode(), 'orient="records"'),
        (b'{"a": [1, 2], "b": [3, 4]}', "not a list of records"),
        (b"[[1, 2], [3, 4]]", "not a list of records"),
        (b"[1, 2, 3]", "not a list of records"),
        (b"[]", "empty"),
        (b'{"a": 1}\n{"a": 2}\n{"a": \n', "damaged on line 3"),
        (b"[" * 100_000, "nested too deeply"),
        (b'[{"a": "\\ud800"}]', "damaged"),
        (FORMS["gz"][:-12], "archive is damaged"),
        (FORMS["zip"][:-30], "archive is damaged"),
        (FORMS["parquet"][:-30], "Parquet file is damaged"),
        (zipped({"a.png": "", "b.pdf": ""}), "holds no table, only “a.png” and “b.pdf”"),
        (zipped({"a.csv": CSV}, zipfile.ZIP_BZIP2), "Deflate"),
        (zipped({"a.zip": FORMS["zip"]}), "inside another"),
        (gzip.compress(FORMS["gz"]), "an archive other than"),
        (b"$FL2@(#) SPSS DATA FILE\x02\x00\x00\x00", "In SPSS, choose File > Export"),
        (b"<stata_dta><header><release>118", "In Stata, run: export delimited"),
        (b"r\x02\x01\x00\x05\x00", "In Stata"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_cause(raw, cause):
    with pytest.raises(Refusal, match=cause):
        read_table(raw)


def test_what_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", limits.MEGABYTE)
    text = b"x\n" + b"12345\n" * 200_000
    shared = pa.DictionaryArray.from_arrays(pa.repeat(0, 400_000), ["x" * 900_000])
    for raw in (
        gzip.compress(text),
        zipped({"a.csv": text}),
        as_parquet({"x": pa.repeat(12345, 200_000)}),
        as_parquet({"x": shared}, store_schema=False, write_statistics=False),
    ):
        assert len(raw) < 100_000
        with pytest.raises(Refusal, match="unpacks to more than the limit of 1 MB"):
            read_table(raw)


def test_the_limits_on_rows_and_columns_hold_in_every_format():
    with pytest.raises(Refusal, match="more rows than the limit"):
        read_table(as_parquet({"x": pa.repeat(1, 500_001)}))
    with pytest.raises(Refusal, match="more columns than the limit"):
        read_table(json.dumps([{f"x{n}": 1} for n in range(1001)]).encode())


@pytest.mark.parametrize("cell", [b"x", b"x\n"])
def test_the_limit_on_a_row_is_exact(cell):
    def table(size):
        return b'n,text\n1,"' + (cell * 999 + b"y" * size)[: size - 2] + b'"\n2,b\n'

    assert len(read_table(table(limits.MEGABYTE)).frame) == 2
    with pytest.raises(Refusal, match="1 MB a row"):
        read_table(table(limits.MEGABYTE + 1))


@given(st.sampled_from(list(FORMS)), st.integers(0, 10**6), st.binary(min_size=1, max_size=3))
def test_a_damaged_file_gives_a_table_or_a_refusal(form, place, junk):
    raw, at = FORMS[form], place % len(FORMS[form])
    try:
        frame = read_table(raw[:at] + junk + raw[at + len(junk) :]).frame
    except Refusal:
        return
    assert frame.size


@pytest.mark.parametrize(
    ("encoding", "word"), [("cp932", "人口①、"), ("cp949", "서울똠"), ("cp1253", "Αθήνα")]
)
def test_text_in_another_encoding_points_to_the_control(encoding, word):
    raw = f"place,n\n{word},1\nb,2\n".encode(encoding)
    try:
        said = " ".join(read_table(raw).notes)
        assert word.encode(encoding).decode("cp1252") in said
    except Refusal as refusal:
        said = str(refusal)
    assert "set Encoding" in said
    assert "not a table" not in said
    assert read_table(raw, encoding=encoding).frame["place"][0] == word
