"""Each file to pass on is made in the app, and then opened and printed with the network off."""

import json
import re

import pytest
from playwright.sync_api import expect


@pytest.fixture
def opened(browser, tmp_path):
    context, problems = browser.new_context(offline=True), []
    page = context.new_page()
    page.on("pageerror", problems.append)
    page.on("console", lambda message: problems.append(message.text))
    page.on("request", lambda sent: sent.url.startswith("http") and problems.append(sent.url))

    def open_file(content):
        (tmp_path / "file.html").write_bytes(content)
        page.goto((tmp_path / "file.html").as_uri())
        return page

    yield open_file
    context.close()
    assert problems == []


def n_pages(page):
    return len(re.findall(rb"/Type /Page\b", page.pdf(format="Letter")))


def test_a_report_a_notebook_and_worksheets(visit, opened):
    user = visit("/classify?model=knn&data.n_samples=60&panel=share")
    report = opened(user.download("Download"))
    expect(report.locator("figure .cartesianlayer")).to_have_count(3)
    assert (
        report.get_by_role("link").get_attribute("href").startswith(f"{user.server.url}/classify?")
    )
    assert n_pages(report) <= 2
    assert json.loads(user.share("Notebook"))["nbformat"] == 4

    user.pick("Why").pick("Practice").type("Seed", "7")
    user.unfold("Print a worksheet").type("Variants", "3")
    for label in "Worksheet", "Answer key":
        page = opened(user.download(label))
        expect(page.locator("math").first).to_be_visible()
        assert n_pages(page) == 3
