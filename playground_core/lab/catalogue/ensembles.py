"""Catalogue entries for forests and boosting."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from playground_core import ensembles
from playground_core.ensembles import boosting, forest
from playground_core.lab.catalogue.caveats import random_draws
from playground_core.lab.catalogue.controls import Choice, Control, Slider
from playground_core.lab.catalogue.entry import MODEL_SEED, About, Entry, peer, shows
from playground_core.lab.catalogue.trees import (
    CRITERION,
    DEPTH,
    LEAF_ROWS,
    ROUNDING,
    TIES,
    cart_peer,
    score_of,
)

FOREST = About(
    idea="Grows many trees, each on a resample of the rows and with a random choice of features at "
    "each split, and averages them. Their mistakes differ, and so cancel.",
    formula=r"f(x) = \frac{1}{T} \sum_{t=1}^{T} \text{tree}_t(x)",
    use="You want good results on a table with almost no tuning.",
    fails="Nobody can read a hundred trees, and it goes flat beyond the data.",
    shape="Softened rectangles",
    training_cost="Medium: trees × n·log n",
    prediction_cost="Medium: trees × depth",
    readable="Low: importances only",
)
BOOSTING = replace(
    FOREST,
    idea="Starts from a constant, then adds small trees one at a time, each fitted to what the "
    "sum so far still gets wrong.",
    formula=r"F_m(x) = F_{m-1}(x) + \eta \cdot \text{tree}_m(x)",
    use="You want the best score on a table, and have time to tune.",
    fails="With too many stages or too high a rate it chases noise, and its trees can't be grown "
    "side by side.",
)


def _memory(model: Any, n_trees: int, node_bytes: int, rows: float, cells: int) -> int:
    """A view holds up to two ensembles while it grows a third. `rows` are those of one tree."""
    nodes = min(2 ** (1 + (model.max_depth or 30)), 2 * rows / model.min_samples_leaf)
    working = min(200 * rows * n_trees, 30_000_000) + 64 * cells
    return int(3 * n_trees * nodes * node_bytes + working)


def _forest_memory(model: Any, rows: int, inputs: int, classes: int) -> int:
    distinct = rows * (0.64 if model.bootstrap else 1)
    return _memory(model, model.n_estimators, max(48, 40 + 2 * classes), distinct, rows * inputs)


def _boosting_memory(model: Any, rows: int, inputs: int, classes: int) -> int:
    n_trees = model.n_estimators * (classes if classes > 2 else 1)
    return _memory(model, n_trees, 48, rows, rows * inputs)


def _forest(task: str, estimator: type, features: str | float, *extra: Control) -> Entry:
    controls = (
        Slider(
            "model.n_estimators",
            "Trees",
            "More trees give a steadier average.",
            50,
            low=1,
            high=300,
            log=True,
            integer=True,
        ),
        replace(DEPTH, default=None, help="Depth 1 gives bagged stumps; deep trees fit any shape."),
        Choice(
            "model.max_features",
            "Features a split",
            "Fewer make the trees more different.",
            features,
            options={"sqrt": "√ of all", 0.5: "Half", 1.0: "All"},
        ),
        Choice(
            "model.bootstrap",
            "Resample rows",
            "Without it, every tree sees the same rows.",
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
        FOREST,
        controls,
        most_rows=5000,
        memory=_forest_memory,
        code=shows(forest.Bagging.grow_forest, forest.Bagging.resample, forest.average),
        code_note="Each tree is grown as the decision tree’s code shows.",
        panels=("members", "out-of-bag", "stability"),
        has_impurity=True,
        overlay="spread",
        inputs="mixed",
        needs_scaling=False,
        peer=lambda params: cart_peer(f"ensemble.{estimator.__name__}", params),
        score=score_of(task),
        is_slow=True,
        search={LEAF_ROWS.key: (1, 5)},
        caveats=(random_draws(), ROUNDING),
    )


def _boosting_code(model: boosting.BoostingModel) -> tuple[Callable[..., object], ...]:
    loss = type(model.stages_.loss)
    return boosting.boost, loss.start, loss.residuals, loss.with_steps


def _boosting(task: str, estimator: type) -> Entry:
    controls = (
        Slider(
            "model.n_estimators",
            "Stages",
            "Each stage adds a tree that mends the errors so far.",
            50,
            low=1,
            high=300,
            log=True,
            integer=True,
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
            "Rows a stage",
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
        BOOSTING,
        controls,
        most_rows=5000,
        memory=_boosting_memory,
        code=_boosting_code,
        panels=("stages",),
        has_impurity=True,
        inputs="mixed",
        needs_scaling=False,
        peer=peer(f"ensemble.{estimator.__name__}"),
        score=score_of(task),
        is_slow=True,
        search={DEPTH.key: (2, 4)},
        caveats=(TIES, ROUNDING, random_draws(lambda case: case.model.subsample < 1)),
    )


ENTRIES = (
    _forest("classify", ensembles.RandomForestClassifier, "sqrt", replace(CRITERION, folded=True)),
    _forest("regress", ensembles.RandomForestRegressor, 1.0),
    _boosting("classify", ensembles.GradientBoostingClassifier),
    _boosting("regress", ensembles.GradientBoostingRegressor),
)
