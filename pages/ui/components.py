"""Our Streamlit components: the outbox brings events in, and updates fill the page's slots."""

from functools import cache
from pathlib import Path
from typing import Any

import orjson
import plotly
import streamlit as st

from pages.ui import bundle, internals

Spec = dict[str, Any]


def _component(name: str, script: str = "") -> Any:
    script = script or (bundle.FRONTEND / "stub.js").read_text("utf-8").replace("RENDERER", name)
    return st.components.v2.component(f"playground_{name}", js=script, isolate_styles=False)


_library = _component("library", bundle.script())
_outbox, _update, _slot, _blocks, _delivery, _own_tab = map(
    _component, ("outbox", "update", "slot", "blocks", "delivery", "ownTab")
)


@cache
def _settings(server_id: int) -> Spec:
    # Plotly's script is served from its Python package, so it needs no CDN and no copy.
    folder = internals.serve_folder("plotly", Path(plotly.__file__).parent / "package_data")
    return {
        "css": bundle.styles(),
        "plotlyUrl": f"{folder}/plotly.min.js?v={plotly.__version__}",
        "katexUrl": internals.katex_url(),
        "uploadsNeedCookie": st.get_option("server.enableXsrfProtection"),
    }


def library() -> None:
    """Send our script and styles. The browser changes `wake` to make the whole page run again."""
    _library(key="library", data=_settings(internals.server_id()), on_wake_change=lambda: None)


def outbox() -> Spec:
    """The browser's last message: its visit, its events, oldest first, and the parts it holds."""
    return _outbox(key="outbox", on_mail_change=lambda: None).get("mail") or {}


def encoded(data: Any) -> bytes:
    """The data as JSON. Streamlit sends bytes as they are, but loads pandas to look at text."""
    return orjson.dumps(data, option=orjson.OPT_SERIALIZE_NUMPY)


def update(count: int, data: Spec) -> None:
    _update(key=f"update-{count}", data=encoded(data))


def slot(name: str) -> None:
    _slot(key=f"slot-{name}", data={"name": name})


def blocks(key: str, listed: list[Spec]) -> None:
    _blocks(key=key, data=encoded(listed))


def own_tab(key: str) -> None:
    """Add a link that opens the app in its own tab. It shows only if uploads are blocked."""
    _own_tab(key=f"own-tab-{key}")


def delivery(number: int, content: bytes) -> None:
    """Send a download over the page's connection. A separate request could reach another server."""
    _delivery(key=f"delivery-{number}", data=f"{number}\n".encode() + content)
