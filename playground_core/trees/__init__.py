"""Decision trees, and the functions that show how one was made. Read `recursive` first."""

from playground_core.numerics.surface import fast_surface, plain_surface
from playground_core.trees.base import TreeModel
from playground_core.trees.estimators import (
    C45Classifier,
    DecisionTreeClassifier,
    DecisionTreeRegressor,
    ID3Classifier,
)
from playground_core.trees.explain import prediction, training  # They register.
from playground_core.trees.explain.candidates import try_split, why_this_split
from playground_core.trees.explain.nodes import (
    held_out_rows,
    node_boxes,
    parts_through,
    rows_through,
    split_segments,
    tree_nodes,
    tree_rules,
)
from playground_core.trees.fast.surface import tree_surface
from playground_core.validation.checks import Array, Floats


@fast_surface.register
def _surface(model: TreeModel, xs: Floats, ys: Floats) -> Array:
    tree = model.growth_.tree
    return tree_surface(tree, xs, ys) if tree.is_numeric else plain_surface(model, xs, ys)
