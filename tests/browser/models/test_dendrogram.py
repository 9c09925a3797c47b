"""A dendrogram is controlled with the pointer, and the plot follows."""

from playwright.sync_api import expect

TREE = '.pg-chart[data-name="dendrogram"]'


def pixel(user, x, y):
    chart = user.page.locator(TREE)
    box = chart.locator(".nsewdrag").bounding_box()
    (left, right), (_, top) = chart.evaluate("c => [c.layout.xaxis.range, c.layout.yaxis.range]")
    return box["x"] + box["width"] * (x - left) / (right - left), box["y"] + box["height"] * (
        1 - y / top
    )


def test_the_cut_is_dragged_and_a_merge_is_clicked(visit):
    user = visit("/cluster?model=hierarchical&model.linkage=average&data.n_samples=12")
    places = user.page.locator(TREE).evaluate("c => c.layout.meta.picks.places")
    (_, second), (across, highest) = places[-2:]
    clusters, entries = user.page.locator(".pg-scores dd").first, user.entries

    user.page.mouse.move(*pixel(user, 0, second / 2))
    user.page.mouse.down()
    user.page.mouse.move(*pixel(user, 0, (second + highest) / 2), steps=6)
    user.page.mouse.up()
    expect(clusters).to_have_text("2")
    assert second < float(user.settle().query["model.distance_threshold"]) < highest
    assert user.entries == entries + 1

    user.page.mouse.click(*pixel(user, across, highest))
    user.sees("Measure the closest two clusters").settle()
    assert user.query["view.node"] == "11"
    user.back().back()
    expect(clusters).to_have_text("3")
