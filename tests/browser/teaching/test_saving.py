"""The panel's menu enlarges, saves and prints what is on the screen."""

import csv
import io
import re
import shutil
import subprocess
from xml.etree import ElementTree

from PIL import Image, ImageSequence
from playwright.sync_api import expect

from tests.browser.user import MAIN

CLASSES = ["=1+1", "$5 to $9", "<b>R&D a\\"]
COLUMNS = ["a_b 50% é", "[重さ] ~^#{}"]
SMALL_TREE = "/classify?model=tree&model.max_depth=2&data.n_samples=40"


def awkward_table():
    rows = [f"{-1500 - row // 2 - row % 3},{row % 5},{CLASSES[row // 8]}\n" for row in range(24)]
    return f"{','.join(COLUMNS)},kind\n{''.join(rows)}"


def rows_of(saved):
    return list(csv.reader(io.StringIO(saved.decode("utf-8-sig"))))


def words_of(svg):
    return " ".join(ElementTree.fromstring(svg).itertext())


def test_users_text_stays_text_in_every_kind_of_file(visit, tmp_path):
    user = visit("/classify?model=gaussian-nb&panel=confusion")
    user.upload("names.csv", awkward_table()).sees("on the 24 training rows").settle()
    matrix = rows_of(user.save("Confusion matrix"))
    assert matrix[0][1:] == ["$5 to $9", "<b>R&D a\\", "'=1+1"]
    assert sum(int(count) for row in matrix[1:] for count in row[1:]) == 24
    assert all(name in words_of(user.save("Plot: SVG")) for name in [*CLASSES, *COLUMNS])

    user.pick("Why").click(-1510, 2)
    plain, latex = (user.save(f"Calculation: {kind}").decode() for kind in ("Text", "LaTeX"))
    assert all(name in plain for name in [*CLASSES, *COLUMNS])
    assert user.page.locator(".pg-sum").last.inner_text() in plain
    for escaped in r"\$5 to \$9", r"R\&D a\textbackslash{}", r"a\_b 50\% é", r"\frac":
        assert escaped in latex
    if shutil.which("pdflatex"):
        (tmp_path / "saved.tex").write_text(latex, "utf-8")
        subprocess.run(["pdflatex", "-halt-on-error", "saved.tex"], cwd=tmp_path, check=True)

    table = rows_of(user.go_to("Data").pick("Table").save("The rows shown: CSV"))
    assert table[1][-3:] == ["-1500", "0", "'=1+1"]


def test_a_saved_table_has_its_folded_rows_or_is_named_as_a_part(visit):
    user = visit("/regress?data=tips&data.extra=size,day&prep.degree=2&model=ridge&panel=equation")
    folded = user.page.locator(".pg-rest").first.locator("tbody tr").count()
    saved = rows_of(user.save("The fitted equation: CSV"))
    assert len(saved) == 1 + 12 + folded > 13
    sizes = [abs(float(row[2])) for row in saved[1:-1]]
    assert (sizes, saved[-1][0]) == (sorted(sizes, reverse=True), "intercept")

    user.follow("/regress?data=tips&model=tree&model.max_depth=none&panel=rules")
    assert len(rows_of(user.save("Part of"))) == 101


def test_the_keyboard_enlarges_a_panel_and_print_fits_one_page(visit):
    user = visit(f"{SMALL_TREE}&panel=threshold", color_scheme="dark")
    opener = user.page.get_by_role("button", name="Enlarge, save or print")
    roc, keys = user.page.locator('[data-name="roc"] .nsewdrag'), user.page.keyboard
    small = roc.bounding_box()["width"]
    opener.press("Enter")
    keys.press("ArrowDown")
    expect(user.page.get_by_role("menuitem", name="Print")).to_be_focused()
    keys.press("ArrowUp")
    keys.press("Enter")
    expect(user.page.locator(MAIN)).to_be_hidden()
    user.page.wait_for_function("roc => roc.getBBox().width > 400", arg=roc.element_handle())
    assert small < 200
    for key in "Enter", "Escape":  # This closes only the menu.
        keys.press(key)
    expect(opener).to_be_focused()
    expect(user.page.locator(MAIN)).to_be_hidden()
    keys.press("Escape")
    expect(user.page.locator(MAIN)).to_be_visible()

    user.settle().page.evaluate(
        """addEventListener("beforeprint", () => {
            const sheet = document.querySelector(".pg-sheet");
            window.printed = [sheet.textContent, getComputedStyle(sheet).color];
        })"""
    )
    for paper in "A4", "Letter":
        assert len(re.findall(rb"/Type /Page\b", user.page.pdf(format=paper))) == 1
    words, ink = user.page.evaluate("printed")
    assert all(part in words for part in ("Test accuracy", "decision boundary", "ROC: area"))
    assert ink == "rgb(27, 34, 48)"

    search = user.page.get_by_role("search").get_by_role("combobox")
    search.fill("GIF")
    search.press("Enter")
    expect(user.page.get_by_role("menuitem", name="Animation: GIF")).to_be_visible()


def test_an_export_shows_the_frame_the_zoom_and_no_hidden_answer(visit):
    user = visit(f"{SMALL_TREE}&panel=play&view.zoom=0.1,0.2,0.1,0.2")
    fitted = user.save("Plot: SVG")
    assert "0.14" in words_of(fitted)
    user.page.get_by_label("Frame", exact=True).fill("0")
    caption, paused = user.settle().page.inner_text(".pg-player .caption"), user.save("Plot: SVG")
    assert caption in words_of(paused)
    regions = [re.search(rb"base64,[^\"]+", svg)[0] for svg in (fitted, paused)]
    assert regions[0] != regions[1]
    assert user.save("Tree: SVG").count(b"<g ") == 1

    user.follow(f"{SMALL_TREE}&hide=boundary")
    assert b"<image" not in user.save("Plot: SVG")
    user.page.get_by_role("button", name="Enlarge, save or print").click()
    expect(user.page.get_by_role("menuitem", name="Tree")).to_have_count(0)


def test_a_gif_is_made_once_and_stops_for_escape_or_back(visit):
    user, downloads = visit(SMALL_TREE).pick("Play"), []
    user.page.on("download", lambda download: downloads.append(download))
    dialog = user.type("Max depth", "unlimited").page.get_by_role("dialog", name="GIF")
    # The frames wait for the test, so that it can interrupt them.
    user.page.evaluate(
        """() => {
            const decode = Image.prototype.decode;
            window.gate = new Promise((open) => (window.openGate = open));
            Image.prototype.decode = function () { return gate.then(() => decode.call(this)); };
        }"""
    )
    user.use_menu("GIF")
    expect(dialog.get_by_role("progressbar")).to_be_visible()
    user.page.keyboard.press("Escape")
    expect(dialog).to_have_count(0)
    user.use_menu("GIF").back().page.evaluate("openGate()")
    user.sees("The animation changed", "dialog").press("Close")

    user.page.get_by_role("button", name="Enlarge, save or print").click()
    with user.page.expect_download() as started:
        user.page.get_by_role("menuitem", name="GIF").dblclick()
    expect(dialog).to_have_count(0)
    gif = Image.open(started.value.path())
    frames = {frame.convert("RGB").tobytes() for frame in ImageSequence.Iterator(gif)}
    assert user.settle().page.inner_text(".counter").endswith(f"/ {len(frames)}")
    assert (gif.size, len(downloads)) == ((1280, 720), 1)
    expect(user.page.get_by_role("alert")).to_have_count(0)
