"""Training and validation error against the size of the tree, for one kind of pruning."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from playground_core.base import clone
from playground_core.explanation.trace import steps_to_keep
from playground_core.resources import progress
from playground_core.trees import missing_values, pruning
from playground_core.trees.base import PRUNINGS, Growth, TreeModel
from playground_core.trees.inputs import FeatureMatrix
from playground_core.trees.tree import Tree
from playground_core.validation import checks
from playground_core.validation.checks import Floats, Ints
from playground_core.validation.refusal import Refusal

_CONFIDENCES = (None, 0.5, 0.4, 0.3, 0.25, 0.2, 0.15, 0.1, 0.05, 0.02, 0.01, 0.001, 0.0001)
_USUAL_VALIDATION_FRACTION = 0.3
_MAX_POINTS = 40


@dataclass(frozen=True)
class PruningCurve:
    """Points from no pruning to the strongest. Errors are rates, or mean squared errors."""

    # The parameter's values or, for reduced-error pruning, the number of cuts made.
    strengths: list[Any]
    n_leaves: Ints
    training_error: Floats
    validation_error: Floats
    # Where the validation error comes from, in words.
    validation_name: str
    # Each fold's rows, and for each point the leaves' values for all of those, fold after fold.
    held_out: list[Ints]
    answers: list[Floats]


def pruning_curve(
    model: TreeModel, X: Any, y: Any, kind: str, folds: Sequence[tuple[Ints, Ints]]
) -> PruningCurve:
    """`kind` names the parameter; all others stay as they are. X and y are the training rows.

    `folds` gives the rows to fit on and to hold out. Reduced-error pruning holds out its own.
    """
    kinds = [name for name in PRUNINGS if name in model.get_params()]
    checks.check_choice("kind", kind, kinds)
    matrix, targets = model.encode_with_targets(X, y)
    if kind == "validation_fraction":
        return _reduced_error_curve(model, matrix, targets)

    settings = model.pruning_strengths()
    growth = model.growth_.pruned_before(kind, matrix, targets, settings)
    growing, strengths = growth.growing_rows(matrix, targets), _strengths(growth.tree, kind)
    with progress.part(0, len(folds) + 1):
        points = [
            (len(tree.leaves), _errors(tree, *growing).mean())
            for tree in _pruned(growth, matrix, targets, settings, kind, strengths)
        ]
    n_leaves, training_error = map(np.array, zip(*points, strict=True))

    by_fold = []
    for fold, (fitted, tested) in enumerate(folds):
        rest, part = (matrix.take(fitted), targets[:, fitted]), matrix.take(tested)
        with progress.part(fold + 1, len(folds) + 1):
            growth = model.grow(*rest).pruned_before(kind, *rest, settings)
            trees = _pruned(growth, *rest, settings, kind, strengths)
            by_fold.append([missing_values.answers(tree, part) for tree in trees])
    held_out = [tested for _, tested in folds]
    answers = list(map(np.vstack, zip(*by_fold, strict=True)))
    truth = targets[:, np.concatenate(held_out)]
    validation_error = np.array([pruning.row_errors(values, truth).mean() for values in answers])

    name = f"cross-validation in {len(folds)} folds"
    errors = training_error, validation_error
    return PruningCurve(strengths, n_leaves, *errors, name, held_out, answers)


def _errors(tree: Tree, matrix: FeatureMatrix, targets: Floats) -> Floats:
    return pruning.row_errors(missing_values.answers(tree, matrix), targets)


def _links(tree: Tree, kind: str) -> tuple[Ints, Floats]:
    """The nodes in the order that a rising strength cuts them, and the strength that does."""
    as_leaf = pruning.leaf_impurities(tree) if kind == "ccp_alpha" else pruning.leaf_errors(tree)
    cuts = list(pruning.weakest_links(tree, as_leaf, per_node=kind == "node_cost"))
    return np.array([cut.node for cut in cuts], np.intp), np.array([cut.before for cut in cuts])


def _strengths(tree: Tree, kind: str) -> list[Any]:
    """A value for each size of tree, from the middle of the range that gives that size."""
    if kind == "confidence":
        return list(_CONFIDENCES)
    _, links = _links(tree, kind)
    if not len(links):
        return [0.0]
    changes = links[np.append(links[1:] > links[:-1] * (1 + 1e-6), True)]
    ranges = list(zip(changes, [*changes[1:], 4 * changes[-1] or 1.0], strict=True))[::-1]
    # Small trees differ the most, so they are the last to be thinned out.
    kept = steps_to_keep(len(ranges), _MAX_POINTS)[::-1]
    return [0.0, *(_round_between(*ranges[index]) for index in kept)]


def _round_between(low: float, high: float) -> float:
    middle = np.sqrt(low) * np.sqrt(high) if low else high / 2
    rounded = (float(f"{middle:.{digits}g}") for digits in range(2, 12))
    return next((x for x in rounded if low * (1 + 1e-8) < x < high * (1 - 1e-8)), float(middle))


def _pruned(
    growth: Growth,
    matrix: FeatureMatrix,
    targets: Floats,
    settings: dict[str, Any],
    kind: str,
    strengths: list[Any],
) -> Iterator[Tree]:
    """The tree that a fit would give at each strength."""
    tree = growth.tree
    later = {name: settings[name] for name in PRUNINGS[PRUNINGS.index(kind) + 1 :]}
    if kind != "confidence":
        nodes, links = _links(tree, kind)
    for index, strength in enumerate(strengths):
        with progress.part(index, len(strengths)):
            if kind == "confidence":
                pruned = growth.pruned(matrix, targets, {kind: strength})
            else:
                # Cost-complexity cuts a link of exactly its strength; node cost does not.
                limit = strength * (1 + pruning.ROUNDING * (1 if kind == "ccp_alpha" else -1))
                pruned = replace(growth, tree=tree.cut(nodes[links < limit]))
                pruned = pruned.pruned(matrix, targets, later)
        if progress.checkpoint((index + 1) / len(strengths)):
            raise Refusal("Time ran out for the pruning curve. Limit the depth or the rows.")
        yield pruned.tree


def _reduced_error_curve(model: TreeModel, matrix: FeatureMatrix, targets: Floats) -> PruningCurve:
    """The curve of reduced-error pruning's cuts, continued to the root with the mildest first."""
    kind, growth = "validation_fraction", model.growth_
    if model.validation_fraction is None:
        model = clone(model).set_params(validation_fraction=_USUAL_VALIDATION_FRACTION)
        growth = model.grow(matrix, targets)
    growing = growth.growing_rows(matrix, targets)
    validation = growth.held_out_rows(matrix, targets)
    held_out = np.asarray(growth.held_out)
    tree = growth.pruned_before(kind, matrix, targets, model.pruning_strengths()).tree
    made = [cut.node for cut in pruning.reduced_error(tree, *validation)]
    as_leaf, _ = pruning.held_out_errors(tree, *validation)
    further = [cut.node for cut in pruning.weakest_links(tree.cut(made), as_leaf)]

    counts = np.linspace(0, len(made), _MAX_POINTS).round().astype(int).tolist()
    counts += [len(made + further) - n for n in steps_to_keep(len(further), _MAX_POINTS)]
    counts = sorted(set(counts))
    trees = [tree.cut((made + further)[:count]) for count in counts]
    return PruningCurve(
        counts,
        np.array([len(tree.leaves) for tree in trees]),
        np.array([_errors(tree, *growing).mean() for tree in trees]),
        np.array([_errors(tree, *validation).mean() for tree in trees]),
        f"{held_out.sum()} held-out training rows",
        [np.flatnonzero(held_out)],
        [missing_values.answers(tree, validation[0]) for tree in trees],
    )
