"""The trace of an SVM's solver. With several classes, all the pairs take each step together."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, lru_cache, partial
from itertools import product, repeat

from playground_core.explanation.calculation import Explanation, Names
from playground_core.explanation.phrases import counted
from playground_core.explanation.trace import (
    Rerun,
    Snapshot,
    Trace,
    steps_to_keep,
    trace,
    with_state,
)
from playground_core.formatting import show
from playground_core.svm.estimators import SVC, SVR
from playground_core.svm.explain.training_steps import Moment, svm_step
from playground_core.svm.machine import as_machine, solver
from playground_core.svm.problem import DualSolution, Machine, Problem
from playground_core.validation import checks
from playground_core.validation.checks import Array

# The calculation shows this many pairs of classes. Each solver holds a large cache of kernel
# values, so no more than this many run at once.
MAX_PAIRS = 3
# The stages of the code that each kind of move runs.
_STAGES = {
    "Start": ("Start",),
    "Pair": ("Choose", "Update"),
    "Newton": ("Update",),
    "Interior": ("Solve", "Update"),
    "Finish": ("Finish",),
}


@trace.register
def _svm(model: SVC | SVR, X: Array, y: Array, names: Names) -> Trace:
    X, fitted = model.check_query(X), model.machines_
    targets: Array = model.class_codes(y, X) if isinstance(model, SVC) else checks.check_values(y)
    pairs, last = range(len(fitted)), max(machine.n_iter for machine in fitted)

    @lru_cache(maxsize=MAX_PAIRS)
    def run(pair: int) -> tuple[Problem, Rerun[DualSolution]]:
        problem = model.problem(X, targets, pair)
        return problem, Rerun(partial(_states, problem))

    def moment(pair: int, step: int) -> Moment:
        problem, states = run(pair)
        if step >= fitted[pair].n_iter:
            return Moment(problem, fitted[pair])
        before, after = states[step - 1] if step else None, states[step]
        return Moment(problem, as_machine(problem, after, step), before, after)

    @cache
    def summary(pair: int, step: int) -> tuple[Machine, str, str]:
        now = moment(pair, step)
        return now.machine, now.after.move if now.after else "Finish", _move_text(now, names)

    def snapshot(step: int) -> Snapshot:
        if step == last:
            ending = "no step can improve the fit" if model.converged_ else "the solver stops here"
            return _snapshot(model, step, ending, ("Finish",))
        if len(pairs) > MAX_PAIRS:
            # Finish each pair's frames before the next pair's, so that each solver runs once.
            for pair, animated_step in product(pairs, steps_to_keep(last + 1)):
                summary(pair, animated_step)
        machines, moves, (what, *_) = zip(*(summary(pair, step) for pair in pairs), strict=True)
        state = with_state(model, X, targets, list(machines))
        if len(pairs) > 1 and step:
            finished = sum(machine.n_iter <= step for machine in fitted)
            what = f"{finished} of the {len(pairs)} pairs of classes have finished"
        return _snapshot(state, step, what, moves)

    def calculation(step: int) -> Explanation:
        moments = [moment(pair, step) for pair in pairs[:MAX_PAIRS]]
        return svm_step(model, targets, names, moments, step)

    loss_name, steps = "½‖w‖² + C × total slack", range(last + 1)
    return Trace("Step", loss_name, steps, snapshot, calculation, first_has_calculation=last == 0)


def _states(problem: Problem) -> Iterator[DualSolution]:
    """Copies of the solver's states, because it reuses its arrays."""
    for state in solver(problem.kernel)(problem):
        yield replace(state, a=state.a.copy(), residuals=state.residuals.copy())
    # Solved together with other pairs, rounding may have cost the fit one step more.
    yield from repeat(state)


def _move_text(moment: Moment, names: Names) -> str:
    state, rows = moment.after, moment.problem.rows
    if state is None or state.move == "Start":
        return "w = 0, so every row has the same score"
    if state.move == "Pair":
        i, j = sorted(names.row(rows[variable % len(rows)]) for variable in state.moved)
        return f"the α of rows {i} and {j} move together" if i != j else f"the α of row {i} moves"
    if state.move == "Newton":
        return f"a Newton step moves the α of {len(state.moved):,} rows on the margin at once"
    return "w, b and every α move"


def _snapshot(model: SVC | SVR, step: int, what: str, moves: tuple[str, ...]) -> Snapshot:
    caption = f"Start: {what}."
    if step:
        count, (machine, *others) = len(model.support_), model.machines_
        caption = f"Step {step:,}: {what}. {counted(count, 'support vector')}"
        if isinstance(model, SVC) and not others and machine.norm:
            caption += f"; the margin is {show(machine.width, 3)} wide"
        caption += "."
    objective = sum(machine.objective for machine in model.machines_)
    stages = sorted({stage for move in moves for stage in _STAGES[move]})
    return Snapshot(model, step, objective, caption, tuple(stages))
