"""A quick, seeded form of `benchmarks.simulation`."""

import numpy as np
import pytest

from benchmarks import simulation

LEAKS = {name: trap for name, trap in simulation.TRAPS.items() if name != "noise"}


@pytest.mark.parametrize("trap", LEAKS.values(), ids=LEAKS)
def test_with_nothing_to_learn_the_default_scores_by_chance_and_a_careless_choice_does_not(trap):
    default = simulation.excess_scores(trap, 6)
    assert default.mean() < 0.08 < simulation.excess_scores(trap, 2, trap.careless).mean()


def test_noise_scores_by_chance_with_every_column_and_with_the_best_two():
    assert simulation.is_at_chance(simulation.excess_scores(simulation.TRAPS["noise"], 100))
    assert simulation.is_at_chance(simulation.best_two_of_noise(30))


def test_the_interval_covers_the_true_score():
    """A few draws of one kind say little, so the kinds are pooled."""
    kinds = [(by, task) for by in simulation.PROCESSES for task in simulation.CHANCE]
    assert np.mean([simulation.coverage(*kind, 40) for kind in kinds]) >= simulation.MIN_COVERAGE


def test_equal_models_are_seldom_called_different_and_a_true_lead_often_is():
    on_groups = simulation.false_alarms("group", "classify", "knn", 15)
    assert (on_groups + simulation.false_alarms_on_noise(15)) / 2 <= simulation.MAX_FALSE_ALARMS
    assert simulation.power(30) > 0.25
