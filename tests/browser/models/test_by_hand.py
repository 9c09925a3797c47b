"""Dragging a point, the user's own line and the initial weights, with a real pointer."""

import pytest


def test_a_point_a_line_and_a_start_are_each_one_gesture(visit):
    user = visit("/regress?data=anscombe&model=gradient-descent&panel=your-line")
    entries, window, picture = user.entries, user.window, user.picture
    user.drag((12, 10.84), (12, 5)).sees("1 row moved by hand").sees("You moved row")
    assert (user.entries, "view.zoom" in user.query) == (entries + 1, False)
    assert user.picture != picture
    assert (user.press("Undo").window, "data.points" in user.query) == (window, False)

    first, second = user.plot("plot.layout.meta.handles.places")
    user.drag(second, (second[0], first[1])).sees("Your training R²")
    intercept, *slope = map(float, user.query["weights"].split(",")[1::2])
    assert intercept + sum(slope) * second[0] == pytest.approx(first[1], abs=0.05)
    user.type("intercept", "3").type("x", "1/2").sees("y = 3 + 0.5 · x")
    assert user.back().query["weights"].startswith("intercept,3")

    user.pick("Contours").page.locator('[data-name="contours"][data-clickable] .nsewdrag').click(
        force=True
    )
    assert "model.start_weights" in user.settle().query

    user.drag((12, 10.84), (12.1, 10.84))  # An unsteady click.
    assert (user.query["probe"], "data.points" in user.query) == ("12", False)
