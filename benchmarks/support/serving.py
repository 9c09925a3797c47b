"""A local server and a browser to drive it, for the benchmarks and the browser tests."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil
from playwright.sync_api import Browser, sync_playwright

ROOT = Path(__file__).parents[2]
FIRST_RELEASE = "3b2a3fd"
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
STREAMLIT = (sys.executable, "-m", "streamlit", "run")
_BROWSER_FLAGS = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    # The address bar's pop-ups cost each new window as much as a third of our own page.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,MediaRouter,OptimizationHints",
    # Lets the 3-D views draw on a machine with no graphics card.
    "--enable-unsafe-swiftshader",
)
_START_SECONDS = 90
# In a page: the server has answered everything, and every chart is drawn.
SETTLED = """() => document.body.dataset.page
    && !["busy", "storing", "restoring"].some((flag) => flag in document.body.dataset)
    && !document.querySelector('[data-test-script-state="running"]')
    && [...document.querySelectorAll(".pg-chart")]
        .every((chart) => chart.dataset.drawn && !chart.waiting)
    && new Promise((done) => requestAnimationFrame(() => done(true)))"""


@dataclass(frozen=True)
class Server:
    url: str
    pid: int
    log: Path

    @property
    def seconds_used(self) -> float:
        return sum(psutil.Process(self.pid).cpu_times()[:2])

    @property
    def megabytes(self) -> float:
        return psutil.Process(self.pid).memory_info().rss / 1e6


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@contextmanager
def released() -> Iterator[Path]:
    """A folder with the first release in it."""
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", FIRST_RELEASE], cwd=ROOT)
        subprocess.run(["tar", "-xC", folder], input=archive, check=True)
        yield Path(folder)


@contextmanager
def serve(
    command: Sequence[str] = (*STREAMLIT, "app.py"),
    folder: Path = ROOT,
    prefix: str = "",
    environment: dict[str, str] | None = None,
    port: int = 0,
    address: str | None = "127.0.0.1",
) -> Iterator[Server]:
    """A server on a free port of this machine, which nobody has visited yet."""
    port = port or free_port()
    flags = [f"--server.port={port}", "--server.headless=true"]
    flags += [f"--server.address={address}"] if address else []
    flags.append(f"--server.baseUrlPath={prefix}")
    with tempfile.TemporaryDirectory() as scratch, open(Path(scratch, "log"), "w") as log:
        process = subprocess.Popen(
            [*command, *flags],
            cwd=folder,
            stdout=log,
            stderr=log,
            env=os.environ | (environment or {}),
        )
        server = Server(
            f"http://127.0.0.1:{port}/{prefix}".rstrip("/"), process.pid, Path(log.name)
        )
        try:
            _wait_for(server, process)
            yield server
        finally:
            process.kill()
            process.wait()


def _wait_for(server: Server, process: subprocess.Popen[bytes]) -> None:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + _START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        try:
            direct.open(f"{server.url}/_stcore/health").close()
            return
        except OSError:
            time.sleep(0.1)
    raise RuntimeError(f"The server did not start:\n{server.log.read_text()}")


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=_BROWSER_FLAGS)
        try:
            yield browser
        finally:
            browser.close()
