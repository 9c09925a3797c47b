"""Generated data: each shape, with its controls."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from playground_core import datasets
from playground_core.lab.catalogue.controls import (
    Control,
    Slider,
    count_slider,
    fraction_slider,
    seed,
)
from playground_core.lab.catalogue.data.source import Source

BOTH = ("classify", "cluster")
SIZE = count_slider(
    "data.n_samples",
    "Rows",
    "More rows make the pattern clearer and overfitting harder.",
    300,
    low=10,
    high=5000,
    log=True,
)
SEED = seed("data.random_state", "Data seed", "another sample of the same shape")
LABEL_NOISE = fraction_slider(
    "data.label_noise",
    "Label noise",
    "Gives this share of the rows the wrong class.",
    0.0,
    high=0.5,
    folded=True,
)
IMBALANCE = Slider(
    "data.imbalance",
    "Imbalance",
    "Makes the first class this many times as large as the last.",
    1.0,
    low=1,
    high=20,
    folded=True,
)
NOISE_COLUMNS = count_slider(
    "data.noise_columns",
    "Noise columns",
    "Adds columns of pure noise, which the model must learn to ignore.",
    0,
    low=0,
    high=50,
    folded=True,
)


def _noise(default: float, high: float, key: str = "data.noise") -> Slider:
    help_text = "Scatters the points further from the underlying shape."
    return Slider(key, "Noise", help_text, default, low=0, high=high, step=high / 50)


def _classes(default: int, high: int, key: str = "data.n_classes") -> Slider:
    help_text = "Adds groups of points, each with its own label."
    return count_slider(key, "Classes", help_text, default, low=2, high=high)


def _shape(
    id: str,
    label: str,
    maker: Callable[..., Any],
    radius: float,
    *controls: Control,
    **options: Any,
) -> Source:
    """A labelled shape that lies within `radius` of the origin."""
    source = Source(
        id,
        label,
        ("classify",),
        maker,
        controls=(SIZE, *controls, IMBALANCE, LABEL_NOISE, NOISE_COLUMNS, SEED),
        window=(-1.24 * radius, 1.24 * radius, -radius, radius),
        same_units=True,
    )
    return replace(source, **options)


def _groups(id: str, label: str, maker: Callable[..., Any], noise: Slider) -> Source:
    controls = (SIZE, noise, NOISE_COLUMNS, SEED)
    return _shape(id, label, maker, 6.5, tasks=("cluster",), controls=controls)


def _curve(id: str, label: str, span: tuple[float, float], *extra: Control, **fixed: Any) -> Source:
    return Source(
        id,
        label,
        ("regress",),
        partial(datasets.make_curve, **fixed),
        controls=(replace(SIZE, default=60), _noise(0.5, 2.5), *extra, NOISE_COLUMNS, SEED),
        names=("x", "y"),
        window=(-4.2, 4.2, *span),
    )


def _surface(id: str, label: str, maker: Any, radius: float, *controls: Control) -> Source:
    controls = (replace(SIZE, default=150), _noise(0.5, 2.5), *controls, NOISE_COLUMNS, SEED)
    names = ("x₁", "x₂", "y")
    return _shape(id, label, maker, radius, tasks=("regress",), controls=controls, names=names)


SHAPES = (
    _shape(
        "moons",
        "Moons",
        datasets.make_moons,
        0,
        _noise(0.3, 0.5),
        icon_noise=0.4,
        tasks=BOTH,
        window=(-2.0, 2.9, -1.75, 2.25),
        defaults={"cluster": {"data.noise": 0.06}},
    ),
    _shape(
        "circles",
        "Circles",
        partial(datasets.make_circles, factor=0.5),
        1.55,
        _noise(0.12, 0.5),
        icon_noise=0.4,
        tasks=BOTH,
        defaults={"cluster": {"data.noise": 0.05}},
    ),
    _shape(
        "blobs",
        "Blobs",
        datasets.make_blobs,
        10,
        _noise(1.6, 5, "data.cluster_std"),
        _classes(3, 10, "data.centers"),
        tasks=BOTH,
        defaults={"cluster": {"data.cluster_std": 1.1}},
    ),
    _shape("xor", "XOR", datasets.make_xor, 2.6, _noise(0.44, 1), icon_noise=0.4),
    _shape(
        "spirals",
        "Spirals",
        datasets.make_spirals,
        2.4,
        _noise(0.1, 0.5),
        _classes(2, 5),
        tasks=BOTH,
        icon_noise=0.4,
        defaults={"cluster": {"data.noise": 0.03}},
    ),
    _shape(
        "gaussians",
        "Overlap",
        datasets.make_gaussians,
        4.6,
        _noise(1.0, 2.5),
        _classes(2, 5),
        tasks=BOTH,
    ),
    _shape(
        "unequal-gaussians",
        "Spreads",
        partial(datasets.make_gaussians, spread_ratio=3),
        5.8,
        _noise(1.0, 2.5),
        _classes(2, 5),
        tasks=BOTH,
    ),
    _shape(
        "age-salary",
        "Salary",
        datasets.make_age_salary,
        0,
        _noise(1.0, 5),
        names=("age (years)", "salary", "bought"),
        classes=("no", "yes"),
        window=(15, 68, 5_000, 160_000),
        same_units=False,
    ),
    _groups("stretched", "Stretched", datasets.make_stretched, _noise(0.3, 1)),
    _groups("unequal-blobs", "Unequal", datasets.make_unequal_blobs, _noise(1.0, 2.5)),
    _curve("line", "Line", (-4, 6), shape="line"),
    _curve("sine", "Sine", (-4.5, 4.5), shape="sine"),
    _curve("step", "Step", (-4, 4.5), shape="step"),
    _curve("cubic", "Cubic", (-6, 6), shape="cubic"),
    _curve(
        "outliers",
        "Outliers",
        (-8, 6),
        fraction_slider(
            "data.outliers",
            "Outliers",
            "Moves this share of the rows far off the line.",
            0.1,
            high=0.4,
        ),
        shape="line",
    ),
    _curve("growing-noise", "Fan", (-4, 7), shape="line", growing_noise=True),
    _surface(
        "collinear",
        "Collinear",
        datasets.make_collinear,
        3.6,
        fraction_slider(
            "data.correlation", "Correlation", "At 1 the two features are the same.", 0.98
        ),
    ),
    _surface("saddle", "Saddle", datasets.make_saddle, 2.5),
)
COUNTS = _shape(
    "counts",
    "Two word counts",
    datasets.make_counts,
    0,
    names=("“meeting” count", "“prize” count", "label"),
    classes=("not spam", "spam"),
    window=None,
    same_units=False,
    credit="Generated",
)
