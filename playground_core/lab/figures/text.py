"""HTML for the text on the page. Everything is escaped here, so a user's text stays text."""

import html
import math
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from playground_core.explanation.calculation import cell_text
from playground_core.explanation.phrases import counted
from playground_core.explanation.phrases import shorten as shorten
from playground_core.formatting import show
from playground_core.lab.catalogue.metrics import Metric
from playground_core.lab.figures.palette import style

# Maths has no space inside its dollar signs and no digit after them, so "$5 to $9" stays text.
_DOLLARS = re.compile(
    r"""\\\$
    | \$\$ (?P<display> [^$]+ ) \$\$
    | (?<![A-Za-z0-9]) \$ (?!\s) (?P<inline> (?:[^$\\]|\\.)+ ) (?<!\s) \$ (?!\d)
    | \$\ (?=[^$]*[\\^_]) (?P<padded> [^$]+ ) \ \$ (?!\d)""",
    re.VERBOSE,
)
# Links, images, HTML and macros. The browser's typesetter is told to refuse the first three too.
_NOT_MATHS = re.compile(r"\\(href|url|includegraphics|html|[gex]?def|let|futurelet|\w*command)")


count = counted


class Html(str):
    """Markup that we built ourselves."""


def escape(content: Any) -> Html:
    return content if isinstance(content, Html) else Html(html.escape(str(content)))


def tag(name: str, *content: Any, **attributes: str) -> Html:
    listed = "".join(f' {key.rstrip("_")}="{escape(value)}"' for key, value in attributes.items())
    return Html(f"<{name}{listed}>{joined(*content)}</{name}>")


def joined(*content: Any) -> Html:
    return Html("".join(map(escape, content)))


def with_maths(words: str) -> Html:
    """Text in which LaTeX between dollar signs is marked for the browser to typeset."""
    parts, end = [], 0
    for found in _DOLLARS.finditer(words):
        latex = found["display"] or found["inline"] or found["padded"]
        parts.append(words[end : found.start()])
        if latex and not _NOT_MATHS.search(latex):
            parts.append(tag("span", found[0], class_="pg-maths", **{"data-latex": latex}))
        else:
            parts.append(found[0] if latex else "$")
        end = found.end()
    return joined(*parts, words[end:])


def plot_text(content: Any, longest: int = 60) -> str:
    """Escapes text for Plotly, which would otherwise read tags, entities, `%{…}` and `$…$`."""
    escaped = html.escape(shorten(str(content), longest), quote=False)
    return escaped.replace("$", "&#36;").replace("%{", "&#37;{")


def percent(share: float) -> str:
    """A share as a percentage. It is never rounded to 100% or 0%."""
    if math.isnan(share):
        return "undefined"
    rounded = f"{100 * share:.1f}"
    if 0 < share < 1 and rounded in ("0.0", "100.0"):
        return "<0.1%" if share < 0.5 else ">99.9%"
    return f"{rounded}%"


def decimal(value: float, places: int = 3) -> str:
    written = f"{round(value, places) + 0.0:.{places}f}".replace("-", "−")
    return written if abs(value) < 1000 else show(value)


def amount(value: float, digits: int = 4) -> str:
    """A score in the target's units, with separators if it has five or more whole digits."""
    return f"{value:,.0f}".replace("-", "−") if 1e4 <= abs(value) < 1e15 else show(value, digits)


def rough(value: float) -> str:
    """A large number to three digits, such as −7.9e8."""
    if not math.isfinite(value):
        return show(value)
    return re.sub(r"e\+0?", "e", f"{value:.3g}").replace("-", "−")


def silhouette(value: float) -> str:
    """A silhouette score to four decimal places, as textbook exercises give it."""
    return decimal(value, 4)


def score(metric: Metric, value: float) -> str:
    if metric.style == "amount":
        return amount(value)
    return percent(value) if metric.style == "percent" else decimal(value)


def score_range(metric: Metric, low: float, high: float) -> str:
    """A score's interval, with one digit less than the score itself."""
    if metric.style == "percent":
        return f"{math.floor(100 * low)} to {math.ceil(100 * high)}%"
    is_small = metric.style == "decimal" and abs(low) < 1000
    first, last = (
        f"{round(end, 2) + 0.0:.2f}" if is_small else amount(end, 3) for end in (low, high)
    )
    return f"{first} to {last}".replace("-", "−") if first != last else ""


def class_label(index: int, name: Any) -> Html:
    mark = tag("i", style(index).glyph, class_="pg-mark", style=f"color:{style(index).colour}")
    return joined(mark, name)


def paragraph(*sentences: str | None, kind: str = "pg-text") -> Html:
    """The sentences that are not empty, with spaces between them. With none, it is empty too."""
    words = Html(" ".join(map(escape, filter(None, sentences))))
    return words and tag("p", words, class_=kind)


def note(*sentences: str | None) -> Html:
    return paragraph(*sentences, kind="pg-note")


def first_few(limit: int, total: int, things: str) -> str:
    """Says that a list was cut short at `limit`, if it was."""
    return f"The first {limit} of {total:,} {things} are shown." if total > limit else ""


def calculation(*content: Any, **attributes: str) -> Html:
    """One line of a calculation, or an equation."""
    return tag("p", *content, class_="pg-sum", **attributes)


def details(summary: str, *content: Any, **attributes: str) -> Html:
    """Content that is folded away under a summary."""
    return tag("details", tag("summary", summary), *content, **attributes)


def title(content: str) -> Html:
    return tag("h3", content, class_="pg-title")


def notice(content: str, tone: str = "warning") -> Html:
    """A warning, or with the tone "info" a result. With no content, it is empty."""
    role = "alert" if tone == "warning" else "status"
    return tag("p", content, class_=f"pg-notice {tone}", role=role) if content else Html()


def scores(*items: tuple[str, str, bool], ranges: Mapping[str, str] = {}) -> Html:
    """Large numbers: (label, value, whether it is a main one). `ranges` are by label."""

    def entry(label: str, value: str, main: bool) -> Html:
        parts = [tag("dt", label, title=label), tag("dd", value)]
        if label in ranges:
            parts.append(tag("dd", ranges[label], class_="range", title="The 95% interval"))
        return tag("div", *parts, class_="" if main else "minor")

    return tag("dl", *(entry(*item) for item in items), class_="pg-scores")


def table(
    columns: Mapping[Any, Any], marked: Collection[int] = (), kind: str = "", is_part: bool = False
) -> Html:
    """`columns` has the cells under each heading, and `marked` the rows to highlight.

    `is_part` says that some were left out, so that a saved copy is named as a part.
    """
    texts = [
        [cell if isinstance(cell, str) else cell_text(cell) for cell in cells]
        for cells in columns.values()
    ]
    aligned = ["number" if _all_numbers(cells) else "" for cells in texts]
    head = [tag("th", name, class_=side) for name, side in zip(columns, aligned, strict=True)]
    # Written out, since a call to `tag` for each cell is slow on a long table.
    cells = [
        [f'<td class="{side}">{escape(cell)}</td>' for cell in column]
        for column, side in zip(texts, aligned, strict=True)
    ]
    return table_of_cells(
        head, zip(*cells, strict=True), marked, f"{kind} pg-part" if is_part else kind
    )


def table_of_cells(
    head: Iterable[Html], rows: Iterable[Iterable[str]], marked: Collection[int], kind: str
) -> Html:
    """A table whose cells are already markup."""
    lines = (
        tag("tr", Html("".join(row)), class_="marked" if index in marked else "")
        for index, row in enumerate(rows)
    )
    body = tag("table", tag("thead", tag("tr", *head)), tag("tbody", *lines))
    return tag("div", body, class_=f"pg-table {kind}", tabindex="0")


def _all_numbers(cells: Sequence[str]) -> bool:
    texts = [cell for cell in cells if cell not in ("", "undefined")]
    return bool(texts) and all(text.lstrip("−<>+")[:1] in tuple("0123456789∞") for text in texts)


def stack(*blocks: Html | None) -> Html:
    return tag("div", *filter(None, blocks), class_="pg-stack")
