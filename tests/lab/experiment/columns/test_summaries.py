import numpy as np
import pytest

from playground_core.lab.experiment.columns.summaries import histogram, profiles, repeated_rows
from playground_core.lab.experiment.tables.table import Column, Table


def test_whole_numbers_fall_evenly_into_the_bins():
    assert histogram(Column.of("age", [*range(30), None])).tolist() == [2] * 15
    assert histogram(Column.of("rooms", [1, 3, 3])).tolist() == [1, 0, 2]
    assert histogram(Column.of("size", [0.5, 0.5, 2.5])).tolist() == [2, *[0] * 18, 1]


def test_repeated_rows_are_counted():
    columns = {"size": [1.5, 1.5, None, None, 2], "kind": list("aabbb")}
    assert repeated_rows(Table.of(columns)) == 2
    assert repeated_rows(Table.of({"id": [1, 2, 3, 4, 5], **columns})) == 0


def test_a_profile_sets_each_cluster_against_all_rows():
    labels, clusters = np.array([0, 0, 1, 1, 1]), np.arange(2)
    (age,) = profiles(Column.of("age", [28, 28, 56, 56, None]), labels, clusters)
    assert (age.overall, age.means.tolist(), age.departures.tolist()) == (42, [28, 56], [-1, 1])
    (sex,) = profiles(Column.of("sex", list("fmfff")), labels, clusters)
    assert (sex.category, sex.overall) == ("f", 0.8)
    assert sex.means == pytest.approx([0.5, 1])
