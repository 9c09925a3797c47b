"""Decision trees, and the functions that show how one was made.

To read the algorithm, start at `growth.grow`, then `criteria` and `splitters`.
"""

from playground_core.trees import replay, surface, working  # noqa: F401
from playground_core.trees.candidates import try_split, why_this_split
from playground_core.trees.estimators import (
    C45Classifier,
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    ID3Classifier,
)
from playground_core.trees.nodes import (
    held_out_rows,
    node_boxes,
    rows_through,
    split_segments,
    tree_nodes,
)
from playground_core.trees.rules import tree_rules
from playground_core.trees.size_curve import pruning_curve

__all__ = [
    "C45Classifier",
    "DecisionTreeClassifier",
    "DecisionTreeRegressor",
    "ID3Classifier",
    "held_out_rows",
    "node_boxes",
    "pruning_curve",
    "rows_through",
    "split_segments",
    "tree_nodes",
    "tree_rules",
    "try_split",
    "why_this_split",
]
