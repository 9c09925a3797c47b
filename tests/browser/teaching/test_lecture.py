"""Presenting, embedding and writing a lesson."""

from playwright.sync_api import expect

from playground_core.lab.experiment.recipe.link import write_link
from playground_core.lab.lessons import all_lessons
from tests.browser.user import MAIN

# The smallest ticks and the smallest other text in view, in pixels on the screen.
SMALLEST = """() => {
    const least = { ticks: Infinity, text: Infinity };
    const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
        const holder = walker.currentNode.parentElement;
        const isSeen = walker.currentNode.data.trim() && holder.checkVisibility();
        if (!isSeen || holder.closest("title, .katex *, #js-plotly-tester")) continue;
        const { a, b } = holder.getScreenCTM?.() ?? { a: 1, b: 0 };
        const size = parseFloat(getComputedStyle(holder).fontSize) * Math.hypot(a, b);
        const kind = holder.closest('[class$="tick"]') ? "ticks" : "text";
        least[kind] = Math.min(least[kind], size);
    }
    return least;
}"""


def key(user, name, times=1):
    for _ in range(times):
        user.page.keyboard.press(name)
    return user.settle()


def test_a_lesson_and_an_animation_are_presented_by_keyboard(visit):
    first_step = write_link(all_lessons()["xor"].recipe(1))
    user = visit(first_step, viewport={"width": 1920, "height": 1080})
    user.page.get_by_role("button", name="Present").press("Enter")
    expect(user.settle().page.get_by_role("link", name="Compare")).to_be_hidden()
    user.page.get_by_role("combobox", name="Panel").focus()
    key(user, "PageDown", 2).sees("step 3 of")
    key(user, "PageUp").sees("step 2 of").settle()
    assert (user.query["present"], user.query["panel"]) == ("true", "tree")
    smallest = user.page.evaluate(SMALLEST)
    assert smallest["text"] >= 24
    assert smallest["ticks"] >= 20
    expect(user.page.locator(MAIN)).to_be_in_viewport(ratio=1)
    expect(key(user, ".").page.locator("details[id^=answer] p")).to_be_visible()

    user.choose("Panel", "Play")
    key(user, "PageDown", 2).sees("2 / ", ".pg-player").sees("step 2 of")
    key(user, "PageUp", 2).sees("step 1 of").settle().press("Whole screen")
    assert user.page.locator(".st-key-panel").bounding_box()["width"] > 1300
    expect(key(user, "Escape").page.get_by_role("link", name="Compare")).to_be_visible()


def test_an_embedded_link_withholds_its_answer_until_reveal(visit):
    asked = r"question=Best+$k^2$+for+$5+to+$9%3F+$\href{http://a.b}{c}$"
    link = f"/classify?{asked}&show=model.n_neighbors&hide=choose-k,boundary,scores&embed=true"
    user = visit(link, viewport={"width": 900, "height": 560}).sees("for $5 to $9?")
    expect(user.page.locator(".pg-maths .katex")).to_have_count(1)
    exponent = user.page.locator(".pg-maths .mtight").first
    assert exponent.evaluate("part => parseFloat(getComputedStyle(part).fontSize)") < 14
    expect(user.page.locator(".pg-notice a")).to_have_count(0)
    expect(user.page.get_by_role("link", name="Compare")).to_be_hidden()
    expect(user.page.locator(MAIN)).to_be_in_viewport(ratio=1)
    assert user.click(0, 0).picture == [None]
    assert "%" not in user.page.locator(".st-key-page").inner_text()
    user.pick("Model").sees("hidden until Reveal")
    assert user.press("Reveal").sees("has the best leave-one-out").picture[0]
    user.back().sees("hidden until Reveal")
    user.follow("/classify?data=penguins&data.extra=body_mass_g&question=Why%3F&embed=true")
    assert user.page.locator(f"{MAIN} .nsewdrag").bounding_box()["height"] > 200


def test_a_lesson_is_written_saved_and_reopened(visit):
    def write(words):
        writer.page.get_by_role("textbox", name="Step text").fill(words)

    writer = visit("/classify?data.n_samples=60&panel=share").unfold("Write a lesson")
    writer.press("Add this view as a step")
    write("Five vote.")
    picture = writer.type("Neighbours k", "1").picture
    writer.press("Add this view as a step")
    write("Now $k = 1$.")
    writer.press("Move up").reload().sees("2. Five vote.")
    saved = writer.download("Save lesson").decode()

    reader = visit("/classify?data.n_samples=20").upload("lesson.toml", saved[:-3])
    reader.sees("cut off or damaged")
    reader.settle().upload("lesson.toml", saved).sees("step 1 of 2").settle()
    expect(reader.page.locator(".pg-lesson .katex")).to_have_count(1)
    assert reader.picture == picture
    assert reader.press("Next").sees("Five vote.").picture != picture
