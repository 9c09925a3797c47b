"""Gradient descent and Newton's method, step by step."""

import copy
from collections.abc import Iterator
from typing import Any

import numpy as np

from playground_core.explanation.calculation import Names
from playground_core.explanation.replay import Replay, Snapshot, replay, steps_to_keep
from playground_core.formatting import SHOWN_DIGITS, show
from playground_core.linear.gradient_descent import DIVERGED, GradientDescentRegressor
from playground_core.linear.logistic import LogisticRegression
from playground_core.numerics.linalg import standardise
from playground_core.resources import progress
from playground_core.validation import checks
from playground_core.validation.checks import Array, Floats


@replay.register
def _regression(model: GradientDescentRegressor, X: Array, y: Array, names: Names) -> Replay:
    X = model.check_query(X)
    states = model.descend(X, checks.check_values(y))
    step_name = "Pass" if model.rows_per_step(len(X)) < len(X) else "Step"
    snapshots = _snapshots(model, states, step_name, "mean squared error")
    return Replay(step_name, "Mean squared error", snapshots)


@replay.register
def _logistic(model: LogisticRegression, X: Array, y: Array, names: Names) -> Replay:
    X = model.check_query(X)
    states = model.descend(X, standardise(X), model.class_codes(y, X))
    step_name = "Newton step" if model.solver == "newton" else "Step"
    loss_name = "Log loss" if model.penalty is None else "Log loss + penalty"
    if model.objective_.one_vs_rest:
        loss_name += ", summed over classes"
    return Replay(step_name, loss_name, _snapshots(model, states, step_name, "loss"))


def _snapshots(
    model: GradientDescentRegressor | LogisticRegression,
    states: Iterator[Any],
    step_name: str,
    loss_name: str,
) -> list[Snapshot]:
    losses, last = model.loss_curve_, model.n_iter_
    kept, snapshots = set(steps_to_keep(last + 1)), []
    for step, state in zip(range(last), states, strict=False):
        if step in kept:
            frozen = copy.copy(model)
            frozen.set_fitted_state(state, losses[: step + 1].tolist())
            frozen.notes_ = []
            caption = _caption(frozen, losses, step, step_name, loss_name)
            snapshots.append(Snapshot(frozen, step, float(losses[step]), caption, _stages(step)))
        if progress.checkpoint(step / last):
            break
    ending = "Converged." if model.converged_ else "Stopped without converging."
    if any(note.startswith(DIVERGED) for note in model.notes_):
        ending = "It has diverged: lower the learning rate."
    caption = f"{_caption(model, losses, last, step_name, loss_name)} {ending}"
    return [*snapshots, Snapshot(model, last, float(losses[last]), caption, _stages(last))]


def _stages(step: int) -> tuple[str, ...]:
    return ("Slope", "Step") if step else ("Start",)


def _caption(model: Any, losses: Floats, step: int, step_name: str, loss_name: str) -> str:
    now = show(losses[step])
    if step == 0:
        if model.coef_.any() or np.any(model.intercept_):
            return f"Start: with the given coefficients, the {loss_name} is {now}."
        return f"Start: all the coefficients are 0, and the {loss_name} is {now}."
    before = show(losses[step - 1])
    if before == now:
        change = f"stays at {now}, to {SHOWN_DIGITS} digits"
    else:
        change = f"{'falls' if losses[step] < losses[step - 1] else 'rises'} from {before} to {now}"
    return f"{step_name} {step:,}: the {loss_name} {change}."
