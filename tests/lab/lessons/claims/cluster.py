"""What the lesson on k-means claims."""

import math

import numpy as np

from playground_core import svm
from tests.lab.lessons.claims.checks import Run, checks_for, rises


def rand(run):
    return run.scores["adjusted_rand"]


def overlap(run):
    """The rows of each true group (down) in each cluster (across)."""
    truth, labels = run.dataset.y, run.model.labels_
    return np.array(
        [np.bincount(labels[truth == one], minlength=labels.max() + 1) for one in np.unique(truth)]
    )


def round_groups_are_easy(step):
    runs = [step.tries("model.n_clusters", k).scores for k in range(1, 11)]
    inertia = np.array([scores["inertia"] for scores in runs])
    assert rises(-inertia)
    assert rand(step.tries("model.n_clusters", 8, "k to {}")) < 0.8
    falls = -np.diff(inertia)
    elbow = 2 + np.argmax(falls[:-1] / falls[1:])
    peak = 1 + np.nanargmax([scores["silhouette"] for scores in runs])
    step.says(f"is {rand(step):g}", f"both say {elbow}", f"both say {peak}")


def a_bad_start_sticks(step):
    shared = overlap(step) > 20
    assert sorted(shared.sum(axis=1)) == [1, 1, 1, 2]
    assert sorted(shared.sum(axis=0)) == [1, 1, 1, 2]
    starts = np.reshape(step["model.starts"], (-1, 1, 2))
    began_in = step.dataset.y[np.linalg.norm(step.dataset.X - starts, axis=2).argmin(axis=1)]
    assert np.sum(began_in == step.dataset.classes[shared.sum(axis=1).argmax()]) == 2
    again = step.but({"model.starts": tuple(step.model.cluster_centers_.ravel().tolist())})
    assert (again.model.labels_ == step.model.labels_).all()
    good = step.tries("model.init", "k-means++", "Start to {}")
    assert rand(good) == 1
    assert good["model.n_init"] > 1
    step.says(f"{step.scores['inertia']:.0f} when stuck, against {good.scores['inertia']:.0f}")


def inertia_prefers_the_wrong_stripes(step):
    X, y = step.dataset.X, step.dataset.y
    true_inertia = sum(((X[y == one] - X[y == one].mean(axis=0)) ** 2).sum() for one in set(y))
    assert len(set(y)) == 3
    for run in step, step.tries("model.n_init", 20, "Restarts to {}"):
        assert rand(run) < 0.45
        assert run.scores["inertia"] < true_inertia


def ellipses_find_the_stripes(step):
    k_means = Run(step.recipe.changed({"model": "kmeans", "model.n_clusters": 3}, ("model.",)))
    assert rand(step.tries("model.covariance_type", "spherical", "Shape to {}")) < 0.45
    step.says(f"from {rand(k_means):.2f} to {rand(step):g}")


def no_line_parts_the_moons(step):
    for run in step, step.tries("data.noise", 0, "down to {}"):
        assert overlap(run).min() > 20
        X = run.dataset.X
        assert not svm.SVC(math.inf, kernel="linear").fit(X, run.model.labels_).notes_
        assert "not separable" in svm.SVC(math.inf, kernel="linear").fit(X, run.dataset.y).notes_[0]


def density_finds_the_moons(step):
    short, long = (step.tries("model.eps", eps, "to {}") for eps in (0.07, 0.5))
    assert rand(step) == 1
    assert short.scores["clusters"] > 10
    assert np.mean(short.model.labels_ < 0) > 0.1
    assert long.scores["clusters"] == 1


CHECKS = checks_for(
    "k-means",
    round_groups_are_easy,
    a_bad_start_sticks,
    inertia_prefers_the_wrong_stripes,
    ellipses_find_the_stripes,
    no_line_parts_the_moons,
    density_finds_the_moons,
)
