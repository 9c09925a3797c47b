"""A tree's questions and answers in the user's words."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from playground_core.arithmetic import SHOWN_DIGITS, show
from playground_core.base import Classifier
from playground_core.checks import Floats
from playground_core.trees.base import TableModel
from playground_core.trees.tree import Tree
from playground_core.working import Names

MOST_CATEGORIES_LISTED = 6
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
    """The threshold, exact if it is short, or else with just enough digits to do its job.

    That job is to lie between the training values `below` and `above`, and on the same side of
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
    return threshold_text(tree.threshold[node], tree.below[node], tree.above[node], probe)


def _category_list(categories: Sequence[str], most: float = MOST_CATEGORIES_LISTED) -> str:
    if len(categories) <= most:
        return ", ".join(categories)
    shown = int(most) - 1
    return f"{', '.join(categories[:shown])} and {len(categories) - shown} more"


def membership(name: str, categories: Sequence[str], most: float = MOST_CATEGORIES_LISTED) -> str:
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


def groups_at(model: TableModel, tree: Tree, node: int) -> list[list[str]]:
    """The categories of each branch; none if the question is numeric."""
    known = model._categories[tree.feature[node]]
    return [] if known is None else [known[group].tolist() for group in tree.routes.groups(node)]


def question_at(model: TableModel, tree: Tree, node: int, names: Names) -> Question:
    name = names.features[tree.feature[node]]
    if groups := groups_at(model, tree, node):
        return category_question(name, groups)
    return threshold_question(name, node_threshold_text(tree, node))


def prediction_of(model: TableModel, value: Floats) -> Any:
    """The class or the number that a node's `value` stands for."""
    if isinstance(model, Classifier):
        return model.classes_.tolist()[value.argmax()]
    return float(value[0])


def prediction_text(model: TableModel, prediction: Any) -> str:
    return str(prediction) if isinstance(model, Classifier) else show(prediction)


def distinct_texts(first: float, second: float) -> tuple[str, str]:
    """Two numbers with enough digits to tell them apart, unless only rounding separates them."""
    for digits in range(SHOWN_DIGITS, 10):
        if show(first, digits) != show(second, digits):
            return show(first, digits), show(second, digits)
    return show(first), show(second)
