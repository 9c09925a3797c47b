"""Puts views on screen.

Each Streamlit element costs the server time at every change, so the frame has fixed slots that the
browser fills from our updates. Elements are used only from the first block that Streamlit draws.
"""

from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from itertools import chain, count
from typing import Any

import streamlit as st

from pages.ui import components, uploads
from pages.ui.updates import Updates, described
from pages.ui.visit import Visit
from playground_core.lab.figures.standalone import themed
from playground_core.lab.figures.text import Html
from playground_core.lab.views import blocks
from playground_core.lab.views.blocks import Block, Box, Chart, FileBox, Form, Pause, Player, Screen
from playground_core.lab.views.context import Context

REGIONS = ("controls", "plot", "panel")
_BELOW_THE_FILE_BOX = "more-controls"


def frame() -> dict[str, Any]:
    """Create the containers that every page has. The style sheet lays them out or hides them."""
    with st.container(key="top"):
        components.slot("top")
    with st.container(key="page"):
        places = {name: st.container(key=name) for name in REGIONS}
    for name, place in places.items():
        with place:
            components.slot(name)
    with places["controls"]:
        file_box = st.container(key="file-box")
        components.slot(_BELOW_THE_FILE_BOX)
    return places | {"file-box": file_box}


def draw(
    screen: Screen, context: Context, visit: Visit, updates: Updates, places: dict[str, Any]
) -> None:
    """Draw each region. Only plain charts need `places`; without it, elements go in the panel."""
    updates.add(layout=screen.layout, isPresenting=context.state.is_presenting)
    updates.fill("top", screen.regions["top"]())
    for name in REGIONS:
        with context.progress(f"Computing the {name}"):
            found = iter(screen.regions[name]() if name in screen.regions else ())
            found = _unboxed(found) if places else found
            stop = _fill(name, found, updates, bool(places))
            if name == "controls":
                updates.add(hasFileBox=stop is not None)
                stop = _fill(_BELOW_THE_FILE_BOX, found, updates, bool(places))
            if stop is not None:
                with places.get(name, nullcontext()):
                    _draw_elements(name, chain([stop], found), visit, bool(places))


def _is_ours(block: Block, is_plain: bool) -> bool:
    drawings = blocks.TreeDrawing | blocks.NetworkDrawing | blocks.Formula
    return isinstance(block, Html | Form | Player | Box | drawings) or (
        isinstance(block, Chart) and not is_plain
    )


def _fill(slot: str, found: Iterator[Block], updates: Updates, is_plain: bool) -> Block | None:
    """Fill the slot up to the first block that Streamlit must draw, and return that block."""
    run: list[Block] = []
    updates.unfinished = slot, run
    for block in found:
        if isinstance(block, Pause):
            updates.fill(slot, run, is_whole=False)
        elif _is_ours(block, is_plain):
            run.append(block)
        else:
            updates.fill(slot, run)
            updates.unfinished = "", []
            return block
    updates.fill(slot, run)
    return None


def _unboxed(found: Iterable[Block]) -> Iterator[Block]:
    for block in found:
        yield from _unboxed(block.blocks) if isinstance(block, Box) else [block]


def _draw_elements(name: str, found: Iterable[Block], visit: Visit, is_plain: bool) -> None:
    run: list[Block] = []
    keys = (f"{name}-{index}" for index in count())

    def flush() -> None:
        if run and all(isinstance(block, Html) for block in run):
            st.html(f'<div class="pg-blocks">{"".join(map(str, run))}</div>')
        elif run:
            components.blocks(next(keys), list(map(described, run)))
        run.clear()

    for block in found:
        if _is_ours(block, is_plain):
            run.append(block)
            continue
        flush()
        match block:
            case Chart():
                _plain_chart(block)
            case blocks.Code(python):
                st.code(python, "python", wrap_lines=True)  # The keyboard cannot scroll it.
            case FileBox():
                with st.container(key="second-box"):
                    uploads.file_box(visit, is_for_second=True)
    flush()


def _plain_chart(chart: Chart) -> None:
    figure = themed(chart.figure, st.context.theme.type or "light")
    height = chart.height if isinstance(chart.height, int) else 520
    st.plotly_chart(figure, key=f"plain-{chart.name}", height=height, theme=None, alt=chart.summary)
