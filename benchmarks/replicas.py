"""Two replicas behind nginx, one of which is killed: python -m benchmarks.replicas

It needs nginx on PATH, and runs the configuration in nginx.conf on free ports of this machine.
"""

import json
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import psutil
from playwright.sync_api import Page

from benchmarks.support.serving import SETTLED, Server, chromium, free_port, serve

VISITORS = 8
_PICTURE = '() => document.querySelector(".pg-chart[data-name=main] image")?.href.baseVal'
_VISIT = "JSON.parse(sessionStorage.playground).visit"


@contextmanager
def nginx(*replicas: Server) -> Iterator[str]:
    port, site = free_port(), Path(__file__).with_name("nginx.conf").read_text()
    ports = {8080: port, 8501: urlsplit(replicas[0].url).port, 8502: urlsplit(replicas[1].url).port}
    for usual, free in ports.items():
        site = site.replace(f":{usual};", f":{free};")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        paths = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
        whole = f"daemon off; pid pid; events {{}} http {{ access_log off; {paths}\n{site} }}"
        Path(folder, "nginx.conf").write_text(whole)
        process = subprocess.Popen(["nginx", "-p", folder, "-c", "nginx.conf", "-e", "errors"])
        try:
            time.sleep(1)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()
            process.wait()


def _connections(server: Server) -> int:
    found = psutil.Process(server.pid).net_connections()
    return sum(one.status == psutil.CONN_ESTABLISHED for one in found)


def _upload(page: Page, seed: int) -> None:
    rows = np.random.default_rng(seed).normal(size=(200, 2)).round(3).tolist()
    text = "u,v,kind\n" + "".join(f"{u},{v},{'ab'[u > v]}\n" for u, v in rows)
    page.locator(".st-key-file-box input").set_input_files(
        {"name": "own.csv", "mimeType": "text/csv", "buffer": text.encode()}
    )
    page.wait_for_url("**data=upload**")
    page.wait_for_function(SETTLED)


def _saved_digest(page: Page) -> str:
    with page.expect_download() as started:
        page.get_by_role("button", name="Save experiment").click()
    return str(json.loads(started.value.path().read_text())["settings"]["data.digest"])


def main() -> None:
    shared = {"STREAMLIT_SERVER_COOKIE_SECRET": "the same for both"}
    with (
        serve(environment=shared) as first,
        serve(environment=shared) as second,
        nginx(first, second) as url,
        chromium() as browser,
    ):
        pages = [browser.new_page(viewport={"width": 1366, "height": 768}) for _ in range(VISITORS)]
        for seed, page in enumerate(pages):
            page.set_default_timeout(120_000)
            page.goto(f"{url}/classify?panel=share")
            page.wait_for_function(SETTLED)
            _upload(page, seed)
        before = [(page.evaluate(_PICTURE), _saved_digest(page)) for page in pages]
        visits = [page.evaluate(_VISIT) for page in pages]
        spread = [_connections(first), _connections(second)]
        print(f"{VISITORS} visitors from one address: {spread[0]} and {spread[1]} on each replica.")
        assert min(spread) > 0, "By chance all went to one replica. Run it again."
        assert len(set(before)) == VISITORS

        psutil.Process(first.pid).kill()
        started = time.monotonic()
        while (
            sum(p.evaluate(_VISIT) != id for p, id in zip(pages, visits, strict=True)) < spread[0]
        ):
            assert time.monotonic() - started < 120, "Some visitors did not come back."
            pages[0].wait_for_timeout(100)
        for page in pages:
            page.wait_for_function(SETTLED)
        seconds = time.monotonic() - started
        assert [(page.evaluate(_PICTURE), _saved_digest(page)) for page in pages] == before
        for seed, page in enumerate(pages, VISITORS):
            old = page.url
            _upload(page, seed)
            page.wait_for_function("(old) => location.href !== old", arg=old)
        print(f"After one was killed, all had the same picture and file within {seconds:.1f} s.")


if __name__ == "__main__":
    main()
