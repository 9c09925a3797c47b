"""A tree as boxes for the browser to lay out, and as Graphviz source to take away."""

import heapq
import html
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import graphviz

from playground_core.explanation.phrases import tally
from playground_core.formatting import show
from playground_core.lab.figures.basics import Spec
from playground_core.lab.figures.palette import Style, style
from playground_core.lab.figures.text import count, shorten
from playground_core.trees.explain.nodes import Node

PANEL_LEAVES = 16
MAX_LEAVES = 500
_OPENED_LEAVES = 8
_SHORT_NAMES = {
    "mean squared error": "MSE",
    "classification error": "error",
    "Gini impurity": "Gini",
}


@dataclass(frozen=True)
class Classes:
    names: Sequence[str] = ()
    colours: Sequence[int] = ()

    def style_of(self, node: Node) -> Style | None:
        if node.counts is None or (node.children and not node.is_leaf):
            return None
        return style(self.colours[self.names.index(str(node.prediction))])


def path_to(nodes: Sequence[Node], node: int) -> list[int]:
    path = [node]
    while (parent := nodes[path[-1]].parent) is not None:
        path.append(parent)
    return path[::-1]


def below(nodes: Sequence[Node], top: int, max_leaves: int) -> set[int]:
    """The nodes to draw from `top` down. If not all fit, the nearest unpruned ones come first."""
    shown, ends, waiting = {top}, 1, [(False, 0, 0.0, top)]
    while waiting:
        node = nodes[heapq.heappop(waiting)[-1]]
        children = node.children[:max_leaves] if node.id == top else node.children
        if not children or ends + len(children) - 1 > max_leaves:
            continue
        shown.update(children)
        ends += len(children) - 1
        for child in (nodes[at] for at in children):
            is_cut = child.is_leaf or child.is_pruned_away
            heapq.heappush(waiting, (is_cut, child.depth, -child.n_rows, child.id))
    return shown


def opened(nodes: Sequence[Node], shown: set[int], node: int) -> list[int]:
    """`shown`, with each "+ more" opened that hides the node or its branches."""
    parts, path = [shown], path_to(nodes, node)
    for at, onward in zip(path, [*path[1:], None], strict=True):
        branches = set(nodes[at].children[:MAX_LEAVES])
        wanted = branches if onward is None else {onward}
        if at in parts[-1] and not wanted <= parts[-1]:
            parts.append(below(nodes, at, _OPENED_LEAVES) | branches | wanted)
    # Only the last three parts are kept, as each level takes width from those under it.
    return sorted(set().union(*parts[-3:]))


def tree_boxes(
    nodes: Sequence[Node],
    shown: Sequence[int],
    classes: Classes,
    lit: Collection[int],
    only_opens: bool = False,
) -> list[Spec]:
    """A box for each node, parents first. With `only_opens`, only "+ more" takes a click."""
    drawn, boxes = set(shown), []
    for node in (nodes[at] for at in shown):
        look, has_more = classes.style_of(node), not drawn.issuperset(node.children)
        shares = zip(classes.colours, node.counts or (), strict=True)
        boxes.append(
            {
                "id": node.id,
                "parent": node.parent,
                "answer": shorten(node.answer, 60),
                "headline": f"{look.glyph} {_headline(node)}" if look else _headline(node),
                "mark": look and look.glyph,
                "colour": look and look.colour,
                "facts": _facts(node),
                "more": "+ more" if has_more else "",
                "rows": node.n_rows,
                "bar": [[style(at).colour, round(n / node.n_rows, 3)] for at, n in shares if n],
                "tip": holdings(node, classes),
                "isLit": node.id in lit,
                "isCut": node.is_pruned_away or node.is_bypassed,
                "isDropped": node.is_bypassed,
                "isClickable": has_more or not only_opens,
            }
        )
    return boxes


def _headline(node: Node) -> str:
    if node.children and not node.is_leaf:
        return shorten(node.question, 120)
    return show(node.prediction) if node.counts is None else shorten(str(node.prediction), 60)


def _facts(node: Node) -> list[str]:
    impurity = _SHORT_NAMES.get(node.impurity_name, node.impurity_name)
    return [count(node.n_rows, "row"), f"{impurity} {show(node.impurity, 3)}"]


def holdings(node: Node, classes: Classes) -> str:
    if node.counts is None:
        return f"mean {show(node.prediction)}"
    counted = zip(node.counts, classes.names, strict=True)
    return ", ".join(f"{tally(rows)} {name}" for rows, name in counted if rows)


def tree_dot(nodes: Sequence[Node], shown: Sequence[int], classes: Classes) -> str:
    """The tree as Graphviz source. Nodes have generated ids, and all text is escaped."""
    dot = graphviz.Digraph(
        node_attr={"shape": "box", "style": "rounded,filled", "fontname": "Helvetica"},
        edge_attr={"fontname": "Helvetica", "arrowhead": "none"},
    )
    for node in (nodes[at] for at in shown):
        lines = [_headline(node), *_facts(node)]
        if node.counts is not None:
            lines.append(holdings(node, classes))
        headline, *rest = map(_escaped, lines)
        look = classes.style_of(node)
        label = f"<<B>{headline or ' '}</B><BR/>{'<BR/>'.join(rest)}>"
        dot.node(f"n{node.id}", label, fillcolor=f"{look.colour}44" if look else "#ffffff")
        if node.parent is not None:
            dot.edge(f"n{node.parent}", f"n{node.id}", f"< {_escaped(node.answer)} >")
    return dot.source


def _escaped(text: str) -> str:
    # Even in an HTML label, Graphviz reads \N and \G as names.
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    return html.escape(printable, quote=False).replace("\\", "\\\\").replace("]", "&#93;")
