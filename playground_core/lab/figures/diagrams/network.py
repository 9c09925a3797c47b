"""A network for the browser to draw: each unit's own surface, and the weights between them."""

import numpy as np
from PIL import Image

from playground_core import neural
from playground_core.explanation.phrases import shorten
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.experiment.fit.scene import Scene
from playground_core.lab.figures.basics import Spec
from playground_core.lab.figures.main_plot import regions, units
from playground_core.lab.figures.main_plot.points import value_range
from playground_core.lab.figures.palette import NEGATIVE, POSITIVE, rgb, style
from playground_core.numerics.probabilities import sigmoid, softmax
from playground_core.validation.checks import Floats, Ints

MAX_INPUTS = 10
_OPACITY = 0.85
_SHADES = 11


def weight_scale(fit: Fit) -> float:
    """The size of weight that gets the thickest line. An animation uses its last frame's."""
    return float(np.quantile(np.abs(np.concatenate([W.ravel() for W in fit.model.coefs_])), 0.99))


def shown_inputs(fit: Fit, scene: Scene) -> Ints:
    """The inputs to draw: those that vary over the plot, then those with the largest weights."""
    if fit.model.n_features_in_ <= MAX_INPUTS:
        return np.arange(fit.model.n_features_in_)
    is_flat = np.ptp(units.over_plane(fit, scene, 12)[2][0], axis=(0, 1)) == 0
    return np.sort(np.lexsort((-np.abs(fit.model.coefs_[0]).sum(axis=1), is_flat))[:MAX_INPUTS])


def network_drawing(fit: Fit, scene: Scene, inputs: Ints, scale: float, pixels: int) -> Spec:
    """Each layer has one picture, of its units' squares stacked from the top down."""
    layers = units.over_plane(fit, scene, pixels)[2]
    shares = units.as_shares(fit, scene, layers)
    shares[0] = shares[0][:, :, inputs]
    pictures = [units.signed_picture(_squares(layer, scene, low=-1), _OPACITY) for layer in shares]
    hidden = neural.unit_names(fit.model)
    outputs, picture = _outputs(fit, scene, layers[-1])
    total = fit.model.n_features_in_
    titles = [
        "Inputs" if len(inputs) == total else f"{len(inputs)} of {total}",
        *(f"{names[0]}–{names[-1]}" if len(names) > 1 else names[0] for names in hidden),
        "Output",
    ]
    names = [[shorten(fit.names.features[at], 40) for at in inputs], *hidden, outputs]
    weights = [fit.model.coefs_[0][inputs], *fit.model.coefs_[1:]]
    return {
        "layers": [
            {"title": title, "names": own, "picture": regions.png(image)}
            for title, own, image in zip(titles, names, [*pictures, picture], strict=True)
        ],
        "pixels": pixels,
        # In hundredths of `scale`, by the unit below and then the unit above.
        "weights": [
            np.rint(100 * (W / (scale or 1)).clip(-1.3, 1.3)).astype(int).tolist() for W in weights
        ],
        "colours": [NEGATIVE, POSITIVE],
    }


def _squares(shares: Floats, scene: Scene, low: float) -> Floats:
    """Values from `low` to 1, stacked. With one feature each is a curve, filled from 0."""
    if scene.is_curve:
        heights = np.linspace(low, 1, shares.shape[1])[:, None, None]
        pixel = (1 - low) / (len(heights) - 1)
        # The pixel that the curve passes through is filled in part, which smooths its edge.
        filled = (np.sign(heights) * shares[0] - np.abs(heights)) / pixel + 0.5
        shares = filled.clip(0, 1) * np.sign(heights) * 0.8
    return np.concatenate(np.moveaxis(shares, 2, 0)[::-1])


def _outputs(fit: Fit, scene: Scene, sums: Floats) -> tuple[list[str], Image.Image]:
    """The output units' names, and their picture in the main plot's colours."""
    if fit.dataset.task == "regress":
        values = sums * fit.model.target_scale_ + fit.model.target_mean_
        name = [shorten(fit.names.target, 40)]
        if not scene.is_curve:
            return name, regions.value_picture(values[:, :, 0], *value_range(fit.dataset), 0.8)
        bottom, top = scene.window[2:]
        return name, _tinted((values - bottom) / (top - bottom), scene, [0])
    colours = fit.colours.tolist()
    names = [f"P({shorten(str(label), 36)})" for label in fit.labels]
    if len(colours) > 2:
        return names, _tinted(softmax(sums), scene, colours)
    return names[1:], _tinted(sigmoid(sums), scene, colours[1:])


def _tinted(shares: Floats, scene: Scene, colours: list[int]) -> Image.Image:
    shades = np.rint(_squares(shares, scene, low=0).clip(0, 1) * _SHADES)
    firsts = (_SHADES + 1) * np.repeat(np.arange(len(colours))[::-1], shades.shape[1])
    table = [
        (*rgb(style(code).colour), 255 * _OPACITY * shade / _SHADES)
        for code in colours
        for shade in range(_SHADES + 1)
    ]
    return regions.indexed(shades + firsts[:, None], np.array(table))
