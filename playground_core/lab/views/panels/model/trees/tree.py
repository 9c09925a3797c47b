"""The tree beside the plot, linked to it by the chosen node, and the same tree as rules."""

from collections.abc import Callable, Collection, Sequence

from playground_core import trees
from playground_core.explanation.phrases import tally
from playground_core.formatting import show
from playground_core.lab.catalogue.controls import Choice, Slider
from playground_core.lab.experiment.explain.leaves import predictions_at, rules_at
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import Spec
from playground_core.lab.figures.diagrams.cut import MAX_CATEGORIES, cut_figure, small_chart
from playground_core.lab.figures.diagrams.tree import Diagram, Place, separated, tree_dot
from playground_core.lab.figures.diagrams.tree_layout import (
    MAX_LEAVES,
    drawing,
    opened_places,
    place_name,
    top_places,
)
from playground_core.lab.figures.marks.node import lit_node, ringed_rows
from playground_core.lab.figures.palette import Style, style
from playground_core.lab.views import forms
from playground_core.lab.views.blocks import Blocks, Chart, TreeDrawing, form
from playground_core.lab.views.context import FitContext
from playground_core.trees.explain.nodes import Node
from playground_core.validation.checks import Floats

_MAX_RULES = 100
_MAX_LEVELS = 12
_MAX_WAYS = 8
_LEAVES = {"panel": 16, "wide": 24, "whole": MAX_LEAVES}
_SIZE = Choice("view.tree", "", "", "panel", options=dict.fromkeys(_LEAVES, ""))
DOT_NAME, RULES_NAME = "tree.dot", "rules.txt"


def nodes_of(context: FitContext) -> list[Node]:
    return context.cached("nodes", lambda: trees.tree_nodes(context.fit.model, context.fit.names))


def classes_of(fit: Fit) -> list[tuple[str, Style]]:
    if fit.dataset.task != "classify":
        return []
    return list(zip(map(str, fit.labels), map(style, fit.colours.tolist()), strict=True))


def diagram_of(fit: Fit, threshold: float | None, with_cuts: bool = False) -> Diagram:
    growth, predictions = fit.model.growth_, predictions_at(fit, threshold)
    impurity_name = growth.splitter.criterion.impurity_name
    return Diagram(growth.tree, fit.names, predictions, classes_of(fit), impurity_name, with_cuts)


def _diagram(context: FitContext) -> Diagram:
    """The fitted tree. Only the Prune panel gets the branches that pruning removed."""
    options = context.threshold, context.recipe["panel"] == "prune"
    return context.cached("diagram", lambda: diagram_of(context.fit, *options), options)


def clicked(context: FitContext, diagram: Diagram, key: str = "view.node") -> Place | None:
    last = len(diagram.tree) - 1
    id = context.chosen(Slider(key, "Node", "", None, low=0, high=last, integer=True))
    return None if id is None else diagram.place_of(id)


def chosen_node(context: FitContext) -> Node:
    diagram = _diagram(context)
    return nodes_of(context)[diagram.find(clicked(context, diagram) or ()) or 0]


def chosen_marks(context: FitContext) -> list[Spec]:
    if not clicked(context, _diagram(context)):
        return []
    return lit_node(context.fit, context.scene, chosen_node(context).id)


def chosen_rows(context: FitContext, places: Floats) -> list[Spec]:
    if not clicked(context, _diagram(context)):
        return []
    return [ringed_rows(context.fit, places, chosen_node(context).id)]


def legend(diagram: Diagram) -> list[list[str]]:
    """The mark, colour and name of each class."""
    return [[look.glyph, look.colour, text.shorten(name, 60)] for name, look in diagram.classes]


def tree_drawing(
    diagram: Diagram,
    key: str,
    chosen: Place | None,
    lit: Collection[Place],
    size: str = "panel",
    charts: Callable[[int], Spec] | None = None,
) -> TreeDrawing:
    """The tree, with the `chosen` node opened, and the paths to the places `lit` highlighted."""
    ways = list(lit)
    if chosen is not None:
        branches = diagram.branches(diagram.find(chosen))[:MAX_LEAVES]
        ways += [chosen, *((*chosen, branch) for branch in range(len(branches)))]
    # A very deep path is drawn from part of the way down.
    levels = MAX_LEAVES if size == "whole" else _MAX_LEVELS
    top = (chosen or max(ways, default=()))[:-levels]
    ways = [way for way in ways if way[: len(top)] == top]
    layouts, (boxes,) = drawing([diagram], _LEAVES[size], top, ways, charts)
    leaves = text.count(len(diagram.tree.leaves), "leaf", "leaves")
    summary = f"A tree with {leaves}. The arrow keys move between its nodes, and Enter picks one."
    remark = f"This view starts at depth {len(top)}." if top else ""
    frame = {"boxes": boxes, "lit": list(map(place_name, lit)), "remark": remark}
    return TreeDrawing(layouts, frame, legend(diagram), summary, key, size)


def path_drawing(context: FitContext, ends: Sequence[int]) -> TreeDrawing:
    """The tree, with the paths to the nodes `ends` highlighted."""
    diagram, key = _diagram(context), "own.opened"
    ways = [diagram.place_of(end) for end in ends[:_MAX_WAYS]]
    # Several paths are joined only near the root.
    ways = [way[:_MAX_LEVELS] for way in ways] if len(ways) > 1 else ways
    return tree_drawing(diagram, key, clicked(context, diagram, key), ways)


def node_picker(context: FitContext, *buttons: Spec | None) -> Spec | None:
    diagram = _diagram(context)
    chosen = clicked(context, diagram) or ()
    offered = top_places([diagram], chosen[:-_MAX_LEVELS], _LEAVES["panel"])
    offered = opened_places(diagram, offered, chosen, 2)
    branches = diagram.branches(diagram.find(chosen))[:MAX_LEAVES]
    offered |= {(*chosen, branch) for branch in range(len(branches))}
    options = {
        str(diagram.find(at)): "· " * min(len(at), 8)
        + (diagram.answer(diagram.find(at[:-1]) or 0, at[-1], in_full=True) if at else "All rows")
        for at in sorted(offered)
    }
    menu = forms.choice("view.node", "Node", options, str(diagram.find(chosen)), bare=True)
    up = forms.setter("Up", {"view.node": str(diagram.find(chosen[:-1]))}, disabled=not chosen)
    root = forms.setter("Root", {"view.node": "0"}, disabled=not chosen)
    return forms.row(menu, up, root, *buttons)


def describe(context: FitContext, node: Node) -> str:
    if node.counts is None:
        mean, error = (separated(show(value)) for value in (node.prediction, node.impurity))
        holds = f"mean {mean}, MSE {error}"
    else:
        counted = zip(node.counts, context.fit.labels, strict=True)
        holds = ", ".join(f"{tally(rows)} {name}" for rows, name in counted if rows)
    return f"{text.count(node.n_rows, 'row')}: {holds}. {node.reason}"


def show_linked_tree(context: FitContext) -> Blocks:
    diagram, size = _diagram(context), context.chosen(_SIZE)
    chosen = clicked(context, diagram)

    def chart(id: int) -> Spec:
        return small_chart(context.fit, nodes_of(context), id)

    def drawn() -> TreeDrawing:
        lit, charts = [] if chosen is None else [chosen], chart if size == "wide" else None
        return tree_drawing(diagram, "view.node", chosen, lit, size, charts)

    buttons: list[Spec | None] = [forms.setter("Full width", {_SIZE.key: "wide"}, key=_SIZE.key)]
    if size != "panel":
        label, other = ("Every node", "whole") if size == "wide" else ("Top levels", "wide")
        buttons = [
            context.setting("model.max_depth") if context.recipe["show"] is None else None,
            forms.setter(label, {_SIZE.key: other}, key="levels"),
            forms.setter("Back to the plot", {_SIZE.key: None}, key=_SIZE.key),
        ]
    yield form(node_picker(context, *buttons))
    yield context.cached("tree", drawn, context.threshold, diagram.with_cuts, chosen, size)
    if chosen is None:
        yield text.note("Click a node to see its region and rows.")
        return
    node = chosen_node(context)
    yield text.note(describe(context, node))
    if diagram.asks(node.id) and not node.is_bypassed:
        yield from _spread(context, node)


def _spread(context: FitContext, node: Node) -> Blocks:
    branches = [nodes_of(context)[at] for at in node.children]
    key = node.id, node.children
    figure = context.cached("cut", lambda: cut_figure(context.fit, node, branches), key)
    told = "These are the node's training rows. The dashed line is its split."
    if context.dataset.has_missing:
        told += " Rows with a missing value in this column are not drawn."
    if node.counts is None:
        told += " Solid lines are the branches' means."
    if node.threshold is None and len(figure["layout"]["xaxis"]["tickvals"]) > MAX_CATEGORIES / 2:
        told += " Rare categories and later branches may be left out."
    yield Chart("cut", figure, told, 170)
    yield text.note(told)


def tree_panel(context: FitContext) -> Blocks:
    yield from show_linked_tree(context)
    model = context.fit.model
    size = f"{text.count(model.get_n_leaves(), 'leaf', 'leaves')}, depth {model.get_depth()}."
    if context.dataset.has_missing:
        size += " A row with a missing value goes down every branch, so counts can be fractions."
    yield form(forms.note(size), forms.row(forms.download("Whole tree as DOT", DOT_NAME)))


def whole_tree(context: FitContext) -> str:
    return tree_dot(diagram_of(context.fit, context.threshold))


def rules_panel(context: FitContext) -> Blocks:
    rules = rules_at(context.fit, context.threshold)
    shown = rules[:_MAX_RULES]
    columns: dict[str, list] = {"if": [" and ".join(rule.conditions) or "always" for rule in shown]}
    if context.dataset.task == "classify":
        labels = [rule.prediction for rule in shown]
        columns["then"] = list(map(text.class_label, context.dataset.colours(labels), labels))  # type: ignore[arg-type]
        columns["right"] = [f"{tally(rule.n_right or 0)} of {tally(rule.n_rows)}" for rule in shown]
    else:
        columns["then"] = [rule.prediction for rule in shown]
        columns["rows"] = [rule.n_rows for rule in shown]
    more = text.first_few(_MAX_RULES, len(rules), "rules")
    yield text.table(columns, is_part=bool(more))
    yield text.note("One rule for each leaf, with its training rows.", more)
    yield form(forms.row(forms.download("Rules as text", RULES_NAME)))


def rules_text(context: FitContext) -> str:
    rules = rules_at(context.fit, context.threshold)
    return "".join(f"{rule.text}\n" for rule in rules)
