"""A class arrives at once. It uses Streamlit's protocol, as 40 browsers would be too heavy."""

import asyncio
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil

from benchmarks.support.serving import serve
from benchmarks.support.visitor import visiting
from playground_core.lab.state.state import PAGES


def run(coroutine):
    """Run it in another thread, since Playwright keeps an event loop running in this one."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, coroutine).result()


def test_forty_visitors_open_all_six_pages_on_a_cold_server(cold_server):
    server = cold_server()

    async def open_page(page):
        async with visiting(server, page) as visitor:
            return visitor.errors, visitor.completed

    async def arrive():
        return await asyncio.gather(*(open_page(PAGES[at % 6]) for at in range(40)))

    assert run(arrive()) == [([], PAGES[at % 6]) for at in range(40)]
    assert "Traceback" not in server.log.read_text()


def test_the_command_listens_on_this_computer_only():
    command = [sys.executable, "-c", "from playground_core.launcher import main; main()"]
    with serve(command, address=None) as server:
        listening = psutil.Process(server.pid).net_connections()
        found = {one.laddr.ip for one in listening if one.status == psutil.CONN_LISTEN}
    assert found
    assert found <= {"127.0.0.1", "::1"}
