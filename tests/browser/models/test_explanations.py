import pytest
from playwright.sync_api import expect

PANEL = ".st-key-panel"
COUNT_MESSAGES = """() => {
    const send = WebSocket.prototype.send;
    window.sent = 0;
    WebSocket.prototype.send = function (...given) { window.sent++; send.apply(this, given); };
}"""


def test_a_click_shows_the_calculation_for_each_family(visit):
    user = visit("/classify")
    for turn, (page, model, words) in enumerate(
        [
            ("Classify", "Logistic regression", "log-odds"),
            ("Classify", "k-nearest neighbours", "nearest rows"),
            ("Classify", "Naive Bayes", "prior"),
            ("Classify", "Support vector machine", "support vector"),
            ("Classify", "Decision tree", "leaf"),
            ("Classify", "Random forest", "trees"),
            ("Classify", "Gradient boosting", "stage"),
            ("Regress", "Ridge", "term"),
            ("Cluster", "k-means", "centroid"),
        ]
    ):
        if page != "Classify":
            user.go_to(page)
        x = -1.5 + 0.4 * turn
        user.choose("Model", model).click(x, -1.4).sees(words, PANEL)
        assert float(user.query["probe"].split(",")[0]) == pytest.approx(x, abs=0.11)
        assert user.page.locator(f"{PANEL} .pg-sum").count()
        assert user.plot("plot.data.at(-1).marker.symbol") == "star-dot"


@pytest.mark.parametrize(
    "link",
    [
        "/regress?model=gradient-descent",
        "/cluster?model.init=random",
        "/classify?model=tree",
        "/classify?model=knn",
    ],
)
def test_an_animation_steps_both_ways_and_plays_without_the_server(visit, link):
    user = visit(link)
    fitted = user.picture
    user.pick("Play")
    caption, scrubber = (
        user.page.locator(".pg-player .caption"),
        user.page.get_by_role("slider", name="Frame"),
    )
    scrubber.press("Home")
    first = user.settle().picture, caption.inner_text()
    second = user.press("Step forward").picture, caption.inner_text()
    assert first[1] != second[1]
    assert first[0] != user.press("Step forward").picture
    scrubber.press("ArrowLeft")
    assert (user.settle().picture, caption.inner_text()) == second
    assert (user.press("Step back").picture, caption.inner_text()) == first
    assert "view.step" in user.query
    user.page.evaluate(COUNT_MESSAGES)
    scrubber.press(" ")
    expect(caption).not_to_have_text(first[1])
    assert user.page.evaluate("window.sent") == 0
    assert user.pick("Model").picture == fitted


def test_varying_a_setting_works_by_keyboard_starts_at_frame_one_and_returns_to_the_fit(visit):
    user = visit("/classify?data.n_samples=30&model=tree&view.film=model.max_depth")
    fitted = user.picture
    counter = user.pick("Play").page.locator(".pg-player .counter")
    waiting = counter.inner_text()
    user.page.keyboard.press("ArrowLeft")
    assert counter.inner_text() != waiting
    assert user.settle().picture[1:] != fitted[1:]
    assert user.pick("Draw").picture[1:] == fitted[1:]
    user.sees("This is the fit.", PANEL).page.keyboard.press(" ")
    assert counter.inner_text().startswith(("1 /", "2 /"))
    expect(user.page.get_by_role("button", name="Play")).to_be_visible()
    assert (counter.inner_text(), user.query["panel"]) == (waiting, "play")


def test_starting_centroids_can_be_dragged_to_a_bad_optimum(visit):
    user = visit("/cluster?data.cluster_std=0.6").sees("1.000").choose("Start", "By hand")
    for index, end in enumerate([(-7, 6), (-8, 3), (1, -4)]):
        user.drag(user.plot(f"plot.layout.meta.handles.places[{index}]"), end)
    assert list(map(float, user.query["model.starts"].split(","))) == pytest.approx(
        [-7, 6, -8, 3, 1, -4], abs=0.1
    )
    expect(user.page.locator(".pg-scores")).not_to_contain_text("1.000")


def test_a_node_can_be_clicked_and_the_tree_pruned(visit):
    user = visit("/classify?model=tree&model.max_depth=none")
    before = user.picture
    user.page.locator("#node-1").click()
    assert len(user.settle().sees("108 rows:", PANEL).picture) > len(before)
    user.pick("Why this split?").sees("108 rows:", PANEL).sees("has the highest Gini gain", PANEL)
    user.pick("Prune").press("Root").sees("20 leaves", PANEL)
    user.type("Prune: α", "0.1").sees("2 leaves", PANEL)
    expect(user.page.locator("#node-3 rect").first).to_have_attribute("stroke-dasharray", "5,2")
