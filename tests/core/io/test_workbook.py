import datetime
import io
import struct
import zipfile

import openpyxl
import pandas as pd
import pytest
import xlwt
from hypothesis import given
from hypothesis import strategies as st

from playground_core.io import limits, read_table
from playground_core.validation.refusal import Refusal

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


def xls(rows, merged=()):
    book = xlwt.Workbook()
    sheet = book.add_sheet("data", cell_overwrite_ok=True)
    for top, bottom, column in merged:
        sheet.merge(top, bottom, column, column)
    for row, cells in enumerate(rows):
        for column, cell in enumerate(cells):
            if cell == "#DIV/0!":
                sheet.row(row).set_cell_error(column, cell)
            elif isinstance(cell, datetime.date):
                sheet.write(row, column, cell, xlwt.easyxf(num_format_str="yyyy-mm-dd"))
            elif cell is not None:
                sheet.write(row, column, cell)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def xlsx(rows, merged=()):
    book = openpyxl.load_workbook(io.BytesIO(workbook(data=rows)))
    for top, bottom, column in merged:
        book.active.merge_cells(None, top + 1, column + 1, bottom + 1, column + 1)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def ods(rows, merged=(), more=""):
    heights = {(top, column): bottom - top + 1 for top, bottom, column in merged}

    def written(cell, height):
        kinds = {
            type(None): "",
            str: 'office:value-type="string"',
            bool: f'office:value-type="boolean" office:boolean-value="{str(cell).lower()}"',
            datetime.date: f'office:value-type="date" office:date-value="{cell}"',
        }
        kind = kinds.get(type(cell), f'office:value-type="float" office:value="{cell}"')
        if cell == "#DIV/0!":
            kind += ' office:string-value="" calcext:value-type="error"'
        text = "" if cell is None else f"<text:p>{cell}</text:p>"
        span = f'table:number-rows-spanned="{height}"'
        return f"<table:table-cell {kind} {span}>{text}</table:table-cell>"

    body = "".join(
        "<table:table-row>"
        + "".join(written(cell, heights.get((row, at), 1)) for at, cell in enumerate(cells))
        + "</table:table-row>"
        for row, cells in enumerate(rows)
    )
    table = f'<table:table table:name="data">{body}{more}</table:table>'
    with zipfile.ZipFile(saved := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f"<office:spreadsheet>{table}</office:spreadsheet>")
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
    assert "1 error cell, read as missing (the first is #DIV/0! in row 7)" in table.notes[-1]


@pytest.mark.parametrize("save", [xlsx, xls, ods])
def test_each_format_gives_merged_labels_one_scale_and_a_note_of_errors(save):
    day = datetime.date(2024, 2, 1)
    rows = [[], [None, "site", "share", "x", "when", "ok"]]
    rows += [[None, "North", 0.1, 1.234, day, True], [None, None, "15%", "#DIV/0!", day, False]]
    rows += [[None, None, 0.07, 3, day, 1], [None, "South", "120%", 4, day, 0]]
    rows += [[None, None, None, 5, day, True]]
    table = read_table(save(rows, merged=[(2, 4, 1)]))
    expected = {
        "site": ["North", "North", "North", "South", None],
        "share": [10, 15, 7, 120, None],
        "x": [1.234, None, 3, 4, 5],
        "when": pd.to_datetime([day] * 5).as_unit("us"),
        "ok": ["TRUE", "FALSE", "TRUE", "FALSE", "TRUE"],
    }
    pd.testing.assert_frame_equal(table.frame, pd.DataFrame(expected), check_exact=True)
    assert (table.units, table.sheets, table.settings["header_row"]) == (
        {"share": "%"},
        ("data",),
        2,
    )
    assert "#DIV/0! in row 4" in " ".join(table.notes)


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [([10, "15%", 2], [10, 15, 2]), ([0.5, "0.7%"], [0.5, 0.7]), ([0.1, 0.2], [0.1, 0.2])],
)
def test_numbers_that_are_already_on_one_scale_stay(cells, numbers):
    assert read_table(xlsx([["v"], *zip(cells)])).frame["v"].tolist() == numbers


@pytest.mark.parametrize(
    ("rows", "skipped", "columns", "text", "limit"),
    [
        (1, 16_000, 1, "a", "far cell, in row 4 and column 16,001"),
        (10**9, 1, 1, "a", "far cell|more rows"),
        (400_000, 1, 900, "a", "5,500,000 cells"),
        (100_000, 1, 5, "a" * 1000, "shared text"),
        (1, 1, 1, '<text:s text:c="2000000000"/>', "shared text"),
    ],
)
def test_repeats_in_an_ods_sheet_are_counted_before_they_are_made(
    rows, skipped, columns, text, limit
):
    more = (
        f'<table:table-row table:number-rows-repeated="{rows}">'
        f'<table:table-cell table:number-columns-repeated="{skipped}"/>'
        f'<table:table-cell office:value-type="string" table:number-columns-repeated="{columns}">'
        f"<text:p>{text}</text:p></table:table-cell></table:table-row>"
    )
    with pytest.raises(ValueError, match=limit):
        read_table(ods(SMALL, more=more))


def test_a_far_cell_in_an_xls_sheet_is_named():
    with pytest.raises(ValueError, match="far cell, in row 60,001 and column 201"):
        read_table(xls([*SMALL, *[[]] * 59_997, [None] * 200 + [1]]))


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
    ("cell", "place"),
    [
        (b"XFD1048576", "row 1,048,576 and column 16,384"),
        (b"XFD9", "row 9 and column 16,384"),
        (b"ZZ400000", "row 400,000 and column 702"),
    ],
)
def test_a_far_cell_is_refused_before_room_is_made_for_it(cell, place):
    with pytest.raises(ValueError, match=f"far cell, in {place}. The limit is 5,500,000 cells"):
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
    with pytest.raises(ValueError, match="shared text"):
        read_table(saved.getvalue())


def test_other_archives_and_cut_workbooks_are_named():
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w") as archive:
        archive.writestr("[Content_Types].xml", "")
    with pytest.raises(ValueError, match="a document"):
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


def test_a_duration_over_a_day_is_not_a_date():
    old, new = xlwt.Workbook(), openpyxl.Workbook()
    sheet = old.add_sheet("data")
    sheet.write(0, 0, "time")
    new.active["A1"] = "time"
    for row, days in enumerate([0.25, 1.25, 2], start=1):
        sheet.write(row, 0, days, xlwt.easyxf(num_format_str="[h]:mm:ss"))
        new.active.cell(row + 1, 1, days).number_format = "[h]:mm:ss"
    for book in old, new:
        book.save(saved := io.BytesIO())
        times = read_table(saved.getvalue()).frame["time"].tolist()
        assert times == ["06:00:00", "30:00:00", "48:00:00"]
