"""Experiments for tests, run as the pages run them."""

import csv
import io

import numpy as np
import pytest

from playground_core.lab.catalogue import ENTRIES
from playground_core.lab.catalogue.controls import Choice, Slider
from playground_core.lab.catalogue.places import Edits
from playground_core.lab.experiment.dataset.features import settle_columns
from playground_core.lab.experiment.dataset.loading import source_table
from playground_core.lab.experiment.dataset.selection import build_dataset
from playground_core.lab.experiment.fit.fitting import fit_model
from playground_core.lab.experiment.fit.scene import Scene, frame, held_values
from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.lab.experiment.tables.upload import Upload

CLASSIFIERS, REGRESSORS, CLUSTERERS = (
    [entry for entry in ENTRIES if entry.task == task]
    for task in ("classify", "regress", "cluster")
)
SUPERVISED = CLASSIFIERS + REGRESSORS
TEXT_READERS = [entry for entry in ENTRIES if entry.inputs.reads_text]
# Links name these ids, so they never change. A new model is not added here.
RELEASED_IDS = {
    "classify": "logistic knn gaussian-nb mixed-nb multinomial-nb bernoulli-nb categorical-nb "
    "lda qda svm tree id3 c45 forest adaboost boosting perceptron mlp",
    "regress": "linear gradient-descent ridge lasso elastic-net knn svm tree forest boosting mlp",
    "cluster": "kmeans dbscan gmm hierarchical",
}
RELEASED = [entry for entry in ENTRIES if entry.id in RELEASED_IDS[entry.task].split()]
HOSTILE = [
    "**bold** [a](b)",
    "say \"hi\", 'you'",
    "a\\",
    "two\nlines",
    "=1+1",
    "'=1+1",
    "+plus",
    "-minus",
    "@at",
    "<=50K",
    "$5 to $9",
    "NA",
    "{0} %s",
    '"""); raise SystemExit #',
]


def for_entries(entries=ENTRIES):
    return pytest.mark.parametrize("entry", entries, ids=lambda entry: f"{entry.task}-{entry.id}")


def read(page, settings):
    recipe, notices = Recipe.read(page, settings)
    assert not notices
    return recipe


def recipe_for(entry, settings=None, upload=None):
    """A small experiment with that model, on data that suits it unless `settings` names other."""
    usual = {"classify": "moons", "regress": "saddle", "cluster": "blobs"}[entry.task]
    data = "upload" if upload else "counts" if entry.inputs.kind == "counts" else usual
    settings = {"data": data, "model": entry.id, **(settings or {})}
    known = read(entry.task, {"data": settings["data"], "model": entry.id}).controls
    small = {"data.n_samples": 40, "model.n_estimators": 4, "model.n_init": 2}
    recipe = read(entry.task, {key: small[key] for key in small if key in known} | settings)
    return recipe.using(upload) if upload else recipe


def offered(entry, settings):
    """The settings that this model has a control for."""
    known = read(entry.task, {"model": entry.id}).controls
    return {key: value for key, value in settings.items() if key in known or key[:4] == "data"}


def settled(recipe):
    table = source_table(recipe)
    recipe, notices = settle_columns(recipe, table)
    assert not notices
    return recipe, build_dataset(recipe, table)


def run(entry, settings=None, upload=None):
    recipe, dataset = settled(recipe_for(entry, settings, upload))
    return recipe, fit_model(recipe, dataset)


def typed(columns):
    """The settings for a table typed by hand. Its last column is the target."""
    cells = [np.asarray(c).tolist() if isinstance(c, np.ndarray) else c for c in columns.values()]
    return {"data": "draw", "data.points": Edits(tuple(columns), tuple(zip(*cells, strict=True)))}


def csv_bytes(columns):
    text = io.StringIO()
    csv.writer(text).writerows([list(columns), *zip(*columns.values(), strict=True)])
    return text.getvalue().encode()


def uploaded(columns, **overrides):
    return Upload.read("table.csv", csv_bytes(columns), overrides)


def shop(count=60, seed=0):
    """A table with numbers, categories, dates and missing values. No feature is negative."""
    rng = np.random.default_rng(seed)
    size, age = rng.uniform(1, 9, (2, count)).round(3)
    town = rng.choice(["Ayr", "Bath", "Cork"], count)
    amount = 3 * size - age + 4 * (town == "Bath") + rng.normal(0, 2, count)
    days = np.datetime64("2020-01-01") + rng.permutation(900)[:count]
    return {
        "size": [None if row % 11 == 3 else value for row, value in enumerate(size)],
        "town": [None if row % 13 == 5 else name for row, name in enumerate(town)],
        "age": age,
        "opened": days.astype(str),
        "amount": amount.round(3),
        "verdict": np.where(amount > np.median(amount), "good", "bad"),
    }


def games(count=600):
    """A skewed target, and a column with a few common categories and many rare ones."""
    rng = np.random.default_rng(0)
    maker = np.where(
        rng.random(count) < 0.7, rng.integers(6, size=count), rng.integers(6, 90, count)
    )
    (rating, price), genre = rng.normal(5, 1, (2, count)).round(2), rng.integers(3, size=count)
    sales = np.exp(0.7 * rating - 0.2 * price + 0.5 * (maker == 1) + rng.normal(0, 0.3, count))
    return {
        "rating": rating,
        "price": price,
        "maker": np.char.add("Studio", maker.astype(str)),
        "genre": np.array(["puzzle", "racing", "sport"])[genre],
        "sales": sales.round(2),
    }


def copied(times=5, count=100):
    """Rows with random labels, each duplicated several times, so there is nothing to learn."""
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, count)).round(4)
    columns = {"a": a, "b": b, "label": rng.choice(["no", "yes"], count)}
    return {name: np.tile(cells, times) for name, cells in columns.items()}


def random_walk(count=300):
    days = np.datetime64("2020-01-01") + np.arange(count)
    steps = np.random.default_rng(0).normal(size=count)
    return {"date": days.astype(str), "price": steps.cumsum().round(3)}


def frauds(count=1500, share=0.03):
    """The rare class comes first in the alphabet."""
    rng = np.random.default_rng(1)
    is_fraud = rng.random(count) < share
    a, b = (rng.normal(size=(2, count)) + 1.6 * is_fraud).round(4)
    return {"a": a, "b": b, "label": np.where(is_fraud, "fraud", "ok")}


def overconfident():
    """Naive Bayes counts one piece of evidence 40 times, so most probabilities round to 0 or 1."""
    rng = np.random.default_rng(0)
    is_ill = rng.random(400) < 0.5
    X = (rng.normal(size=400) + 2 * is_ill + 0.1 * rng.normal(size=(40, 400))).round(3)
    columns = {f"x{at}": cells for at, cells in enumerate(X)}
    settings = {"model": "gaussian-nb", "score": "roc_auc", "data.extra": tuple(columns)}
    return columns | {"state": np.where(is_ill, "ill", "well")}, settings


def on_table(columns, task, settings=None, max_rows=None):
    """An upload with its last column as the target, and its first as the axes."""
    *names, target = columns
    roles = {"data.target": target, "data.x": names[0], "data.y": "".join(names[1:2])}
    given = {"data": "upload", **roles, "data.extra": (), **(settings or {})}
    recipe = read(task, given).using(uploaded(columns))
    return recipe, build_dataset(recipe, recipe.upload.table, max_rows)


def shop_roles(entry, x="size", y="age", extra=("town", "opened")):
    target = {"classify": "verdict", "regress": "amount", "cluster": "verdict"}[entry.task]
    if entry.inputs.kind == "counts":
        x, extra = "size", [name for name in extra if name != "town"]
    return {"data.target": target, "data.x": x, "data.y": y, "data.extra": tuple(extra)}


def scene_of(dataset, chosen=()):
    return Scene(dataset, frame(dataset), held_values(dataset, chosen))


def extremes(control, siblings):
    """Changes that put the control at each end, or at each choice, and make it matter."""
    if isinstance(control, Slider):
        stops, numbers = control.stops(), control.numbers()
        values = dict.fromkeys([stops[0], numbers[0], numbers[-1], stops[-1]])
    else:
        values = control.options if isinstance(control, Choice) else ()
    needed = {}
    if not control.applies(siblings):
        sibling, allowed = control.when
        needed = {control.key.removesuffix(control.name) + sibling: allowed[0]}
    return [needed | {control.key: value} for value in values]
