"""Writes blocks as one HTML file that needs no network, and that prints."""

import html
import json
import re
from collections.abc import Iterable, Iterator
from importlib.resources import files

from playground_core.lab.figures import standalone, text
from playground_core.lab.figures.mathml import mathml
from playground_core.lab.views import blocks
from playground_core.lab.views.blocks import Block

_CHART_HEIGHT = 420
# The file can load nothing, whatever it holds.
_POLICY = "default-src 'none'; img-src data: blob:; script-src 'unsafe-inline'; "
_POLICY += "style-src 'unsafe-inline'"
_USERS_MATHS = re.compile(r'<span class="pg-maths" data-latex="([^"]*)">[^<]*</span>')
_DRAW = """for (const chart of document.querySelectorAll("[data-figure]")) {
  const { data, layout } = JSON.parse(chart.dataset.figure);
  Plotly.newPlot(chart, data, layout, { staticPlot: true });
}"""


def document(title: str, content: Iterable[Block]) -> Iterator[str]:
    """Yields the file in pieces, a block at a time. Controls are left out."""
    style = (files(__package__) / "document.css").read_text("utf-8")
    yield (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        f"{text.tag('title', title)}<style>{style}</style></head><body>\n"
    )
    has_charts = False
    for markup in map(_markup, content):
        has_charts = has_charts or ' data-figure="' in markup
        yield f"{markup}\n"
    if has_charts:
        yield f"<script>{standalone.plotly_script()}</script><script>{_DRAW}</script>"
    yield "</body></html>\n"


def _markup(block: Block) -> text.Html:
    match block:
        case text.Html():
            return text.Html(_USERS_MATHS.sub(lambda found: mathml(html.unescape(found[1])), block))
        case blocks.Formula(latex):
            return text.tag("div", mathml(rf"\displaystyle {latex}"), class_="pg-formula")
        case blocks.Box(kind, inner):
            return text.tag("div", *map(_markup, inner), class_=f"pg-{kind}")
        case blocks.Chart():
            return _chart(block)
        case blocks.Code(python):
            return text.tag("pre", python)
        case blocks.TreeDrawing() | blocks.NetworkDrawing():  # Only the app's script draws these.
            return text.paragraph(block.summary)
    return text.Html("")


def _chart(chart: blocks.Chart) -> text.Html:
    figure = standalone.still(chart.figure)
    # Plotly doesn't wrap a long title, and a caption does.
    title = figure["layout"].pop("title", {}).get("text", "")
    height = chart.height if isinstance(chart.height, int) else _CHART_HEIGHT
    described = {"aria-label": chart.summary, "data-figure": json.dumps(figure)}
    return text.tag(
        "figure",
        text.tag("figcaption", html.unescape(title)),
        text.tag("div", role="img", style=f"height:{height}px", **described),
        text.tag("noscript", f"This chart is drawn if the browser allows scripts. {chart.summary}"),
    )
