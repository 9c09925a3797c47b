import numpy as np
import pandas as pd
import pytest

from playground_core.base import clone
from playground_core.ensembles import RandomForestClassifier
from playground_core.linear import LogisticRegression
from playground_core.model_selection import KFold, cross_val_score
from playground_core.naive_bayes import CategoricalNB, MixedNB
from playground_core.preprocessing import OneHotEncoder, make_pipeline
from playground_core.trees import C45Classifier, DecisionTreeClassifier
from playground_core.validation.coded import CodedTable
from playground_core.validation.columns import coded_if_exact

MODELS = [
    DecisionTreeClassifier(),
    C45Classifier(),
    RandomForestClassifier(n_estimators=3, random_state=0),
    MixedNB(skip_missing=True),
    CategoricalNB(skip_missing=True),
    make_pipeline(OneHotEncoder(handle_unknown="ignore"), LogisticRegression()),
]
each_model = pytest.mark.parametrize("model", MODELS, ids=lambda model: type(model).__name__)


def table(with_missing=False):
    """The categories are out of order, "never" has no row, and only the last row has "rare"."""
    rng = np.random.default_rng(0)
    values = np.column_stack([rng.normal(size=60).round(1), rng.integers(1, 4, 60), rng.random(60)])
    values[:, 2], values[-1, 1] = values[:, 2].round(), 4
    y = values[:, 0] + (values[:, 1] == 2) > 0.3
    if with_missing:
        values[3::7, 0] = values[::9, 1] = np.nan
    return CodedTable(values, [None, ("never", "c", "a", "b", "rare"), None]), y


@pytest.fixture
def no_decoding(monkeypatch):
    return lambda: monkeypatch.setattr(
        CodedTable, "__array__", lambda *_, **__: pytest.fail("slow")
    )


def test_it_reads_as_the_array_of_its_cells():
    X = CodedTable(np.array([[0.5, 1], [2, np.nan], [3, 0]]), [None, ("b", "a")])
    cells = np.array([[0.5, "a"], [2.0, None], [3.0, "b"]], object)
    keys = [1, -1, [2, 0], slice(1, None), cells[:, 0] > 1, (0, 1), (slice(None), 1), (..., [1])]
    for key in keys:
        assert np.asarray(X[key]).tolist() == np.asarray(cells[key]).tolist()
    assert X.T.tolist() == cells.T.tolist()
    assert np.all(X == cells)  # noqa: SIM300
    assert (X.shape, len(X), X.dtype) == (cells.shape, 3, object)


@each_model
def test_codes_give_the_answers_of_their_cells_and_are_never_decoded(model, no_decoding):
    X, y = table(with_missing=getattr(model, "_takes_missing", False))
    cells = np.asarray(X)
    on_cells = clone(model).fit(cells[:40], y[:40])
    expected = on_cells.predict_proba(cells)
    no_decoding()
    on_codes = clone(model).fit(X[:40], y[:40])
    for fitted, rows in (on_codes, X), (on_codes, cells), (on_cells, X):
        np.testing.assert_array_equal(fitted.predict_proba(rows), expected)


def test_only_the_categories_of_the_training_rows_are_learned():
    X, y = table()
    assert OneHotEncoder().fit(X[:40]).categories_[1].tolist() == ["a", "b", "c"]
    assert MixedNB().fit(X[:40], y[:40]).categorical_.n_categories_.tolist() == [3, 2]


@each_model
def test_cross_validation_codes_a_frame_once_and_scores_as_separate_fits_do(model, no_decoding):
    X, y = table()
    frame = pd.DataFrame(np.asarray(X), columns=["u", "v", "w"]).astype({"u": float, "w": bool})
    folds = list(KFold(3).split(frame))
    expected = [
        clone(model).fit(frame.iloc[train], y[train]).score(frame.iloc[test], y[test])
        for train, test in folds
    ]
    assert isinstance(coded_if_exact(frame), CodedTable)
    no_decoding()
    assert cross_val_score(model, frame, y, cv=folds).tolist() == expected


def test_a_users_own_scorer_and_model_get_the_frame_and_refusals_name_its_columns():
    class Own(MixedNB):
        def fit(self, X, y):
            assert isinstance(X, pd.DataFrame)
            return super().fit(X, y)

    X, y = table()
    frame = pd.DataFrame(np.asarray(X), columns=["u", "v", "w"])
    cross_val_score(make_pipeline(Own()), frame, y)
    is_frame = cross_val_score(
        MixedNB(), frame, y, scoring=lambda model, X, y: isinstance(X, pd.DataFrame)
    )
    assert is_frame.all()
    frame.loc[5, "v"] = None
    with pytest.raises(ValueError, match="Column 'v' of X contains NaN"):
        cross_val_score(MixedNB(), frame, y)


@pytest.mark.parametrize("column", [np.float32([0.1, 0.2]), [1, "3+"], [True, 1]], ids=str)
def test_a_column_whose_meaning_codes_could_change_is_left_as_it_is(column):
    frame = pd.DataFrame({"text": ["a", "b"], "other": column})
    assert coded_if_exact(frame) is frame
