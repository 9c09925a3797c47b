"""An experiment as a short Python script that prints the scores on screen.

The user's names and labels never enter the code: columns are taken by position from a CSV.
"""

import inspect
import math
from typing import Any

import numpy as np

from playground_core.catalogue.entry import Params
from playground_core.experiment.downloads import FORMULA_STARTS
from playground_core.experiment.fit import Fit, model_params
from playground_core.experiment.recipe import Recipe
from playground_core.experiment.steps import Bin, Encode, Fill
from playground_core.preprocessing import PolynomialFeatures

DATA_FILE = "playground-data.csv"
OURS, SKLEARN = "playground_core", "sklearn"


class _Script:
    def __init__(self, library: str) -> None:
        self.library = library
        self.imports: dict[str, set[str]] = {}
        self.modules: set[str] = set()
        self.lines: list[str] = []

    def add(self, *lines: str) -> None:
        self.lines += lines

    def call(self, path: str, *arguments: str, **params: Any) -> str:
        module, _, name = f"{self.library}.{path}".rpartition(".")
        self.imports.setdefault(module, set()).add(name)
        listed = [*arguments, *(f"{key}={_literal(value)}" for key, value in params.items())]
        if len(one_line := f"{name}({', '.join(listed)})") <= 76:
            return one_line
        return f"{name}(\n" + "".join(f"    {argument},\n" for argument in listed) + ")"

    def text(self, title: str) -> str:
        imports = [
            f"from {m} import {', '.join(sorted(n))}" for m, n in sorted(self.imports.items())
        ]
        return "\n".join(
            [f'"""{title}"""', "", *sorted(self.modules), *imports, "", *self.lines, ""]
        )


def _literal(value: Any) -> str:
    if isinstance(value, np.ndarray):
        value = value.tolist()
    return 'float("inf")' if value == math.inf else repr(value).replace("'", '"')


def needs_data_file(recipe: Recipe, fit: Fit, library: str) -> bool:
    """Our own makers can recreate generated data that nobody has edited or sampled."""
    remade = recipe.source.maker is not None and len(fit.dataset) == recipe["data.n_samples"]
    plain = remade and not recipe["data.points"] and not recipe["data.noise_columns"]
    return library != OURS or not plain or fit.step(Bin) is not None


def write_script(recipe: Recipe, fit: Fit, library: str = OURS) -> str | None:
    """None if the library has no model that does the same."""
    script = _Script(library)
    model, caveat = _model(script, recipe, fit)
    if model is None:
        return None
    if needs_data_file(recipe, fit, library):
        _read_data(script, fit)
    else:
        _make_data(script, recipe)
    script.add("")
    _prepare(script, recipe, fit)
    if caveat:
        script.add(f"# The scores can differ a little: {caveat}.")
    _fit_and_score(script, recipe, fit, model)
    return script.text(f"{fit.entry.label}, as set up in the Classical ML Playground.")


def _model(script: _Script, recipe: Recipe, fit: Fit) -> tuple[str | None, str]:
    params, _ = model_params(recipe, fit)
    if script.library == OURS:
        return script.call(
            fit.entry.estimator.__name__, **_changed(fit.entry.estimator, params)
        ), ""
    peer = fit.entry.peer(params)
    takes_text = fit.entry.inputs == "mixed" and not fit.dataset.is_numeric and not fit.step(Encode)
    if peer is None or takes_text or _has_unseen_category(fit):
        return None, ""
    model = script.call(peer.path, **peer.params)
    return script.call(peer.wrapper, model) if peer.wrapper else model, peer.caveat


def _has_unseen_category(fit: Fit) -> bool:
    if not fit.step(Bin):
        return False
    rows = fit.prepare(fit.dataset.X)
    return any(set(column) - set(column[fit.dataset.train]) for column in rows.T)


def _changed(function: Any, params: Params) -> Params:
    defaults = inspect.signature(function).parameters
    return {k: v for k, v in params.items() if _literal(v) != _literal(defaults[k].default)}


def _make_data(script: _Script, recipe: Recipe) -> None:
    maker: Any = recipe.source.maker
    params = {c.name: recipe[c.key] for c in recipe.source.controls if c.name != "noise_columns"}
    function = getattr(maker, "func", maker)
    params = _changed(function, params | getattr(maker, "keywords", {}))
    script.add(f"X, y = {script.call('datasets.' + function.__name__, **params)}")
    if not recipe.get("split.test_size"):
        script.add("train = slice(None)")
        return
    script.modules.add("import numpy as np")
    stratify = ["stratify=y"] if recipe.task == "classify" else []
    share, seed = recipe["split.test_size"], recipe["split.random_state"]
    split = script.call(
        "model_selection.train_test_split",
        "range(len(y))",
        *stratify,
        test_size=share,
        random_state=seed,
    )
    script.add(f"parts = {split}", "train, test = map(np.sort, parts)")


def _read_data(script: _Script, fit: Fit) -> None:
    dataset, width = fit.dataset, len(fit.dataset.features)
    columns = [*dataset.features, *filter(None, [dataset.target])]
    words = [
        at for at, c in enumerate(columns) if c.categories and isinstance(c.categories[0], str)
    ]
    script.modules.add("import pandas as pd")
    script.add(
        f"# Download {DATA_FILE} too. Its columns: the features, any target, and the set.",
        "table = pd.read_csv(",
        f'    "{DATA_FILE}", header=0, names=range({len(columns) + 1}), float_precision="round_trip",',
        f'    dtype=dict.fromkeys({words}, str), keep_default_na=False, na_values=[""],',
        ")",
    )
    if any(
        name.startswith(FORMULA_STARTS) for at in words for name in columns[at].categories or ()
    ):
        script.add(
            "# An apostrophe keeps spreadsheets from running a cell as a formula.",
            r"""table = table.replace(r"^'(?=[=+@\t\r-])", "", regex=True)""",
        )
    script.add(
        "X = table[0].to_numpy()" if dataset.is_text else f"X = table.iloc[:, :{width}].copy()"
    )
    if dataset.target is not None:
        script.add(f"y = table[{width}].to_numpy()")
    script.add(f'train = (table[{len(columns)}] == "train").to_numpy()')
    if len(dataset.test):
        script.add("test = ~train")


def _prepare(script: _Script, recipe: Recipe, fit: Fit) -> None:
    if not fit.steps:
        return
    script.add("# Preprocessing learns from the training rows only.")
    numbers = [at for at, column in enumerate(fit.dataset.features) if column.is_number]
    for step in fit.steps:
        if isinstance(step, Fill):
            script.add(
                "for column in X:",
                "    known = X.loc[train, column]",
                f"    filler = known.median() if column in {numbers} else known.mode()[0]",
                "    X[column] = X[column].fillna(filler)",
            )
        elif isinstance(step, Encode):
            if step.scaler_ is not None:
                script.add(f"numbers = X[{numbers}].to_numpy(float)")
                _transform(script, step.scaler_, "numbers")
                script.add(f"X[{numbers}] = numbers")
            script.add("X = pd.get_dummies(X)[pd.get_dummies(X[train]).columns].to_numpy(float)")
        elif isinstance(step, Bin):
            for at, edges in step.edges_.items():
                script.add(
                    f"X[{at}] = pd.Series({edges.tolist()}, dtype=float).searchsorted(X[{at}])"
                )
            script.add("X = X.apply(lambda column: pd.factorize(column, sort=True)[0])")
        else:
            _transform(script, step, "X")
    script.add("")


def _transform(script: _Script, step: Any, name: str) -> None:
    kind, params = type(step), _changed(type(step), step.get_params())
    is_text = kind.__name__.endswith("Vectorizer")
    if script.library == SKLEARN and params.get("ddof"):
        script.add(
            f"{name} = ({name} - {name}[train].mean(axis=0)) / {name}[train].std(axis=0, ddof=1)"
        )
        return
    module = "feature_extraction.text" if is_text and script.library == SKLEARN else "preprocessing"
    if kind is PolynomialFeatures:
        params["degree"] = step.degree
    made = script.call(f"{module}.{kind.__name__}", **params)
    script.add(f"{name} = {made}.fit({name}[train]).transform({name})")


def _fit_and_score(script: _Script, recipe: Recipe, fit: Fit, model: str) -> None:
    dataset = fit.dataset
    script.add(f"model = {model}")
    if dataset.task == "cluster":
        script.add("labels = model.fit_predict(X)", "grouped = labels >= 0  # −1 is noise")
        script.add('print("clusters:", len(set(labels[grouped])))')
        script.add("if 1 < len(set(labels[grouped])) < grouped.sum():")
        silhouette = script.call("metrics.silhouette_score", "X[grouped]", "labels[grouped]")
        script.add(f'    print("silhouette:", {silhouette})')
        if dataset.target is not None:
            agreement = script.call("metrics.adjusted_rand_score", "y", "labels")
            script.add(f'print("adjusted_rand:", {agreement})')
        return
    script.add("model.fit(X[train], y[train])", "")
    if recipe.threshold is not None and len(fit.labels) == 2:
        score = (
            "predict_proba(X)[:, 1]" if fit.entry.gives_probabilities else "decision_function(X)"
        )
        script.add(f"predicted = model.classes_[(model.{score} > {recipe.threshold}).astype(int)]")
    else:
        script.add("predicted = model.predict(X)")
    metric = "metrics.accuracy_score" if dataset.task == "classify" else "metrics.r2_score"
    for part in ("train", "test")[: 1 + bool(len(dataset.test))]:
        script.add(f'print("{part}:", {script.call(metric, f"y[{part}]", f"predicted[{part}]")})')
