"""Figures for use outside our own chart component, with the theme's colours filled in."""

import json

import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from playground_core.lab.figures.basics import CLEAR, Spec
from playground_core.lab.figures.palette import FONT, PAPER, THEMES

# What only the pointer would show.
_FOR_THE_POINTER = ("customdata", "hovertemplate", "hovertext")


def themed(figure: Spec, name: str) -> Spec:
    theme = THEMES[name] | {FONT: "sans-serif"}

    def recolour(part: Spec) -> Spec:
        return {
            key: theme.get(value, value)
            if isinstance(value, str) and key.endswith(("color", "family"))
            else value
            for key, value in part.items()
        }

    found = json.loads(json.dumps(figure), object_hook=recolour)
    found["layout"]["template"] = "none"
    return found


def _on_paper(figure: Spec) -> Spec:
    """The figure on white, as the theme of a notebook or a printer is not known."""
    layout = figure["layout"] | {"paper_bgcolor": PAPER, "plot_bgcolor": PAPER}
    layout["legend"] = layout["legend"] | {"bgcolor": CLEAR}
    return themed(figure | {"layout": layout}, "light")


def plotly_figure(figure: Spec) -> go.Figure:
    """A Plotly figure for a notebook."""
    figure = _on_paper(figure)
    layout = figure["layout"]
    layout |= {"height": 540, "dragmode": "zoom", "hovermode": "closest"}
    if "title" in layout:
        layout["title"] |= {"y": 0.98, "yanchor": "top"}
        layout["margin"]["t"] += 24
    return go.Figure(figure)


def still(figure: Spec) -> Spec:
    """The figure for a page that is passed on. It holds nothing of a row that it doesn't show."""
    figure = _on_paper(figure)
    figure["layout"].pop("meta", None)
    for trace in figure["data"]:
        for key in _FOR_THE_POINTER:
            trace.pop(key, None)
        if trace.get("mode") == "markers":
            _blank_unseen(trace, figure["layout"])
    return figure


def _blank_unseen(trace: Spec, layout: Spec) -> None:
    """Blanks the values of each point that lacks a coordinate, or lies outside the axes."""

    def is_seen(axis: str, value: float | None) -> bool:
        spec = layout.get(f"{axis}axis", {})
        ends = None if spec.get("type") == "log" else spec.get("range")
        return value is not None and (not ends or min(ends) <= value <= max(ends))

    columns = [trace["x"], trace["y"], trace["marker"].get("color")]
    for at, (x, y) in enumerate(zip(trace["x"], trace["y"], strict=True)):
        if not (is_seen("x", x) and is_seen("y", y)):
            for column in columns:
                if isinstance(column, list):
                    column[at] = None


def plotly_script() -> str:
    return str(get_plotlyjs())
