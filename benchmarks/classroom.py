"""A class at once, and the server's memory: python -m benchmarks.classroom

Visitors speak Streamlit's own protocol to a local server, so that no browser shares its cores.
"""

import asyncio
import json
import random
import statistics
import sys
import time
import urllib.request
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import numpy as np
import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect
from websockets.typing import Subprotocol

from benchmarks.browser import CASES
from benchmarks.serving import STREAMLIT, Server, serve

CLASS_SIZES, SECONDS, PAUSE = (30, 20), 60, 3
LONG_RUN = 2000
UPLOADERS, UPLOAD_ROWS = 4, 300_000
# How long Streamlit keeps a visitor who has gone, in case they come back; shortened to fit a run.
GRACE_SECONDS = 3
_FLAGS = ("--server.enableXsrfProtection=false", f"--server.disconnectedSessionTTL={GRACE_SECONDS}")


class Visitor:
    def __init__(self, socket: Any, link: str) -> None:
        self.socket = socket
        self.page, _, self.query = link.partition("?")
        self.outbox = self.file_box = self.session = ""
        self.events = self.errors = 0

    async def run(self, message: BackMsg | None = None) -> float:
        """Ask for a run, and wait until the page is complete."""
        message = message or BackMsg()
        message.rerun_script.page_name, message.rerun_script.query_string = self.page, self.query
        started = time.perf_counter()
        await self.socket.send(message.SerializeToString())
        while (
            await self._hear()
        ).script_finished != ForwardMsg.FINISHED_SUCCESSFULLY or not self._ended:
            pass
        return time.perf_counter() - started

    async def _hear(self) -> ForwardMsg:
        heard = ForwardMsg.FromString(await asyncio.wait_for(self.socket.recv(), 60))
        element = heard.delta.new_element
        self._ended = heard.WhichOneof("type") == "script_finished"
        self.errors += element.HasField("exception") or 'role="alert"' in element.html.body
        self.session = heard.new_session.initialize.session_id or self.session
        self.query = heard.page_info_changed.query_string or self.query
        self.file_box = element.file_uploader.id or self.file_box
        if element.bidi_component.component_name == "playground_outbox":
            self.outbox = element.bidi_component.id
        return heard

    async def move(self, key: str, value: str) -> float:
        self.events += 1
        message = BackMsg()
        events = [{"set": {key: value}, "number": self.events}]
        widgets = message.rerun_script.widget_states.widgets
        widgets.add(id=self.outbox, json_value=json.dumps({"mail": {"events": events}}))
        return await self.run(message)

    async def upload(self, server: Server, raw: bytes) -> None:
        head = b'--cut\r\nContent-Disposition: form-data; name="f"; filename="big.csv"\r\n\r\n'
        request = urllib.request.Request(
            f"{server.url}/_stcore/upload_file/{self.session}/big",
            head + raw + b"\r\n--cut--\r\n",
            {"Content-Type": "multipart/form-data; boundary=cut"},
            method="PUT",
        )
        urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request).close()
        message = BackMsg()
        box = message.rerun_script.widget_states.widgets.add(id=self.file_box)
        box.file_uploader_state_value.uploaded_file_info.add(
            file_id="big", name="big.csv", size=len(raw)
        )
        await self.run(message)
        assert "data=upload" in self.query, "The upload was not taken."


@asynccontextmanager
async def visiting(server: Server, link: str) -> AsyncIterator[Visitor]:
    address = server.url.replace("http", "ws") + "/_stcore/stream"
    async with connect(
        address, subprotocols=[Subprotocol("streamlit")], max_size=None, proxy=None
    ) as socket:
        visitor = Visitor(socket, link)
        await visitor.run()
        yield visitor


def megabytes(server: Server) -> float:
    return psutil.Process(server.pid).memory_info().rss / 1e6


async def play(server: Server, number: int, moves: int, pause: float) -> tuple[list[float], int]:
    """One visitor on one of the benchmark's models, who starts at a random moment."""
    link, key, values = list(CASES.values())[number % len(CASES)]
    stops, waits = values.split(), []
    async with visiting(server, link) as visitor:
        await asyncio.sleep(pause * (1 + random.Random(number).random()))
        for move in range(moves):
            waits.append(await visitor.move(key, stops[move % len(stops)]))
            await asyncio.sleep(max(0, pause - waits[-1]))
    return waits, visitor.errors


def _percentiles(waits: list[float]) -> str:
    return "{:.0f} and {:.0f} ms".format(*1000 * np.percentile(waits, [50, 95]))


async def a_class_at_once(server: Server) -> None:
    lone = [wait for number in range(len(CASES)) for wait in (await play(server, number, 12, 0))[0]]
    print(f"| A lone visitor's wait, median and 95th percentile | {_percentiles(lone)} |")
    for size in CLASS_SIZES:
        playing = asyncio.gather(*(play(server, n, SECONDS // PAUSE, PAUSE) for n in range(size)))
        peak, used = 0.0, -sum(psutil.Process(server.pid).cpu_times())
        while not playing.done():
            peak = max(peak, megabytes(server))
            await asyncio.sleep(0.2)
        used += sum(psutil.Process(server.pid).cpu_times())
        waits = [wait for found, _ in playing.result() for wait in found]
        results = {
            "wait, median and 95th percentile": _percentiles(waits),
            "95th percentile over the lone median (at most 5)": (
                f"{np.percentile(waits, 95) / statistics.median(lone):.1f}"
            ),
            "processor time for each change": f"{1000 * used / len(waits):.0f} ms",
            "errors": sum(errors for _, errors in playing.result()),
            "peak memory (under 690 MB)": f"{peak:.0f} MB",
        }
        for name, result in results.items():
            print(f"| {size} visitors: {name} | {result} |")


async def a_long_visit(server: Server) -> None:
    rng, sizes = random.Random(0), []
    async with visiting(server, "classify?model=svm") as visitor:
        for move in range(1, LONG_RUN + 1):
            await visitor.move(
                rng.choice(["model.C", "data.noise"]), f"{rng.uniform(0.1, 0.5):.4f}"
            )
            if move % (LONG_RUN // 4) == 0:
                sizes.append(f"{megabytes(server):.0f}")
    print(f"| Memory after each quarter of {LONG_RUN:,} changes | {', '.join(sizes)} MB |")


async def uploads_come_and_go(server: Server) -> None:
    rows = np.random.default_rng(0).normal(size=(UPLOAD_ROWS, 6))
    lines = [
        ",".join(f"{x:.6f}" for x in row) + f",{'ab'[row[0] > row[1]]}" for row in rows.tolist()
    ]
    raw = "\n".join(["a,b,c,d,e,f,label", *lines]).encode()

    async def stay(count: int) -> float:
        async with visiting(server, "classify") as visitor:
            await visitor.upload(server, raw)
            return await stay(count - 1) if count > 1 else megabytes(server)

    # A small file first, so that the reader's libraries are in the starting figure.
    async with visiting(server, "classify") as visitor:
        await visitor.upload(server, raw[: raw.index(b"\n", 5000)])
    sizes = [megabytes(server)]
    for _ in range(2):
        sizes.append(await stay(UPLOADERS))
        await asyncio.sleep(GRACE_SECONDS + 5)
        sizes.append(megabytes(server))
    what = f"{UPLOADERS} visitors with a {len(raw) / 1e6:.0f} MB file each"
    figures = ", ".join(f"{size:.0f}" for size in sizes)
    print(f"| Memory before, with and after {what}; then again | {figures} MB |")


def main() -> None:
    print("| Measure | Result |\n|---|---|")
    for scenario in (a_class_at_once, a_long_visit, uploads_come_and_go):
        if sys.argv[1:] and sys.argv[1] not in scenario.__name__:
            continue
        with serve((*STREAMLIT, "app.py", *_FLAGS)) as server:
            asyncio.run(scenario(server))


if __name__ == "__main__":
    main()
