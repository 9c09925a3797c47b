"""The margin as it settles. With several classes, all the pairs step side by side."""

import copy
from collections.abc import Sequence

from playground_core.explanation.calculation import Names
from playground_core.explanation.phrases import counted
from playground_core.explanation.replay import Replay, Snapshot, replay, steps_to_keep
from playground_core.formatting import show
from playground_core.resources import progress
from playground_core.svm.estimators import SVC, SVR
from playground_core.svm.machine import as_machine, solver
from playground_core.svm.problem import DualSolution, Machine, Problem
from playground_core.validation import checks
from playground_core.validation.checks import Array, Ints

# A machine after some step, the stage that the step ran, and what it did.
Moment = tuple[Machine, str, str]


@replay.register
def _replay(model: SVC | SVR, X: Array, y: Array, names: Names) -> Replay:
    X, fitted = model.check_query(X), model.machines_
    targets: Array = model.class_codes(y, X) if isinstance(model, SVC) else checks.check_values(y)
    *steps, last = steps_to_keep(max(machine.n_iter for machine in fitted) + 1)
    animations = []
    for index, problem in enumerate(model.problems(X, targets)):
        with progress.part(index, len(fitted)):
            animations.append(_animation(problem, fitted[index], steps, names))

    snapshots = []
    # If time ran out, the films differ in length and the shortest sets the end.
    for step, *moments in zip(steps, *animations, strict=False):
        machines, moves, (what, *_) = zip(*moments, strict=True)
        frozen = copy.copy(model)
        frozen.set_fitted_state(X, targets, list(machines))
        frozen.notes_ = []
        if len(fitted) > 1 and step:
            settled = sum(machine.n_iter <= step for machine in fitted)
            what = f"{settled} of the {len(fitted)} pairs of classes have settled"
        snapshots.append(_snapshot(frozen, step, what, moves))
    ending = "no step can improve the fit" if model.converged_ else "the solver stops here"
    snapshots.append(_snapshot(model, last, ending, ["Finish"]))
    return Replay("Step", "½‖w‖² + C × total slack", snapshots)


def _animation(problem: Problem, fitted: Machine, steps: list[int], names: Names) -> list[Moment]:
    moments, wanted = [], set(steps)
    for step, state in zip(range(fitted.n_iter), solver(problem.kernel)(problem), strict=False):
        if step in wanted:
            what = _move(state, problem.rows, names)
            moments.append((as_machine(problem, state, step), state.move, what))
        if progress.checkpoint(step / fitted.n_iter):
            return moments
    return moments + [(fitted, "Finish", "")] * (len(steps) - len(moments))


def _move(state: DualSolution, rows: Ints, names: Names) -> str:
    if state.move == "Pair":
        i, j = sorted(names.row(rows[variable % len(rows)]) for variable in state.moved)
        return f"the α of rows {i} and {j} move together" if i != j else f"the α of row {i} moves"
    if state.move == "Newton":
        return f"the α of the {len(state.moved):,} rows on the edge move at once"
    return (
        "w = 0, so every point scores the same"
        if state.move == "Start"
        else "w, b and every α move"
    )


def _snapshot(model: SVC | SVR, step: int, what: str, moves: Sequence[str]) -> Snapshot:
    caption = f"Start: {what}."
    if step:
        count, (machine, *others) = len(model.support_), model.machines_
        caption = f"Step {step:,}: {what}. {counted(count, 'support vector')}"
        if isinstance(model, SVC) and not others and machine.norm:
            caption += f"; the margin is {show(machine.width, 3)} wide"
        caption += "."
    objective = sum(machine.objective for machine in model.machines_)
    stages = sorted({*moves, *["Choose"] * ("Pair" in moves)})
    return Snapshot(model, step, objective, caption, tuple(stages))
