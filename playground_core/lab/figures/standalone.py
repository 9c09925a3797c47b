"""Figures for use outside our own chart component, with the theme's colours filled in."""

import json

import plotly.graph_objects as go

from playground_core.lab.figures.basics import CLEAR, Spec
from playground_core.lab.figures.palette import FONT, PAPER, THEMES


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


def plotly_figure(figure: Spec) -> go.Figure:
    """A Plotly figure for a notebook. Its background is white, as the theme is not known."""
    paper = {"paper_bgcolor": PAPER, "plot_bgcolor": PAPER, "height": 540}
    layout = figure["layout"] | paper | {"dragmode": "zoom", "hovermode": "closest"}
    layout["legend"] = layout["legend"] | {"bgcolor": CLEAR}
    if "title" in layout:
        layout["title"] = layout["title"] | {"y": 0.98, "yanchor": "top"}
        layout["margin"] = layout["margin"] | {"t": layout["margin"]["t"] + 24}
    return go.Figure(themed(figure | {"layout": layout}, "light"))
