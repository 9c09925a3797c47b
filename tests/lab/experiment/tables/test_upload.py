"""What an upload gives the rest of the lab."""

import tracemalloc

import numpy as np
import pytest

from playground_core import Experiment
from playground_core.lab.catalogue.packing import pack
from playground_core.lab.experiment.dataset.roles import as_classes
from playground_core.lab.experiment.tables.table import Column
from playground_core.lab.experiment.tables.upload import Upload


def test_cells_as_written_line_up_with_the_table():
    raw = b"Stock\n\nid;size;sign\n00001;1.10;+\n00002;;-\n\n00003;-200;+\nTotal;1;\n"
    upload = Upload.read("stock.csv", raw, {"missing": ["-200"]})
    cells = upload.cells_as_written()
    assert list(cells) == list(upload.table.by_name)
    assert {name: list(column) for name, column in cells.items()} == {
        "id": ["00001", "00002", "00003"],
        "size": ["1.10", "", "-200"],
        "sign": ["+", "-", "+"],
    }
    assert cells["id"][np.array([2, 0])].tolist() == ["00003", "00001"]


def upload_of(cells):
    rows = "".join(f'"{cell}",{at % 2}\n' for at, cell in enumerate(cells))
    return Upload.read("t.csv", f"v,n\n{rows}".encode())


@pytest.mark.parametrize(
    "order",
    [
        ["low", "medium", "high"],
        ["Very Low", "Low", "High", "Very_High", "Unknown"],
        ["S", "M", "L", "XL"],
        ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"],
        ["Mon", "Tue", "Sat"],
        ["<5", "5-9", "10-14", "15+"],
        ["Under 18", "18 to 64", "over 64"],
        ["$5,000-$9,999", "$10k-$20k", "$100,000 or more"],
        ["(-10, -5]", "(-5, 0.5]", "(0.5, 20]"],
        ["none", "6-11 months", "1-2 years", "10+ years"],
        ["week 2", "week 10"],
        ["apple", "high", "low"],
    ],
)
def test_ordered_categories_stand_in_order_and_keep_their_rows(order):
    cells = sorted(order, reverse=True) * 2
    for column in upload_of([*cells, ""]).table["v"], Column.of("v", [*cells, None]):
        assert list(column.categories) == order
        assert column.cells().tolist() == [*cells, None]
        classes = as_classes(column)
        assert list(classes.categories) == sorted(order)
        assert classes.cells().tolist() == [*cells, None]


def test_a_unit_is_in_the_title_and_not_in_the_name():
    table = Upload.read("t.csv", b"engine,mass_kg\n1000 CC,5 kg\n1200 CC,6 kg\n").table
    assert [(column.name, column.title) for column in table] == [
        ("engine", "engine (CC)"),
        ("mass_kg", "mass_kg"),
    ]


def test_a_huge_file_is_refused_without_being_read(tmp_path):
    with open(path := tmp_path / "huge", "wb") as file:
        file.truncate(2**30)
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match="limit of 50 MB"):
            Experiment("classify", {"data": "upload"}, file=path)
        with pytest.raises(ValueError, match="at most 72 MB"):
            Experiment.load(path)
        assert tracemalloc.get_traced_memory()[1] < 2**28
    finally:
        tracemalloc.stop()


def test_too_many_drawn_rows_are_named():
    points = pack([["x"], [[1] * 2001], []])
    with pytest.raises(ValueError, match="at most 2,000 drawn or typed rows"):
        Experiment("regress", {"data": "draw", "data.points": points})


def test_too_many_numbered_classes_are_named():
    with pytest.raises(ValueError, match="21 classes, and the limit is 20"):
        as_classes(Column("digit", np.arange(63.0) % 21))
