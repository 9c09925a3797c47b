"""A beginner's ways in: search, the course, and checking homework."""

from playwright.sync_api import expect

from tests.textbook_terms import TERMS


def test_search_finds_each_term_of_a_textbooks_index(visit):
    user = visit("/classify?data.n_samples=40").sees("Classical ML Playground", ".pg-intro")
    page = user.page
    box = page.get_by_role("combobox", name="Search for a term")
    page.keyboard.press("/")
    expect(box).to_be_focused()
    for term, name in TERMS.items():
        box.fill(term)
        user.page.wait_for_function("term => sessionStorage.playground.includes(term)", arg=term)
        expect(page.locator('.pg-search [role="option"] b').first).to_have_text(name)
    box.fill("")
    page.keyboard.type("baging\n")  # With a typo, and Enter before the results are there.
    expect(page.locator('[data-key="model.bootstrap"] :focus')).to_be_visible()
    assert (user.settle().query["model"], user.query["data.n_samples"]) == ("forest", "40")


def test_a_typed_k_means_exercise_is_checked_in_a_few_actions(visit):
    user = visit("/").press("Check my homework").arrive("Data").pick("Cluster")
    user.page.evaluate("navigator.clipboard.writeText('1\\t1\\n2\\t1\\n4\\t3\\n5\\t4\\n')")
    user.page.get_by_role("textbox", name="x₁, row 1", exact=True).press("Control+v")
    user.settle().press("Show the calculation").arrive("Cluster").type("Clusters k", "2")
    user.choose("Start", "By hand")
    expect(user.page.locator(".pg-player")).to_be_in_viewport()
    expect(user.page.locator(".pg-training-steps .pg-text").first).to_be_in_viewport()
    user.sees("3.606", ".pg-training-steps")  # √13, from the third row to the first centroid.
