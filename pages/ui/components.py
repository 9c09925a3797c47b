"""Our components: the outbox for events, forms, charts and the film player."""

import json
from functools import cache
from pathlib import Path
from typing import Any

import orjson
import plotly
import streamlit as st
import streamlit.components.v1 as legacy_components
from streamlit.runtime import Runtime

from playground_core.lab.figures.palette import FONT, THEMES

Spec = dict[str, Any]

_FRONTEND = Path(__file__).parent / "frontend"
# They share one scope, and only start.js runs anything that needs the others.
_SCRIPTS = ("dom", "outbox", "grid", "fields", "chart", "pointer", "player", "actions", "start")
_STYLES = ("layout", "content", "fields")
STOCK_CHARTS = "stock-charts"


def _read(names: tuple[str, ...], suffix: str) -> str:
    return "\n".join((_FRONTEND / name).with_suffix(suffix).read_text("utf-8") for name in names)


def _component(name: str, script: str = "") -> Any:
    script = script or _read(("stub",), ".js").replace("RENDERER", name)
    return st.components.v2.component(f"playground_{name}", js=script, isolate_styles=False)


_outbox = _component("outbox", _read(_SCRIPTS, ".js"))
_form, _chart, _player, _receipt = map(_component, ("form", "chart", "player", "receipt"))


@cache
def _settings(runtime_id: int) -> Spec:
    # Declaring a folder as a component makes the server offer its files: no CDN, and no copy.
    folder = Path(plotly.__file__).parent / "package_data"
    served = legacy_components.declare_component("plotly", path=folder)
    url = f"component/{served.name}/plotly.min.js?v={plotly.__version__}"
    return {"css": _read(_STYLES, ".css"), "themes": THEMES, "plotlyUrl": url}


def outbox() -> list[Spec]:
    """What the user has done lately, oldest first. Some of it may have been seen before."""
    settings = _settings(id(Runtime.instance()))
    state = _outbox(key="outbox", data=settings, on_events_change=lambda: None)
    return state.get("events") or []


def receipt(number: float, page: str) -> None:
    """Tell the browser that the page is complete, up to that event."""
    _receipt(key="receipt", data={"number": number, "page": page})


def _encoded(data: Any) -> str:
    """As text, since Streamlit would encode it twice, with a far slower encoder."""
    return orjson.dumps(data, option=orjson.OPT_SERIALIZE_NUMPY).decode()


def form(key: str, *fields: Spec | None) -> None:
    _form(key=key, data=_encoded([field for field in fields if field]))


def player(frames: list[Spec]) -> None:
    _player(key="player", data=_encoded(frames))


def chart(name: str, figure: Spec, summary: str, height: int | str = 260, tool: str = "") -> None:
    """`summary` says in words what the chart shows. With a `tool`, the pointer acts on it."""
    if st.session_state.get(STOCK_CHARTS):
        _stock_chart(name, figure, summary, height if isinstance(height, int) else 520)
        return
    css_height = f"{height}px" if isinstance(height, int) else height
    data = {"name": name, "figure": figure, "summary": summary, "height": css_height}
    _chart(key=f"chart-{name}", data=_encoded(data | {"tool": tool or None}))


def _stock_chart(name: str, figure: Spec, summary: str, height: int) -> None:
    theme = THEMES[st.context.theme.type or "light"] | {FONT: "sans-serif"}

    def recolour(part: Spec) -> Spec:
        return {
            key: theme.get(value, value)
            if isinstance(value, str) and key.endswith(("color", "family"))
            else value
            for key, value in part.items()
        }

    figure = json.loads(json.dumps(figure), object_hook=recolour)
    figure["layout"]["template"] = "none"
    st.plotly_chart(figure, key=f"stock-{name}", height=height, theme=None, alt=summary)
