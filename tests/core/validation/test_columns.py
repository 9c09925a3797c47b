"""The same values give the same answer in any dtype, or a refusal that names the column."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import playground_core as core
from playground_core.preprocessing import OneHotEncoder, StandardScaler
from playground_core.validation.columns import widen

MODELS = [
    core.DecisionTreeClassifier(),
    core.ID3Classifier(),
    core.C45Classifier(min_samples_leaf=1, confidence=None),
    core.RandomForestClassifier(5, random_state=0),
    core.GradientBoostingClassifier(n_estimators=5),
    core.CategoricalNB(),
]
for_models = pytest.mark.parametrize("model", MODELS, ids=lambda model: type(model).__name__)
rng = np.random.default_rng(0)
LABELS = rng.integers(2, size=60)
DAYS = pd.date_range("2020-01-01", periods=60)


@for_models
@pytest.mark.parametrize("fitted", [bool, int, object, "boolean"])
@pytest.mark.parametrize("asked", [bool, float, "Int64", str])
def test_booleans_are_0_and_1(model, fitted, asked):
    flags = pd.DataFrame({"flag": [False, True] * 4})
    assert model.fit(flags.astype(fitted), [0, 1] * 4).predict(
        flags[:2].astype(asked)
    ).tolist() == [0, 1]


def test_a_forest_on_dummies_scores_the_same_on_them_as_floats():
    frame = pd.get_dummies(pd.DataFrame({"kind": list("abc") * 20, "noise": rng.random(60)}))
    y = [1.0, 5.0, 9.0] * 20
    forest = core.RandomForestRegressor(5, random_state=0).fit(frame, y)
    assert forest.score(frame.to_numpy(float), y) == forest.score(frame, y) == 1
    assert forest.estimators_[0].score(frame.to_numpy(np.float32), y) == 1


@for_models
@pytest.mark.parametrize(
    "X",
    [rng.random((60, 2)).round(1), rng.random((60, 2)), rng.random((60, 2)).round(1).astype("f4")],
    ids=["decimals", "all digits", "widened"],
)
def test_float32_gives_the_answers_of_float64(model, X):
    wide, narrow = X.astype(np.float64), X.astype(np.float32)
    expected = model.fit(wide, LABELS).predict_proba(wide)
    for query in (narrow, pd.DataFrame(wide).astype({0: "float32"}), list(narrow)):
        assert_array_equal(model.predict_proba(query), expected)
    model.fit(narrow, LABELS)
    assert_array_equal(model.predict_proba(wide), model.predict_proba(narrow))


def test_a_float32_is_the_decimal_that_it_prints_as():
    decimals = [0, -0.7, 2.45, 9.99999, 1e-9, 123456.7, 16777216]
    assert widen(np.array(decimals, np.float32)).tolist() == decimals


def test_neighbouring_float32s_stay_apart():
    X = np.float32(0.1) + np.spacing(np.float32(0.1)) * np.arange(8, dtype=np.float32)[:, None]
    for fitted in (X, X.astype(float)):
        assert core.DecisionTreeClassifier().fit(fitted, [0, 1] * 4).score(X, [0, 1] * 4) == 1


@for_models
def test_bins_from_pandas_are_categories(model):
    bins = pd.DataFrame({"age": pd.cut(np.arange(60), 3), "size": 1})
    y = np.arange(60) // 20 == 1
    assert model.fit(bins, y).score(bins, y) == model.score(bins.astype({"age": str}), y) == 1


def test_one_hot_finds_a_category_in_any_dtype():
    encoder = OneHotEncoder().fit([[True, 0.1, 1], [False, 0.7, "many"]])
    expected = [[0, 1, 1, 0, 1, 0], [1, 0, 0, 1, 0, 1]]
    rows = [[1, np.float32(0.1), 1.0], [0, np.float32(0.7), "many"]]
    assert encoder.transform(rows).tolist() == expected


@pytest.mark.parametrize(
    "model", [core.ID3Classifier(), core.CategoricalNB(), core.Ridge(), StandardScaler()], ids=repr
)
@pytest.mark.parametrize(
    "times",
    [DAYS, DAYS.as_unit("s"), DAYS.tz_localize("UTC"), DAYS.date, DAYS - DAYS[0], [pd.NaT] * 60],
    ids=["dates", "seconds", "zoned", "objects", "durations", "missing"],
)
def test_dates_and_durations_are_refused_by_name(model, times):
    for frame in pd.DataFrame({"day": times}), pd.DataFrame({"size": LABELS, "day": times}):
        with pytest.raises(ValueError, match="'day' of X holds dates or durations"):
            model.fit(frame, LABELS)


def test_a_missing_date_in_the_target_is_a_missing_value():
    with pytest.raises(ValueError, match="NaN"):
        core.GaussianNB().fit([[0], [1], [2]], np.array(["2020", "2021", "NaT"], "datetime64"))


def test_a_model_of_numbers_names_the_column_that_is_not():
    frame = pd.DataFrame({"size": LABELS, "age": pd.cut(np.arange(60), 3)})
    with pytest.raises(ValueError, match=r"'age' of X must hold numbers.*OneHotEncoder"):
        core.Ridge().fit(frame, LABELS)
