"""One test for each of Streamlit's internals that `internals.js` and `internals.css` rely on."""

import json
import re
from contextlib import suppress

import pytest
from playwright.sync_api import TimeoutError, expect

from benchmarks.support.serving import ROOT
from tests.browser.user import Network, User

FRONTEND = ROOT / "pages/ui/frontend"
IN_SCRIPT = re.findall(
    r"""(?m)^  \w+: ['"](.+)['"],$""", (FRONTEND / "internals.js").read_text("utf-8")
)
IN_SHEET = re.findall(
    r"(?:\[data-(?:testid|stale|collapsed)=[^]]+\])+",
    (FRONTEND / "styles/internals.css").read_text("utf-8"),
)
# The frame's columns are selected by position.
COLUMNS = [
    f".st-key-page > :nth-child({place}) > .st-key-{name}"
    for place, name in enumerate(("controls", "plot", "panel"), 1)
]
SELECTORS = sorted({*IN_SCRIPT, *IN_SHEET, *COLUMNS})
RECORD_MATCHES = f"""
    window.unmatched = {json.dumps(SELECTORS)};
    const look = () => (unmatched = unmatched.filter((one) => !document.querySelector(one)));
    new MutationObserver(look)
        .observe(document, {{ subtree: true, childList: true, attributes: true }});"""


@pytest.fixture(scope="module")
def user(browser, server):
    """A visitor whose page notes each selector that ever matches an element."""
    user = User(browser, server, network=Network())
    user.page.add_init_script(RECORD_MATCHES)
    yield user.open("/classify?data.n_samples=20&panel=share").choose("File", "Python script")
    user.page.context.close()


def test_the_upload_cookie_is_named_streamlit_xsrf(user):
    assert "_streamlit_xsrf=" in user.page.evaluate("document.cookie")


def test_a_declared_component_serves_its_folder(user):
    assert user.page.evaluate("typeof Plotly.react") == "function"
    expect(user.page.get_by_test_id("stPlotlyChart")).to_have_count(0)


def test_katex_loads_and_the_style_sheet_matches_its_classes(user):
    user.follow("/classify?data.n_samples=20&panel=share&question=$k^2$")
    base, exponent = (
        user.page.locator(f".pg-maths {part}").first for part in (".katex", ".mtight")
    )
    size = "part => parseFloat(getComputedStyle(part).fontSize)"
    assert exponent.evaluate(size) < 0.8 * base.evaluate(size)


def test_streamlit_writes_the_history_only_through_push_state_and_replace_state(user):
    entries = user.entries
    assert user.type("Neighbours k", "3").entries == entries + 1


def test_streamlit_follows_a_popstate_event_to_another_page(user):
    user.press("Pin to compare").arrive("Compare").back().arrive("Classify")
    assert user.query["panel"] == "share"


@pytest.fixture(scope="module")
def unmatched(user):
    """The selectors that matched nothing on a laptop, on a phone, or while disconnected."""
    user.page.set_viewport_size({"width": 390, "height": 800})
    user.network.cut()
    # Streamlit opens its dialog after a few failed attempts to reconnect.
    with suppress(TimeoutError):
        user.page.wait_for_function("!unmatched.length", timeout=30_000)
    return user.page.evaluate("unmatched")


@pytest.mark.parametrize("selector", SELECTORS)
def test_the_selector_matches_an_element(unmatched, selector):
    assert selector not in unmatched


def test_the_selectors_were_found_in_the_source():
    assert '[role="dialog"] [aria-label="Close"]' in IN_SCRIPT
    assert '[data-testid="stHeader"]' in IN_SHEET
