import datetime
import io
import struct
import zipfile

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground_core.io import limits, read_table
from playground_core.refusal import Refusal

SHEET = "xl/worksheets/sheet1.xml"
SMALL = [["x", "y"], [1, 2], [3, 4]]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()


def edited(raw, name, change):
    saved = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(raw)) as old, zipfile.ZipFile(saved, "w", 8) as new:
        for member in old.namelist():
            new.writestr(member, change(old.read(member)) if member == name else old.read(member))
    return saved.getvalue()


def with_row(xml):
    end = b"</sheetData>"
    return edited(workbook(data=SMALL), SHEET, lambda sheet: sheet.replace(end, xml + end))


def test_cells_keep_their_values_under_a_title_and_off_the_corner():
    day = datetime.datetime(2024, 2, 1, 9, 30)
    rows = [[], [None, "Survey"], [], [None, "x", "when", "ok", "kind"]]
    rows += [[None, 1.234, day, True, "NA"], [None, 0.1 + 0.2, day.date(), False, 7]]
    rows += [[None, "#DIV/0!", None, True, "b"]]
    table = read_table(workbook(data=rows))
    expected = {
        "x": [1.234, 0.3, None],
        "when": pd.to_datetime([day, day.date(), None]).as_unit("us"),
        "ok": ["TRUE", "FALSE", "TRUE"],
        "kind": ["NA", "7", "b"],
    }
    pd.testing.assert_frame_equal(table.frame, pd.DataFrame(expected))
    assert table.settings["header_row"] == 4
    assert table.notes[0] == "Skipped row 2, above the table: “Survey”."


@pytest.mark.parametrize("decimal", [None, ","])
def test_a_decimal_mark_applies_only_to_numbers_stored_as_text(decimal):
    raw = workbook(data=[["x"], [1.234], ["2,5"], [7]])
    assert read_table(raw, decimal=decimal).frame["x"].tolist() == [1.234, 2.5, 7]


def test_the_first_sheet_with_a_table_is_read_unless_one_is_named():
    raw = workbook(blank=[], about=[["Read me"]], data=SMALL, more=[["z"], [9]])
    table = read_table(raw)
    assert (table.sheets, table.settings["sheet"]) == (("blank", "about", "data", "more"), "data")
    assert read_table(raw, sheet="more").frame.to_dict("list") == {"z": [9]}
    with pytest.raises(ValueError, match=r"no sheet “nope”.*“data”"):
        read_table(raw, sheet="nope")
    with pytest.raises(ValueError, match="“blank” is empty"):
        read_table(raw, sheet="blank")


@pytest.mark.parametrize(
    ("cell", "limit"), [(b"XFD1048576", "500,000"), (b"XFD9", "1,000"), (b"ZZ400000", "cells")]
)
def test_a_far_cell_is_refused_before_room_is_made_for_it(cell, limit):
    with pytest.raises(ValueError, match=limit):
        read_table(with_row(b'<row><c r="%s"><v>1</v></c></row>' % cell))


def test_a_claimed_range_and_far_formatting_do_no_harm():
    raw = with_row(b'<row r="1048576"><c r="XFD1048576" s="0"/></row>')
    raw = edited(raw, SHEET, lambda sheet: sheet.replace(b"A1:B3", b"A1:XFD1048576"))
    assert read_table(raw).frame.shape == (2, 2)


def test_the_unpacked_size_is_limited_whatever_the_archive_states(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", limits.MEGABYTE)
    raw = with_row(b" " * 2 * limits.MEGABYTE)
    with pytest.raises(ValueError, match="unpacks to more than the limit of 1 MB"):
        read_table(raw)
    size = zipfile.ZipFile(io.BytesIO(raw)).getinfo(SHEET).file_size
    with pytest.raises(ValueError, match="damaged"):
        read_table(raw.replace(struct.pack("<I", size), struct.pack("<I", 100)))


def test_a_shared_text_counts_once_for_each_use(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", limits.MEGABYTE)
    saved = io.BytesIO(with_row(b'<row><c t="s"><v>0</v></c></row>' * 100))
    with zipfile.ZipFile(saved, "a") as archive:
        archive.writestr("xl/sharedStrings.xml", f"<sst><si><t>{'a' * 30_000}</t></si></sst>")
    with pytest.raises(ValueError, match="unpacks to more"):
        read_table(saved.getvalue())


def test_other_archives_and_cut_workbooks_are_named():
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w") as archive:
        archive.writestr("data.csv", "x\n1\n")
    with pytest.raises(ValueError, match="zip archive"):
        read_table(saved.getvalue())
    with pytest.raises(ValueError, match="damaged"):
        read_table(workbook(data=SMALL)[:-200])


@pytest.mark.filterwarnings("error")
@given(
    st.sampled_from([SHEET, "xl/workbook.xml", "xl/_rels/workbook.xml.rels", "xl/styles.xml"]),
    st.integers(0, 900),
    st.binary(max_size=3),
)
def test_a_corrupt_workbook_is_read_or_refused(member, at, junk):
    raw = edited(workbook(data=SMALL), member, lambda xml: xml[:at] + junk + xml[at + 2 :])
    try:
        frame = read_table(raw).frame
    except ValueError as error:
        kind = type(error)
    else:
        kind = type(frame)
    assert kind in (Refusal, pd.DataFrame)
