"""Catalogue entries for forests and boosting."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from playground_core import ensembles
from playground_core.ensembles import adaboost, boosting, forest
from playground_core.lab.catalogue import margin_losses
from playground_core.lab.catalogue.about import About
from playground_core.lab.catalogue.caveats import Caveat, random_draws
from playground_core.lab.catalogue.controls import (
    MODEL_SEED,
    Choice,
    Control,
    Params,
    Slider,
    count_slider,
)
from playground_core.lab.catalogue.entry import Entry, Picture, Tuning, shows
from playground_core.lab.catalogue.export import Export, SklearnEquivalent, sklearn_equivalent
from playground_core.lab.catalogue.inputs import Inputs
from playground_core.lab.catalogue.models.trees import (
    CRITERION,
    DEPTH,
    LEAF_ROWS,
    ROUNDING,
    TIES,
    cart_equivalent,
)

_GROW = "The decision tree’s code shows the function that grows each tree."

TREES = count_slider(
    "model.n_estimators",
    "Trees",
    "More trees lower the variance of the average.",
    50,
    high=300,
    log=True,
)
FEW_TREES = {TREES.key: 3}
INPUTS = Inputs(kind="mixed", needs_scaling=False)


def _memory(model: Any, n_trees: int, node_bytes: int, rows: float, cells: int) -> int:
    """Peak bytes: a view holds two ensembles while it grows a third. `rows` is per tree."""
    nodes = min(2 ** (1 + (model.max_depth or 30)), 2 * rows / model.min_samples_leaf)
    explanation = min(200 * rows * n_trees, 30_000_000) + 64 * cells
    return int(3 * n_trees * nodes * node_bytes + explanation)


def _forest_memory(model: Any, rows: int, inputs: int, classes: int) -> int:
    distinct = rows * (0.64 if model.bootstrap else 1)
    return _memory(model, model.n_estimators, max(48, 40 + 2 * classes), distinct, rows * inputs)


def _boosting_memory(model: Any, rows: int, inputs: int, classes: int) -> int:
    n_trees = model.n_estimators * (classes if classes > 2 else 1)
    return _memory(model, n_trees, 48, rows, rows * inputs)


def _forest(task: str, estimator: type, features: str | float, *extra: Control) -> Entry:
    controls = (
        TREES,
        replace(
            DEPTH, default=None, help="Max depth 1 gives bagged stumps; deep trees fit any shape."
        ),
        Choice(
            "model.max_features",
            "Max features",
            "Each split considers this many features. Fewer make the trees less alike.",
            features,
            options={"sqrt": "√ of all", 0.5: "Half", 1.0: "All"},
        ),
        Choice(
            "model.bootstrap",
            "Bootstrap (bagging)",
            "Gives each tree its own sample of the rows, drawn with replacement.",
            True,
            folded=True,
        ),
        replace(LEAF_ROWS, folded=True),
        *extra,
        MODEL_SEED,
    )
    return Entry(
        "forest",
        task,
        "Random forest",
        estimator,
        About.load("forest" if task == "classify" else "forest-regress"),
        controls,
        code=shows(forest.random_forest, forest.random_splits, forest.average),
        code_note=_GROW,
        inputs=replace(INPUTS, memory=_forest_memory),
        picture=Picture(
            panels=("members", "out-of-bag", "stability"),
            has_impurity=True,
            overlay="spread",
            insets=("member",),
        ),
        tuning=Tuning(is_slow=True, search={LEAF_ROWS.key: (1, 5)}, by_hand=FEW_TREES),
        export=Export(
            lambda params: cart_equivalent(f"ensemble.{estimator.__name__}", params),
            caveats=(random_draws(), ROUNDING),
        ),
    )


def _boosting_code(model: boosting.BoostingModel) -> tuple[Callable[..., object], ...]:
    loss = type(model.stages_.loss)
    return boosting.boost, loss.start, loss.residuals, loss.step


def _boosting(task: str, estimator: type) -> Entry:
    controls = (
        replace(
            TREES, label="Stages", help="Each stage adds a tree that corrects the errors so far."
        ),
        Slider(
            "model.learning_rate",
            "Learning rate",
            "A lower rate needs more stages, and overfits less.",
            0.1,
            low=0.01,
            high=2,
            log=True,
        ),
        replace(DEPTH, high=8, after=None),
        Slider(
            "model.subsample",
            "Subsample",
            "Each stage sees this share of the rows.",
            1.0,
            low=0.2,
            high=1,
            step=0.05,
            folded=True,
        ),
        replace(LEAF_ROWS, folded=True),
        MODEL_SEED,
    )
    return Entry(
        "boosting",
        task,
        "Gradient boosting",
        estimator,
        About.load("boosting" if task == "classify" else "boosting-regress"),
        controls,
        code=_boosting_code,
        code_note=_GROW,
        inputs=replace(INPUTS, memory=_boosting_memory),
        picture=Picture(
            panels=("stages",), insets=("member",), has_impurity=True, margin_loss=margin_losses.LOG
        ),
        tuning=Tuning(by_hand=FEW_TREES, is_slow=True, search={DEPTH.key: (2, 4)}),
        export=Export(
            sklearn_equivalent(f"ensemble.{estimator.__name__}"),
            caveats=(TIES, ROUNDING, random_draws(lambda case: case.model.subsample < 1)),
        ),
    )


def _adaboost_equivalent(params: Params) -> SklearnEquivalent | None:
    own = {name: params[name] for name in ("n_estimators", "learning_rate")}
    tree = cart_equivalent(
        "tree.DecisionTreeClassifier", {k: params[k] for k in params if k not in own}
    )
    return tree and SklearnEquivalent(
        "ensemble.AdaBoostClassifier", own | {"random_state": 0}, inner=tree
    )


def _adaboost_memory(model: Any, rows: int, inputs: int, classes: int) -> int:
    nodes = 3 * model.n_estimators * min(2 ** (1 + model.max_depth), 2 * rows)
    return nodes * (56 + 8 * classes) + rows * (64 * inputs + 200 * classes) + 10_000_000


ADABOOST = Entry(
    "adaboost",
    "classify",
    "AdaBoost",
    ensembles.AdaBoostClassifier,
    About.load("adaboost"),
    (
        replace(
            TREES, label="Rounds", help="Each round adds a tree, grown on the reweighted rows."
        ),
        replace(
            DEPTH,
            default=1,
            high=6,
            after=None,
            help="Max depth 1 gives stumps, which are trees with one split.",
        ),
        Slider(
            "model.learning_rate",
            "Learning rate",
            "Multiplies each tree's weight α. Textbooks use 1; from 2 the row weights are "
            "unstable.",
            1.0,
            low=0.01,
            high=3,
            log=True,
        ),
        replace(
            CRITERION,
            help="Scores each tree's splits. By hand, one usually takes the lowest weighted error.",
            options={id: CRITERION.options[id] for id in ("gini", "entropy", "error")},
        ),
    ),
    code=shows(adaboost.adaboost, adaboost.weighted_vote),
    code_note="Each tree is grown like a decision tree, with the rows’ weights in place of counts.",
    inputs=replace(INPUTS, memory=_adaboost_memory),
    picture=Picture(
        panels=("rounds", "vote-margins"),
        insets=("member",),
        row_weights=lambda model: model.committee_.weights,
        margin_loss=margin_losses.EXPONENTIAL,
        has_impurity=True,
    ),
    tuning=Tuning(is_slow=True, search={DEPTH.key: (1, 3)}, by_hand=FEW_TREES),
    export=Export(
        _adaboost_equivalent,
        caveats=(
            TIES,
            ROUNDING,
            Caveat(
                "scikit-learn gives a tree with no errors a weight of 1, and here it decides alone",
                lambda case: case.model.n_iter_ > 1 and not case.model.estimator_errors_[-1],
            ),
        ),
        why_no_equivalent=lambda model, y: (
            "scikit-learn refuses a first tree that is no better than a guess. Raise Max depth."
            if not model.estimator_weights_[0]
            else ""
        ),
    ),
)

ENTRIES = (
    _forest("classify", ensembles.RandomForestClassifier, "sqrt", replace(CRITERION, folded=True)),
    _forest("regress", ensembles.RandomForestRegressor, 1.0),
    ADABOOST,
    _boosting("classify", ensembles.GradientBoostingClassifier),
    _boosting("regress", ensembles.GradientBoostingRegressor),
)
