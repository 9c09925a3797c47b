import pytest
from playwright.sync_api import expect

from tests import tables
from tests.browser.user import MAIN, User


def test_the_main_job_on_a_cold_server(visit, cold_server):
    cold = cold_server()
    user = visit("/", cold)
    box = user.page.locator(MAIN).bounding_box()
    assert box["width"] >= 600
    assert 450 <= box["height"] <= 768 - box["y"]
    pictures = [user.sees("Test accuracy").picture]
    pictures.append(user.choose("Model", "Support vector machine").picture)
    pictures.append(user.type("γ", "50").picture)
    assert len({picture[0] for picture in pictures if picture[0]}) == 3
    assert (user.query["model"], user.query["model.gamma"]) == ("svm", "50")
    user.plot_best_two("birds.csv", tables.birds())
    for species in ("Heron", "Swift", "Wren"):
        user.sees(species, f"{MAIN} .legend")
    user.sees("2 rows were kept with missing values")


def test_a_link_opens_on_a_cold_server_with_the_navigation(visit, cold_server):
    cold = cold_server()
    user = visit("/regress?v=1&data=cubic&model=ridge&model.alpha=3", cold)
    assert (user.query["data"], user.query["model.alpha"]) == ("cubic", "3")
    user.go_to("Cluster").sees("Silhouette").go_to("Regress")
    assert user.query["model.alpha"] == "3"


def test_the_plot_redraws_during_a_drag_and_the_last_value_wins(visit):
    user = visit("/classify")
    before = user.picture
    box = user.page.get_by_role("slider", name="Neighbours k").bounding_box()
    middle = box["y"] + box["height"] / 2
    user.page.mouse.move(box["x"] + 17, middle)
    user.page.mouse.down()
    user.page.mouse.move(box["x"] + box["width"] / 2, middle, steps=10)
    assert user.settle().picture != before
    user.page.mouse.move(box["x"] + box["width"] + 30, middle, steps=15)
    user.page.mouse.up()
    assert user.settle().query["model.n_neighbors"] == "100"
    assert user.picture == visit("/classify?model.n_neighbors=100").picture


def test_a_plot_moved_in_place_is_the_one_that_a_new_visitor_sees(visit):
    marks = """[...plot.querySelectorAll(".scatterlayer .point")].map((point) =>
        [point.getAttribute("transform"), point.getAttribute("d"), point.style.fill].join())"""
    user = visit("/classify?model=svm").type("C", "100").type("Noise", "0.15").type("C", "0.2")
    other = visit(user.page.url)
    assert user.picture == other.picture
    assert sorted(user.plot(marks)) == sorted(other.plot(marks))


def test_a_slider_works_by_keyboard_and_says_its_value(visit):
    user = visit("/classify?model=tree&model.max_depth=19")
    slider = user.page.get_by_role("slider", name="Max depth")
    slider.press("ArrowRight")
    slider.press("ArrowRight")
    assert user.settle().query["model.max_depth"] == "none"
    expect(slider).to_be_focused()
    expect(slider).to_have_attribute("aria-valuetext", "unlimited")


def test_a_zoom_outlasts_a_change_and_the_plot_is_never_rebuilt(visit):
    user = visit("/classify")
    whole = user.window
    user.plot("plot.original = true")
    zoomed = user.drag((0, 2), (1.2, 1)).window
    assert zoomed[1] - zoomed[0] < 1.5
    assert user.choose("Model", "Decision tree").type("Noise", "0.2").window == zoomed
    assert user.plot("plot.original")
    assert user.press("Reset zoom").window == pytest.approx(whole)


def test_slow_work_shows_progress_keeps_the_plot_and_can_be_interrupted(visit):
    user = visit("/classify?model=mlp&data=spirals&data.n_samples=3000&data.n_classes=5")
    before = user.pick("Scores").picture
    user.page.get_by_role("radio", name="Learning curves").check()
    expect(user.page.get_by_role("progressbar")).to_be_visible()
    assert user.picture == before
    expect(user.page.locator('[data-name="curve"] .point').first).to_be_visible()
    expect(user.page.locator('[data-slot="panel"] table')).to_have_count(0)
    user.press("Stop").sees("You stopped this")
    expect(user.page.get_by_role("progressbar")).to_be_hidden()
    user.page.get_by_role("button", name="Continue").click()
    expect(user.page.get_by_role("progressbar")).to_be_visible()
    user.pick("How it works").sees("Where it fails")
    expect(user.page.get_by_role("progressbar")).to_be_hidden()


def test_the_code_plays_as_soon_as_its_animation_is_made(visit):
    user = visit("/cluster?model=kmeans&data=moons&data.n_samples=60&panel=code")
    user.press("Play").sees("Pause", ".pg-player")


def test_the_plain_chart_takes_over_if_the_script_does_not_load(browser, server):
    user = User(browser, server, blocked=r"component/.*plotly\.min\.js")
    user.page.goto(server.url + "/classify")
    stock = user.page.get_by_test_id("stPlotlyChart").first
    expect(stock.locator("image")).to_have_count(1)
    before = stock.locator("image").get_attribute("href")
    user.type("Neighbours k", "50")
    expect(stock.locator("image")).not_to_have_attribute("href", before)
    assert user.complaints == []
    user.page.context.close()


def test_a_phone_in_dark_mode_has_the_plot_first_and_nothing_off_the_side(visit):
    phone = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}
    user = visit("/classify", color_scheme="dark", **phone)
    box = user.page.locator(MAIN).bounding_box()
    assert box["y"] + box["height"] < 800
    assert user.page.get_by_test_id("stMain").evaluate("main => main.scrollWidth") <= 390
    assert user.plot("plot.layout.font.color") == "#e8ebf2"
    user.page.touchscreen.tap(*user.pixel(0, 1.8))
    user.sees("nearest rows")
