"""Our components: events come in by the outbox, and all else goes out by the other four."""

import re
from functools import cache
from pathlib import Path
from typing import Any

import orjson
import plotly
import streamlit as st
import streamlit.components.v1 as legacy_components
from streamlit.runtime import Runtime

from playground_core.lab.figures.palette import THEMES

Spec = dict[str, Any]

_FRONTEND = Path(__file__).parent / "frontend"
# Each comes after those whose values it needs as it loads.
_MODULES = (
    *("dom", "outbox", "kept", "address", "chart", "pointer"),
    *("listing", "player", "actions", "grid", "fields", "blocks", "start"),
)
_STYLES = ("layout", "content", "fields")


def _script() -> str:
    """The modules as one, sent with the page: a host's own routes can't break our controls."""
    joined = "\n".join((_FRONTEND / f"{name}.js").read_text("utf-8") for name in _MODULES)
    return re.sub(r"^import [^;]*;$|^export (?!default)", "", joined, flags=re.MULTILINE)


def _component(name: str, script: str = "") -> Any:
    script = script or (_FRONTEND / "stub.js").read_text("utf-8").replace("RENDERER", name)
    return st.components.v2.component(f"playground_{name}", js=script, isolate_styles=False)


_outbox = _component("outbox", _script())
_address, _blocks, _delivery, _receipt = map(
    _component, ("address", "blocks", "delivery", "receipt")
)


@cache
def _settings(runtime_id: int) -> Spec:
    # Declaring a folder as a component makes the server offer its files: no CDN, and no copy.
    folder = Path(plotly.__file__).parent / "package_data"
    served = legacy_components.declare_component("plotly", path=folder)
    url = f"component/{served.name}/plotly.min.js?v={plotly.__version__}"
    css = "\n".join((_FRONTEND / f"{name}.css").read_text("utf-8") for name in _STYLES)
    return {"css": css, "themes": THEMES, "plotlyUrl": url}


def outbox() -> Spec:
    """The browser's last message: the visit that it is for, and its events, oldest first."""
    settings = _settings(id(Runtime.instance()))
    return _outbox(key="outbox", data=settings, on_mail_change=lambda: None).get("mail") or {}


def _encoded(data: Any) -> str:
    """As text, since Streamlit would encode it twice, with a far slower encoder."""
    return orjson.dumps(data, option=orjson.OPT_SERIALIZE_NUMPY).decode()


def address(data: Spec) -> None:
    _address(key="address", data=_encoded(data))


def blocks(key: str, listed: list[Spec]) -> None:
    _blocks(key=key, data=_encoded(listed))


def delivery(number: int, content: bytes) -> None:
    """A download goes over the page's own connection, so no other request can fail to find it."""
    _delivery(key=f"delivery-{number}", data=f"{number}\n".encode() + content)


def receipt(data: Spec) -> None:
    _receipt(key="receipt", data=_encoded(data))
