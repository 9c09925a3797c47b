"""What the lessons on k, scaling and dimensions claim."""

import numpy as np

from playground_core.base import clone
from playground_core.lab.experiment.evaluate.tuning import by_neighbours, rank_estimates
from playground_core.preprocessing import StandardScaler
from tests.lab.lessons.claims.checks import checks_for, crossings, is_enclosed, raggedness, rises

K = "model.n_neighbors"


def neighbours(run):
    """The probe's neighbours in the plot's own units, and their classes, nearest first."""
    rows = run.dataset.train[list(run.explanation.evidence.rows)]
    return run.dataset.X[rows, :2], run.dataset.y[rows]


def distances(run):
    return np.linalg.norm(run.fit.X_train - run.probe, axis=1)


def one_neighbour_memorises(step):
    clean = step.but({"data.label_noise": 0})
    noisy = step.tries("data.label_noise", 0.4, "noise to {}")
    assert raggedness(step) > 1.3 * raggedness(clean)
    assert noisy.test < step.test - 0.1
    step.says(f"k = {step[K]}", f"{np.mean(step.dataset.y != clean.dataset.y):.0%} of these")
    for run in step, noisy:
        step.says(f"stay at {100 * run.train:g}%")


def a_stray_point_is_outvoted(step):
    alone = step.tries(K, 1, "k to {}")
    stray, *others = neighbours(step)[1]
    assert stray not in others
    assert alone.explanation.prediction == stray != step.explanation.prediction
    assert raggedness(step) < raggedness(alone) / 1.5
    assert step.train < alone.train
    assert step.test > alone.test
    step.says(f"the {step[K]} nearest", f"{step[K]} neighbours")
    step.says(f"from {alone.test:.1%} to {step.test:.1%}")


def a_large_k_underfits(step):
    good, everyone = step.but({K: 9}), step.tries(K, len(step.dataset.train), "k to {}")
    assert step.train < good.train - 0.05
    assert step.test < good.test - 0.05
    assert raggedness(step) < raggedness(good)
    assert len(np.unique(everyone.picture)) == 1
    assert everyone.test <= everyone.baseline
    step.says(f"k = {step[K]}", f"the {len(step.dataset.train)} training points")


def leave_one_out_finds_the_middle(step):
    found = by_neighbours(step.scoring, step.fit, 100)
    scores, best = [one.value for one in found], rank_estimates(step.scoring.metric, found).best + 1
    assert scores[best - 1] > max(scores[0], *scores[70:]) + 0.05
    assert step.tries(K, best, "Use k = {}").test > step.test


def is_cut_by_salary(run):
    across, up = crossings(run.picture)
    return across < up / 20


def salary_drowns_age(step):
    age, bought = step.dataset.X[:, 0], step.dataset.y == "yes"
    assert age[bought].mean() > age[~bought].mean() + 10
    assert is_cut_by_salary(step)
    ages, salaries = np.ptp(neighbours(step)[0], axis=0) / np.ptp(step.dataset.X, axis=0)
    assert (
        step.explanation.prediction
        == "no"
        != step.but({"prep.scaling": "z-score"}).explanation.prediction
    )
    assert salaries < 0.05
    assert ages > 0.5
    assert is_cut_by_salary(step.tries(K, 25, "k to {}"))
    assert max(step.but({K: k}).test for k in range(1, 101)) < 0.75
    moved = step.fit.prepare(step.probe + np.diag([40, 40])) - step.fit.prepare(step.probe)
    step.says("{:g} years counts the same as {:g}".format(*np.linalg.norm(moved, axis=1)))


def scaling_gives_both_a_say(step):
    raw, min_max = (step.tries("prep.scaling", kind, "{}") for kind in ("none", "min-max"))
    assert (np.ptp(neighbours(step)[0], axis=0) < 0.25 * np.ptp(step.dataset.X, axis=0)).all()
    assert abs(min_max.test - step.test) < 0.02
    assert step.test > raw.test + 0.15
    step.says(f"from {raw.test:.1%} to {step.test:.1%}")


def kernels_need_scaling_too(step):
    scaled = step.tries("prep.scaling", "z-score", "Scaling to {}")
    assert is_cut_by_salary(step)
    across, up = crossings(scaled.picture)
    assert across > up
    assert scaled.test > step.test + 0.15
    step.says(f"scores {step.test:.1%}", f"rises to {scaled.test:.1%}")


def trees_ignore_scale(step):
    assert step.fit.scaler is None
    assert step.tries("model.max_depth", 1, "Max depth to {}").nodes[0].question.startswith("age")
    X, y = step.rows
    scaler = StandardScaler().fit(X)
    scaled = clone(step.model).fit(scaler.transform(X), y)
    assert (scaled.predict(scaler.transform(step.dataset.X)) == step.predict(step.dataset.X)).all()
    step.says(f"scores {step.test:.1%}")


def reach_on_the_plot(run):
    return np.linalg.norm(neighbours(run)[0] - run.probe[0, :2], axis=1).max()


def noise_columns_displace_neighbours(step):
    assert reach_on_the_plot(step) < 0.2
    assert set(neighbours(step)[1]) == {"B"}
    assert is_enclosed(step.picture, "B")
    noisy = step.tries("data.noise_columns", 5, "up to {}")
    assert noisy.test < step.test - 0.2
    assert reach_on_the_plot(noisy) > 3 * reach_on_the_plot(step)
    step.says(f"is {step.test:.1%}")


def everything_is_equally_far(step):
    none, most = step.but({"data.noise_columns": 0}), step.tries("data.noise_columns", 50, "to {}")
    assert reach_on_the_plot(step) > 4 * reach_on_the_plot(none)
    assert distances(step).min() > distances(none).max()
    assert rises([distances(run).min() for run in (none, step, most)])
    few, many = (distances(run).max() / distances(run).min() for run in (none, most))
    step.says(f"{len(step.dataset.hidden)} columns", f"is {step.test:.1%}", f"{few:.0f} times")
    step.says(f"With {len(most.dataset.hidden)}, it is only {many:.1f} times")


def more_rows_barely_help(step):
    before = step.but({"data.n_samples": 300})
    assert before.test < step.test < before.test + 0.15
    lowered = range(step["data.noise_columns"], -1, -1)
    most = next(n for n in lowered if step.tries("data.noise_columns", n).test > 0.9)
    assert before.but({"data.noise_columns": 0}).test > step.test + 0.2
    step.says(
        f"{len(step.dataset) // len(before.dataset)} times the rows",
        f"{len(step.dataset.hidden)} noise columns",
        f"just {step.test:.1%}",
        "passes 90%",
        f"only {most}",
    )


def a_tree_picks_its_columns(step):
    assert is_enclosed(step.picture, "B")
    for run in step, step.tries("data.noise_columns", 50, "columns to {}"):
        assert run.test > 0.9
        assert run.model.feature_importances_[:2].sum() > 0.9
    step.says(f"{len(step.dataset)} rows", f"{len(step.dataset.hidden)} noise columns")
    step.says(f"is {step.test:.1%}")


CHECKS = {
    **checks_for(
        "choosing-k",
        one_neighbour_memorises,
        a_stray_point_is_outvoted,
        a_large_k_underfits,
        leave_one_out_finds_the_middle,
    ),
    **checks_for(
        "why-scale",
        salary_drowns_age,
        scaling_gives_both_a_say,
        kernels_need_scaling_too,
        trees_ignore_scale,
    ),
    **checks_for(
        "dimensions",
        noise_columns_displace_neighbours,
        everything_is_equally_far,
        more_rows_barely_help,
        a_tree_picks_its_columns,
    ),
}
