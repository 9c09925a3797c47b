"""The margin as it settles. With several classes, all the pairs step side by side."""

import copy
from collections.abc import Callable
from typing import Any

import numpy as np

from playground_core import training
from playground_core.arithmetic import show
from playground_core.checks import Array, Ints
from playground_core.linear.labels import known_codes
from playground_core.phrases import counted
from playground_core.replay import Replay, Snapshot, replay, steps_to_keep
from playground_core.svm.classifier import SVC
from playground_core.svm.machine import Machine, as_machine, solve
from playground_core.svm.problem import Problem, State
from playground_core.svm.regressor import SVR
from playground_core.working import Names

# A machine after some step, and what that step did.
Frame = tuple[Machine, str]


@replay.register
def _classification(model: SVC, X: Array, y: Array, names: Names) -> Replay:
    X = model.check_query(X)
    codes, pairs = known_codes(model.classes_, X, y), model._pairs()
    return _retell(
        model,
        lambda index: model._problem(X, codes, pairs[index]),
        lambda frozen, machines: frozen._adopt(X, codes, machines),
        names,
    )


@replay.register
def _regression(model: SVR, X: Array, y: Array, names: Names) -> Replay:
    X = model.check_query(X)
    y = model._fit_values(y, X)
    return _retell(
        model,
        lambda index: (model._problem(X, y), np.arange(len(X))),
        lambda frozen, machines: frozen._adopt(X, y, machines[0]),
        names,
    )


def _retell(
    model: SVC | SVR,
    problem_of: Callable[[int], tuple[Problem, Ints]],
    adopt: Callable[[Any, list[Machine]], None],
    names: Names,
) -> Replay:
    fitted = model._machines
    *steps, last = steps_to_keep(max(machine.n_iter for machine in fitted) + 1)
    films = []
    for index, machine in enumerate(fitted):
        with training.part(index, len(fitted)):
            films.append(_film(*problem_of(index), machine, steps, names))

    snapshots = []
    # If time ran out, the films differ in length and the shortest sets the end.
    for step, *frames in zip(steps, *films, strict=False):
        frozen = copy.copy(model)
        adopt(frozen, [machine for machine, _ in frames])
        frozen.notes_ = []
        what = frames[0][1]
        if len(frames) > 1 and step:
            settled = sum(machine.n_iter <= step for machine in fitted)
            what = f"{settled} of the {len(fitted)} pairs of classes have settled"
        snapshots.append(_snapshot(frozen, step, what))
    ending = "no step can improve the fit" if model.converged_ else "the solver stops here"
    snapshots.append(_snapshot(model, last, ending))
    return Replay("Step", "½‖w‖² + C × total slack", snapshots)


def _film(
    problem: Problem, rows: Ints, fitted: Machine, steps: list[int], names: Names
) -> list[Frame]:
    frames, wanted = [], set(steps)
    for step, state in zip(range(fitted.n_iter), solve(problem), strict=False):
        if step in wanted:
            frames.append((as_machine(problem, rows, state, step), _move(state, rows, names)))
        if training.checkpoint(step / fitted.n_iter):
            return frames
    return frames + [(fitted, "")] * (len(steps) - len(frames))


def _move(state: State, rows: Ints, names: Names) -> str:
    if state.move == "pair":
        i, j = sorted(names.row(rows[variable % len(rows)]) for variable in state.moved)
        return f"the α of rows {i} and {j} move together" if i != j else f"the α of row {i} moves"
    if state.move == "newton":
        return f"the α of the {len(state.moved):,} rows on the edge move at once"
    return (
        "w = 0, so every point scores the same"
        if state.move == "start"
        else "w, b and every α move"
    )


def _snapshot(model: SVC | SVR, step: int, what: str) -> Snapshot:
    caption = f"Start: {what}."
    if step:
        count, (machine, *others) = len(model.support_), model._machines
        caption = f"Step {step:,}: {what}. {counted(count, 'support vector')}"
        if isinstance(model, SVC) and not others and machine.norm:
            caption += f"; the margin is {show(2 / machine.norm, 3)} wide"
        caption += "."
    return Snapshot(model, step, sum(machine.objective for machine in model._machines), caption)
