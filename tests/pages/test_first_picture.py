"""What keeps the first picture quick."""

import asyncio
import re
from pathlib import Path

import plotly
import psutil
import pytest

from benchmarks.support.serving import ROOT, serve
from benchmarks.support.visitor import visiting


@pytest.mark.skipif(not psutil.LINUX, reason="It reads the server's loaded libraries.")
def test_a_new_server_draws_its_first_page_without_pandas_or_arrow():
    async def visit(server):
        async with visiting(server, "classify") as visitor:
            assert (visitor.completed, visitor.errors) == ("classify", [])

    with serve() as server:
        asyncio.run(visit(server))
        loaded = " ".join(one.path for one in psutil.Process(server.pid).memory_maps())
    assert set(re.findall(r"/(numpy|pandas|pyarrow)/", loaded)) == {"numpy"}


def test_plotlys_script_has_the_wrapper_that_the_browser_takes_off():
    script = (Path(plotly.__file__).parent / "package_data/plotly.min.js").read_text("utf-8")
    ours = (ROOT / "pages/ui/frontend/pictures/chart.js").read_text("utf-8")
    start, end = re.search(r"""head.indexOf\('(.*)'\), tail.indexOf\("(.*)"\)""", ours).groups()
    assert start in script[:1000]
    assert end in script[-100:]
