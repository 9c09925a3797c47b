"""Every source of data: the generated shapes, the built-in tables and the user's own."""

from dataclasses import replace
from functools import partial
from typing import Any

from playground_core.datasets import one_feature, tables
from playground_core.datasets.tables import Columns
from playground_core.lab.catalogue.controls import AUTO, Choice
from playground_core.lab.catalogue.data.shapes import COUNTS, LABEL_NOISE, SEED, SHAPES, SIZE
from playground_core.lab.catalogue.data.source import TASKS, Source


def _packaged(id: str, label: str, credit: str, **roles: tuple[str, str, str]) -> Source:
    """A real table, with its target and two axes for each task."""

    def load() -> Columns:
        from playground_core.io.builtin import load_table

        return load_table(id)

    defaults = {task: _roles(*names) for task, names in roles.items()}
    return Source(id, label, TASKS, loader=load, defaults={"": SCALED, **defaults}, credit=credit)


def _roles(target: str, x: str, y: str, *extra: str) -> dict[str, Any]:
    return {"data.target": target, "data.x": x, "data.y": y, "data.extra": extra}


def _one_feature(id: str, label: str, tasks: tuple[str, ...], *names: str, **more: Any) -> Source:
    """A generated table with one feature. `names` are its feature and its target."""
    return Source(
        id,
        f"{label} (one feature)",
        tasks,
        controls=(replace(SIZE, default=40), replace(SEED, default=1)),
        names=names,
        credit="Generated",
        defaults={
            "": UNSPLIT | {"split.repeats": 1} | _roles(names[1], names[0], ""),
            "classify": {"model": "logistic"},
        },
        **more,
    )


SCALED = {"prep.scaling": AUTO}
# Homework is done on every row of a small table.
UNSPLIT = {"split.test_size": 0.0}
WEATHER = UNSPLIT | _roles("play", "outlook", "humidity", "temperature", "windy")
LOAN_FEATURES = ("income (thousands)", "debt (% of income)", "credit history", "home")
QUINLAN = "Quinlan, “Induction of decision trees” (1986)"

SOURCES = {
    source.id: source
    for source in (
        *SHAPES,
        _one_feature(
            "exams",
            "Exams",
            ("classify",),
            "hours of study",
            "result",
            loader=one_feature.exams,
            classes=("fail", "pass"),
        ),
        _one_feature(
            "doses",
            "Doses",
            ("classify", "cluster"),
            "dose (mg)",
            "cured",
            loader=one_feature.doses,
            classes=("no", "yes"),
        ),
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
            defaults={"": WEATHER | {"model": "id3"}},
        ),
        Source(
            "weather-numeric",
            "Weather (with numbers)",
            ("classify",),
            loader=partial(tables.weather, numeric=True),
            credit=f"{QUINLAN}, in Weka's numeric form",
            defaults={"": WEATHER | {"model": "c45"}},
        ),
        Source(
            "loans",
            "Loan approvals",
            ("classify",),
            loader=tables.loans,
            names=(*LOAN_FEATURES, "approved"),
            classes=("no", "yes"),
            controls=(SIZE, replace(LABEL_NOISE, default=0.05), SEED),
            credit="Generated",
            defaults={
                "": SCALED | {"split.repeats": 1} | _roles("approved", *LOAN_FEATURES, "purpose")
            },
        ),
        COUNTS,
        Source(
            "spam",
            "Spam or not (text)",
            ("classify",),
            loader=tables.messages,
            may_hold_text=True,
            defaults={"": {"model": "multinomial-nb"} | _roles("label", "message", "")},
            credit="Synthetic and model-labelled: a language model wrote these messages",
        ),
        Source(
            "draw",
            "Drawn or typed",
            TASKS,
            window=(-0.5, 12.5, -0.5, 10),
            same_units=True,
            own="drawn",
            may_hold_text=True,
            defaults={"": UNSPLIT},
        ),
        Source("upload", "Your file", TASKS, defaults={"": SCALED}, own="file", may_hold_text=True),
    )
}

FIRST_SOURCE = {"classify": "moons", "regress": "line", "cluster": "blobs"}


def sources_for(task: str) -> dict[str, Source]:
    return {id: source for id, source in SOURCES.items() if task in source.tasks}
