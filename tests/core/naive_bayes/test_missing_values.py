"""With `skip_missing`, a missing value takes no part in the fit or in the prediction."""

import numpy as np
import pandas as pd
import pytest

from playground_core import CategoricalNB, GaussianNB, MixedNB

RNG = np.random.default_rng(0)
Y = np.arange(60) % 2
NUMBERS = RNG.normal(size=(60, 2)) + Y[:, None] + [0, 1e6]
WORDS = np.array(["a", "b", "c"], object)[RNG.integers(2, size=(60, 2)) + Y[:, None]]
TABLES = {
    GaussianNB: NUMBERS,
    CategoricalNB: WORDS,
    MixedNB: np.column_stack([NUMBERS[:, 0], WORDS[:, 0], (NUMBERS[:, 1] > 1e6) * 1.0]),
}


@pytest.mark.parametrize("wrap", [np.asarray, pd.DataFrame])
@pytest.mark.parametrize("kind", TABLES)
def test_each_feature_is_learnt_from_its_known_values(kind, wrap):
    X = TABLES[kind]
    known = np.random.default_rng(1).random(X.shape) > 0.3
    known[0] = False
    holed = wrap(np.where(known, X, None if X.dtype == object else np.nan))
    expected = np.zeros((2, len(X)))
    for column, rows in zip(X.T, known.T, strict=True):
        alone = column[rows, None]
        expected[:, rows] += kind().fit(alone, Y[rows]).log_likelihood(alone)
    model = kind(skip_missing=True).fit(holed, Y)
    assert model.log_likelihood(holed) == pytest.approx(expected)
    assert model.predict_proba(holed[:1])[0] == pytest.approx([0.5, 0.5])
    with pytest.raises(ValueError, match=r"missing|NaN"):
        kind().fit(holed, Y)


@pytest.mark.parametrize("n_known", [0, 1])
def test_a_feature_that_a_class_hardly_has_is_left_out(n_known):
    X = NUMBERS.copy()
    X[2 * n_known :: 2, 1] = np.nan
    found = GaussianNB(skip_missing=True).fit(X, Y).predict_proba(X)
    assert found == pytest.approx(GaussianNB().fit(X[:, :1], Y).predict_proba(X[:, :1]))
