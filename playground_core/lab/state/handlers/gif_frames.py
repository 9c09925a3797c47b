"""Keeps the frames of a GIF while the browser draws them."""

import base64
from contextlib import suppress

from playground_core.lab.figures import gif
from playground_core.lab.state import events
from playground_core.lab.state.state import State
from playground_core.lab.state.tables import Tables
from playground_core.resources import budget


def add(state: State, event: events.AddGifFrame, tables: Tables) -> State:
    """If a frame can't be kept, all are dropped. The GIF is then refused when it is asked for."""
    if event.index == 0:
        drop(state, event, tables)
    is_next = event.index == len(tables.gif_frames) < event.count <= gif.MAX_FRAMES
    if is_next and len(event.png) <= gif.MAX_FRAME_BYTES:
        with suppress(budget.NoRoom, ValueError):
            png = base64.b64decode(event.png)
            budget.hold_files(tables, tables.bytes_held + len(png), "Choose a shorter animation.")
            tables.gif_frames.append(gif.GifFrame(png, event.milliseconds, event.count))
            return state
    return drop(state, event, tables)


def drop(state: State, event: events.Event, tables: Tables) -> State:
    tables.gif_frames = []
    budget.hold_files(tables, tables.bytes_held)
    return state
