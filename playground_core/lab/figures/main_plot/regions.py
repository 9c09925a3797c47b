"""A model's predictions over the plane, as a small PNG with sharp lines on top."""

import base64
import io
from collections.abc import Sequence

import numpy as np
from contourpy import contour_generator
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

from playground_core.lab.figures.basics import Spec, joined
from playground_core.lab.figures.palette import rgb, style, value_colours
from playground_core.validation.checks import Array, Bools, Floats, Ints

UNSURE_OPACITY, SURE_OPACITY = 0.05, 0.32
_VALUE_LEVELS = 128
_SMOOTHING = np.array([1, 2, 3, 4, 3, 2, 1]) / 16


def png(picture: Image.Image) -> str:
    data = io.BytesIO()
    picture.save(data, "PNG", compress_level=3)
    return "data:image/png;base64," + base64.b64encode(data.getvalue()).decode()


def indexed(cells: Array, colours: Array) -> Image.Image:
    """A picture whose cells, the first row at the bottom, index a table of RGBA colours."""
    picture = Image.fromarray(cells[::-1].astype(np.uint8))
    picture.putpalette(colours.astype(np.uint8).tobytes(), "RGBA")
    return picture


def placed(picture: Image.Image, xs: Floats, ys: Floats) -> Spec:
    """A layout image with the centre of each pixel on its grid point."""
    width, height = xs[1] - xs[0], ys[1] - ys[0]
    return {
        "source": png(picture),
        "xref": "x",
        "yref": "y",
        "x": xs[0] - width / 2,
        "y": ys[-1] + height / 2,
        "sizex": xs[-1] - xs[0] + width,
        "sizey": ys[-1] - ys[0] + height,
        "sizing": "stretch",
        "layer": "below",
    }


def winners_and_leads(scores: Floats) -> tuple[Ints, Floats]:
    """For scores shaped (classes, …): the first highest, and how far it is ahead of the next."""
    best, second = scores[0].copy(), np.full(scores[0].shape, -np.inf)
    winners = np.zeros(best.shape, np.intp)
    for index, layer in enumerate(scores[1:], 1):
        np.copyto(winners, index, where=layer > best)
        np.maximum(second, np.minimum(best, layer), out=second)
        np.maximum(best, layer, out=best)
    return winners, np.where(np.isfinite(second), best - second, 1.0)


def class_picture(winners: Ints, confidence: Floats, colours: Sequence[int]) -> Image.Image:
    """Each class in its colour, stronger where the model is surer. Noise stays blank."""
    levels = min(32, 256 // len(colours))
    opacities = np.linspace(UNSURE_OPACITY, SURE_OPACITY, levels) * 255
    table = [
        (*rgb(style(index).colour), alpha if index >= 0 else 0)
        for index in colours
        for alpha in opacities
    ]
    shades = (np.clip(confidence, 0, 1) * (levels - 1) + 0.5).astype(np.uint8)
    return indexed(winners.astype(np.uint8) * levels + shades, np.array(table))


def value_picture(values: Floats, low: float, high: float, opacity: float = 0.6) -> Image.Image:
    shares = np.clip((values - low) / ((high - low) or 1), 0, 1)
    colours = value_colours(np.linspace(0, 1, _VALUE_LEVELS))
    table = np.column_stack([colours, np.full(_VALUE_LEVELS, 255 * opacity)])
    return indexed(np.rint(shares * (_VALUE_LEVELS - 1)), table)


def shade_picture(shares: Floats, colour: str) -> Image.Image:
    table = [(*rgb(colour), alpha) for alpha in np.linspace(0, 190, 64)]
    return indexed(np.rint(np.clip(shares, 0, 1) * 63), np.array(table))


def level_lines(xs: Floats, ys: Floats, heights: Floats, *levels: float) -> list[Floats]:
    tracer = contour_generator(xs, ys, heights, line_type="Separate")
    return [np.asarray(piece) for level in levels for piece in tracer.lines(level)]


def boundary(
    xs: Floats, ys: Floats, winners: Ints, leads: Floats, soften: bool
) -> tuple[Floats, Floats]:
    """The line where the winner changes, placed between grid points by the leads on each side."""
    present = np.flatnonzero(np.bincount(winners.ravel()))
    # A tie has a winner too, so no lead may be exactly 0.
    leads = np.maximum(leads, 1e-12)
    pieces = []
    for index in present[: 1 if len(present) == 2 else None]:
        inside = winners == index
        # Tracing costs by the cell, so it covers only the box that holds the region.
        box = _around(inside.any(axis=1)), _around(inside.any(axis=0))
        heights = np.where(inside[box], leads[box], -leads[box])
        pieces += level_lines(xs[box[1]], ys[box[0]], heights, 0)
    cell = np.array([xs[1] - xs[0], ys[1] - ys[0]])
    return joined([_softened(piece, cell) for piece in pieces] if soften else pieces)


def _around(used: Array) -> slice:
    first, last = np.flatnonzero(used)[[0, -1]]
    return slice(max(first - 1, 0), last + 2)


def _softened(piece: Floats, cell: Floats) -> Floats:
    """Evens out the grid's staircase. No point moves by as much as half a cell."""
    if len(piece) < 2 * len(_SMOOTHING):
        return piece
    edge = len(_SMOOTHING) // 2
    offsets = np.pad(piece - piece[0], ((edge, edge), (0, 0)), "reflect", reflect_type="odd")
    smooth = sliding_window_view(offsets, len(_SMOOTHING), axis=0) @ _SMOOTHING + piece[0]
    return piece + np.clip(smooth - piece, -0.45 * cell, 0.45 * cell)


def outline(xs: Floats, ys: Floats, inside: Bools) -> list[Floats]:
    """Closed lines around a region, also where it runs off the grid."""
    xs, ys = (
        np.r_[2 * lines[0] - lines[1], lines, 2 * lines[-1] - lines[-2]] for lines in (xs, ys)
    )
    return level_lines(xs, ys, np.pad(inside, 1).astype(float), 0.5)
