"""Puts views on screen. Each element costs the server time, so a run of blocks goes in one."""

import json
from collections.abc import Iterable, Iterator
from itertools import count

import streamlit as st

from pages.ui import components, uploads
from pages.ui.visit import Visit
from playground_core.lab.figures.basics import Spec
from playground_core.lab.figures.palette import FONT, THEMES
from playground_core.lab.figures.text import Html
from playground_core.lab.views import blocks
from playground_core.lab.views.blocks import Block, Box, Chart, Form, Player, Screen
from playground_core.lab.views.context import Context


def draw(screen: Screen, context: Context, visit: Visit, controls_first: bool) -> None:
    """The plot goes first unless its controls are new: a slow fit must not keep those back."""
    with st.container(key=screen.layout):
        places = {name: st.container(key=name) for name in screen.regions}
    is_plain = context.state.has_plain_charts
    for name in sorted(places, key=lambda name: name != "plot" and not controls_first):
        with places[name], context.progress("Working"):
            found = screen.regions[name]()
            _draw_region(name, _unboxed(found) if is_plain else found, visit, is_plain)


def _unboxed(found: Iterable[Block]) -> Iterator[Block]:
    for block in found:
        yield from _unboxed(block.blocks) if isinstance(block, Box) else [block]


def _draw_region(name: str, found: Iterable[Block], visit: Visit, is_plain: bool) -> None:
    run: list[Block] = []
    keys = (f"{name}-{index}" for index in count())

    def flush() -> None:
        if run and all(isinstance(block, Html) for block in run):
            st.html(f'<div class="pg-blocks">{"".join(map(str, run))}</div>')
        elif run:
            components.blocks(next(keys), list(map(_described, run)))
        run.clear()

    for block in found:
        is_ours = isinstance(block, Html | Form | Player | Box)
        if is_ours or (isinstance(block, Chart) and not is_plain):
            run.append(block)
            continue
        flush()
        match block:
            case Chart():
                _plain_chart(block)
            case blocks.Formula(latex):
                st.latex(latex)
            case blocks.TreeDrawing(dot, summary):
                st.container(key="tree-drawing").graphviz_chart(dot, alt=summary)
            case blocks.Code(python):
                st.code(python, "python")
            case blocks.FileBox(is_for_second):
                uploads.file_box(visit, is_for_second)
    flush()


def _described(block: Block) -> Spec:
    if isinstance(block, Html):
        return {"block": "html", "html": str(block)}
    inner = {"blocks": list(map(_described, block.blocks))} if isinstance(block, Box) else {}
    return {"block": type(block).__name__.lower(), **vars(block), **inner}


def _plain_chart(chart: Chart) -> None:
    theme = THEMES[st.context.theme.type or "light"] | {FONT: "sans-serif"}

    def recolour(part: Spec) -> Spec:
        return {
            key: theme.get(value, value)
            if isinstance(value, str) and key.endswith(("color", "family"))
            else value
            for key, value in part.items()
        }

    figure = json.loads(json.dumps(chart.figure), object_hook=recolour)
    figure["layout"]["template"] = "none"
    height = chart.height if isinstance(chart.height, int) else 520
    st.plotly_chart(figure, key=f"plain-{chart.name}", height=height, theme=None, alt=chart.summary)
