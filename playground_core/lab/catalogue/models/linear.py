"""Catalogue entries for the linear models."""

import math
from collections.abc import Callable
from dataclasses import replace

from playground_core import linear
from playground_core.lab.catalogue import margin_losses, scales, straight
from playground_core.lab.catalogue.about import About
from playground_core.lab.catalogue.caveats import Caveat, slow_unscaled
from playground_core.lab.catalogue.controls import (
    AUTO,
    MODEL_SEED,
    Choice,
    Control,
    Params,
    Slider,
    count_slider,
)
from playground_core.lab.catalogue.entry import Entry, Picture, Tuning, shows
from playground_core.lab.catalogue.export import (
    OLDEST_SKLEARN,
    Export,
    Replaced,
    SklearnEquivalent,
    SourceCode,
    sklearn_equivalent,
)
from playground_core.lab.catalogue.inputs import Inputs, hessian_memory
from playground_core.lab.catalogue.places import Weights
from playground_core.linear import textbook
from playground_core.linear.gradient_descent import gradient, gradient_descent
from playground_core.linear.lasso import coordinate_descent
from playground_core.linear.least_squares import LinearModel
from playground_core.numerics.linalg import soft_threshold

CLASS_WEIGHT = Choice(
    "model.class_weight",
    "Class weights",
    "Balanced weights make a rare class count as much as a common one.",
    None,
    options={None: "Equal rows", "balanced": "Balanced"},
    folded=True,
)
RATE = Slider(
    "model.learning_rate",
    "Learning rate",
    "Larger steps learn faster, until they overshoot.",
    AUTO,
    low=1e-5,
    high=10,
    log=True,
    span=scales.rate_span,
    units=("features",),
    automatic=scales.least_squares_rate,
)
STEPS = count_slider(
    "model.max_iter",
    "Max iterations",
    "With too few iterations, gradient descent stops before it converges.",
    200,
    high=5000,
    log=True,
)
BATCH_SIZE = count_slider(
    "model.batch_size",
    "Batch size",
    "Smaller batches make cheaper, noisier steps.",
    None,
    high=256,
    log=True,
    after=(None, "all rows"),
)
START_WEIGHTS = Weights(
    "model.start_weights", "Starting weights", "Training starts from these weights."
)
ALPHA = Slider(
    "model.alpha",
    "Penalty α",
    "A larger α shrinks the coefficients and flattens the fit.",
    1.0,
    low=1e-6,
    high=1000,
    log=True,
    span=scales.ridge_span,
    units=("features",),
)
SPARSE_ALPHA = replace(
    ALPHA,
    default=AUTO,
    span=scales.lasso_span,
    units=("features", "target"),
    automatic=scales.lasso_alpha,
)
DESCENDING = ("solver", ("gradient-descent",))


def _logistic_code(model: linear.LogisticRegression) -> list[Callable[..., object]]:
    if model.solver == "newton":
        return [textbook.newton, textbook.probabilities]
    return [textbook.gradient_descent, textbook.probabilities]


def _logistic_equivalent(params: Params) -> SklearnEquivalent | None:
    if params["solver"] != "newton":
        return None
    penalty = params["penalty"]
    C = params["C"] if penalty else math.inf
    alpha = SourceCode(f"1 / {C}") if penalty else 0
    same = {
        "class_weight": params["class_weight"],
        "tol": 1e-8,
        "max_iter": 10_000,
        **({"l1_ratio": 1, "solver": "saga"} if penalty == "l1" else {"solver": "newton-cg"}),
    }
    return SklearnEquivalent(
        "linear_model.LogisticRegression",
        same,
        wrapper="multiclass.OneVsRestClassifier" if params["multi_class"] == "ovr" else "",
        # Earlier releases ignore `l1_ratio`, and fit L2.
        since=(1, 8) if penalty == "l1" else OLDEST_SKLEARN,
        replaced=Replaced("strength", (1, 10), {"C": C}, {"alpha": alpha}),
    )


SLOW_ON_POWERS = slow_unscaled(lambda case: case.has_powers)
LOGISTIC_CAVEATS = (
    Caveat(
        "its L1 solver can stop before it converges",
        lambda case: case.model.penalty == "l1" and (case.is_unscaled or case.n_classes > 2),
    ),
    SLOW_ON_POWERS,
    Caveat(
        "scikit-learn balances each class against the rest, not all at once",
        lambda case: (
            case.model.multi_class == "ovr" and case.model.class_weight and case.n_classes > 2
        ),
    ),
)


PENALISED = ("equation", "path", "contours")


def _sparse(id: str, label: str, estimator: type, tuning: Tuning, *controls: Control) -> Entry:
    """A regression with an L1 penalty."""
    equivalent = sklearn_equivalent(
        f"linear_model.{estimator.__name__}", tol=1e-10, max_iter=1_000_000
    )
    return Entry(
        id,
        "regress",
        label,
        estimator,
        About.load(id),
        (SPARSE_ALPHA, *controls),
        code=shows(coordinate_descent, soft_threshold),
        straight=straight.ELASTIC_NET,
        inputs=Inputs(max_rows=30_000),
        picture=Picture(panels=PENALISED),
        tuning=tuning,
        export=Export(equivalent, caveats=(SLOW_ON_POWERS,)),
    )


ENTRIES = (
    Entry(
        "logistic",
        "classify",
        "Logistic regression",
        linear.LogisticRegression,
        About.load("logistic"),
        controls=(
            Choice(
                "model.penalty",
                "Penalty",
                "L2 shrinks all weights; L1 sets some to exactly 0.",
                "l2",
                options={None: "None", "l2": "L2", "l1": "L1"},
            ),
            Slider(
                "model.C",
                "C",
                "A smaller C means a stronger penalty and a less confident model.",
                1.0,
                low=0.001,
                high=10_000,
                log=True,
                when=("penalty", ("l2", "l1")),
            ),
            Choice(
                "model.solver",
                "Solver",
                "Newton's method takes a few costly steps; gradient descent takes many cheap ones.",
                "newton",
                options={"newton": "Newton", "gradient-descent": "Descent"},
            ),
            replace(RATE, automatic=scales.logistic_rate, when=DESCENDING),
            replace(STEPS, default=1000, when=DESCENDING, folded=True),
            replace(START_WEIGHTS, when=DESCENDING),
            Choice(
                "model.multi_class",
                "Three or more classes",
                "Softmax fits all classes together; one-vs-rest fits each against the others.",
                "softmax",
                options={"softmax": "Softmax", "ovr": "One-vs-rest"},
                folded=True,
            ),
            CLASS_WEIGHT,
        ),
        code=_logistic_code,
        fixed={"max_iter": 500},
        straight=straight.LOG_LOSS,
        inputs=Inputs(
            memory=hessian_memory,
            max_rows=30_000,
            reads_text=True,
            is_unpenalised=lambda params: params["penalty"] is None,
        ),
        picture=Picture(
            panels=("equation", "contours"),
            overlay="one-vs-rest",
            has_smooth_odds=True,
            line_panels=("straight-line",),
            terms="weights",
            insets=("bowl", "two-losses"),
            margin_loss=margin_losses.LOG,
            has_inference=lambda params: params["penalty"] is params["class_weight"] is None,
        ),
        tuning=Tuning(
            search={"model.C": (0.03, 1.0, 30.0)}, balancing={CLASS_WEIGHT.key: "balanced"}
        ),
        export=Export(_logistic_equivalent, caveats=LOGISTIC_CAVEATS),
    ),
    Entry(
        "linear",
        "regress",
        "Linear regression (least squares)",
        linear.LinearRegression,
        About.load("linear"),
        code=shows(textbook.least_squares, LinearModel.predict),
        straight=straight.SQUARED_ERROR,
        inputs=Inputs(max_rows=30_000, needs_scaling=False, is_unpenalised=lambda params: True),
        picture=Picture(panels=("equation", "contours"), has_inference=lambda params: True),
        export=Export(
            lambda params: SklearnEquivalent(
                "linear_model.LinearRegression", params, attributes={"tol": 0}
            )
        ),
    ),
    Entry(
        "gradient-descent",
        "regress",
        "Gradient descent",
        linear.GradientDescentRegressor,
        About.load("gradient-descent"),
        controls=(RATE, STEPS, BATCH_SIZE, START_WEIGHTS, MODEL_SEED),
        code=shows(gradient_descent, gradient),
        straight=straight.SQUARED_ERROR,
        inputs=Inputs(max_rows=10_000, is_unpenalised=lambda params: True),
        picture=Picture(panels=("loss", "equation", "contours"), insets=("bowl",)),
    ),
    Entry(
        "ridge",
        "regress",
        "Ridge",
        linear.Ridge,
        About.load("ridge"),
        controls=(ALPHA,),
        code=shows(textbook.ridge, LinearModel.predict),
        straight=straight.RIDGE,
        inputs=Inputs(max_rows=30_000),
        picture=Picture(panels=PENALISED),
        tuning=Tuning(
            search={ALPHA.key: (0.1, 3.0, 30.0, 300.0)}, for_uploads={ALPHA.key: scales.ridge_alpha}
        ),
        export=Export(sklearn_equivalent("linear_model.Ridge", solver="svd")),
    ),
    _sparse(
        "lasso",
        "Lasso",
        linear.Lasso,
        Tuning({ALPHA.key: (0.001, 0.01, 0.03, 0.1)}, in_target_units=(ALPHA.key,)),
    ),
    _sparse(
        "elastic-net",
        "Elastic net",
        linear.ElasticNet,
        # The L2 part does not grow with the target, so a lasso's α for prices would flatten it.
        Tuning({ALPHA.key: (0.003, 0.03, 0.1, 0.5)}, (ALPHA.key,), max_target_unit=1),
        Slider(
            "model.l1_ratio",
            "L1 share ρ",
            "At 1 this is the lasso; near 0 it acts like ridge.",
            0.5,
            low=0.05,
            high=1,
            step=0.05,
        ),
    ),
)
