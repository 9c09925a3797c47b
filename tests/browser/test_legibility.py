"""Everything can be read and reached, on a laptop and on a phone."""

from itertools import pairwise
from pathlib import Path

import pytest
from playwright.sync_api import expect

from playground_core.lab.catalogue import ENTRIES
from tests.browser.user import MAIN

FAULTS = Path(__file__).with_name("legibility.js").read_text("utf-8")
PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}
sizes = pytest.mark.parametrize("size", [{}, PHONE], ids=["laptop", "phone"])


def first_views(user):
    """Opens each model in turn, ending on Classify."""
    for entry in sorted(ENTRIES, key=lambda entry: entry.task, reverse=True):
        data = "&data=counts" if entry.inputs.kind == "counts" else ""
        user.follow(f"/{entry.task}?model={entry.id}{data}")
        assert user.query["model"] == entry.id
        yield f"{entry.task}-{entry.id}"


def long_names():
    """16 classes, which a tree splits off one at a time."""
    names = "mean_annual_rainfall_at_the_nearest_station_mm,Height above the river's mouth (m)"
    rows = [
        f"{kind},{at},A rather long name of kind {kind}\n"
        for kind in range(16)
        for at in range(6 + 2 * kind)
    ]
    return f"{names},kind\n{''.join(rows)}"


@sizes
def test_no_text_is_small_cut_off_or_overlapped(visit, size):
    user = visit("/regress", **size)
    faults = {name: user.page.evaluate(FAULTS) for name in first_views(user)}

    user.follow("/classify?model=tree&model.max_depth=none").upload("long.csv", long_names())
    user.sees("16 leaves").settle()
    faults["long names"] = user.page.evaluate(FAULTS)
    user.sees("+ more", ".pg-treedrawing")
    assert user.page.locator(f"{MAIN} .nsewdrag").bounding_box()["height"] > 250
    faults["slice"] = user.follow("/classify?model=svm&data.noise_columns=9").page.evaluate(FAULTS)
    if size:
        faults["compare"] = user.follow("/compare?data=iris").page.evaluate(FAULTS)
    else:
        user.follow("/compare?m1=logistic&m2=knn&m3=tree&m4=gaussian-nb&data.n_samples=60")
        faults["compare"] = user.page.evaluate(FAULTS)
        expect(user.page.locator(".pg-table tbody tr").nth(3)).to_be_in_viewport()
    assert {name: found for name, found in faults.items() if found} == {}

    spoiled = """.pg-note { font-size: 9px !important }
        .heading { width: 4px; overflow: hidden }"""
    user.page.add_style_tag(content=spoiled)
    assert {fault[:7] for fault in user.page.evaluate(FAULTS)} >= {"9.0 px:", "cut off"}


def test_a_phone_tabs_in_the_order_seen_and_shows_a_refusal_where_you_are(visit):
    user, tops = visit("/classify", **PHONE), []
    focused = """() => {
        const node = document.activeElement;
        const page = document.querySelector("[data-testid=stMain]");
        const { top, right } = node.getBoundingClientRect();
        return { top: node.closest(".st-key-page") && top + page.scrollTop, right };
    }"""
    for _ in range(26):
        user.page.keyboard.press("Tab")
        place = user.page.evaluate(focused)
        assert place["right"] > 0
        tops += [place["top"]] if place["top"] else []
        if user.page.evaluate("document.activeElement.closest('.tabs') !== null"):
            break
    assert len(tops) > 10
    plot = user.page.locator(MAIN).evaluate("node => (node.focus(), (" + focused + ")().top)")
    assert tops[0] == plot
    assert all(later > earlier - 30 for earlier, later in pairwise(tops))

    user.type("Noise", "lots")
    expect(user.page.locator(".pg-echo")).to_be_in_viewport()
    user.sees("lots", ".pg-echo").page.locator(".pg-echo").click()
    expect(user.page.get_by_role("alert")).to_be_in_viewport()
    expect(user.page.locator(".pg-echo")).to_be_hidden()


def test_a_zoomed_laptop_keeps_the_panel_in_view_and_a_tree_pans_and_zooms(visit):
    link = "/classify?model=tree&model.max_depth=none&data.noise=0.5"
    user = visit(link, viewport={"width": 1093, "height": 614})
    plot, panel = (user.page.locator(part).bounding_box() for part in (MAIN, ".st-key-panel"))
    assert panel["y"] < plot["y"] < plot["y"] + plot["height"] <= 614

    nodes = user.page.get_by_role("combobox", name="Node")
    for _ in range(3):
        folded = user.page.locator("g.node", has_text="+ more").all()
        max(folded, key=lambda node: len(node.get_attribute("data-place"))).click()
        user.settle()
    options = nodes.locator("option").count()
    nodes.press("Home")
    user.settle()
    assert nodes.locator("option").count() < options
    expect(nodes).to_be_focused()

    pane = user.press("Full width").page.locator(".pg-treedrawing .pane")
    assert pane.bounding_box()["width"] > 1.5 * panel["width"]
    root = user.page.locator("#node-0")
    for part in root, user.page.locator("#node-1"), user.page.locator(f"{MAIN} .nsewdrag"):
        expect(part).to_be_in_viewport()
    user.press("Every node")
    before = root.bounding_box()
    user.page.mouse.move(before["x"] + 9, before["y"] + 9)
    user.page.mouse.down()
    user.page.mouse.move(before["x"] - 91, before["y"] + 9, steps=4)
    user.page.mouse.up()
    assert root.bounding_box()["x"] == pytest.approx(before["x"] - 100, abs=3)
    user.press("Zoom in")
    assert root.bounding_box()["width"] > 1.2 * before["width"]
    user.press("Fit")
    assert pane.evaluate("pane => pane.scrollWidth <= pane.clientWidth + 2")
    assert user.save("Tree: SVG").count(b"<g ") == user.page.locator("g.node").count()


def test_the_penguin_tree_is_whole_beside_the_plot_and_works_by_keyboard(visit):
    user = visit("/classify?model=tree&data=penguins")
    nodes = user.page.locator("g.node")
    expect(nodes).to_have_count(13)
    for node in nodes.all():
        expect(node).to_be_in_viewport(ratio=0.99)
    user.page.get_by_role("button", name="Full width").focus()
    for key in "Tab", "ArrowDown", "ArrowRight", "Enter":
        user.page.keyboard.press(key)
    user.settle().sees("91 rows: 2 Adelie", ".st-key-panel")
    expect(user.page.locator("#node-2")).to_be_focused()

    user.pick("Play").page.get_by_label("Frame", exact=True).fill("1")
    expect(nodes).to_have_count(3)
    first_branch = user.page.locator("#node-1 > rect")
    before = [first_branch.get_attribute(name) for name in "xy"]
    user.page.get_by_label("Frame", exact=True).fill("5")
    expect(nodes).to_have_count(11)
    assert [first_branch.get_attribute(name) for name in "xy"] == before
