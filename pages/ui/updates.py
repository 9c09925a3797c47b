"""Sends the screen to the browser in few messages, with only the parts that the browser lacks."""

import hashlib
import time
from collections.abc import Iterable
from typing import Any

import orjson

from pages.ui import components
from playground_core.lab.figures.basics import Spec
from playground_core.lab.figures.text import Html
from playground_core.lab.views.blocks import Block, Box, Chart, Player


def described(block: Block) -> Spec:
    if isinstance(block, Html):
        return {"block": "html", "html": str(block)}
    inner = {"blocks": list(map(described, block.blocks))} if isinstance(block, Box) else {}
    return {"block": type(block).__name__.lower(), **vars(block), **inner}


class Updates:
    """Collects parts, named by their digests: blocks, a chart's points, animations, undo steps."""

    def __init__(self, channel: Any, held: Iterable[str]) -> None:
        self.channel = channel
        self._held = set(held)
        self._waiting: Spec = {}
        self._run, self._count = time.time(), 0
        # The slot that is being computed, and its blocks so far.
        self.unfinished: tuple[str, list[Block]] = "", []
        self._last_progress: Spec = {}

    def add(self, **fields: Any) -> None:
        self._waiting |= fields

    def fill(self, slot: str, blocks: Iterable[Block], is_whole: bool = True) -> None:
        """Set a slot's blocks. Unless `is_whole`, the old blocks below them stay visible."""
        self._set(slot, self._names(blocks), is_whole)

    def _names(self, blocks: Iterable[Block]) -> list[str]:
        return [self.part(self._with_points_apart(block)) for block in blocks]

    def _set(self, slot: str, names: list[str], is_whole: bool) -> None:
        self._waiting.setdefault("slots", {})[slot] = {"blocks": names, "isWhole": is_whole}

    def show_progress(self, bar: Spec, preview: Iterable[Block]) -> None:
        """Show the bar. In the panel, the results so far replace the old ones."""
        slot, blocks = self.unfinished
        shown: Spec = bar | {"slot": slot}
        if slot == "panel":
            shown["blocks"] = self._names([*blocks, *preview])
        if shown != self._last_progress:
            self._last_progress = shown
            self.add(progress=shown)
            if slot == "panel":
                self._set(slot, shown["blocks"], is_whole=True)

    def _with_points_apart(self, block: Block) -> Spec:
        spec = described(block)
        if isinstance(block, Chart):
            traces = block.figure["data"]
            data = [self.part(one) if one.get("meta") == "points" else one for one in traces]
            spec["figure"] = block.figure | {"data": data}
        if isinstance(block, Player):
            spec["frames"] = self.part({"frames": block.frames})
        return spec

    def part(self, spec: Spec) -> str:
        encoded = components.encoded(spec)
        name = hashlib.blake2b(encoded, digest_size=6).hexdigest()
        if name not in self._held:
            self._held.add(name)
            self._waiting.setdefault("parts", {})[name] = orjson.Fragment(encoded)
        return name

    def send(self) -> None:
        if self._waiting:
            self._count += 1
            waiting, self._waiting = self._waiting | {"run": self._run, "count": self._count}, {}
            with self.channel:
                components.update(self._count, waiting)
