"""Our components: events come in by the outbox, and updates fill the frame's slots."""

import re
import threading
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
# In a module's source: the path of each module that it imports.
_IMPORT = re.compile(r'^import [^;]*from "([^"]+)";$', re.MULTILINE)
_STYLES = ("layout", "content", "fields", "present")


def _modules(path: Path, found: dict[Path, str]) -> dict[Path, str]:
    """The source of that module and of all that it imports, each after those that it imports."""
    source = path.read_text("utf-8")
    for imported in _IMPORT.findall(source):
        if (other := (path.parent / imported).resolve()) not in found:
            _modules(other, found)
    found[path] = source
    return found


def _script() -> str:
    """The modules as one, sent with the page: a host's own routes can't break our controls."""
    joined = "\n".join(_modules(_FRONTEND / "start.js", {}).values())
    return re.sub(r"^import [^;]*;$|^export (?!default)", "", joined, flags=re.MULTILINE)


def _styles() -> str:
    """The style sheets as one, in which no type is smaller than presenting allows."""
    joined = "\n".join((_FRONTEND / f"styles/{name}.css").read_text("utf-8") for name in _STYLES)
    return re.sub(
        r"(?<=font-size: )[\d.]+(rem|px)", r"max(\g<0>, var(--pg-least-type, 0px))", joined
    )


def _component(name: str, script: str = "") -> Any:
    script = script or (_FRONTEND / "stub.js").read_text("utf-8").replace("RENDERER", name)
    return st.components.v2.component(f"playground_{name}", js=script, isolate_styles=False)


_library = _component("library", _script())
_outbox, _update, _slot, _blocks, _delivery, _own_tab = map(
    _component, ("outbox", "update", "slot", "blocks", "delivery", "ownTab")
)

# Declaring looks its caller up with `inspect.getmodule`, which fails if two threads begin at once.
_declaring = threading.Lock()


@cache
def _settings(runtime_id: int) -> Spec:
    # Declaring a folder as a component makes the server offer its files: no CDN, and no copy.
    folder = Path(plotly.__file__).parent / "package_data"
    with _declaring:
        served = legacy_components.declare_component("plotly", path=folder)
    url = f"component/{served.name}/plotly.min.js?v={plotly.__version__}"
    # Streamlit serves its own KaTeX, under a name that changes with each release.
    static = Path(st.__file__).parent / "static"
    katex = next(static.glob("static/js/katex.*.js")).relative_to(static).as_posix()
    return {
        "css": _styles(),
        "themes": THEMES,
        "plotlyUrl": url,
        "katexUrl": katex,
        "uploadsNeedCookie": st.get_option("server.enableXsrfProtection"),
    }


def library() -> None:
    """Our script and styles. By changing `wake`, the browser has the whole page run again."""
    _library(key="library", data=_settings(id(Runtime.instance())), on_wake_change=lambda: None)


def outbox() -> Spec:
    """The browser's last message: its visit, its events, oldest first, and the parts it holds."""
    return _outbox(key="outbox", on_mail_change=lambda: None).get("mail") or {}


def encoded(data: Any) -> bytes:
    """By us, since Streamlit would encode it twice, with a far slower encoder."""
    return orjson.dumps(data, option=orjson.OPT_SERIALIZE_NUMPY)


def update(count: int, data: Spec) -> None:
    _update(key=f"update-{count}", data=encoded(data).decode())


def slot(name: str) -> None:
    _slot(key=f"slot-{name}", data=name)


def blocks(key: str, listed: list[Spec]) -> None:
    _blocks(key=key, data=encoded(listed).decode())


def own_tab(key: str) -> None:
    """A link to the app in its own tab, which shows only where the browser would block uploads."""
    _own_tab(key=f"own-tab-{key}")


def delivery(number: int, content: bytes) -> None:
    """A download goes over the page's own connection, so no other request can fail to find it."""
    _delivery(key=f"delivery-{number}", data=f"{number}\n".encode() + content)
