"""The tree beside the plot, linked to it by the chosen node, and the same tree as rules."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from playground_core.explanation.phrases import tally
from playground_core.lab.catalogue.controls import Choice, Slider
from playground_core.lab.experiment.explain.leaves import nodes_at, rules_at
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import Spec
from playground_core.lab.figures.diagrams.cut import MAX_CATEGORIES, cut_figure
from playground_core.lab.figures.diagrams.tree import (
    MAX_LEAVES,
    PANEL_LEAVES,
    Classes,
    below,
    holdings,
    opened,
    path_to,
    tree_boxes,
    tree_dot,
)
from playground_core.lab.figures.marks.node import lit_node, ringed_rows
from playground_core.lab.views import forms
from playground_core.lab.views.blocks import Blocks, Chart, TreeDrawing, form
from playground_core.lab.views.context import FitContext
from playground_core.trees.explain.nodes import Node
from playground_core.validation.checks import Floats

_MAX_RULES = 100
_PATH_LEVELS = 8
_PATH_BRANCHES = 3
_WIDTH = Choice("view.tree", "", "", "panel", options={"panel": "", "wide": ""})
DOT_NAME, RULES_NAME = "tree.dot", "rules.txt"


def nodes_of(context: FitContext) -> list[Node]:
    """The tree's nodes, by id. Only the Prune panel gets those that pruning removed."""
    with_cuts = context.recipe["panel"] == "prune"

    def listed() -> list[Node]:
        nodes = nodes_at(context.fit, context.threshold)
        return nodes if with_cuts else _as_pruned(nodes)

    return context.cached("nodes", listed, with_cuts, context.threshold)


def _as_pruned(nodes: list[Node]) -> list[Node]:
    """The nodes without the pruned branches. A raised subtree takes its old parent's place."""
    if not any(node.is_pruned_away for node in nodes):
        return nodes
    nodes = [
        replace(node, children=tuple(at for at in node.children if not nodes[at].is_pruned_away))
        for node in nodes
    ]
    for id in range(len(nodes)):
        if (node := nodes[id]).is_bypassed:
            (heir,) = node.children
            place: dict[str, Any] = {
                "parent": node.parent,
                "answer": node.answer,
                "condition": node.condition,
            }
            nodes[heir] = replace(nodes[heir], depth=node.depth, **place)
            if node.parent is not None:
                siblings = tuple(heir if at == id else at for at in nodes[node.parent].children)
                nodes[node.parent] = replace(nodes[node.parent], children=siblings)
        else:
            for at in node.children:
                nodes[at] = replace(nodes[at], depth=node.depth + 1)
    return nodes


def _drawn_for(nodes: list[Node], id: int) -> Node:
    """The node itself or, if pruning removed it, the one that now has its rows."""
    node = nodes[id]
    while node.is_pruned_away and node.parent is not None:
        if all(at in nodes[up].children for up, at in pairwise(path_to(nodes, node.id))):
            break
        node = nodes[node.parent]
    while node.is_bypassed and nodes[node.children[0]].parent != node.id:
        node = nodes[node.children[0]]
    return node


def _clicked(context: FitContext, key: str) -> Node | None:
    nodes = nodes_of(context)
    id = context.chosen(Slider(key, "Node", "", None, low=0, high=len(nodes) - 1, integer=True))
    return None if id is None else _drawn_for(nodes, id)


def root_of(context: FitContext) -> Node:
    return _drawn_for(nodes_of(context), 0)


def chosen_node(context: FitContext) -> Node:
    return _clicked(context, "view.node") or root_of(context)


def chosen_marks(context: FitContext) -> list[Spec]:
    node = chosen_node(context)
    return [] if node.parent is None else lit_node(context.fit, context.scene, node.id)


def chosen_rows(context: FitContext, places: Floats) -> list[Spec]:
    node = chosen_node(context)
    return [] if node.parent is None else [ringed_rows(context.fit, places, node.id)]


def classes_of(context: FitContext) -> Classes:
    if context.dataset.task != "classify":
        return Classes()
    return Classes(list(map(str, context.fit.labels)), context.fit.colours.tolist())


def _summary(context: FitContext) -> str:
    leaves = text.count(context.fit.model.get_n_leaves(), "leaf", "leaves")
    return f"A tree with {leaves}. The Rules view has it in words."


def in_view(context: FitContext, max_leaves: int = PANEL_LEAVES) -> list[int]:
    nodes, node = nodes_of(context), _clicked(context, "view.node")
    shown = below(nodes, root_of(context).id, max_leaves)
    return opened(nodes, shown, node.id) if node else sorted(shown)


def path_drawing(context: FitContext, ends: Sequence[int]) -> TreeDrawing:
    """A drawing of the paths to the nodes `ends`, with the branches that were not taken."""
    nodes, key = nodes_of(context), "own.opened"
    ways = [path_to(nodes, _drawn_for(nodes, end).id) for end in ends]
    # Several ways are joined only near the root.
    ways = [way[:_PATH_LEVELS] if len(ways) > 1 else way[-_PATH_LEVELS:] for way in ways]
    path, asked = {at for way in ways for at in way}, {at for way in ways for at in way[:-1]}
    shown = {*path, *(at for node in asked for at in nodes[node].children[:_PATH_BRANCHES])}
    node = _clicked(context, key)
    listed = opened(nodes, shown, node.id) if node else sorted(shown)
    boxes = tree_boxes(nodes, listed, classes_of(context), path, only_opens=True)
    return TreeDrawing(boxes, _summary(context), key)


def node_picker(context: FitContext, shown: list[int]) -> Spec | None:
    nodes, node = nodes_of(context), chosen_node(context)
    offered = sorted(
        {*shown, *path_to(nodes, node.id)[-30:], *node.children[:MAX_LEAVES]},
        key=lambda at: path_to(nodes, at),
    )
    options = {
        str(at): "· " * min(nodes[at].depth, 8)
        + text.shorten(nodes[at].condition or "All rows", 50)
        for at in offered
    }
    up = forms.setter("Up", {"view.node": str(node.parent)}, disabled=node.parent is None)
    root = forms.setter("Root", {"view.node": "0"}, disabled=node.parent is None)
    return forms.row(forms.choice("view.node", "Node", options, str(node.id), bare=True), up, root)


def describe(context: FitContext, node: Node) -> str:
    return f"{text.count(node.n_rows, 'row')}: {holdings(node, classes_of(context))}. {node.reason}"


def show_linked_tree(context: FitContext) -> Blocks:
    nodes, node = nodes_of(context), _clicked(context, "view.node")
    is_wide = context.chosen(_WIDTH) == "wide"
    shown = in_view(context, MAX_LEAVES if is_wide else PANEL_LEAVES)
    boxes = tree_boxes(nodes, shown, classes_of(context), path_to(nodes, node.id) if node else ())
    yield TreeDrawing(boxes, _summary(context), "view.node", is_wide)
    remarks = [describe(context, node)] if node else ["Click a node to see its region and rows."]
    if any(box["more"] for box in boxes):
        remarks.append("Click “+ more” to open a branch.")
    if nodes[shown[0]].parent is not None:
        remarks.append(f"This view starts at depth {nodes[shown[0]].depth}.")
    if node and len(node.children) > MAX_LEAVES:
        remarks.append(f"Only its first {MAX_LEAVES} branches are drawn.")
    if picker := node_picker(context, shown):
        label, width = ("Back to the plot", None) if is_wide else ("Full width", "wide")
        picker["children"].append(forms.setter(label, {_WIDTH.key: width}, key=_WIDTH.key))
    yield form(picker, forms.note(" ".join(remarks)))
    if node and node.children and not (node.is_leaf or node.is_pruned_away or node.is_bypassed):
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
    yield text.stack(text.note(told))


def tree_panel(context: FitContext) -> Blocks:
    yield from show_linked_tree(context)
    model = context.fit.model
    size = f"{text.count(model.get_n_leaves(), 'leaf', 'leaves')}, depth {model.get_depth()}."
    if context.dataset.has_missing:
        size += " A row with a missing value goes down every branch, so counts can be fractions."
    this_view = forms.button("This view as SVG", local="saveTree")
    yield form(
        forms.note(size), forms.row(forms.download("Whole tree as DOT", DOT_NAME), this_view)
    )


def whole_tree(context: FitContext) -> str:
    nodes = _as_pruned(nodes_at(context.fit, context.threshold))
    kept = [node.id for node in nodes if not (node.is_pruned_away or node.is_bypassed)]
    return tree_dot(nodes, kept, classes_of(context))


def rules_panel(context: FitContext) -> Blocks:
    rules = rules_at(context.fit, context.threshold)
    shown = rules[:_MAX_RULES]
    columns: dict[str, list] = {"if": [" and ".join(rule.conditions) or "always" for rule in shown]}
    if context.dataset.task == "classify":
        labels = [rule.prediction for rule in shown]
        columns["then"] = list(map(text.class_label, context.dataset.colours(labels), labels))  # type: ignore[arg-type]
        columns["right"] = [f"{tally(rule.n_right or 0)} of {tally(rule.n_rows)}" for rule in shown]
    else:
        columns |= {
            "then": [rule.prediction for rule in shown],
            "rows": [rule.n_rows for rule in shown],
        }
    more = (
        f" The first {_MAX_RULES} of {len(rules):,} are shown." if len(rules) > _MAX_RULES else ""
    )
    yield text.stack(
        text.table(columns), text.note(f"One rule for each leaf, with its training rows.{more}")
    )
    yield form(forms.row(forms.download("Rules as text", RULES_NAME)))


def rules_text(context: FitContext) -> str:
    rules = rules_at(context.fit, context.threshold)
    return "".join(f"{rule.text}\n" for rule in rules)
