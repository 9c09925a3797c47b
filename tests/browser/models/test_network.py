"""The network's picture: its layers are chosen, a unit is clicked, and it moves as it trains."""

from tests.browser.test_legibility import FAULTS as LEGIBILITY

DRAWING = ".pg-networkdrawing"


def test_a_network_is_built_read_and_played_on_a_phone(visit):
    link = "/classify?model=mlp&model.hidden_layer_sizes=16,16&model.max_iter=4&data.n_samples=40"
    user = visit(link, viewport={"width": 390, "height": 844})
    user.choose("Units by layer: 3", "16")
    assert user.query["model.hidden_layer_sizes"] == "16,16,16"
    squares = user.page.locator(f"{DRAWING} rect")
    assert squares.count() == 2 + 48 + 1
    assert squares.nth(20).bounding_box()["width"] >= 25
    assert user.page.evaluate(LEGIBILITY) == []

    regions = user.picture[0]
    squares.nth(20).click()
    user.sees("h₁₉ = tanh(").settle()
    assert user.picture[0] != regions

    user.pick("Play")
    fitted = user.page.locator(DRAWING).inner_html()
    user.press("Step back")
    assert user.page.locator(DRAWING).inner_html() != fitted
    user.press("Back to the fit")
    assert user.page.locator(DRAWING).inner_html() == fitted
