"""A visitor who speaks Streamlit's own protocol, so that no browser shares the server's cores."""

import asyncio
import json
import re
import time
import urllib.request
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect
from websockets.typing import Subprotocol

from benchmarks.support.serving import Server

# With these flags a server accepts our uploads, and frees a visitor's memory soon after they leave.
GRACE_SECONDS = 3
FLAGS = ("--server.enableXsrfProtection=false", f"--server.disconnectedSessionTTL={GRACE_SECONDS}")
_ALERT = re.compile(r'role=\\*"alert\\*">([^<]*)')


class Visitor:
    """One session. It also works with the first release, which reads `events` and not `mail`."""

    def __init__(self, server: Server, socket: Any, link: str) -> None:
        self.server, self.socket = server, socket
        self.page, _, self.query = link.partition("?")
        self.outbox = self.fragment = self.session = self.completed = ""
        self.file_boxes: list[str] = []
        self.parts: dict[str, list[str]] = {}
        self.slots: dict[str, list[str]] = {}
        self.events = self.bytes_heard = 0
        self.errors: list[str] = []
        # The page that the server wants open, and the labels that the progress bar has had.
        self.wanted_page, self.bars = self.page, list[str]()

    async def run(self, message: BackMsg | None = None) -> float:
        """Ask for a run, and wait until the page is complete."""
        message = message or BackMsg()
        message.rerun_script.page_name, message.rerun_script.query_string = self.page, self.query
        started = time.perf_counter()
        await self.socket.send(message.SerializeToString())
        while not await self._hear():
            pass
        return time.perf_counter() - started

    async def _hear(self) -> bool:
        raw = await asyncio.wait_for(self.socket.recv(), 600)
        self.bytes_heard += len(raw)
        heard = ForwardMsg.FromString(raw)
        element = heard.delta.new_element
        component = element.bidi_component
        if element.HasField("exception"):
            self.errors.append(element.exception.message)
        is_text = component.component_name != "playground_delivery"
        sent = component.json + (component.bytes.decode() if is_text else "")
        self.errors += _ALERT.findall(element.html.body + sent)
        self.session = heard.new_session.initialize.session_id or self.session
        self.query = heard.page_info_changed.query_string or self.query
        self.file_boxes += filter(None, [element.file_uploader.id])
        if component.component_name == "playground_outbox":
            self.outbox, self.fragment = component.id, heard.delta.fragment_id
        if component.component_name == "playground_update":
            update = json.loads(component.bytes)
            self._note_parts(update)
            self.wanted_page = update.get("head", {}).get("page", self.wanted_page)
            self.bars += [update["progress"]["label"]] if update.get("progress") else []
            self.completed = update.get("receipt", {}).get("page", self.completed)
        is_early = heard.script_finished == ForwardMsg.FINISHED_EARLY_FOR_RERUN
        return heard.WhichOneof("type") == "script_finished" and not is_early

    def _note_parts(self, update: dict[str, Any]) -> None:
        """Track the parts on screen as a browser does, so that the server sends as little."""
        for name, part in update.get("parts", {}).items():
            traces = part.get("figure", {}).get("data", ())
            self.parts[name] = [trace for trace in traces if isinstance(trace, str)]
        if backup := update.get("head", {}).get("backup"):
            self.slots["undo"] = backup["state"]["undo"]
        self.slots |= {name: slot["blocks"] for name, slot in update.get("slots", {}).items()}

    async def send(self, event: dict[str, Any]) -> float:
        self.events += 1
        message, events = BackMsg(), [event | {"number": self.events}]
        shown = [name for names in self.slots.values() for name in names]
        held = [part for name in shown for part in (name, *self.parts[name])]
        value = {"events": events, "mail": {"events": events, "held": held}}
        message.rerun_script.fragment_id = self.fragment
        message.rerun_script.widget_states.widgets.add(id=self.outbox, json_value=json.dumps(value))
        return await self.run(message)

    async def go_to(self, page: str) -> None:
        self.page, self.query = page, ""
        await self.run()

    async def move(self, key: str, value: str) -> float:
        return await self.send({"set": {key: value}})

    async def upload(self, raw: bytes, name: str = "table.csv") -> None:
        """Upload a file through the last file box on the page."""
        head = b'--cut\r\nContent-Disposition: form-data; name="f"; filename="f"\r\n\r\n'
        id = f"file-{len(self.file_boxes)}"
        request = urllib.request.Request(
            f"{self.server.url}/_stcore/upload_file/{self.session}/{id}",
            head + raw + b"\r\n--cut--\r\n",
            {"Content-Type": "multipart/form-data; boundary=cut"},
            method="PUT",
        )
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        (await asyncio.to_thread(direct.open, request)).close()
        message = BackMsg()
        box = message.rerun_script.widget_states.widgets.add(id=self.file_boxes[-1])
        box.file_uploader_state_value.uploaded_file_info.add(file_id=id, name=name, size=len(raw))
        await self.run(message)


@asynccontextmanager
async def visiting(server: Server, link: str) -> AsyncIterator[Visitor]:
    address = server.url.replace("http", "ws") + "/_stcore/stream"
    options: dict[str, Any] = {"max_size": None, "proxy": None, "ping_timeout": None}
    async with connect(
        address, subprotocols=[Subprotocol("streamlit")], open_timeout=120, **options
    ) as socket:
        visitor = Visitor(server, socket, link)
        await visitor.run()
        yield visitor
