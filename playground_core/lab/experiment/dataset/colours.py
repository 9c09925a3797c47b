"""Chooses each class's colour in the palette."""

import re
from collections.abc import Sequence
from itertools import count
from typing import Any

# Positions in the palette, by the names of their colours.
NAMED_HUES = {
    "blue": 0,
    "orange": 1,
    "green": 2,
    "pink": 3,
    "yellow": 4,
    "gold": 4,
    "cyan": 5,
    "red": 6,
    "purple": 7,
    "violet": 7,
    "brown": 8,
    "grey": 9,
    "gray": 9,
    "teal": 12,
    "magenta": 13,
}


def palette_places(classes: Sequence[Any]) -> list[int]:
    """Each class's position in the palette. A class that is named after a colour gets it."""
    named: dict[int, int] = {}
    for at, label in enumerate(classes):
        hues = {NAMED_HUES.get(word) for word in re.findall(r"[^\W\d_]+", str(label).lower())}
        if len(hues := hues - {None}) == 1 and (hue := hues.pop()) is not None:
            named.setdefault(hue, at)
    places = {at: hue for hue, at in named.items()}
    left = (place for place in count() if place not in named)
    return [places[at] if at in places else next(left) for at in range(len(classes))]
