"""The trace of a network's training. A step is one batch, or an epoch if there is one batch."""

import math
from dataclasses import replace

import numpy as np

from playground_core.explanation.calculation import Explanation, Names
from playground_core.explanation.trace import Rerun, Snapshot, Trace, trace, with_state
from playground_core.formatting import show
from playground_core.neural.estimators import MLPClassifier, MLPRegressor
from playground_core.neural.explain.backward_pass import network_step
from playground_core.neural.mlp import DIVERGED, MLP
from playground_core.validation.checks import Array


def plain_loss(model: MLP, X: Array, y: Array) -> float:
    """The log loss, or the mean squared error in the target's own units, without the penalty."""
    if isinstance(model, MLPRegressor):
        scale = model.target_scale_
        return 2 * model.mean_loss(X, model.targets(y)) * scale * scale
    assert isinstance(model, MLPClassifier)
    # A class that training never saw has no output.
    known = np.isin(y, model.classes_)
    return model.mean_loss(X[known], model.targets(y[known])) if known.any() else math.nan


@trace.register
def _network(model: MLP, X: Array, y: Array, names: Names) -> Trace:
    X, Y, y = model.check_query(X), model.targets(y), np.asarray(y)
    states = Rerun(lambda: model.updates(X, Y))
    batches = math.ceil(len(X) / model.rows_per_step(len(X)))
    last = model.n_iter_ * batches
    loss_name = "Mean squared error" if isinstance(model, MLPRegressor) else "Log loss"

    def title(step: int) -> str:
        if step == 0:
            return f"Start, from {'the given' if model.has_given_start() else 'random'} weights"
        epoch, batch = divmod(step - 1, batches)
        within = f", batch {batch + 1:,} of {batches:,}" if batches > 1 else ""
        return f"Epoch {epoch + 1:,}{within}"

    def snapshot(step: int) -> Snapshot:
        state, ending = model, ""
        if step < last:
            state = with_state(model, model.network(Y).layers(states[step].weights))
        elif any(note.startswith(DIVERGED) for note in model.notes_):
            ending = " Then it diverges: lower the learning rate."
        else:
            ending = " It has converged." if model.converged_ else " It stops here."
        loss = plain_loss(state, X, y)
        caption = f"{title(step)}: the training {loss_name.lower()} is {show(loss)}.{ending}"
        stages = ("Forward", "Backward", "Step") if step else ("Start",)
        return Snapshot(state, step, loss, caption, stages)

    def calculation(step: int) -> Explanation:
        before, rows = states[step - 1], np.arange(len(X))[states[step].rows]
        with np.errstate(over="ignore", invalid="ignore"):
            found = network_step(model, before, X[rows], Y[rows], names, names.row(rows[0]))
        return replace(found, sentence=f"{title(step)}: {found.sentence}")

    step_name = "Batch" if batches > 1 else "Epoch"
    return Trace(step_name, loss_name, range(last + 1), snapshot, calculation, loss_on=plain_loss)
