"""Each kind of input that has tripped other libraries, for every model that it could touch."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playground_core.lab.catalogue import ENTRIES, models_for
from playground_core.lab.experiment.evaluate.scores import headline_scores
from playground_core.lab.experiment.recipe.settings import SCALING
from playground_core.validation.refusal import Refusal
from tests.experiments import (
    CLASSIFIERS,
    HOSTILE,
    REGRESSORS,
    SUPERVISED,
    for_entries,
    offered,
    run,
    scene_of,
    typed,
    uploaded,
)
from tests.explanation_checks import checked_why, printed

CLASSIFY, REGRESS, CLUSTER = map(models_for, ("classify", "regress", "cluster"))
# Multinomial and Bernoulli naive Bayes don't measure along an axis.
MEASURING = [entry for entry in CLASSIFIERS if entry.id not in ("multinomial-nb", "bernoulli-nb")]
MEMORISE = {"model.n_neighbors": 1, "model.bootstrap": False, "model.min_samples_leaf": 1}
REFUSALS = r"only one class|different numbers|needs counts|No column holds"


def predictions(fit):
    return fit.decide(fit.responses).tolist()


def column(kind, count, rng):
    steps = rng.integers(0, 4, count)
    return {
        "plain": rng.normal(size=count),
        "few": steps,
        "constant": np.full(count, 0.1),
        "zero": np.zeros(count),
        "offset": 1.7e9 + steps,
        "tiny": 1e-12 * rng.random(count),
        "huge": 1e12 * rng.random(count),
        "neighbours": 1 + 2.0**-52 * steps,
    }[kind].astype(float)


KINDS = st.sampled_from(
    ["plain", "few", "constant", "zero", "offset", "tiny", "huge", "neighbours"]
)


@for_entries()
@settings(max_examples=40)
@given(
    kinds=st.tuples(KINDS, KINDS, KINDS),
    count=st.sampled_from([1, 2, 3, 8, 41]),
    classes=st.sampled_from([2, 3, 20]),
    scaling=st.sampled_from(list(SCALING.options)),
    degree=st.sampled_from([1, 1, 3]),
    seed=st.integers(0, 99),
)
def test_degenerate_table_gets_a_finite_answer_or_a_clear_refusal(
    entry, kinds, count, classes, scaling, degree, seed
):
    rng = np.random.default_rng(seed)
    x, y, amount = (column(kind, count, rng) for kind in kinds)
    labels = [f"c{row % classes}" for row in range(count)]
    target = {"classify": {"class": labels}, "regress": {"amount": amount}, "cluster": {}}
    chosen = typed({"x": x, "y": y} | target[entry.task])
    try:
        recipe, fit = run(
            entry, offered(entry, chosen | {"prep.scaling": scaling, "prep.degree": degree})
        )
    except Refusal as error:
        refusal = pytest.ExceptionInfo.from_exception(error)
    else:
        refusal = None
    if refusal:
        refusal.match(REFUSALS)
        return
    scene = scene_of(fit.dataset)
    assert np.isfinite(fit.responses).all()
    assert np.isfinite(scene.answers(fit, scene.axis(0, 5), scene.axis(1, 5))).all()
    assert not any(map(math.isinf, headline_scores(recipe, fit).values()))
    # Where terms in the billions cancel, the order of adding them shows in the probabilities.
    huge_counts = entry.inputs.kind == "counts" and fit.dataset.values.max() > 1e9
    if not huge_counts and "only approximate" not in " ".join(fit.notes):
        checked_why(fit, fit.dataset.X[:1])


@for_entries(MEASURING)
@pytest.mark.parametrize(
    "x",
    [1_700_000_000 + np.array([0, 1, 5, 6]), 1e-12 * np.array([1, 2, 6, 7])],
    ids=["large offset", "tiny scale"],
)
def test_classes_are_parted_at_any_offset_and_scale(entry, x):
    table = typed({"x": x.astype(float), "flat": [0.1] * 4, "class": list("aabb")})
    _, fit = run(entry, offered(entry, table | MEMORISE | {"prep.scaling": "z-score"}))
    assert predictions(fit) == list("aabb")
    assert checked_why(fit, np.array([[x[0] + (x[1] - x[0]) * 4.4, 0.1]])).prediction == "b"


@for_entries([entry for entry in MEASURING if entry.id not in ("svm", "logistic")])
def test_neighbouring_floats_are_told_apart(entry):
    x = [1.0000000000000002, 1.0000000000000004] * 2
    table = typed({"x": x, "flat": [0] * 4, "class": list("abab")})
    if entry.id in ("perceptron", "mlp"):  # Their steps are of a fixed size.
        table["prep.scaling"] = "z-score"
    assert predictions(run(entry, offered(entry, table | MEMORISE))[1]) == list("abab")


def test_a_threshold_at_a_large_offset_is_printed_between_the_classes():
    table = typed({"x": 1.7e9 + np.array([0, 1, 5, 6]), "flat": [0] * 4, "class": list("aabb")})
    _, fit = run(CLASSIFY["tree"], table)
    assert fit.model.get_n_leaves() == 2
    assert "1700000003" in printed(checked_why(fit, np.array([[1.7e9 + 4, 0]])))


@for_entries([CLASSIFY["tree"], CLASSIFY["id3"], CLASSIFY["forest"]])
def test_rows_that_cannot_be_split_share_an_impure_leaf(entry):
    table = typed({"x": [1, 1, 1, 2], "flat": [7] * 4, "class": list("aabb")})
    _, fit = run(entry, offered(entry, table | MEMORISE | {"model.criterion": "gain_ratio"}))
    assert fit.responses[0] == pytest.approx([2 / 3, 1 / 3])


@for_entries(CLASSIFIERS)
def test_constant_features_give_the_commonest_class(entry):
    table = typed({"x": [5] * 3, "y": [5] * 3, "class": list("aab")})
    _, fit = run(entry, offered(entry, table | {"model.bootstrap": False}))
    assert predictions(fit) == list("aaa")
    if entry.id == "gaussian-nb":
        assert fit.responses[0] == pytest.approx([2 / 3, 1 / 3])


@for_entries([entry for entry in CLASSIFIERS if entry.id != "gaussian-nb"])
def test_an_unseen_category_falls_back(entry):
    table = typed({"colour": ["red", "red", "blue"], "flat": [1] * 3, "class": list("aab")})
    _, fit = run(entry, offered(entry, table | {"model.bootstrap": False}))
    assert checked_why(fit, np.array([["green", 1.0]], dtype=object)).prediction == "a"


@for_entries([CLUSTER["kmeans"], CLUSTER["gmm"]])
def test_fewer_distinct_points_than_clusters_is_said(entry):
    recipe, fit = run(entry, typed({"x": [2, 2, 2, 9, 9], "y": [0] * 5}))
    assert "distinct" in " ".join(fit.notes)
    assert headline_scores(recipe, fit)["clusters"] == 2


def test_an_unscaled_linear_svm_is_solved():
    salaries = [250_000, 910_000, 480_000, 300_000, 870_000, 520_000]
    table = typed({"x": range(1, 7), "salary": salaries, "class": list("aaabbb")})
    _, fit = run(CLASSIFY["svm"], table | {"model.kernel": "linear"})
    assert fit.model.converged_
    assert predictions(fit) == list("aaabbb")


def test_divergence_is_said_with_what_to_change():
    table = typed({"x": [100, 200, 300], "y": [1, 2, 3]})
    _, fit = run(REGRESS["gradient-descent"], table | {"model.learning_rate": 0.01})
    assert "diverged" in fit.notes[0]
    assert "rate" in fit.notes[0]
    assert np.isfinite(fit.responses).all()


def test_collinear_columns_fit_exactly_with_a_note():
    table = typed({"°C": [0, 10, 20, 30], "°F": [32, 50, 68, 86], "y": [1, 3, 5, 7]})
    _, fit = run(REGRESS["linear"], table)
    assert predictions(fit) == pytest.approx([1, 3, 5, 7])
    assert np.abs(fit.model.coef_).max() < 1
    assert "unique" in fit.notes[0]


@for_entries(CLASSIFIERS)
def test_odd_targets(entry):
    def run_with(labels):
        table = typed({"x": range(len(labels)), "y": np.arange(len(labels)) % 3, "class": labels})
        return run(entry, table | {"split.test_size": 0.3})[1]

    fit = run_with(["a"] * 6 + ["b"] * 6 + ["rare"])
    assert "rare" in fit.labels
    assert "rare has only one row" in fit.dataset.notes[0]
    with pytest.raises(ValueError, match="only one class"):
        run_with(["a"] * 7)
    with pytest.raises(ValueError, match="Regress"):
        run_with([199, 250, 320, 410, 515, 640, 780])


@for_entries(REGRESSORS)
def test_a_constant_target_has_no_r2(entry):
    recipe, fit = run(entry, typed({"x": [1, 2, 3], "y": [0.1] * 3}))
    assert math.isnan(headline_scores(recipe, fit)["train"])
    assert predictions(fit) == pytest.approx([0.1] * 3, abs=0.01)


@for_entries(CLASSIFIERS)
@pytest.mark.parametrize("labels", [[-1, 40, 7], HOSTILE], ids=["numbers", "text"])
def test_labels_keep_their_spelling_and_their_colour(entry, labels):
    count = 3 * len(labels)
    _, fit = run(entry, typed({"x": range(count), "y": range(count), "class": sorted(labels * 3)}))
    assert list(fit.dataset.classes) == fit.labels.tolist() == sorted(labels)
    assert fit.dataset.codes(fit.dataset.y).tolist() == [row // 3 for row in range(count)]


@for_entries(SUPERVISED)
def test_names_are_shown_as_typed(entry):
    target = ["<=50K", "a\\"] * 3 if entry.task == "classify" else [1, 4, 2, 5, 1, 6]
    upload = uploaded({"mass [g]": [1, 9, 2, 8, 3, 7], "R&D": [2, 5, 1, 6, 3, 4], "$5": target})
    roles = {"data.target": "$5", "data.x": "mass [g]", "data.y": "R&D", "split.test_size": 0}
    _, fit = run(entry, roles, upload)
    explanation = checked_why(fit, fit.dataset.X[:1])
    assert [name.rstrip("′") for name in fit.names.features] == ["mass [g]", "R&D"]
    assert ("$5" if entry.task == "regress" else explanation.prediction) in printed(explanation)
    assert not any(
        name in step.formula for step in explanation.steps for name in ("R&D", "$5", "50K")
    )


@for_entries(ENTRIES)
def test_values_too_large_to_square_are_refused(entry):
    upload = uploaded({"x": [1e200, 2, 3, 4], "y": [1, 5, 2, 7], "t": [0, 1, 0, 1]})
    roles = {"data.target": "t", "data.x": "x", "data.y": "y", "split.test_size": 0}
    if entry.inputs.kind == "categories":
        assert np.isfinite(run(entry, roles, upload)[1].responses).all()
        return
    with pytest.raises(ValueError, match="Rescale"):
        run(entry, offered(entry, roles), upload)
