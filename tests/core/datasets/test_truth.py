"""Each generator's true distribution, checked against the generator's own samples."""

import numpy as np
import pytest
from scipy.stats import norm

from playground_core.lab.catalogue.data.sources import SOURCES

ROWS = 10_000
GENERATED = [source for source in SOURCES.values() if source.maker or source.credit == "Generated"]
HARDER = {
    "data.imbalance": 4,
    "data.label_noise": 0.15,
    "data.n_classes": 3,
    "data.centers": 6,
    "data.outliers": 0.35,
    "data.random_state": 3,
}


def params_of(source, harder=False):
    params = {control.name: control.default for control in source.controls}
    for control in source.controls if harder else ():
        is_noise = control.name in ("noise", "cluster_std")
        params[control.name] = (
            control.high if is_noise else HARDER.get(control.key, control.default)
        )
    return params | {"n_samples": ROWS}


def sampled(source, params):
    columns = source.columns(params)
    *features, y = (columns[name] for name in source.names)
    is_numeric = all(column.dtype.kind == "f" for column in features)
    return np.array(features, float if is_numeric else object).T, y


def cases(regress):
    chosen = [source for source in GENERATED if (source.tasks == ("regress",)) == regress]
    return pytest.mark.parametrize("source", chosen, ids=lambda source: source.id)


@cases(regress=False)
@pytest.mark.parametrize("harder", [False, True])
def test_the_bayes_error_and_the_class_probabilities_match_the_samples(source, harder):
    params = params_of(source, harder)
    truth, (X, y) = source.truth(params), sampled(source, params)
    chances = truth.probabilities(X)
    happened = y[:, None] == np.array(source.classes[: truth.n_classes])
    error = 1 - happened[np.arange(ROWS), chances.argmax(axis=1)].mean()
    sd = np.sqrt(truth.bayes_error * (1 - truth.bayes_error) / ROWS)
    assert error == pytest.approx(truth.bayes_error, abs=4 * sd + 1e-4)
    for own, came in zip(chances.T, happened.T, strict=True):
        for rows in np.array_split(np.argsort(own, kind="stable"), 8):
            spread = np.sqrt((own[rows] * (1 - own[rows])).sum())
            assert came[rows].sum() == pytest.approx(own[rows].sum(), abs=4 * spread + 3)


@cases(regress=True)
@pytest.mark.parametrize("harder", [False, True])
def test_rows_scatter_about_the_true_mean_by_the_noise(source, harder):
    params = params_of(source, harder)
    truth, (X, y) = source.truth(params), sampled(source, params)
    errors = y - truth.mean(X)
    assert np.mean(errors**2) == pytest.approx(truth.noise, abs=4 * np.std(errors**2) / ROWS**0.5)
    for rows in np.array_split(np.argsort(X[:, 0]), 8):
        assert abs(errors[rows].mean()) < 4 * errors[rows].std() / len(rows) ** 0.5


@pytest.mark.parametrize("noise", [0.5, 1, 2.5])
def test_two_equal_gaussians_have_the_textbooks_bayes_error(noise):
    source = SOURCES["gaussians"]
    truth = source.truth(params_of(source) | {"noise": noise})
    assert truth.bayes_error == pytest.approx(norm.cdf(-1.32 / noise), abs=5e-5)


@pytest.mark.parametrize("id", ["moons", "spirals", "gaussians", "age-salary"])
def test_with_no_noise_only_swapped_labels_are_wrong(id):
    params = params_of(SOURCES[id]) | {"n_samples": 300, "noise": 0, "label_noise": 0.1}
    assert SOURCES[id].truth(params).bayes_error == pytest.approx(0.1, abs=1e-3)
