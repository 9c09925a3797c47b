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
        offsets = tree.value - origin
        return paint(tree, offsets, xs, ys, lambda sums: origin + sums[:, :, 0] / n_trees)

    def shares(sums: Floats) -> Floats:
        means = sums / n_trees
        return np.abs(means, out=means).round(DECIMALS, out=means)

    return paint(tree, tree.value, xs, ys, shares)


@fast_surface.register
def _boosting_surface(model: Boosting, xs: Floats, ys: Floats) -> Array:
    tree, n_scores = model._tree, len(model._start)
    classifies = isinstance(model, Classifier)
    if not is_numeric(model) or (classifies and np.abs(tree.value).max() > _LARGEST_PAINTED_STEP):
        return plain_surface(model, xs, ys)
    steps = tree.value * (tree.owner[:, None] % n_scores == np.arange(n_scores))

    def answers(sums: Floats) -> Floats:
        scores = np.moveaxis(model._start + model._rate * sums, 2, 0).copy()
        return np.moveaxis(probabilities(scores), 0, 2) if classifies else scores[0]

    return paint(tree, steps, xs, ys, answers)
