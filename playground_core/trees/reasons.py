"""Plain sentences on why a node is a leaf."""

from playground_core.arithmetic import show
from playground_core.base import Classifier
from playground_core.phrases import counted
from playground_core.trees.base import TreeModel
from playground_core.trees.pruning import Cut
from playground_core.trees.splitters import C45Splitter
from playground_core.trees.stopping import Stop
from playground_core.trees.tree import NONE
from playground_core.trees.wording import distinct_texts


def why_stopped(model: TreeModel, node: int) -> str:
    tree = model._grown
    match tree.stop[node]:
        case Stop.PURE if tree.size[node] == 0:
            return "No training row took this branch, so it answers as the node above it does."
        case Stop.PURE if tree.size[node] == 1:
            return "It holds a single row, so there is nothing to split."
        case Stop.PURE:
            shared = "class" if isinstance(model, Classifier) else "value"
            return f"It is pure: all its rows have the same {shared}."
        case Stop.DEPTH:
            return f"It is at the depth limit of {model.max_depth}."
        case Stop.SMALL_PARENT:
            return f"It has fewer than the {model.min_samples_split} rows needed to split a node."
        case Stop.NO_SPLIT:
            return _why_no_split(model)
        case Stop.SMALL_GAIN:
            return f"No split scores more than the least gain of {show(model.min_gain or 0)}."
        case Stop.SMALL_DECREASE:
            return (
                "Its best split, weighted by its share of the rows, lowers the impurity by less "
                f"than {show(model.min_impurity_decrease)}."
            )
        case Stop.MOST_LEAVES:
            return f"Splitting it would pass the limit of {model.max_leaf_nodes} leaves."
        case Stop.TIME:
            return "Time ran out before it could be split."
        case Stop.NOT_YET:
            return "It has not been split yet."
    return ""


def _why_no_split(model: TreeModel) -> str:
    least = counted(model.min_samples_leaf, "row")
    if isinstance(model._splitter, C45Splitter):
        return (
            f"No split meets C4.5's conditions: at least {least} in two branches, and a gain "
            "that is above zero after any penalty and at least the average."
        )
    if model.min_samples_leaf > 1:
        return f"No split leaves at least {least} in each branch."
    return "Its rows are the same in every feature, so no question can tell them apart."


def why_pruned(model: TreeModel, cut: Cut) -> str:
    before, after = distinct_texts(cut.before, cut.after)
    error = "errors" if isinstance(model, Classifier) else "squared error"
    if cut.kind == "collapse":
        return f"Collapsed: its branches made as many training errors ({before}) as this leaf does."
    if cut.kind == "ccp_alpha":
        return (
            f"Pruned: its branches lowered the tree's impurity by {show(cut.before)} for each "
            f"extra leaf, which is no more than α = {show(model.ccp_alpha)}."
        )
    if cut.kind == "node_cost":
        return (
            f"Pruned: error + {show(model.node_cost)} × nodes is {after} as a leaf, "
            f"against {before} with its branches."
        )
    if cut.kind == "validation_fraction":
        return (
            f"Pruned: the {error} on the held-out rows come{'' if error == 'errors' else 's'} to "
            f"{after} as a leaf, against {before} with its branches."
        )
    close = " (within 0.1, the smaller tree wins)" if cut.after > cut.before else ""
    if cut.raised != NONE:
        return (
            f"Its question was dropped: the pessimistic count of errors is {after} with all rows "
            f"sent down the largest branch, against {before} before{close}."
        )
    return (
        f"Pruned: the pessimistic count of errors is {after} as a leaf, "
        f"against {before} with its branches{close}."
    )
