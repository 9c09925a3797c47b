"""Catalogue entries for single trees."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from playground_core import trees
from playground_core.base import clone
from playground_core.lab.catalogue import scales
from playground_core.lab.catalogue.about import About
from playground_core.lab.catalogue.caveats import Case, Caveat
from playground_core.lab.catalogue.controls import (
    MODEL_SEED,
    Choice,
    Control,
    Params,
    Slider,
    count_slider,
)
from playground_core.lab.catalogue.entry import Entry, Picture, Tuning, shows
from playground_core.lab.catalogue.export import Export, SklearnEquivalent
from playground_core.lab.catalogue.inputs import Inputs
from playground_core.numerics.surface import response
from playground_core.trees import recursive, recursive_c45
from playground_core.trees.fast.growth import MAX_TERMS
from playground_core.trees.pruning import pessimistic_errors
from playground_core.validation.checks import Floats

UNLIMITED = (None, "unlimited")
CRITERION = Choice(
    "model.criterion",
    "Criterion",
    "Sets how candidate splits are scored.",
    "gini",
    options={
        "gini": "Gini",
        "entropy": "Entropy",
        "gain_ratio": "Gain ratio",
        "error": "Classification error",
        "twoing": "Twoing",
    },
)
DEPTH = count_slider(
    "model.max_depth",
    "Max depth",
    "A deeper tree makes more splits, and can overfit.",
    3,
    high=20,
    after=UNLIMITED,
)
LEAF_ROWS = count_slider(
    "model.min_samples_leaf",
    "Min samples per leaf",
    "A larger minimum stops the tree from building a leaf around one outlier.",
    1,
    high=50,
)
STOPS = (
    count_slider(
        "model.min_samples_split",
        "Min samples to split",
        "A node with fewer rows stays a leaf.",
        2,
        low=2,
        high=100,
        folded=True,
    ),
    count_slider(
        "model.max_leaf_nodes",
        "Max leaves",
        "Makes the best splits first, up to this many leaves.",
        None,
        low=2,
        high=64,
        after=UNLIMITED,
        folded=True,
    ),
    Slider(
        "model.min_gain",
        "Min gain",
        "A split must score more than this, or the node stays a leaf.",
        None,
        low=0,
        high=0.5,
        step=0.005,
        before=(None, "off"),
        folded=True,
    ),
)
CCP_ALPHA = Slider(
    "model.ccp_alpha",
    "Prune: α",
    "Cuts branches that lower impurity by less than α per leaf.",
    0.0,
    low=1e-4,
    high=1,
    log=True,
    before=(0.0, "0"),
    span=scales.impurity_span,
)
PRUNINGS = {
    "cost-complexity": ("Cost-complexity", CCP_ALPHA),
    "node-cost": (
        "Error + λ × nodes",
        replace(
            CCP_ALPHA,
            key="model.node_cost",
            label="Prune: λ",
            help="Cuts branches that lower the error by less than λ per node.",
        ),
    ),
    "reduced-error": (
        "Reduced-error",
        Slider(
            "model.validation_fraction",
            "Prune: rows held out",
            "Holds out this share of the training rows, and cuts branches that don't help on them.",
            0.3,
            low=0.1,
            high=0.5,
            step=0.05,
        ),
    ),
    "pessimistic": (
        "Pessimistic (C4.5)",
        Slider(
            "model.confidence",
            "Prune: confidence",
            "A lower confidence raises the estimated error of small leaves, and so prunes more.",
            0.25,
            low=0.0001,
            high=0.5,
            log=True,
            after=(None, "off"),
        ),
    ),
}


def _merge_as_float32(case: Case) -> bool:
    with np.errstate(over="ignore", invalid="ignore"):
        columns = [np.unique(column) for column in case.X_train.T]
        return any((np.diff(column.astype(np.float32)) <= 1e-7).any() for column in columns)


def _lies_on_a_cut(case: Case) -> bool:
    """Whether rounding could move a row to the other side, as for 1.85 between 1.8 and 1.9."""
    with np.errstate(over="ignore"):
        is_rounded = (case.X_train.astype(np.float32) != case.X_train).any(axis=0)
    nudge = np.finfo(np.float32).eps * np.abs(case.X) * is_rounded
    below, above = (response(case.model, case.X + way * nudge) for way in (-1, 1))
    return not np.array_equal(below, above)


ROUNDING = Caveat(
    "scikit-learn's trees round values to 7 digits, which can move a row across a threshold",
    lambda case: _merge_as_float32(case) or _lies_on_a_cut(case),
)


# Within one column, scikit-learn too takes the lowest of tied thresholds.
def _splits_may_tie(case: Case) -> bool:
    """With one feature, a tie between thresholds shows as another fit on the mirrored rows."""
    if case.model.n_features_in_ > 1:
        return True
    rows = np.asarray(case.X_train, dtype=float)
    mirrored = clone(case.model).fit(-rows, case.y_train)
    return not np.allclose(response(mirrored, -rows), response(case.model, rows), 1e-9, 0)


TIES = Caveat("scikit-learn breaks ties between equally good splits differently", _splits_may_tie)


def _pruning(default: str | None, regression: bool = False) -> tuple[Control, ...]:
    kinds = {id: kind for id, kind in PRUNINGS.items() if not (regression and id == "pessimistic")}
    options: dict[str | None, str] = {None: "None", **{id: kind[0] for id, kind in kinds.items()}}
    sliders = [replace(one, when=("pruning", (id,)), folded=True) for id, (_, one) in kinds.items()]
    if regression:
        sliders = [
            replace(one, span=scales.variance_span, units=("target",)) if one.span else one
            for one in sliders
        ]
    return (
        Choice(
            "model.pruning",
            "Pruning",
            "Grows the whole tree, then cuts it back by this rule.",
            default,
            options=options,
            folded=True,
        ),
        *sliders,
        replace(MODEL_SEED, when=("pruning", ("reduced-error",))),
    )


def cart_equivalent(path: str, params: Params) -> SklearnEquivalent | None:
    """scikit-learn has only some of the criteria, stops and prunings."""
    ours = ("min_gain", "node_cost", "validation_fraction", "confidence")
    known = params.get("criterion", "gini") in ("gini", "entropy")
    if not known or any(params.get(name) is not None for name in ours):
        return None
    same = {name: value for name, value in params.items() if name not in ours}
    return SklearnEquivalent(path, {"random_state": 0} | same)


_SCORES: dict[str, tuple[Callable[..., object], ...]] = {
    "gini": (recursive.gain, recursive.gini),
    "entropy": (recursive.gain, recursive.entropy),
    "error": (recursive.gain, recursive.error_rate),
    "squared_error": (recursive.gain, recursive.squared_error),
    "gain_ratio": (recursive.gain_ratio, recursive.gain),
    "twoing": (recursive.twoing,),
}


def _cart_code(model: Any) -> tuple[Callable[..., object], ...]:
    return recursive.grow, recursive.cart_splits, *_SCORES[model.criterion], recursive.prune


def _c45_code(model: Any) -> tuple[Callable[..., object], ...]:
    c45 = recursive_c45.C45
    pruning = (recursive_c45.prune, pessimistic_errors) if model.confidence else (recursive.prune,)
    return c45.grow, c45.choose, recursive_c45.gain_ratio, *pruning


def _memory_of_parts(rows: int, classes: int) -> int:
    """Missing values can split each row into many weighted parts, up to a fixed limit."""
    return 56 * min(rows**2 // 4 * (1 + classes), MAX_TERMS)


def _thresholds(model: Any, feature: int) -> Floats:
    tree = model.growth_.tree
    return tree.threshold[tree.feature == feature]


INPUTS = Inputs(max_rows=10_000, kind="mixed", needs_scaling=False)


def _tree(
    id: str,
    task: str,
    label: str,
    estimator: type,
    *controls: Control,
    code: Callable[[Any], Sequence[Callable[..., object]]] = _cart_code,
    inputs: Inputs = INPUTS,
    equivalent: Callable[[Params], SklearnEquivalent | None] = lambda params: None,
    **options: Any,
) -> Entry:
    return Entry(
        id,
        task,
        label,
        estimator,
        About.load(id if task == "classify" else f"{id}-regress"),
        controls,
        code=code,
        inputs=inputs,
        picture=Picture(
            panels=("tree", "split", "prune", "rules"),
            overlay="splits",
            insets=("tree",),
            steps_at=_thresholds,
            probability_title="Share of {} in the leaf",
            has_impurity=True,
        ),
        tuning=Tuning(search={DEPTH.key: (2, 4, 7, None)}),
        export=Export(equivalent, caveats=(TIES, ROUNDING)),
        **options,
    )


TEXTBOOK_DEPTH = replace(DEPTH, default=None)

ENTRIES = (
    _tree(
        "tree",
        "classify",
        "Decision tree (CART)",
        trees.DecisionTreeClassifier,
        DEPTH,
        replace(CRITERION, usual=("gini", "entropy")),
        *_pruning("cost-complexity"),
        replace(LEAF_ROWS, folded=True),
        *STOPS,
        equivalent=lambda params: cart_equivalent("tree.DecisionTreeClassifier", params),
    ),
    _tree(
        "id3",
        "classify",
        "ID3 tree",
        trees.ID3Classifier,
        TEXTBOOK_DEPTH,
        *_pruning(None),
        replace(LEAF_ROWS, folded=True),
        *STOPS,
        code=shows(recursive.grow, recursive.id3_splits, *_SCORES["entropy"], recursive.prune),
    ),
    _tree(
        "c45",
        "classify",
        "C4.5 tree",
        trees.C45Classifier,
        TEXTBOOK_DEPTH,
        *_pruning("pessimistic"),
        replace(LEAF_ROWS, default=2, folded=True),
        *STOPS,
        fixed={"confidence": None},
        code=_c45_code,
        code_note="A feature’s candidate is its split with the highest information gain. A numeric "
        "feature’s gain is lowered by log₂(thresholds tried) / rows. The code shown is for a table "
        "with no missing values; the app sends a row with a missing value down every branch.",
        inputs=replace(INPUTS, takes_missing=True, missing_memory=_memory_of_parts),
    ),
    _tree(
        "tree",
        "regress",
        "Regression tree",
        trees.DecisionTreeRegressor,
        DEPTH,
        LEAF_ROWS,
        *_pruning("cost-complexity", regression=True),
        *STOPS[:-1],
        replace(STOPS[-1], span=scales.gain_span, units=("target",)),
        equivalent=lambda params: cart_equivalent("tree.DecisionTreeRegressor", params),
    ),
)
