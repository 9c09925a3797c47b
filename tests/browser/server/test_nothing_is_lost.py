"""Back, a reload, a dropped connection and an ended visit."""

import json
from urllib.parse import urlsplit

import numpy as np
from playwright.sync_api import expect

from benchmarks.support.serving import STREAMLIT, serve
from playground_core.lab.experiment.recipe.settings import POINTS
from tests import tables
from tests.browser.user import MAIN, Network, User


def with_birds(user):
    return user.plot_best_two("birds.csv", tables.birds()).sees("Heron", f"{MAIN} .legend").settle()


def test_one_gesture_is_one_entry_and_back_retraces_them(visit):
    user = visit("/")
    start, first = user.entries, user.page.url
    for _ in range(4):
        user.page.get_by_role("slider", name="Neighbours k").press("ArrowRight")
        user.settle()
    ninth = user.page.url
    user.go_to("Regress").pick("Share")
    user.page.get_by_role("button", name="Pin to compare").dblclick()
    assert user.arrive("Compare").query["m2"] == "none"
    assert user.entries == start + 4
    assert user.back().arrive("Regress").back().back().arrive("Classify").page.url == ninth
    expect(user.page.get_by_role("textbox", name="Neighbours k")).to_have_value("9")
    assert user.back().page.url == first
    user.page.go_forward()
    expect(user.page.get_by_role("textbox", name="Neighbours k")).to_have_value("9")
    assert user.settle().entries == start + 4


def test_an_upload_survives_a_reload_and_back_in_its_own_tab_only(visit):
    user = with_birds(visit("/classify?model=tree")).drag((15, 1000), (45, 250))
    picture, link = user.picture, user.page.url
    assert user.reload().picture == picture
    user.plot_best_two("other.csv", tables.birds(names=("Crow", "Jay", "Rook"))).sees("Crow", MAIN)
    user.settle().reload().back().arrive("Data").sees("other.csv", ".pg-set-up")
    assert user.back().arrive("Classify").picture == picture
    user.page = user.page.context.new_page()
    user.open(link).sees("Upload it to go on")
    expect(user.page.locator(MAIN)).to_have_count(0)


def test_a_table_too_large_for_a_link_survives_a_reload_and_back(visit):
    points = np.random.default_rng(0).random((500, 2))
    rows = "".join(f"{x:.15f}\t{y:.15f}\n" for x, y in points)
    user = visit("/data?task=regress&data=draw")
    user.page.evaluate("(rows) => navigator.clipboard.writeText(rows)", rows)
    user.page.get_by_role("textbox", name="x, row 1", exact=True).press("Control+v")
    user.sees("Too large for a link").press("Open in Regress").arrive("Regress")
    assert len(user.page.url) <= 8000
    assert user.reload().n_points == 500
    assert user.pick("Draw").click(0.5, 0.5).reload().n_points == 501
    assert user.back().n_points == 500


def test_the_link_and_the_saved_file_hold_a_question_just_typed(visit):
    user = visit("/classify").pick("Share").unfold("For a class")
    user.page.get_by_role("textbox", name="Question").fill("First?")
    user.page.get_by_role("button", name="Copy link").click()
    assert "First%3F" in user.sees("Copied").page.evaluate("navigator.clipboard.readText()")
    user.page.get_by_role("textbox", name="Question").fill("Second?")
    assert json.loads(user.download("Save experiment"))["settings"]["question"] == "Second?"


def test_a_change_made_offline_arrives_when_the_connection_is_back(browser, server):
    network = Network()
    user = User(browser, server, network=network).open("/classify")
    before = user.picture
    network.cut()
    user.sees("The connection is down")
    # Streamlit opens its own dialog after a few failed tries.
    while network.tries < 8:
        user.page.wait_for_timeout(100)
    expect(user.page.get_by_role("dialog")).to_have_count(0)
    user.page.get_by_role("slider", name="Neighbours k").click(trial=True)
    user.page.get_by_role("slider", name="Neighbours k").press("End")
    network.is_down = False
    expect(user.page.locator(".pg-connection")).to_be_empty()
    assert user.settle().query["model.n_neighbors"] == "100"
    assert user.picture != before
    user.page.context.close()


def test_a_reload_keeps_undo_the_ticks_and_a_change_that_never_left(browser, server):
    network = Network()
    user = User(browser, server, network=network).open("/classify?panel=share")
    user.unfold("For a class").unfold("Hide until Reveal")
    user.page.get_by_role("checkbox", name="Scores", exact=True).check()
    slider = user.settle().page.get_by_role("slider", name="Neighbours k")
    slider.press("ArrowRight")
    user.page.wait_for_timeout(2100)  # After such a pause, the next key is a change of its own.
    slider.press("ArrowRight")
    user.settle()
    network.cut()
    user.sees("The connection is down")
    user.page.get_by_role("textbox", name="Neighbours k").fill("100")
    user.page.keyboard.press("Enter")
    network.is_down = False
    assert user.reload().query["model.n_neighbors"] == "100"
    assert [user.press("Undo").query["model.n_neighbors"] for _ in range(3)] == ["7", "6", "5"]
    user.press("Copy link").sees("Copied")
    assert "hide=scores" in user.page.evaluate("navigator.clipboard.readText()")
    user.page.context.close()


def test_a_visit_carries_on_after_it_expires_and_after_a_restart(browser):
    command, network = (*STREAMLIT, "app.py", "--server.disconnectedSessionTTL=1"), Network()
    with serve(command) as server:
        user = User(browser, server, network=network).open("/regress?model=ridge&model.alpha=3")
        with_birds(user.go_to("Classify")).pick("Share")
        picture, first = user.picture, user.visit
        network.cut()
        user.page.wait_for_timeout(3000)
        network.is_down = False
        assert user.resumed(first).picture == picture
        second, count = user.visit, user.pick("Draw").n_points
        image = user.picture[0]
    # While no server is running, a point is drawn on the upload, in another class than the first.
    network.cut()
    user.sees("The connection is down").page.get_by_role("radio", name="Wren").check()
    user.page.mouse.click(*user.pixel(30, 600))
    with serve(command, port=urlsplit(server.url).port) as server:
        network.is_down = False
        assert user.resumed(second).n_points == count + 1
        # The link names an uploaded class by the first row that has it, and row 3 is a Wren.
        assert POINTS.parse(user.query["data.points"]).rows[0][-1] == "@row3"
        assert (user.press("Undo").n_points, user.picture[0]) == (count, image)
        assert json.loads(user.download("Save experiment"))["settings"]["data"] == "upload"
        user.plot_best_two("other.csv", tables.birds(names=("Crow", "Jay", "Rook"))).sees(
            "Crow", MAIN
        )
        # Regress switches to the upload. Its α comes back with the data that it was chosen for.
        assert user.settle().go_to("Regress").query["model"] == "ridge"
        assert user.unfold("Generated data").pick("Line").query["model.alpha"] == "3"
        assert "Traceback" not in server.log.read_text()
    user.page.context.close()
