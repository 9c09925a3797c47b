"""The surfaces of ensembles: the rectangles of all the trees, painted in one pass."""

import numpy as np

from playground_core.base import Classifier
from playground_core.checks import Array, Floats
from playground_core.ensembles.boosting import Boosting, probabilities
from playground_core.ensembles.forest import DECIMALS, Forest
from playground_core.surface import fast_surface, plain_surface
from playground_core.trees.surface import is_numeric, paint

# Painting a larger step would spill its rounding error outside its own rectangle.
_LARGEST_PAINTED_STEP = 1e4


@fast_surface.register
def _forest_surface(model: Forest, xs: Floats, ys: Floats) -> Array:
    if not is_numeric(model):
        return plain_surface(model, xs, ys)
    tree, n_trees = model._tree, len(model._tree.roots)
    if not isinstance(model, Classifier):
        origin = tree.value[0, 0]
        return origin + paint(tree, tree.value - origin, xs, ys)[:, :, 0] / n_trees
    shares = paint(tree, tree.value, xs, ys)
    shares /= n_trees
    return np.abs(shares.round(DECIMALS, out=shares), out=shares)


@fast_surface.register
def _boosting_surface(model: Boosting, xs: Floats, ys: Floats) -> Array:
    tree, n_scores = model._tree, len(model._start)
    classifies = isinstance(model, Classifier)
    if not is_numeric(model) or (classifies and np.abs(tree.value).max() > _LARGEST_PAINTED_STEP):
        return plain_surface(model, xs, ys)
    steps = tree.value * (tree.owner[:, None] % n_scores == np.arange(n_scores))
    scores = model._start + model._rate * paint(tree, steps, xs, ys)
    if not classifies:
        return scores[:, :, 0]
    return np.moveaxis(probabilities(np.moveaxis(scores, 2, 0).copy()), 0, 2)
