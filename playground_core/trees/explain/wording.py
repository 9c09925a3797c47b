"""A tree's questions and answers in the user's words, and why a node is a leaf."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from playground_core.base import Classifier
from playground_core.explanation.calculation import Names
from playground_core.explanation.phrases import counted, listed
from playground_core.formatting import SHOWN_DIGITS, show
from playground_core.trees.base import TreeModel
from playground_core.trees.fast.c45 import C45Splitter
from playground_core.trees.pruning import Cut
from playground_core.trees.routes import NONE
from playground_core.trees.tree import Stop, Tree
from playground_core.validation.checks import Floats

MAX_CATEGORIES_LISTED = 6
_SHORT_DIGITS = 6


def number_text(value: float, digits: int = 17) -> str:
    """`show`, but able to keep the decimals of a large number. By default, exact."""
    if 1 <= abs(value) < 1e15:
        digits = max(digits, len(str(int(abs(value)))))
    text = repr(float(f"{value:.{digits}g}") + 0.0).removesuffix(".0")
    return text.replace("e-0", "e-").replace("e+", "e").replace("-", "−")


def read_number(text: str) -> float:
    return float(text.replace("−", "-"))


def threshold_text(threshold: float, below: float, above: float, probe: float | None = None) -> str:
    """The threshold, exact if it is short, or else rounded to as few digits as possible.

    The rounded value lies between the training values `below` and `above`, and on the same side of
    `probe` as the real one.
    """
    if float(f"{threshold:.{_SHORT_DIGITS}g}") != threshold:
        for digits in range(SHOWN_DIGITS, 17):
            shown = read_number(text := number_text(threshold, digits))
            if below < shown < above and (
                probe is None or (probe <= shown) == (probe <= threshold)
            ):
                return text
    return number_text(threshold)


def node_threshold_text(tree: Tree, node: int, probe: float | None = None) -> str:
    below, above = map(float, tree.around(node))
    return threshold_text(tree.threshold[node], below, above, probe)


def _category_list(categories: Sequence[str], most: float = MAX_CATEGORIES_LISTED) -> str:
    if len(categories) <= most:
        return ", ".join(categories)
    shown = int(most) - 1
    return f"{', '.join(categories[:shown])} and {len(categories) - shown} more"


def membership(name: str, categories: Sequence[str], most: float = MAX_CATEGORIES_LISTED) -> str:
    if len(categories) == 1:
        return f"{name} = {categories[0]}"
    return f"{name} in {{{_category_list(categories, most)}}}"


@dataclass(frozen=True)
class Question:
    """For each branch: a short answer for its edge, and a condition that stands alone."""

    text: str
    answers: Sequence[str]
    conditions: Sequence[str]


def threshold_question(name: str, threshold: str) -> Question:
    conditions = (f"{name} ≤ {threshold}", f"{name} > {threshold}")
    return Question(f"{conditions[0]}?", ("yes", "no"), conditions)


def category_question(name: str, groups: Sequence[Sequence[str]]) -> Question:
    answers = [_category_list(group) for group in groups]
    return Question(f"{name}?", answers, [membership(name, group) for group in groups])


def groups_at(tree: Tree, node: int) -> list[list[str]]:
    """The categories of each branch; none if the question is numeric."""
    known = tree.categories[tree.feature[node]]
    return [] if known is None else [known[group].tolist() for group in tree.routes.groups(node)]


def question_at(tree: Tree, node: int, names: Names) -> Question:
    name = names.features[tree.feature[node]]
    if groups := groups_at(tree, node):
        return category_question(name, groups)
    return threshold_question(name, node_threshold_text(tree, node))


def conditions_to(tree: Tree, node: int, names: Names) -> list[str]:
    """The conditions that a row meets on its way from the root to the node."""
    return [
        question_at(tree, above, names).conditions[below - tree.first_child[above]]
        for above, below in pairwise(tree.path_to(node))
        if tree.raised[above] == NONE
    ]


def prediction_of(model: TreeModel, value: Floats) -> Any:
    """The class or the number that a node's `value` stands for."""
    if isinstance(model, Classifier):
        return model.classes_.tolist()[value.argmax()]
    return float(value[0])


def prediction_text(model: TreeModel, prediction: Any) -> str:
    return str(prediction) if isinstance(model, Classifier) else show(prediction)


def distinct_texts(first: float, second: float) -> tuple[str, str]:
    """Two numbers with enough digits to tell them apart, unless only rounding separates them."""
    for digits in range(SHOWN_DIGITS, 10):
        if show(first, digits) != show(second, digits):
            return show(first, digits), show(second, digits)
    return show(first), show(second)


def why_stopped(model: TreeModel, node: int) -> str:
    tree = model.growth_.grown
    match int(tree.stop[node]):
        case Stop.PURE if tree.size[node] == 0:
            return "No training row took this branch, so it answers as the node above it does."
        case Stop.PURE if tree.size[node] == 1 and tree.size.dtype.kind == "i":
            return "It holds a single row, so there is nothing to split."
        case Stop.PURE:
            shared = "class" if isinstance(model, Classifier) else "value"
            return f"It is pure: all its rows have the same {shared}."
        case Stop.DEPTH:
            return f"It is at the max depth of {model.max_depth}."
        case Stop.SMALL_PARENT:
            return f"It has fewer than the {model.min_samples_split} rows needed to split a node."
        case Stop.NO_SPLIT:
            return _why_no_split(model)
        case Stop.SMALL_GAIN:
            return f"No split scores more than the min gain of {show(model.min_gain or 0)}."
        case Stop.SMALL_DECREASE:
            return (
                "Its best split, weighted by its share of the rows, lowers the impurity by less "
                f"than {show(model.min_impurity_decrease)}."
            )
        case Stop.MAX_LEAVES:
            return f"Splitting it would pass the limit of {model.max_leaf_nodes} leaves."
        case Stop.TIME:
            return "Time ran out before it could be split."
        case Stop.MAX_PARTS:
            return "Splitting it would divide the rows with missing values into too many parts."
        case Stop.NOT_YET:
            return "It has not been split yet."
    return ""


def _why_no_split(model: TreeModel) -> str:
    least = counted(model.min_samples_leaf, "row")
    if isinstance(model.growth_.splitter, C45Splitter):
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
            f"Pruned: this node's error + {show(model.node_cost)} × nodes is {after} as a leaf, "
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


def verdict(model: Classifier, probabilities: Floats) -> tuple[Any, str]:
    """The most probable class, and a sentence on any tie."""
    tied = model.classes_[probabilities == probabilities.max()].tolist()
    if len(tied) == 1:
        return tied[0], ""
    others = listed(tied[1:], MAX_CATEGORIES_LISTED)
    return tied[0], f" That is a tie with {others}, and the first class in sorted order wins."
