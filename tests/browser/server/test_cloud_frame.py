"""Community Cloud holds the app in a frame, and copies the app's messages to its own address."""

import re

from playwright.sync_api import expect

from benchmarks.support.serving import SETTLED

HOST_PAGE = """<!doctype html>
<iframe style="position: fixed; inset: 0; width: 100%; height: 100%; border: 0"
  sandbox="allow-scripts allow-same-origin allow-forms allow-downloads allow-modals"></iframe>
<script>
  document.querySelector("iframe").src = `/~/+${location.pathname}${location.search}`;
  addEventListener("message", ({ data }) => {
    const address = new URL(location);
    if (data.type === "SET_QUERY_PARAM") address.search = data.queryParams;
    if (data.type === "SET_CURRENT_PAGE_NAME") address.pathname = `/${data.currentPageName}`;
    history.replaceState(null, "", address);
  });
</script>"""


def test_the_address_around_the_frame_follows_back_forward_and_a_reload(browser, cold_server):
    host = cold_server(prefix="~/+").url.removesuffix("/~/+")
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    page.route(
        lambda url: "/~/+/" not in url and url.startswith(host),
        lambda route: route.fulfill(body=HOST_PAGE, content_type="text/html"),
    )
    page.goto(f"{host}/classify?model.n_neighbors=3")
    app = page.frame_locator("iframe")
    box = app.get_by_role("textbox", name="Neighbours k")

    def shows(k):
        expect(box).to_have_value(str(k), timeout=60_000)
        page.frames[1].wait_for_function(SETTLED)
        expect(page).to_have_url(re.compile(rf"/classify\?(.*&)?model\.n_neighbors={k}(&|$)"))

    shows(3)
    for k in 7, 9:
        box.fill(str(k))
        box.press("Enter")
        shows(k)
    for move, k in ("back", 7), ("back", 3), ("forward", 7):
        page.evaluate(f"history.{move}()")
        shows(k)
    app.get_by_role("link", name="Regress", exact=True).click()
    expect(page).to_have_url(re.compile(r"/regress\?.*model=linear"))
    # The host hears of the new page before the frame has made its entry in the history.
    page.frames[1].wait_for_url(re.compile("/regress"))
    page.frames[1].wait_for_function(SETTLED)
    page.evaluate("history.back()")
    shows(7)
    page.reload()
    shows(7)
    expect(app.get_by_role("button", name="Undo")).to_be_enabled()
    page.context.close()
