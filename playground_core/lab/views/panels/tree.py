"""The tree beside the plot, linked to it by the chosen node, and the same tree as rules."""

from collections.abc import Collection
from dataclasses import replace

from playground_core import trees
from playground_core.arithmetic import show
from playground_core.lab.catalogue.controls import Slider
from playground_core.lab.figures import text
from playground_core.lab.figures.basics import Spec
from playground_core.lab.figures.node import lit_node
from playground_core.lab.figures.tree import MOST_BRANCHES, Classes, tree_dot, visible
from playground_core.lab.views import forms
from playground_core.lab.views.blocks import (
    Blocks,
    TreeDrawing,
    form,
)
from playground_core.lab.views.context import FitContext
from playground_core.trees.explain.nodes import Node

_MOST_RULES = 100
DOT_NAME, RULES_NAME = "tree.dot", "rules.txt"


def nodes_of(context: FitContext) -> list[Node]:
    """By id. Only the Prune view follows the branches that were cut."""
    with_cuts = context.recipe["panel"] == "prune"

    def listed() -> list[Node]:
        nodes = trees.tree_nodes(context.fit.model, context.fit.names)
        if with_cuts or not any(node.is_pruned_away for node in nodes):
            return nodes
        return [
            replace(
                node, children=tuple(at for at in node.children if not nodes[at].is_pruned_away)
            )
            for node in nodes
        ]

    return context.cached("nodes", listed, with_cuts)


def chosen_node(context: FitContext) -> Node:
    nodes = nodes_of(context)
    picker = Slider("view.node", "Node", "", 0, low=0, high=len(nodes) - 1, integer=True)
    node = nodes[context.chosen(picker)]
    while node.parent is not None and node.id not in nodes[node.parent].children:
        node = nodes[node.parent]
    return node


def path_to(nodes: list[Node], node: int) -> list[int]:
    path = [node]
    while (parent := nodes[path[-1]].parent) is not None:
        path.append(parent)
    return path[::-1]


def chosen_marks(context: FitContext) -> list[Spec]:
    node = chosen_node(context)
    return lit_node(context.fit, context.scene, node.id) if node.id else []


def classes_of(context: FitContext) -> Classes:
    if context.dataset.task != "classify":
        return Classes()
    return Classes(
        list(map(str, context.fit.labels)), context.dataset.colours(context.fit.labels).tolist()
    )


def draw_tree(context: FitContext, shown: list[int], lit: Collection[int]) -> TreeDrawing:
    nodes = nodes_of(context)
    leaves = text.count(context.fit.model.get_n_leaves(), "leaf", "leaves")
    summary = f"A tree with {leaves}. The Rules view has it in words."
    dot = tree_dot(nodes, shown, classes_of(context), lit)
    return TreeDrawing(dot, summary)


def part_around(nodes: list[Node], node: int) -> list[int]:
    """A readable part of the tree that holds the node and, if it has any, its children."""
    wanted = {node, *nodes[node].children[:1]}
    path = path_to(nodes, node)
    # Tops are two levels apart, so that the view doesn't jump at every click.
    for top in [*path[::2], node]:
        if wanted <= set(shown := visible(nodes, top)):
            break
    return shown


def node_picker(context: FitContext, shown: list[int]) -> Spec | None:
    nodes, node = nodes_of(context), chosen_node(context)
    offered = sorted(
        {*shown, *path_to(nodes, node.id)[-30:], *node.children[:200]},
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
    if node.counts is None:
        holds = f"mean {show(node.prediction)}"
    else:
        holds = ", ".join(
            f"{rows} {name}"
            for rows, name in zip(node.counts, context.fit.labels, strict=True)
            if rows
        )
    return f"{text.count(node.n_rows, 'row')}: {holds}. {node.reason}"


def show_linked_tree(context: FitContext) -> Blocks:
    nodes, node = nodes_of(context), chosen_node(context)
    shown = part_around(nodes, node.id)
    yield draw_tree(context, shown, path_to(nodes, node.id) if node.id else ())
    remarks = [describe(context, node)] if node.id else []
    if any(set(nodes[at].children) - set(shown) for at in shown):
        remarks.append("Click a node with “+ more” to go further down.")
    if shown[0]:
        remarks.append(f"This view starts at depth {nodes[shown[0]].depth}.")
    if any(len(nodes[at].children) > MOST_BRANCHES for at in shown):
        remarks.append(f"Only a node's first {MOST_BRANCHES} branches are drawn.")
    yield form(
        node_picker(context, shown),
        forms.note(" ".join(remarks) or "Click a node to light up its region and rows."),
    )


def tree_panel(context: FitContext) -> Blocks:
    yield from show_linked_tree(context)
    model = context.fit.model
    yield text.stack(
        text.note(
            f"{text.count(model.get_n_leaves(), 'leaf', 'leaves')}, depth {model.get_depth()}."
        )
    )
    this_view = forms.button("This view as SVG", local="saveTree")
    yield form(forms.row(forms.download("Whole tree as DOT", DOT_NAME), this_view))


def whole_tree(context: FitContext) -> str:
    nodes = nodes_of(context)
    kept = [node.id for node in nodes if not node.is_pruned_away]
    return tree_dot(nodes, kept, classes_of(context))


def rules_panel(context: FitContext) -> Blocks:
    fit = context.fit
    rules = trees.tree_rules(fit.model, fit.names)
    shown = rules[:_MOST_RULES]
    columns: dict[str, list] = {"if": [" and ".join(rule.conditions) or "always" for rule in shown]}
    if context.dataset.task == "classify":
        labels = [rule.prediction for rule in shown]
        columns["then"] = list(map(text.class_label, context.dataset.colours(labels), labels))  # type: ignore[arg-type]
        columns["right"] = [f"{rule.n_right} of {rule.n_rows}" for rule in shown]
    else:
        columns |= {
            "then": [rule.prediction for rule in shown],
            "rows": [rule.n_rows for rule in shown],
        }
    more = f" The first {_MOST_RULES} of {len(rules):,} are shown." * (len(rules) > _MOST_RULES)
    yield text.stack(
        text.table(columns), text.note(f"One rule for each leaf, with its training rows.{more}")
    )
    yield form(forms.row(forms.download("Rules as text", RULES_NAME)))


def rules_text(context: FitContext) -> str:
    rules = trees.tree_rules(context.fit.model, context.fit.names)
    return "".join(f"{rule.text}\n" for rule in rules)
