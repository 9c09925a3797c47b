"""An experiment as a short Python script that prints the scores on screen.

The user's names and labels never enter the code: columns are taken by position from a CSV.
"""

import re
from functools import partial
from typing import Any

import numpy as np

from playground_core.decomposition import PCA
from playground_core.lab.catalogue.controls import Params
from playground_core.lab.catalogue.export import SklearnEquivalent
from playground_core.lab.experiment.columns.identifiers import MAX_CATEGORIES
from playground_core.lab.experiment.dataset.steps import OTHER, Bin, CodedPowers, Encode, Fill
from playground_core.lab.experiment.evaluate.scores import Scoring
from playground_core.lab.experiment.export.caveats import caveats
from playground_core.lab.experiment.export.downloads import FORMULA
from playground_core.lab.experiment.export.running_source import source_of
from playground_core.lab.experiment.export.script_scores import write_scores
from playground_core.lab.experiment.export.source_code import Script, literal, without_defaults
from playground_core.lab.experiment.fit.fit import Fit
from playground_core.lab.experiment.fit.fitting import model_params
from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.preprocessing import CountVectorizer, PolynomialFeatures
from playground_core.preprocessing.words import split_words
from playground_core.validation.checks import Array

DATA_FILE = "playground-data.csv"
OURS, SKLEARN = "playground_core", "sklearn"
_RELEASE = 'tuple(map(int, sklearn.__version__.split(".")[:2]))'
_SKLEARN_WORD = re.compile(r"\w\w+")
_TEST_ROWS = {
    "random": "Drawn at random",
    "last": "The last rows",
    "group": "Whole groups",
    "marked": "The marked rows",
}


def write_script(recipe: Recipe, fit: Fit, library: str = OURS) -> str | None:
    """The script's text, or None if that library has no equivalent model."""
    if library != OURS and sklearn_obstacle(recipe, fit):
        return None
    title = f"{fit.entry.label}, as set up in the Classical ML Playground."
    return build_script(recipe, fit, library).text(title)


def build_script(recipe: Recipe, fit: Fit, library: str, source: str | None = None) -> Script:
    """The code, in sections. `source` is an expression to read the CSV from, if not its file."""
    code, (params, _) = Script(library), model_params(recipe, fit)
    if not fit.dataset.has_missing:
        params.pop("skip_missing", None)
    code.start("Load the data")
    if equivalent := None if library == OURS else _equivalent(fit, params):
        _require(code, equivalent.since)
    if needs_data_file(recipe, fit, library):
        _read_data(code, fit.as_given, source)
    else:
        _make_data(code, recipe)
    code.start("Prepare the features")
    _prepare(code, fit.as_given)
    code.start("Fit the model")
    reasons = caveats(recipe, fit, equivalent is not None)
    code.add("", *(f"# The scores can differ: {reason}." for reason in reasons))
    if equivalent:
        model = _equivalent_call(code, equivalent)
    else:
        estimator = fit.entry.estimator
        model = code.call(estimator.__name__, **without_defaults(estimator, params))
    code.add(f"model = {model}")
    for name, value in equivalent.attributes.items() if equivalent else ():
        code.add(f"model.{name} = {literal(value)}  # Not every release takes it as a parameter.")
    if fit.dataset.task == "cluster":
        _cluster(code, fit)
    else:
        log = fit.dataset.logarithm
        target = f"np.{'log1p' if log.shift else 'log'}(y[train])" if log else "y[train]"
        code.add(f"model.fit(X[train], {target})")
        code.start("Score it")
        write_scores(code, Scoring.of(recipe, fit.dataset), fit)
    return code


def needs_data_file(recipe: Recipe, fit: Fit, library: str) -> bool:
    """Whether the script reads a CSV. Our library can regenerate unedited, unsampled data."""
    remade = recipe.source.maker is not None and len(fit.dataset) == recipe["data.n_samples"]
    plain = remade and not recipe["data.points"] and not recipe["data.noise_columns"]
    return library != OURS or not plain or fit.step(Bin) is not None


def _require(code: Script, release: tuple[int, int]) -> None:
    needs = "This script needs scikit-learn {}.{} or later".format(*release)
    code.add(
        f"if {_RELEASE} < {release}:",
        f'    raise SystemExit("{needs}: pip install -U scikit-learn")',
        "",
    )


def _equivalent(fit: Fit, params: Params) -> SklearnEquivalent | None:
    return fit.entry.export.equivalent(params | fit.entry.export.learnt(fit.model))


def _equivalent_call(code: Script, equivalent: SklearnEquivalent) -> str:
    arguments = [_equivalent_call(code, equivalent.inner)] if equivalent.inner else []
    arguments += map(literal, equivalent.arguments)
    for path in equivalent.imports:
        code.imported(path)
    if change := equivalent.replaced:
        new, old = literal(change.new), literal(change.old)
        code.add(
            f"is_newer = {_RELEASE} >= {change.release}",
            f"{change.name} = {new} if is_newer else {old}",
        )
        arguments.append(f"**{change.name}")
    model = code.call(equivalent.path, *arguments, **equivalent.params)
    parts = [f"{name}={code.call(path)}" for name, path in equivalent.wrapper_parts.items()]
    return code.call(equivalent.wrapper, model, *parts) if equivalent.wrapper else model


def sklearn_obstacle(recipe: Recipe, fit: Fit) -> str:
    """Why scikit-learn can't repeat this fit, if it can't."""
    if not _equivalent(fit, model_params(recipe, fit)[0]):
        return "scikit-learn has no equivalent of this model with these settings."
    if fit.dataset.has_missing and not fit.step(Fill):
        return "scikit-learn's naive Bayes can't skip missing values. Set Missing values to Fill."
    if fit.step(Bin):
        binned = fit.prepare(fit.dataset.X)
        columns = (binned[:, at] for at in range(binned.shape[1]))
        if any(set(column) != set(column[fit.dataset.train]) for column in columns):
            return "scikit-learn's naive Bayes can't take a category that only test rows have."
    elif fit.entry.inputs.kind == "mixed" and not fit.dataset.is_numeric and not fit.step(Encode):
        return "scikit-learn's trees can't split on categories. Use only columns of numbers."
    return fit.entry.export.why_no_equivalent(fit.model, fit.y_train)


def _make_data(code: Script, recipe: Recipe) -> None:
    assert recipe.source.maker is not None
    maker = partial(recipe.source.maker)
    params = {c.name: recipe[c.key] for c in recipe.source.controls if c.name != "noise_columns"}
    function = maker.func
    params = without_defaults(function, params | maker.keywords)
    code.add(f"X, y = {code.call('datasets.' + function.__name__, **params)}")
    if recipe.task == "cluster":
        return
    if not recipe["split.test_size"]:
        code.add("train = np.arange(len(y))")
        return
    stratify = ["stratify=y"] if recipe.task == "classify" else []
    sizes = {name: recipe[f"split.{name}"] for name in ("test_size", "random_state")}
    split = code.call("model_selection.train_test_split", "range(len(y))", *stratify, **sizes)
    code.add(f"parts = {split}", "train, test = map(np.sort, parts)  # Row numbers, in order.")


def _read_data(code: Script, fit: Fit, source: str | None) -> None:
    dataset, width = fit.dataset, len(fit.dataset.features)
    columns = [*dataset.features, *filter(None, [dataset.target])]
    texts = [name for column in columns for name in column.categories or () if type(name) is str]
    numbers = [
        at for at, c in enumerate(columns) if not c.categories or type(c.categories[0]) is int
    ]
    reminder = "" if source else f"Download {DATA_FILE} too. "
    code.add(
        f"# {reminder}The columns: the features, any target, and the set.",
        "table = pd.read_csv(",
        f"    {source or literal(DATA_FILE)}, header=0, names=range({len(columns) + 1}),",
        '    dtype=str, keep_default_na=False, na_values=[""],',
        ")",
    )
    if numbers:
        code.add(f"table = table.astype(dict.fromkeys({_positions(numbers)}, float))")
    if any(map(FORMULA.match, texts)):
        code.add(
            "# An apostrophe was added to keep spreadsheets from running a text as a formula.",
            f'table = table.replace(r"^\'(?={FORMULA.pattern})", "", regex=True)',
        )
    code.add("X = table[0]" if dataset.is_text else f"X = table.iloc[:, :{width}].copy()")
    if dataset.target is not None:
        code.add(f"y = table[{width}].to_numpy()")
    if dataset.task != "cluster":
        code.add(f'train = (table[{len(columns)}] == "train").to_numpy()')
    if len(dataset.test):
        code.add(f"test = ~train  # {_TEST_ROWS[dataset.split.by]}.")


def _positions(columns: list[int]) -> str:
    is_a_run = len(columns) > 3 and columns == list(range(len(columns)))
    return f"range({len(columns)})" if is_a_run else str(columns)


def _prepare(code: Script, fit: Fit) -> None:
    dataset = fit.dataset
    has_missing = np.isnan(dataset.values).any()
    steps = [step for step in fit.steps if has_missing or not isinstance(step, Fill)]
    skips = bool(has_missing) and not fit.step(Fill)
    seen = "" if dataset.task == "cluster" else "[train]"
    if steps:
        code.add("\n# Preprocessing learns from the training rows only." if seen else "")
    numbers = [at for at, column in enumerate(dataset.features) if column.is_number]
    for step in steps:
        if isinstance(step, Fill):
            by_kind = f" if column in {numbers} else known.mode()[0]"
            filler = "known.median()" + ("" if dataset.is_numeric else by_kind)
            code.add(
                "for column in X:",
                f"    known = X[column]{seen}",
                f"    filler = {filler}",
                "    X[column] = X[column].fillna(filler)",
            )
        elif isinstance(step, Encode):
            _encode(code, step, numbers, seen, skips)
        elif isinstance(step, PCA):
            _project(code, step, seen, as_frame=fit.step(Bin) is not None)
        elif isinstance(step, CodedPowers):
            only = step.interaction_only
            every = PolynomialFeatures(step.degree, interaction_only=only, include_bias=False)
            _transform(code, every, "X", seen)
            code.add(f"X = X[:, {step.kept_.tolist()}]  # Drop products of one feature's dummies.")
        elif isinstance(step, CountVectorizer):
            _count_words(code, step, dataset.X, seen)
        elif isinstance(step, Bin):
            for at, edges in step.edges_.items():
                bins = f"np.searchsorted(edges, X[{at}])"
                bins = f"X[{at}].mask(X[{at}].notna(), {bins})" if skips else bins
                code.add(f"edges = {edges.tolist()}", f"X[{at}] = {bins}")
            if code.library == SKLEARN:
                code.add("X = X.apply(lambda column: pd.factorize(column, sort=True)[0])")
        else:
            _transform(code, step, "X", seen)


def _encode(code: Script, step: Encode, numbers: list[int], seen: str, skips: bool) -> None:
    if step.pooled_:
        common = f"counts[counts >= {step.min_frequency_}].index[:{MAX_CATEGORIES - 1}]"
        code.add(
            f"for column in {list(step.pooled_)}:  # Pool the rare and unseen categories.",
            f"    counts = X[column]{seen}.value_counts().sort_index()",
            '    counts = counts.sort_values(ascending=False, kind="stable")',
            f"    is_rare = X[column].notna() & ~X[column].isin({common})",
            f'    X[column] = X[column].mask(is_rare, "{OTHER}")',
        )
    if step.scaler_ is not None:
        code.add(f"numbers = X[{numbers}].to_numpy(float)")
        _transform(code, step.scaler_, "numbers", seen)
        code.add(f"X[{numbers}] = numbers")
    is_first = step.references_ and step.reference == "first"
    columns = f"pd.get_dummies(X{seen}{', drop_first=True' if is_first else ''}).columns"
    if step.references_ and not is_first:
        code.add(f"kept = {columns}.delete({step.dropped})  # Drop each commonest category.")
        columns = "kept"
    known = f"[{columns}]" if seen else ""
    if skips:
        code.add(
            f"coded = pd.get_dummies(X){known}.astype(float)  # One-hot encoding.",
            'sources = [int(str(name).split("_")[0]) for name in coded]',
            "X = np.where(X[sources].isna(), np.nan, coded)  # A missing category stays missing.",
        )
    else:
        code.add(f"X = pd.get_dummies(X){known}.to_numpy(float)  # One-hot encoding.")


def _project(code: Script, step: PCA, seen: str, as_frame: bool) -> None:
    if code.library == OURS:
        made = code.call("PCA", n_components=step.n_components)
    else:
        made = code.call("decomposition.PCA", n_components=step.n_components, svd_solver="full")
    code.add(f"X = {made}.fit(X{seen}).transform(X)")
    if as_frame:
        code.add("X = pd.DataFrame(X)")


def _count_words(code: Script, step: CountVectorizer, messages: Array, seen: str) -> None:
    """Adds the vectorizer. scikit-learn gets our tokenizer if its own would give other words."""
    module, rule = "feature_extraction.text" if code.library == SKLEARN else "preprocessing", []
    if code.library == SKLEARN and any(
        split_words(text) != _SKLEARN_WORD.findall(text.lower()) for text in set(messages)
    ):
        code.add(source_of(split_words))
        rule = ["tokenizer=split_words", "token_pattern=None"]
    made = code.call(f"{module}.{type(step).__name__}", *rule, max_features=step.max_features)
    code.add(f"X = {made}.fit(X{seen}).transform(X)")


def _transform(code: Script, step: Any, name: str, seen: str) -> None:
    kind, params = type(step), without_defaults(type(step), step.get_params())
    factor = ""
    if kind is PolynomialFeatures:
        params = {"degree": step.degree} | params
    if code.library == SKLEARN and params.pop("ddof", 0):
        factor = f"{name} *= np.sqrt(1 - 1 / len({name}{seen}))  # Divide by n − 1, not by n."
    made = code.call(f"preprocessing.{kind.__name__}", **params)
    fitted = f"fit({name}{seen}).transform({name})" if seen else f"fit_transform({name})"
    code.add(f"{name} = {made}.{fitted}", *filter(None, [factor]))


def _cluster(code: Script, fit: Fit) -> None:
    metric = {} if fit.dataset.distances is None else {"metric": fit.dataset.metric}
    silhouette = code.call("metrics.silhouette_score", "X[grouped]", "labels[grouped]", **metric)
    code.add("labels = model.fit_predict(X)", "")
    code.start("Score it")
    code.add(
        "grouped = labels >= 0  # −1 is noise.",
        "clusters = len(set(labels[grouped]))",
        'print("clusters:", clusters)',
        "if 1 < clusters < grouped.sum():",
        f'    print("silhouette:", {silhouette})',
    )
    if fit.entry.has_centroids:
        code.add('print("inertia:", model.inertia_)')
    if fit.dataset.target is not None:
        agreement = code.call("metrics.adjusted_rand_score", "y", "labels")
        code.add(f'print("adjusted_rand:", {agreement})')
