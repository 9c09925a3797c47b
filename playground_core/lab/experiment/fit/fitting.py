"""Preprocesses a dataset's training rows, and fits the recipe's model to them."""

from dataclasses import replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from playground_core import preprocessing
from playground_core.explanation.phrases import listed
from playground_core.lab.catalogue.controls import AUTO, Choice, Params, Rows, Slider
from playground_core.lab.catalogue.inputs import category_memory, table_memory
from playground_core.lab.catalogue.models.linear import START_WEIGHTS
from playground_core.lab.experiment.dataset.dataset import Dataset, check_size
from playground_core.lab.experiment.dataset.steps import SCALERS, Bin, CodedPowers, Encode, Fill
from playground_core.lab.experiment.fit.advice import in_our_words, reworded
from playground_core.lab.experiment.fit.balancing import with_weights
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.experiment.fit.starts import starting_centres, starting_labels
from playground_core.lab.experiment.fit.suitability import better_suited, check_suits
from playground_core.lab.experiment.fit.weights import read_weights, unused_note
from playground_core.lab.experiment.recipe.recipe import FIT, Recipe
from playground_core.preprocessing import PolynomialFeatures
from playground_core.resources import budget, progress
from playground_core.validation.checks import Array
from playground_core.validation.coded import CodedTable

MAX_SECONDS = 10
# A tree is freed with its dataset, and so only visitors who share a dataset share its tree.
_last_tree: WeakKeyDictionary[Dataset, tuple[str, Any]] = WeakKeyDictionary()


def fit_model(recipe: Recipe, dataset: Dataset) -> Fit:
    """Fit on the dataset's training rows. A Refusal says why that can't be done."""
    entry = recipe.entry
    check_suits(entry, dataset)
    elapsed = progress.stopwatch()
    with progress.watch(seconds=MAX_SECONDS), in_our_words(recipe, dataset):
        fit, X = prepare(recipe, dataset)
        params, notes = model_params(recipe, fit)
        model = (_recut if entry.tuning.cut_by else _fit)(recipe, fit, X, params)
    seconds = elapsed()
    notes += [reworded(note, recipe, dataset) for note in model.notes_]
    if better := better_suited(entry, dataset):
        notes.append(
            f"This model fits Gaussians to the 0s and 1s of {listed(dataset.categorical, 3)}, "
            f"which can give absurd likelihoods. Set Model to {better.label}, which counts them."
        )
    if _can_skip(recipe) and dataset.has_missing and fit.step(Fill):
        notes.append("Missing values were filled in, as polynomial terms need every value.")
    settings = with_weights(recipe, dataset)
    is_balanced = any(settings[key] == value for key, value in entry.tuning.balancing.items())
    return replace(fit, model=model, seconds=seconds, notes=tuple(notes), is_balanced=is_balanced)


def _fit(recipe: Recipe, fit: Fit, X: Array, params: Params) -> Any:
    entry, dataset = recipe.entry, fit.dataset
    model = entry.estimator(**params)
    needed = entry.inputs.memory(model, len(X), X.shape[1], len(dataset.classes) or 1)
    if isinstance(X, CodedTable):
        needed += category_memory(len(X), sum(map(len, filter(None, X.categories))))
    if dataset.keeps_missing and dataset.has_missing and not fit.step(Fill):
        needed += entry.inputs.missing_memory(len(X), len(dataset.classes))
    budget.reserve(needed, f"{entry.label} needs fewer rows or features, or smaller settings.")
    return model.fit(X, fit.y_train)


def _recut(recipe: Recipe, fit: Fit, X: Array, params: Params) -> Any:
    """Fits the model, or cuts the dataset's last tree again if only the cut has changed."""
    cut_by = recipe.entry.tuning.cut_by
    key = recipe.changed({}, tuple(control.key for control in cut_by)).key(*FIT)
    grown_for, model = _last_tree.get(fit.dataset, ("", None))
    if grown_for != key:
        model = _fit(recipe, fit, X, params)
        _last_tree[fit.dataset] = key, model
    params = _with_inclusive_cut(params, model)
    return model.recut(**{c.name: params[c.name] for c in cut_by if c.name in params})


def _with_inclusive_cut(params: Params, model: Any) -> Params:
    """A cut at a merge's height makes the merge, as in SciPy. `distance_threshold` does not."""
    if model is None or (height := params.get("distance_threshold")) is None:
        return params
    return {**params, "distance_threshold": model.dendrogram_.including(height)}


def prepare(recipe: Recipe, dataset: Dataset) -> tuple[Fit, Array]:
    """A fit with its preprocessing but no model yet, and the training rows that it gives."""
    dataset = dataset.refitted()
    steps, n_rows = _steps(recipe, dataset), len(dataset.train)

    def reserve(width: int) -> None:
        budget.reserve(table_memory(None, n_rows, width, 1), "Use fewer rows or features.")

    reserve(len(dataset.features))
    X = dataset.X[dataset.train]
    for step in steps:
        # A step can make a table far wider, so its room is reserved once its width is known.
        if dataset.is_text:
            reserve((counts := step.fit_sparse(X)).shape[1])
            X = counts.toarray()
        else:
            reserve(len(step.fit(X).get_feature_names_out()))
            X = step.transform(X)
    return Fit(recipe.entry, dataset, tuple(steps), None), X


def _can_skip(recipe: Recipe) -> bool:
    """Whether the rows keep their missing values, and the model can do without them."""
    inputs = recipe.entry.inputs
    return recipe.keeps_missing and (inputs.takes_missing or inputs.can_skip_missing)


def _skips(recipe: Recipe) -> bool:
    """Whether missing values reach the model. They can't be raised to a power."""
    return _can_skip(recipe) and recipe.get("prep.degree", 1) == 1


def uses_scaling(recipe: Recipe) -> bool:
    """Whether scaling applies. Counts must stay counts, and a tree is the same at any scale."""
    combines_features = recipe.get("prep.degree", 1) > 1 or recipe["data.components"] is not None
    return combines_features or (recipe.entry.inputs.kind == "numbers" and not _skips(recipe))


def _steps(recipe: Recipe, dataset: Dataset) -> list[Any]:
    if dataset.is_text:
        counts = recipe["prep.text"] == "counts"
        kind = preprocessing.CountVectorizer if counts else preprocessing.TfidfVectorizer
        return [kind(max_features=recipe["prep.max_features"])]
    if dataset.distances is not None:
        return []
    numeric = dataset.numeric
    is_raw = dataset.projection is None  # PCA comes after any filling and scaling.
    degree, inputs = recipe.get("prep.degree", 1), recipe.entry.inputs.kind
    fills = (dataset.keeps_missing and not _skips(recipe)) or recipe.get("data.gaps") == "fill"
    steps: list[Any] = [Fill(numeric)] if is_raw and fills else []
    if inputs == "categories":
        return [*steps, Bin(numeric, recipe["prep.bins"])]
    if inputs == "mixed" and degree == 1:
        return steps
    check_size(dataset, degree)
    scaler = SCALERS[recipe.scaling](recipe) if is_raw and uses_scaling(recipe) else None
    powers = PolynomialFeatures(degree, include_bias=False)
    if not all(numeric):
        is_unpenalised = recipe.entry.inputs.is_unpenalised(recipe.entry.params(recipe.settings))
        reference = recipe.entry.inputs.reference if is_unpenalised else ""
        steps.append(encode := Encode(numeric, scaler, reference, dataset.pools_rare))
        if reference:
            powers = CodedPowers(degree, encode)
        if degree == 1 and recipe.get("prep.slopes") == "own" and dataset.can_have_own_slopes:
            steps.append(CodedPowers(2, encode, interaction_only=True))
    elif scaler:
        steps.append(scaler)
    if degree > 1:
        steps.append(powers)
        if recipe.get("prep.terms") == "z-score":
            steps.append(preprocessing.StandardScaler())
    return steps


def nested_key(recipe: Recipe) -> str:
    """The key of the model's `nested_parameter`, unless an automatic setting may depend on it."""
    params = recipe.entry.params(recipe.settings)
    sliders = [c for c in recipe.own_controls.values() if isinstance(c, Slider)]
    if any(params.get(slider.name) == AUTO for slider in sliders):
        return ""
    return f"model.{recipe.entry.estimator(**params).nested_parameter}"


def chosen_params(recipe: Recipe, dataset: Dataset) -> Params:
    """The constructor's arguments, apart from those that depend on the preprocessed rows."""
    params = recipe.entry.params(with_weights(recipe, dataset))
    if recipe.entry.inputs.can_skip_missing and _skips(recipe):
        params["skip_missing"] = True
    return params if dataset.distances is None else params | {"metric": dataset.metric}


def model_params(recipe: Recipe, fit: Fit) -> tuple[Params, list[str]]:
    """The constructor's arguments, with those that depend on the data filled in."""
    dataset = fit.dataset
    params, notes = chosen_params(recipe, dataset), []
    for control in recipe.own_controls.values():
        is_auto = params.get(control.name) == AUTO
        if isinstance(control, Slider | Choice) and control.automatic and is_auto:
            params[control.name] = control.choose(Rows(fit.X_train, fit.y_train, params))
        is_bounded = isinstance(control, Slider) and control.at_most_rows
        if is_bounded and (params[control.name] or 0) > len(dataset.train):
            params[control.name] = len(dataset.train)
            notes.append(
                f"{control.label} is {len(dataset.train)} here, as there are no more rows."
            )
    if params.get("priors") == "equal":
        count = len(np.unique(fit.y_train))
        params["priors"] = [1 / count] * count
    if params.get("init") == "placed":
        centres = starting_centres(recipe, dataset, params["n_clusters"])
        params |= {"init": fit.prepare(dataset.inputs(centres)), "n_init": 1}
    elif params.get("init") == "labels":
        params |= {"init": starting_labels(recipe, len(dataset), params["n_clusters"]), "n_init": 1}
    if recipe.uses(START_WEIGHTS.key) and (given := recipe[START_WEIGHTS.key]):
        weights = read_weights(given, fit.weight_names, dataset)
        weights = weights[0] if dataset.task == "regress" else weights
        params |= {"coef_init": weights[..., 1:], "intercept_init": weights[..., 0]}
        notes += unused_note(given, fit.weight_names, dataset, "Your starting weight")
    return _with_inclusive_cut(params, fit.model), notes
