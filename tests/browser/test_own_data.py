import csv
import io
from xml.etree import ElementTree

from playwright.sync_api import expect

from tests import tables
from tests.browser.user import MAIN


def test_a_semicolon_file_goes_from_upload_to_rules_predictions_and_a_script(visit):
    user = visit("/classify?model=tree").plot_best_two("birds.csv", tables.birds(";", ","))
    user.sees("Heron", f"{MAIN} .legend").settle().pick("Rules").sees("mass (g) >")
    user.pick("Share")
    text = user.share("Predictions as CSV").decode()
    rows = list(csv.DictReader(io.StringIO(text), delimiter=";"))
    assert [row["predicted species"] for row in rows[:6]] == ["Heron", "Swift", "Wren"] * 2
    assert b"DecisionTreeClassifier" in user.share("Python script")
    user.go_to("Data").pick("Table").sees("semicolon").sees("60 rows and 5 columns")


def test_a_refused_file_leaves_the_picture(visit):
    user = visit("/classify")
    before = user.picture
    user.upload("empty.csv", "\n").sees("empty.csv was not used")
    assert user.settle().picture == before


def test_drawing_undoing_and_erasing(visit):
    user = visit("/classify?model=svm").choose("Table", "Drawn or typed")
    window = user.window
    for x in range(1, 9):
        user.page.mouse.click(*user.pixel(x, 2))
    assert user.settle().n_points == 8
    drawn = user.pick("B").drag((2, 7), (10, 7)).sees("Training balanced accuracy").n_points
    assert drawn > 20
    assert user.window == window
    assert user.press("Undo").n_points == 8
    assert user.press("Redo").n_points == drawn
    assert user.pick("Erase").drag((0.5, 2), (4.2, 2)).n_points == drawn - 4


def test_a_typed_table_gives_the_worked_example(visit):
    user = visit("/data?data=draw")
    user.page.get_by_role("textbox", name="x₁, row 1", exact=True).click()
    rows = ["0,0,a", "0,1,a", "5,5,b", "5,6,b", *(f"{x},20,b" for x in range(10)), ",,"]
    for cell in ",".join(rows).split(","):
        user.page.keyboard.type(cell)
        user.page.keyboard.press("Tab")
    assert not user.settle().page.locator(".grid input:focus").count()
    expect(user.page.get_by_role("textbox", name="x₁, row 14")).to_have_value("9")
    user.press("Undo")
    expect(user.page.get_by_role("textbox", name="class, row 14")).to_have_value("")
    user.press("Open in Classify").arrive("Classify").type("Neighbours k", "3").pick("Why")
    user.type("x₁", "0.5").type("x₂", "0.5").sees("0.7071").sees("6.364").sees("a wins")
    assert user.n_points == 13
    user.go_to("Data").page.evaluate("navigator.clipboard.writeText('u\\tv\\tkind\\n1\\t2\\tp')")
    user.page.get_by_role("textbox", name="x₁, row 1", exact=True).press("7")
    user.page.keyboard.press("Control+v")
    user.settle().page.keyboard.press("Tab")
    expect(user.settle().page.get_by_label("u, row 1", exact=True)).to_have_value("1")


def test_hostile_names_are_shown_as_typed(visit):
    user = visit("/classify?model=tree").upload("names.csv", tables.hostile())
    for name in tables.HOSTILE_CLASSES:
        user.sees(name, f"{MAIN} .legend")
    user.settle()
    titles = [user.page.locator(f"{MAIN} .{axis}title").text_content() for axis in "xy"]
    assert titles == tables.HOSTILE_COLUMNS[:2]
    tree = user.page.locator(".pg-treedrawing svg")
    expect(tree).to_contain_text("<=50K")
    drawn = "".join(tree.text_content().split())
    assert all(
        "".join(name.split()) in drawn
        for name in [*tables.HOSTILE_CLASSES, *tables.HOSTILE_COLUMNS[:2]]
    )
    saved = ElementTree.fromstring(user.save("Tree: SVG"))
    assert "".join("".join(saved.itertext()).split()) == drawn
    user.pick("Rules").sees(tables.HOSTILE_COLUMNS[0], ".st-key-panel").click(2, 1)
    user.go_to("Data").sees(tables.HOSTILE_COLUMNS[2], ".pg-preview")
    assert user.page.evaluate("window.hacked") is None
