from dataclasses import replace

import numpy as np
import pytest

from playground_core.explanation.trace import MAX_SNAPSHOTS, has_trace
from playground_core.lab.catalogue import ENTRIES
from playground_core.lab.experiment.evaluate import animation
from tests.experiments import for_entries, offered, run, scene_of, shop, shop_roles, uploaded

SHOP = uploaded(shop())


def assert_same_answers(frame, fit):
    X = fit.dataset.X
    np.testing.assert_allclose(frame.fit.respond(X), fit.respond(X), rtol=1e-9, atol=1e-9)


@for_entries([entry for entry in ENTRIES if has_trace(entry.estimator)])
def test_training_ends_on_the_fit(entry):
    plain = run(entry, offered(entry, {"prep.scaling": "z-score", "prep.degree": 2}))[1]
    for fit in plain, run(entry, shop_roles(entry) | {"data.gaps": "fill"}, SHOP)[1]:
        frames, scene = animation.training_animation(fit).frames, scene_of(fit.dataset)
        assert 1 <= len(frames) <= MAX_SNAPSHOTS + 2
        assert [frame.is_the_fit for frame in frames] == [False] * (len(frames) - 1) + [True]
        assert_same_answers(frames[-1], fit)
        for frame in frames[:3]:
            assert frame.caption
            assert np.isfinite(scene.answers(frame.fit, scene.axis(0, 4), scene.axis(1, 4))).all()


@for_entries()
def test_varying_a_setting_passes_through_the_fit(entry, monkeypatch):
    monkeypatch.setattr(animation, "VARIED_FRAMES", 2)
    recipe, fit = run(entry)
    controls = animation.variable_settings(recipe, fit.dataset)
    assert controls
    for control in list(controls.values())[:3]:
        if control.name == "n_estimators":
            control = replace(control, high=8)
        frames = animation.varied_setting_animation(recipe, fit.dataset, control).frames
        (current,) = [frame for frame in frames if frame.is_the_fit]
        assert len(frames) > 1
        assert_same_answers(current, fit)


def test_varying_k_runs_from_one_to_the_number_of_rows():
    recipe, fit = run(next(entry for entry in ENTRIES if entry.id == "knn"))
    varied = animation.varied_setting_animation(
        recipe, fit.dataset, recipe.controls["model.n_neighbors"]
    )
    ks = [frame.fit.model.n_neighbors for frame in varied.frames]
    assert (ks[0], ks[-1]) == (1, len(fit.dataset.train))
    assert ks == sorted(set(ks))
    assert varied.frames[0].heights[0] == pytest.approx(1)
