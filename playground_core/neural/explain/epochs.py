"""A network's training as snapshots. A step is one batch, and so an epoch if that is all rows."""

import copy
import math

import numpy as np

from playground_core.explanation.calculation import Names
from playground_core.explanation.replay import Replay, Snapshot, replay, steps_to_keep
from playground_core.formatting import show
from playground_core.neural.estimators import MLPClassifier, MLPRegressor
from playground_core.neural.mlp import DIVERGED, MLP
from playground_core.resources import progress
from playground_core.validation.checks import Array

_STAGES = ("Forward", "Backward", "Step")


def steps_an_epoch(model: MLP, n_rows: int) -> int:
    return math.ceil(n_rows / model.rows_per_step(n_rows))


def step_name(step: int, batches: int) -> str:
    epoch, batch = divmod(step - 1, batches)
    return f"Epoch {epoch + 1:,}" + f", batch {batch + 1:,} of {batches:,}" * (batches > 1)


def plain_loss(model: MLP, X: Array, y: Array) -> float:
    """The log loss, or the mean squared error in the target's own units. It has no penalty."""
    if isinstance(model, MLPRegressor):
        scale = model.target_scale_
        return 2 * model.mean_loss(X, model.targets(y)) * scale * scale
    assert isinstance(model, MLPClassifier)
    # A class that training never saw has no output.
    known = np.isin(y, model.classes_)
    return model.mean_loss(X[known], model.targets(y[known])) if known.any() else math.nan


@replay.register
def _epochs(model: MLP, X: Array, y: Array, names: Names) -> Replay:
    X, Y, y = model.check_query(X), model.targets(y), np.asarray(y)
    network, batches = model.network(Y), steps_an_epoch(model, len(X))
    name = "Mean squared error" if isinstance(model, MLPRegressor) else "Log loss"
    last = model.n_iter_ * batches
    kept, snapshots = set(steps_to_keep(last + 1)), []

    def snapshot(state: MLP, step: int, ending: str = "") -> Snapshot:
        loss = plain_loss(state, X, y)
        start = f"Start, from {'the given' if model.has_given_start() else 'random'} weights"
        when = step_name(step, batches) if step else start
        caption = f"{when}: the training {name.lower()} is {show(loss)}.{ending}"
        return Snapshot(state, step, loss, caption, _STAGES if step else ("Start",))

    for step, update in zip(range(last), model.updates(X, Y), strict=False):
        if step in kept:
            frozen = copy.copy(model)
            frozen.set_fitted_state(network.layers(update.weights))
            frozen.notes_ = []
            snapshots.append(snapshot(frozen, step))
        if step % batches == 0 and progress.checkpoint(step / last):
            break
    ending = " It has settled." if model.converged_ else " It stops here."
    if any(note.startswith(DIVERGED) for note in model.notes_):
        ending = " Then it diverges: lower the learning rate."
    snapshots.append(snapshot(model, last, ending))
    return Replay("Batch" if batches > 1 else "Epoch", name, snapshots, plain_loss)
