"""In a frame on another site, an upload works or the user is offered the app's own tab."""

import re
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from benchmarks.support.serving import STREAMLIT
from tests.browser.user import User

TABLE = {"name": "mine.csv", "mimeType": "text/csv", "buffer": b"length,kind\n1,a\n2,a\n3,b\n4,b\n"}
FILE_BOX = ".st-key-file-box input"


@pytest.fixture
def embed(browser, tmp_path):
    """Opens a page that frames the link. To a browser, localhost and 127.0.0.1 are two sites."""
    host = ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    )
    threading.Thread(target=host.serve_forever, daemon=True).start()
    pages = []

    def open_link(server, link):
        frame = f'<iframe src="{server.url}{link}&embed=true" width="900" height="560"></iframe>'
        (tmp_path / "index.html").write_text(frame)
        pages.append(User(browser, server).page)
        pages[-1].goto(f"http://localhost:{host.server_port}/")
        return pages[-1], pages[-1].frame_locator("iframe")

    yield open_link
    for page in pages:
        page.context.close()
    host.shutdown()
    host.server_close()


def test_a_blocked_upload_leads_to_the_same_experiment_in_its_own_tab(embed, server):
    page, frame = embed(server, "/classify?model=knn")
    link = frame.get_by_role("link", name="Open in a new tab to upload a file")
    frame.get_by_role("combobox", name="Model", exact=True).select_option("tree")
    expect(frame.locator(".pg-chart[data-name=main]")).to_have_attribute(
        "aria-label", re.compile("tree")
    )
    expect(link).to_be_visible()
    expect(frame.get_by_test_id("stFileUploaderDropzone")).to_be_hidden()
    with page.context.expect_page() as opened:
        link.click()
    tab = opened.value
    expect(tab.get_by_role("combobox", name="Model", exact=True)).to_have_value("tree")
    expect(tab.get_by_role("link", name="Compare")).to_be_visible()
    expect(tab.get_by_text("Open in a new tab")).to_have_count(0)
    tab.locator(FILE_BOX).set_input_files(TABLE)
    expect(tab.locator("body")).to_contain_text("All 4 rows")


def test_a_blocked_paste_leads_there_too(embed, server):
    _, frame = embed(server, "/data?view.data=type")
    expect(frame.get_by_role("link", name="Open in a new tab to paste a table")).to_be_visible()


def test_an_upload_works_in_the_frame_where_the_server_allows_its_cookie(embed, cold_server):
    flags = "--server.xsrfCookieSameSite=none", "--server.xsrfCookiePartitioned=true"
    _, frame = embed(cold_server(command=(*STREAMLIT, "app.py", *flags)), "/classify?model=tree")
    expect(frame.get_by_test_id("stFileUploaderDropzone")).to_be_visible()
    expect(frame.locator(".pg-chart[data-name=main]")).to_be_visible()
    frame.locator(FILE_BOX).set_input_files(TABLE)
    expect(frame.locator("body")).to_contain_text("All 4 rows")
