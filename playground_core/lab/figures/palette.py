"""One colour, one marker and one glyph for each class, everywhere."""

from typing import NamedTuple

import numpy as np
from PIL import ImageColor
from plotly.colors import sequential

from playground_core.validation.checks import Array, Floats


class Style(NamedTuple):
    colour: str
    symbol: str
    glyph: str


# The first seven follow Okabe and Ito's colour-blind-safe hues. Shapes tell the rest apart.
STYLES = (
    Style("#2478d4", "circle", "●"),
    Style("#e8830c", "square", "■"),
    Style("#009e73", "triangle-up", "▲"),
    Style("#cc6fa7", "diamond", "◆"),
    Style("#b8a400", "triangle-down", "▼"),
    Style("#45b4e8", "star", "★"),
    Style("#c8401e", "cross", "✚"),
    Style("#7d5fd3", "pentagon", "⬟"),
    Style("#96674a", "triangle-left", "◀"),
    Style("#6f8796", "triangle-right", "▶"),
    Style("#76b041", "hexagon", "⬢"),
    Style("#e0457b", "hourglass", "⧗"),
    Style("#12a5ad", "bowtie", "⧓"),
    Style("#a845b5", "triangle-ne", "◥"),
    Style("#d9a066", "triangle-sw", "◣"),
    Style("#5560b0", "triangle-nw", "◤"),
    Style("#5d8233", "triangle-se", "◢"),
    Style("#f07f72", "diamond-tall", "⧫"),
    Style("#a498e8", "star-diamond", "✦"),
    Style("#9a9a78", "hexagram", "✶"),
)
# Lines differ by their dashes, as points do by their shapes.
DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")
NOISE = Style("#8a91a0", "x", "✖")
ACCENT = "#4f68e6"
STAR = "#ffd21f"
DOUBT = "#9455d3"
# For the sign of a weight or of a hidden unit's value.
POSITIVE, NEGATIVE = "#2a9d4b", "#9455d3"

# Figures use these names, and the browser puts in its own theme's values.
INK, MUTED, GRID, PAPER, FONT = "@ink", "@muted", "@grid", "@paper", "@font"
THEMES = {
    "light": {INK: "#1b2230", MUTED: "#667085", GRID: "rgba(27,34,48,0.1)", PAPER: "#ffffff"},
    "dark": {INK: "#e8ebf2", MUTED: "#9aa3b5", GRID: "rgba(232,235,242,0.13)", PAPER: "#12161f"},
}
VALUE_SCALE = sequential.Viridis
COLOURSCALE = [[at / (len(VALUE_SCALE) - 1), colour] for at, colour in enumerate(VALUE_SCALE)]


def style(index: int) -> Style:
    return NOISE if index < 0 else STYLES[index % len(STYLES)]


def rgb(colour: str) -> tuple[int, ...]:
    return ImageColor.getrgb(colour)


def faded(colour: str, opacity: float) -> str:
    return "rgba({},{},{},{})".format(*rgb(colour), opacity)


def value_colours(shares: Floats) -> Array:
    """The scale's red, green and blue at each share from 0 to 1."""
    anchors = np.array([rgb(colour) for colour in VALUE_SCALE])
    places = np.linspace(0, 1, len(anchors))
    return np.column_stack([np.interp(shares, places, channel) for channel in anchors.T]).round()
