"""The public API is exactly what docs/api.md lists, and its examples run."""

import importlib
import inspect
import re
from pathlib import Path

import pytest

from playground_core import GaussianNB
from playground_core.base import Estimator
from playground_core.model_selection import GridSearchCV
from playground_core.preprocessing import CountVectorizer, Pipeline

DOCS = Path(__file__).parents[2] / "docs"
TEXT = (DOCS / "api.md").read_text("utf-8")
SECTIONS = dict(re.findall(r"^## `([\w.]+)`\n(.*?)(?=^## |\Z)", TEXT, re.MULTILINE | re.DOTALL))
MODULES = "metrics", "preprocessing", "model_selection", "distances", "datasets", "io", "inference"
SHARED = {"fit", "get_params", "set_params", "n_features_in_", "feature_names_in_", "notes_"}
# What the models' explanations read. Like all that the docs leave out, it may change.
INTERNAL = {
    *("check_query", "check_query_columns", "require_fitted", "was_fitted_on", "class_codes"),
    *("encode", "encode_with_targets", "grow", "pruning_strengths", "confidence"),
    *("gaussians_", "is_pooled", "reg_param", "committee_", "boost"),
    *("level", "epochs", "signs", "tie_"),
    *("has_given_start", "layers", "mean_loss", "network", "optimiser", "targets", "updates"),
    *("cut", "recut", "distance_table", "label_of_nearest", "dendrogram_", "rows_"),
    *("growth_", "forest_", "stages_", "machines_", "memory_", "objective_", "rows_", "run_"),
    *(
        "set_fitted_state",
        "criterion",
        "descend",
        "penalties",
        "rows_per_step",
        "threshold_log_odds",
    ),
    *("combine", "label_from_core", "draw_rows", "place", "radius"),
    *("pair_scores", "pair_surface", "problem", "problems", "tally", "vectors"),
    *("absent_log_prob_", "gaussians_", "given_prior", "log_likelihood", "present"),
    *("missing_in", "skip_missing", "value_codes"),
    *("fit_sparse", "parts", "sparse", "takes_sparse"),
    *("nested_parameter", "reduced_to", "fit_prepare", "prepare"),
}
EXAMPLES = [
    example
    for page in ("api.md", "links.md")
    for example in re.findall(r"```python\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)
]


def signature(function):
    found = inspect.signature(function)
    bare = [
        parameter.replace(annotation=parameter.empty) for parameter in found.parameters.values()
    ]
    return function.__name__ + str(inspect.Signature(bare)).replace("'", '"')


def example_of(kind):
    """An instance, fitted so that it has every attribute that it can have."""
    arguments = {Pipeline: [[("model", GaussianNB())]], GridSearchCV: [GaussianNB(), {}]}
    instance = kind(*arguments.get(kind, []))
    if not isinstance(instance, Estimator):
        return instance
    if hasattr(instance, "oob_score"):
        instance.oob_score = True
    X = ["some words"] if issubclass(kind, CountVectorizer) else [[x, x % 3] for x in range(10)]
    return instance.fit(X, [0, 1] * 5)


def members(kind):
    """The public methods and attributes, other than the parameters and those that all have."""
    names = {name for name in dir(example_of(kind)) if not name.startswith("_")}
    names -= SHARED | INTERNAL | inspect.signature(kind).parameters.keys()
    attributes = {
        name for name in names if name.endswith("_") or name in ("named_steps", "l1_ratio")
    }
    return names - attributes, attributes


def test_every_public_module_has_a_section():
    assert set(SECTIONS) == {"playground_core", *(f"playground_core.{name}" for name in MODULES)}


@pytest.mark.parametrize("name", SECTIONS)
def test_names_signatures_and_members_are_those_listed(name):
    module = importlib.import_module(name)
    rows = dict(re.findall(r"^\| `(\w+\(.*?\))` \|(.*)\|$", SECTIONS[name], re.MULTILINE))
    public = [getattr(module, item) for item in module.__all__]
    assert set(rows) == set(map(signature, public))
    for kind in filter(inspect.isclass, public):
        cells = rows[signature(kind)].split("|")
        assert tuple(set(re.findall(r"`(\w+)`", cell)) for cell in cells) == members(kind)


@pytest.mark.parametrize("example", EXAMPLES, ids=range(len(EXAMPLES)))
def test_example_runs(example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(example, {})
