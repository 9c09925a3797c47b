"""The traces of gradient descent and of Newton's method."""

from functools import partial
from typing import Any

import numpy as np

from playground_core.explanation.calculation import Names
from playground_core.explanation.trace import Rerun, Snapshot, Trace, trace, with_state
from playground_core.formatting import SHOWN_DIGITS, show
from playground_core.linear.explain.descent_steps import descent_step
from playground_core.linear.explain.logistic_steps import logistic_step
from playground_core.linear.gradient_descent import DIVERGED, GradientDescentRegressor
from playground_core.linear.logistic import LogisticRegression
from playground_core.numerics.linalg import standardise
from playground_core.validation import checks
from playground_core.validation.checks import Array, Floats


@trace.register
def _regression(model: GradientDescentRegressor, X: Array, y: Array, names: Names) -> Trace:
    X, y = model.check_query(X), checks.check_values(y)
    states = Rerun(lambda: model.descend(X, y))
    step_name = "Epoch" if model.rows_per_step(len(X)) < len(X) else "Step"
    return Trace(
        step_name,
        "Mean squared error",
        steps=range(model.n_iter_ + 1),
        snapshot=partial(_snapshot, model, states, step_name, "mean squared error"),
        calculation=lambda step: descent_step(model, X, y, names, states[step - 1], step),
    )


@trace.register
def _logistic(model: LogisticRegression, X: Array, y: Array, names: Names) -> Trace:
    X = model.check_query(X)
    codes = model.class_codes(y, X)
    states = Rerun(lambda: model.descend(X, standardise(X), codes))
    step_name = "Newton step" if model.solver == "newton" else "Step"
    loss_name = "Log loss" if model.penalty is None else "Log loss + penalty"
    if model.objective_.one_vs_rest:
        loss_name += ", summed over classes"
    return Trace(
        step_name,
        loss_name,
        steps=range(model.n_iter_ + 1),
        snapshot=partial(_snapshot, model, states, step_name, "loss"),
        calculation=partial(logistic_step, model, X, codes, names, states),
    )


def _snapshot(
    model: GradientDescentRegressor | LogisticRegression,
    states: Rerun[Any],
    step_name: str,
    loss_name: str,
    step: int,
) -> Snapshot:
    losses, state, ending = model.loss_curve_, model, ""
    if step < model.n_iter_:
        state = with_state(model, states[step], losses[: step + 1].tolist())
    elif any(note.startswith(DIVERGED) for note in model.notes_):
        ending = " It has diverged: lower the learning rate."
    else:
        ending = " Converged." if model.converged_ else " Stopped without converging."
    caption = _caption(state, losses, step, step_name, loss_name) + ending
    stages: tuple[str, ...] = ("Gradient", "Step") if step else ("Start",)
    if step and isinstance(model, LogisticRegression) and model.solver == "newton":
        stages = ("Gradient", "Hessian", "Step")
    return Snapshot(state, step, float(losses[step]), caption, stages)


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
