import numpy as np
import pytest
from sklearn import inspection, linear_model

from playground_core.lab.catalogue import models_for
from playground_core.lab.experiment.evaluate.importance import (
    partial_dependence,
    permutation_importance,
)
from tests.experiments import SUPERVISED, for_entries, run, shop, shop_roles, uploaded
from tests.lab.app import App

LINEAR, TREE = (models_for("regress")[id] for id in ("linear", "tree"))
RNG = np.random.default_rng(0)
STRONG, WEAK, NOISE = RNG.normal(size=(3, 400)).round(3)
TOWN = RNG.choice(["Ayr", "Bath", "Cork"], 400)
AMOUNT = 3 * STRONG - WEAK + 4 * (TOWN == "Bath") + RNG.normal(size=400)
UPLOAD = uploaded({"strong": STRONG, "weak": WEAK, "noise": NOISE, "town": TOWN, "amount": AMOUNT})
ROLES = {"data.target": "amount", "data.x": "strong", "data.y": "weak"}
ALL = ROLES | {"data.extra": ["noise", "town"]}


@pytest.mark.parametrize(
    ("score", "scoring"), [("r2", "r2"), ("mean_absolute_error", "neg_mean_absolute_error")]
)
def test_importance_agrees_with_scikit_learn_under_the_experiments_score(score, scoring):
    recipe, fit = run(LINEAR, ROLES | {"data.extra": ["noise"], "score": score}, UPLOAD)
    X, y, train, test = fit.dataset.X, fit.dataset.y, fit.dataset.train, fit.dataset.test
    model = linear_model.LinearRegression().fit(X[train], y[train])
    expected = inspection.permutation_importance(
        model, X[test], y[test], scoring=scoring, n_repeats=30, random_state=0
    )
    found = permutation_importance(recipe, fit)
    assert found.loss == pytest.approx(expected.importances_mean, rel=0.1, abs=0.02)


@pytest.mark.parametrize("test_size", [0.3, 0])
def test_noise_that_a_tree_has_memorised_does_not_matter_and_a_category_is_one_column(test_size):
    settings = ALL | {"split.test_size": test_size, "model.max_depth": None}
    found = permutation_importance(*run(TREE, settings, UPLOAD))
    assert np.argsort(-found.loss).tolist() == [0, 3, 1, 2]
    assert abs(found.loss[2]) < 0.02 < (found.loss - found.margin)[[0, 1, 3]].min()
    assert (found.is_cross_validated, found.n_rows) == (not test_size, 120 if test_size else 400)


def test_a_loss_that_rests_on_one_row_is_not_significant():
    rows = {"x": np.arange(40.0) % 2, "flag": np.arange(40) == 0, "amount": np.arange(40.0) % 2}
    rows["amount"][0] = 50
    duplicates = uploaded(
        {name: np.tile(cells * 1.0, 2) for name, cells in rows.items()}
        | {"set": ["train"] * 40 + ["test"] * 40}
    )
    marked = {"split.by": "marked", "split.marker": "set", "split.mark": "test"}
    roles = {
        "data.target": "amount",
        "data.x": "x",
        "data.y": "flag",
        "score": "mean_absolute_error",
    }
    found = permutation_importance(*run(TREE, marked | roles, duplicates))
    assert 0 < found.loss[1] < found.margin[1]


def test_a_lines_partial_dependence_has_its_slope_and_its_steps():
    _, fit = run(LINEAR, ALL, UPLOAD)
    strong, town = partial_dependence(fit, 0), partial_dependence(fit, 3)
    assert np.diff(strong.means[:, 0]) / np.diff(strong.grid) == pytest.approx(3, abs=0.15)
    assert town.means[:, 0] - town.means[0, 0] == pytest.approx([0, 4, 0], abs=0.4)


def test_partial_dependence_of_a_probability_agrees_with_scikit_learn():
    upload = uploaded({"strong": STRONG, "weak": WEAK, "class": 1 * (AMOUNT > 0)})
    _, fit = run(models_for("classify")["logistic"], {"prep.scaling": "none"}, upload)
    model = linear_model.LogisticRegression(tol=1e-8).fit(fit.X_train, fit.y_train)
    found = partial_dependence(fit, 0)
    expected = inspection.partial_dependence(model, fit.X_train, [0], custom_values={0: found.grid})
    assert found.means[:, 1] == pytest.approx(expected.average[0], abs=1e-3)


@for_entries(SUPERVISED)
def test_every_model_gives_an_importance_for_every_column(entry):
    recipe, fit = run(entry, shop_roles(entry) | {"data.gaps": "fill"}, uploaded(shop()))
    found = permutation_importance(recipe, fit)
    assert len(found.loss) == len(fit.dataset.features)
    assert np.isfinite([found.loss, found.margin]).all()
    means = partial_dependence(fit, 1).means
    assert np.isfinite(means).all()
    assert entry.task == "regress" or means.sum(axis=1) == pytest.approx(1)


def collinear(kind):
    """Heights in centimetres, with the same in rounded inches or with the parts that sum to it."""
    rng = np.random.default_rng(0)
    legs, trunk, age = rng.normal([[85], [85], [40]], 7, (3, 120)).round(2)
    cm = (legs + trunk).round(2)
    others = {"inches": (cm / 2.54).round(3)}
    if kind == "parts":
        others = {"legs": legs.round(1), "trunk": trunk.round(1)}
    weight = (0.6 * cm + 0.3 * age + rng.normal(0, 5, 120)).round(1)
    table = {"cm": cm, "age": age, **others, "weight": weight}
    roles = {"data.target": "weight", "data.x": "cm", "data.y": "age", "data.extra": list(others)}
    return run(LINEAR, roles, uploaded(table))


@pytest.mark.parametrize(("kind", "group"), [("inches", [0, 2]), ("parts", [0, 2, 3])])
def test_nearly_collinear_columns_move_together(kind, group):
    recipe, fit = collinear(kind)
    found = permutation_importance(recipe, fit)
    assert found.groups == [group, [1]]
    assert 0 < found.loss[1] < found.loss[0] < 2
    height = partial_dependence(fit, 0)
    assert height.companions == group[1:]
    assert np.diff(height.means[:, 0]) / np.diff(height.grid) == pytest.approx(0.6, abs=0.15)


def test_the_panel_names_the_columns_that_move_together():
    recipe, _ = collinear("inches")
    app = App("/regress").upload("t.csv", recipe.upload.raw).open("/regress")
    app.send({"set": {"model": "linear", "panel": "importance"}})
    assert "shuffled together: cm and inches" in app.text
    assert "except that inches must move in step" in app.text
    assert "in step" not in app.set("view.column", "age").text
