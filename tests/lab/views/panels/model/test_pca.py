"""PCA in the app: before any model, and as the plot's axes."""

import numpy as np
import pytest
from sklearn import decomposition, linear_model, neighbors, pipeline, preprocessing

from playground_core.lab.catalogue import models_for
from playground_core.lab.experiment.evaluate.cross_validation import cross_validate
from playground_core.lab.state import events
from playground_core.numerics.surface import grid_points
from tests.experiments import csv_bytes, run, scene_of, uploaded
from tests.explanation_checks import checked_why, printed
from tests.lab.app import App

NAMES = list("abcde")
RNG = np.random.default_rng(0)
X = (RNG.normal(size=(80, 5)) @ RNG.normal(size=(5, 5)) * [1, 2, 30, 1, 5]).round(3)
AMOUNT = (X[:, 0] + X[:, 4] / 5 + RNG.normal(size=80)).round(3)
WIDE = dict(zip(NAMES, X.T, strict=True)) | {"label": np.where(AMOUNT > 0, "high", "low")}


def sklearn_equivalent(count, model):
    return pipeline.make_pipeline(preprocessing.StandardScaler(), decomposition.PCA(count), model)


def on_components(page="classify"):
    return App(f"/{page}").plot("wide.csv", csv_bytes(WIDE)).set("data.x", "")


def test_the_worked_numbers_are_on_screen_from_a_typed_table():
    app = (
        App("/data?task=cluster&data=draw").paste(0, 0, "x,y\n1,2\n2,1\n4,5\n5,4").open("/cluster")
    )
    app.set("data.components", "1")
    assert "x 0.7071 0.7071 y 0.7071 −0.7071 variance 6 0.6667 share 90.0% 10.0%" in app.text
    assert "projection" in app.charts
    assert "λ₁ = (3.333" in app.set("panel", "pca-sums").text
    assert (
        "PC1 = 0.7071 × (1 − 3) + 0.7071 × (2 − 3) = −2.121"
        in app.point("probe", -2.121, -0.14).text
    )


def test_the_axes_are_the_training_rows_components_and_the_picture_is_the_model():
    app = on_components()
    dataset, y = app.dataset, WIDE["label"]
    theirs = sklearn_equivalent(2, neighbors.KNeighborsClassifier(app.fit.model.n_neighbors))
    theirs.fit(X[dataset.train], y[dataset.train])
    np.testing.assert_allclose(dataset.values, theirs[:2].transform(X), atol=1e-9)
    shares, layout = theirs[1].explained_variance_ratio_, app.charts["main"]["layout"]
    assert layout["yaxis"]["title"]["text"] == f"PC2 ({shares[1]:.1%} of the variance)"
    assert f"The plot shows {shares.sum():.1%} of the variance of 5 features" in app.text
    assert "slice" not in app.text
    scene = scene_of(dataset)
    xs, ys = scene.axis(0, 9), scene.axis(1, 8)
    rows = theirs[:2].inverse_transform(grid_points(xs, ys))
    shown = scene.answers(app.fit, xs, ys).reshape(-1, 2)
    np.testing.assert_allclose(shown, theirs.predict_proba(rows))


def test_each_fold_finds_its_own_components():
    table = uploaded(dict(zip(NAMES, X.T, strict=True)) | {"amount": AMOUNT})
    settings = {"data.target": "amount", "data.components": 3, "split.repeats": 1}
    recipe, fit = run(models_for("regress")["linear"], settings, table)
    expected = [
        sklearn_equivalent(3, linear_model.LinearRegression())
        .fit(X[fold.train], AMOUNT[fold.train])
        .score(X[fold.test], AMOUNT[fold.test])
        for fold in fit.dataset.folds()
    ]
    assert cross_validate(recipe, fit.dataset).held_out == pytest.approx(expected)
    assert "Project onto each component" in printed(checked_why(fit, fit.dataset.X[:1]))


def test_more_components_than_axes_make_a_slice():
    app = on_components().set("data.components", "4").set("view.plot", "slice")
    assert "The model uses 4 components, so this is a slice" in app.text
    assert app.field("hold:PC4")
    assert all(app.scores for _ in app.panels())


def test_scaling_comes_first_even_for_a_tree_and_moves_the_points():
    app = on_components().set("model", "tree").point("probe", 0, 0)
    before = app.traces()["high"]["x"]
    app.set("prep.scaling", "none")
    assert app.field("prep.scaling")
    assert np.ptp(app.traces()["high"]["x"]) > 10 * np.ptp(before)
    assert "matters to PCA" in app.text
    assert "probe" not in app.query


def test_any_feature_can_be_left_out_and_a_column_turns_it_off():
    app = on_components()
    kept = [name for name in NAMES if name != app.query["data.x"]]
    app.do(events.UseColumn(app.query["data.x"], False))
    assert [column.name for column in app.dataset.given] == kept
    app.set("data.x", kept[0])
    assert (app.query["data.components"], len(app.dataset.features)) == ("none", 4)


def test_nothing_is_drawn_on_the_components():
    app = on_components()
    assert "data.points" not in app.point("draw", 0, 0).point("erase", 0, 0, pixel=9).query
    assert all(field.get("key") != "own.tool" for field in app.fields)


def test_collinear_columns_give_no_component_of_rounding():
    app = App("/data?task=regress&data=draw").paste(
        0, 0, "C,F,y\n0,32,1\n10,50,3\n20,68,5\n30,86,7"
    )
    app.open("/regress").set("data.components", "2")
    assert "vary in only 1 direction" in app.text
    assert app.scores["Training R²"] == "1.000"


def test_files_go_in_and_out_in_the_users_own_columns():
    app = on_components().set("panel", "share")
    assert app.download("Data as CSV").startswith("\ufeffa,b,c,d,e,label,set")
    own = [line.split(",")[7] for line in app.download("Predictions as CSV").splitlines()[1:]]
    assert own == app.fit.decide(app.fit.responses).tolist()
    app.open("/data").set("view.data", "predict").upload("new.csv", csv_bytes(WIDE), second=True)
    assert [
        line.split(",")[6] for line in app.download("Predictions as CSV").splitlines()[1:]
    ] == own


def test_compare_shares_the_components():
    app = App("/data?task=classify&data=iris").set("data.x", "").open("/compare")
    assert app.charts["compared-m3"]["layout"]["xaxis"]["title"]["text"].startswith("PC1 (")
    assert "m1.prep.scaling" not in app.query


def test_a_generators_truth_is_not_drawn_on_its_components():
    link = "/classify?data=gaussians&data.n_samples=40&panel=truth&view.truth=true"
    assert "Bayes error" in App(link).text
    app = App(f"{link}&data.components=2")
    assert "Bayes" not in app.text + str(app.traces())


def test_it_can_be_turned_on_from_compare():
    app = App("/compare?data=iris&m1=lda&m2=none&m3=none").set("data.x", "")
    assert len(app.dataset.given) == 4
    assert app.charts["compared-m1"]["layout"]["xaxis"]["title"]["text"].startswith("PC1")
