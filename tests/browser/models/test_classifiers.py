"""AdaBoost's weights, a change to mixed naive Bayes, and a prediction with a missing value."""

from playwright.sync_api import expect

from tests.browser.user import MAIN


def point_widths(user):
    return user.page.locator(f"{MAIN} .point").evaluate_all(
        "points => points.map(point => point.getBBox().width)"
    )


def test_weights_grow_categories_are_counted_and_a_missing_value_follows_every_branch(visit):
    user = visit("/classify?model=adaboost&data.n_samples=40&model.n_estimators=3&panel=play")
    heaviest = max(point_widths(user))
    for _ in range(3):
        user.page.keyboard.press("ArrowLeft")
    expect(user.page.get_by_text("Every row has the same weight")).to_be_visible()
    assert max(point_widths(user.settle())) < 0.75 * heaviest

    user.choose("Model", "Naive Bayes").choose("Table", "Weather (with numbers)")
    expect(user.page.get_by_text("the model is now Mixed naive Bayes").first).to_be_visible()

    user.follow("/classify?data=weather-numeric&probe=sunny,90").choose("outlook", "?")
    expect(user.page.get_by_text("share of “outlook = sunny” = 5 / 14")).to_be_visible()
    expect(user.reload().page.get_by_text("share of “outlook = rainy” = 5 / 14")).to_be_visible()
