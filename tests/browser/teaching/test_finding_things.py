"""A beginner's ways in: search, the course, and checking homework."""

from playwright.sync_api import expect

from tests.textbook_terms import TERMS

# What is typed, and the name of the chart that it leads to.
PICTURES = {
    "hinge loss": "margin-losses",
    "calibration curve": "calibration",
    "compare ROC curves": "precision",
    "Q-Q plot": "qq",
    "leverage": "leverage",
    "percentile interval": "coefficients",
    "B-spline": "basis",
    "marginal likelihood": "posterior",
    "random restarts": "starts",
}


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


def test_each_picture_for_choosing_a_model_is_found_and_a_grid_cell_sets_its_values(visit):
    user = visit("/classify?data.n_samples=40&model=svm")

    def find(term, chart):
        user.page.get_by_role("combobox", name="Search for a term").fill(term)
        user.page.keyboard.press("Enter")
        found = user.page.locator(f'.pg-chart[data-name^="{chart}"] .nsewdrag').first
        expect(found).to_be_visible()
        assert not user.settle().page.locator('.st-key-panel [role="alert"]').count()
        return found

    find("grid search", "grid").click(position={"x": 5, "y": 5})
    user.sees("yours", '.pg-chart[data-name="grid"]').settle()
    assert (user.query["model.C"], user.query["model.gamma"]) == ("0.001", "1000")
    for term, chart in PICTURES.items():
        find(term, chart)
