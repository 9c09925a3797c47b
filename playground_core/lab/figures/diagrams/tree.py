"""What each box of a tree's diagram says, and the same tree as Graphviz source to take away."""

import html
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from itertools import pairwise

import numpy as np

from playground_core.explanation.calculation import Names
from playground_core.explanation.phrases import counted, shorten, tally
from playground_core.formatting import show
from playground_core.lab.figures.basics import Spec
from playground_core.lab.figures.palette import ACCENT, Style
from playground_core.trees.explain.wording import Question, question_at
from playground_core.trees.routes import NONE
from playground_core.trees.tree import Tree
from playground_core.validation.checks import Array, Ints

# The branches that lead from the root to a node. Unlike an id, it means the same in every tree.
Place = tuple[int, ...]
# With more classes than this, a box leaves out those that it has no rows of.
_FEW_CLASSES = 4
_PALEST, _DEEPEST = 0.04, 0.44
_SHORT_NAMES = {"classification error": "error", "Gini impurity": "Gini"}


def separated(number: str) -> str:
    """A written number, with separators if it is large. A year, with four digits, gets none."""
    return re.sub(r"(?<![.\d])\d{5,}", lambda digits: f"{int(digits[0]):,}", number)


@dataclass(frozen=True)
class Diagram:
    """A tree, with the words and colours to draw it in."""

    tree: Tree
    names: Names
    # For each node, the index of its class, or its value. NaN if it has none.
    predictions: Array
    # Empty if the tree predicts numbers.
    classes: Sequence[tuple[str, Style]]
    impurity_name: str
    # Whether the branches that pruning removed are drawn too.
    with_cuts: bool = False
    _found: dict[Place, int | None] = field(default_factory=dict)

    def heir(self, node: int) -> int:
        """The node itself or, if pruning dropped its question, the branch raised in its place."""
        while self.tree.raised[node] != NONE and not self.with_cuts:
            node = self.tree.children(node)[self.tree.raised[node]]
        return node

    def branches(self, node: int | None) -> range:
        if node is None or (self.tree.is_leaf[node] and not self.with_cuts):
            return range(0)
        return self.tree.children(node)

    def find(self, place: Place) -> int | None:
        """The id of the node at `place`, if this tree has one there."""
        if place not in self._found:
            node: int | None = self.heir(0)
            for branch in place:
                onward = self.branches(node)[branch:]
                node = self.heir(onward[0]) if onward else None
            self._found[place] = node
        return self._found[place]

    def place_of(self, node: int) -> Place:
        """Where the node is drawn or, if pruning removed it, the one that now has its rows."""
        place = []
        for parent, child in pairwise(self.tree.path_to(node)):
            if self.heir(parent) == parent and self.branches(parent):
                place.append(self.branches(parent).index(child))
            elif self.heir(parent) != self.heir(child):
                break
        return tuple(place)

    def asks(self, node: int | None) -> bool:
        """Whether the node still splits its rows."""
        return node is not None and bool(self.tree.is_live[node] and not self.tree.is_leaf[node])

    def answer(self, parent: int, branch: int, in_full: bool = False) -> str:
        """The label of one of a node's edges: "yes" or, in full, "age ≤ 30"."""
        if self.tree.raised[parent] == branch:
            return "all rows"
        question = self._question(parent)
        # A leaf that pruning made no longer shows its question, so its cut branches must.
        in_full = in_full or bool(self.tree.is_leaf[parent] and self.tree.is_live[parent])
        return shorten((question.conditions if in_full else question.answers)[branch], 60)

    @cached_property
    def _question(self) -> Callable[[int], Question]:
        return cache(partial(question_at, self.tree, names=self.names))

    @cached_property
    def _leaves_below(self) -> Ints:
        tree = self.tree
        ends = tree.n_children == 0 if self.with_cuts else tree.is_leaf & tree.is_live
        return tree.add_up(ends.astype(int))

    def box(self, node: int) -> Spec:
        tree, prediction = self.tree, self.predictions[node]
        facts = [counted(tree.size[node], "row")]
        if self.classes:
            name, look = self.classes[prediction]
            headline, colour = f"{look.glyph}\u00a0{shorten(name, 60)}", look.colour
            tallies = [
                f"{look.glyph}{tally(rows)}"
                for (_, look), rows in zip(self.classes, tree.outcome[node], strict=True)
                if rows or len(self.classes) <= _FEW_CLASSES
            ]
            impurity = _SHORT_NAMES.get(self.impurity_name, self.impurity_name)
            facts = [" ".join(tallies), *facts, f"{impurity} {show(tree.impurity[node], 3)}"]
            # From an even mix to a pure node.
            depth = np.interp(tree.value(node)[prediction], (1 / len(self.classes), 1), (0, 1))
        else:
            headline, colour = separated(show(prediction)), ACCENT
            depth = np.nan_to_num(np.interp(prediction, self._range, (0, 1)))
        if tree.n_children[node] and not (tree.is_leaf[node] and tree.is_live[node]):
            if not self.classes and not np.isnan(prediction):
                facts.insert(0, f"mean {headline}")
            name, sign, threshold = self._question(node).text.rpartition(" ≤ ")
            is_numeric = tree.categories[tree.feature[node]] is None
            headline = shorten(name, 80) + sign
            headline += separated(threshold) if is_numeric else shorten(threshold, 80)
        return {
            "id": node,
            "headline": headline,
            "facts": facts,
            "colour": colour,
            "opacity": round(float(_PALEST + depth * (_DEEPEST - _PALEST)), 2),
            "rows": float(tree.size[node]),
            "branches": len(self.branches(node)),
            "leaves": int(self._leaves_below[node]),
        } | self._pruning_marks(node)

    @cached_property
    def _range(self) -> tuple[float, float]:
        live = self.predictions[self.tree.is_live]
        return np.nanmin(live), np.nanmax(live)

    def _pruning_marks(self, node: int) -> Spec:
        is_dropped = bool(self.tree.raised[node] != NONE)
        is_cut = is_dropped or not self.tree.is_live[node]
        return {"isCut": is_cut, "isDropped": is_dropped} if self.with_cuts else {}


def tree_dot(diagram: Diagram) -> str:
    """The whole tree as Graphviz source. Nodes have generated ids, and all text is escaped."""
    key = "  ".join(f"{look.glyph} {name}" for name, look in diagram.classes)
    lines = [
        f"graph [ordering=out fontname=Helvetica label=< {_escaped(key)} >]",
        'node [shape=box style="rounded,filled" fontname=Helvetica]',
        "edge [arrowhead=none fontname=Helvetica]",
    ]
    waiting = [diagram.heir(0)]
    for node in waiting:
        box = diagram.box(node)
        headline, *facts = map(_escaped, [box["headline"], *box["facts"]])
        label = f"<B>{headline} </B><BR/>{'<BR/>'.join(facts)}"
        fill = f"{box['colour']}{round(255 * box['opacity']):02x}"
        lines.append(f'n{node} [label=<{label}> fillcolor="{fill}"]')
        for branch, child in enumerate(map(diagram.heir, diagram.branches(node))):
            answer = _escaped(diagram.answer(node, branch))
            lines.append(f"n{node} -> n{child} [label=< {answer} >]")
            waiting.append(child)
    return "digraph {\n" + "".join(f"\t{line}\n" for line in lines) + "}\n"


def _escaped(text: str) -> str:
    # Even in an HTML label, Graphviz reads \N and \G as names.
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    return html.escape(printable, quote=False).replace("\\", "\\\\").replace("]", "&#93;")
