"""A forest gaining trees, and boosting gaining stages. A state is the first trees of the fit."""

import copy
from typing import TypeVar

import numpy as np

from playground_core import training
from playground_core.arithmetic import show
from playground_core.base import Classifier
from playground_core.checks import Array
from playground_core.ensembles.boosting import Boosting
from playground_core.ensembles.forest import DECIMALS, Forest
from playground_core.ensembles.inspection import staged_loss
from playground_core.phrases import counted
from playground_core.replay import Replay, Snapshot, replay, steps_to_keep
from playground_core.trees.pruning import row_errors
from playground_core.working import Names

_Ensemble = TypeVar("_Ensemble", Forest, Boosting)


def _first_trees(model: _Ensemble, n_trees: int, n_estimators: int) -> _Ensemble:
    state = copy.copy(model)
    state._tree, state.n_estimators = model._tree.first(n_trees), n_estimators
    return state


@replay.register
def _replay_forest(model: Forest, X: Array, y: Array | None, names: Names) -> Replay:
    table, tree = model._query_table(X), model._tree
    targets = model._query_targets(y, table)
    classifies, kept = isinstance(model, Classifier), steps_to_keep(len(tree.roots))
    errors = np.zeros(len(kept))
    for rows, ends in tree.ends_in_blocks(table):
        training.checkpoint(rows[0] / table.n_rows)
        sums = tree.value.take(ends, axis=0).cumsum(axis=0)
        for point, last in enumerate(kept):
            means = sums[last] / (last + 1)
            means = means.round(DECIMALS) if classifies else means
            errors[point] += row_errors(means, targets[:, rows]).sum()

    n_leaves, snapshots = np.bincount(tree.owner[tree.leaves]), []
    for last, error in zip(kept, errors.tolist(), strict=True):
        state = _first_trees(model, last + 1, last + 1)
        vars(state).pop("oob_score_", None)
        size = counted(n_leaves[last], "leaf", "leaves")
        caption = f"Tree {last + 1}, with {size}, joins the average."
        snapshots.append(Snapshot(state, last + 1, error / table.n_rows, caption))
    return Replay(
        "trees", "training error" if classifies else "training mean squared error", snapshots
    )


@replay.register
def _replay_boosting(model: Boosting, X: Array, y: Array | None, names: Names) -> Replay:
    losses, snapshots = staged_loss(model, X, y).tolist(), []
    loss_name = "log loss" if isinstance(model, Classifier) else "mean squared error"
    trees = "a tree" if len(model._start) == 1 else "a tree for each class"
    for stage in steps_to_keep(len(losses)):
        n_stages = max(stage, 1)
        state = _first_trees(model, n_stages * len(model._start), n_stages)
        state.n_iter_ = state.n_estimators_ = n_stages
        state.train_score_ = model.train_score_[:stage]
        if stage:
            change = f"from {show(losses[stage - 1])} to {show(losses[stage])}"
            caption = f"Stage {stage} fits {trees} to the residuals: {loss_name} goes {change}."
        else:
            # The start is the first stage, given no weight.
            state._rate, caption = 0.0, "The start is one answer for every row."
        snapshots.append(Snapshot(state, stage, losses[stage], caption))
    return Replay("stages", f"training {loss_name}", snapshots)
