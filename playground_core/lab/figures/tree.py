"""A tree as Graphviz source. Nodes have generated ids, and all text is escaped."""

import html
import textwrap
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import graphviz

from playground_core.arithmetic import show
from playground_core.lab.figures.palette import ACCENT, style
from playground_core.lab.figures.text import count, shorten
from playground_core.trees.explain.nodes import Node

LEVELS = 4
MOST_BRANCHES = 16
_MOST_ENDS = 9
_MOST_WIDTH = 440
_BAR_WIDTH = 52
_INK, _GREY = "#1b2230", "#8a91a0"


@dataclass(frozen=True)
class Classes:
    names: Sequence[str] = ()
    colours: Sequence[int] = ()


def visible(nodes: Sequence[Node], top: int) -> list[int]:
    """The nodes from `top` down, in whole levels while they still fit."""
    shown, level, ends = [top], [top], 0
    width = _box_width([nodes[top]])
    for depth in range(1, LEVELS):
        ends += sum(not nodes[node].children for node in level)
        level = [child for node in level for child in nodes[node].children[:MOST_BRANCHES]]
        width += _box_width([nodes[node] for node in level])
        if depth > 1 and (ends + len(level) > _MOST_ENDS or width > _MOST_WIDTH):
            break
        shown += level
    return shown


def _box_width(level: Sequence[Node]) -> float:
    """Roughly, in points: names are not broken, so the longest word decides."""
    texts = [
        node.question if node.children else shorten(str(node.prediction), 12) for node in level
    ]
    longest = max((len(word) for text in texts for word in text.split()), default=0)
    return max(_BAR_WIDTH, 6.6 * min(longest, 30)) + 25


def tree_dot(
    nodes: Sequence[Node], shown: Sequence[int], classes: Classes, lit: Collection[int] = ()
) -> str:
    ends = [node for node in shown if not set(nodes[node].children) & set(shown)]
    # A narrow panel has room for only a few boxes side by side. Sideways, edge labels would
    # take up as much width as the boxes, so each answer goes at the top of its own box.
    sideways = len(ends) > 5
    dot = graphviz.Digraph(
        graph_attr={
            "rankdir": "LR" if sideways else "TB",
            "splines": "line" if sideways else "true",
            "bgcolor": "transparent",
            "nodesep": "0.07",
            "ranksep": "0.22",
        },
        node_attr={
            "shape": "box",
            "style": "rounded,filled",
            "fontname": "Helvetica",
            "fontsize": "12",
            "margin": "0.06,0.05",
        },
        edge_attr={"fontname": "Helvetica", "fontsize": "11", "arrowhead": "none"},
    )
    for node in (nodes[index] for index in shown):
        hidden = len(set(node.children) - set(shown))
        dot.node(
            f"n{node.id}",
            _label(node, classes, hidden, with_answer=sideways and node.id != shown[0]),
            id=f"node-{node.id}",
            tooltip=_tooltip(node, classes),
            fillcolor="#e4e6eb" if node.is_pruned_away else "#ffffff",
            color=ACCENT if node.id in lit else _GREY,
            penwidth="3" if node.id in lit else "1",
            style="rounded,filled" + ",dashed" * (node.is_pruned_away or node.is_bypassed),
        )
        if node.id != shown[0]:
            dot.edge(
                f"n{node.parent}",
                f"n{node.id}",
                None if sideways else f"< {_wrapped(node.answer, 12)} >",
                color=ACCENT if node.id in lit and node.parent in lit else _GREY + "99",
                penwidth=f"{0.7 + 9 * node.n_rows / nodes[shown[0]].n_rows:.1f}",
                style="dashed" if node.is_pruned_away else "solid",
                tooltip=count(node.n_rows, "row"),
            )
    return dot.source


def _escaped(text: str) -> str:
    # Even in an HTML label, Graphviz reads \N and \G as names.
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    return html.escape(printable, quote=False).replace("\\", "\\\\").replace("]", "&#93;")


def _wrapped(text: str, width: int) -> str:
    lines = textwrap.wrap(shorten(text, 70), width, break_long_words=False, break_on_hyphens=False)
    return "<BR/>".join(map(_escaped, lines)) or " "


def _label(node: Node, classes: Classes, hidden: int, with_answer: bool) -> str:
    ink = "#6b7280" if node.is_pruned_away else _INK
    if node.children and not node.is_leaf:
        headline = _wrapped(node.question, 11)
    elif node.counts is None:
        headline = show(node.prediction)
    else:
        look = style(classes.colours[classes.names.index(str(node.prediction))])
        mark = f'<FONT COLOR="{ink if node.is_pruned_away else look.colour}">{look.glyph}</FONT> '
        headline = mark + _wrapped(str(node.prediction), 11)
    small = (
        f"{count(node.n_rows, 'row')}<BR/>{_escaped(_short(node.impurity_name))} "
        f"{show(node.impurity, 3)}"
    )
    if hidden:
        small += "<BR/><B>+ more</B>"
    rows = [f"<B>{headline}</B>", f'<FONT POINT-SIZE="10">{small}</FONT>']
    if with_answer:
        rows.insert(0, f'<FONT POINT-SIZE="10"><I>{_wrapped(node.answer + ":", 14)}</I></FONT>')
    cells = "".join(f'<TR><TD><FONT COLOR="{ink}">{row}</FONT></TD></TR>' for row in rows)
    return (
        f'<<TABLE BORDER="0" CELLSPACING="0" CELLPADDING="0">{cells}{_bar(node, classes)}</TABLE>>'
    )


def _short(impurity_name: str) -> str:
    short = {"mean squared error": "MSE", "classification error": "error", "Gini impurity": "Gini"}
    return short.get(impurity_name, impurity_name)


def _bar(node: Node, classes: Classes) -> str:
    if node.counts is None or not node.n_rows:
        return ""
    widths = {
        colour: max(1, round(_BAR_WIDTH * rows / node.n_rows))
        for colour, rows in zip(classes.colours, node.counts, strict=True)
        if rows
    }
    parts = [
        f'<TD BGCOLOR="{style(colour).colour}{"55" * node.is_pruned_away}" FIXEDSIZE="TRUE" '
        f'HEIGHT="6" WIDTH="{width}"></TD>'
        for colour, width in widths.items()
    ]
    # Without a fixed size, a wide box would spread the parts of the bar apart.
    table = (
        f'<TABLE BORDER="0" CELLSPACING="0" CELLPADDING="0" FIXEDSIZE="TRUE" HEIGHT="6" '
        f'WIDTH="{sum(widths.values())}"><TR>{"".join(parts)}</TR></TABLE>'
    )
    return f"<TR><TD>{table}</TD></TR>"


def _tooltip(node: Node, classes: Classes) -> str:
    counts = [
        f"{rows} {name}" for name, rows in zip(classes.names, node.counts or (), strict=False)
    ]
    return graphviz.nohtml(
        _escaped(", ".join(counts) or f"mean {show(node.prediction)}").replace("\\\\", "&#92;&#92;")
    )
