"""The perceptron's and the network's own pictures show the fitted model."""

import base64
import io
from urllib.parse import urlencode

import numpy as np
import pytest
from PIL import Image

from playground_core.lab.experiment.recipe.settings import POINTS
from playground_core.lab.figures.palette import POSITIVE, rgb
from playground_core.lab.views.blocks import NetworkDrawing
from playground_core.numerics.surface import grid_points
from tests.experiments import typed
from tests.lab.app import App

SIZES = "model.hidden_layer_sizes"
SMALL = "model=mlp&data.n_samples=40&model.max_iter=12"


def on_table(columns, task="classify", **settings):
    query = {"data": "draw", "data.points": POINTS.write(typed(columns)["data.points"])}
    query |= {f"model.{name}": value for name, value in settings.items() if name != "model"}
    return App(f"/{task}?{urlencode(query)}&model={settings['model']}")


def drawn(app):
    (drawing,) = app.of_kind(NetworkDrawing)
    return drawing.network


def squares(network, depth):
    """Each unit's pixels, shaped (units, up, across, RGBA) with the bottom row first."""
    data = base64.b64decode(network["layers"][depth]["picture"].partition(",")[2])
    pixels = np.array(Image.open(io.BytesIO(data)).convert("RGBA"))
    return pixels.reshape(-1, network["pixels"], network["pixels"], 4)[:, ::-1]


def signed(pixels):
    return np.where((pixels[..., :3] == rgb(POSITIVE)).all(axis=-1), 1, -1) * pixels[..., 3] / 217


def test_the_worked_perceptron_is_on_screen():
    rows = {"x₁": [2, 0, 3, 1], "x₂": [1, 2, 3, 4], "class": [1, -1, 1, -1]}
    app = on_table(rows, model="perceptron")
    assert "2 updates in 2 epochs" in app.text
    assert "1 1 +1 0 (2, 1) 1 1 2 −1 3 (2, −1) 0" in app.text
    arrow = app.traces()["direction of w, to 1"]
    foot, tip = np.column_stack([arrow["x"][:2], arrow["y"][:2]])
    assert foot @ [2, -1] == pytest.approx(0, abs=1e-3)
    assert (tip - foot) / np.linalg.norm(tip - foot) == pytest.approx(
        [2 / 5**0.5, -(0.2**0.5)], 1e-3
    )
    ring = app.set("panel", "play").frames[2]["charts"]["main"]["over"][-1]
    assert (ring["x"], ring["y"]) == ([0], [2])
    assert "score of 1 = 2 · x₁ − 1 · x₂" in app.set("panel", "equation").text


def test_a_perceptron_on_one_feature_starts_from_given_weights():
    rows = {"x": [1, 2, 4], "class": list("aab")}
    app = on_table(rows, model="perceptron", start_weights="intercept,-1,x,1", eta0=0.5)
    assert "1 1 −1 0 (0.5) −1.5" in app.text
    assert app.scores["Training accuracy"] == "100.0%"


def test_each_square_is_its_units_surface_and_each_line_its_weight():
    app = App(f"/classify?{SMALL}&data=blobs&{SIZES}=3,2&prep.scaling=z-score")
    network, fit, scene = drawn(app), app.fit, app.context.scene_of(app.dataset)
    count = network["pixels"]
    rows = grid_points(scene.axis(0, count), scene.axis(1, count))
    for depth, values in enumerate(fit.model.activations(fit.prepare(rows))[1:-1], 1):
        shown = signed(squares(network, depth)).reshape(len(values.T), -1)
        np.testing.assert_allclose(shown, values.T, atol=0.04)
    chances = squares(network, 3)[..., 3].reshape(3, -1) / 217
    np.testing.assert_allclose(chances, fit.respond(rows).T, atol=0.05)
    lines = np.concatenate([np.ravel(layer) for layer in network["weights"]])
    weights = np.concatenate([W.ravel() for W in fit.model.coefs_])
    assert np.corrcoef(lines, weights)[0, 1] > 0.999


def test_with_one_feature_each_square_holds_a_curve():
    app = App(f"/regress?{SMALL}&data=sine&{SIZES}=3")
    network, scene = drawn(app), app.context.scene_of(app.dataset)
    values = app.fit.model.activations(scene.axis(0, network["pixels"])[:, None])[1]
    heights = signed(squares(network, 1)).mean(axis=1) * 2 / 0.8
    np.testing.assert_allclose(heights, values.T, atol=0.06)


def test_a_chosen_unit_is_on_the_plot_until_the_layers_or_the_panel_change():
    app = App(f"/classify?{SMALL}&{SIZES}=3,2").set("view.unit", "2")
    fold, (W, b) = app.traces()["h₂'s sum is 0"], app.fit.model.layers()[0]
    places = np.array([fold["x"][:-1], fold["y"][:-1]]).T
    assert places @ W[:, 1] + b[1] == pytest.approx(0, abs=1e-3)
    assert "h₂ = tanh(" in app.text
    assert App(app.link).charts == app.charts
    assert "h₂'s sum is 0" not in app.set("panel", "why").traces()
    assert "view.unit" not in app.set(SIZES, "1").query


def test_the_animation_moves_the_units_and_both_losses():
    app = App(f"/classify?{SMALL}&panel=play")
    frames, test = app.frames, app.dataset.test
    assert frames[-1]["network"]["weights"] == drawn(app)["weights"]
    assert frames[0]["network"]["layers"][1] != frames[-1]["network"]["layers"][1]
    own = app.fit.responses[test][app.dataset.y[test, None] == app.fit.labels]
    assert app.traces("animation-curve")["test"]["y"][-1] == pytest.approx(-np.log(own).mean())


def test_a_wide_table_shows_the_plotted_inputs_first():
    network = drawn(App(f"/classify?{SMALL}&data.noise_columns=20"))
    assert network["layers"][0]["title"] == "10 of 22"
    assert network["layers"][0]["names"][:2] == ["x₁", "x₂"]


@pytest.mark.parametrize("sizes", ["", "0", "17", "2.5", "4,4,4,4", "4,,4", "inf", "x"])
def test_a_link_cannot_ask_for_a_larger_network(sizes):
    app = App(f"/classify?{SMALL}&{SIZES}={sizes}")
    assert app.query[SIZES] == "8,6"
    assert "up to 3 whole numbers" in app.text


def test_an_exercise_in_backpropagation_can_be_typed():
    plain = {"solver": "sgd", "alpha": 0, "learning_rate_init": 0.1, "scale_target": "false"}
    shape = {"hidden_layer_sizes": 1, "activation": "relu", "max_iter": 1}
    app = on_table({"x": [1, 2], "y": [4, 6]}, "regress", model="mlp", **plain, **shape)
    app.set("model.weights_init", "2, 0, 1.5, 0.5").set("panel", "play")
    assert "δ of output = 3.5 − 4 = −0.5" in app.text
    assert "g of w(x → h₁) = (1 × (−0.75) + 2 × 0.75) / 2 = 0.375" in app.text
    for given, reason in ("1,2", "needs 4"), ("1,,2,3", "numbers"), ("1,2,3,1e99", "beyond"):
        assert reason in app.set("model.weights_init", given).text
    assert app.set("model.weights_init", "").scores
