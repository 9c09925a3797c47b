from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground_core.lab.catalogue import models_for
from playground_core.lab.catalogue.places import Edits
from playground_core.lab.experiment.dataset.loading import source_table
from playground_core.lab.experiment.dataset.selection import build_dataset
from playground_core.lab.experiment.evaluate.cross_validation import cross_validate
from playground_core.lab.experiment.fit.fitting import fit_model
from playground_core.lab.experiment.tables.table import Column
from playground_core.validation.refusal import Refusal
from tests.experiments import (
    SUPERVISED,
    for_entries,
    offered,
    read,
    recipe_for,
    run,
    settled,
    shop,
    shop_roles,
    typed,
    uploaded,
)

CLASSIFY = models_for("classify")
KNN = CLASSIFY["knn"]
SHOP = uploaded(shop())


def sets_of(settings, max_rows=None):
    """Each row of the table that is in use, and whether it is a test row."""
    recipe = read("classify", settings)
    dataset = build_dataset(recipe, source_table(recipe), max_rows)
    return {row: at in dataset.test for at, row in enumerate(dataset.rows.tolist())}


@pytest.mark.parametrize(("share", "tested"), [(0.29, 29), (0.07, 7), (0.3, 30), (0, 0)])
def test_a_test_share_is_exact(share, tested):
    assert sum(sets_of({"data.n_samples": 100, "split.test_size": share}).values()) == tested


def test_above_the_limit_a_seeded_stratified_sample_is_used_and_said():
    recipe = read("classify", {"data.n_samples": 1000, "data.imbalance": 9})
    dataset, again = (build_dataset(recipe, source_table(recipe), 70) for _ in range(2))
    assert (len(dataset.train), len(dataset.test)) == (70, 300)
    assert np.unique(dataset.y[dataset.train], return_counts=True)[1].tolist() == [63, 7]
    assert dataset.rows.tolist() == again.rows.tolist()
    assert "370 of the 1,000 rows" in dataset.notes[0]


@pytest.mark.parametrize("max_rows", [None, 28, 20], ids=["below", "at", "above the limit"])
@given(st.lists(st.sampled_from("ABC") | st.integers(0, 45), max_size=12), st.integers(0, 9))
def test_drawing_or_erasing_moves_no_other_row_between_sets(max_rows, strokes, seed):
    settings, edits = {"data.n_samples": 40, "split.random_state": seed}, Edits()
    before = sets_of(settings, max_rows)
    for stroke in strokes:
        if isinstance(stroke, str):
            edits = edits.adding([{"x₁": 0.5, "x₂": len(edits.rows), "class": stroke}])
        else:
            edits = edits.erasing([stroke])
        after = sets_of(settings | {"data.points": edits}, max_rows)
        assert all(after[row] == before[row] for row in after.keys() & before.keys())
        assert len(after.keys() ^ before.keys()) <= 2
        assert len(after) - sum(after.values()) <= (max_rows or KNN.inputs.max_rows)
        before = after


def with_other_values(dataset, rows):
    """The dataset with nonsense in every feature of those rows."""
    features = []
    for column in dataset.features:
        values = column.values.copy()
        values[rows] = 1e4 + np.arange(len(rows)) if column.is_number else len(column.categories)
        categories = column.categories and (*column.categories, "never seen in the training rows")
        features.append(Column(column.name, values, categories))
    return replace(dataset, features=tuple(features))


@for_entries(SUPERVISED)
def test_a_fit_never_sees_the_test_rows(entry):
    runs = [run(entry, shop_roles(entry) | {"data.gaps": "fill"}, SHOP)]
    runs.append(run(entry, offered(entry, {"prep.scaling": "min-max", "prep.degree": 2})))
    runs += [run(entry, {"data": "spam", "prep.text": "tf-idf"})] if entry.inputs.reads_text else []
    for recipe, fit in runs:
        other = fit_model(recipe, with_other_values(fit.dataset, fit.dataset.test))
        np.testing.assert_array_equal(other.respond(fit.dataset.X), fit.responses)


def test_each_fold_is_preprocessed_and_scored_apart_from_the_test_rows():
    from sklearn.model_selection import cross_val_score
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import MinMaxScaler

    settings = {"data.n_samples": 60, "data.noise": 0.5, "data.noise_columns": 3}
    recipe, dataset = settled(recipe_for(KNN, settings | {"prep.scaling": "min-max"}))
    folds = [(fold.train, fold.test) for fold in dataset.folds()]
    model = make_pipeline(MinMaxScaler(), KNeighborsClassifier())
    found = cross_validate(recipe, with_other_values(dataset, dataset.test))
    assert found.held_out == pytest.approx(cross_val_score(model, dataset.X, dataset.y, cv=folds))
    assert sorted(np.concatenate([held for _, held in folds])) == dataset.train.tolist()


def test_a_learning_curves_small_share_keeps_every_class():
    recipe, dataset = settled(recipe_for(KNN, {"data.n_samples": 200, "data.imbalance": 15}))
    found = cross_validate(recipe, dataset, share=0.05)
    assert found.rows_fitted == 7
    assert not np.isnan(found.train).any()


def test_gaps_are_dropped_or_filled_and_counted():
    roles = shop_roles(KNN)
    dropped, filled = (run(KNN, roles | {"data.gaps": how}, SHOP)[1] for how in ("drop", "fill"))
    assert (len(dropped.dataset), len(filled.dataset)) == (49, 60)
    assert dropped.dataset.notes == ("11 rows were left out for missing values in size and town.",)
    assert filled.dataset.notes == ("11 rows were filled in for missing values in size and town.",)
    sizes = filled.dataset.values[filled.dataset.train, 0]
    assert filled.steps[0].fillers_[0] == np.nanmedian(sizes)


def test_losing_every_row_to_gaps_is_blamed_on_the_gaps():
    table = typed({"x": [1, None], "y": [None, 2], "class": ["a", "b"]})
    with pytest.raises(ValueError, match=r"2 rows were left out.*Missing values to Fill"):
        run(KNN, table)


def test_an_upload_that_is_missing_is_asked_for():
    with pytest.raises(Refusal, match="Upload it"):
        source_table(read("classify", {"data": "upload"}))


def test_more_than_twenty_classes_are_refused():
    table = typed({"x": range(42), "y": range(42), "label": [f"c{row // 2}" for row in range(42)]})
    with pytest.raises(ValueError, match="21 classes, and the limit is 20"):
        run(KNN, table)


def test_too_few_training_rows_blame_the_test_share():
    with pytest.raises(ValueError, match="Lower Test size"):
        run(KNN, {"data.n_samples": 10, "split.test_size": 0.9})


def test_drawn_classes_keep_their_colours_but_typed_letters_gain_no_others():
    assert Column.of("class", ["C", "B"]).categories == ("A", "B", "C")
    assert Column.of("class", ["T", "F"]).categories == ("F", "T")
    assert Column.of("grade", ["A", "C"]).categories == ("A", "C")


def test_a_date_is_read_and_shown_as_a_date():
    column = Column("opened", np.array([0.0, 31.5]), origin="2020-01-01")
    assert list(map(column.show, column.values)) == ["2020-01-01", "2020-02-01 12:00"]
    assert column.parse("2020-02-01 12:00") == column.parse("31.5") == 31.5
    assert column.show(1e100) == "1e100"
    with pytest.raises(ValueError, match="not a date"):
        column.parse("2020-02-31")
