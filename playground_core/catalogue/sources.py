"""Where data comes from: each source is declared once, with its controls."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from playground_core import datasets
from playground_core.catalogue.controls import Choice, Control, Slider, seed
from playground_core.datasets import tables
from playground_core.datasets.tables import Columns

Window = tuple[float, float, float, float]
TASKS = ("classify", "regress", "cluster")


@dataclass(frozen=True)
class Source:
    id: str
    label: str
    tasks: tuple[str, ...]
    # A public maker of (X, y), or a function that gives named columns, or neither for own data.
    maker: Callable[..., Any] | None = None
    loader: Callable[..., Columns] | None = None
    controls: tuple[Control, ...] = ()
    # The names of a maker's features and target, and of its classes.
    names: tuple[str, ...] = ("x₁", "x₂", "class")
    classes: tuple[str, ...] = tuple("ABCDEFGHIJKLMNOPQRST")
    # Axes that hold still while the data's own sliders move.
    window: Window | None = None
    same_units: bool = False
    # Defaults that differ for this source, for every task ("") or for one.
    defaults: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    credit: str = ""

    def columns(self, params: Mapping[str, Any]) -> Columns:
        if self.maker is None:
            return self.loader(**params) if self.loader else {}
        params = dict(params)
        n_noise = params.pop("noise_columns")
        X, y = self.maker(**params)
        rng = np.random.default_rng([params["random_state"], 1])
        noise = X[:, 0].std() * rng.standard_normal((n_noise, len(X)))
        return {
            **dict(zip(self.names, X.T, strict=False)),
            **{f"noise {index}": column for index, column in enumerate(noise, 1)},
            self.names[-1]: y if y.dtype.kind == "f" else np.array(self.classes)[y],
        }


SIZE = Slider(
    "data.n_samples",
    "Rows",
    "More rows make the pattern clearer and overfitting harder.",
    300,
    low=10,
    high=5000,
    log=True,
    integer=True,
)
SEED = seed("data.random_state", "Data seed", "another sample of the same shape")
LABEL_NOISE = Slider(
    "data.label_noise",
    "Label noise",
    "Gives this share of the rows the wrong class.",
    0.0,
    low=0,
    high=0.5,
    step=0.01,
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
NOISE_COLUMNS = Slider(
    "data.noise_columns",
    "Noise columns",
    "Adds columns of pure noise, which the model must learn to ignore.",
    0,
    low=0,
    high=50,
    integer=True,
    folded=True,
)


def _noise(default: float, high: float, key: str = "data.noise") -> Slider:
    help_text = "Scatters the points further from the underlying shape."
    return Slider(key, "Noise", help_text, default, low=0, high=high, step=high / 50)


def _classes(default: int, high: int, key: str = "data.n_classes") -> Slider:
    help_text = "Adds groups of points, each with its own label."
    return Slider(key, "Classes", help_text, default, low=2, high=high, integer=True)


def _shape(
    id: str, label: str, maker: Callable[..., Any], reach: float, *controls: Control, **options: Any
) -> Source:
    """A labelled shape that lies within `reach` of the origin."""
    source = Source(
        id,
        label,
        ("classify",),
        maker,
        controls=(SIZE, *controls, IMBALANCE, LABEL_NOISE, NOISE_COLUMNS, SEED),
        window=(-1.24 * reach, 1.24 * reach, -reach, reach),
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


def _surface(id: str, label: str, maker: Any, reach: float, *controls: Control) -> Source:
    controls = (replace(SIZE, default=150), _noise(0.5, 2.5), *controls, NOISE_COLUMNS, SEED)
    names = ("x₁", "x₂", "y")
    return _shape(id, label, maker, reach, tasks=("regress",), controls=controls, names=names)


def _packaged(id: str, label: str, credit: str, **roles: tuple[str, str, str]) -> Source:
    """A real table, with its target and two axes for each task."""

    def load() -> Columns:
        from playground_core.io.builtin import load_table

        return load_table(id)

    defaults = {task: _roles(*names) for task, names in roles.items()}
    return Source(id, label, TASKS, loader=load, defaults={"": SCALED, **defaults}, credit=credit)


def _roles(target: str, x: str, y: str, *extra: str) -> dict[str, Any]:
    return {"data.target": target, "data.x": x, "data.y": y, "data.extra": extra}


SCALED = {"prep.scaling": "z-score"}
# Homework is done on every row of a small table.
UNSPLIT = {"split.test_size": 0.0}
BOTH = ("classify", "cluster")
QUINLAN = "Quinlan, “Induction of decision trees” (1986)"

SOURCES = {
    source.id: source
    for source in (
        _shape(
            "moons",
            "Moons",
            datasets.make_moons,
            0,
            _noise(0.25, 0.5),
            tasks=BOTH,
            window=(-1.8, 2.8, -1.6, 2.1),
            defaults={"cluster": {"data.noise": 0.06}},
        ),
        _shape(
            "circles",
            "Circles",
            partial(datasets.make_circles, factor=0.5),
            1.55,
            _noise(0.12, 0.5),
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
        _shape("xor", "XOR", datasets.make_xor, 2.6, _noise(0.44, 1)),
        _shape(
            "spirals",
            "Spirals",
            datasets.make_spirals,
            2.4,
            _noise(0.1, 0.5),
            _classes(2, 5),
            tasks=BOTH,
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
            Slider(
                "data.outliers",
                "Outliers",
                "Moves this share of the rows far off the line.",
                0.1,
                low=0,
                high=0.4,
                step=0.01,
            ),
            shape="line",
        ),
        _curve("growing-noise", "Fan", (-4, 7), shape="line", growing_noise=True),
        _surface(
            "collinear",
            "Collinear",
            datasets.make_collinear,
            3.6,
            Slider(
                "data.correlation",
                "Correlation",
                "At 1 the two features are the same.",
                0.98,
                low=0,
                high=1,
                step=0.01,
            ),
        ),
        _surface("saddle", "Saddle", datasets.make_saddle, 2.5),
        Source(
            "anscombe",
            "Anscombe's quartet",
            ("regress",),
            loader=tables.anscombe,
            controls=(
                Choice(
                    "data.quartet",
                    "Set",
                    "All four sets have the same line of best fit.",
                    1,
                    options={1: "I", 2: "II", 3: "III", 4: "IV"},
                ),
            ),
            window=(0, 22, 0, 15),
            defaults={"": UNSPLIT | _roles("y", "x", "")},
            credit="Anscombe, “Graphs in statistical analysis” (1973)",
        ),
        _packaged(
            "iris",
            "Iris flowers",
            "Anderson and Fisher (1936); UCI's copy, with two typos",
            classify=("species", "petal_length", "petal_width"),
            regress=("petal_width", "petal_length", ""),
            cluster=("species", "petal_length", "petal_width"),
        ),
        _packaged(
            "penguins",
            "Penguins",
            "Gorman and Palmer Station LTER; packaged by Horst, Hill and Gorman (CC0)",
            classify=("species", "bill_length_mm", "flipper_length_mm"),
            regress=("body_mass_g", "flipper_length_mm", ""),
            cluster=("species", "bill_length_mm", "flipper_length_mm"),
        ),
        _packaged(
            "tips",
            "Restaurant tips",
            "Bryant and Smith, “Practical Data Analysis” (1995)",
            classify=("time", "total_bill", "tip"),
            regress=("tip", "total_bill", ""),
            cluster=("", "total_bill", "tip"),
        ),
        _packaged(
            "gapminder",
            "Countries in 2007",
            "Gapminder.org (CC BY), as Plotly ships it",
            classify=("continent", "gdpPercap", "lifeExp"),
            regress=("lifeExp", "gdpPercap", ""),
            cluster=("continent", "gdpPercap", "lifeExp"),
        ),
        Source(
            "weather",
            "Weather (categories)",
            ("classify",),
            loader=tables.weather,
            credit=QUINLAN,
            defaults={
                "": UNSPLIT
                | _roles("play", "outlook", "humidity", "temperature", "windy")
                | {"model": "id3"}
            },
        ),
        Source(
            "weather-numeric",
            "Weather (with numbers)",
            ("classify",),
            loader=partial(tables.weather, numeric=True),
            credit=f"{QUINLAN}, in Weka's numeric form",
            defaults={
                "": UNSPLIT
                | _roles("play", "outlook", "humidity", "temperature", "windy")
                | {"model": "c45"}
            },
        ),
        Source(
            "loans",
            "Loan approvals",
            ("classify",),
            loader=tables.loans,
            controls=(SIZE, replace(LABEL_NOISE, default=0.05), SEED),
            credit="Generated",
            defaults={
                "": SCALED
                | _roles(
                    "approved",
                    "income (thousands)",
                    "debt (% of income)",
                    "credit history",
                    "home",
                    "purpose",
                )
            },
        ),
        _shape(
            "counts",
            "Two word counts",
            datasets.make_counts,
            0,
            names=("“meeting” count", "“prize” count", "label"),
            classes=("not spam", "spam"),
            window=None,
            same_units=False,
            credit="Generated",
        ),
        Source(
            "spam",
            "Spam or not (text)",
            ("classify",),
            loader=tables.messages,
            defaults={"": {"model": "multinomial-nb"} | _roles("label", "message", "")},
            credit="Synthetic and model-labelled: a language model wrote these messages",
        ),
        Source(
            "draw",
            "Drawn or typed",
            TASKS,
            window=(-0.5, 12.5, -0.5, 10),
            same_units=True,
            defaults={"": UNSPLIT},
        ),
        Source("upload", "Your file", TASKS, defaults={"": SCALED}),
    )
}

FIRST_SOURCE = {"classify": "moons", "regress": "sine", "cluster": "blobs"}


def sources_for(task: str) -> dict[str, Source]:
    return {id: source for id, source in SOURCES.items() if task in source.tasks}
