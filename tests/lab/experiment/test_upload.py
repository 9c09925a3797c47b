"""What an upload gives the rest of the lab."""

import numpy as np

from playground_core.lab.experiment.upload import Upload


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
