"""Keys that pack two indices into one number stay right where an index has only 32 bits."""

import numpy as np

from playground_core.cluster.fast.density import _paint_chords
from playground_core.trees.criteria import SquaredError
from playground_core.trees.fast.thresholds import Level, scan
from playground_core.trees.missing_values import Parts


def test_a_scan_sorts_rows_by_node_and_then_by_rank():
    rng, rows = np.random.default_rng(0), np.arange(6000, dtype=np.int32)
    node, ranks = rows % 2000, rng.permutation(rows)
    level = Level(rows, node, np.ones((2, len(rows))), np.bincount(node))
    order = scan(level, ranks[None].copy(), SquaredError(), 1).order[0]
    np.testing.assert_array_equal(order, np.lexsort((ranks, node)))


def test_the_parts_of_a_row_are_merged():
    far = np.array([70_000, 70_000], np.int32)
    merged = Parts(far, far, np.array([0.25, 0.5])).merged()
    assert np.ravel(merged).tolist() == [70_000, 70_000, 0.75]


def test_a_chord_is_painted_on_its_own_line():
    grid, one = np.empty((2, 3), np.int32), np.ones(1, np.int32)
    _paint_chords(grid, np.arange(3.0), one, np.ones(1), np.full(1, 0.5), 4 * one)
    assert grid.tolist() == [[-1, -1, -1], [-1, 4, -1]]
