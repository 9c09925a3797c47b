import base64
import io

import pytest
from PIL import Image, ImageSequence

from playground_core.lab.figures import gif
from playground_core.lab.state import events
from playground_core.lab.views.screens import DOWNLOADS
from playground_core.resources import budget
from playground_core.validation.refusal import Refusal
from tests.lab.app import App

COLOURS = [(255, 255, 255), (36, 120, 212), (232, 131, 12)]


def png(colour, size=gif.SIZE):
    file = io.BytesIO()
    Image.new("RGB", size, colour).save(file, "PNG")
    return base64.b64encode(file.getvalue()).decode()


def frames(*pictures):
    return [events.AddGifFrame(at, len(pictures), one, 200) for at, one in enumerate(pictures)]


@pytest.fixture
def app():
    return App("/classify?data.n_samples=20")


def test_frames_become_a_looping_gif_and_their_memory_is_counted_until_they_are_dropped(app):
    before, abandoned = app.state, frames(*map(png, COLOURS[::-1]))[:2]
    app.do(*abandoned, *frames(*map(png, COLOURS)))
    made = Image.open(io.BytesIO(DOWNLOADS[gif.FILE_NAME](app.context)))
    assert (made.info["loop"], made.info["duration"]) == (0, 200)
    assert [one.convert("RGB").getpixel((9, 9)) for one in ImageSequence.Iterator(made)] == COLOURS
    assert budget.files[app.tables] > 0
    app.do(events.DropGifFrames())
    assert budget.files[app.tables] == 0
    assert app.state == before


@pytest.mark.parametrize(
    "sent",
    [
        [],
        frames(png("red"), png("blue"))[:1],
        frames(png("red"), png("blue"))[1:],
        frames(png("red"), png("blue", (10, 10))),
        frames(png("red"), png("blue")[:400]),
        frames("not base 64"),
        frames("A" * (gif.MAX_FRAME_BYTES + 4)),
    ],
)
def test_a_missing_or_damaged_frame_is_refused(app, sent):
    with pytest.raises(Refusal, match="no GIF was made"):
        DOWNLOADS[gif.FILE_NAME](app.do(*sent).context)


def test_a_full_server_keeps_no_frames(app, monkeypatch):
    first, second = frames(png("red"), png("blue"))
    app.do(first)
    monkeypatch.setattr(budget, "MAX_BYTES", 0)
    assert app.do(second).tables.bytes_held == 0
