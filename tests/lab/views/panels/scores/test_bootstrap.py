import itertools
import re

import numpy as np
import pytest
from scipy import stats
from sklearn.neighbors import KNeighborsClassifier

from playground_core.lab.experiment.evaluate import bootstrap
from tests.lab.app import App, with_table

COEFFICIENT = {"panel": "variance", "view.statistic": "1", "split.test_size": "0"}


def row(app, name):
    """The standard error and the interval's ends."""
    found = re.search(rf"{name} (\S+) (\S+) (\S+)", app.text.replace("−", "-"))
    return [float(number) for number in found.groups()]


def patients():
    """Twelve rows for each of 30 patients, who have a dose and a level of their own."""
    rng = np.random.default_rng(0)
    dose, level = np.repeat(rng.normal(size=(2, 30)), 12, axis=1)
    x, y = dose + rng.normal(0, 0.1, 360), dose + level + rng.normal(0, 0.1, 360)
    return "patient\tx\ty\n" + "\n".join(f"p{at // 12}\t{x[at]}\t{y[at]}" for at in range(360))


def test_a_slopes_interval_is_scipys_in_the_original_units():
    app = App("/regress?data=tips&prep.scaling=z-score").send({"set": COEFFICIENT})
    x, y = app.dataset.X[:, 0], app.dataset.y
    theirs = stats.bootstrap(
        (x, y),
        lambda x, y: np.cov(x, y)[0, 1] / x.var(ddof=1),
        paired=True,
        method="percentile",
        n_resamples=2000,
        rng=0,
    )
    expected = [theirs.standard_error, *theirs.confidence_interval]
    assert row(app, "to bootstrap") == pytest.approx(expected, rel=0.06)
    line = stats.linregress(x, y)
    ends = stats.t.interval(0.95, len(x) - 2, line.slope, line.stderr)
    assert row(app, "formula") == pytest.approx([line.stderr, *ends], rel=0.03)
    assert "formula" not in app.set("hide", "inference").text
    assert "coefficients" not in app.set("hide", "equation").charts


def test_groups_are_drawn_whole():
    columns = {"data.target": "y", "data.x": "x", "data.y": "", "data.extra": ""}
    app = with_table("regress", patients(), **columns)
    app.send({"set": COEFFICIENT | {"split.by": "group", "split.group": "patient"}})
    for rows in itertools.islice(bootstrap.resamples(app.dataset), 5):
        assert not np.ptp(np.bincount(rows, minlength=360).reshape(30, 12), axis=1).any()
    assert "each of 30 groups" in app.text
    by_group = row(app, "to bootstrap")[0]
    assert by_group > 2.5 * row(app.set("split.by", "random"), "to bootstrap")[0]


def test_a_series_is_drawn_in_stretches():
    dataset = App("/regress?data=tips&split.by=last&split.copies=apart").dataset
    times = np.bincount(next(bootstrap.resamples(dataset)), minlength=len(dataset.train))
    assert 0 < np.count_nonzero(np.diff(times)) < len(times) ** 0.5


def test_a_resample_that_lacks_a_term_says_nothing_of_its_coefficient():
    app = App("/regress?data=anscombe&data.quartet=4").send({"set": COEFFICIENT})
    assert "never varies in" in app.text
    assert row(app, "to bootstrap")[1] > 0.4


def test_a_classifiers_refits_disagree_as_scikit_learns_do():
    app = App("/classify?data.noise=0.4&model.n_neighbors=1&prep.scaling=none&panel=variance")
    dataset, predicted = app.dataset, []
    for seed in range(20):
        rows = np.random.default_rng(seed).choice(dataset.train, len(dataset.train))
        model = KNeighborsClassifier(1).fit(dataset.X[rows], dataset.y[rows])
        predicted.append(model.predict(dataset.X[dataset.test]))
    share = np.mean([a != b for a, b in itertools.combinations(predicted, 2)])
    assert app.scores["Disagreement between fits"] == f"{share:.1%}"
    assert app.traces()["fit to a resample"]["x"].count(None) >= 20


def test_slow_fits_stop_early_and_say_so(monkeypatch):
    monkeypatch.setattr(bootstrap, "_PATIENCE", 1e-9)
    app = App("/regress").send({"set": COEFFICIENT})
    assert "refitted to 100 bootstrap" in app.text
    assert "stopped short of 1,000" in app.text
