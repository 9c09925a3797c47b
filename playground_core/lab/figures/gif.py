"""Joins the frames that the browser has drawn into a GIF."""

import io
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from PIL import Image

from playground_core.resources import budget, progress
from playground_core.validation.refusal import Refusal

FILE_NAME = "animation.gif"
SIZE = (1280, 720)
MAX_FRAMES = 100
MAX_FRAME_BYTES = 2 * budget.MEGABYTE
_MILLISECONDS = (20, 5000)
# Pillow keeps a byte for each pixel of each frame, and the file takes at most half as much again.
_BYTES_PER_FRAME = SIZE[0] * SIZE[1] * 3 // 2
_WORKING_BYTES = 30 * budget.MEGABYTE


class GifFrame(NamedTuple):
    """One of `total` frames, which is shown for `milliseconds`."""

    png: bytes
    milliseconds: int
    total: int


def write_gif(frames: Sequence[GifFrame]) -> bytes:
    """A GIF that loops. It is refused unless every frame is there, as a PNG of the right size."""
    if not frames or len(frames) != frames[0].total:
        raise Refusal(
            "The server could not keep every frame, so no GIF was made. Try again in a few minutes."
        )
    budget.reserve(_WORKING_BYTES + len(frames) * _BYTES_PER_FRAME, "Choose a shorter animation.")
    shortest, longest = _MILLISECONDS
    durations = [min(max(frame.milliseconds, shortest), longest) for frame in frames]
    pictures, file = _pictures(frames), io.BytesIO()
    next(pictures).save(
        file, "GIF", save_all=True, append_images=pictures, duration=durations, loop=0
    )
    return file.getvalue()


def _pictures(frames: Sequence[GifFrame]) -> Iterator[Image.Image]:
    for done, frame in enumerate(frames):
        progress.checkpoint(done / len(frames))
        try:
            picture = Image.open(io.BytesIO(frame.png), formats=["PNG"])
            if picture.size != SIZE:  # Checked before its pixels take any memory.
                raise ValueError(picture.size)
            colours = picture.convert("RGB")
        except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
            raise Refusal("A frame arrived damaged, so no GIF was made. Try again.") from error
        # One colour is left free, for the pixels that a frame does not change.
        yield colours.quantize(255)
