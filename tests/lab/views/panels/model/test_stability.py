"""Resampling the rows changes a forest's predictions less than one tree's."""

import pytest

from playground_core.lab.catalogue.numerals import parse_number
from tests.lab.app import App, with_table


def changes(app):
    return [
        parse_number(app.scores[f"Spread of {name}"].removesuffix("%"))
        for name in ("one tree", "the forest")
    ]


@pytest.mark.parametrize(
    "link",
    [
        "/classify?data=moons",
        "/classify?data=circles",
        "/classify?data=penguins",
        "/regress?data=sine",
    ],
)
def test_a_forest_changes_less_than_one_tree(link):
    app = App(f"{link}&model=forest&panel=stability")
    tree, forest = changes(app)
    assert 0 < forest < 0.9 * tree
    pictures = app.markup
    assert app.press("Resample the data").markup != pictures
    assert changes(app) == [tree, forest]


def test_a_forest_of_identical_trees_is_no_steadier_than_one():
    same = "model.bootstrap=false&model.max_features=1&model.n_estimators=1"
    tree, forest = changes(App(f"/classify?model=forest&{same}&panel=stability"))
    assert tree == forest > 0


def test_a_resample_may_lose_a_class():
    rows = "x,y,kind\n1,1,a\n2,1,a\n3,2,a\n4,4,b"
    app = with_table("classify", rows, model="forest", threshold=0.7, panel="stability")
    assert min(changes(app)) > 0
