"""Exported scripts are run, and what they print is held against the scores on screen."""

import math
import runpy

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from playground_core.lab.catalogue import ENTRIES, models_for
from playground_core.lab.catalogue.metrics import METRICS
from playground_core.lab.catalogue.places import Edits
from playground_core.lab.experiment.evaluate.scores import headline_scores
from playground_core.lab.experiment.export.downloads import data_csv
from playground_core.lab.experiment.export.script import (
    DATA_FILE,
    OURS,
    SKLEARN,
    needs_data_file,
    sklearn_obstacle,
    write_script,
)
from playground_core.lab.experiment.fit.fitting import fit_model
from tests.experiments import (
    CLASSIFIERS,
    HOSTILE,
    RELEASED,
    TEXT_READERS,
    for_entries,
    frauds,
    games,
    offered,
    on_table,
    overconfident,
    run,
    shop,
    shop_roles,
    typed,
    uploaded,
)

CLASSIFY, REGRESS, CLUSTER = map(models_for, ("classify", "regress", "cluster"))
SHOP = uploaded(shop())
CAVEAT = "# The scores can differ"
BALANCED_AGAINST_THE_REST = {"model.multi_class": "ovr", "model.class_weight": "balanced"}
# With every tenth, some test row lies halfway between two training rows.
TIED_THRESHOLDS = typed({"x": [1, 2, 3, 4], "class": list("abba")}) | {"model.max_depth": 1}
ON_A_CUT = typed({"x": np.arange(1, 41) / 10, "y": np.arange(40) ** 2}) | {"split.test_size": 0.3}
NO_EQUIVALENT = ("mixed-nb", "id3", "c45", "gradient-descent")


@pytest.fixture
def check(tmp_path, monkeypatch, capsys):
    """Runs the script for each library, and gives scikit-learn's."""
    monkeypatch.chdir(tmp_path)

    def run_script(recipe, fit, library):
        code = write_script(recipe, fit, library)
        if code is None:
            assert library == SKLEARN
            return None
        (tmp_path / DATA_FILE).unlink(missing_ok=True)
        if needs_data_file(recipe, fit, library):
            (tmp_path / DATA_FILE).write_bytes("".join(data_csv(fit.dataset)).encode())
        (tmp_path / "experiment.py").write_text(code, "utf-8")
        runpy.run_path("experiment.py")
        lines = (line.split(": ") for line in capsys.readouterr().out.splitlines())
        found = {name: float(value) for name, value in lines}
        scores = headline_scores(recipe, fit)
        expected = {name: value for name, value in scores.items() if not math.isnan(value)}
        if library == OURS:
            assert found == pytest.approx(expected, rel=1e-9, abs=1e-9)
            assert CAVEAT not in code
        elif CAVEAT not in code:
            assert found == pytest.approx(expected, rel=1e-6, abs=1e-6)
        else:
            assert found.keys() == expected.keys()
            assert found.get("baseline") == pytest.approx(expected.get("baseline"))
        assert len(code.splitlines()) <= 60
        return code

    return lambda recipe, fit: [run_script(recipe, fit, name) for name in (OURS, SKLEARN)][1]


@for_entries()
def test_script_gives_the_scores(entry, check):
    has_equivalent = check(*run(entry)) is not None
    if entry in RELEASED:
        assert has_equivalent == (entry.id not in NO_EQUIVALENT)


@for_entries([entry for entry in ENTRIES if entry.task != "regress" and not entry.tuning.is_slow])
def test_script_gives_them_on_one_feature(entry, check):
    check(*run(entry, {"data": "doses"}))


@for_entries()
def test_script_gives_them_with_scaling_degree_and_drawn_points(entry, check):
    recipe, fit = run(entry)
    *features, target = recipe.source.names
    label = 1.5 if entry.task == "regress" else fit.dataset.classes[1]
    edits = Edits((*features, target), ((0.5, 0.25, label), (1, 2, label), (3, 1, label)), (2, 7))
    settings = {"prep.scaling": "z-score", "prep.ddof": 1, "prep.degree": 2, "data.points": edits}
    check(*run(entry, offered(entry, settings)))


@for_entries()
def test_script_gives_them_with_categories_dates_and_imputed_values(entry, check):
    check(*run(entry, shop_roles(entry) | {"data.gaps": "fill"}, SHOP))


@pytest.mark.parametrize("model", ["ridge", "linear", "knn"])
@pytest.mark.parametrize("components", [None, 3])
def test_script_gives_them_with_pooled_categories(model, components, check):
    settings = {"data.target": "sales", "data.components": components}
    recipe, fit = run(REGRESS[model], settings, uploaded(games()))
    assert fit.pooled
    check(recipe, fit)


@for_entries([entry for entry in CLASSIFIERS if entry.inputs.can_skip_missing])
def test_script_gives_them_with_skipped_values(entry, check):
    settings = shop_roles(entry) | {"data.gaps": "keep", "score": "log_loss"}
    assert check(*run(entry, settings, SHOP)) is None
    check(*run(entry, settings | {"data.x": "opened", "data.extra": ()}, SHOP))


@pytest.mark.parametrize("rounding", [np.ceil, np.floor])
def test_script_gives_them_with_the_logarithm_of_the_target(rounding, check):
    table = uploaded(games() | {"sales": rounding(games()["sales"] / 10)})
    settings = {"data.target": "sales", "data.log_target": True}
    assert CAVEAT not in check(*run(REGRESS["ridge"], settings, table))


@pytest.mark.parametrize("model", ["logistic", "gaussian-nb", "lda"])
def test_script_gives_them_with_automatic_weights(model, check):
    recipe, fit = run(CLASSIFY[model], {"data.target": "label"}, uploaded(frauds(400, 0.1)))
    assert fit.is_balanced
    check(recipe, fit)


@for_entries(CLASSIFIERS)
def test_script_gives_them_with_a_threshold_and_no_test_rows(entry, check):
    check(*run(entry, {"threshold": 0.83, "split.test_size": 0, "data.label_noise": 0.2}))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.UndefinedMetricWarning")
@pytest.mark.parametrize("metric", METRICS.values(), ids=METRICS)
def test_script_gives_every_score(metric, check):
    settings = {"score": metric.id}
    if metric.task == "regress":
        assert CAVEAT not in check(*run(REGRESS["ridge"], settings))
        return
    settings |= {"cost.miss": 7, "data.noise": 2, "data.n_samples": 90}
    three = {"data": "gaussians", "data.n_classes": 3, "data.imbalance": 3, "positive": "B"}
    first = {"data": "gaussians", "data.n_classes": 2, "positive": "A", "threshold": 0.3}
    assert CAVEAT not in check(*run(CLASSIFY["gaussian-nb"], settings | three))
    assert CAVEAT not in check(*run(CLASSIFY["gaussian-nb"], settings | first))
    if metric.is_of_positive:
        code = check(*run(CLASSIFY["svm"], settings | first))
        assert ("on the margin" in code) == (metric.reads == "evidence")


@pytest.mark.parametrize(
    ("split", "comment"),
    [
        ({"split.by": "random"}, "at random"),
        ({"split.by": "last", "split.time": "opened"}, "The last rows"),
        ({"split.by": "group", "split.group": "town"}, "Whole groups"),
        ({"split.by": "marked", "split.marker": "town", "split.mark": "Ayr"}, "The marked rows"),
    ],
)
def test_script_gives_them_for_every_kind_of_split(split, comment, check):
    entry, twice = REGRESS["ridge"], {name: [*cells, *cells] for name, cells in shop().items()}
    code = check(*run(entry, shop_roles(entry, extra=()) | split, uploaded(twice)))
    assert comment in code
    assert CAVEAT not in code


@for_entries(TEXT_READERS)
@pytest.mark.parametrize("kind", ["counts", "tf-idf"])
def test_script_gives_them_for_text(entry, kind, check):
    assert CAVEAT not in check(*run(entry, {"data": "spam", "prep.text": kind}))


@pytest.mark.parametrize("model", ["logistic", "id3", "categorical-nb"])
def test_hostile_names_and_labels_never_enter_the_code(model, check):
    rng = np.random.default_rng(0)
    kinds = np.tile(np.arange(len(HOSTILE)), 6)
    labels = np.where(rng.random(len(kinds)) < 0.7, kinds, kinds[::-1])
    columns = [np.array(HOSTILE)[kinds], rng.random(len(kinds)), np.array(HOSTILE)[labels]]
    table = typed(dict(zip(HOSTILE[-1:] + HOSTILE[3:5], columns, strict=True)))
    recipe, fit = run(CLASSIFY[model], table | {"split.test_size": 0.3})
    check(recipe, fit)
    assert not any(text in write_script(recipe, fit) for text in HOSTILE)


@pytest.mark.parametrize(
    ("entry", "settings"),
    [
        (CLASSIFY["logistic"], {"data": "iris", "model.multi_class": "ovr"}),
        (CLASSIFY["logistic"], {"model.penalty": "l1", "prep.scaling": "z-score"}),
        (CLASSIFY["logistic"], {"model.class_weight": "balanced", "data.imbalance": 4}),
        (CLASSIFY["gaussian-nb"], {"model.priors": "equal", "data.imbalance": 4}),
        (CLASSIFY["knn"], {"model.metric": "manhattan", "model.weights": "distance"}),
        (CLASSIFY["svm"], {"data": "blobs", "model.kernel": "poly", "prep.scaling": "min-max"}),
        (REGRESS["tree"], {"data": "sine", "model.ccp_alpha": 0.05}),
        (REGRESS["boosting"], {"data": "sine"}),
        (REGRESS["linear"], {"data": "anscombe"}),
        (REGRESS["linear"], {"data": "outliers", "prep.degree": 9}),
        (CLUSTER["kmeans"], {"model.init": "placed", "model.starts": "0,0,1,4,-3,2"}),
        (CLUSTER["dbscan"], {"data": "moons", "prep.scaling": "z-score", "model.eps": 0.5}),
    ],
)
def test_scikit_learn_is_exact_and_gets_no_caveat_where_none_applies(entry, settings, check):
    assert CAVEAT not in check(*run(entry, settings))


@pytest.mark.parametrize(
    ("entry", "settings", "reason"),
    [
        (CLASSIFY["knn"], {"data": "counts"}, "equally near"),
        (CLASSIFY["tree"], TIED_THRESHOLDS, "equally good"),
        (CLASSIFY["gaussian-nb"], {"data": "age-salary"}, "smoothing"),
        (
            CLASSIFY["multinomial-nb"],
            {"data": "spam", "prep.max_features": 300},
            "equally frequent",
        ),
        (REGRESS["boosting"], {"data": "sine", "model.subsample": 0.5}, "random numbers"),
        (REGRESS["tree"], typed({"x": 1.7e9 + np.arange(4), "y": [1, 1, 5, 5]}), "7 digits"),
        (REGRESS["boosting"], ON_A_CUT, "across a threshold"),
        (CLUSTER["kmeans"], {}, "random numbers"),
        (CLASSIFY["svm"], {"model.class_weight": "balanced", "model.C": 0.001}, "not unique"),
        (
            CLASSIFY["logistic"],
            {"data": "age-salary", "prep.degree": 3, "prep.terms": "raw"},
            "unscaled",
        ),
        (CLASSIFY["logistic"], {"data": "iris"} | BALANCED_AGAINST_THE_REST, "balances"),
        (CLASSIFY["svm"], typed({"x": [0, 0], "y": [0, 0], "class": ["a", "b"]}), "boundary"),
        (CLASSIFY["svm"], {"data": "age-salary", "model.kernel": "linear"}, "unscaled"),
        (REGRESS["linear"], typed({"x": [1, 2, 3], "y": [4, 4, 4]}), "constant target"),
    ],
)
def test_a_caveat_that_applies_is_given(entry, settings, reason):
    assert reason in write_script(*run(entry, settings), SKLEARN)


@pytest.mark.parametrize("degree", [1, 2])
def test_script_codes_categories_against_the_same_reference(degree, check):
    entry = REGRESS["linear"]
    assert "drop_first" in check(*run(entry, shop_roles(entry) | {"prep.degree": degree}, SHOP))


def test_script_splits_words_by_the_same_rule(check):
    messages = [f"{words} {row}番" for row in range(9) for words in ("किताब अच्छी है", "कुत्ता अच्छा है")]
    upload = uploaded({"message": messages, "class": ["a", "b"] * 9})
    recipe, fit = run(CLASSIFY["multinomial-nb"], {}, upload)
    assert "किताब" in fit.names.features
    assert CAVEAT not in check(recipe, fit)


@pytest.mark.parametrize(
    "settings",
    [{"model.C": 0.03}, {"model.penalty": "none"}, {"model.penalty": "l1", "model.C": 0.3}],
)
def test_the_logistic_script_gives_alpha_to_a_release_that_has_no_c(settings, check, monkeypatch):
    def of_a_later_release(*, alpha, **params):
        return LogisticRegression(C=1 / alpha if alpha else math.inf, **params)

    monkeypatch.setattr("sklearn.__version__", "1.14.0")
    monkeypatch.setattr("sklearn.linear_model.LogisticRegression", of_a_later_release)
    assert CAVEAT not in check(*run(CLASSIFY["logistic"], settings))


@pytest.mark.parametrize(
    ("settings", "too_old", "needed"),
    [({}, "1.5.2", "1.6"), ({"model.penalty": "l1"}, "1.7.2", "1.8")],
)
def test_a_script_stops_on_a_release_that_would_fit_another_model(
    settings, too_old, needed, check, monkeypatch
):
    monkeypatch.setattr("sklearn.__version__", too_old)
    with pytest.raises(SystemExit, match=f"needs scikit-learn {needed} or later"):
        check(*run(CLASSIFY["logistic"], settings))


@pytest.mark.parametrize(
    ("entry", "settings"),
    [
        (CLASSIFY["logistic"], {"data.components": 2, "prep.degree": 2}),
        (CLASSIFY["tree"], {"data.components": 3, "model.max_depth": 1}),
        (CLASSIFY["categorical-nb"], {"data.components": 1, "prep.bins": 2}),
        (REGRESS["linear"], {"data.components": 3, "prep.scaling": "none"}),
        (CLUSTER["dbscan"], {"data.components": 2}),
    ],
)
def test_principal_components_are_found_from_the_training_rows(check, entry, settings):
    code = check(*run(entry, shop_roles(entry) | {"data.gaps": "fill"} | settings, SHOP))
    assert f"PCA(n_components={settings['data.components']}" in code
    check(*run(entry, settings | {"data.components": 1}))


@pytest.mark.parametrize("degree", [1, 2])
def test_missing_values_that_are_kept(check, degree):
    recipe, fit = run(CLASSIFY["c45"], shop_roles(CLASSIFY["c45"]) | {"prep.degree": degree}, SHOP)
    assert fit.dataset.has_missing
    check(recipe, fit)


@pytest.mark.parametrize("id", ["lda", "qda"])
def test_the_commonest_category_is_the_reference(check, id):
    assert "commonest" in check(*run(CLASSIFY[id], shop_roles(CLASSIFY[id]), SHOP))


@pytest.mark.parametrize("positive", ["ill", "well"])
def test_script_ranks_by_log_odds_when_probabilities_round_to_one(positive, check):
    table, settings = overconfident()
    recipe, dataset = on_table(table, "classify", settings | {"positive": positive})
    code = check(recipe, fit_model(recipe, dataset))
    assert "log-odds" in code
    assert CAVEAT not in code


@pytest.mark.parametrize(("n_features", "n_rare"), [(1, 1), (3, 2)])
def test_qda_has_no_script_for_a_class_too_small_for_scikit_learn(n_features, n_rare, check):
    def fitted(count):
        X = np.random.default_rng(0).normal(size=(n_features, 10 + count)).round(2)
        columns = dict(zip("uvw", X, strict=False)) | {"class": list("a" * 10 + "b" * count)}
        return run(CLASSIFY["qda"], typed(columns) | {"model.reg_param": 0.5})

    assert check(*fitted(n_rare)) is None
    assert f"at least {n_rare + 1} training rows" in sklearn_obstacle(*fitted(n_rare))
    assert check(*fitted(n_rare + 1))
