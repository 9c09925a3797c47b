"""A trace opens each early step, runs its solver once, and holds little in memory."""

import itertools
import weakref

import numpy as np
import pytest

from playground_core import SVC, GradientDescentRegressor, MLPClassifier, Perceptron
from playground_core.explanation.calculation import Names
from playground_core.explanation.trace import FIRST_STEPS, MAX_SNAPSHOTS, OutOfTime, Rerun, trace
from playground_core.resources import progress
from playground_core.svm.explain import training as svm_training
from tests.explanation_checks import assert_reaches

X, Y = np.random.default_rng(0).normal(size=(100, 2)), np.arange(100) % 5
NAMES = Names(["a", "b"])
each_model = pytest.mark.parametrize(
    "model",
    [
        GradientDescentRegressor(0.001, max_iter=300),
        SVC(10),
        Perceptron(),
        MLPClassifier((3,), max_iter=10, batch_size=10, random_state=0),
    ],
    ids=lambda model: type(model).__name__,
)


@each_model
def test_each_early_step_of_a_long_run_has_a_frame_and_a_calculation(model):
    run = trace(model.fit(X, Y), X, Y, NAMES)
    snapshots = run.snapshots()
    assert len(snapshots) == MAX_SNAPSHOTS < len(run.steps)
    assert [one.step for one in snapshots[: FIRST_STEPS + 1]] == list(range(FIRST_STEPS + 1))
    for snapshot in snapshots[FIRST_STEPS:0:-1]:
        assert_reaches(run.calculation(snapshot.step), snapshot.model)


@each_model
def test_with_no_time_left_the_animation_still_ends_with_the_fit(model):
    run = trace(model.fit(X, Y), X, Y, NAMES)
    with progress.watch(seconds=-1):
        *earlier, last = run.snapshots()
        with pytest.raises(OutOfTime):
            run.calculation(FIRST_STEPS)
    assert len(earlier) <= 1
    assert last.model is model


def test_the_animation_runs_each_pairs_solver_once(monkeypatch):
    model, started, solver = SVC().fit(X, Y), [], svm_training.solver
    monkeypatch.setattr(svm_training, "solver", lambda k: started.append(k) or solver(k))
    trace(model, X, Y, NAMES).snapshots()
    assert len(started) == len(model.machines_)


def test_a_rerun_holds_two_states_and_restarts_only_to_go_back():
    made = []

    def solver():
        for number in itertools.count():
            made.append(weakref.ref(state := np.array(number)))
            yield state

    states = Rerun(solver)
    assert [int(states[number]) for number in (3, 500, 499)] == [3, 500, 499]
    assert len(made) == 501
    assert sum(state() is not None for state in made) == 2
    assert states[1] == 1
    assert len(made) == 503
