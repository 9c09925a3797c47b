"""`plot` and `Experiment.figure` draw what the model predicts, and what the app shows."""

import base64
import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn import cluster, compose, ensemble, linear_model, pipeline, preprocessing, svm
from sklearn.model_selection import FixedThresholdClassifier

import playground_core as core
from playground_core import Experiment, plot
from playground_core.datasets import make_blobs, make_moons
from playground_core.lab.catalogue import ENTRIES
from playground_core.lab.figures.palette import rgb, style
from playground_core.preprocessing import PolynomialFeatures, StandardScaler, make_pipeline
from tests.lab.app import App

X, y = make_moons(60, noise=0.2, random_state=0)
X3, y3 = make_blobs(60, centers=3, random_state=0)


def names(figure):
    return [trace.name for trace in figure.data if trace.name]


def shading(figure):
    """Each pixel's place, and the position of its colour in the palette."""
    (image,) = figure.layout.images
    picture = Image.open(io.BytesIO(base64.b64decode(image.source.partition(",")[2])))
    cells = np.array(picture.convert("RGBA"))[::7, ::7, :3]
    down, across = np.indices(cells.shape[:2]) * 7 + 0.5
    xs = image.x + across * image.sizex / picture.width
    ys = image.y - down * image.sizey / picture.height
    palette = [rgb(style(at).colour) for at in range(3)]
    codes = [palette.index(tuple(cell)) for cell in cells.reshape(-1, 3).tolist()]
    return np.c_[xs.ravel(), ys.ravel()], codes


@pytest.mark.parametrize(
    ("model", "rows", "labels"),
    [
        (core.SVC(), X, y),
        (make_pipeline(StandardScaler(), core.KNeighborsClassifier()), X, y),
        (make_pipeline(PolynomialFeatures(3), core.LogisticRegression()), X, y),
        (svm.SVC(), X, y),
        (linear_model.RidgeClassifier(), X3, y3),
        (ensemble.RandomForestClassifier(5, random_state=0), X3, y3),
        (FixedThresholdClassifier(linear_model.LogisticRegression(), threshold=0.8), X, y),
        (cluster.KMeans(3, random_state=0), X3, None),
    ],
    ids=lambda given: type(given).__name__,
)
def test_each_pixel_has_the_colour_of_the_prediction(model, rows, labels):
    places, codes = shading(plot(model.fit(rows, labels), rows, labels))
    assert codes == model.predict(places).tolist()


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: f"{entry.task}-{entry.id}")
@pytest.mark.parametrize("width", [1, 3])
def test_every_model_is_drawn_with_all_its_rows(entry, width):
    rows = np.abs(np.c_[X, X[:, 0] ** 2])[:24, :width].round(1)
    model = entry.estimator()
    figure = plot(model, rows, rows[:, 0] ** 2 if entry.task == "regress" else y[:24])
    dots = [x for trace in figure.data if trace.meta == "points" for x in trace.x if x is not None]
    assert sorted(dots) == pytest.approx(sorted(rows[:, 0]))
    assert not hasattr(model, "n_features_in_")
    assert ("A slice" in (figure.layout.title.text or "")) == (width == 3)


def test_support_vectors_are_ringed_only_among_the_training_rows():
    model = core.SVC().fit(X[:30], y[:30])
    assert "support vector" in names(plot(model, X[:30], y[:30]))
    assert "support vector" not in names(plot(model, X[30:], y[30:]))


def test_a_frame_keeps_its_names_as_text_and_its_categories():
    frame = pd.DataFrame({"<b>size": X[:, 0], "shop": np.where(X[:, 1] > 0, "north", "south")})
    encode = compose.make_column_transformer(
        (preprocessing.OneHotEncoder(), ["shop"]), remainder="passthrough"
    )
    model = pipeline.make_pipeline(encode, linear_model.LogisticRegression())
    figure = plot(model, frame, pd.Series(np.array(["no", "yes"])[y], name="sold"))
    assert figure.layout.xaxis.title.text == "&lt;b&gt;size"
    assert figure.layout.yaxis.ticktext == ("north", "south")
    assert figure.layout.legend.title.text == "sold:"
    assert names(figure)[:3] == ["decision boundary", "no", "yes"]


def test_a_curve_is_the_prediction_and_rows_with_missing_values_are_left_out():
    rows = np.r_[X[:, :1], [[np.nan]]]
    model = ensemble.HistGradientBoostingRegressor(max_iter=3).fit(rows, np.r_[X[:, 1], 0])
    figure = plot(model, rows)
    (curve,) = (trace for trace in figure.data if trace.name == "prediction")
    assert curve.y == pytest.approx(model.predict(np.c_[list(curve.x)]), abs=1e-4)
    assert figure.layout.yaxis.title.text == "predicted"


def test_a_clustering_that_cannot_predict_colours_its_own_rows():
    model = cluster.AgglomerativeClustering(3).fit(X3)
    assert len(names(plot(model, X3))) == 3
    with pytest.raises(ValueError, match="only the 60 rows"):
        plot(model, X3[:9])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((core.SVC, X, y), "takes an estimator"),
        ((StandardScaler(), X), "predicts nothing"),
        ((core.SVC(), X, y[:5]), "60"),
        ((core.SVC().fit(X, y), X, y + 5), "none of the model's classes"),
        ((core.SVC(), X[:, 0], y), "table of rows and columns"),
    ],
)
def test_a_wrong_call_is_told_why(arguments, message):
    with pytest.raises(ValueError, match=message):
        plot(*arguments)


@pytest.mark.parametrize(
    "link",
    [
        "/classify?model=svm&probe=0.5,0.5&view.zoom=0,1,0,1",
        "/classify?data=spam&model=multinomial-nb",
        "/regress?data=saddle",
        "/cluster?data=penguins",
    ],
)
def test_an_experiments_figure_is_the_apps(link):
    figure, shown = Experiment.from_link(link).figure(), App(link).charts["main"]
    assert [list(trace.x) for trace in figure.data] == [trace["x"] for trace in shown["data"]]
    assert figure.layout.xaxis.range == tuple(shown["layout"]["xaxis"]["range"])
    assert '"@' not in figure.to_json()


def test_an_experiment_draws_its_own_file_and_passes_on_a_refusal():
    own = Experiment("regress", {"data": "upload"}, file=b"hours,mark\n1,2\n2,4\n3,5\n4,4\n5,5\n")
    assert own.figure().layout.xaxis.title.text == "hours"
    with pytest.raises(ValueError, match="needs counts"):
        Experiment("classify", {"model": "multinomial-nb"}).figure()


def test_neither_imports_streamlit():
    code = (
        "import sys, playground_core as core; core.Experiment().figure();"
        "core.plot(core.KMeans(2), [[0], [1], [5]]); sys.exit('streamlit' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
