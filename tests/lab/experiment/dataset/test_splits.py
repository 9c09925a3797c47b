"""A test score means unseen data."""

import numpy as np
import pytest
from sklearn.model_selection import TimeSeriesSplit

from playground_core.lab.experiment.dataset.selection import MAX_TEST_ROWS, build_dataset
from playground_core.lab.experiment.evaluate import tuning
from playground_core.lab.experiment.evaluate.cross_validation import cross_validate
from playground_core.lab.experiment.evaluate.scores import Scoring, headline_scores
from playground_core.lab.experiment.fit.extrapolation import outside_note
from playground_core.lab.experiment.fit.fitting import fit_model
from playground_core.model_selection import train_test_split
from playground_core.validation.refusal import Refusal
from tests.experiments import copied, on_table, random_walk, read, settled, typed

FOREST = {"model": "forest", "model.n_estimators": 15}
FREELY = {"split.copies": "apart"}


def scores_of(recipe, dataset):
    return headline_scores(recipe, fit_model(recipe, dataset))


def parts(dataset):
    """The table's rows on each side of the split, and then of each fold."""
    return [(one.rows[one.train], one.rows[one.test]) for one in (dataset, *dataset.folds())]


def test_copies_of_rows_with_random_labels_score_by_chance_everywhere():
    recipe, dataset = on_table(copied(), "classify", FOREST)
    assert scores_of(*on_table(copied(), "classify", FOREST | FREELY))["test"] > 0.9
    assert scores_of(recipe, dataset)["test"] < 0.7
    assert (len(dataset.train), len(dataset.test)) == (350, 150)
    assert not any(set(fitted % 100) & set(held % 100) for fitted, held in parts(dataset))
    assert dataset.notes == (
        "400 rows are duplicates. Duplicate rows stay on one side of every split.",
    )
    assert tuning.out_of_bag(recipe, fit_model(recipe, dataset)).scores[-1] < 0.7

    nearest = recipe.changed({"model": "knn", "model.n_neighbors": 1, "split.folds": None})
    left_out = build_dataset(nearest, recipe.upload.table)
    assert [len(fold.test) for fold in left_out.folds()] == [5] * 70
    assert cross_validate(nearest, left_out).score.value < 0.7
    scoring = Scoring.of(nearest, dataset)
    assert tuning.by_neighbours(scoring, fit_model(nearest, dataset), 1)[0].value < 0.7
    tree = fit_model(recipe.changed({"model": "tree", "model.max_depth": None}), dataset)
    assert max(one.value for one in tuning.by_pruning(scoring, tree, "ccp_alpha")[1]) < 0.7


def test_copies_are_found_under_new_ids_in_one_column_among_gaps_and_when_typed():
    table = copied()
    gappy = {"note": [None if row % 100 < 50 else "seen" for row in range(500)]}
    for columns in (
        {"a": table["a"], "b": table["b"], "id": range(500), "label": table["label"]},
        {"a": table["a"], "b": table["b"], **gappy, "label": table["label"]},
        {"a": table["a"], "b": (10 * table["b"]).round(), "label": table["label"]},
    ):
        assert on_table(columns, "classify")[1].split.n_duplicates == 400
    assert on_table({"a": table["a"], "b": table["b"]}, "regress")[1].split.n_duplicates == 400
    _, dataset = settled(read("classify", typed(table) | {"split.test_size": 0.3}))
    assert len(dataset.test)
    assert not set(dataset.train % 100) & set(dataset.test % 100)


def survey(doubt, seed=0):
    """500 independent people. Each of 20 answers is their leaning, but for a share `doubt`."""
    rng = np.random.default_rng(seed)
    leaning = rng.random(500) < 0.5
    answers = np.where(leaning ^ (rng.random((20, 500)) < doubt), "yes", "no")
    vote = np.where(leaning ^ (rng.random(500) < 0.25), "left", "right")
    return {f"q{at}": cells for at, cells in enumerate(answers)} | {"vote": vote}


@pytest.mark.parametrize("doubt", [0.01, 0.05, 0.1, 0.2])
def test_people_with_related_answers_are_not_duplicates(doubt):
    for seed in range(3):
        _, dataset = on_table(survey(doubt, seed), "classify")
        assert (dataset.split.n_duplicates, len(dataset.test)) == (0, 150)


def test_a_survey_that_was_partly_pasted_twice_keeps_its_duplicates_together():
    table = {name: np.append(cells, cells[:200]) for name, cells in survey(0.1).items()}
    units = on_table(table, "classify")[1].split.units
    assert units[500:].tolist() == units[:200].tolist()


def natural_tables():
    rng = np.random.default_rng(0)
    a, b, c, d = rng.integers(2, size=(4, 400))
    age, stars = rng.integers(18, 70, 400), rng.integers(1, 6, (3, 400))
    words = np.array(["no", "yes"])
    yield {"a": words[a], "b": words[b], "label": words[a & b]}
    yield {"a": a, "b": b, "c": c, "d": d, "e": a | c, "label": words[a ^ d]}
    yield {"age": age, "member": a, "label": words[(age > 40).astype(int)]}
    yield {"p": stars[0], "q": stars[1], "r": stars[2], "label": words[stars.sum(axis=0) // 9]}


@pytest.mark.parametrize("columns", list(natural_tables()))
def test_natural_repeats_are_split_row_by_row(columns):
    _, dataset = on_table(columns, "classify")
    _, tested = train_test_split(range(400), test_size=0.3, random_state=0, stratify=dataset.y)
    assert dataset.test.tolist() == sorted(tested)
    assert dataset.split.n_duplicates == 0
    assert not any("cop" in note for note in dataset.notes)


@pytest.mark.parametrize("order", ["oldest first", "newest first", "shuffled"])
def test_a_random_walk_is_tested_on_its_latest_days(order):
    days = {"newest first": np.arange(300)[::-1], "oldest first": np.arange(300)}
    days = days.get(order, np.random.default_rng(0).permutation(300))
    table = {name: cells[days] for name, cells in random_walk().items()}
    assert (
        scores_of(*on_table(table, "regress", {"model": "knn", "split.by": "random"}))["test"] > 0.9
    )
    recipe, dataset = on_table(table, "regress", {"model": "knn"})
    assert scores_of(recipe, dataset)["test"] < 0.1
    expected = [(range(210), range(210, 300)), *TimeSeriesSplit(5).split(range(210))]
    for found, wanted in zip(parts(dataset), expected, strict=True):
        assert [sorted(days[rows]) for rows in found] == list(map(list, wanted))
    assert "date 2020-07-29 onwards" in dataset.notes[0]
    with pytest.raises(Refusal, match="seen later rows"):
        tuning.out_of_bag(recipe, fit_model(recipe.changed(FOREST), dataset))


def test_a_wild_polynomial_is_not_recommended_for_a_warming_trend():
    years = np.arange(1880, 2023)
    t = (years - 1880) / 142
    noise = np.random.default_rng(0).normal(0, 0.09, len(t))
    table = {"Year": years, "J-D": (1.2 * t**3 - 0.25 + 0.1 * np.sin(14 * t) + noise).round(2)}
    recipe, dataset = on_table(table, "regress")
    curve = tuning.validation_curve(recipe, dataset, "prep.degree", range(1, 10))
    found = tuning.rank_estimates(
        Scoring.of(recipe, dataset).metric, [f.score for f in curve.values()]
    )
    assert (found.best, found.at_edge) == (0, True)
    assert 8 not in found.close
    assert "outside the training range of Year (1880 to 1979)" in outside_note(
        dataset, np.array([[2050.0]])
    )
    assert outside_note(dataset, np.array([[1950.0]])) == ""


def clocks():
    rng, rows = np.random.default_rng(0), np.arange(120)
    start = np.datetime64("2001-01-01")
    yield "last", {"Time (s)": rows / 10}
    yield "last", {"Jahr": 1900 + rows}
    yield "last", {"year": 2000 + rows // 12, "month": 1 + rows % 12}
    yield "last", {"quarter": [f"{1990 + row // 4} Q{1 + row % 4}" for row in rows]}
    yield "last", {"sold": (start + np.sort(rng.permutation(999)[:120])).astype(str)}
    yield "random", {"born": (start + rng.permutation(9999)[:120]).astype(str)}
    yield "random", {"model_year": 70 + rows // 10}
    yield "last", {"year": 2000 + rows // 12, "country": rows % 12}
    yield "random", {"years": rows / 10}
    yield "random", {"study time": rows}
    yield "random", {"id": 1901 + rows}


@pytest.mark.parametrize(("by", "clock"), list(clocks()))
def test_only_a_time_series_is_tested_on_its_last_rows(by, clock):
    x, y = np.random.default_rng(1).normal(size=(2, 120)).round(3)
    _, dataset = on_table({"x": x, **clock, "y": y}, "regress", {"data.y": ""})
    assert dataset.split.by == by
    assert (dataset.test.tolist() == list(range(84, 120))) == (by == "last")


def visits():
    rng = np.random.default_rng(0)
    x, z, y = rng.normal(size=(3, 60)).round(3)
    patient, train = np.arange(60) % 12, np.where(np.arange(60) % 4, "T", "F")
    return {"x": x, "z": z, "patient": patient, "train": train, "y": y}


def test_groups_stay_whole_in_the_split_and_the_folds():
    recipe, dataset = on_table(visits(), "regress", {"split.by": "group", "model": "knn"})
    assert (dataset.split.column, len(dataset.test)) == ("patient", 20)
    assert not any(set(fitted % 12) & set(held % 12) for fitted, held in parts(dataset))
    one_out = dataset.with_split(dataset.train, dataset.test, n_folds=None)
    scoring = Scoring.of(recipe, dataset).by("mean_squared_error")
    unscaled = recipe.changed({"prep.scaling": "none", "score": "mean_squared_error"})
    quick = tuning.by_neighbours(scoring, fit_model(unscaled, dataset), 5)[-1]
    assert quick.value == pytest.approx(cross_validate(unscaled, one_out).score.value)


def test_a_column_can_mark_the_test_rows_and_their_copies_are_not_trained_on():
    _, dataset = on_table(visits(), "regress", {"split.by": "marked"})
    assert dataset.test.tolist() == list(range(0, 60, 4))
    assert dataset.notes == ("The test rows are those where train is F.",)
    _, dataset = on_table(visits(), "regress", {"split.by": "marked", "split.mark": "T"})
    assert len(dataset.test) == 45

    table = copied(2)
    table = {"set": ["train"] * 170 + ["test"] * 30} | table
    _, dataset = on_table(table, "classify", {"split.by": "marked", "data.x": "a", "data.y": "b"})
    assert (len(dataset.train), len(dataset.test)) == (140, 30)
    assert "30 rows left out of training" in dataset.notes[0]


def test_the_last_rows_of_a_table_with_no_dates_are_its_last():
    _, dataset = on_table(visits(), "regress", {"split.by": "last", "split.folds": None})
    assert dataset.test.tolist() == list(range(42, 60))
    assert [(len(f.train), *f.test) for f in dataset.folds()] == [(n, n) for n in range(21, 42)]


@pytest.mark.parametrize(
    ("settings", "key"),
    [
        ({"split.by": "group", "split.group": "nobody"}, "split.group"),
        ({"split.by": "group", "split.group": "train"}, "split.by"),
    ],
)
def test_a_split_that_cannot_be_made_names_its_control(settings, key):
    with pytest.raises(Refusal) as refusal:
        on_table(visits(), "regress", settings)[1].folds()
    assert refusal.value.key == key


def test_folds_are_as_many_as_asked_and_repeated_only_on_a_small_table():
    assert len(on_table(visits(), "regress")[1].folds()) == 25
    assert (
        len(on_table(visits(), "regress", {"split.folds": 3, "split.repeats": 2})[1].folds()) == 6
    )
    _, large = on_table(copied(1, 800), "classify")
    assert len(large.folds()) == 5
    with pytest.raises(Refusal, match="560 fits, and the limit is 500"):
        large.with_split(large.train, large.test, n_folds=None).folds()


@pytest.mark.parametrize(("count", "tested"), [(10_000, 3000), (60_000, MAX_TEST_ROWS)])
def test_every_model_has_the_same_test_rows(count, tested):
    recipe, logistic = on_table(copied(1, count), "classify", {"model": "logistic"})
    forest = build_dataset(recipe.changed({"model": "forest"}), recipe.upload.table)
    assert forest.rows[forest.test].tolist() == logistic.rows[logistic.test].tolist()
    assert len(forest.train) == 5000
    assert len(forest.test) == pytest.approx(tested, abs=5)
