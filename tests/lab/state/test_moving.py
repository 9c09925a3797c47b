"""Dragging a row, and a tree's split, on the plot."""

import pytest

from playground_core.lab.catalogue.packing import pack, unpack
from tests import tables
from tests.lab.app import App, with_table


def move(app, row, x, y, **stamps):
    return app.send(
        {"action": "move-point", "row": row, "at": [x, y], "pixel": [0.01] * 2} | stamps
    )


def test_the_model_follows_a_typed_row_and_one_undo_puts_it_back():
    app = with_table("regress", "x\ty\n1\t1\n2\t2\n3\t3\n").point("probe", 3, 3)
    for live, y in (True, 4), (True, 5), (False, 7.001):
        move(app, 2, 3, y, gesture=99, live=live)
    assert App(app.link).fit.model.coef_ == pytest.approx([3])
    assert move(app, 2, 4, 7).query["probe"] == "4"
    assert app.press("Undo", 2).fit.model.coef_ == pytest.approx([1])


def test_a_move_is_pointed_out_and_put_back_once_even_in_a_class_link():
    app = with_table("regress", "x\ty\n1\t1\n2\t2\n3\t3\n").set("show", ["data.points"])
    move(app, 0, 1, 0)
    move(app, 2, 3, 4, gesture=99, live=True)
    assert not any(field["kind"] == "status" for field in app.fields)
    move(app, 2, 3, 7, gesture=99)
    assert "You moved row 3." in [field["label"] for field in app.fields]
    assert app.charts["main"]["data"][-2]["y"] == [3, 7]
    assert app.press("Put it back", 2).dataset.y.tolist() == [0, 2, 3]
    assert move(app, 2, 3, 7).set("panel", "errors").state.move is None


def test_only_the_new_place_of_a_files_row_enters_the_link():
    app = App().plot("birds.csv", tables.birds())
    tested, (x, y) = app.dataset.test.tolist(), app.dataset.features
    move(move(app, 3, 1, 2), 3, 5, 6)
    assert unpack(app.query["data.points"]) == [[], [], [], [[3, x.name, 5], [3, y.name, 6]]]
    assert app.dataset.values[3].tolist() == [5, 6]
    assert app.dataset.test.tolist() == tested
    assert "1 row moved by hand" in app.text
    assert app.press("Clear").dataset.values[3, 0] == x.values[3]


def test_moving_one_of_two_duplicate_rows_changes_no_test_row():
    app = App("/classify?data=iris")
    tested = app.dataset.test.tolist()
    assert move(app, 142, 3, 1).dataset.test.tolist() == tested


def test_moves_are_dropped_when_the_rows_change():
    app = move(App("/classify?data.n_samples=20").point("draw", 0, 0), 4, 1, 1)
    move(app, 20, 2, 0.5).set("data.random_state", "1")
    assert "your moves were dropped" in app.alerts
    assert app.dataset.values[20].tolist() == [2, 0.5]
    assert app.press("Undo").dataset.values[4].tolist() == [1, 1]


def test_moves_in_a_link_that_match_no_cell_are_ignored_or_refused():
    plain = App("/classify?data=iris").dataset
    name = plain.features[0].name
    moves = [[999, name, 1], [0, "nowhere", 1], [0, name, "text"], [0, "species", "cat"]]
    app = App(f"/classify?data=iris&data.points={pack([[], [], [], moves])}")
    assert (app.dataset.values == plain.values).all()
    for bad in [[0, name]], [[-1, name, 1]], [[0, name, [1]]], 7:
        assert (
            "data.points must be" in App(f"/classify?data.points={pack([[], [], [], bad])}").alerts
        )


def test_a_split_of_ones_own_is_dragged_and_scored_beside_the_best():
    table = "x\tclass\n1\ta\n2\ta\n3\tb\n4\tb\n"
    app = with_table("classify", table, model="tree", panel="split").set("view.feature", "0")
    scores = App(app.drag([1.404, 0.5]).link).scores
    assert app.query["view.cut"] == "1.4"
    assert (scores["Your Gini gain"], scores["The tree's choice"]) == ("0.1667", "0.5")
    assert "must be a number, not “two”" in app.set("view.cut", "two").text


def test_the_categories_that_go_left_can_be_chosen():
    app = App("/classify?data=weather&model=tree&panel=split")
    names = {name: at for at, name in app.field("view.feature")["options"]}
    app.set("view.feature", names["outlook"]).set("view.left", ["sunny"])
    # 90/196 − 5/14 × 12/25 − 9/14 × 28/81
    assert App(app.link).scores["Your Gini gain"] == "0.06553"
    assert "so it is not a split" in app.set("view.left", []).text
