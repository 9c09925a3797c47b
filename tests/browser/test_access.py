"""The app works by keyboard, by touch and with a clicker, and axe-core finds no serious fault."""

import os

import pytest
from playwright.sync_api import expect

from benchmarks.support.serving import ROOT
from playground_core.lab.experiment.recipe.link import write_link
from playground_core.lab.lessons import all_lessons
from tests import tables
from tests.browser.teaching.test_lecture import key
from tests.browser.test_legibility import PHONE
from tests.browser.user import MAIN

AXE = ROOT / "node_modules/axe-core/axe.min.js"
SERIOUS = """async () => (await axe.run({ resultTypes: ["violations"] })).violations
    .filter(({ impact }) => ["serious", "critical"].includes(impact))
    .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 200)}`))"""
# Whether nothing covers the top, middle or bottom of an element.
IS_UNCOVERED = """node => {
    const { x, y, width, height } = node.getBoundingClientRect();
    return [0.05, 0.5, 0.95].every((share) =>
        node.contains(document.elementFromPoint(x + width / 2, y + share * height)));
}"""


IS_MOVING = """async (node) => {
    const before = node.getBoundingClientRect().y;
    for (let frame = 0; frame < 10; frame++) await new Promise(requestAnimationFrame);
    return node.getBoundingClientRect().y !== before;
}"""


def touch(user, *path):
    """Moves fingers along a path. Each of its stops has a pixel for every finger."""
    screen = user.page.context.new_cdp_session(user.page)
    kinds = ["touchStart", *["touchMove"] * (len(path) - 1), "touchEnd"]
    for kind, fingers in zip(kinds, [*path, []], strict=True):
        points = [{"x": x, "y": y, "id": at} for at, (x, y) in enumerate(fingers)]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    return user.settle()


def test_the_keyboard_zooms_and_never_loses_the_focus(visit):
    user = visit("/classify?data.n_samples=40")
    whole = left, right, _, _ = user.window
    user.page.locator(MAIN).focus()
    middle, width = (left + right) / 2, (right - left) / 1.5**2
    zoomed = key(user, "+", 2).window
    assert zoomed[:2] == pytest.approx([middle - width / 2, middle + width / 2], abs=0.01)
    moved = [zoomed[0] + width / 5, zoomed[1] + width / 5, *zoomed[2:]]
    assert key(user, "ArrowRight").window == pytest.approx(moved, abs=0.01)
    assert key(user, "0").window == pytest.approx(whole)

    user.follow("/classify?data=penguins&data.extra=bill_depth_mm").page.locator(MAIN).focus()
    whole = user.window
    assert user.plot("plot.tool") == "row"  # The whole model, whose zoom is the browser's alone.
    for way_back in "0-":
        assert key(user, "+").window != whole
        assert key(user, way_back).window == whole

    undo = (
        user.follow("/classify?data.n_samples=40")
        .type("Noise", "0.1")
        .page.get_by_role("button", name="Undo")
    )
    undo.focus()
    while undo.is_enabled():
        key(user, "Enter")
    redo = user.page.get_by_role("button", name="Redo")
    while redo.count():
        expect(redo).to_be_focused()
        key(user, "Enter")
    expect(undo).to_be_focused()

    user.go_to("Data").pick("Type or paste").press("Start a blank table")
    user.page.get_by_role("textbox", name="Name of column 2").fill("")
    key(user, "Enter")
    expect(user.page.get_by_role("textbox", name="Name of column 3")).to_have_count(0)
    expect(user.page.locator(".grid tr:nth-child(2) input:focus")).to_have_count(1)


def test_a_phone_pinches_to_zoom_and_keeps_the_plot_beside_a_moving_slider(visit):
    user = visit("/classify?data.n_samples=40", **PHONE)
    whole, (x, y) = user.window, user.pixel(0, 0.5)
    touch(user, *([(x - gap, y + gap - 30), (x + gap, y + gap - 30)] for gap in (30, 45, 60)))
    assert user.window[1] - user.window[0] == pytest.approx((whole[1] - whole[0]) / 2, rel=0.01)
    assert user.pixel(0, 0.5) == pytest.approx((x, y + 30), abs=2)
    assert "probe" not in user.query
    assert user.press("Reset zoom").window == pytest.approx(whole)

    slider, plot = (
        user.page.get_by_role("slider", name="Noise", exact=True),
        user.page.locator(MAIN),
    )
    for place in "center", "end":
        slider.evaluate("(node, block) => node.scrollIntoView({ block })", place)
        assert not plot.evaluate(IS_UNCOVERED)
        box, noise = slider.bounding_box(), user.query["data.noise"]
        stops = (100, 200, 300) if place == "center" else (300, 200, 100)
        touch(user, *([(x, box["y"] + box["height"] / 2)] for x in stops))
        assert user.query["data.noise"] != noise
        assert slider.bounding_box() == pytest.approx(box, abs=1)
        for part in plot, slider, user.page.locator(".pg-headline"):
            assert part.evaluate(IS_UNCOVERED)
        touch(user, [(200, 700)], [(200, 670)], [(200, 640)])
        expect(user.page.locator(".pinned")).to_have_count(0)
        while slider.evaluate(IS_MOVING):  # The page glides on after a swipe.
            pass


def test_divergence_leaves_the_plot_in_place_and_a_clicker_passes_a_long_animation(visit):
    user = visit("/regress?model=gradient-descent")
    top = user.page.locator(MAIN).bounding_box()["y"]
    user.type("Learning rate", "9").sees("diverged")
    assert user.page.locator(MAIN).bounding_box()["y"] == top
    expect(user.page.get_by_role("alert")).to_be_in_viewport(ratio=1)
    user.page.set_viewport_size({"width": 1366, "height": 640})
    user.type("Learning rate", "8").sees("diverged", ".pg-echo")
    expect(user.page.locator(".pg-echo")).to_be_in_viewport(ratio=1)

    lesson = all_lessons()["neural-network"]
    step = next(n for n in range(1, len(lesson.steps)) if lesson.recipe(n)["panel"] == "play")
    user.follow(f"{write_link(lesson.recipe(step))}&present=true")
    assert int(user.page.get_by_role("slider", name="Frame").get_attribute("max")) > 40
    user.page.keyboard.press("ArrowRight")
    user.sees("Pause", ".pg-player").sees(f"step {step} of")
    key(user, "PageDown").sees(f"step {step + 1} of")


def test_axe_finds_no_serious_violation_in_light_or_dark(visit):
    if not AXE.exists() and not os.environ.get("REQUIRE_BROWSER"):
        pytest.skip("axe-core is not installed: run `make check` first.")
    user, found = visit("/classify?model=tree&data.n_samples=40&panel=about"), {}
    user.page.evaluate(AXE.read_text("utf-8"))

    def check(name):
        for scheme in "dark", "light":
            user.page.emulate_media(color_scheme=scheme)
            expect(user.page.locator(".stApp")).to_have_css("color-scheme", scheme)
            found[name, scheme] = user.settle().page.evaluate(SERIOUS)

    user.page.get_by_role("search").get_by_role("combobox").fill("tree")
    expect(user.page.get_by_role("listbox", name="Results")).to_be_visible()
    check("Classify, with search results")
    user.page.keyboard.press("Escape")
    for page, tab in ("Regress", "Play"), ("Cluster", "Share"):
        user.go_to(page).pick(tab)
        check(page)
    for page in "Compare", "Lessons", "Data":
        user.go_to(page)
        check(page)
    user.upload("birds.csv", tables.birds()).sees("birds.csv", ".pg-set-up")
    user.page.get_by_role("button", name="Enlarge, save or print").click()
    check("Set up, with the panel's menu")
    user.page.get_by_role("button", name="Main menu").click()
    expect(user.page.get_by_test_id("stMainMenuPopover")).to_have_css("opacity", "1")
    check("Main menu")
    user.page.keyboard.press("Escape")
    assert {name: faults for name, faults in found.items() if faults} == {}

    user.page.add_style_tag(content=".pg-set-up * { color: #ddd !important }")
    assert user.page.evaluate(SERIOUS)[0].startswith("color-contrast")
