import os
import re
from contextlib import ExitStack

import pytest

from benchmarks.support.serving import CHROMIUM, chromium, serve
from tests.browser.user import User

# The last is Streamlit's notice of an event that crossed a full run. The outbox sends it again.
_ROUTINE = re.compile(r"server started|You can now view|URL:|^\s*$|fragment with id \w+ does not")


@pytest.fixture(scope="session")
def browser():
    if CHROMIUM is None:
        if os.environ.get("REQUIRE_BROWSER"):
            pytest.fail("Browser tests are required, but there is no chromium on PATH.")
        pytest.skip("No chromium on PATH: install it to run the browser tests.")
    with chromium() as running:
        yield running


@pytest.fixture(scope="session")
def server():
    with serve() as running:
        yield running


@pytest.fixture
def cold_server():
    """Starts a server that nobody has visited, which lasts for the test."""
    with ExitStack() as servers:
        yield lambda **options: servers.enter_context(serve(**options))


@pytest.fixture
def visit(browser, cold_server, request):
    """Opens a link as a new visitor. Afterwards the console and the server's log must be clean."""
    users = []

    def open_link(link, server=None, **options):
        users.append(User(browser, server or request.getfixturevalue("server"), **options))
        return users[-1].open(link)

    yield open_link
    for user in users:
        user.page.context.close()
        assert user.complaints == []
        assert user.hosts == {"127.0.0.1"}
        lines = user.server.log.read_text().splitlines()
        assert [line for line in lines if not _ROUTINE.search(line)] == []
