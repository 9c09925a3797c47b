"""Chooses the nodes of a tree to draw, and has Graphviz place them.

The server does not know the panel's width, so it offers several layouts, each with fewer nodes
than the last. Graphviz is given only the boxes' sizes, and never the user's text.
"""

import heapq
import re
import threading
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache

import pygraphviz

from playground_core.lab.figures.basics import Spec
from playground_core.lab.figures.diagrams.tree import Diagram, Place

MAX_LEAVES = 500
# Each layout has this share of the leaves of the one before.
_SHRINK = 0.8
_OPENED_LEAVES = 4
# In pixels, for type of 12 px.
_LINE, _PADDING, _NARROWEST_PANEL = 14, 4, 360
_WIDE_LINE, _QUESTION_WIDTH, _LABEL_WIDTH = 170, 112, 84
_PIXELS_PER_INCH = 72
# Graphviz does not promise to be thread-safe.
_GRAPHVIZ = threading.Lock()


def top_places(diagrams: Sequence[Diagram], top: Place, max_leaves: int) -> set[Place]:
    """The places to draw from `top` down, with at most `max_leaves` ends.

    If the first diagram is pruned, the splits that it kept come first. Then come those that the
    most diagrams have, and then the highest.
    """
    shown, ends, first = {top}, 1, diagrams[0]
    waiting: list[tuple[tuple, Place]] = [((), top)]
    while waiting:
        place = heapq.heappop(waiting)[-1]
        count = max(len(one.branches(one.find(place))) for one in diagrams)
        count = min(count, max_leaves) if place == top else count
        if not count or ends + count - 1 > max_leaves:
            continue
        ends += count - 1
        for child in ((*place, branch) for branch in range(count)):
            shown.add(child)
            nodes = [(one, node) for one in diagrams if (node := one.find(child)) is not None]
            # Of a branch that pruning removed, only the top is drawn until it is opened.
            if live := [(one, node) for one, node in nodes if one.tree.is_live[node]]:
                rows = max(float(one.tree.size[node]) for one, node in live)
                votes = sum(one.asks(node) for one, node in live)
                is_kept = first.asks(first.find(child)) and not first.tree.is_live.all()
                heapq.heappush(waiting, ((not is_kept, -votes, len(child), -rows), child))
    return shown


def opened_places(diagram: Diagram, shown: set[Place], place: Place, size: int) -> set[Place]:
    """`shown`, with each "+ more" opened that hides `place`."""
    for depth in range(min(map(len, shown)), len(place)):
        if place[: depth + 1] not in shown:
            shown = shown | top_places([diagram], place[:depth], size) | {place[: depth + 1]}
    return shown


def drawing(
    diagrams: Sequence[Diagram],
    max_leaves: int,
    top: Place = (),
    ways: Collection[Place] = (),
    charts: Callable[[int], Spec] | None = None,
) -> tuple[list[Spec], list[list[Spec]]]:
    """Layouts that suit all the diagrams, so that a box never moves, and each diagram's boxes.

    Every layout starts at `top`, and reaches each of the places `ways`.
    """
    choices: list[list[Place]] = []
    count = max_leaves
    while count >= 2:
        shown = top_places(diagrams, top, count)
        n_ends = sum((*place, 0) not in shown for place in shown)
        for way in ways:
            shown = opened_places(diagrams[0], shown, way, min(count, _OPENED_LEAVES))
        choices.append(sorted(shown))
        # The layout of every node scrolls, so it needs no smaller ones.
        count = 0 if count == MAX_LEAVES else int(_SHRINK * n_ends)
    places = sorted(set().union(*choices))
    boxes = [[box for at in places if (box := _box(one, at, charts))] for one in diagrams]
    sizes: dict[str, tuple[int, ...]] = {}
    for box in (box for own in boxes for box in own):
        size = _size(box)
        sizes[box["place"]] = tuple(map(max, size, sizes.get(box["place"], size)))
    layouts = []
    for choice in choices:
        layouts.append(_layout(choice, sizes))
        if layouts[-1]["width"] <= _NARROWEST_PANEL:
            break
    return layouts, boxes


def place_name(place: Place) -> str:
    return "/".join(map(str, ("root", *place)))


def _box(diagram: Diagram, place: Place, charts: Callable[[int], Spec] | None) -> Spec | None:
    """The box at `place`, with its text broken into lines."""
    if (node := diagram.find(place)) is None:
        return None
    box, parent = diagram.box(node), diagram.find(place[:-1])
    answer = diagram.answer(parent, place[-1]) if place and parent is not None else ""
    room, facts = _QUESTION_WIDTH if box["branches"] else _LABEL_WIDTH, box["facts"]
    if charts:
        box["chart"] = charts(node)
        if box["branches"]:  # A split's chart makes its box wide enough for longer lines.
            room, facts = _WIDE_LINE, [*facts[:-2], ", ".join(facts[-2:])]
    return box | {
        "place": place_name(place),
        "answer": _wrapped(answer, _LABEL_WIDTH),
        "headline": _wrapped(box["headline"], room),
        "facts": [line for fact in facts for line in _wrapped(fact, max(room, _QUESTION_WIDTH))],
    }


def _size(box: Spec) -> tuple[int, ...]:
    """The box's width and height, and those of the label above it."""
    lines, chart = [*box["headline"], *box["facts"]], box.get("chart", {"width": 0, "height": 0})
    width = max(chart["width"], *map(_text_width, lines)) + 2 * _PADDING
    height = chart["height"] + _LINE * len(lines) + 2 * _PADDING
    return width, height, max(map(_text_width, box["answer"])), _LINE * len(box["answer"])


@lru_cache(maxsize=1024)
def _letter_width(letter: str) -> float:
    if unicodedata.east_asian_width(letter) in "WF":
        return 12
    if letter in "mwMW%@" or unicodedata.category(letter) == "So":
        return 10
    return 3.3 if letter in " \u00a0.,:;'ijlI" else 7.3 if letter.isupper() else 6.2


def _text_width(text: str) -> int:
    """An estimate, in pixels. The browser narrows a line that turns out to be wider."""
    return round(sum(map(_letter_width, text)))


def _wrapped(text: str, width: int) -> list[str]:
    """Lines that break after spaces and underscores, and inside only the longest words."""
    lines = [""]
    # Control characters are not allowed in an SVG file.
    text = re.sub(r"[\x00-\x1f\ufffe\uffff]", " ", text)
    for word in re.findall(r"(?:[≤>] )?[^ _]{1,18}[ _]*|[ _]", text):
        if lines[-1] and _text_width(lines[-1] + word.rstrip()) > width:
            lines.append("")
        lines[-1] += word
    return [line.rstrip() for line in lines]


def _layout(places: Sequence[Place], sizes: dict[str, tuple[int, ...]]) -> Spec:
    """The drawing's size, and for each box its middle, top, width and height."""
    own, branches = [sizes[place_name(at)] for at in places], defaultdict(list)
    for number, place in enumerate(places[1:], 1):
        branches[place[:-1]].append(f"n{number}")
    # Graphviz centres a level's nodes, so they are all given one height, to line up their tops.
    levels: dict[int, tuple[int, int]] = {}
    for place, (_, height, _, label) in zip(places, own, strict=True):
        tallest, above = levels.get(len(place), (0, 0))
        levels[len(place)] = max(tallest, height), max(above, label if place != places[0] else 0)
    lines = []
    for number, (place, (width, _, label, _)) in enumerate(zip(places, own, strict=True)):
        across, down = (
            n / _PIXELS_PER_INCH for n in (max(width, label) + 3, sum(levels[len(place)]))
        )
        lines.append(f"n{number} [width={across:.3f} height={down:.3f}]")
        # An upright middle edge centres a node over its branches. A huge tree has no room for it.
        children = branches[place]
        if children and len(children) % 2 == 0 and len(places) < MAX_LEAVES:
            children.insert(len(children) // 2, f"gap{number}")
        for at, child in enumerate(children):
            lines.append(f"n{number} -> {child} [weight={9 if 2 * at + 1 == len(children) else 1}]")
    found, boxes = _run_graphviz("\n".join(lines)), {}
    width, height = found["size"]
    for number, (place, size) in enumerate(zip(places, own, strict=True)):
        (x, y), (tallest, above) = found[f"n{number}"], levels[len(place)]
        boxes[place_name(place)] = [x, height - y + (above - tallest) / 2, *size[:2]]
    return {"width": width, "height": height, "boxes": boxes}


@lru_cache(maxsize=128)
def _run_graphviz(statements: str) -> dict[str, tuple[int, int]]:
    """The graph's "size", and the middle of each node, in pixels from the bottom left."""
    source = f"""digraph {{
        graph [nodesep=0.02 ranksep=0.36 ordering=out splines=none]
        node [shape=box fixedsize=true label="" width=0.01 height=0.01]
        {statements}
    }}"""
    with _GRAPHVIZ:
        graph = pygraphviz.AGraph(string=source)
        plain = graph.draw(format="plain", prog="dot").decode()
        graph.close()
    found = re.findall(r"^(?:graph \S+|node (\w+)) (\S+) (\S+)", plain, re.MULTILINE)
    return {
        name or "size": (round(float(x) * _PIXELS_PER_INCH), round(float(y) * _PIXELS_PER_INCH))
        for name, x, y in found
    }
