import pytest

from playground_core.lab.catalogue import ENTRIES
from playground_core.replay import has_steps, replay
from playground_core.sums import has_sums, training_sums
from tests.experiments import for_entries, offered, run, shop, shop_roles, uploaded
from tests.working_checks import assert_reaches, checked_sums

SHOP = uploaded(shop(30))


def assert_sums_arrive(fit):
    given = fit.model, fit.X_train, fit.y_train, fit.names
    sums = training_sums(*given)
    if not has_steps(type(fit.model)):
        workings = [checked_sums(working) for working in sums]
        assert any(working.reached for working in workings)
        for working in filter(lambda working: working.reached, workings):
            assert_reaches(working, fit.model)
        return
    shots = replay(*given).snapshots
    assert {shot.step for shot in shots[1:]} <= set(sums.steps)
    for shot in [*shots[:3], *shots[3:][-2:]]:
        if shot.step in sums.steps:
            assert_reaches(checked_sums(sums.at(shot.step)), shot.model)


@for_entries([entry for entry in ENTRIES if has_sums(entry.estimator)])
@pytest.mark.parametrize("table", ["generated", "shop"])
def test_the_sums_of_training_arrive_at_the_real_next_state(entry, table):
    settings = {"prep.scaling": "z-score"}
    if table == "shop":
        _, fit = run(entry, settings | shop_roles(entry) | {"data.gaps": "fill"}, SHOP)
    else:
        _, fit = run(entry, offered(entry, settings | {"data.n_samples": 20}))
    assert_sums_arrive(fit)
